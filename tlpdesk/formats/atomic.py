"""Writes files so that their target is replaced only once the new ones are complete."""

import hashlib
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO

import msgspec

from tlpdesk.errors import UserError, file_errors
from tlpdesk.formats.imported import imported_into
from tlpdesk.i18n import _
from tlpdesk.location import Location, refuse_url

_STANDARD_OUTPUT = ("-", "/dev/stdout")
# Lists the files that an export wrote in a folder, so that the next knows which it may replace.
_MANIFEST = ".tlpdesk-export"


def is_stream(path: Path) -> bool:
    """Standard output, a pipe or a device."""
    return str(path) in _STANDARD_OUTPUT or (
        path.exists() and not path.is_file() and not path.is_dir()
    )


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    refuse_url(path)
    with file_errors(path):
        if str(path) in _STANDARD_OUTPUT:
            yield sys.stdout.buffer
            sys.stdout.flush()
            return
        if path.exists() and not path.is_file():  # a pipe or a device, which must stay one
            with path.open("wb") as out:
                yield out
            return
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".{target.name}.{os.getpid()}.part")
        try:
            with partial.open("wb") as out:
                yield out
            if target.exists():
                partial.chmod(target.stat().st_mode)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


@contextmanager
def workplace(home: Path) -> Iterator[Path]:
    """A passing folder in which to build what will be moved into `home`. On Windows, a file that
    was made in one of tempfile's stays closed to all other users, wherever it is moved."""
    folder = home / f".tlpdesk-{os.urandom(6).hex()}"
    folder.mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def replace_files(target: Path, files: Iterable[tuple[str, bytes]]) -> None:
    """Write files in a folder, all of them or none. They take the place of the last export's.
    A file that no export wrote, or that was changed since, is never replaced or deleted."""
    refuse_url(target)
    with file_errors(target):
        if target.exists() and not target.is_dir():
            raise UserError(
                _("{path} is a file, and this export needs a folder.").format(path=target)
            )
        folder = target.resolve()
        folder.parent.mkdir(parents=True, exist_ok=True)
        home = folder if folder.exists() else folder.parent
        with workplace(home) as scratch:
            new, digests = scratch / "new", {}
            new.mkdir()
            for name, content in files:
                (new / name).parent.mkdir(parents=True, exist_ok=True)
                (new / name).write_bytes(content)
                digests[name] = _digest(content)
            (new / _MANIFEST).write_bytes(msgspec.json.encode(digests))
            if home == folder:
                _merge(new, folder, list(digests))
            else:
                new.rename(folder)


def _digest(content: bytes) -> str:
    return hashlib.blake2b(content, digest_size=8).hexdigest()


def _last_export(folder: Path) -> set[str]:
    """The files that are still as it wrote them."""
    with suppress(FileNotFoundError, msgspec.DecodeError):
        listed = msgspec.json.decode((folder / _MANIFEST).read_bytes(), type=dict[str, str])
        present = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*")}
        return {
            name
            for name, path in present.items()
            if name in listed and path.is_file() and _digest(path.read_bytes()) == listed[name]
        }
    return set()


def _merge(new: Path, folder: Path, names: list[str]) -> None:
    ours = _last_export(folder)
    if clash := next((n for n in names if n not in ours and os.path.lexists(folder / n)), None):
        raise UserError(
            _(
                "{path} was not written by an export, or has been changed since. Choose a new "
                "folder."
            ).format(path=folder / clash)
        )
    moves = [(folder / name, new.with_name(str(number))) for number, name in enumerate(ours)]
    moves += ((new / name, folder / name) for name in (*names, _MANIFEST))
    made: list[tuple[Path, Path]] = []
    try:
        for source, place in moves:
            place.parent.mkdir(parents=True, exist_ok=True)
            made.append((source.replace(place), source))
    except BaseException:
        for place, source in reversed(made):
            place.replace(source)
        raise
    folders = {parent for name in ours for parent in Path(name).parents[:-1]}
    for emptied in sorted(folders, reverse=True):
        with suppress(OSError):
            (folder / emptied).rmdir()


def is_project_file(path: Path) -> bool:
    if path.suffix.lower() in (".tlp", ".tlp-wal", ".tlp-shm"):
        return True
    if not path.is_file():
        return False
    with file_errors(path), path.open("rb") as stream:
        return stream.read(15) == b"SQLite format 3"


def _holds(target: Path, source: Path) -> bool:
    """Whether the target is the source, a file that is read with it, or an export that it is in."""
    target, source = target.resolve(), source.resolve()
    if target.samefile(source):
        return True
    if target.is_dir():
        return (
            target in source.parents
            and (target / _MANIFEST).exists()
            and not is_project_file(source)
        )
    # brat's text and annotations are read together.
    is_pair = {target.suffix, source.suffix} == {".ann", ".txt"}
    return source in target.parents or (is_pair and target == source.with_suffix(target.suffix))


def refuse_overwriting(target: Path, inputs: Iterable[Path]) -> None:
    """A project among the inputs brings the files that it imported."""
    given = list(inputs) if target.exists() else []
    given += [
        own for path in given if is_project_file(path) for own in imported_into(Location.of(path))
    ]
    is_input = any(path.exists() and _holds(target, path) for path in given)
    if str(target) not in _STANDARD_OUTPUT and (is_input or is_project_file(target)):
        raise UserError(
            _("Writing {path} would overwrite a project or an input. Choose another name.").format(
                path=target
            )
        )


def check_writable(path: Path) -> None:
    """Refuse a target before the long work whose result it is to hold."""
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if path.is_dir() or not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise UserError(_("{path} cannot be written. Choose another name.").format(path=path))


def unused_path(wanted: Path) -> Path:
    """`wanted`, with a number after it if that is taken."""
    names = (
        wanted.with_name(f"{wanted.stem}-{n}{wanted.suffix}") if n > 1 else wanted for n in count(1)
    )
    return next(path for path in names if not path.exists())

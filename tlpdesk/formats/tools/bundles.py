"""Treats a file, a folder and a zip alike, for the tools that export several files."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import wraps
from itertools import islice
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory

from tlpdesk.corpus.record import Record
from tlpdesk.errors import UserError, file_errors
from tlpdesk.formats.inputs import InputFile
from tlpdesk.formats.limits import open_zip
from tlpdesk.i18n import _

Read = Callable[[InputFile], Iterator[Record]]

# A folder with more files of a kind holds documents, not one file for each annotator.
_LARGEST_TEAM = 50


def is_zip(file: InputFile) -> bool:
    return file.path.suffix.lower() == ".zip" and file.path.is_file()


def listing(file: InputFile) -> list[PurePath]:
    """The files in a folder or a zip. Archives made on a Mac hold a hidden twin of each, and
    Office keeps a stand-in beside a file that is open."""
    found: list[PurePath] = []
    if is_zip(file):
        with open_zip(file) as archive:
            found += (PurePath(name) for name in archive.namelist() if not name.endswith("/"))
    elif file.path.is_dir():
        with file_errors(file.path):
            found += (p.relative_to(file.path) for p in file.path.rglob("*") if p.is_file())
    return sorted(
        name for name in found if not any(part.startswith((".", "~$")) for part in name.parts)
    )


def names_in(file: InputFile) -> list[PurePath]:
    """`listing` for recognising, which never raises."""
    with suppress(UserError):
        return listing(file)
    return []


def ending(names: Iterable[PurePath], suffixes: Sequence[str]) -> list[PurePath]:
    return [name for name in names if name.suffix.lower() in suffixes]


def inside(folder: InputFile, name: PurePath | str) -> InputFile:
    return InputFile(folder.path / name, folder.options, folder.notices)


def members(file: InputFile, suffixes: Sequence[str]) -> tuple[list[InputFile], int]:
    """The file itself or a folder's files of this kind, and how many others are left out. A
    reader of mixed files takes those itself."""
    if not file.path.is_dir():
        return [file], 0
    names = listing(file)
    if not (wanted := ending(names, suffixes)):
        raise file.error(
            _("There is no {suffix} file in here. Choose another format.").format(
                suffix=suffixes[0]
            )
        )
    return [inside(file, name) for name in wanted], 0 if file.folder else len(names) - len(wanted)


def member_is(file: InputFile, name: PurePath, test: Callable[[InputFile], bool]) -> bool:
    """Ask something of one file in a folder or a zip. It never raises."""
    if not is_zip(file):
        return test(inside(file, name))
    with suppress(UserError, KeyError), open_zip(file) as archive, TemporaryDirectory() as folder:
        return test(InputFile(Path(archive.extract(name.as_posix(), folder)), file.options))
    return False


def opening(file: InputFile, size: int) -> str:
    """The start of a text file, to recognise it by. It never raises."""
    with suppress(UserError), file.open() as stream:
        return stream.read(size)
    return ""


def neighbours(path: Path) -> list[Path]:
    """The other files of its kind in its folder, up to as many as a team could have."""
    with file_errors(path), os.scandir(path.parent) as entries:
        alike = (e for e in entries if e.name.endswith(path.suffix) and e.name != path.name)
        return list(islice((Path(entry) for entry in alike if entry.is_file()), _LARGEST_TEAM))


def has_twin(file: InputFile, key: Callable[[InputFile], object]) -> bool:
    """Whether another file beside this one has the same `key`, as another annotator's would."""
    others = neighbours(file.path)
    if not 0 < len(others) < _LARGEST_TEAM or not (own := key(file)):
        return False
    return any(key(InputFile(path, file.options)) == own for path in others)


def notice_team(file: InputFile, names: Iterable[str]) -> None:
    file.notice(_("Each file is an annotator: {names}.").format(names=", ".join(names)))


def also_zipped(read: Read) -> Read:
    """Let a reader of folders read zips too. Its messages name the zip as if it were one."""

    @wraps(read)
    def reading(file: InputFile) -> Iterator[Record]:
        if not is_zip(file):
            yield from read(file)
            return
        with TemporaryDirectory() as scratch:
            folder = Path(scratch, file.path.name)
            with open_zip(file) as archive:
                folder.mkdir()
                archive.extractall(folder, [n for n in archive.namelist() if n.strip("./\\")])
            try:
                yield from read(InputFile(folder, file.options, file.notices))
            except UserError as error:
                raise type(error)(str(error).replace(str(folder), str(file.path))) from error

    return reading

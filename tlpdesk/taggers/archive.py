"""The model file: a zip of named members, with a manifest that holds their checksums."""

import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from hashlib import sha256
from io import SEEK_END, BytesIO
from pathlib import Path
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import msgspec
from msgspec import Struct

from tlpdesk.errors import UserError, file_errors
from tlpdesk.i18n import _

VERSION = 1
MANIFEST = "tlpdesk-model.json"

# Where a zip names its first member. The manifest is written first, so that a file that was cut
# short can still be told from one that was never a model.
_FIRST_NAME = 30
# No member of ours unpacks to more than this many times the size of the whole file.
_MOST_INFLATION = 100
# What zipfile, msgspec and a tagger's own checks raise on bytes that are not as they were written.
_SIGNS_OF_DAMAGE = (
    BadZipFile,
    EOFError,
    LookupError,
    OSError,
    OverflowError,
    RuntimeError,
    ValueError,
    msgspec.DecodeError,
    zlib.error,
)


class _Header(Struct, frozen=True):
    """All that every version of the manifest must have in common."""

    version: int


class Manifest(_Header, frozen=True):
    kind: str
    labels: tuple[str, ...]
    checksums: dict[str, str]
    relations: tuple[str, ...] = ()

    @property
    def fingerprint(self) -> str:
        return sha256(msgspec.json.encode(self)).hexdigest()


def describe(
    kind: str,
    labels: tuple[str, ...],
    members: Mapping[str, bytes],
    relations: tuple[str, ...] = (),
) -> Manifest:
    checksums = {name: sha256(members[name]).hexdigest() for name in sorted(members)}
    return Manifest(VERSION, kind, labels, checksums, relations)


def write(out: BinaryIO, manifest: Manifest, members: Mapping[str, bytes]) -> None:
    """Equal models give equal bytes: no time and no operating system is recorded."""
    contents = {MANIFEST: msgspec.json.encode(manifest)} | dict(sorted(members.items()))
    with ZipFile(out, "w") as archive:
        for name, content in contents.items():
            entry = ZipInfo(name)
            entry.create_system = 0
            # Weights barely shrink, and an encoder has hundreds of megabytes of them.
            entry.compress_type = ZIP_DEFLATED if name.endswith(".json") else ZIP_STORED
            archive.writestr(entry, content)


class Reader:
    """An open model file of a version that we can read."""

    def __init__(self, stream: BinaryIO, title: str) -> None:
        self._largest = _MOST_INFLATION * stream.seek(0, SEEK_END)
        stream.seek(_FIRST_NAME)
        looks_ours = stream.read(len(MANIFEST)) == MANIFEST.encode()
        try:
            self._zip = ZipFile(stream)
            self._zip.getinfo(MANIFEST)
        except _SIGNS_OF_DAMAGE:
            if looks_ours:
                raise
            raise UserError(
                _(
                    "{file} is not a tlpdesk model. Choose a file that was saved from the Models "
                    "screen or written by “tlpdesk train”."
                ).format(file=title)
            ) from None
        content = self._read(MANIFEST)
        version = msgspec.json.decode(content, type=_Header).version
        if version > VERSION:
            raise UserError(
                _(
                    "{file} was written by a newer tlpdesk: its format is {version}, and this "
                    "one reads up to {known}. Update tlpdesk to use it."
                ).format(file=title, version=version, known=VERSION)
            )
        self.manifest = msgspec.json.decode(content, type=Manifest)

    def members(self) -> dict[str, bytes]:
        manifest = self.manifest
        members = {name: self._read(name) for name in manifest.checksums}
        if describe(manifest.kind, manifest.labels, members, manifest.relations) != manifest:
            raise ValueError("the members do not match the manifest")
        return members

    def _read(self, name: str) -> bytes:
        if self._zip.getinfo(name).file_size > self._largest:
            raise ValueError(f"{name} is implausibly large")
        return self._zip.read(name)


@contextmanager
def reading(source: Path | bytes) -> Iterator[Reader]:
    """Any sign of damage that the block raises becomes the one message for a damaged file."""
    title = _("The model file") if isinstance(source, bytes) else str(source)
    with file_errors(title):
        stream = BytesIO(source) if isinstance(source, bytes) else source.open("rb")
    with stream:
        try:
            yield Reader(stream, title)
        except _SIGNS_OF_DAMAGE as error:
            raise UserError(
                _("{file} is damaged. Copy it again from its source, or train it again.").format(
                    file=title
                )
            ) from error

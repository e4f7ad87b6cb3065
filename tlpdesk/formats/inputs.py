"""The one way in for every text file: its limits, its encoding, and where its faults are."""

import hashlib
import re
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TextIO

from tlpdesk.errors import UserError, file_errors
from tlpdesk.i18n import _

MAX_FILE_BYTES = 2 * 1024**3
MAX_PASSAGE = 1_000_000

ENCODINGS = (
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "gb18030",
    "big5hkscs",
    "cp1252",
)
_SAMPLE_BYTES = 64 * 1024
# Its middle is an even number of bytes, so that dropping it keeps UTF-16 in step.
_LONG_ASCII = re.compile(rb"([\x01-\x7f]{6})(?:[\x01-\x7f]{2}){12,}([\x01-\x7f]{6})")


@dataclass(frozen=True)
class ReadOptions:
    """None leaves a choice to the reader. An empty `id_column` means that no column is the id.

    Several text columns are joined, a line each. With `text_only` the caller has no use for
    annotations, so a reader may pass over them.
    """

    format: str | None = None
    encoding: str | None = None
    text_column: str | Sequence[str] | None = None
    id_column: str | None = None
    text_only: bool = False
    sheet: str | None = None
    offsets: Literal["code-points", "utf-16"] | None = None

    @property
    def text_columns(self) -> list[str]:
        asked = self.text_column or ()
        return [asked] if isinstance(asked, str) else list(dict.fromkeys(asked))


@dataclass
class InputFile:
    """A file being read. `notices` gathers what the user should know about how it was read.

    `folder` is the one that is being imported, if the file was found in it.
    """

    path: Path
    options: ReadOptions = field(default_factory=ReadOptions)
    notices: list[str] = field(default_factory=list)
    folder: Path | None = None
    _encoding: str | None = None
    _seen: dict[Hashable, int] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.path.relative_to(self.folder).as_posix() if self.folder else self.path.name

    def error(self, message: object, line: int = 0) -> UserError:
        if line:
            return UserError(
                _("{path}, line {line}: {message}").format(
                    path=self.path, line=line, message=message
                )
            )
        return UserError(f"{self.path}: {message}")

    def damaged(self) -> UserError:
        return self.error(
            _("The file is damaged or cut short. Open it in its own program, and save it again.")
        )

    def locked(self) -> UserError:
        return self.error(_("The file has a password. Save a copy without one, and import that."))

    def scanned(self) -> UserError:
        return self.error(
            _(
                "This is a scan or a picture, with no text that can be read. Run it through a "
                "text recognition (OCR) program, save it as a searchable PDF or as .docx, and "
                "import that."
            )
        )

    def notice(self, message: str) -> None:
        self.notices.append(f"{self.name}: {message}")

    def check_size(self) -> None:
        with file_errors(self.path):
            if self.path.stat().st_size > MAX_FILE_BYTES:
                raise self.error(_("The file is larger than 2 GB. Split it into smaller files."))

    def row_id(self, *cells: str, layer: Hashable = None) -> str:
        """The id of a row that has none: a hash of the row, and its occurrence number."""
        digest = hashlib.blake2b("\x1f".join(cells).encode(), digest_size=7).hexdigest()
        key = digest if layer is None else (layer, digest)
        self._seen[key] = number = self._seen.get(key, 0) + 1
        return f"row-{digest}" if number == 1 else f"row-{digest}-{number}"

    def encoding(self) -> str:
        self._encoding = self._encoding or self.options.encoding or self._detect()
        return self._encoding

    def _detect(self) -> str:
        import chardet

        with file_errors(self.path), self.path.open("rb") as stream:
            # ASCII says nothing about an encoding and drowns what does, so little of it is sampled.
            sample = b""
            while len(sample) < 2 * _SAMPLE_BYTES and (block := stream.read(_SAMPLE_BYTES)):
                is_plain = (sample + block).isascii() and b"\0" not in block
                sample = block[-64:] if is_plain else sample + _LONG_ASCII.sub(rb"\1\2", block)
        found = chardet.detect(
            sample, max_bytes=_SAMPLE_BYTES, include_encodings=ENCODINGS, compat_names=False
        )["encoding"]
        if found is None:
            raise self.error(
                _("This is not a text file. Save it as plain text or CSV, and import that.")
            )
        # Plain ASCII fits several of them, and UTF-8 is the name that people know.
        return "utf-8" if found == "cp1252" and sample.isascii() else found

    @contextmanager
    def open(self) -> Iterator[TextIO]:
        """The text, with no byte order mark, and every kind of line end read as "\\n"."""
        self.check_size()
        with file_errors(self.path):
            encoding = self.encoding()
            try:
                stream = self.path.open(encoding=encoding)
            except LookupError:
                raise self.error(
                    _("There is no encoding called “{name}”. Try one of: {names}.").format(
                        name=encoding, names=", ".join(ENCODINGS)
                    )
                ) from None
            with stream:
                try:
                    if stream.read(1) != "\ufeff":
                        stream.seek(0)
                    yield stream
                except UnicodeError as error:
                    raise self.error(
                        _(
                            "Part of the file is not valid {encoding}. Choose another encoding "
                            "(--encoding), or save the file again as UTF-8."
                        ).format(encoding=encoding)
                    ) from error

"""Opens archives and JSON within stated limits, and refuses quickly past them."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from zipfile import BadZipFile, ZipFile

import msgspec

from tlpdesk.errors import UserError, file_errors
from tlpdesk.formats.inputs import MAX_FILE_BYTES, InputFile
from tlpdesk.i18n import _

# libxml2 stops at the same depth.
MAX_NESTING = 256


def too_deep(file: InputFile, line: int = 0) -> UserError:
    message = _("The content is nested more than {limit} levels deep. Save it in a plainer form.")
    return file.error(message.format(limit=MAX_NESTING), line)


@contextmanager
def open_zip(file: InputFile) -> Iterator[ZipFile]:
    """Damage that shows only while a member is read is reported too."""
    file.check_size()
    with file_errors(file.path):
        try:
            with ZipFile(file.path) as archive:
                members = archive.infolist()
                if sum(member.file_size for member in members) > MAX_FILE_BYTES:
                    raise file.error(_("The file unpacks to more than 2 GB. Split it."))
                if any(member.flag_bits & 1 for member in members):
                    raise file.locked()
                yield archive
        except (BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeError) as error:
            raise file.damaged() from error


def decode_json(file: InputFile, text: str | bytes, line: int = 0, into: Any = Any) -> Any:
    try:
        return msgspec.json.decode(text, type=into)
    except RecursionError:
        raise too_deep(file, line) from None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise file.error(
            _("This is not valid JSON. {reason}.").format(reason=error), line
        ) from error


def is_too_deep(meta: dict[str, Any]) -> bool:
    level: list[Any] = [meta]
    for _depth in range(MAX_NESTING):
        level = [
            value
            for held in level
            for value in (held.values() if isinstance(held, dict) else held)
            if isinstance(value, (dict, list))
        ]
        if not level:
            return False
    return True

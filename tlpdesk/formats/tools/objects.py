"""Reads the objects of a JSON or JSONL file, as most tools export their tasks."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import msgspec

from tlpdesk.errors import UserError
from tlpdesk.formats.inputs import InputFile
from tlpdesk.formats.limits import decode_json
from tlpdesk.i18n import _

JSON_SUFFIXES = (".jsonl", ".json", ".ndjson")
Object = dict[str, Any]

_BETWEEN = re.compile(r"[\s\[,]*")
_SEPARATOR = re.compile("[\x85\u2028\u2029]")
_SAMPLE_OBJECTS = 100
# The second is only for a file whose first object is longer than the first.
_SAMPLE_SIZES = (2**17, 2**25)


def first_objects(file: InputFile) -> list[Object]:
    """The objects that the file opens with, to recognise it by. It never raises."""
    if file.path.suffix.lower() not in JSON_SUFFIXES or not file.path.is_file():
        return []
    found: list[Any] = []
    decoder, head, at = json.JSONDecoder(), "", 0
    with suppress(UserError), file.open() as stream:
        for size in _SAMPLE_SIZES:
            head += stream.read(size)
            with suppress(ValueError, RecursionError):
                while len(found) < _SAMPLE_OBJECTS and (gap := _BETWEEN.match(head, at)):
                    value, at = decoder.raw_decode(head, gap.end())
                    found.append(value)
            if found:
                break
    return [value for value in found if isinstance(value, dict)]


def objects(file: InputFile) -> Iterator[tuple[int, Object]]:
    """Each object with its line, which is 0 where the whole file is one list or one object."""
    with file.open() as stream:
        lines = ((number, line) for number, line in enumerate(stream, 1) if not line.isspace())
        for number, line in lines:
            is_whole = line.lstrip().startswith("[") or line.strip() == "{"
            where = 0 if is_whole else number
            value = decode_json(file, line + stream.read() if is_whole else line, where)
            for item in value if isinstance(value, list) else [value]:
                if not isinstance(item, dict):
                    raise file.error(_("Each task must be a JSON object, in { }."), where)
                yield where, item


@contextmanager
def placed(file: InputFile, line: int, number: int) -> Iterator[None]:
    """Say where a task's fault is: on its line or, in a list, by its number."""
    try:
        yield
    except (UserError, msgspec.ValidationError) as error:
        message = str(error)
        if not isinstance(error, UserError):
            message = _("This is not as the tool writes it. {reason}.").format(reason=error)
        if not line:
            message = _("Task {n}: {message}").format(n=number, message=message)
        kind = type(error) if isinstance(error, UserError) else UserError
        raise kind(str(file.error(message, line))) from error


def given_id(file: InputFile, value: object) -> str | int | None:
    """The tool's id for a document, unless the user wants none."""
    is_id = type(value) in (str, int) and str(value).strip() and file.options.id_column != ""
    return value if is_id and isinstance(value, (str, int)) else None


def metadata(task: Object, used: frozenset[str] | set[str]) -> Object:
    """The keys that the reader has no use for, and what `meta` holds."""
    meta = {key: value for key, value in task.items() if key not in used}
    inner = meta.pop("meta") if isinstance(meta.get("meta"), dict) else {}
    return meta | inner


def person(user: object) -> str | None:
    """A layer's name for a tool's user, who may be only a number."""
    if isinstance(user, dict):
        user = user.get("email") or user.get("username") or user.get("id")
    name = str(user).strip() if isinstance(user, (str, int, float)) else ""
    number = name.removesuffix(".0")
    return f"user {number}" if number.isdecimal() else name or None


def json_line(value: object) -> bytes:
    """Many programs break lines at separators that JSON itself leaves unescaped."""
    text = msgspec.json.encode(value).decode()
    return _SEPARATOR.sub(lambda found: f"\\u{ord(found[0]):04x}", text).encode() + b"\n"

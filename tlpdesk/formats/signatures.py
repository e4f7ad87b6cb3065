"""What a file is by its first bytes, whatever its name says."""

import re
from typing import Literal

from tlpdesk.errors import file_errors
from tlpdesk.formats.inputs import InputFile

Signature = Literal["zip", "office", "pdf", "rtf", "picture", "archive", "markup", ""]

_SIGNATURES: dict[Signature, re.Pattern[bytes]] = {
    "zip": re.compile(rb"PK(?:\x03\x04|\x05\x06)"),
    # Microsoft's container from before 2007, which also holds files that have a password.
    "office": re.compile(rb"\xd0\xcf\x11\xe0"),
    "pdf": re.compile(rb"\s*%PDF-\d"),
    "rtf": re.compile(rb"\{\\rtf"),
    "picture": re.compile(rb"\x89PNG|\xff\xd8\xff|II\*\0|MM\0\*|GIF8[79]a|BM.{4}\0{4}", re.DOTALL),
    "archive": re.compile(rb"Rar!\x1a|7z\xbc\xaf|\x1f\x8b"),
    "markup": re.compile(rb"(?i)\W{0,3}\s*<(?:!doctype|\?xml|!--|html|head|meta|style|table|div)"),
}


def signature(file: InputFile) -> Signature:
    if not file.path.is_file():
        return ""
    with file_errors(file.path), file.path.open("rb") as stream:
        start = stream.read(512)
    if start.startswith((b"\xff\xfe", b"\xfe\xff")):
        start = start.replace(b"\0", b"")
    return next((kind for kind, pattern in _SIGNATURES.items() if pattern.match(start)), "")

"""Says how to convert the kinds of file that cannot be read as they are."""

from tlpdesk.errors import UserError
from tlpdesk.formats.inputs import InputFile
from tlpdesk.formats.signatures import Signature
from tlpdesk.i18n import _

_AS_DOCX = (".doc", ".dot", ".wps", ".wpt", ".rtf", ".odt", ".pages", ".mht", ".mhtml")
_AS_PDF = (".ppt", ".pptx", ".dps", ".odp", ".ofd", ".xps", ".caj", ".epub", ".dwg")


def conversion(file: InputFile, kind: Signature) -> UserError | None:
    suffix = file.path.suffix.lower()
    if kind == "picture":
        return file.scanned()
    if suffix in _AS_PDF:
        message = _("Open this file in its own program, save it as PDF, and import that.")
    elif suffix in _AS_DOCX or kind in ("rtf", "office"):
        message = _(
            "This kind of document cannot be read. Open it in Word, WPS or LibreOffice, choose "
            "Save As, save it as .docx without a password, and import that."
        )
    elif kind in ("zip", "archive"):
        message = _("This is an archive. Unpack it, and import the folder.")
    else:
        return None
    return file.error(message)

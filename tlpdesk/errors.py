"""The faults that a user can fix. Any other exception is our bug."""

import errno
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike

from tlpdesk.i18n import _


class UserError(Exception):
    """Its message names the file, the place and the remedy, and is shown without a traceback."""


class StorageError(UserError):
    """The project cannot be written just now (locked, full, read-only). The same write may
    succeed later, so the window keeps the edit and tries again."""


class UnconfirmedError(StorageError):
    """The write may or may not have been stored, so only one that is safe to repeat is retried."""


class LoginError(UserError):
    """A server wants another user name or password."""


class NoProjectError(UserError):
    """The file or database is missing or empty, so a project could be made there."""


class OffsetsError(UserError):
    """A file does not say whether its offsets count code points or UTF-16 units, and it matters."""


class ChangedTextError(UserError):
    """A file has other text for documents that are known. Its arguments are what was found, and
    how to answer from the shell."""

    def __str__(self) -> str:
        return "\n".join(self.args)


class ConflictError(UserError):
    """Someone else changed an annotation after it was read."""


# Python gives these in English whatever the language.
_REASONS: dict[int | None, str] = {
    errno.ENOENT: _("No such file or directory"),
    errno.EACCES: _("Permission denied"),
    errno.EISDIR: _("Is a directory"),
    errno.ENOSPC: _("No space left on device"),
    errno.EROFS: _("Read-only file system"),
}


@contextmanager
def file_errors(path: str | PathLike[str]) -> Iterator[None]:
    """Turn the system's refusal to read or write `path` into a message that names it."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        words = _("{path}: {reason}.")
        # Windows refuses a file that is open in Excel in the same words as one that is forbidden.
        if sys.platform == "win32" and isinstance(error, PermissionError):
            words = _("{path}: {reason}. If another program has it open, close it there.")
        reason = _REASONS.get(error.errno) or error.strerror or error
        raise UserError(words.format(path=path, reason=reason)) from error

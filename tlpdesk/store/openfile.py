"""A project file while it is open: what its folder allows, and who else must be kept out."""

import os
from collections.abc import Callable
from pathlib import Path

from tlpdesk.errors import NoProjectError, UserError, file_errors
from tlpdesk.i18n import _
from tlpdesk.location import Location
from tlpdesk.store import shares, sqlite
from tlpdesk.store.holding import hold


class OpenFile:
    """Where nothing can be written, SQLite can keep no locks. The file is then `sealed`: it is read
    as if it could not change, and `check_unchanged` notices if it did."""

    def __init__(self, location: Location, *, create: bool) -> None:
        self._location = location
        self._release: Callable[[Callable[[], object]], object] = lambda close: close()
        with file_errors(location.address):
            self.path = path = Path(os.path.realpath(location.address))
            if create:
                sqlite.refuse_existing(path)
                path.parent.mkdir(parents=True, exist_ok=True)
            elif not path.is_file():
                raise NoProjectError(_("{path}: There is no such project.").format(path=location))
            self.read_only = not create and not all(
                os.access(place, os.W_OK) for place in (path, path.parent)
            )
            self.sealed = self.read_only and not sqlite.log_of(path).exists()
            self._seen = self._stamp() if self.sealed else None
            self._shared = shares.is_on_share(path)
            # SQLite notices missing pages, but reads the rest of a cut one as zeros.
            cut = not create and path.stat().st_size % sqlite.PAGE_BYTES
            self._cut = bool(cut) and not sqlite.has_log(path)
        if self._shared:
            (shares.refuse_claimed if self.read_only else shares.claim)(path)

    @property
    def notice(self) -> str:
        """What the user should know about where the project lies."""
        if not self._shared or self.read_only:
            return ""
        return _(
            "{path} is on a network share, so only one PC at a time can open it. For a team, give "
            "out packs or use a PostgreSQL server."
        ).format(path=self._location)

    def _stamp(self) -> tuple[int, int]:
        status = self.path.stat()
        return status.st_mtime_ns, status.st_size

    def check_whole(self) -> None:
        if self._cut:
            raise sqlite.damaged(self._location)

    def check_unchanged(self) -> None:
        if self.sealed:
            with file_errors(self.path):
                if self._stamp() != self._seen:
                    words = _("{path} was changed by someone else. Close it, and open it again.")
                    raise UserError(words.format(path=self._location))

    def check_writable(self) -> None:
        if self.read_only:
            raise UserError(f"{self._location}: {sqlite.read_only_reason()}")

    def hold(self) -> None:
        """Call it once a connection has read the file."""
        if not self.sealed:
            self._release = hold(str(self.path))

    def close(self, close_connections: Callable[[], object]) -> None:
        self._release(close_connections)
        # The last connection on this PC takes the log away with it.
        if self._shared and not self.read_only and not sqlite.log_of(self.path).exists():
            shares.release(self.path)

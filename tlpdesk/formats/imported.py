"""Remembers which files each project imported on this PC, so that no export overwrites one.

Paths mean nothing on another PC, so they are kept with the user's settings.
"""

from pathlib import Path

import msgspec

from tlpdesk import userdata
from tlpdesk.location import Location


def list_file() -> Path:
    return userdata.folder() / "imported.json"


def _load() -> dict[str, list[str]]:
    try:
        return msgspec.json.decode(list_file().read_bytes(), type=dict[str, list[str]])
    except (OSError, msgspec.DecodeError):
        return {}


def _key(project: Location) -> str:
    return project.address if project.is_server else str(Path(project.address).resolve())


def imported_into(project: Location) -> list[Path]:
    return list(map(Path, _load().get(_key(project), ())))


def listing(project: Location, paths: list[Path]) -> bytes:
    """The list with these as the project's files, and without the projects that are gone."""
    kept = {key: own for key, own in _load().items() if "://" in key or Path(key).exists()}
    kept[_key(project)] = sorted({str(path.resolve()) for path in paths})
    return msgspec.json.encode(kept)

"""What belongs to the person at this PC rather than to a project: settings and folders."""

import getpass
import os
from pathlib import Path

import msgspec
import platformdirs
from msgspec import Struct


class Preferences(Struct, omit_defaults=True):
    """`places` holds, for each recent project, newest first, the passage that was in hand."""

    name: str = ""
    theme: str = "system"
    # "en" or "zh_CN". Empty follows the system.
    language: str = ""
    text_size: int = 24
    show_tags: bool = False
    useful_first: bool = False
    # The keys that the user has changed, by command.
    keys: dict[str, str] = {}
    geometry: bytes = b""
    places: dict[str, int] = {}
    # Who the user is in the projects where that is not `name`.
    identities: dict[str, str] = {}


def folder() -> Path:
    """Where the settings, the log and large model files go. TLPDESK_HOME moves it."""
    return Path(os.environ.get("TLPDESK_HOME") or platformdirs.user_data_dir("tlpdesk", False))


def projects_folder() -> Path:
    """Where copies of the samples go, and where new projects are first offered."""
    return Path(os.environ.get("TLPDESK_HOME") or platformdirs.user_documents_dir()) / "tlpdesk"


def preferences_file() -> Path:
    return folder() / "preferences.json"


def load_preferences() -> Preferences:
    try:
        return msgspec.json.decode(preferences_file().read_bytes(), type=Preferences)
    except (OSError, msgspec.DecodeError):
        return Preferences()


def user_name() -> str:
    """TLPDESK_USER, or the name given on the welcome screen, or else the login name."""
    try:
        return os.environ.get("TLPDESK_USER") or load_preferences().name or getpass.getuser()
    except (KeyError, OSError):  # an account with no name, as in some containers
        return "user"

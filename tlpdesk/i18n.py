"""The language of this run, and the gettext functions that every string for users passes through.

Strings are translated as modules load, so the language is fixed here, once, for the process."""

import gettext
import os
import re
import sys
from contextlib import suppress
from pathlib import Path

from tlpdesk import userdata

ENGLISH, CHINESE = "en", "zh_CN"


def language_of(locale_name: str) -> str:
    """Any Chinese locale is Simplified, unless its script, or else its region, says otherwise."""
    language, *rest = re.split(r"[-_.@]", locale_name.lower())
    simplified = "hans" in rest or not {"hant", "cht", "tw", "hk", "mo"} & set(rest)
    return CHINESE if language == "zh" and simplified else ENGLISH


def system_locale() -> str:
    """The language that the desktop is shown in, which its number format need not share."""
    if sys.platform == "win32":
        import ctypes
        import locale

        return locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")
    if sys.platform == "darwin":  # The Finder starts programs with no locale in the environment.
        import plistlib

        with suppress(OSError, ValueError, LookupError):
            settings = (Path.home() / "Library/Preferences/.GlobalPreferences.plist").read_bytes()
            return str(plistlib.loads(settings)["AppleLanguages"][0])
    names = map(os.environ.get, ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    return next(filter(None, names), "").partition(":")[0]


def chosen_language() -> str:
    """TLPDESK_LANGUAGE, or the choice in the View menu, or else the system's language. What a
    command prints with --json is for programs, so its titles and notes must never vary."""
    if "--json" in sys.argv:
        return ENGLISH
    asked = os.environ.get("TLPDESK_LANGUAGE") or userdata.load_preferences().language
    return language_of(asked or system_locale())


def _load(language: str) -> gettext.NullTranslations:
    if language == ENGLISH:
        return gettext.NullTranslations()
    from importlib import resources

    compiled = resources.files("tlpdesk.resources") / "translations" / f"{language}.mo"
    with compiled.open("rb") as file:
        return gettext.GNUTranslations(file)


# Child processes inherit it, and so agree with this one even after the preference has changed.
LANGUAGE = os.environ["TLPDESK_LANGUAGE"] = chosen_language()
_catalogue = _load(LANGUAGE)

_ = _catalogue.gettext
ngettext = _catalogue.ngettext
pgettext = _catalogue.pgettext

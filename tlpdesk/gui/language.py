"""The window's language: what the View menu's switch offers and says, and Qt's own words."""

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QTranslator

from tlpdesk.i18n import CHINESE, ENGLISH, LANGUAGE

# Each command's value for the preference.
LANGUAGES = {"system_language": "", "english": ENGLISH, "chinese": CHINESE}
# In both languages, since whoever switches may not read the present one.
NEXT_START = "The language changes when tlpdesk next starts.\n界面语言将在下次启动 tlpdesk 时切换。"


def translate_qt(app: QCoreApplication) -> None:
    """For the file and colour dialogs, and the menus of text fields."""
    translator = QTranslator(app)
    folder = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
    if LANGUAGE != ENGLISH and translator.load(f"qtbase_{LANGUAGE}", folder):
        app.installTranslator(translator)

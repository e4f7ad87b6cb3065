"""The Chinese catalogue is complete and sound, and the language changes nothing but words."""

import json
import os
import runpy
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from tlpdesk import i18n, userdata

SCRIPT = Path(__file__).resolve().parents[1] / "scripts" / "translations.py"
tool = SimpleNamespace(**runpy.run_path(str(SCRIPT)))
REMEDY = "See docs/translating.md."

TOUR = """
import json, sys
from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QApplication, QTabBar
from tlpdesk import userdata
from tlpdesk.gui.commands import COMMANDS
from tlpdesk.gui.language import translate_qt
from tlpdesk.gui.window import Window

faults = []
sys.excepthook = lambda _kind, error, _trace: faults.append(repr(error))
translate_qt(app := QApplication([]))
window = Window()
window.show()
window.preferences.name = "lead"
window.open_project(sys.argv[1])
while not window.workspace:
    app.processEvents()
sizes = {}
for own in COMMANDS.values():
    if own.group == COMMANDS["documents"].group:
        screen = window.workspace.show_screen(own.id)
        for bar in screen.findChildren(QTabBar):
            for index in range(bar.count()):
                bar.setCurrentIndex(index)
        app.processEvents()
        sizes[own.title] = window.minimumSizeHint().toTuple()
next(own for own in window.actions() if own.objectName() == "english").trigger()
cancel = QCoreApplication.translate("QPlatformTheme", "Cancel")
said, kept = window.toast.message.text, userdata.load_preferences().language
for slot in list(window.workspace.desk.jobs.running):
    window.workspace.desk.jobs.cancel(slot)
window.close()
while window.isVisible():
    app.processEvents()
print(json.dumps([sizes, faults, cancel, said, kept]))
"""


def in_chinese(*arguments):
    environment = os.environ | {"TLPDESK_LANGUAGE": "zh_CN", "PYTHONUTF8": "1"}
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, env=environment, capture_output=True, timeout=120)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()


def test_every_string_is_translated_and_compiled_and_none_is_obsolete():
    catalogue = tool.read()
    have = {(own.context, own.id) for own in tool.entries(catalogue) if tool.chinese(own)}
    wanted = {(own.context, own.id) for own in tool.entries(tool.updated())}
    assert len(wanted) > 2000
    assert have == wanted, REMEDY
    assert len(catalogue) == len(have), REMEDY
    assert not catalogue.obsolete, REMEDY
    assert tool.MO.read_bytes() == tool.compiled(catalogue), REMEDY


def test_translations_keep_placeholders_options_and_accelerators():
    differing = [
        (tool.english(own), text)
        for own in tool.entries(tool.read())
        if (text := tool.chinese(own))
        and tool.fixed_parts(text) != tool.fixed_parts(tool.english(own))
    ]
    assert differing == []
    texts = ("{n:,}", "{n}", "{m}", "{n} --out", "{n}(&F)")
    assert len({frozenset(tool.fixed_parts(text)) for text in texts}) == len(texts)


def test_a_locale_is_simplified_chinese_by_its_script_or_else_its_region():
    simplified = ["zh", "zh_CN.GB18030", "zh_SG.UTF-8", "zh-Hans", "zh-Hans-HK", "zh_CHS"]
    others = ["", "C.UTF-8", "en_HK", "zh_TW.UTF-8", "zh-Hant-CN", "zh_HK", "zha"]
    assert list(filter(lambda own: i18n.language_of(own) == "zh_CN", simplified + others)) == (
        simplified
    )


@pytest.mark.skipif(sys.platform != "linux", reason="others keep the language elsewhere")
def test_the_variable_beats_the_preference_which_beats_the_system(monkeypatch):
    for name in ("TLPDESK_LANGUAGE", "LANGUAGE", "LC_ALL", "LC_MESSAGES"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("LANG", "zh_CN.UTF-8")
    assert i18n.chosen_language() == "zh_CN"
    userdata.preferences_file().write_text('{"language": "en"}')
    assert i18n.chosen_language() == "en"
    monkeypatch.setenv("TLPDESK_LANGUAGE", "zh")
    assert i18n.chosen_language() == "zh_CN"


def test_what_is_stored_or_printed_as_json_is_the_same_in_chinese(project, write):
    project.import_files(write("a.jsonl", [{"text": "pump leak"}]))
    ask = "-m", "tlpdesk", "graph", project.location, "--find", "valve", "--json"
    assert "does not know" in json.loads(in_chinese(*ask))["message"]
    stored = "from tlpdesk.reports.values import *; print(MONTH, BLANK, RANKS['items'])"
    assert in_chinese("-c", stored).split() == ["(month)", "(blank)", "部件"]


def test_every_screen_opens_in_chinese_and_the_switch_speaks_both_languages(project, write):
    project.suggestions.enable(False)
    project.import_files(write("a.jsonl", [{"text": "焊缝不得有裂纹。"}]))
    sizes, faults, cancel, said, kept = json.loads(in_chinese("-c", TOUR, project.location))
    assert " ".join(sizes) == "文档 标注 审核 团队 模型 术语 搜索 探索 图谱 报表"
    assert all(width <= 1366 and height <= 740 for width, height in sizes.values())
    assert (faults, cancel, kept) == ([], "取消", "en")
    assert "next starts" in said
    assert "下次启动" in said

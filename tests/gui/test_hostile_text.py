"""Text that looks like markup, a formula, SQL or a path stays text, wherever users put it."""

import csv
import json
import re
import zipfile
from itertools import product

import lxml.html
import pytest
from lxml import etree
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QTextDocument
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QGraphicsTextItem,
    QGraphicsView,
    QLabel,
    QTabBar,
    QTextEdit,
    QWidget,
)

from tlpdesk import Label, Project, Term
from tlpdesk.corpus.scheme import Kind
from tlpdesk.formats.wordlist import LIST_WRITERS
from tlpdesk.formats.writers import WRITERS
from tlpdesk.gui.commands import COMMANDS
from tlpdesk.jobs import tasks
from tlpdesk.progress import silent
from tlpdesk.reports.values import Setup

MARKUP = "<img src=x>R&D"
NAME = f"=1+1{MARKUP}'\";--../../{{0}}%s"
ITEM, PROBLEM, LINK, PERSON, COLUMN = (NAME + ending for ending in "IPLAC")
ITEMS, PROBLEMS = [NAME, f"{MARKUP} pump", "../../hose"], [f"=2+2{MARKUP}", "@leak", "'worn\""]


def order(number, item, problem, **more):
    text = f"{item} {problem} {number}"
    spans = [(0, len(item), ITEM), (len(item) + 1, len(item) + 1 + len(problem), PROBLEM)]
    return {
        "id": f"../../{NAME}{number}",
        "text": text,
        "meta": {COLUMN: f"{NAME}{number % 2}", "Cost": number},
        "spans": [dict(zip(("start", "end", "label"), span, strict=True)) for span in spans],
        "relations": [{"head": 0, "tail": 1, "label": LINK}],
        "note": NAME,
    } | more


LINES = [order(n, *pair) for n, pair in enumerate(3 * list(product(ITEMS, PROBLEMS)))]


@pytest.fixture
def hostile(tmp_path, write, monkeypatch):
    monkeypatch.setenv("TLPDESK_USER", NAME)
    disputed = [
        order(90, NAME, NAME, annotator=PERSON),
        order(90, NAME, NAME, annotator="bo", relations=[], question=NAME),
    ]
    blank = {"text": f"{NAME} @leak", "meta": {COLUMN: NAME}}
    with Project.create(tmp_path / "in" / "=R&D '{0}'.tlp") as project:
        project.import_files(write("in/=1+1 'R&D'.jsonl", [blank, *LINES, *disputed]))
        project.labels.update(ITEM, guideline=NAME)
        project.labels.add(Label(NAME, guideline=NAME, kind=Kind.CATEGORY))
        project.terms.add(Term(NAME, ITEM, (f"={MARKUP}",), (f"+{MARKUP}",)))
        project.categories.seed(COLUMN)
        project.routing.set_rules(project.routing.learn(COLUMN))
        project.explore.set_representations(["tfidf"])
        project.models.choose(run := project.models.train("hmm"))
        project.models.tag_project(run)
        project.reports.remember(Setup(items=(ITEM,), problems=(PROBLEM,), group=COLUMN))
        yield project


def captions(widget):
    """Where Qt takes "&" for a shortcut's mark."""
    yield from (action.text() for action in widget.findChildren(QAction))
    if isinstance(widget, QAbstractButton):
        yield widget.text()
    if isinstance(widget, QTabBar):
        yield from map(widget.tabText, range(widget.count()))
    if isinstance(widget, QLabel) and widget.buddy():
        yield widget.text()


def markup(widget):
    """What Qt would read as HTML."""
    tips = [widget.toolTip()]
    if isinstance(widget, QLabel) and widget.textFormat() != Qt.TextFormat.PlainText:
        yield widget.text()
    if isinstance(widget, QTextEdit):
        yield widget.toHtml()
    if isinstance(widget, QGraphicsView) and widget.scene():
        tips += (item.toolTip() for item in widget.items())
        yield from (own.toHtml() for own in widget.items() if isinstance(own, QGraphicsTextItem))
    if isinstance(widget, QAbstractItemView) and (model := widget.model()):
        for at in product(range(6), range(12)):
            if model.hasIndex(*at):
                tips.append(model.index(*at).data(Qt.ItemDataRole.ToolTipRole) or "")
    yield from tips


def faults(window, shown):
    for widget in window.findChildren(QWidget):
        for words in markup(widget):
            document = QTextDocument()
            document.setHtml(words)
            if "\ufffc" in document.toPlainText():  # It stands for an image.
                yield type(widget).__name__, widget.accessibleName(), words[:200]
            shown += [words] * (MARKUP in document.toPlainText())
        for words in captions(widget):
            if "R&D" in words:
                yield type(widget).__name__, widget.accessibleName(), words


def test_it_stays_text_on_every_screen(ui, hostile):
    found, shown = set(), []

    def look(place):
        """At each tab, and at what its tables show of their first row."""
        ui.settle()
        for view in place.findChildren(QAbstractItemView):
            if view.isVisible() and view.model() and view.model().hasIndex(0, 0):
                view.setCurrentIndex(view.model().index(0, 0))
        ui.settle()
        assert not ui.window.toast.message.failed, ui.said
        found.update(faults(ui.window, shown))

    def look_at_tabs(place):
        look(place)
        for bar in place.findChildren(QTabBar):
            for at in range(1, bar.count()):
                bar.setCurrentIndex(at)
                look(place)

    ui.open(hostile.location, NAME)
    ui.desk.say(NAME, NAME, print)
    for name in (own.id for own in COMMANDS.values() if own.group == "Screens"):
        screen = ui.screen(name)
        if name == "search":
            screen.query.setText(NAME)
            screen.query.returnPressed.emit()
            ui.until(screen.results.rows.rowCount)
        look_at_tabs(screen)
    ui.screen("annotate")
    for name in ("scheme", "export", "identity", "restore"):
        ui.window.findChild(QAction, name).trigger()
        look_at_tabs(dialog := ui.dialog())
        dialog.close()
    assert found == set()
    assert len(set(shown)) > 10, "the text did reach the widgets"


def check_file(path):
    """Give its text."""
    if path.suffix == ".xlsx":
        with zipfile.ZipFile(path) as book:
            parts = [etree.fromstring(book.read(own)) for own in book.namelist() if ".xml" in own]
        assert not any(part.xpath("//*[local-name()='f' or local-name()='img']") for part in parts)
        return "".join(words for part in parts for words in part.itertext())
    content = path.read_text("utf-8-sig")
    if path.suffix == ".csv":
        cells = [cell for row in csv.reader(content.splitlines()) for cell in row]
        assert [cell for cell in cells if re.match(r"\s*[=+@]", cell)] == [], path.name
    if path.suffix in (".html", ".xml", ".graphml"):
        parse = lxml.html.fromstring if path.suffix == ".html" else etree.fromstring
        tree = parse(content.encode())
        assert tree.xpath("//*[local-name()='img'][@src='x']") == [], path.name
        return " ".join(tree.xpath("//text() | //@*"))
    return content


def test_it_stays_text_in_every_export_and_file_name(hostile, tmp_path, cli):
    out, place = tmp_path / "a" / "b" / "out", hostile.location
    for name, writer in WRITERS.items():
        for layer in (None, "all") if writer.layers or writer.files else (None,):
            ending = "" if writer.files and (layer or name != "doccano") else writer.suffixes[0]
            if (name, layer) not in (("huggingface", "all"),):
                hostile.export(out / f"{name}-{layer}{ending}", format=name, layer=layer)
    for name, writer in LIST_WRITERS.items():
        hostile.terms.export_list(out / f"terms-{name}{writer.suffix}", name)
    for suffix in (".csv", ".xlsx"):
        hostile.labels.export(out / f"scheme{suffix}")
        hostile.categories.export(out / f"categories{suffix}", COLUMN.replace("/", "-"))
        hostile.reports.export_rows(out / f"rows{suffix}")
        hostile.routing.export_rules(out / f"routing{suffix}")
    for name in ("graph.csv", "graph.graphml", "graph.ttl"):
        hostile.graph.export(out / name)
    for name in ("failures.xlsx", "failures.html"):
        hostile.reports.export(out / name)
    comparison = hostile.explore.compare(hostile.explore.representations(), COLUMN, 2, None)
    hostile.explore.write_report(out / "explore.html", comparison, {})
    handle = tasks.Handle(place, NAME)
    tasks.write_report(handle, out / "models.html", {}, True, silent)
    tasks.write_report(handle, out / "models", {}, False, silent)
    assert cli("search", place, NAME, "--out", out / "hits.csv")[0] == 0
    assert cli("terms", place, "--show", "dictionary", "--out", out / "listed.csv")[0] == 0
    hostile.team.assign([PERSON])
    hostile.packs.pack(PERSON, place.beside(f"-{PERSON}.tlp"))

    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert [own for own in files if out not in own.parents and own.parent != place.folder] == []
    assert [
        own for own in files if re.search(r'[<>"\\:*?|]', str(own.relative_to(tmp_path).as_posix()))
    ] == []
    for made in out.iterdir():
        members = [own for own in made.rglob("*") if own.is_file()] if made.is_dir() else [made]
        assert "img" in "".join(map(check_file, members)), made.name
    lines = map(json.loads, (out / "jsonl-None.jsonl").read_text("utf-8").splitlines())
    assert [(own["id"], own["text"], own["meta"]) for own in lines][1:-1] == [
        (own["id"], own["text"], own["meta"]) for own in LINES
    ]

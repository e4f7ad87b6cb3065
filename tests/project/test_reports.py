"""The failure report of a project: its figures, what it follows, and what it exports."""

import csv
import re

import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

from tlpdesk import Project
from tlpdesk.corpus.annotation import Annotation, Span, State
from tlpdesk.corpus.lexicon import Term
from tlpdesk.errors import UserError
from tlpdesk.reports.values import MONTH, Pick, Setup

LABELS = {"I": "Item", "P": "Problem", "A": "Action"}


def order(marked, asset="A", date="2024-01-01", cost="100", **more):
    """ "[I pump]" is an item, and "[P! leak]" a negated problem."""
    text, spans = "", []
    for label, negated, words, plain in re.findall(r"\[(\w)(!?) (.*?)\]|([^[]+)", marked):
        if label:
            place = {"start": len(text), "end": len(text + words)}
            spans.append(place | {"label": LABELS[label], "negated": bool(negated)})
        text += words + plain
    meta = {"Asset": asset, "Date": date, "Cost": cost}
    return {"text": text, "meta": meta} | ({"spans": spans} if spans else {}) | more


@pytest.fixture
def plant(project, write):
    twice = [{"start": 0, "end": 10, "state": "done"}, {"start": 11, "end": 20, "state": "done"}]
    lines = [
        order("[I hose] [P leak]; [I pump] [P worn]", cost="1,000.00"),
        order("[I HOSES] [P leak]; [I hose] [P leak]", "a ", "2024-01-11", "$200"),
        order(
            "[I hose] [P leak]. [I hose] [P leak]", date="2024-03-01", cost="(50)", passages=twice
        ),
        order("[I hose] [P leak]", date="2024-03-01", cost="tbd", model="crf-1"),
        order("[I pump] has no [P! leak]", "B", cost="400"),
        order("[A replace] [I pump]", "B", cost=""),
        order("[I hose] [P leak]", "B", "2024-02-01", "30"),
        order("not read yet", "B", "soon", "20"),
    ]
    project.import_files(write("orders.jsonl", lines))
    return project


def bars(ranking):
    return [(bar.name, bar.rows, bar.amount) for bar in ranking.bars]


def test_no_figure_counts_a_row_twice(plant):
    report = plant.reports.failures()
    assert bars(report.whole) == [("hose · leak", 5, 1180), ("pump · worn", 1, 1000)]
    assert (report.whole.rows, report.whole.amount) == (8, 1600)
    assert [bar.reach for bar in report.whole.bars] == [1, 1]
    assert {own.group: bars(own) for own in report.rankings} == {
        "A": [("hose · leak", 4, 1150), ("pump · worn", 1, 1000)],
        "B": [("hose · leak", 1, 30)],
    }
    coverage = report.coverage
    assert (coverage.covered, coverage.predicted, coverage.untagged) == (5, 1, 1)
    items = plant.reports.failures(Setup(rank="items", by_count=True)).whole
    assert bars(items) == [("hose", 5, 1180), ("pump", 3, 1400)]
    assert [bar.reach for bar in items.bars] == pytest.approx([5 / 7, 1])
    assert bars(plant.reports.failures(find="WOR pum").whole) == [("pump · worn", 1, 1000)]
    assert bars(plant.reports.failures(Setup(rank="actions")).whole) == [
        ("pump · replace", 1, None)
    ]
    assert plant.reports.failures(Setup(predictions=False)).whole.bars[0].rows == 4


def test_months_filters_and_the_time_between_events(plant):
    reports = plant.reports
    assert reports.failures(Setup(group=MONTH)).groups == [
        "2024-03",
        "2024-02",
        "2024-01",
        "(blank)",
    ]
    kept = reports.failures(Setup(where={"Asset": "a"}, since="2024-02"))
    assert bars(kept.whole) == [("hose · leak", 2, -50)]
    events = reports.events(Pick("A", "HOSES", "leak"))
    assert [(m.name, m.rows, m.amount) for m in events.trend] == [
        *(("2024-01", 2, 1200), ("2024-02", 0, None), ("2024-03", 2, -50))
    ]
    # 1 January to 1 March, whose two rows are one event. B's one leak makes no interval.
    assert (events.gap, events.gaps) == (30, 2)
    assert reports.events(Pick(None, "hose", "leak")).gap == 30
    assert [row.amount for row in events.listed] == [1000, 200, -50, None]
    assert reports.events(Pick("A", "hose", "leak", month="2024-03")).rows == 2
    assert reports.events(Pick(uncovered=True)).amount == 420


def test_cells_that_cannot_be_read_are_counted_and_listed(plant):
    assert [note.text.partition(". ")[0] for note in plant.reports.failures().notes] == [
        "Cost: 1 cell cannot be read (“tbd”); 1 cell is blank",
        "Date: 1 cell cannot be read (“soon”)",
    ]
    assert [row.cell for row in plant.reports.events(Pick(unreadable="Cost")).listed] == ["tbd", ""]


def test_rows_that_are_there_twice_count_and_are_pointed_out(project, write):
    lines = [order("[I hose] [P leak]", cost=cost) for cost in ("70", "70", "5")]
    project.import_files(write("a.jsonl", lines))
    report = project.reports.failures()
    (note,) = report.notes
    assert (report.whole.amount, "1, with Cost 70" in note.text) == (145, True)
    assert project.reports.events(note.rows).rows == 2


def test_a_row_of_totals_is_no_work_order(project, write):
    lines = "total loss of power,Crane,5\nleak,Crane,7\nSubtotal:,Crane,12\n"
    project.import_files(write("a.csv", "text,Asset,Cost\n" + lines))
    report = project.reports.failures()
    assert (report.whole.rows, report.whole.amount) == (2, 12)
    assert [note.text for note in report.notes] == ["Rows of totals, which are left out: 1."]


def test_an_ambiguous_column_is_asked_about_and_the_answer_kept(project, write, tmp_path):
    project.import_files(write("a.jsonl", [order("[I hose] [P leak]", "A", "05/03/2024", "1.234")]))
    report = project.reports.failures()
    assert [(q.column, q.cells) for q in report.questions] == [("Cost", 1), ("Date", 1)]
    assert report.questions[1].choices == {"dmy": "5 March 2024", "mdy": "3 May 2024"}
    assert report.whole.amount is None
    with pytest.raises(UserError, match="--decimal"):
        project.reports.export(tmp_path / "a.html")
    project.reports.remember(Setup(("Item",), styles={"Cost": ",", "Date": "mdy"}, group=MONTH))
    project.labels.update("Item", name="Gear")
    with Project.open(project.location, user="lead") as again:
        (ranking,) = again.reports.failures().rankings
    assert (ranking.group, bars(ranking)) == ("2024-05", [("hose · leak", 1, 1234)])


def test_it_follows_corrections_aliases_merges_and_undo(plant, write):
    def names():
        return {bar.name: bar.rows for bar in plant.reports.failures().whole.bars}

    before = names()
    plant.import_files(write("b.jsonl", [order("[I tube] [P leaking]"), order("[I pmp] [P worn]")]))
    plant.terms.add(Term("pump", aliases=("pmp",)))
    assert names() == {"hose · leak": 5, "pump · worn": 2, "tube · leak": 1}
    plant.reports.merge([["leak", "leaking"]])
    assert plant.graph.node("leaking").name == "leak"
    plant.graph.merge(plant.graph.node("tube"), plant.graph.node("hose"))
    assert names() == {"hose · leak": 6, "pump · worn": 2}
    plant.annotate(plant.passages[1], [Span(0, 4, "Item")])
    assert names() == {"hose · leak": 5, "pump · worn": 1}
    for _step in range(5):
        plant.undo()
    assert names() == before


def test_forms_of_a_problem_or_an_action_are_one_name(project, write):
    texts = [
        *("[I hose] [P leaking]", "[I hose] [P LEAKING]", "[I hose] [P leakage], [P leaks]"),
        *("[I hose] [P weeps]", "[I hose] [P not leaking]", "[A fit] [I fitting]"),
        *("[A fitted] [I fitting]", "[A fit] [I bear]", "[A fit] [I bearing]"),
    ]
    project.import_files(write("a.jsonl", list(map(order, texts))))
    reports = project.reports
    assert bars(reports.failures().whole) == [
        *(("hose · leaking", 3, 300), ("hose · not leaking", 1, 100), ("hose · weeps", 1, 100))
    ]
    assert reports.events(Pick(item="hose", detail="leak")).rows == 3
    assert bars(reports.failures(Setup(rank="actions")).whole) == [
        *(("fitting · fit", 2, 200), ("bear · fit", 1, 100), ("bearing · fit", 1, 100))
    ]
    reports.merge([["weeps", "leaking"]])
    assert bars(reports.failures().whole)[0] == ("hose · weeps", 4, 400)


def test_categories_filter_by_each_value_and_are_known_to_be_predicted(project, write, tmp_path):
    def sorted_as(marked, mode):
        line = order(marked)
        return line | {"meta": line["meta"] | {"Mode": mode}}

    lines = [
        sorted_as(f"[I {part}] [P {fault}]", mode)
        for part in ("hose", "pump", "seal", "tank")
        for fault, mode in (("leak", "Leak"), ("worn", "Wear"))
    ]
    both = sorted_as("[I valve] [P worn], [P leak]", "Wear, Leak")
    project.import_files(write("a.jsonl", [{"text": "arm leak"}, order("[I fan] [P leak]")]))
    project.import_files(write("b.jsonl", [both, *lines]))
    project.categories.seed("Mode")
    reports, leaks = project.reports, Setup(where={"Mode": "leak"})
    assert reports.failures(leaks).whole.rows == 5
    assert sorted(reports.values("Mode")) == ["(blank)", "Leak", "Wear"]
    project.categories.train()
    covered = reports.failures(leaks).coverage
    assert (covered.rows, covered.covered, covered.predicted) == (7, 6, 1)
    assert reports.failures().coverage.predicted == 0
    # Finished with none of the set, it no longer has the one that was predicted.
    project.annotate(project.passages[1], [Span(0, 3, "Item")])
    reports.export_rows(tmp_path / "rows.csv")
    rows = pd.read_csv(tmp_path / "rows.csv", keep_default_na=False)
    assert list(rows["Mode (added)"][:3]) == ["", "Leak", "Leak; Wear"]
    assert [bool(sure) for sure in rows["Mode confidence"][:3]] == [False, True, False]


def test_the_rows_worth_labelling_are_costly_ones_that_nothing_explains(project, write):
    lines = [
        order("[A replace] [I boom]", cost="900", model="crf-1"),
        order("[I track] has come off", cost="500", model="crf-1"),
        order("[I hose] [P leak]", cost="5", model="crf-1"),
    ]
    project.import_files(write("a.jsonl", lines))
    assert project.reports.worth_labelling(count=2) == [3, 2]


def test_merges_are_proposed_with_care(project, write):
    texts = [
        *("[A fit] [I fitting]", "[A fitting] [I bearing]", "[I fitting] [P cracked]"),
        *("[I boom cylinder] [P crack]", "[I boom cyl]", "[I bear]", "[I bearing for]"),
    ]
    project.import_files(write("a.jsonl", list(map(order, texts))))
    offer = project.reports.offer()
    assert list(map(sorted, offer.forms)) == [["bearing", "bearing for"]]
    assert offer.shortenings == [["boom cylinder", "boom cyl"]]


def test_an_annotator_sees_nobody_elses_labels(plant, tmp_path):
    plant.team.add("ann")
    with Project.open(plant.location, user="ann") as own:
        assert own.reports.failures().whole.bars == []
        own.reports.export_rows(tmp_path / "rows.csv")
        with pytest.raises(UserError, match="decision-maker"):
            own.reports.remember(Setup(by_count=True))
    assert pd.read_csv(tmp_path / "rows.csv")["Item"].isna().all()


def test_exports_keep_text_as_text_and_have_a_column_for_each_label_and_set(plant, write, tmp_path):
    evil = order("[I =cmd<script>] [P leak]", "<b>", cost="-9.5", categories=["Priority/High"])
    plant.import_files(write("b.jsonl", [evil]))
    plant.reports.export_rows(tmp_path / "rows.csv")
    with (tmp_path / "rows.csv").open(encoding="utf-8-sig", newline="") as stream:
        rows = list(csv.DictReader(stream))
    assert [row["Problem"] for row in rows[:5]] == ["leak; worn", "leak", "leak", "leak", ""]
    assert [row["Labelled by"] for row in rows[2:4]] == ["people", "model"]
    assert [rows[-1][name] for name in ("Item", "Priority", "Service", "Cost")] == [
        *("'=cmd<script>", "High", "", "-9.5")
    ]
    assert plant.reports.failures(Setup(where={"Priority": "High"})).whole.rows == 1
    plant.reports.export(tmp_path / "a.html")
    page = (tmp_path / "a.html").read_text("utf-8")
    assert "=cmd&lt;script&gt;" in page
    assert not re.search("<script|<b>", page)
    plant.reports.export(tmp_path / "a.xlsx")
    book = CalamineWorkbook.from_path(tmp_path / "a.xlsx")
    sheet = book.get_sheet_by_name(
        "Items and problems by Asset", load_merged_cells=False
    ).to_python()
    assert sheet[1] == ["A", "hose", "leak", 4, 1150, 1, 100, 30]
    with pytest.raises(UserError, match="must end in"):
        plant.reports.export(tmp_path / "a.pdf")


def test_an_empty_project_has_an_empty_report(project, tmp_path):
    assert project.reports.failures().whole.rows == project.reports.events().rows == 0
    assert project.reports.worth_labelling() == []
    for name in ("a.html", "a.xlsx"):
        project.reports.export(tmp_path / name)
    with pytest.raises(UserError, match="No model"):
        project.reports.tag_new()


def test_the_sums_agree_with_pandas_on_the_exported_rows(project, shared, tmp_path):
    """The labels are a small vocabulary's, on 100 rows of the raw file."""
    raw = shared / "corpora" / "excavators" / "excavators.csv"
    project.import_files(raw)
    words = {
        "Item": r"engine|hose|bucket|boom|pump|grease lines?|cylinder|tooth|filters?",
        "Problem": r"leak\w*|broken|blown|crack\w*|missing",
    }
    for passage in project.passages.get(project.reports.worth_labelling()):
        found = ((m, name) for name in words for m in re.finditer(words[name], passage.text, re.I))
        spans = tuple(Span(*match.span(), name) for match, name in found)
        project.annotate(passage, Annotation(State.DONE, spans))
    project.models.choose(project.models.train(refit=True))
    assert str(project.reports.tag_new()) == "Tagged 5,385 passages."
    report = project.reports.failures()
    project.reports.export_rows(tmp_path / "rows.csv")
    rows = pd.read_csv(tmp_path / "rows.csv")
    rows["Cost"] = pd.to_numeric(rows["Cost"], errors="coerce")
    costs = pd.to_numeric(pd.read_csv(raw)["Cost"], errors="coerce")
    assert report.whole.amount == pytest.approx(costs.sum()) == rows["Cost"].sum()
    rows["pair"] = rows["Items and problems"].str.split("; ")
    pairs = rows.explode("pair").dropna(subset="pair")
    assert report.coverage.covered == pairs.index.nunique() > 500
    assert len(report.rankings) == 5
    for ranking in report.rankings:
        own = pairs[pairs["Asset"] == ranking.group]
        sums = own.groupby("pair")["Cost"].sum()
        assert [bar.amount for bar in ranking.bars] == pytest.approx(sums.nlargest(10).tolist())
        for bar in ranking.bars:
            assert bar.amount == pytest.approx(sums[bar.name])
            assert bar.rows == (own["pair"] == bar.name).sum()
        reached = own[own["pair"].isin([bar.name for bar in ranking.bars])].index.unique()
        assert ranking.bars[-1].reach == pytest.approx(
            rows["Cost"][reached].sum() / rows["Cost"][own.index.unique()].sum()
        )

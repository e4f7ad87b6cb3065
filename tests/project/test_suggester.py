"""The live learner follows the project: edits, undo, merges, renames, and reopening."""

import shutil
from contextlib import closing

import pytest

from tlpdesk import Annotation, Project, Span, Term
from tlpdesk.project import teacher
from tlpdesk.project.suggester import Suggester

PUMP = Span(0, 4, "Item")


@pytest.fixture
def orders(project, write):
    project.import_files(write("a.jsonl", [{"text": f"pump number {n} leaks"} for n in range(40)]))
    return project


def labels(suggester, id_=40):
    return [span.label for span in suggester.suggest([id_]).offers[id_].spans]


def rest(suggester):
    while suggester.idle():
        pass


def test_it_follows_labels_renames_deletions_and_undo(orders):
    with closing(Suggester(orders.location, "lead")) as suggester:
        assert labels(suggester) == []
        orders.annotate(orders.passages[1], [PUMP])
        assert labels(suggester) == ["Item"]
        orders.labels.update("Item", name="部件")
        assert labels(suggester) == ["部件"]
        orders.labels.merge("部件", "Service")
        assert labels(suggester) == ["Service"]
        orders.undo()
        assert labels(suggester) == ["部件"]
        orders.labels.delete("部件")
        assert labels(suggester) == []
        orders.undo()
        assert labels(suggester) == ["部件"]
        orders.undo()
        orders.undo()
        assert labels(suggester) == []


def test_a_labelled_term_is_suggested_before_anything_is_finished(orders):
    orders.terms.add(Term("leak", "Problem", ("leaks",)))
    with closing(Suggester(orders.location, "lead")) as suggester:
        assert labels(suggester) == ["Problem"]


def test_it_learns_from_a_merged_pack_and_forgets_it_on_undo(orders, tmp_path):
    orders.team.assign(["ann"], limit=20)
    orders.packs.pack("ann", tmp_path / "ann.tlp")
    with Project.open(tmp_path / "ann.tlp") as pack:
        for passage in pack.passages:
            pack.annotate(passage, [PUMP])
    with Project.open(orders.location, user="ann") as own:
        open_id = max(set(range(1, 41)) - {passage.id for passage in own.passages})
    with closing(Suggester(orders.location, "lead")) as suggester:
        assert labels(suggester, open_id) == []
        orders.packs.merge(tmp_path / "ann.tlp")
        assert labels(suggester, open_id) == ["Item"]
        orders.undo()
        assert labels(suggester, open_id) == []


def test_an_annotator_is_taught_nothing_by_a_shared_passage_until_they_finish_it(orders):
    orders.team.assign(["ann", "bo"])
    with Project.open(orders.location, user="ann") as first:
        for passage in list(first.passages)[:6]:
            first.annotate(passage, [PUMP])
    with closing(Suggester(orders.location, "bo")) as suggester:
        assert labels(suggester, 1) == labels(suggester, 7) == []
        with Project.open(orders.location, user="bo") as second:
            second.annotate(second.passages[1], [Span(0, 4, "Service")])
        assert labels(suggester, 2) == ["Service"]


def test_reopening_reads_only_what_changed_unless_the_file_went_its_own_way(
    tmp_path, write, monkeypatch
):
    monkeypatch.setattr(teacher, "_STORE_AFTER", 1)
    path, older = tmp_path / "own.tlp", tmp_path / "older.tlp"
    with Project.create(path, scheme="maintenance", user="lead") as project:
        project.import_files(write("a.jsonl", [{"text": f"pump {n}"} for n in range(40)]))
    shutil.copy(path, older)

    def finish(ids, label):
        with Project.open(path, user="lead") as project:
            for id_ in ids:
                project.annotate(project.passages[id_], [Span(0, 4, label)])

    def reopen():
        with closing(Suggester(path, "lead")) as suggester:
            found = labels(suggester)
            rest(suggester)
        return found

    finish(range(1, 4), "Item")
    assert reopen() == ["Item"]
    with monkeypatch.context() as patched:
        patched.setattr(teacher.Teacher, "_start", lambda *_all: pytest.fail("it started over"))
        finish([4], "Item")
        assert reopen() == ["Item"]
    shutil.copy(older, path)
    finish(range(11, 16), "Service")
    assert reopen() == ["Service"]


def test_the_first_answer_already_comes_from_trained_weights(project, write):
    names = ["pump", "seal", "hose", "boom", "gear", "belt", "lamp", "door", "zyxw"]
    project.import_files(write("a.jsonl", [{"text": f"{name} is very loud"} for name in names]))
    for id_ in range(1, 9):
        project.annotate(project.passages[id_], [PUMP])
    with closing(Suggester(project.location, "lead")) as suggester:
        assert labels(suggester, 9) == ["Item"]
        project.labels.merge("Item", "Service")
        assert labels(suggester, 9) == ["Service"]


def test_a_damaged_or_outdated_store_is_discarded(orders, monkeypatch):
    monkeypatch.setattr(teacher, "_STORE_AFTER", 1)
    orders.annotate(orders.passages[1], [PUMP])
    with closing(Suggester(orders.location, "lead")) as suggester:
        labels(suggester)
        rest(suggester)
    file = teacher._file_for(orders, None)
    sound = file.read_bytes()
    unknown_array = sound[4:].replace(b"sizes", b"sized")
    for stored in (
        b"",
        sound[:-9],
        sound.replace(b"Item", b"Iten", 2).replace(b"Iten", b"Item", 1),
        teacher._seal(unknown_array) + unknown_array,
    ):
        file.write_bytes(stored)
        with closing(Suggester(orders.location, "lead")) as suggester:
            assert labels(suggester) == ["Item"]
    monkeypatch.setattr(teacher.metadata, "version", lambda _name: "999")
    with pytest.raises(ValueError, match="another release"):
        teacher._unsealed(sound)


def test_identical_passages_finished_together_count_once_in_the_acceptance(project, write):
    project.import_files(write("a.jsonl", [{"text": "pump leak"}] * 60))
    accepted, rejected = Span(0, 4, "Item", suggested=True), Span(5, 9, "Item")
    judged = Annotation(spans=(accepted,), rejected=(rejected,))
    project.occurrences.finish_identical(project.passages[30], judged)
    assert project.suggestions.acceptance() == (1, 2)


def test_a_missing_encoder_is_reported_once_and_suggestions_go_on(orders, tmp_path):
    orders.suggestions.use_base(str(tmp_path / "gone"))
    orders.annotate(orders.passages[1], [PUMP])
    with closing(Suggester(orders.location, "lead")) as suggester:
        assert "without the encoder" in suggester.suggest([40]).notices[0]
        assert suggester.suggest([40]).notices == []
        assert labels(suggester) == ["Item"]

"""Auditing a project: fixing, dismissing, and who sees what."""

import pytest

from tlpdesk import Project, Span
from tlpdesk.corpus.annotation import Relation
from tlpdesk.errors import ConflictError, UserError


def order(number, action="Action", item="Item"):
    spans = [(0, 7, action), (8, 12, item)]
    return {
        "id": number,
        "text": f"replace {['pump', 'hose', 'seal'][number % 3]} {number}",
        "spans": [{"start": a, "end": b, "label": label} for a, b, label in spans],
        "relations": [{"head": 0, "tail": 1, "label": "acts on"}],
    }


CLEAN = [order(number) for number in range(1, 25)]


@pytest.fixture
def findings(project, write):
    """Two, both in the first passage."""
    project.import_files(write("a.jsonl", [order(0, "Item", "Action"), *CLEAN]))
    found = sorted(project.audit.run(), key=lambda finding: finding.fix.reach)
    assert list(map(str, found)) == [
        "Relabel “replace” from Item to Action",
        "Relabel “pump” from Action to Item",
    ]
    return found


def test_a_fix_is_one_step_and_any_other_change_drops_the_finding(project, findings):
    audit, before = project.audit, project.passages[1]
    audit.fix(findings[0])
    assert audit.still_open(findings) == findings[1:]
    audit.fix(findings[1])
    fixed = project.passages[1].annotation
    assert fixed.spans == (Span(0, 7, "Action"), Span(8, 12, "Item"))
    assert fixed.relations == (Relation(0, 1, "acts on"),)
    project.undo()
    project.undo()
    assert (project.passages[1], audit.still_open(findings)) == (before, findings)

    project.annotate(before, [*before.annotation.spans, Span(13, 14, "Item")])
    assert audit.still_open(findings) == []
    with pytest.raises(ConflictError, match="changed since the audit"):
        audit.fix(findings[0])
    project.undo()
    project.remove_documents(["0"])
    assert audit.still_open(findings) == []


def test_a_dismissal_is_undoable_and_outlasts_reopening_and_renaming(project, findings):
    project.audit.dismiss(findings[0])
    assert project.audit.still_open(findings) == findings[1:]
    project.undo()
    assert project.audit.still_open(findings) == findings
    project.redo()
    project.labels.update("Item", name="Part")
    with Project.open(project.location, user="lead") as again:
        assert list(map(str, again.audit.run())) == ["Relabel “pump” from Action to Part"]


def test_an_annotator_audits_only_their_own_work(project, write):
    project.import_files(write("a.jsonl", [order(0, "Item"), *CLEAN]), annotator="ann")
    project.team.add("bo")
    with Project.open(project.location, user="bo") as bo, pytest.raises(UserError, match="nothing"):
        bo.audit.run()
    with Project.open(project.location, user="ann") as ann:
        (own,) = ann.audit.run()
        ann.audit.dismiss(own)
    assert project.audit.still_open([own]) == [own]


def test_a_fix_never_publishes_an_annotators_note_and_keeps_the_decision_makers(project, write):
    noted = [order(0, "Item") | {"note": "unsure"}, *CLEAN]
    project.import_files(write("a.jsonl", noted), annotator="ann")
    project.import_files(write("b.jsonl", [order(30, "Item") | {"note": "ask stores"}]))
    assert project.passages[1].annotation.note == "unsure"
    for finding in project.audit.run():
        project.audit.fix(finding)
    rulings = [project.review.dossier(id_).ruling.annotation for id_ in (1, 26)]
    assert [(own.spans[0].label, own.note) for own in rulings] == [
        ("Action", ""),
        ("Action", "ask stores"),
    ]

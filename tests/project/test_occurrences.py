"""Label once, everywhere; identical passages; and the journal that derived things follow."""

from tlpdesk import Project, Span, State


def line(text, *spans, **more):
    return {"text": text, "spans": [{"start": a, "end": b, "label": c} for a, b, c in spans]} | more


def test_doubtful_occurrences_say_why(project, write):
    lines = [
        {"text": "液压泵漏油，更换液压泵"},
        line("液压泵异响", (0, 3, "Item")),
        line("液压泵卡滞", (0, 3, "Service")),
        line("液压泵轴断裂", (0, 4, "Item")),
        line("液压泵正常"),
        line("液压泵过热", (3, 5, "Problem"), annotator="ann"),
    ]
    project.import_files(write("a.jsonl", lines))
    found, complete = project.occurrences.find("液压泵", "Item")
    assert complete
    assert [(own.passage, own.start, own.caveat) for own in found] == [
        (1, 0, ""),
        (1, 8, ""),
        (3, 0, "Labelled Service"),
        (4, 0, "In another span, Item"),
        (5, 0, "Finished without it"),
        (6, 0, "Someone else's work"),
    ]
    before = list(project.passages)
    assert "someone else's work: 1" in str(project.occurrences.label(found, "Item"))
    after = list(project.passages)
    assert [[s.label for s in p.annotation.spans].count("Item") for p in after] == [
        2,
        1,
        1,
        2,
        1,
        0,
    ]
    assert [p.state for p in after] == [State.DRAFT] + [State.DONE] * 5
    project.undo()
    assert list(project.passages) == before


def test_case_width_and_wildcards_are_matched_as_text(project, write):
    texts = ["ＣＴ级 ok", "ct级", "50%_x", "50abx", "no Leak found", "leaking", "ÖL", "ＬＥＡＫ"]
    project.import_files(write("a.jsonl", [{"text": text} for text in texts]))
    for wanted, passages in {"CT级": [1, 2], "50%_x": [3], "leak": [5, 8], "öl": [7]}.items():
        assert [own.passage for own in project.occurrences.find(wanted, "Item")[0]] == passages
    project.occurrences.label(project.occurrences.find("leak", "Problem")[0], "Problem")
    assert project.passages[5].annotation.spans == (Span(3, 7, "Problem", negated=True),)


def test_another_decision_makers_work_is_not_touched(project, write):
    project.import_files(write("a.jsonl", [{"id": n, "text": "pump leak"} for n in range(4)]))
    with Project.open(project.location, user="other") as other:
        other.occurrences.label(other.occurrences.find("leak", "Problem")[0][1:2], "Problem")
    project.occurrences.label(project.occurrences.find("leak", "Action")[0][2:3], "Action")
    project.annotate(project.passages[1], [Span(0, 4, "Item")])
    first = project.passages[1]
    assert project.occurrences.identical(first) == [3, 4]
    assert "which were left: 1" in str(
        project.occurrences.finish_identical(first, first.annotation)
    )
    assert [[s.label for s in p.annotation.spans] for p in project.passages] == [
        ["Item"],
        ["Problem"],
        ["Action"],
        ["Item"],
    ]


def test_the_journal_names_every_passage_that_a_step_touches(project, write):
    def touched(step):
        version = project.version
        step()
        return project.passages.touched_since(version)[1]

    file = write("a.jsonl", [{"id": name, "text": "pump leak"} for name in "abc"])
    assert touched(lambda: project.import_files(file)) == [1, 2, 3]
    assert touched(lambda: project.annotate(project.passages[2], [])) == [2]
    assert touched(lambda: project.remove_documents("c")) == touched(project.undo) == [3]
    assert touched(lambda: project.split_passage(project.passages[1], 5)) == [1, 4, 5]
    assert touched(lambda: project.set_meta("cluster", {"b": "pumps"})) == [2]
    assert (project.passages[2].meta, project.passages.sources()) == (
        {"cluster": "pumps"},
        {"a.jsonl": ["cluster"]},
    )
    assert touched(project.undo) == [2]
    assert (project.passages[2].meta, project.passages.sources()) == ({}, {"a.jsonl": []})

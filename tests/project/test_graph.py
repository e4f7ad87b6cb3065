"""The graph follows a project, on both engines."""

import re

import pytest

from tlpdesk import Annotation, Project, Relation, Span, State, Term, UserError
from tlpdesk.corpus.scheme import Kind
from tlpdesk.graph import wording
from tlpdesk.graph.values import Filter


def order(id_, item, problem, *, label="Item", negated=False, confidence=None, **more):
    spans = [
        {"start": 0, "end": len(item), "label": label},
        {"start": len(item) + 1, "end": len(item) + 1 + len(problem), "label": "Problem"},
    ]
    spans[1] |= {"negated": negated}
    link = {"head": 0, "tail": 1, "label": "has problem"}
    link |= {"confidence": confidence} if confidence else {}
    return {"id": id_, "text": f"{item} {problem}", "spans": spans, "relations": [link], **more}


def facts(project, **where):
    found = project.graph.facts(where=Filter(**where)).facts
    return {(f.head.name, f.verb, f.tail.name): (f.count, f.status) for f in found}


PUMP, HOSE = ("pump", "has problem", "leak"), ("hose", "has problem", "burst")


@pytest.fixture
def plant(project, write):
    lines = [
        order("1", "pump", "leak", meta={"site": "North"}),
        order("2", "PUMPS", "Leaks", label="Service", meta={"site": "South"}),
        order("3", "pump", "leak", negated=True),
        order("4", "pmp", "leak"),
        order("1", "pump", "leak", model="a", confidence=0.9),
        order("5", "hose", "burst", model="a", confidence=0.6),
        order("5", "hose", "burst", model="b", confidence=0.7),
    ]
    project.import_files(write("orders.jsonl", lines))
    return project


def test_facts_are_counted_once_filtered_and_follow_edits(plant):
    denied, short = ("pump", "NOT has problem", "leak"), ("pmp", *PUMP[1:])
    assert facts(plant) == {
        PUMP: (2, "confirmed"),
        denied: (1, "confirmed"),
        short: (1, "confirmed"),
        HOSE: (1, "unconfirmed"),
    }
    assert facts(plant, status="unconfirmed").keys() == {HOSE}
    assert facts(plant, confidence=0.8).keys() == {PUMP, denied, short}
    assert facts(plant, meta=(("site", "north"),)) == {PUMP: (1, "confirmed")}
    assert facts(plant, labels=("Action",)) == facts(plant, relations=("acts on",)) == {}
    plant.set_meta("site", {"2": "North"})
    assert facts(plant, meta=(("site", "North"),)) == {PUMP: (2, "confirmed")}
    plant.annotate(next(p for p in plant.passages if p.document == "5"), [])
    plant.remove_documents(["3"])
    assert facts(plant).keys() == {PUMP, short}
    plant.undo()
    plant.undo()
    assert facts(plant).keys() == {PUMP, denied, short, HOSE}
    plant.terms.add(Term("pump", aliases=("pmp",), broader=("machine",)))
    assert facts(plant)[PUMP] == (3, "confirmed")
    assert facts(plant)["pump", "is a", "machine"] == (1, "confirmed")


def test_nodes_are_merged_renamed_and_split_undoably(plant):
    graph, before = plant.graph, facts(plant)
    graph.merge(graph.node("pmp"), graph.node("pump"))
    graph.rename(graph.node("pmp"), "Feed pump")
    assert facts(plant)["Feed pump", *PUMP[1:]] == (3, "confirmed")
    assert graph.search("feed")[0].mentions == 4
    for text in ("pmp", "PUMPS"):
        node, spellings = graph.node("feed pump"), graph.spellings("feed pump")
        graph.split(node, [s for s in spellings if s.text == text], spellings)
        assert facts(plant)[text, *PUMP[1:]] == (1, "confirmed")
    assert [(n.name, n.label) for n in graph.ask("pump").subjects] == [
        ("Feed pump", "Item"),
        ("PUMPS", "Service"),
    ]
    ids = {name: id_ for id_, name in graph.to_networkx().nodes(data="name")}
    assert (ids["Feed pump"], ids["PUMPS"][:5]) == ("pump", "pump#")
    with pytest.raises(UserError, match="not all"):
        graph.split(node, spellings, spellings)
    for _step in range(4):
        plant.undo()
    assert facts(plant) == before


def test_verdicts_outlast_the_next_extraction(plant, write):
    graph = plant.graph
    graph.reject(graph.ask("hose").facts[0])
    plant.import_files(write("b.jsonl", [order("6", "hoses", "burst", model="a")]))
    assert HOSE not in facts(plant)
    (rejected,) = graph.facts(where=Filter("rejected")).facts
    assert (rejected.count, rejected.status) == (2, "rejected")
    graph.confirm(rejected)
    assert facts(plant)[HOSE] == (2, "confirmed")
    # The model now finds nothing in either passage.
    texts = {"5": "hose burst", "6": "hoses burst"}
    blank = [{"id": id_, "text": text, "model": "a", "spans": []} for id_, text in texts.items()]
    plant.import_files(write("c.jsonl", blank), replace=True)
    (kept,) = graph.ask("hose").facts
    assert (kept.count, kept.status, kept.example.text) == (1, "confirmed", rejected.example.text)
    graph.reopen(kept)
    assert HOSE not in facts(plant)
    with pytest.raises(UserError, match="Correct it in its passages"):
        graph.reject(graph.ask("pmp").facts[0])


def test_a_read_only_copy_shows_the_same_graph(plant, write, tmp_path):
    graph = plant.graph
    plant.import_files(write("b.jsonl", [order("6", "fan", "noisy", model="b")]))
    graph.merge(graph.node("pmp"), graph.node("pump"))
    graph.confirm(graph.ask("fan").facts[0])
    plant.import_files(write("c.jsonl", [order("8", "belt", "worn", model="b")]))
    graph.reject(graph.ask("belt").facts[0])
    plant.terms.add(Term("fan", aliases=("ventilator",), broader=("machine",)))
    graph.import_triples(write("t.csv", "head,relation,tail\nseal,Part Of,pump\n"))
    plant.labels.update("has problem", name="suffers", kind=Kind.RELATION)
    plant.packs.read_only_copy(tmp_path / "copy.tlp")
    with Project.open(tmp_path / "copy.tlp", user="engineer") as copy:
        assert facts(copy) == facts(plant)
        assert facts(copy, status="rejected").keys() == {("belt", "suffers", "worn")}
        assert facts(copy, meta=(("site", "North"),)).keys() == {("pump", "suffers", "leak")}
        assert "fan → is a → machine" in map(str, copy.graph.ask("ventilator").facts)
        assert facts(copy)["seal", "part of", "pump"] == (1, "confirmed")
        assert facts(copy)["fan", "suffers", "noisy"] == (1, "confirmed")
        assert facts(copy)["hose", "suffers", "burst"] == (1, "unconfirmed")
        with pytest.raises(UserError, match="read-only"):
            copy.graph.rename(copy.graph.node("fan"), "blower")


def test_an_annotator_sees_nobody_elses_facts(plant, write):
    plant.import_files(write("ann.jsonl", [order("7", "fan", "noisy", annotator="ann")]))
    plant.graph.import_triples(write("t.csv", "head,relation,tail\npump,has problem,leak\n"))
    guessed = plant.graph.ask("hose").facts[0]
    with Project.open(plant.location, user="ann") as own:
        assert facts(own).keys() == {("fan", "has problem", "noisy")}
        assert own.graph.evidence(guessed) == own.graph.search("pump") == []
        with pytest.raises(UserError, match="decision-maker"):
            own.graph.reject(guessed)


def test_evidence_has_its_heading_and_lead_in(project, write):
    project.import_files(write("a.md", "# Pumps\n\nReport these:\n\n- fan noisy\n- seal leak\n"))
    spans = Span(0, 4, "Item"), Span(5, 9, "Problem")
    last = list(project.passages)[-1]
    project.annotate(last, Annotation(State.DONE, spans, (Relation(0, 1, "has problem"),)))
    (found,) = project.graph.evidence(project.graph.ask("seal").facts[0])
    assert (found.heading, found.lead_in, found.text) == ("Pumps", "Report these:", "seal leak")
    assert (found.passage, found.head, found.tail) == (last.id, *spans)
    assert project.graph.mentions("seal") == [last.id]


def report(id_, text, links, **more):
    """Each word is a span, and a link is two words' places with a relation between them."""
    labels = {"leak": "Problem", "burst": "Problem", "replace": "Action"}
    spans = [
        {"start": word.start(), "end": word.end(), "label": labels.get(word[0], "Item")}
        for word in re.finditer(r"\S+", text)
    ]
    relations = [{"head": head, "tail": tail, "label": label} for head, label, tail in links]
    return {"id": id_, "text": text, "spans": spans, "relations": relations, **more}


def test_a_question_counts_and_quotes_only_the_passages_that_it_is_about(project, write, tmp_path):
    has, of = "has problem", "part of"
    lines = [
        order("0", "hose", "leak"),
        report("1", "hose leak boom", [(0, has, 1), (0, of, 2)]),
        order("2", "hose", "burst"),
        report("3", "oil leak valve seal burst", [(0, has, 1), (2, has, 1), (3, has, 4)]),
    ]
    project.import_files(write("a.jsonl", lines))
    graph = project.graph

    def told(question):
        return {(f.head.name, f.tail.name, f.count) for f in graph.ask(question).facts}

    link, fault = graph.ask("what is wrong with the boom").facts
    assert (str(link), str(fault)) == ("hose → part of → boom", "hose → has problem → leak")
    assert wording.support(graph.current(fault)) == "1 source about boom, confirmed"
    assert [one.text for one in (fault.example, *graph.evidence(fault))] == ["hose leak boom"] * 2
    graph.export(tmp_path / "boom.csv", question="what is wrong with the boom")
    assert "true,1,,hose leak boom" in (tmp_path / "boom.csv").read_text("utf-8").splitlines()[2]
    assert told("hose leak") == {("hose", "leak", 2)}
    assert told("boom hose leak") == {("hose", "leak", 1), ("hose", "boom", 1)}
    assert told("where are the oil leaks") == {("valve", "leak", 1), ("oil", "leak", 1)}
    assert not graph.ask("why does the valve leak").answered
    assert ("seal", "burst", 1) in told("why does the valve leak")
    assert ("hose", "leak", 2) not in told("why does the valve leak")
    project.remove_documents(["1"])
    assert graph.current(fault) is None


def test_a_models_slips_rank_low_and_punctuation_names_nothing(project, write):
    guesses = [("pump", 0.2), ("pump", 0.2), ("hose", 0.9), (",", 0.9)]
    lines = [order(n, item, "leak", model="a", confidence=c) for n, (item, c) in enumerate(guesses)]
    project.import_files(write("a.jsonl", lines))
    assert [fact.head.name for fact in project.graph.facts().facts] == ["hose", "pump"]


def test_a_negated_span_is_still_a_kind_of_what_it_holds(project, write):
    project.import_files(write("a.txt", "no hydraulic oil"))
    spans = Span(3, 16, "Item", negated=True), Span(13, 16, "Item")
    project.annotate(
        project.passages[1], Annotation(State.DONE, spans, (Relation(0, 1, "part of"),))
    )
    assert facts(project).keys() == {("hydraulic oil", "part of", "oil")}


def test_the_chosen_model_is_preferred_and_then_the_latest(plant, write):
    first, second = map(plant.models.train, ("hmm", "crf"))
    guesses = {first.name: 0.11, second.name: 0.22}
    lines = [order("5", "hose", "burst", model=m, confidence=c) for m, c in guesses.items()]
    plant.import_files(write("b.jsonl", lines))
    assert [(f.count, f.confidence) for f in plant.graph.ask("hose").facts] == [(1, 0.22)]
    plant.models.choose(first)
    assert [(f.count, f.confidence) for f in plant.graph.ask("hose").facts] == [(1, 0.11)]


def test_a_confirmed_fact_follows_its_sentence_through_a_revision_and_leaves_with_it(
    project, write
):
    def edition(*sentences):
        return write("manual.txt", "\n\n".join(sentences))

    project.import_files(edition("1) pump leak", "2) hose burst", "3) fan noisy"))
    (document,) = project.passages.whole_files()
    text = "1) pump leak\n\n2) hose burst\n\n3) fan noisy"
    words = zip(re.finditer("[a-z]+", text), ["Item", "Problem"] * 3, strict=True)
    spans = [{"start": w.start(), "end": w.end(), "label": label} for w, label in words]
    links = [{"head": n, "tail": n + 1, "label": "has problem"} for n in (0, 2, 4)]
    found = {"id": document, "text": text, "model": "a", "spans": spans, "relations": links}
    project.import_files(write("found.jsonl", [found]))
    for fact in project.graph.facts().facts:
        project.graph.confirm(fact)
    before = facts(project)
    assert list(before.values()) == [(1, "confirmed")] * 3

    revised = edition("1) pump leak is cured", "2) wear gloves", "10) hose burst")
    project.import_files(revised, changed="replace")
    assert facts(project) == {HOSE: (1, "confirmed")}
    blank = {"id": document, "text": revised.read_text(), "model": "a", "spans": []}
    project.import_files(write("blank.jsonl", [blank]), replace=True)
    (kept,) = project.graph.facts().facts
    assert (str(kept), kept.example.text) == ("hose → has problem → burst", "10) hose burst")


def test_a_chosen_model_without_relations_does_not_hide_another_models_facts(project, write):
    pairs = [(i, p) for i in ("pump", "hose", "seal", "fan") for p in ("leak", "worn", "hot")]
    lines = [order(f"{i} {p} {n}", f"{i}{n}", p) for i, p in pairs for n in range(3)]
    project.import_files(write("a.jsonl", [own | {"relations": []} for own in lines]))
    project.import_files(write("b.jsonl", [order("new", "belt", "worn", model="a")]))
    run = project.models.train("crf")
    project.models.choose(run)
    project.models.tag_project(run)
    assert facts(project) == {("belt", "has problem", "worn"): (1, "unconfirmed")}

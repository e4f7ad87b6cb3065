"""The sample projects hold what their README says, and their relations fit their schemes."""

from collections import Counter

import pytest

from tlpdesk import Project
from tlpdesk.corpus.annotation import State
from tlpdesk.corpus.scheme import Kind
from tlpdesk.project.labels import starter_scheme
from tlpdesk.project.samples import sample_project

LAYERS = ("gold", "annotator-a", "annotator-b")


def finished(project, layer=None):
    """The text and annotation of each finished passage, by its document and place."""
    return {
        (record.id, part.start): (record.text_of(part), part.annotation)
        for record in project.records(layer)
        for part in record.parts
        if part.annotation.state is State.DONE
    }


def facts(passages):
    """Head, type, tail and whether the relation or an end is negated."""
    found = set()
    for text, annotation in passages.values():
        for link in annotation.relations:
            head, tail = annotation.spans[link.head], annotation.spans[link.tail]
            negated = link.negated or head.negated or tail.negated
            found.add(
                (text[head.start : head.end], link.label, text[tail.start : tail.end], negated)
            )
    return found


@pytest.mark.parametrize(("name", "settled"), [("welding", 202), ("maintenance", 197)])
def test_every_layer_has_relations_that_fit_the_scheme(name, settled):
    types = {label.name: label for label in starter_scheme(name) if label.kind is Kind.RELATION}
    with Project.open(sample_project(name)) as project:
        corpus = finished(project)
        layers = [finished(project, layer) for layer in LAYERS]
    assert len(corpus) == settled
    uses = Counter(link.label for _, a in corpus.values() for link in a.relations)
    assert uses.keys() == types.keys()
    assert min(uses.values()) >= 20

    for layer in layers:
        assert any(negated for *_, negated in facts(layer))
        for text, annotation in layer.values():
            pairs = {frozenset((link.head, link.tail)) for link in annotation.relations}
            assert len(pairs) == len(annotation.relations), text
            for link in annotation.relations:
                head, tail = annotation.spans[link.head], annotation.spans[link.tail]
                assert head != tail, text
                assert types[link.label].fits(head.label, tail.label), text

    _, first, second = layers
    differing = [place for place in first if first[place][1].claims() != second[place][1].claims()]
    assert all(first[place][1].spans != second[place][1].spans for place in differing)
    disputed = [place for place in differing if place not in corpus]
    assert len(disputed) == 14
    assert facts({p: first[p] for p in disputed}) != facts({p: second[p] for p in disputed})


def test_the_welding_sample_explains_the_check_grade():
    with Project.open(sample_project("welding")) as project:
        assert facts(finished(project)) >= {
            *((f"CT {grade}", "belong to", "检查等级", False) for grade in range(1, 5)),
            ("检查等级", "based on", "焊缝质量等级", False),
            ("质量部门", "requirement", "检查等级", False),
            ("焊缝", "requirement", "裂纹", True),
        }


def test_the_maintenance_sample_tells_a_denied_fault_from_a_negatively_worded_one():
    with Project.open(sample_project("maintenance")) as project:
        assert facts(finished(project)) >= {
            ("mech seal", "has problem", "leaking", False),
            ("mech seal", "has problem", "leaking", True),
            ("alternator", "has problem", "not charging", False),
            ("mech seal", "part of", "P-101A", False),
            ("replace", "acts on", "mech seal", False),
        }

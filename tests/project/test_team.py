from collections import Counter

import pytest

from tlpdesk import Project, Span, State, UserError
from tlpdesk.corpus.passage import Query
from tlpdesk.project.suggester import Suggester
from tlpdesk.review.sharing import share_out

PUMP = Span(0, 4, "Item")


@pytest.fixture
def orders(project, write):
    project.import_files(write("a.csv", "text\n" + "".join(f"pump leak {n}\n" for n in range(10))))
    return project


def loads(project):
    return {load.person.name: (load.assigned, load.left) for load in project.team.progress()}


@pytest.mark.parametrize(
    ("people", "overlap"), [("ab", 1), ("ab", 0.2), ("abc", 0.2), ("abcde", 0.5), ("ab", 0)]
)
def test_shares_are_even_and_the_overlap_is_exact(people, overlap):
    pairs = share_out(range(1000), people, overlap)
    assert len(set(pairs)) == len(pairs) == 1000 * (1 + overlap)
    assert {passage for passage, _person in pairs} == set(range(1000))
    counts = Counter(person for _passage, person in pairs).values()
    assert max(counts) - min(counts) <= 25


def test_assign_reassign_and_undo(orders):
    orders.team.assign(["ann", "bo"], overlap=0.2)
    assert loads(orders) == {"ann": (6, 6), "bo": (6, 6), "lead": (0, 0)}
    with Project.open(orders.location, user="ann") as own:
        own.annotate(next(iter(own.passages)), [PUMP])
    orders.team.reassign("ann", ["cy"])
    assert loads(orders) == {"ann": (1, 0), "bo": (6, 6), "cy": (5, 5), "lead": (0, 0)}
    orders.undo()
    assert loads(orders) == {"ann": (6, 5), "bo": (6, 6), "lead": (0, 0)}
    with pytest.raises(UserError, match="nothing to share out"):
        orders.team.assign(["ann"])


def test_an_annotator_sees_nothing_of_anothers_labels(orders, exported):
    orders.team.assign(["ann", "bo"], limit=8)
    with Project.open(orders.location, user="ann") as first:
        for passage in first.passages:
            first.annotate(passage, [PUMP])
    with Project.open(orders.location, user="bo") as second:
        assert [(p.state, p.annotation.spans) for p in second.passages] == [(State.TODO, ())] * 8
        assert (second.passages.tally().labels, second.labels.examples("Item")) == ({}, [])
        assert list(second.passages.ids(Query(label="Item"))) == second.models.samples() == []
        assert second.review.dossier(1).versions == {}
        assert not any("spans" in line for line in exported(second))
        for forbidden in (
            second.review.queue,
            second.review.agreement,
            lambda: exported(second, layer="ann"),
        ):
            with pytest.raises(UserError, match="Only a decision-maker"):
                forbidden()


def test_a_model_that_learnt_anothers_labels_does_not_repeat_them(orders):
    orders.team.assign(["ann", "bo"])
    with Project.open(orders.location, user="ann") as first:
        for passage in list(first.passages)[:6]:
            first.annotate(passage, [PUMP])
    orders.models.choose(orders.models.train("crf"))
    suggester = Suggester(orders.location, "bo")
    found = suggester.suggest([1, 6, 7]).offers
    suggester.close()
    assert {id_: [span.key for span in offer.spans] for id_, offer in found.items()} == {
        1: [],
        6: [],
        7: [PUMP.key],
    }


def test_a_newcomer_to_shared_work_is_an_annotator_with_no_share(orders):
    orders.team.assign(["ann"])
    with Project.open(orders.location, user="visitor") as own:
        assert list(own.passages) == []
        with pytest.raises(UserError, match="Only a decision-maker"):
            own.labels.delete("Item")


def test_an_annotator_keeps_their_share_when_renamed_and_cannot_change_the_teams_model(orders):
    orders.annotate(orders.passages[1], [PUMP])
    orders.team.assign(["ann"])
    with Project.open(orders.location, user="ann") as own:
        assert len(list(own.passages)) == 9
        orders.team.update("ann", name="Ann Li")
        assert len(list(own.passages)) == 9
        with pytest.raises(UserError, match="Only a decision-maker"):
            own.models.choose(orders.models.train("crf"))

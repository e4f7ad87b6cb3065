import pytest

from tlpdesk import Annotation, Project, Relation, Span, State
from tlpdesk.errors import ConflictError
from tlpdesk.review.disputes import Precedent, differences

OIL, LEAK = Span(0, 3, "Service"), Span(4, 8, "Problem")
NO_LEAK = Span(4, 8, "Problem", negated=True)


def done(*spans, **rest):
    return Annotation(State.DONE, spans, **rest)


def label(project, name, id_, annotation):
    with Project.open(project.location, user=name) as own:
        own.annotate(own.passages[id_], annotation)


@pytest.fixture
def team(project, write):
    """Passages 1 to 3 dispute "oil", and 3 "leak" as well. All agree on 4."""
    project.import_files(
        write("a.csv", "text\noil leak\nOil leak at pump\noil leak again\noil leak too\n")
    )
    project.team.assign(["ann", "bo"])
    for id_ in (1, 2, 3, 4):
        label(project, "ann", id_, done(OIL, LEAK))
        theirs = [Span(0, 3, "Item"), LEAK] if id_ < 4 else [OIL, LEAK]
        label(project, "bo", id_, done(*theirs[: 1 if id_ == 3 else 2]))
    return project


def queue(project):
    return {entry.passage: entry.reasons for entry in project.review.queue()}


@pytest.mark.parametrize(
    ("other", "kinds"),
    [
        (done(LEAK, OIL, note="a note is no dispute"), []),
        (done(Span(0, 3, "Item"), LEAK), ["label"]),
        (done(Span(0, 8, "Problem")), ["boundary"]),
        (done(OIL), ["missing"]),
        (done(OIL, NO_LEAK), ["negation"]),
        (done(OIL, NO_LEAK, relations=(Relation(0, 1, "r", negated=True),)), ["negation"]),
        (done(OIL, LEAK, relations=(Relation(0, 1, "r"),)), ["relation"]),
        (done(OIL, LEAK, words=((0, 8),)), ["words"]),
    ],
)
def test_kinds_of_dispute(other, kinds):
    assert [
        found.kind for found in differences([done(OIL, LEAK, words=((0, 3), (4, 8))), other])
    ] == kinds


def test_a_precedent_settles_neither_negation_nor_the_relations_of_a_span():
    negation = [done(OIL, LEAK), done(OIL, NO_LEAK)]
    assert Precedent("oil leak", negation, negation[1]).apply("oil leak", negation, done()) is None
    missing = [done(OIL, LEAK), done(OIL)]
    linked = [*missing, done(OIL, LEAK, relations=(Relation(0, 1, "r"),))]
    followed = Precedent("oil leak", missing, missing[0]).apply("oil leak", linked, done(OIL))
    assert (followed.spans, followed.state) == ((OIL, LEAK), State.DRAFT)


def test_one_ruling_settles_its_twins_and_joins_the_guideline_in_one_step(team):
    before = queue(team)
    assert before == {1: ("label",), 2: ("label",), 3: ("label", "missing")}
    dossier = team.review.dossier(1)
    assert team.review.identical(dossier) == 2
    team.review.rule(
        dossier.passage, dossier.versions["ann"], "It is used up.", everywhere=True, example=True
    )
    assert list(queue(team)) == [3]
    assert set(team.passages[2].annotation.spans) == {OIL, LEAK}
    assert team.passages[3].annotation.spans == (OIL,)
    guidelines = {label.name: label.guideline for label in team.labels}
    assert all(
        guidelines[name].endswith("“oil” Service. It is used up.") for name in ("Item", "Service")
    )
    team.undo()
    assert queue(team) == before
    assert "used up" not in next(iter(team.labels)).guideline


def test_an_annotator_sees_where_and_why_they_were_overruled(team):
    team.review.rule(team.passages[1], done(OIL, LEAK), "It is used up.")
    with (
        Project.open(team.location, user="bo") as own,
        Project.open(team.location, user="ann") as other,
    ):
        assert ([entry.passage for entry in own.review.overruled()], other.review.overruled()) == (
            [1],
            [],
        )
        dossier = own.review.dossier(1)
    assert (list(dossier.versions), dossier.ruling.annotation.note) == (["bo"], "It is used up.")


def test_a_later_change_or_question_flags_a_ruling_until_it_is_seen(team):
    team.review.rule(team.passages[1], done(OIL, LEAK))
    label(team, "bo", 1, done(OIL, LEAK))
    assert 1 not in queue(team)
    label(team, "bo", 1, done())
    label(team, "ann", 4, done(OIL, LEAK, question="Is oil a service?"))
    assert (queue(team)[1], queue(team)[4]) == (("changed",), ("question",))
    assert team.passages[1].annotation.spans == (OIL, LEAK)
    for id_ in (1, 4):
        team.review.rule(team.passages[id_], done(OIL, LEAK), "Yes.")
    assert list(queue(team)) == [2, 3]
    with Project.open(team.location, user="ann") as own:
        assert [(entry.passage, entry.reasons) for entry in own.review.overruled()] == [
            (4, ("question",))
        ]


def test_a_vote_never_overwrites_a_ruling_and_says_that_it_decided(team):
    team.review.rule(team.passages[1], done())
    team.review.adjudicate("unanimous")
    assert (list(queue(team)), team.review.dossier(4).ruling.method) == ([2, 3], "unanimous")
    team.review.adjudicate("weighted")
    assert (queue(team), team.passages[1].annotation.spans) == ({}, ())
    assert [(d.by, d.origin, d.method) for d in team.review.dossier(1).history] == [
        ("lead", "ruling", "")
    ]
    assert not team.review.adjudicate("weighted")


def test_a_spot_check_draws_only_agreed_passages(team):
    assert [entry.passage for entry in team.review.spot_check(seed=0)] == [4]


def test_a_question_is_answered_without_a_ruling_even_on_unfinished_work(team, tmp_path):
    label(team, "bo", 4, Annotation(State.SKIPPED, (OIL,), question="Is oil a service?"))
    team.packs.pack("bo", path := tmp_path / "bo.tlp")
    dossier = team.review.dossier(4)
    assert dossier.drafts["bo"].spans == (OIL,)
    team.review.answer(dossier, "Yes.")
    assert (4 in queue(team), team.review.dossier(4).ruling) == (False, None)
    team.packs.pack("bo", path)
    with Project.open(path) as own:
        assert [entry.passage for entry in own.review.overruled()] == [4]
        assert own.review.dossier(4).answers == {"bo": "Yes."}
    team.undo()
    assert queue(team)[4] == ("question",)


def test_a_ruling_does_not_absorb_a_change_that_was_not_seen(team):
    seen = team.review.dossier(1)
    label(team, "ann", 1, done(OIL))
    with pytest.raises(ConflictError):
        team.review.rule(seen.passage, seen.versions["ann"], seen=seen)


def test_votes_wait_for_everyone_and_are_no_yardstick(team):
    label(team, "bo", 1, Annotation(State.DRAFT))
    team.review.adjudicate("unanimous")
    assert team.review.dossier(1).ruling is None
    assert team.review.agreement().against_gold == ()
    label(team, "bo", 4, done(OIL))
    assert (team.passages[4].state, queue(team)[4]) == (State.DISPUTED, ("missing",))


def test_a_vote_leaves_disputed_words_in_the_queue(team):
    label(team, "ann", 4, done(OIL, LEAK, words=((0, 8), (9, 12))))
    label(team, "bo", 4, done(OIL, LEAK, words=((0, 3), (4, 12))))
    team.review.adjudicate("unanimous")
    assert queue(team)[4] == ("words",)


def test_a_ruling_on_half_a_joined_passage_goes_back_to_review(team):
    team.split_passage(team.passages[4], 4)
    half = list(team.passages)[3]
    team.review.rule(half, done())
    team.join_passage(team.passages[half.id])
    assert (team.passages[4].state, 4 in queue(team)) == (State.DISPUTED, True)


def test_an_example_waits_until_nobody_is_blind_to_it(team):
    label(team, "bo", 1, Annotation(State.DRAFT))
    assert "not kept" in str(team.review.rule(team.passages[1], done(LEAK), example=True))
    assert not any("•" in label.guideline for label in team.labels)

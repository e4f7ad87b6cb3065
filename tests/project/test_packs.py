import random
import shutil
from contextlib import closing

import pytest
from msgspec.structs import replace

from tlpdesk import Annotation, Project, Span, State, Term, UserError
from tlpdesk.corpus.lexicon import WordRule
from tlpdesk.store import annotations
from tlpdesk.store.database import Database

PUMP, LEAK = Span(0, 4, "Item"), Span(5, 9, "Problem")


@pytest.fixture
def main(project, write):
    project.import_files(
        write("a.csv", "id,text\n" + "".join(f"{n},pump leak {n}\n" for n in range(1, 7)))
    )
    project.terms.add("old term")
    project.team.assign(["ann", "bo"], limit=4)
    return project


@pytest.fixture
def pack(main, tmp_path):
    def make(name, file=""):
        path = tmp_path / f"{file or name}.tlp"
        main.packs.pack(name, path)
        return path

    return make


def label(path, id_, annotation):
    with Project.open(path, user="whoever") as own:
        own.annotate(own.passages[id_], annotation)


def work(project, name):
    return [part.annotation for record in project.records(name) for part in record.parts]


def test_a_pack_holds_one_share_and_nobody_elses_open_work(main, pack):
    with Project.open(main.location, user="bo") as other:
        other.annotate(other.passages[1], Annotation(State.DONE, (PUMP,), note="bo's secret"))
    main.review.rule(main.passages[1], Annotation(State.DONE, (LEAK,)), "ruled early")
    main.models.choose(main.models.train("crf"))
    path = pack("ann")
    assert b"secret" not in path.read_bytes()
    assert b"ruled early" not in path.read_bytes()
    with Project.open(path, user="whoever") as own:
        assert [(p.document, p.state) for p in own.passages] == [(n, State.TODO) for n in "1234"]
        assert (list(own.labels), list(own.terms)) == (list(main.labels), list(main.terms))
        assert own.models.load(own.models.chosen()).name == main.models.chosen().name


def test_a_pack_follows_the_settings_and_terms_but_has_none_of_the_graph(main, pack, write):
    main.suggestions.enable(False)
    main.suggestions.use_base("small")
    main.terms.add(Term("pump", broader=("machine",)))
    main.graph.import_triples(write("t.csv", "head,relation,tail\nsecret,part of,pump\n"))
    with Project.open(path := pack("ann")) as own:
        assert (own.suggestions.enabled, own.suggestions.base) == (False, "small")
        assert list(map(str, own.graph.facts().facts)) == ["pump → is a → machine"]
        own.terms.add(Term("hose", broader=("line",)))
    main.suggestions.enable()
    main.suggestions.use_base(None)
    main.packs.merge(path)
    assert (main.suggestions.enabled, main.suggestions.base) == (True, None)
    assert str(main.graph.ask("hose").facts[0]) == "hose → is a → line"
    with Project.open(pack("ann")) as own:
        assert (own.suggestions.enabled, own.suggestions.base) == (True, None)
    assert b"secret" not in path.read_bytes()


def test_a_merge_is_previewed_brings_everything_once_and_is_one_undo_step(main, pack, exported):
    path, before = pack("ann"), exported(main, layer="all")
    theirs = Annotation(State.DONE, (PUMP,), words=((0, 9),), note="hm", question="why?")
    label(path, 1, theirs)
    with Project.open(path) as own:
        own.terms.add(Term("ball valve", "Item"))
        own.terms.cut_everywhere(WordRule("焊条"))
    main.labels.update("Item", name="部件")
    main.terms.remove("old term")
    assert "Finished passages, new or changed: 1" in str(main.packs.merge(path, preview=True))
    assert exported(main, layer="all") == before
    main.packs.merge(path)
    assert "nothing new" in str(main.packs.merge(path))
    assert work(main, "ann")[0] == replace(theirs, spans=(Span(0, 4, "部件"),))
    assert (list(main.terms), main.terms.lexicon().rules) == (
        [Term("ball valve", "部件")],
        (WordRule("焊条"),),
    )
    main.undo()
    assert (exported(main, layer="all"), list(main.terms)) == (before, [])
    main.packs.merge(path)
    assert (work(main, "ann")[0].note, len(list(main.terms))) == ("hm", 1)


def test_work_in_two_copies_is_kept_for_review(main, pack):
    first, second = pack("ann"), pack("ann", "laptop")
    label(first, 1, [PUMP])
    label(second, 1, [LEAK])
    main.packs.merge(first, second)
    dossier = main.review.dossier(1)
    assert dossier.passage.state is State.DISPUTED
    assert {version.spans for version in dossier.versions.values()} == {(PUMP,), (LEAK,)}
    main.review.rule(dossier.passage, Annotation(State.DONE, (PUMP,)))
    main.packs.merge(second, first)
    assert main.review.queue() == []


@pytest.mark.parametrize("in_place", [True, False])
def test_a_later_pack_brings_work_and_rulings_and_keeps_unsent_edits(main, pack, in_place):
    path, old = pack("ann"), pack("ann", "old")
    label(path, 1, [PUMP])
    main.packs.merge(path)
    main.review.rule(main.passages[1], Annotation(State.DONE, (LEAK,)), "Not a part.")
    main.labels.merge("Service", "Item")
    main.labels.update("Item", name="Service")
    main.terms.remove("old term")
    main.team.assign(["ann"])
    label(path, 2, [PUMP])
    with Project.open(path) as own:
        own.terms.add("unsent term")
        if in_place:
            pack("ann")
        else:
            own.packs.merge(pack("ann", "newer"))
        own.packs.merge(old)
        assert [p.annotation.spans for p in own.passages] == [(Span(0, 4, "Service"),)] * 2 + [
            ()
        ] * 4
        assert own.review.dossier(1).ruling.annotation.note == "Not a part."
        assert list(own.terms) == [Term("unsent term")]


@pytest.mark.parametrize(
    ("spans", "expected"),
    [
        ([PUMP, LEAK], [[PUMP], [Span(0, 4, "Problem")]]),
        ([Span(0, 9, "Problem")], [[Span(0, 9, "Problem")]]),
    ],
)
def test_work_returns_to_a_passage_that_was_split_meanwhile(main, pack, spans, expected):
    path = pack("ann")
    main.split_passage(main.passages[1], 5)
    label(path, 1, spans)
    main.packs.merge(path)
    assert not main.packs.merge(path)
    assert [list(part.annotation.spans) for part in next(main.records("ann")).parts] == expected
    label(path, 1, [])
    main.packs.merge(path)
    assert work(main, "ann")[: len(expected)] == [Annotation(State.DONE)] * len(expected)


def test_a_joined_passage_is_done_only_when_each_part_has_come_back(project, write, tmp_path):
    project.import_files(write("a.txt", "pump\nleak"))
    project.team.assign(["ann"])
    project.packs.pack("ann", path := tmp_path / "ann.tlp")
    project.join_passage(project.passages[1])
    for id_, expected in (
        (1, Annotation(State.DRAFT, (PUMP,))),
        (2, Annotation(State.DONE, (PUMP, LEAK))),
    ):
        label(path, id_, [Span(0, 4, expected.spans[-1].label)])
        project.packs.merge(path)
        assert work(project, "ann") == [expected]


def test_a_read_only_copy_has_the_corpus_and_refuses_changes(main, pack, tmp_path, exported):
    label(path := pack("ann"), 1, [PUMP])
    label(path, 2, Annotation(State.DRAFT, (LEAK,)))
    main.packs.merge(path)
    main.packs.read_only_copy(tmp_path / "look.tlp")
    with Project.open(tmp_path / "look.tlp", user="bo") as copy:
        assert exported(copy) == exported(copy, layer="all") == exported(main)
        with pytest.raises(UserError, match="read-only"):
            copy.annotate(copy.passages[3], [PUMP])


def test_the_wrong_file_is_refused(main, pack, tmp_path):
    Project.create(tmp_path / "other.tlp").close()
    with pytest.raises(UserError, match="not made from this project"):
        main.packs.merge(tmp_path / "other.tlp")
    with pytest.raises(UserError, match="not bo's pack"):
        main.packs.pack("bo", pack("ann"))
    with Project.open(pack("ann")) as own, pytest.raises(UserError, match="not a pack for ann"):
        own.packs.merge(pack("bo"))


@pytest.mark.parametrize("seed", range(3))
def test_merging_in_any_order_loses_and_duplicates_nothing(main, pack, tmp_path, exported, seed):
    """People edit, copy their files, send them and get refreshed at random. In the end every order
    of merging all that was ever sent gives one result, with each file's last word in it."""
    chance, sent = random.Random(seed), []
    copies = [("ann", pack("ann")), ("bo", pack("bo"))]
    last = {}
    for step in range(30):
        (name, path), action = chance.choice(copies), chance.random()
        if action < 0.6:
            id_ = chance.randint(1, 4)
            state = chance.choice([State.DONE, State.DRAFT])
            label(
                path,
                id_,
                Annotation(state, (Span(0, chance.randint(1, 9), "Problem"),), note=f"edit {step}"),
            )
            last[path, id_] = f"edit {step}"
        elif action < 0.7 and len(copies) < 4:
            copies.append((name, shutil.copy(path, tmp_path / f"fork{step}.tlp")))
        elif action < 0.85:
            sent.append(shutil.copy(path, tmp_path / f"sent{step}.tlp"))
        elif sent:
            main.packs.merge(chance.choice(sent))
            main.labels.update(next(iter(main.labels)).name, name=f"Item {step}")
            main.packs.pack(name, path)
    sent += [path for _name, path in copies]
    results = []
    for order in range(2):
        main.copy_to(twin := tmp_path / f"twin{order}.tlp")
        with Project.open(twin, user="lead") as project:
            for path in chance.sample(sent * 2, 2 * len(sent)):
                project.packs.merge(path)
            lines = sorted(map(str, exported(project, layer="all")))
        with closing(Database(project.location, create=False)) as database, database.read() as db:
            ids = sorted(revision.id for revision in annotations.since(db, 0))
            tips = {
                tip.id
                for layers in annotations.tips(db, range(1, 5)).values()
                for own in layers.values()
                for tip in own
            }
            history = annotations.with_ancestors(db, annotations.by_id(db, list(tips)).values())
        assert sorted(history) == ids
        assert all(
            any(f'"{note}"' in revision.body for revision in history.values())
            for note in last.values()
        )
        results.append((lines, ids, tips))
    assert results[0] == results[1]


def test_a_refresh_withdraws_an_undone_ruling_and_a_reassigned_share(main, pack):
    label(path := pack("ann"), 1, [PUMP])
    main.packs.merge(path)
    main.review.rule(main.passages[1], Annotation(State.DONE))
    pack("ann")
    main.undo()
    main.team.reassign("ann", ["cy"])
    with Project.open(pack("ann")) as own:
        assert (own.review.overruled(), [passage.id for passage in own.passages]) == ([], [1])


def test_a_pack_still_merges_after_its_share_out_was_undone_and_redone_by_hand(main, pack):
    label(path := pack("ann"), 1, [PUMP])
    main.undo()
    main.team.assign(["ann", "bo"])
    main.packs.merge(path)
    assert ([person.name for person in main.team], work(main, "ann")[0].spans) == (
        ["ann", "bo", "lead"],
        (PUMP,),
    )

import pytest

from tlpdesk import Project, Span, State, UserError
from tlpdesk.corpus.lexicon import Term
from tlpdesk.project import search
from tlpdesk.search import indexer
from tlpdesk.search.index import Index
from tlpdesk.search.request import Filter, Request

PUMP = Span(0, 4, "Item")


@pytest.fixture
def orders(project, write):
    rows = "".join(f"{n},pump leak {n},{'AB'[n % 2]},{n * 100}\n" for n in range(1, 7))
    project.import_files(write("a.csv", "id,text,Asset,Cost\n" + rows))
    return project


def found(project, text, what="document", **where):
    """What a ranked and an exact search agree on."""
    requests = (Request(text), Request(text, "exact"))
    ranked, exact = (project.search.find(request, Filter(**where)) for request in requests)
    assert sorted(ranked.passages[: ranked.holding]) == sorted(exact.ids())
    return [getattr(passage, what) for passage in project.passages.get(exact.ids())]


def test_the_index_follows_imports_splits_removals_and_undo(project, write):
    assert found(project, "pump") == []
    project.import_files(write("a.jsonl", [{"id": "a", "text": "pump leak, new seal"}]))
    assert found(project, "seal", "text") == ["pump leak, new seal"]
    project.import_files(write("b.jsonl", [{"id": "b", "text": "油泵 seal"}]))
    assert (found(project, "seal"), found(project, "泵")) == (["a", "b"], ["b"])
    project.split_passage(next(iter(project.passages)), 11)
    assert found(project, "seal", "text") == ["new seal", "油泵 seal"]
    assert project.search.run({"q": "leak new"})["q"][0][0] == "a"
    project.remove_documents(["b"])
    assert (found(project, "seal"), len(project.search.find("泵"))) == (["a"], 0)
    project.undo()
    project.undo()
    assert found(project, "seal", "text") == ["pump leak, new seal", "油泵 seal"]
    project.terms.add(Term("pump", aliases=("油泵",)))
    assert project.search.find("pump").holding == 2


def test_a_glance_gives_the_first_hits_of_a_large_project(orders, monkeypatch):
    request, where = Request(r"\d", "regex"), Filter(meta=(("Cost", ">100"),))
    assert not orders.search.glance(request)
    monkeypatch.setattr(search, "GLANCED", 2)
    first, every = orders.search.glance(request, where), orders.search.find(request, where)
    assert (first.ids(), len(every)) == (every.ids()[:2], 5)


def test_a_formula_or_a_code_is_found_by_its_parts(project, write):
    project.import_files(write("a.jsonl", [{"text": "the Sr1-xHoxCoO3 cell"}, {"text": "door"}]))
    assert len(project.search.find("Sr0.7Ho0.3CoO3")) == 1


def test_filters_follow_edits(orders):
    assert found(orders, "leak", label="Item") == found(orders, "leak", state=State.DONE) == []
    orders.annotate(orders.passages[2], [PUMP])
    assert found(orders, "leak", label="Item") == ["2"]
    assert found(orders, "leak", state=State.DONE, annotator="lead") == ["2"]
    orders.undo()
    assert found(orders, "leak", label="Item") == found(orders, "leak", annotator="lead") == []
    dear = (("Asset", "a"), ("Cost", ">= 400"))
    assert found(orders, "leak", meta=dear) == ["4", "6"]
    orders.set_meta("Cost", {"2": 950, "6": 1})
    assert found(orders, "leak", meta=dear) == ["2", "4"]
    assert orders.search.values("Cost") == ["1", "100", "300", "400", "500", "950"]
    orders.set_meta("Crew", {"5": "night"})
    assert found(orders, "leak", meta=(("Crew", "night"),)) == ["5"]
    for where, message in (
        ({"meta": (("Price", "1"),)}, "Its columns are: Asset, Cost"),
        ({"label": "Colour"}, "no label"),
        ({"annotator": "nobody"}, "Nobody"),
    ):
        with pytest.raises(UserError, match=message):
            found(orders, "leak", **where)


def test_an_annotator_finds_only_their_own_share_and_labels(orders):
    orders.team.assign(["ann", "bo"], overlap=1, limit=2)
    with Project.open(orders.location, user="bo") as bo:
        share = [passage.document for passage in bo.passages]
        assert found(bo, "leak") == share
        assert len(bo.search.find("leak")) == len(bo.search.values("Cost")) == len(share) == 2
        with Project.open(orders.location, user="ann") as ann:
            ann.annotate(next(iter(ann.passages)), [PUMP])
        assert found(bo, "leak", label="Item") == found(bo, "leak", state=State.DONE) == []
        with pytest.raises(UserError, match="Only a decision-maker"):
            found(bo, "leak", annotator="ann")
        assert found(orders, "leak", annotator="ann", label="Item") == share[:1]
        assert found(orders, "leak", annotator="bo") == []
        orders.team.assign(["bo"], overlap=0)
        assert len(found(bo, "leak")) == 6


def test_the_index_file_is_used_only_while_it_is_whole_and_fits(tmp_path, write, monkeypatch):
    monkeypatch.setattr(indexer, "_STEPS_WORTH_KEEPING", 1)
    steps, read = [], Index.read
    monkeypatch.setattr(Index, "read", lambda *given: steps.append(read(*given)))
    path = tmp_path / "own.tlp"

    def make(text):
        path.unlink(missing_ok=True)
        with Project.create(path) as made:
            made.import_files(write("a.jsonl", [{"text": text}]))

    def search():
        steps.clear()
        with Project.open(path) as project:
            return len(project.search.find("leaking")), len(steps), project.search.index_file

    make("pump leak")
    assert [search()[:2], search()[:2]] == [(1, 1), (1, 0)]
    file = search()[2]
    file.write_bytes(file.read_bytes()[:200])
    assert search()[:2] == (1, 1)
    make("door bent")
    assert search()[:2] == (0, 1)

"""Every representation and every question, through `project.explore`."""

import random

import numpy as np
import pytest

from tlpdesk import Project, Term, UserError
from tlpdesk.vectors import workshop
from tlpdesk.vectors.representations import NotOffered
from tlpdesk.vectors.results import Probe, Share
from tlpdesk.vectors.spec import OWN, Settings, parse_spec

AREAS = {
    "wet": ("pump hose valve tank pipe 液压泵", "leak drip burst seep flood 漏油"),
    "dry": ("belt chute roller screen hopper 皮带", "torn worn jam slip dust 磨损"),
}
WET = set(" ".join(AREAS["wet"]).split())
GENERAL = """pail 0 0.9 0.1 0\npump 1 0 0 0\nhose 0.9 0.1 0 0\nbelt 0 1 0 0
leak 1 0 1 0\ntorn 0 1 1 0\nball 0 0 0 1\nvalve 0.5 0 0 0.5\n"""


@pytest.fixture
def project(tmp_path):
    """On SQLite alone, since nothing here depends on the engine."""
    with Project.create(tmp_path / "plant.tlp", scheme="maintenance", user="lead") as made:
        yield made


@pytest.fixture
def plant(project, write):
    """Two areas that share no word."""
    choose, lines = random.Random(0).sample, []
    for n in range(120):
        area = list(AREAS)[n % 2]
        text = " ".join(word for words in AREAS[area] for word in choose(words.split(), 2))
        lines.append({"id": n, "text": text, "meta": {"area": area, "by": f"{area} crew; lead"}})
    project.import_files(write("plant.jsonl", lines))
    return project.explore


@pytest.fixture
def general(write):
    return str(write("general.txt", GENERAL))


@pytest.fixture
def few(project, write):
    texts = ["pump leak", "Pump  leak.", "hose leak", "belt torn", "P-101A"]
    project.import_files(write("a.jsonl", [{"id": n, "text": t} for n, t in enumerate(texts)]))
    return project.explore


def words(found):
    return [own.word for own in found]


@pytest.mark.parametrize("name", [*OWN, "lsa+tfidf"])
def test_each_representation_tells_the_areas_apart(plant, name):
    spec = parse_spec(name, Settings(epochs=200, dimensions=8))
    assert set(words(plant.nearest_words(spec, "液压泵", 3))) < WET
    assert all(int(hit.document) % 2 for hit in plant.nearest_passages(spec, "皮带磨损", 5))
    scores = plant.compare([spec], "area").scores[0]
    assert (scores.notes, scores.coverage.words) == ([], Share(24, 24))
    assert (scores.classification.accuracy, scores.classification.baseline) == (1, 0.5)
    assert scores.clustering.v_measure == pytest.approx(1)


def test_context_vectors_and_spelling(plant):
    assert set(words(plant.nearest_words("skipgram", "pump", 3, by="context"))) < WET
    assert plant.nearest_words("fasttext", "valves", 1)
    with pytest.raises(UserError, match="does not use it.*Close spellings: valve"):
        plant.nearest_words("skipgram", "valves")
    with pytest.raises(UserError, match="recipe drops"):
        plant.nearest_words("skipgram", "the")
    with pytest.raises(NotOffered, match="Use a BERT model"):
        plant.fill_blank("skipgram", "replace the [MASK]")


def test_vectors_are_kept_until_the_words_change(plant, project, write, monkeypatch):
    before = plant.word_vectors("lsa").matrix
    monkeypatch.setattr(workshop, "lsa_vectors", lambda *given: 1 / 0)
    assert plant.classify("lsa", "area") is plant.classify("lsa", "area")
    project.set_meta("area", {"0": "dry"})
    assert len(plant.classify("lsa", "area").wrong) == 1
    with Project.open(project.location, user="lead") as afresh:
        assert np.array_equal(afresh.explore.word_vectors("lsa").matrix, before)
    assert plant.texts().classes("area")[0] == "dry"
    project.import_files(write("more.jsonl", [{"text": "pump noisy"}]))
    with pytest.raises(ZeroDivisionError):
        plant.build("lsa")


def test_subjects_from_words_and_from_a_document(plant, project):
    found = plant.cluster("lsa", 2)
    assert (found.v_measure, found.numbers) == (None, plant.cluster("lsa", 2, "by").numbers)
    assert sorted(set(own.keywords) <= WET for own in found.clusters) == [False, True]
    project.explore.save_clusters(found, "group")
    assert plant.cluster("tfidf", 2, "group").v_measure == pytest.approx(1)
    hits = plant.find_documents("tfidf", "pump:2, leak, hose:-3", 3)
    assert all("pump" in hit.text and "hose" not in hit.text for hit in hits)
    assert {int(hit.document) % 2 for hit in plant.related("lsa", "1")} == {1}
    people = [(own.name, own.documents) for own in plant.nearest_subjects("lsa", "1", "by")]
    assert people == [("dry crew", 59), ("lead", 119), ("wet crew", 60)]
    with pytest.raises(UserError, match="Ask for 1 to 120"):
        plant.cluster("lsa", 121)
    with pytest.raises(UserError, match="The columns are: area, by"):
        plant.classify("lsa", "plant")


def test_repeated_rows_are_never_scored_on_memory(project, write):
    lines = [{"text": f"job{n}", "meta": {"crew": "ab"[n % 2]}} for n in range(20)]
    project.import_files(write("a.jsonl", lines * 5))
    assert project.explore.classify("tfidf", "crew").accuracy <= 0.5


def test_a_small_text_can_still_be_counted(few):
    for name in ("lsa", "skipgram"):
        with pytest.raises(UserError, match="too small.*Import more documents"):
            few.build(name)
    assert few.cluster(few.for_subjects(), 4).numbers[:2] == [1, 1]
    assert words(few.keywords("4")) == ["p-101a"]


def test_a_pretrained_file(few, general, project, write):
    project.terms.add(Term("ball valve"), Term("gland"))
    assert words(few.nearest_words(general, "Belt", 1)) == ["pail"]
    assert words(few.analogy(general, "pump", "leak", "belt", 1)) == ["torn"]
    covered = few.coverage(general)
    assert (covered.words, covered.uses, covered.terms) == (Share(5, 6), Share(8, 9), Share(0, 2))
    assert covered.missing_words == [("p-101a", 1)]
    assert words(few.nearest_words(general, "ball valve", 2)) == ["ball", "valve"]
    pairs = write("pairs.csv", "pump,hose,9\npump,leak,2\npump,belt,5\npump,gland,1\n")
    found = few.correlation(general, pairs)
    assert (found.spearman, found.pairs, found.missing) == (0.5, Share(3, 4), ["gland"])
    with pytest.raises(UserError, match="would overwrite|cannot be written over|input"):
        few.export(general, general)
    with pytest.raises(UserError, match="vectors for its language"):
        few.build(str(write("de.txt", "pumpe 1 0\n")))


@pytest.mark.parametrize("how", ["average", "sum", "wmd"])
def test_a_repeated_passage_is_found_once(few, general, how):
    found = few.nearest_passages(general, "pump leak", 2, how)
    assert [hit.text for hit in found] == ["pump leak", "hose leak"]
    assert found[0].score == pytest.approx(0 if how == "wmd" else 1, abs=1e-3)


def test_retrofitting_follows_the_graph_and_the_aliases(few, general, project, write):
    spec = f"retrofit:{general}"
    with pytest.raises(UserError, match="nothing to retrofit to"):
        few.build(spec)
    spans = [{"start": 0, "end": 4, "label": "Item"}, {"start": 5, "end": 9, "label": "Item"}]
    line = {"text": "belt pump", "spans": spans}
    line["relations"] = [{"head": 0, "tail": 1, "label": "part of"}]
    project.import_files(write("b.jsonl", [line]))
    project.terms.add(Term("P-101A", aliases=("ball",)))
    pump, belt, code, ball = few.word_matrix(spec, ["pump", "belt", "P-101A", "ball"])
    assert (pump @ belt, code @ ball) == pytest.approx((0.8, 1), abs=0.01)


def test_the_checklist_and_the_report(few, general, tmp_path):
    few.set_representations(["tfidf", "lsa", general])
    few.set_probes(
        [
            Probe("pump", ("HOSE",), within=1),
            Probe("pump leak", ("1",), "sentence", 1),
            Probe("<b>", ("pump",)),
            Probe("a [MASK]", ("pump",), "blank"),
        ]
    )
    comparison = few.compare()
    passed = [[verdict.passed for verdict in own.verdicts] for own in comparison.scores]
    assert passed == [[False, True, False, None], [], [True, True, False, None]]
    few.write_report(tmp_path / "report.html", comparison)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert all(part in page for part in ("2 of 3", "too small", "It lacks p-101a", "Nearest to"))
    assert "<b>" not in page

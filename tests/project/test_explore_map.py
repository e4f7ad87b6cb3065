import numpy as np
import pytest

from tlpdesk import Project
from tlpdesk.corpus.lexicon import Term
from tlpdesk.errors import UserError
from tlpdesk.project import explore_points
from tlpdesk.project.explore_advice import findings
from tlpdesk.project.explore_map import Atlas
from tlpdesk.project.explore_points import Topic
from tlpdesk.project.explore_report import Scores
from tlpdesk.vectors import projection
from tlpdesk.vectors.results import Classification, Cost
from tlpdesk.vectors.spec import Spec

TFIDF, WORDS, DOCUMENTS = Spec("tfidf"), Topic("words"), Topic("documents")


@pytest.fixture
def atlas(project, write):
    lines = [
        {"id": n, "text": f"{part} {fault} n{n}", "meta": {"area": area, "cost": n * 10}}
        for n, (part, fault, area) in enumerate(
            [("Pump", "leak", "wet"), ("belt", "torn", "dry")] * 15
        )
    ]
    lines[0]["spans"] = [{"start": 0, "end": 4, "label": "Item"}]
    project.import_files(write("a.jsonl", [*lines, {"id": "empty", "text": "the"}]))
    return Atlas(project)


def groups(atlas, topic, colouring):
    return dict(zip(atlas.names(topic), np.take(colouring.groups, colouring.group_of), strict=True))


def texts(project, ids):
    return [passage.text for passage in project.passages.get(ids)]


def test_words_take_the_colours_of_their_labels_and_documents(atlas, project):
    project.terms.add(Term("torn", "Problem"))
    assert atlas.names(WORDS)[:4] == ["pump", "leak", "belt", "torn"]
    labels = groups(atlas, WORDS, atlas.by_label(WORDS))
    assert [labels[word] for word in ("pump", "torn", "belt")] == ["Item", "Problem", "No label"]
    areas = groups(atlas, WORDS, atlas.by_column(WORDS, "area"))
    assert (areas["leak"], areas["torn"]) == ("wet", "dry")
    assert texts(project, atlas.passages(WORDS, [3])[0])[:2] == ["belt torn n1", "belt torn n3"]


def test_numbers_become_bands_and_clusters_are_named(atlas):
    bands = atlas.by_column(DOCUMENTS, "cost")
    assert (bands.groups[0], len(bands.groups), bands.groups[-1]) == ("0 – 60", 6, "No value")
    clusters = groups(atlas, DOCUMENTS, atlas.by_cluster(DOCUMENTS, TFIDF))
    assert clusters["the"] == "No vector"
    assert clusters["Pump leak n0"] != clusters["belt torn n1"]


def test_what_is_left_out_is_stated(atlas, monkeypatch):
    monkeypatch.setattr(projection, "TSNE_MOST", 12)
    monkeypatch.setattr(explore_points, "MOST_WORDS", 5)
    picture = atlas.tsne(DOCUMENTS, TFIDF)
    assert (picture.fraction, picture.note[:3]) == (0, "PCA")
    while picture.fraction < 1:
        picture = atlas.tsne(DOCUMENTS, TFIDF)
    assert "a random 12 of 30" in picture.note
    assert "want of a vector: 1" in picture.note
    assert np.isnan(picture.places[:, 0]).tolist() == [False] * 30 + [True]
    assert "The 5 commonest of 34 words" in atlas.pca(WORDS, TFIDF).note
    assert atlas.tsne(DOCUMENTS, TFIDF) is picture


def test_terms_entities_and_occurrences(atlas, project):
    with pytest.raises(UserError, match="no terms yet"):
        atlas.names(Topic("terms"))
    project.terms.add(Term("water pump", aliases=("pump",)), "gearbox")
    assert atlas.names(Topic("terms")) == ["water pump", "gearbox"]
    assert len(atlas.passages(Topic("terms"), [0, 1])[0]) == 15
    assert atlas.names(Topic("entities")) == ["water pump"]
    uses = Topic("occurrences", "LEAK")
    assert atlas.names(uses)[0] == "Pump [leak] n0"
    ids, ranges = atlas.passages(uses, [0])
    assert ranges == {ids[0]: (5, 9)}
    with pytest.raises(UserError, match="does not use"):
        atlas.names(Topic("occurrences", "nothing"))


def test_an_annotator_sees_nobody_elses_labels(project, write):
    line = {
        "text": "pump leak",
        "annotator": "a",
        "spans": [{"start": 0, "end": 4, "label": "Item"}],
    }
    project.import_files(write("a.jsonl", [line]))
    project.team.add("b")
    assert "Item" in Atlas(project).by_label(WORDS).groups
    with Project.open(project.location, user="b") as theirs:
        assert Atlas(theirs).by_label(WORDS).groups == ["No label"]
        with pytest.raises(UserError, match="none yet"):
            Atlas(theirs).names(Topic("entities"))


@pytest.mark.parametrize(
    ("accuracies", "said"),
    [
        ((0.7, 0.9), "LSA predicts “area” best: 90.0%, against 70.0% for TF-IDF."),
        ((0.9, 0.89), "about equally well."),
        ((0.5, 0.52), "better than guessing its commonest value."),
        ((0.9, 0.89, 0.7), "against 70.0% for general. Your own text is enough."),
        ((0.7, 0.89, 0.9), "about equally well. Your own text is enough."),
        ((0.7, 0.8, 0.9), "against 80.0% for LSA. For this, pretraining pays."),
    ],
)
def test_advice_claims_only_a_clear_lead(accuracies, said):
    specs, cost = (TFIDF, Spec("lsa"), Spec("file", "general")), Cost(1, 1, 1, 1, 1)
    scores = [
        Scores(spec, [], cost, classification=Classification("area", accuracy, 0, 0.5, 400, 2, []))
        for spec, accuracy in zip(specs, accuracies, strict=False)
    ]
    assert findings(scores)[-1].endswith(said)

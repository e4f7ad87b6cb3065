import json
from importlib import resources

from tlpdesk import Project
from tlpdesk.corpus.scheme import Kind

SAMPLE = resources.files("tlpdesk.sample_corpora") / "maintenance.jsonl"


def lines(path):
    return list(map(json.loads, path.read_text("utf-8").splitlines()))


def test_tag_keep_spans_and_evaluate(cli, write, tmp_path):
    model, out = tmp_path / "model", tmp_path / "out.jsonl"
    cli("train", SAMPLE, "--part", "train", "--out", model)
    spans = [
        {"start": 8, "end": 12, "label": "Item", "note": "mine"},
        {"start": 0, "end": 7, "label": "Action"},
    ]
    wrong = [{"head": 0, "tail": 1, "label": "part of"}]
    given = write("in.jsonl", [{"text": "replace zork", "spans": spans, "relations": wrong}])
    assert cli("tag", model, given, "--out", out, "--keep-spans")[0] == 0
    (line,) = lines(out)
    (relation,) = line["relations"]
    assert line["spans"] == spans
    assert (relation["head"], relation["tail"], relation["label"]) == (1, 0, "acts on")
    assert relation["confidence"] > 0.5

    raw = write("raw.txt", "replace hyd hose")
    status, _, said = cli("tag", model, raw, "--out", out, "--keep-spans")
    assert (status, "no spans to keep" in said, lines(out)) == (1, True, [line])
    foreign = write(
        "other.jsonl", [{"text": "a b", "spans": [spans[1] | {"end": 1, "label": "X"}]}]
    )
    status, _, said = cli("tag", model, foreign, "--out", out, "--keep-spans")
    assert (status, "and the input has X" in said, lines(out)) == (1, True, [line])
    cli("tag", model, raw, "--out", out)
    assert [r["label"] for r in lines(out)[0]["relations"]] == ["acts on"]

    scores = json.loads(cli("evaluate", model, SAMPLE, "--part", "test", "--json")[1])
    relations = scores["relations"]
    assert 0.3 < relations["f1"] < relations["given_spans"]["f1"]
    assert relations["support"] == sum(own["support"] for own in relations["types"].values())
    assert scores["picked"] == 0

    picked = write(
        "picked.jsonl", [{**x, "picked": n < 2} for n, x in enumerate(lines(SAMPLE)[:5])]
    )
    _, table, said = cli("evaluate", model, picked)
    assert "Relations, given the gold spans" in table
    assert "2 of the 5 passages were picked" in said


def test_a_model_from_a_project_keeps_to_its_scheme(cli, tmp_path):
    path, model, out = tmp_path / "p.tlp", tmp_path / "model", tmp_path / "out.jsonl"
    cli("import", path, SAMPLE)

    def acted_on():
        cli("train", path, "--model", "hmm", "--out", model)
        cli("tag", model, path, "--out", out, "--keep-spans")
        found = ((x["spans"], r) for x in lines(out) for r in x.get("relations", ()))
        return {spans[r["tail"]]["label"] for spans, r in found if r["label"] == "acts on"}

    assert acted_on() > {"Item"}
    with Project.open(path) as project:
        project.labels.update("acts on", kind=Kind.RELATION, ends=(["Action"], ["Item"]))
    assert acted_on() == {"Item"}

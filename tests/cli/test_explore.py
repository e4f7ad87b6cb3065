import json

import pytest

from tlpdesk.vectors.files import read_vectors

PARTS = {"wet": ("pump", "hose", "valve"), "dry": ("belt", "chute", "roller")}
ROWS = [
    f"{area}{n},{part} {area}{n % 7}a {area}{n % 5}b,{area}\n"
    for n in range(45)
    for area, parts in PARTS.items()
    for part in [parts[n % 3]]
]


@pytest.fixture
def orders(write):
    return write("orders.csv", "id,text,area\n" + "".join(ROWS))


def lines(path):
    return list(map(json.loads, path.read_bytes().splitlines()))


@pytest.mark.parametrize(
    ("file", "clusters", "least"),
    [("csl/abstracts.jsonl", 67, 0.53), ("titles/titles.jsonl", 7, 0.30)],
)
def test_default_clusters_find_the_subjects(cli, shared, write, tmp_path, file, clusters, least):
    from sklearn.metrics import v_measure_score

    given = lines(shared / "corpora" / file)
    bare = write("bare.jsonl", [{"id": line["id"], "text": line["text"]} for line in given])
    assert not cli("cluster", bare, "--clusters", clusters, "--out", tmp_path / "out.jsonl")[0]
    found = [line["cluster"] for line in lines(tmp_path / "out.jsonl")]
    assert v_measure_score([line["meta"]["subject"] for line in given], found) >= least


def test_every_document_gets_a_line_with_its_own_id(cli, write, project, tmp_path):
    texts = {7: "泵漏油。泵漏油。", "007": "泵漏油", "c": "belt torn", "d": "…"}
    file, out = write("a.jsonl", [{"id": i, "text": t} for i, t in texts.items()]), tmp_path / "o"
    project.import_files(file)
    for source in (file, project.location):
        status, _out, messages = cli("cluster", source, "--clusters", 2, "--out", out)
        found = {line["id"]: line["cluster"] for line in lines(out)}
        assert (status, list(found)) == (0, list(texts))
        assert found[7] == found["007"] != found["c"]
        assert "no known word, placed anywhere: 1" in messages
    cli("cluster", project.location, "--clusters", 2, "--out", out, "--save", "group")
    assert "belt" in list(project.passages)[-2].meta["group"]


def test_comparing_asking_and_exporting(cli, orders, tmp_path):
    out, report = tmp_path / "own.bin", tmp_path / "report.html"
    assert not cli("embed", orders, "--out", out, "--dimensions", 6)[0]
    assert read_vectors(out).matrix.shape == (30, 6)
    using = "--using", "tfidf", "--using", out
    scores = json.loads(cli("embed", orders, *using, "--column", "area", "--json")[1])
    assert list(scores) == ["TF-IDF", "own.bin"]
    assert scores["TF-IDF"]["clustering"]["v_measure"] == pytest.approx(1)
    _status, table, messages = cli("embed", orders, *using, "--column", "area", "--report", report)
    assert "V-measure" in table
    assert "Your own text is enough." in messages
    assert "Your own text is enough." in report.read_text("utf-8")
    found = json.loads(cli("embed", orders, "--using", "tfidf", "--word", "pump", "--json")[1])
    assert all(own["word"].startswith("wet") for own in found["TF-IDF"])
    assert "dry1" in cli("embed", orders, "--using", "lsa", "--sentence", "chute dry1a dry1b")[1]
    joined = cli("cluster", orders, "--clusters", 2, "--out", tmp_path / "c", "--base", out)
    assert "by LSA + own.bin" in joined[2]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("embed --using tfidf --word pmup", "Check the spelling"),
        ("embed --using missing.vec", "missing.vec"),
        ("embed --using {}", "not a file of word vectors"),
        ("embed --using skipgram --min-count 99", "too small"),
        ("embed --word a --sentence b", "one question at a time"),
        ("embed --context", "goes with --word"),
        ("embed --out {}", "orders.csv"),
        ("cluster --clusters 2 --out {}", "orders.csv"),
        ("cluster --clusters 0 --out {}.out", "Ask for 1 to 90"),
        ("cluster --clusters 2 --out {}.out --save group", "needs a project"),
    ],
)
def test_a_fault_says_what_to_do_and_harms_nothing(cli, orders, arguments, said):
    command, *rest = (part.format(orders) for part in arguments.split())
    before = orders.read_bytes()
    status, out, messages = cli(command, orders, *rest)
    assert (status, out, orders.read_bytes()) == (1, "", before)
    assert said in messages

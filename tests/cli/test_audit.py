"""`tlpdesk audit`."""

import json


def test_every_finished_document_is_listed_once_with_the_most_suspect_first(cli, write, tmp_path):
    pump = {"start": 4, "end": 8, "label": "Item"}
    lines = [{"id": n, "text": f"fix pump {n}", "spans": [pump]} for n in range(20)]
    done = [{"start": 0, "end": 9, "state": "done"}, {"start": 10, "end": 19, "state": "done"}]
    lines += [
        {"id": "007", "text": "fix pump. fix pump.", "spans": [pump], "passages": done},
        {"id": "empty", "text": "all well", "spans": []},
        {"id": "unread", "text": "fix pump"},
        *({"id": "both", "text": "fix pump", "spans": [pump], "annotator": who} for who in "ab"),
        {"id": "disputed", "text": "fix pump", "spans": [pump], "annotator": "a"},
        {"id": "disputed", "text": "fix pump", "spans": [], "annotator": "b"},
    ]
    status, _out, said = cli("audit", write("a.jsonl", lines), "--out", tmp_path / "out.jsonl")
    ranked = list(map(json.loads, (tmp_path / "out.jsonl").read_text("utf-8").splitlines()))
    assert (status, "Documents ranked: 23. Worth a look: the first 1." in said) == (0, True)
    assert len(ranked) == 23
    assert {line["id"] for line in ranked} == {*range(20), "007", "empty", "both"}
    assert [line["chance"] for line in ranked] == sorted(
        (r["chance"] for r in ranked), reverse=True
    )
    (finding,) = ranked[0]["findings"]
    assert (ranked[0]["id"], finding["action"], finding["remove"]) == ("007", "add", [])
    assert finding["add"] == [{"start": 14, "end": 18, "label": "Item", "text": "pump"}]


def test_it_refuses_unlabelled_text_and_never_overwrites_its_source(cli, write, tmp_path):
    source = write("a.jsonl", [{"text": "fix pump"}])
    before = source.read_bytes()
    status, _out, said = cli("audit", source, "--out", tmp_path / "out.jsonl")
    assert (status, "nothing to audit" in said) == (1, True)
    assert not (tmp_path / "out.jsonl").exists()
    assert cli("audit", source, "--out", source)[0] == 1
    assert source.read_bytes() == before

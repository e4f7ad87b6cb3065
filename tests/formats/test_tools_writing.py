import csv
import json
from io import BytesIO
from pathlib import Path
from xml.etree import ElementTree

import pytest
from python_calamine import CalamineWorkbook

from tlpdesk import Project, UserError
from tlpdesk.formats import sheets
from tlpdesk.formats.atomic import replace_files

SPANS = [
    {"start": 1, "end": 3, "label": "Item", "note": "checked"},
    {"start": 4, "end": 6, "label": "Problem", "negated": True},
    {"start": 2, "end": 3, "label": "Item"},
]
LINE = {
    "id": "../wo",
    "text": "🔧油泵未漏油",
    "meta": {"asset": "=1+1"},
    "spans": SPANS,
    "relations": [{"head": 0, "tail": 1, "label": "has problem"}],
    "categories": ["urgent"],
}


@pytest.fixture
def filled(project, write):
    draft = {"text": "fan", "spans": [], "passages": [{"start": 0, "end": 3, "state": "draft"}]}
    project.import_files(write("in.jsonl", [LINE, draft | {"id": "b"}]))
    return project


def contents(folder):
    return {
        p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()
    }


def test_brat(filled, tmp_path):
    written = filled.export(tmp_path / "out", format="brat")
    assert (tmp_path / "out/-wo.ann").read_text("utf-8").splitlines() == [
        "T1\tItem 1 3\t油泵",
        "T2\tProblem 4 6\t漏油",
        "T3\tItem 2 3\t泵",
        "R1\thas_problem Arg1:T1 Arg2:T2",
        "A1\tNegation T2",
        "#1\tAnnotatorNotes T1\tchecked",
    ]
    config = (tmp_path / "out/annotation.conf").read_text("utf-8")
    assert "[entities]\nItem\n" in config
    assert "\nhas_problem\tArg1:<ENTITY>, Arg2:<ENTITY>\n" in config
    assert written.notices == [
        "Unfinished or skipped passages written as text alone: 1.",
        "Notes, categories and negations left out: 1.",
        "Labels written with “_” for what the format does not allow: 3.",
        "Documents whose metadata is left out: 1.",
        "Names changed to make safe file names: 1.",
    ]


def test_label_studio_carries_marks_and_its_config(filled, exported, tmp_path):
    filled.export(tmp_path / "out.json", format="labelstudio")
    view = ElementTree.parse(tmp_path / "out.labelling.xml")
    assert "has problem" in [relation.get("value") for relation in view.iter("Relation")]
    assert [choice.get("value") for choice in view.iter("Choice")] == ["negated", "urgent"]
    (tmp_path / "out.labelling.xml").write_text("adapted")
    assert "out.labelling-2.xml" in str(filled.export(tmp_path / "out.json", format="labelstudio"))
    assert (tmp_path / "out.labelling.xml").read_text() == "adapted"
    with Project.create(tmp_path / "other.tlp") as other:
        other.import_files(tmp_path / "out.json")
        assert exported(other) == [LINE, {"id": "b", "text": "fan"}]


def test_doccano_gets_the_offsets_that_its_page_draws(filled, tmp_path):
    written = filled.export(tmp_path / "out.jsonl", format="doccano")
    first, second = map(json.loads, (tmp_path / "out.jsonl").read_text("utf-8").splitlines())
    assert first["entities"][0] == {"id": 0, "label": "Item", "start_offset": 2, "end_offset": 4}
    assert first.keys() == second.keys()
    assert "Notes, categories and negations left out: 3." in written.notices
    with pytest.raises(UserError, match="name a .zip or a folder"):
        filled.export(tmp_path / "out.jsonl", format="doccano", layer="all")


def test_predictions_never_pass_for_a_persons_work(filled, write, tmp_path):
    filled.import_files(write("guess.jsonl", [LINE | {"model": "crf"}]))
    written = filled.export(tmp_path / "out", format="brat", layer="all")
    assert [path.name for path in (tmp_path / "out").iterdir() if path.is_dir()] == ["gold"]
    assert any("predictions left out" in notice for notice in written.notices)


def test_hugging_face_is_the_projects_split(project, write, tmp_path):
    project.import_files(write("in.jsonl", [{"text": f"pump {n}", "spans": []} for n in range(20)]))
    project.export(tmp_path / "out", format="huggingface")
    for side, samples in project.models.split().items():
        path = tmp_path / "out" / f"{side.replace('dev', 'validation')}.jsonl"
        lines = list(map(json.loads, path.read_text().splitlines()))
        assert [" ".join(line["tokens"]) for line in lines] == [sample.text for sample in samples]


def test_a_split_that_came_with_the_texts_is_kept(project, write, tmp_path):
    sizes = {"train": 3, "validation": 4, "test": 5}
    for side, size in sizes.items():
        lines = [{"tokens": [side, str(n)], "ner_tags": ["B-P", "O"]} for n in range(size)]
        write(f"in/{side}.jsonl", lines)
    project.import_files(tmp_path / "in")
    project.export(tmp_path / "out", format="huggingface")
    for side, size in sizes.items():
        lines = (tmp_path / f"out/{side}.jsonl").read_text().splitlines()
        assert [json.loads(line)["tokens"][0] for line in lines] == [side] * size


def test_tables(filled, tmp_path):
    filled.export(tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as stream:
        rows = list(csv.DictReader(stream))
    assert [(r["kind"], r["label"], r["text"] or r["tail text"], r["asset"]) for r in rows] == [
        ("span", "Item", "油泵", "'=1+1"),
        ("span", "Problem", "漏油", "'=1+1"),
        ("span", "Item", "泵", "'=1+1"),
        ("relation", "has problem", "漏油", "'=1+1"),
        ("category", "urgent", "", "'=1+1"),
    ]
    filled.export(tmp_path / "out.xlsx")
    with CalamineWorkbook.from_path(tmp_path / "out.xlsx") as book:
        assert book.sheet_names == ["Spans", "Relations", "Categories"]
        link = dict(
            zip(
                *book.get_sheet_by_name("Relations", load_merged_cells=False).to_python(),
                strict=True,
            )
        )
    assert (link["head text"], link["tail start"], link["asset"]) == ("油泵", 4, "=1+1")


def test_a_workbook_keeps_text_as_text_within_excels_limits(monkeypatch):
    monkeypatch.setattr(sheets, "MAX_ROWS", 5)
    cells = ["=1+1", "007", "bad\x0cpump", "<r>&</r>", 10**18, "_x000C_", "🔧" * 20_000]
    out = BytesIO()
    assert sheets.write_xlsx(out, {"a/b": [["text"], *([cell] for cell in cells)]}) == 1
    book = CalamineWorkbook.from_filelike(BytesIO(out.getvalue()))
    assert book.sheet_names == ["a b", "a b 2"]
    back = [
        c
        for name in book.sheet_names
        for (c,) in book.get_sheet_by_name(name, load_merged_cells=False).to_python()[1:]
    ]
    assert back == [*map(str, cells[:-1]), "🔧" * 16_383]


def test_a_folder_export_replaces_only_its_own_files(write, tmp_path):
    folder = write("out/notes.txt", "mine").parent
    replace_files(folder, [("a.ann", b"1"), ("old/b.ann", b"1"), ("edited.ann", b"1")])
    write("out/edited.ann", "2")
    replace_files(folder, [("a.ann", b"3")])
    before = contents(folder)
    assert {name: own for name, own in before.items() if name[0] != "."} == {
        "notes.txt": b"mine",
        "edited.ann": b"2",
        "a.ann": b"3",
    }
    assert not (folder / "old").exists()
    for name in ("notes.txt", "edited.ann"):
        with pytest.raises(UserError, match=f"{name} was not written by an export"):
            replace_files(folder, [("a.ann", b"4"), (name, b"4")])
    assert contents(folder) == before


def test_a_folder_export_is_all_or_nothing(tmp_path, monkeypatch):
    def failing():
        yield "a.ann", b"2"
        raise UserError("stopped")

    with pytest.raises(UserError, match="stopped"):
        replace_files(tmp_path / "out", failing())
    assert not list(tmp_path.iterdir())
    replace_files(tmp_path / "out", [("a.ann", b"1")])
    before, move = contents(tmp_path), Path.replace

    def locked(source, target):
        if target.name == "b.ann":
            raise PermissionError(13, "in use")
        return move(source, target)

    monkeypatch.setattr(Path, "replace", locked)
    for files in (failing(), [("a.ann", b"2"), ("b.ann", b"2")]):
        with pytest.raises(UserError, match="stopped|denied"):
            replace_files(tmp_path / "out", files)
        assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("source", "target"),
    [("in", "in"), ("in", "in/b.txt"), ("in/b.ann", "in/b.txt"), ("in/b.ann", "in")],
)
def test_an_input_of_several_files_is_never_overwritten(filled, cli, tmp_path, source, target):
    filled.export(tmp_path / "in", format="brat")
    before = contents(tmp_path / "in")
    chosen = "brat" if target == "in" else "jsonl"
    status, _out, said = cli("export", tmp_path / source, tmp_path / target, "--format", chosen)
    assert status
    assert "would overwrite" in " ".join(said.split())
    assert contents(tmp_path / "in") == before

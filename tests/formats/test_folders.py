import io
from zipfile import ZipFile

import pytest

from tlpdesk import UserError
from tlpdesk.formats import limits

OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)
PNG = b"\x89PNG\r\n\x1a\n" + bytes(40)


def zipped(name, content):
    with ZipFile(held := io.BytesIO(), "w") as archive:
        archive.writestr(name, content)
    return held.getvalue()


def test_a_folder_comes_in_file_by_file_and_names_what_it_leaves(project, write, tmp_path):
    files = {"a.txt": "Pump leaks.", "old/a.txt": "Fan is noisy.", "b.csv": "text\nseal worn\n"}
    files |= {"c.doc": OLD_OFFICE, "d.png": PNG, "e.png": PNG, "~$f.docx": "x", ".git/g.txt": "x"}
    for name, content in files.items():
        write(f"plant/{name}", content)
    said = str(project.import_files(tmp_path / "plant"))
    assert [p.whereabouts for p in project.passages] == ["a.txt", "b.csv  ›  row 2", "old/a.txt"]
    assert said.count("Files left out") == 2
    assert "2 (d.png, e.png). This is a scan" in said
    assert project.next_step() == "Import plant"
    assert "already in the project: 3" in str(project.import_files(tmp_path / "plant"))


def test_a_format_named_for_a_folder_is_that_of_its_files(project, write, tmp_path):
    write("plant/a.txt", "pump leak\nfan noisy\n")
    project.import_files(tmp_path / "plant", format="lines")
    assert [(p.source, p.row) for p in project.passages] == [("a.txt", 1), ("a.txt", 2)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.doc", OLD_OFFICE, "save it as .docx"),
        ("a.wps", OLD_OFFICE, "save it as .docx"),
        ("a.docx", OLD_OFFICE, "without a password"),
        ("a.doc", b"{\\rtf1 x}", "save it as .docx"),
        ("a.pdf", PNG, "OCR"),
        ("a.pptx", zipped("ppt/a.xml", ""), "as PDF"),
        ("a.zip", zipped("a.txt", "x"), "Unpack it"),
        ("a.xls", OLD_OFFICE, "damaged"),
        ("a.jsonl", '{"text": "x", "meta": {"a": ' + "[" * 300 + "]" * 300 + "}}", "nested"),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_what_cannot_be_read_says_what_to_do(project, write, name, content, message):
    with pytest.raises(UserError, match=message):
        project.import_files(write(name, content))


def test_an_archive_past_the_limit_is_refused_unopened(project, write, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 100)
    with pytest.raises(UserError, match="unpacks to more"):
        project.import_files(write("a.docx", zipped("word/document.xml", " " * 101)))


def test_a_passage_keeps_its_page_through_a_split_a_join_and_jsonl(project, write, exported):
    passages = [{"start": 0, "end": 9, "page": 3}, {"start": 10, "end": 19, "page": 4}]
    project.import_files(write("a.jsonl", [{"text": "pump leak fan noisy", "passages": passages}]))
    project.split_passage(project.passages[2], 4)
    project.join_passage(project.passages[1])
    assert [(p.text, p.page) for p in project.passages] == [("pump leak fan", 3), ("noisy", 4)]
    assert [own["page"] for own in exported(project)[0]["passages"]] == [3, 4]


def test_annotations_in_a_folder_do_not_hide_its_other_files(project, write, tmp_path):
    files = {"a.html": "<p>Fan is noisy.", "notes.txt": "Seal worn."}
    for name in ("ann", "bob"):
        files |= {f"brat/{name}/b.txt": "pump leak", f"brat/{name}/b.ann": "T1\tItem 0 4\tpump\n"}
    for name, content in files.items():
        write(f"plant/{name}", content)
    said = str(project.import_files(tmp_path / "plant"))
    assert [(p.text, len(p.annotation.spans)) for p in project.passages] == [
        *(("Fan is noisy.", 0), ("Seal worn.", 0), ("pump leak", 1))
    ]
    assert said.splitlines()[1:] == ["plant: Each folder is an annotator: ann, bob."]


def test_no_export_overwrites_a_file_that_was_imported(project, write, tmp_path):
    files = write("plant/a.csv", "text\npump leak\n"), write("b.csv", "text\nseal worn\n")
    project.import_files(tmp_path / "plant")
    project.import_files(files[1])
    for file in files:
        for export in (project.export, project.labels.export):
            with pytest.raises(UserError, match="would overwrite"):
                export(file)
        assert file.read_text().startswith("text\n")
    for _again in range(2):
        project.export(tmp_path / "plant" / "spans.csv")

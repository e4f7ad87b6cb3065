import pytest

from tlpdesk import Label, Project, UserError
from tlpdesk.corpus.scheme import Kind
from tlpdesk.formats.inputs import InputFile
from tlpdesk.formats.pairs import read_pairs
from tlpdesk.formats.schemes import read_scheme
from tlpdesk.formats.sheets import write_table
from tlpdesk.formats.trec import read_judgements, read_queries
from tlpdesk.formats.triples import read_triples
from tlpdesk.formats.wordlist import read_terms


def whole(project):
    return [label for kind in Kind for label in project.labels.of_kind(kind)]


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_a_scheme_comes_back_whole(project, tmp_path, cli, name):
    project.labels.add(Label("=部件/泵", guideline='a "pump",\nof any kind'))
    project.labels.add(Label("Priority/007", kind=Kind.CATEGORY))
    project.labels.export(tmp_path / name)
    assert cli("import", tmp_path / "b.tlp", "--scheme", tmp_path / name)[0] == 0
    with Project.open(tmp_path / "b.tlp") as other:
        assert whole(other) == whole(project)


def test_a_scheme_as_people_type_it(project, write):
    typed = (
        "焊接标签;;\r\n 名称 ;类型;Key\r\n\r\n焊缝;;q\r\n母材;实体;9\r\n坡口;;9\r\n属于;关系;\r\n"
    )
    change = project.labels.import_file(write("a.csv", typed.encode("gb18030")))
    assert [(own.name, own.key) for own in project.labels][-3:] == [
        ("焊缝", "5"),
        ("母材", "9"),
        ("坡口", "6"),
    ]
    assert "cannot be used here: 1" in str(change)
    with pytest.raises(UserError, match="links “Pump”, which is no label"):
        project.labels.import_file(write("b.csv", "name,kind,from\nnear,relation,Pump\n"))


def test_other_tools_schemes(shared):
    dog, cat = read_scheme(InputFile(shared / "formats/doccano/valid_labels.json"))
    assert (dog.kind, cat) == (Kind.CATEGORY, Label("Cat", "#ff0000", "C"))
    brat = read_scheme(InputFile(shared / "formats/brat/tutorial_news/annotation.conf"))
    assert Label("Located", kind=Kind.RELATION, heads=("Person",), tails=("GPE",)) in brat
    assert Label("Be-born") in brat


@pytest.mark.parametrize(
    ("read", "rows"),
    [
        (read_terms, [["term", "label"], ["hyd cyl", "Item"]]),
        (read_triples, [["head", "relation", "tail"], ["seal", "part of", "pump"]]),
        (read_queries, [["id", "text"], ["q1", "oil leak"]]),
        (read_queries, [[1, "oil leak"], [2, "worn seal"]]),
        (read_pairs, [["first", "second", "score"], ["pump", "motor", 6.5]]),
        (read_judgements, [["q1", 0, "d7", 1]]),
    ],
)
def test_every_list_may_be_a_spreadsheet(tmp_path, read, rows):
    for name in ("a.csv", "a.xlsx"):
        write_table(tmp_path / name, "list", rows)
    assert read(InputFile(tmp_path / "a.xlsx")) == read(InputFile(tmp_path / "a.csv"))

"""The queue behind "most useful first" follows the project."""

from contextlib import closing

from tlpdesk import Annotation, Span, State
from tlpdesk.project.suggester import Suggester


def test_it_holds_just_the_open_passages_through_finishing_undo_and_imports(project, write):
    project.import_files(write("a.csv", "text\noil leak\npump worn\nhose split\n"))
    with closing(Suggester(project.location, "lead")) as suggester:
        assert sorted(suggester.useful(9)) == [1, 2, 3]
        project.annotate(project.passages[2], Annotation(State.SKIPPED))
        project.annotate(project.passages[1], [Span(0, 3, "Service")])
        assert suggester.useful(9) == [3]
        project.undo()
        assert sorted(suggester.useful(9)) == [1, 3]
        project.import_files(write("b.csv", "text\nseal cut\n"))
        assert sorted(suggester.useful(9)) == [1, 3, 4]
        project.remove_documents([project.passages[3].document])
        assert sorted(suggester.useful(9)) == [1, 4]


def test_the_like_of_a_skipped_passage_comes_last(project, write):
    lines = [f"fit P{n}" for n in range(9)] + ["a rare and rather lengthy remark"]
    project.import_files(write("a.jsonl", [{"text": line} for line in lines]))
    with closing(Suggester(project.location, "lead")) as suggester:
        [first] = suggester.useful(1)
        assert first != 10
        project.annotate(project.passages[first], Annotation(State.SKIPPED))
        assert suggester.useful(1) == [10]

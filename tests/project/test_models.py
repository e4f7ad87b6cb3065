import shutil

import pytest

from tlpdesk import Annotation, Project, Span, UserError
from tlpdesk.corpus.linking import links_of
from tlpdesk.corpus.scheme import Kind
from tlpdesk.corpus.scores import total
from tlpdesk.jobs import tasks
from tlpdesk.models import advice, grids, streaming
from tlpdesk.models.report import Report
from tlpdesk.models.run import Share
from tlpdesk.models.split import Side
from tlpdesk.progress import silent
from tlpdesk.project.samples import sample_project
from tlpdesk.project.suggester import Suggester


@pytest.fixture
def sample():
    with Project.open(sample_project("maintenance"), user="lead") as project:
        yield project


def test_a_run_is_scored_on_passages_that_it_never_saw(sample):
    sample.models.pin(sample.passages[1])
    run = sample.models.train("crf")
    sides, details = sample.models.split(), sample.models.details(run)
    assert [o.passage for o in details.outcomes] == [s.passage for s in sides[Side.TEST]]
    assert (run.trained_on, run.tested_on) == (
        sum(s.passage != 1 for s in sides[Side.TRAIN]),
        len(sides[Side.TEST]),
    )
    assert run.interval[0] < run.score.f1 < run.interval[1]
    assert run.checks == Share(int(details.checks[0].right), 1)
    assert run.losses[-1] < run.losses[0]
    assert list(sample.models) == [run]


def test_a_tiny_corpus_trains_but_claims_no_score(project, write):
    project.import_files(write("a.txt", "pump leak\nseal worn"))
    project.annotate(project.passages[1], [Span(0, 4, "Item")])
    run = project.models.train("crf")
    assert (run.scores, run.score.f1, run.trained_on) == ({}, None, 1)


def test_the_chosen_model_travels_and_follows_renames(sample, tmp_path, monkeypatch):
    other, chosen = sample.models.train("hmm"), sample.models.train("crf")
    sample.models.choose(chosen)
    sample.labels.update("Item", name="部件")
    sample.labels.delete("Problem")
    sample.checkpoint()
    copy = shutil.copy(sample.location.address, tmp_path / "copy.tlp")
    monkeypatch.setenv("TLPDESK_HOME", str(tmp_path / "another-pc"))
    suggester = Suggester(copy, "lead")
    offers = suggester.suggest(range(250, 300)).offers.values()
    labels = {span.label for own in offers for span in own.spans}
    suggester.close()
    assert labels == {"部件", "Action", "Service"}
    with pytest.raises(UserError, match="not on this PC"):
        sample.models.load(other)


def test_tagging_the_project_leaves_the_corpus_alone(sample, exported):
    run, before = sample.models.train("crf"), exported(sample)
    sample.models.tag_project(run)
    assert exported(sample) == before
    assert sum(len(line["spans"]) for line in exported(sample, layer=run.name)[250:]) > 100


def test_several_processes_tag_as_one_does(sample, monkeypatch):
    run = sample.models.train("crf")
    model, texts = sample.models.load(run), [passage.text for passage in sample.passages]
    monkeypatch.setattr(streaming, "_BATCH_TEXTS", 20)
    parallel, alone = (
        streaming.tag_texts(sample.models.file(run), texts, 2),
        model.tag(texts),
    )
    assert [[s.key for s in found.spans] for found in parallel] == [
        [s.key for s in a.spans] for a in alone
    ]


def test_a_segmenter_replaces_jieba_but_never_a_correction(project, write):
    project.import_files(
        write("a.seg", "更换 液压 泵\n液压 泵 漏油\n检查 液压 泵 密封\n清洗 液压 泵\n")
    )
    project.import_files(write("b.txt", "液压泵过热\n液压泵异响"))
    project.annotate(project.passages[6], Annotation(words=((0, 5),)))
    assert project.words(project.passages[5])[0] == (0, 3)
    project.models.choose(project.models.train("segmenter"))
    assert project.words(project.passages[5])[0] == (0, 2)
    assert project.words(project.passages[6]) == ((0, 5),)
    project.models.choose_none(segments=True)
    assert project.words(project.passages[5])[0] == (0, 3)


def test_reports_keep_users_text_as_text(sample, tmp_path):
    sample.labels.update("Item", name="<img src=x>")
    sample.labels.update("Action", name="=1+1")
    sample.models.train("crf")
    handle = tasks.Handle(sample.location, "lead")
    tasks.write_report(handle, tmp_path / "r.html", {"../loss": b"png"}, True, silent)
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "&lt;img src=x&gt;" in page
    assert page.count("<img") == page.count('src="data:image/png') == 1
    tasks.write_report(handle, tmp_path / "tables", {"../loss": b"png"}, False, silent)
    assert (tmp_path / "tables/loss.png").read_bytes() == b"png"
    assert "\n'=1+1," in (tmp_path / "tables/crf-1-1-scores-by-label.csv").read_text("utf-8")


def test_the_exported_split_holds_each_finished_passage_once(sample, tmp_path):
    sample.export_split(tmp_path)
    sizes = [len((tmp_path / f"{side}.jsonl").read_text("utf-8").splitlines()) for side in Side]
    assert sum(sizes) == 197
    assert sizes == [len(samples) for samples in sample.models.split().values()]


def test_a_damaged_file_is_never_chosen_and_a_copy_spares_the_originals(sample, tmp_path):
    run = sample.models.train("hmm")
    sample.copy_to(tmp_path / "copy.tlp")
    with Project.open(tmp_path / "copy.tlp", user="lead") as copy:
        copy.models.delete(run)
    file = sample.models.file(run)
    file.write_bytes(file.read_bytes()[:200])
    with pytest.raises(UserError, match="damaged"):
        sample.models.choose(run)


def test_an_untested_segmenter_is_not_adopted(project, write):
    project.import_files(write("a.seg", "更换 液压 泵\n"))
    assert not project.models.adopt(project.models.train("segmenter"))
    assert project.models.chosen(segments=True) is None


def test_runs_stay_comparable_over_a_rename_and_terms_count_as_seen(sample):
    first = sample.models.train("hmm")
    details = sample.models.details(first)
    unseen = {
        o.text[s.start : s.end].lower() for o in details.outcomes for s in o.gold.spans
    } - details.seen
    sample.labels.update("Item", name="Part")
    sample.terms.add(*unseen)
    second = sample.models.train("hmm")
    assert second.test_set == first.test_set
    assert all("Part" in run.scores for run in sample.models)
    assert unseen <= sample.models.details(second).seen
    assert unseen


def test_relations_are_scored_and_follow_the_scheme(sample):
    run = sample.models.train("hmm")
    tested = [r for s in sample.models.split()[Side.TEST] for r in s.annotation.relations]
    assert total(run.relations.values()).support == len(tested)
    assert total(run.relations.values()).f1 < total(run.given_spans.values()).f1
    sample.labels.update(
        "acts on", kind=Kind.RELATION, name="作用于", ends=(["Action"], ["Service"])
    )
    sample.labels.delete("part of", kind=Kind.RELATION)
    (run,) = sample.models
    assert "作用于" in run.given_spans
    sample.models.tag_project(run)
    found = {
        (link.label, link.tail[2])
        for record in sample.records(run.name)
        for part in record.parts
        for link in links_of(part.annotation.spans, part.annotation.relations)
    }
    assert found == {("作用于", "Service"), ("has problem", "Problem")}


def test_every_score_says_how_many_of_its_passages_were_picked(project, write, tmp_path):
    spans = [{"start": 0, "end": 4, "label": "Item"}]
    lines = [{"text": f"pump {'x' * n}", "spans": spans, "picked": True} for n in range(40)]
    project.import_files(write("a.jsonl", lines))
    run = project.models.train("hmm")
    said = "4 of the 4 passages were picked"
    assert said in advice.run_notice(run)
    assert said in advice.curve_verdict(project.models.learning_curve())
    runs = grids.runs_grid([run])
    assert runs.rows[0][runs.header.index("Picked")] == "4"
    report = Report("Models", [(run, project.models.details(run))], runs, {})
    report.write_html(tmp_path / "report.html")
    assert said in (tmp_path / "report.html").read_text("utf-8")

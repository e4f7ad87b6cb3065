"""Random edits, undos and redos, done to a project and to a model of it that keeps snapshots."""

import json
import random
from collections import Counter
from contextlib import closing
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import count

import pytest

from tlpdesk import Annotation, Label, Project, Relation, Span, State, UserError
from tlpdesk.corpus.scheme import Kind

NAMES = {Kind.SPAN: "ABCD", Kind.RELATION: "rst", Kind.CATEGORY: "xyz"}


@dataclass
class Sheet:
    """A passage. A span is (first word, last word, label), and no word is used twice, so that
    nothing here has offsets. A relation is (head span, tail span, label)."""

    words: list
    state: State = State.TODO
    spans: set = field(default_factory=set)
    relations: set = field(default_factory=set)
    categories: set = field(default_factory=set)

    text = property(lambda self: " ".join(self.words))

    def annotation(self):
        spans, at = sorted(self.spans), self.text.index
        return Annotation(
            self.state,
            tuple(Span(at(a), at(b) + len(b), label) for a, b, label in spans),
            tuple(
                Relation(spans.index(h), spans.index(t), r) for h, t, r in sorted(self.relations)
            ),
            categories=tuple(sorted(self.categories)),
        )

    def part(self, words):
        spans = {span for span in self.spans if {*span[:2]} <= {*words}}
        relations = {relation for relation in self.relations if {*relation[:2]} <= spans}
        return Sheet(words, self.state, spans, relations, set(self.categories))

    def relabel(self, old, new):
        """With no `new`, what has the old label goes."""

        def moved(item):
            return (*item[:2], new) if item[2] == old else item

        self.spans = {span for span in map(moved, self.spans) if span[2]}
        relations = {moved((moved(head), moved(tail), r)) for head, tail, r in self.relations}
        self.relations = {(h, t, r) for h, t, r in relations if r and h != t and h[2] and t[2]}
        self.categories = {new if own == old else own for own in self.categories} - {None}


@dataclass
class Model:
    labels: dict = field(default_factory=lambda: {kind: set() for kind in Kind})
    documents: dict = field(default_factory=dict)
    meta: dict = field(default_factory=dict)


class Game:
    """Each move acts on both, and returns early where it cannot be made."""

    def __init__(self, place, folder, seed):
        self.project, self.folder = Project.create(place, user="lead"), folder
        self.chance, self.numbers = random.Random(seed), count(100)
        self.model, self.past, self.future = Model(), [], []

    def pick(self, items):
        return self.chance.choice(sorted(items)) if items else None

    def some_passage(self):
        if not (id_ := self.pick(self.model.documents)):
            return None, None, None
        at = self.chance.randrange(len(sheets := self.model.documents[id_]))
        return sheets, at, [p for p in self.project.passages if p.document == id_][at]

    def new_sheet(self):
        return Sheet([f"w{next(self.numbers)}" for _word in range(self.chance.randint(2, 4))])

    def scribble(self, sheet, labels):
        sheet.state = self.chance.choice([State.DRAFT, State.DONE, State.DONE, State.SKIPPED])
        sheet.spans = {span for span in sorted(sheet.spans) if self.chance.random() < 0.8}
        sheet.relations = sheet.part(sheet.words).relations
        for _span in range(2 if labels[Kind.SPAN] else 0):
            first = self.chance.randrange(len(sheet.words))
            last = self.pick(sheet.words[first : first + 2])
            sheet.spans.add((sheet.words[first], last, self.pick(labels[Kind.SPAN])))
        if len(sheet.spans) > 1 and labels[Kind.RELATION]:
            ends = self.chance.sample(sorted(sheet.spans), 2)
            sheet.relations.add((*ends, self.pick(labels[Kind.RELATION])))
        sheet.categories ^= {self.pick(labels[Kind.CATEGORY])} - {None}

    def annotate(self):
        sheets, at, passage = self.some_passage()
        if sheets:
            old = deepcopy(sheets[at])
            self.scribble(sheets[at], self.model.labels)
            if sheets[at] != old:
                self.project.annotate(passage, sheets[at].annotation())

    def split(self):
        sheets, at, passage = self.some_passage()
        if not sheets or len(words := (whole := sheets[at]).words) < 2:
            return
        cut = self.chance.randrange(1, len(words))
        one, two = whole.part(words[:cut]), whole.part(words[cut:])
        if (one.spans | two.spans, one.relations | two.relations) == (whole.spans, whole.relations):
            sheets[at : at + 1] = one, two
            self.project.split_passage(passage, len(one.text) + 1)
        else:
            with pytest.raises(UserError, match="would cut"):
                self.project.split_passage(passage, len(one.text) + 1)

    def join(self):
        sheets, at, passage = self.some_passage()
        if sheets and at + 1 < len(sheets):
            one, two = sheets[at], sheets.pop(at + 1)
            one.state = one.state if one.state is two.state else State.DRAFT
            one.words += two.words
            for name in ("spans", "relations", "categories"):
                getattr(one, name).update(getattr(two, name))
            self.project.join_passage(passage)

    def scheme(self):
        kind = self.chance.choice([Kind.SPAN, *Kind])
        names, labels = self.model.labels[kind], self.project.labels
        old, new = self.pick(names), self.chance.choice([*NAMES[kind], None])
        if new and new not in names and (not old or self.chance.random() < 0.6):
            names.add(new)
            labels.add(Label(new, kind=kind))
        elif old and old != new:
            if not new:
                labels.delete(old, kind=kind)
            elif new in names:
                labels.merge(old, new, kind=kind)
            else:
                labels.update(old, name=new, kind=kind)
            self.model.labels[kind] = (names | {new}) - {old, None}
            for sheets in self.model.documents.values():
                for sheet in sheets:
                    sheet.relabel(old, new)

    def import_file(self):
        """A new document with labels, or a new edition or new metadata of a known one."""
        id_, value = self.pick("abc"), self.pick("12")
        line = {"id": id_, "meta": {"line": value}}
        if sheets := self.model.documents.get(id_):
            if self.chance.random() < 0.7:
                at = self.chance.randrange(len(sheets))
                sheets[at : at + self.chance.randint(0, 1)] = [self.new_sheet()]
            states = [State.TODO] * len(sheets)
        else:
            sheets = self.model.documents[id_] = [self.new_sheet() for _passage in range(3)]
            self.scribble(first := sheets[0], NAMES | {Kind.CATEGORY: ""})
            self.model.labels[Kind.SPAN] |= {span[2] for span in first.spans}
            self.model.labels[Kind.RELATION] |= {relation[2] for relation in first.relations}
            own, states = first.annotation(), [sheet.state for sheet in sheets]
            line["spans"] = [{"start": s.start, "end": s.end, "label": s.label} for s in own.spans]
            line["relations"] = [
                {"head": r.head, "tail": r.tail, "label": r.label} for r in own.relations
            ]
        line["text"] = text = " ".join(sheet.text for sheet in sheets)
        line["passages"] = [
            {"start": (start := text.index(own.text)), "end": start + len(own.text), "state": state}
            for own, state in zip(sheets, states, strict=True)
        ]
        self.model.meta[id_] = value
        (path := self.folder / "in.jsonl").write_text(json.dumps(line))
        self.project.import_files(path, changed="replace")

    def remove(self):
        if id_ := self.pick(self.model.documents):
            del self.model.documents[id_], self.model.meta[id_]
            self.project.remove_documents([id_])

    def reopen(self):
        self.project.close()
        self.project = Project.open(self.project.location, user=self.project.user)

    def travel(self, source, target, step):
        expected = ("Undone", "Redone") if source else "Nothing"
        if source:
            target.append(self.model)
            self.model = source.pop()
        said = str(step())
        assert (said.startswith(expected), "left as" in said) == (True, False)
        self.check()

    def some_edit(self):
        edits = [self.annotate] * 5 + [self.scheme] * 4 + [self.split, self.join] * 3
        return self.chance.choice(edits + [self.import_file] * 3 + [self.remove, self.reopen])

    def close(self):
        self.project.close()

    def play(self, moves):
        for _move in range(moves):
            if self.chance.random() < 0.2:
                for _step in range(depth := self.chance.randint(1, 6)):
                    self.travel(self.past, self.future, self.project.undo)
                for _step in range(self.chance.randint(0, depth)):
                    self.travel(self.future, self.past, self.project.redo)
                continue
            before = deepcopy(self.model)
            self.some_edit()()
            if self.model != before:
                self.past.append(before)
                self.future.clear()
            self.check()
        while self.past:
            self.travel(self.past, self.future, self.project.undo)
        while self.future:
            self.travel(self.future, self.past, self.project.redo)

    def check(self):
        project, model = self.project, self.model
        print(project.user, project.next_step(), "|", project.next_step(redo=True))
        sheets = [(id_, own) for id_ in sorted(model.documents) for own in model.documents[id_]]
        assert [
            (p.document, p.meta["line"], p.text, p.state, p.annotation.claims())
            for p in sorted(project.passages, key=lambda passage: passage.document)
        ] == [
            (id_, model.meta[id_], own.text, own.state, own.annotation().claims())
            for id_, own in sheets
        ]
        assert {k: {own.name for own in project.labels.of_kind(k)} for k in Kind} == model.labels
        tally = project.passages.tally()
        assert +Counter(tally.states) == Counter(own.state for _id, own in sheets)
        assert +Counter(tally.labels) == Counter(s[2] for _id, own in sheets for s in own.spans)


class Doubles(Game):
    """Two people take turns. What an undo then gives depends on the other's work, so the model is
    read back, and only held to this: undoing takes away no span that the other made, and undoing or
    redoing a split or a join takes away none at all."""

    def __init__(self, place, folder, seed):
        super().__init__(place, folder, seed)
        self.other, self.makers = Project.open(place, user="deputy"), {}

    def close(self):
        self.other.close()
        super().close()

    def spans(self):
        documents = self.model.documents.values()
        return {span for sheets in documents for own in sheets for span in own.spans}

    def read_back(self):
        self.model = Model({k: {own.name for own in self.project.labels.of_kind(k)} for k in Kind})
        for passage in self.project.passages:
            own = passage.annotation
            words = (passage.text[span.start : span.end].split() for span in own.spans)
            spans = [(w[0], w[-1], span.label) for w, span in zip(words, own.spans, strict=True)]
            links = {(spans[link.head], spans[link.tail], link.label) for link in own.relations}
            sheet = Sheet(passage.text.split(), own.state, {*spans}, links, {*own.categories})
            self.model.documents.setdefault(passage.document, []).append(sheet)
            self.model.meta[passage.document] = passage.meta["line"]
        for record in self.project.records():
            assert " ".join(own.text for own in self.model.documents[record.id]) == record.text

    def play(self, moves):
        for _move in range(moves):
            if self.chance.random() < 0.3:
                self.project, self.other = self.other, self.project
            before, maker = self.spans(), None
            if self.chance.random() < 0.4:
                redo = self.chance.random() < 0.25
                title = self.project.next_step(redo=redo) or ""
                print(self.project.redo() if redo else self.project.undo())
                self.read_back()
                kept = {span[:2] for span in self.spans()}  # A label's name may change.
                lost = {self.makers[span] for span in before if span[:2] not in kept}
                assert not (lost and title.startswith(("Split", "Join")))
                assert redo or self.other.user not in lost
            else:
                (edit := self.some_edit())()
                maker = self.project.user if edit == self.annotate else None
            self.makers |= dict.fromkeys(self.spans() - before, maker)
            self.check()


@pytest.mark.parametrize(("kind", "seed"), [(Game, 0), (Game, 1), (Doubles, 2), (Doubles, 3)])
def test_random_edits_undos_and_redos(request, tmp_path, kind, seed):
    place = tmp_path / "a.tlp" if seed else request.getfixturevalue("server").new_database()
    with closing(kind(place, tmp_path, seed)) as game:
        game.play(70)


@pytest.fixture
def deputy(project, write):
    project.import_files(write("a.jsonl", [{"text": "pump leak seal worn"}]))
    project.annotate(project.passages[1], [Span(0, 4, "Item"), Span(10, 14, "Item")])
    with Project.open(project.location, user="deputy") as opened:
        yield opened


def marked(project):
    return [[p.text[s.start : s.end] for s in p.annotation.spans] for p in project.passages]


@pytest.mark.parametrize("overwritten", [False, True])
def test_a_split_that_cannot_be_undone_keeps_the_work_on_both_halves(project, deputy, overwritten):
    project.split_passage(project.passages[1], 10)
    deputy.annotate(deputy.passages[2], [Span(5, 9, "Problem")])
    if overwritten:  # The deputy's work comes back, in a revision that the lead wrote.
        project.annotate(project.passages[2], [])
        project.undo()
    assert "left as it is" in str(project.undo())
    assert marked(project) == [["leak"], ["seal"]]


def test_an_edit_is_not_undone_out_of_sight(project, deputy):
    deputy.split_passage(deputy.passages[1], 10)
    assert "left as it is" in str(project.undo())
    deputy.undo()
    assert marked(project) == [["pump", "seal"]]

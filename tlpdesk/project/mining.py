"""`project.mining`: proposes terms, variants and narrower terms, and takes the user's verdicts."""

import random
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import msgspec
from msgspec.structs import replace

from tlpdesk.corpus.lexicon import Lexicon, Term
from tlpdesk.corpus.record import Record
from tlpdesk.corpus.scheme import Kind
from tlpdesk.errors import UserError
from tlpdesk.formats.atomic import refuse_overwriting, replacing
from tlpdesk.formats.sheets import csv_bytes
from tlpdesk.formats.writers import Written
from tlpdesk.i18n import _, ngettext
from tlpdesk.progress import Progress, Update, silent
from tlpdesk.project import writing
from tlpdesk.project.change import Change
from tlpdesk.project.gate import Gate, Write
from tlpdesk.project.labels import unknown_label
from tlpdesk.project.terms import merge_notices
from tlpdesk.store import journal, rows
from tlpdesk.store.codec import to_json
from tlpdesk.store.database import stamps
from tlpdesk.terms.dictionary import Dictionary, tidy
from tlpdesk.terms.proposals import Candidate, Coverage, Group, Occurrences
from tlpdesk.terms.replacing import Replacer
from tlpdesk.text.characters import fold

if TYPE_CHECKING:
    from tlpdesk.project.project import Project
    from tlpdesk.terms.study import Study

# Past either, mining reads a random sample, which is the same every time.
MOST_PASSAGES, MOST_CHARACTERS = 100_000, 4_000_000
_BATCH = 2000

# What a dismissal is of. Its key also holds a term ("" for a candidate) and what was proposed.
_Kind = Literal["candidate", "variant", "narrower"]


class Mining:
    """It reads the text that the user can see, and nobody's labels. `progress` hears of slow
    work, which is done once for as long as the passages stay the same."""

    def __init__(self, project: "Project", gate: Gate) -> None:
        self._project, self._gate = project, gate
        self.progress: Progress = silent
        self._lock = threading.RLock()
        self._study: Study | None = None
        self._version, self._ids = 0, list[int]()
        self._basis: object = None

    def candidates(self) -> list[Candidate]:
        """The best first, less those that are in the dictionary or were dismissed."""
        dismissed = {text for _term, text in self._dismissed("candidate")}
        with self._studying() as study:
            return study.candidates(self._project.terms.lexicon(), dismissed)

    def dismissed(self) -> list[Candidate]:
        """Less those that have since joined the dictionary."""
        known = set(map(fold, self._spellings()))
        texts = sorted({text for _term, text in self._dismissed("candidate")} - known)
        with self._studying() as study:
            finder = study.finder
            finder.prepare(texts)
            return [Candidate(finder.as_written(text), finder.count(text), 0) for text in texts]

    def variants(self, term: str | None = None) -> list[Group]:
        """Each term with the variants that are not yet settled, the dictionary's first. Or just
        `term`, which need not be in the dictionary."""
        lexicon, key = self._lexicon_with(term)
        with self._studying() as study:
            groups = study.variants(lexicon, self._dismissed("variant"))
        return [group for group in groups if not term or fold(group.text) == key]

    def hierarchy(self, term: str | None = None) -> list[Group]:
        """Each broader term with its proposed narrower terms. Or just the pairs with `term`."""
        lexicon, key = self._lexicon_with(term)
        dismissed = self._dismissed("narrower") | self._dismissed("candidate")
        with self._studying() as study:
            groups = study.hierarchy(lexicon, dismissed)
        kept = (
            replace(g, options=tuple(o for o in g.options if key in (fold(g.text), fold(o.text))))
            for g in groups
        )
        return [group for group in kept if group.options] if term else groups

    def occurrences(self, *spellings: str) -> Occurrences:
        with self._studying() as study:
            return study.finder.occurrences(spellings)

    def coverage(self) -> Coverage:
        with self._studying() as study:
            return study.finder.coverage(self._spellings(), len(self._ids))

    def accept(self, *texts: str, label: str | None = None) -> Change:
        title = ngettext("Accept the term {term}", "Accept {n:,} terms", len(texts))
        with (
            self._gate.write(title.format(term="".join(texts[:1]), n=len(texts))) as write,
            self._project.terms.editing(write) as dictionary,
        ):
            if label and (Kind.SPAN, label) not in write.codec.ids:
                raise unknown_label(write.codec, label, Kind.SPAN)
            for term in map(dictionary.find, texts):
                dictionary.put(replace(term, label=label or term.label))
        return write.change

    def dismiss(self, *texts: str) -> Change:
        """They are never proposed as terms again."""
        title = ngettext("Dismiss {term}", "Dismiss {n:,} candidates", len(texts))
        with self._gate.write(title.format(term="".join(texts[:1]), n=len(texts))) as write:
            _dismiss(write, "candidate", "", texts)
        return write.change

    def confirm_variants(self, *groups: Group) -> Change:
        """The ticked options become aliases, and the others are not proposed for that term
        again. `Group.ticking` changes the ticks."""
        with self._settling(groups, "variant") as write, self._project.terms.editing(write) as own:
            for group in groups:
                if group.ticked:
                    term = own.find(group.text)
                    merged = own.put(replace(term, aliases=(*term.aliases, *group.ticked)))
                    write.change.notices += merge_notices(merged, term.text)
        return write.change

    def confirm_narrower(self, *groups: Group) -> Change:
        """The ticked options become terms under the group's, and so join the graph."""
        with self._settling(groups, "narrower") as write, self._project.terms.editing(write) as own:
            for group in groups:
                for term in map(own.find, group.ticked):
                    own.put(replace(term, broader=(*term.broader, group.text)))
        return write.change

    def export_corpus(self, path: str | PathLike[str], format: str | None = None) -> Written:
        """As `Project.export` writes it, but with each alias replaced by its term. But a .csv file
        gets a row for each document, with its id, text and metadata."""
        project, target = self._project, Path(path)
        if not any(term.aliases for term in project.terms):
            raise UserError(_("No term has an alias yet. Confirm or import some variants first."))
        replacer = Replacer(project.terms, project.segmenter())
        if not format and target.suffix.lower() == ".csv":
            refuse_overwriting(target, project.location.files)
            written = _write_sheet(list(map(replacer, project.records())), target)
        else:
            written = writing.export(project, target, format, rewrite=replacer)
        written.notices.append(_("Aliases replaced: {n:,}.").format(n=replacer.replaced))
        if replacer.kept:
            words = _("Aliases kept because a span starts or ends inside them: {n:,}.")
            written.notices.append(words.format(n=replacer.kept))
        return written

    def _lexicon_with(self, text: str | None) -> tuple[Lexicon, str]:
        """The dictionary as if it held this text, and the folded term that the text stands for."""
        lexicon = self._project.terms.lexicon()
        if not text:
            return lexicon, ""
        term = Dictionary(lexicon.terms).find(text)
        return replace(lexicon, terms=(*lexicon.terms, term)), fold(term.text)

    def _spellings(self) -> list[str]:
        return [text for term in self._project.terms for text in (term.text, *term.aliases)]

    @contextmanager
    def _settling(self, groups: Sequence[Group], kind: _Kind) -> Iterator[Write]:
        count = len(groups)
        title = (
            ngettext("Settle the variants of {term}", "Settle the variants of {n:,} terms", count)
            if kind == "variant"
            else ngettext("Settle the kinds of {term}", "Settle the kinds of {n:,} terms", count)
        )
        with self._gate.write(title.format(term=groups and groups[0].text, n=count)) as write:
            yield write
            for group in groups:
                _dismiss(write, kind, group.text, [o.text for o in group.options if not o.ticked])

    def _dismissed(self, kind: _Kind) -> set[tuple[str, str]]:
        with self._gate.database.read() as db:
            keys = [row["key"] for row in rows.all_rows(db, "dismissals") if row["kind"] == kind]
        return {(term, text) for _kind, term, text in map(msgspec.json.decode, keys)}

    @contextmanager
    def _studying(self) -> Iterator["Study"]:
        from tlpdesk.terms.study import Study

        with self._lock:
            cutter = self._project.models.base_cutter()
            with self._gate.database.read() as db:
                version, basis = stamps(db).version, (self._gate.standing(db).view, cutter)
                study = self._study if basis == self._basis else None
                is_current = study and not journal.touched_since(db, self._version)
            ids = self._ids if is_current else sorted(self._project.passages.ids())
            if study is None or (ids is not self._ids and ids != self._ids):
                texts = self._sample(ids)
                study = Study(list(texts), list(texts.values()), cutter)
            self._study, self._version, self._ids, self._basis = study, version, ids, basis
            study.progress = self.progress
            yield study

    def _sample(self, ids: list[int]) -> dict[int, str]:
        chosen = random.Random(0).sample(ids, min(len(ids), MOST_PASSAGES))
        texts, room = {}, MOST_CHARACTERS
        for start in range(0, len(chosen), _BATCH):
            self.progress(Update(start / len(chosen), _("Reading the passages")))
            for passage in self._project.passages.get(chosen[start : start + _BATCH]):
                if room > 0:
                    texts[passage.id] = passage.text
                    room -= len(passage.text)
            if room <= 0:
                break
        return dict(sorted(texts.items()))


def _write_sheet(records: Sequence[Record], target: Path) -> Written:
    names = list(dict.fromkeys(name for record in records for name in record.meta))
    values = ([r.id, r.text, *map(r.meta.get, names)] for r in records)
    cells = (["" if value is None else str(value) for value in row] for row in values)
    with replacing(target) as out:
        out.write(csv_bytes([["id", "text", *names], *cells]))
    written = Written(len(records), sum(len(record.parts) for record in records))
    if spans := sum(len(part.annotation.spans) for record in records for part in record.parts):
        written.notices.append(_("Spans left out, which JSONL would keep: {n:,}.").format(n=spans))
    return written


def _dismiss(write: Write, kind: _Kind, term: str, texts: Iterable[str]) -> None:
    keys = (to_json([kind, fold(term), fold(tidy(Term(text)).text)]) for text in texts)
    write.put("dismissals", {key: {"key": key, "kind": kind} for key in keys})

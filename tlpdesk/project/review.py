"""Agreement, the queue of disputes, and rulings."""

import random
from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from tlpdesk.corpus.annotation import EMPTY, Annotation, State
from tlpdesk.corpus.categories import filled_in
from tlpdesk.corpus.passage import Passage
from tlpdesk.corpus.resolution import GOLD, Attention
from tlpdesk.corpus.scheme import Kind as LabelKind
from tlpdesk.errors import ConflictError, UserError
from tlpdesk.i18n import _, ngettext
from tlpdesk.progress import Progress, silent
from tlpdesk.project.browsing import as_passage, checked_row
from tlpdesk.project.change import Change
from tlpdesk.project.dossier import (
    Dossier,
    Entry,
    answer_to,
    names_by_id,
    read_dossier,
    versions_of,
)
from tlpdesk.project.gate import Draft, Gate, Write
from tlpdesk.review import disputes
from tlpdesk.review.case import Case
from tlpdesk.review.disputes import Precedent
from tlpdesk.store import annotations, passages, team
from tlpdesk.store.annotations import Revision
from tlpdesk.store.codec import parse
from tlpdesk.store.database import Connection
from tlpdesk.store.passages import CORPUS, PassageRow
from tlpdesk.store.rows import Row
from tlpdesk.store.settling import answer_key

if TYPE_CHECKING:
    from tlpdesk.review.agreement import Agreement

_AUTO = "auto:"


class Review:
    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self._read = gate.database.read

    def _cases(self, db: Connection) -> tuple[list[Case], dict[int, Revision]]:
        """Each passage that an annotator has worked on, and gold's head by passage. A case's gold
        is only ever a person's: a vote is no yardstick for the voters."""
        self._gate.standing(db).require_sight()
        codec, names, rows = self._gate.codec(db), names_by_id(db), passages.annotators_rows(db)
        heads = annotations.heads(db, [row.pk for row in rows])
        golds = {pk: own.pop(GOLD) for pk, own in heads.items() if GOLD in own}
        cases = []
        for row in rows:
            layers = {
                names[layer]: codec.decode(head.body, row.start)
                for layer, head in heads[row.pk].items()
            }
            gold = golds.get(row.pk)
            counts = gold and not gold.origin.startswith(_AUTO)
            ruling = codec.decode(gold.body, row.start) if gold and counts else EMPTY
            if gold and not counts:
                # A vote also holds what came from a column, which the next vote must keep.
                chosen = [name for own in layers.values() for name in own.categories]
                voted = codec.decode(gold.body, row.start).categories
                ruling = Annotation(categories=filled_in(chosen, voted)[len(chosen) :])
            cases.append(Case(row.pk, row.text, dict(sorted(layers.items())), ruling))
        return cases, golds

    def agreement(self) -> "Agreement":
        from tlpdesk.review.agreement import agreement

        with self._read() as db:
            cases, _golds = self._cases(db)
        return agreement(cases)

    def queue(self) -> list[Entry]:
        """The passages that need a decision-maker, in order."""
        with self._read() as db:
            self._gate.standing(db).require_sight()
            attention = passages.attention_of(db)
            waiting = self._waiting(db)
        entries = []
        for row, versions in waiting:
            why = attention[row.pk]
            kinds = (
                []
                if why == Attention.CHANGED
                else [d.kind.value for d in disputes.differences(versions)]
            )
            reasons = kinds if why == Attention.DISPUTED and kinds else [why, *kinds]
            entries.append(Entry(row.pk, row.text, tuple(dict.fromkeys(reasons))))
        return entries

    def _waiting(self, db: Connection) -> list[tuple[PassageRow, list[Annotation]]]:
        codec, rows = self._gate.codec(db), passages.waiting_rows(db)
        tips, names = annotations.tips(db, [row.pk for row in rows]), names_by_id(db)
        return [(row, list(versions_of(codec, names, row, tips[row.pk]).values())) for row in rows]

    def spot_check(self, count: int = 20, seed: int | None = None) -> list[Entry]:
        """A random sample of the passages that annotators agree on and no person has ruled on.
        One with an accepted suggestion is three times as likely to be drawn."""
        with self._read() as db:
            cases, _golds = self._cases(db)
        chance, drawn = random.Random(seed), []
        for case in cases:
            finished = list(case.finished.values())
            if (
                len(finished) > 1
                and case.gold.state is not State.DONE
                and not disputes.differences(finished)
            ):
                weight = 3 if any(span.suggested for own in finished for span in own.spans) else 1
                drawn.append((chance.expovariate(weight), case.passage, case.text))
        return [Entry(passage, text) for _turn, passage, text in sorted(drawn)[:count]]

    def overruled(self) -> list[Entry]:
        """Where a ruling differs from what the user finished, or answers their question."""
        with self._read() as db:
            layer, codec = self._gate.standing(db).person.id, self._gate.codec(db)
            rows = passages.annotators_rows(db, layer) if layer else []
            heads = annotations.heads(db, [row.pk for row in rows])
            entries = []
            for row in rows:
                found = (heads[row.pk].get(key) for key in (layer, GOLD))
                own, gold = (codec.decode(head and head.body, row.start) for head in found)
                compared = [own, gold] if own.state is gold.state is State.DONE else []
                reasons = [difference.kind.value for difference in disputes.differences(compared)]
                if answer_to(db, layer, row, own.question) is not None:
                    reasons.insert(0, Attention.QUESTION.value)
                if reasons:
                    entries.append(Entry(row.pk, row.text, tuple(dict.fromkeys(reasons))))
        return entries

    def dossier(self, id: int) -> Dossier:
        with self._read() as db:
            return read_dossier(db, self._gate, id)

    def answer(self, dossier: Dossier, text: str) -> Change:
        """Answer the dossier's open questions, without ruling on the passage."""
        with self._gate.write(_("Answer a question"), decides=True) as write:
            _answer(write, dossier, text)
        return write.change

    def identical(self, dossier: Dossier) -> int:
        """How many other open disputes share a difference with this one."""
        versions = list(dossier.versions.values())
        text = dossier.passage.text
        own = {d.signature(text) for d in disputes.differences(versions) if d.can_recur}
        with self._read() as db:
            others = self._open_disputes(db, dossier.passage.id) if own else []
        return sum(
            any(d.signature(row.text) in own for d in disputes.differences(v)) for row, v in others
        )

    def _open_disputes(
        self, db: Connection, besides: int
    ) -> list[tuple[PassageRow, list[Annotation]]]:
        attention = passages.attention_of(db)
        return [
            item
            for item in self._waiting(db)
            if item[0].pk != besides and attention[item[0].pk] == Attention.DISPUTED
        ]

    def rule(
        self,
        passage: Passage,
        annotation: Annotation,
        reason: str = "",
        *,
        everywhere: bool = False,
        example: bool = False,
        seen: Dossier | None = None,
    ) -> Change:
        """Settle a passage. `everywhere` decides the identical disputes alike, and `example` adds
        the ruling to the guidelines of the labels concerned. It is all one undo step.

        The reason also answers the open questions. Given the dossier that was `seen`, a ruling is
        refused if an annotator has changed something since.
        """
        ruling = replace(
            annotation, state=State.DONE, note=reason.strip(), question="", rejected=()
        )
        with self._gate.write(_("Rule on a passage"), decides=True) as write:
            row, _current = checked_row(write, passage, ruling)
            codec, now = write.codec, read_dossier(write.db, self._gate, row.pk)
            if seen and (seen.versions, seen.questions) != (now.versions, now.questions):
                raise ConflictError(
                    _("An annotator has just changed this passage. Look at it again.")
                )
            versions = list(now.versions.values())
            _answer(write, now, ruling.note)
            drafts = [Draft(row.pk, GOLD, "ruling", codec.encode(ruling, row.start))]
            if everywhere:
                drafts += self._follow(
                    write, Precedent(row.text, versions, ruling), row.pk, ruling.note
                )
            write.revise(drafts)
            if example and row.pk in team.share_of(write.db, None, unfinished=True):
                write.change.notices.append(
                    _(
                        "It was not kept as an example, because someone has still to label this "
                        "passage blind."
                    )
                )
            elif example:
                _keep_as_example(write, row.text, versions, ruling)
        return write.change

    def _follow(self, write: Write, precedent: Precedent, source: int, reason: str) -> list[Draft]:
        drafts, settled = [], 0
        for row, versions in self._open_disputes(write.db, source):
            begun = as_passage(write.codec, row).annotation
            base = begun if begun.state is State.DRAFT else disputes.agreed(versions)
            if ruled := precedent.apply(row.text, versions, base):
                ruled = replace(ruled, categories=filled_in(ruled.categories, begun.categories))
                body = write.codec.encode(replace(ruled, note=ruled.note or reason), row.start)
                settled += ruled.state is State.DONE
                drafts.append(
                    Draft(row.pk, GOLD, "ruling" if ruled.state is State.DONE else "edit", body)
                )
        words = ngettext(
            "Also settled {n:,} identical dispute.",
            "Also settled {n:,} identical disputes.",
            settled,
        )
        write.change.notices.append(words.format(n=settled))
        if partly := len(drafts) - settled:
            stay = _("Passages where it was applied, but which have other disputes too: {n:,}.")
            write.change.notices.append(stay.format(n=partly))
        return drafts

    def adjudicate(self, method: str, progress: Progress = silent) -> Change:
        """Settle by "unanimous", "majority" or "weighted" vote. A person's work in gold stays."""
        from tlpdesk.review.voting import Method, adjudicate

        if method not in tuple(Method):
            raise UserError(_("Choose a method from: {names}.").format(names=", ".join(Method)))
        with self._read() as db:
            self._gate.standing(db).require_deciding()
            cases, golds = self._cases(db)
            mark = annotations.last_revision(db)
        decided = adjudicate(cases, Method(method), progress)
        open_cases = {case.passage: case for case in cases if case.gold.state is State.TODO}
        with self._gate.write(
            _("Adjudicate by {method} vote").format(method=method), decides=True
        ) as write:
            # The vote ran outside the transaction, so what has changed since is left for next time,
            # like what someone has still to label.
            changed = {revision.passage for revision in annotations.since(write.db, mark)}
            changed.update(team.share_of(write.db, None, unfinished=True))
            forked = {
                pk
                for pk, own in annotations.tips(write.db, list(decided)).items()
                if any(len(t) > 1 for t in own.values())
            }
            wanted = [
                pk for pk in decided if pk in open_cases and pk not in changed and pk not in forked
            ]
            attention, drafts = passages.attention_of(write.db), []
            for row in passages.get_passages(write.db, CORPUS, wanted):
                own = open_cases[row.pk].gold
                ruling = replace(
                    decided[row.pk], words=own.words or decided[row.pk].words, note=own.note
                )
                body = write.codec.encode(ruling, row.start)
                is_new = (
                    row.pk not in golds
                    or golds[row.pk].body != body
                    or parse(row.body).state is State.DISPUTED
                )
                if is_new and attention.get(row.pk) != Attention.QUESTION:
                    drafts.append(Draft(row.pk, GOLD, _AUTO + method, body))
            write.revise(drafts)
            words = _("Passages settled: {n:,}. Left for review: {left:,}.")
            write.change.notices.append(
                words.format(n=len(drafts), left=len(passages.attention_of(write.db)))
            )
        return write.change


def _answer(write: Write, dossier: Dossier, text: str) -> None:
    answers = {}
    for person, name in names_by_id(write.db).items():
        if name in dossier.questions and name not in dossier.answers:
            key = answer_key(person, dossier.passage.document, dossier.questions[name])
            answers[key] = {"key": key, "person": person, "text": text.strip()}
    write.put("answers", answers)


def _keep_as_example(
    write: Write, text: str, versions: Sequence[Annotation], ruling: Annotation
) -> None:
    """Each disputed string goes into the guideline of each label that was proposed for it."""
    codec = write.codec
    rows: dict[str, Row] = {}
    for difference in disputes.differences([*versions, ruling]):
        if difference.kind is disputes.Kind.WORDS or not difference.end:
            continue
        there = [s for s in ruling.spans if s.start < difference.end and difference.start < s.end]
        verdict = ", ".join(disputes.labelled(text, span) for span in there)
        verdict = verdict or _("“{text}” has no label").format(
            text=text[difference.start : difference.end]
        )
        context = " ".join(text[max(0, difference.start - 12) : difference.end + 12].split())
        line = (
            _("• In “{context}”: {verdict}. {reason}")
            .format(context=context, verdict=verdict, reason=ruling.note)
            .strip()
        )
        for label in {span.label for option in difference.options for span in option}:
            id_ = codec.ids[LabelKind.SPAN, label]
            row = rows.get(id_, codec.rows[id_])
            if line not in row["guideline"]:
                rows[id_] = row | {"guideline": f"{row['guideline']}\n{line}".strip()}
    write.put("labels", rows)

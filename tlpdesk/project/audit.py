"""The likely mistakes in a project's finished passages: finding, fixing and dismissing them."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from msgspec import Struct
from msgspec.structs import replace

from tlpdesk.corpus.annotation import Example, SpanKey, State
from tlpdesk.corpus.passage import Passage, Query
from tlpdesk.corpus.scheme import Kind
from tlpdesk.errors import ConflictError, UserError
from tlpdesk.i18n import _
from tlpdesk.progress import Progress, silent
from tlpdesk.project.change import Change
from tlpdesk.project.gate import Gate
from tlpdesk.store import rows
from tlpdesk.store.database import Connection
from tlpdesk.suggest.audit_fix import WORTH_A_LOOK, Fix

if TYPE_CHECKING:
    from tlpdesk.jobs.tasks import Handle
    from tlpdesk.project.project import Project

_DISMISSAL = "audit"
_CHANCE_DIGITS = 4
# The window's queue. Auditing again brings the next.
MOST_QUEUED = 1000


class Finding(Struct, frozen=True):
    """A likely mistake in the `passage` as it was audited. `chance` is roughly how likely the fix
    is needed. `others` are the spans that the passage's other findings would add or remove."""

    passage: Passage
    fix: Fix
    chance: float
    reasons: tuple[str, ...]
    others: frozenset[SpanKey] = frozenset()

    def __str__(self) -> str:
        return self.fix.describe(self.passage.text)

    def holds_for(self, now: Passage) -> bool:
        """Whether the passage's spans are still as audited, but for its other findings' fixes."""
        before, after = ({span.key for span in p.annotation.spans} for p in (self.passage, now))
        return now.state is State.DONE and before ^ after <= self.others

    def as_dict(self) -> dict[str, Any]:
        """With offsets into the document."""
        origin, text, fix = self.passage.start, self.passage.text, self.fix

        def spans(keys: Sequence[SpanKey]) -> list[dict[str, Any]]:
            return [
                {"start": origin + a, "end": origin + b, "label": label, "text": text[a:b]}
                for a, b, label in keys
            ]

        return {
            "action": fix.action.value,
            "chance": round(self.chance, _CHANCE_DIGITS),
            "remove": spans(fix.old),
            "add": spans([fix.new] if fix.new else []),
            "fix": str(self),
            "reason": " ".join(self.reasons),
        }


class Audit:
    """It reads the passages as the user sees them: the corpus or, for an annotator, only their own
    work."""

    def __init__(self, project: "Project", gate: Gate) -> None:
        self._project, self._gate = project, gate

    def run(
        self, progress: Progress = silent, *, least: float = WORTH_A_LOOK, seed: int = 0
    ) -> list[Finding]:
        """Those with at least that chance and not dismissed, most suspect first."""
        from tlpdesk.suggest.audit import audit

        finished = list(self._project.passages.find(Query(state=State.DONE)))
        if not finished:
            raise UserError(_("There is nothing to audit. Label and finish some passages first."))
        examples = [Example(passage.text, passage.annotation) for passage in finished]
        found = audit(examples, self._project.terms.lexicon(), progress, seed=seed)
        found = [suspicion for suspicion in found if suspicion.chance >= least]
        touched: dict[int, frozenset[SpanKey]] = defaultdict(frozenset)
        for suspicion in found:
            touched[suspicion.index] |= set(suspicion.fix.spans)
        return self._undismissed(
            [
                Finding(
                    finished[s.index], s.fix, s.chance, s.reasons, touched[s.index] - {*s.fix.spans}
                )
                for s in found
            ]
        )

    def still_open(self, findings: Sequence[Finding]) -> list[Finding]:
        """Less those that have been dismissed, or whose passage has changed or gone."""
        ids = list({finding.passage.id for finding in findings})
        now = {passage.id: passage for passage in self._project.passages.get(ids)}
        return self._undismissed(
            [f for f in findings if f.passage.id in now and f.holds_for(now[f.passage.id])]
        )

    def fix(self, finding: Finding) -> Change:
        """Raises ConflictError if the passage has changed since the audit."""
        now = self._project.passages[finding.passage.id]
        if not finding.holds_for(now):
            raise ConflictError(_("This passage has changed since the audit, so it was not fixed."))
        fixed = finding.fix.apply(now.annotation)
        if self._project.standing().decides:
            # An annotator's note shows in the corpus, but in gold all would read it as the reason.
            gold = self._project.review.dossier(now.id).history
            fixed = replace(fixed, note=gold[0].annotation.note if gold else "")
        return self._project.annotate(now, fixed, _("Fix a mistake"))

    def dismiss(self, finding: Finding) -> Change:
        """Say that the labels there are right, so that no later audit questions them."""
        with self._gate.write(_("Dismiss a finding")) as write:
            keys = filter(None, self._keys(write.db, [finding]))
            write.put("dismissals", {key: {"key": key, "kind": _DISMISSAL} for key in keys})
        return write.change

    def ranking(self, progress: Progress = silent, *, seed: int = 0) -> list[dict[str, Any]]:
        """Each document that has a finished passage, most suspect first, as `tlpdesk audit` writes
        it."""
        by_document: dict[str, list[Finding]] = defaultdict(list)
        for finding in self.run(progress, least=0, seed=seed):
            by_document[finding.passage.document].append(finding)
        places = {document: place for place, document in enumerate(by_document)}
        lines = []
        for record in self._project.records():
            if any(part.annotation.state is State.DONE for part in record.parts):
                own = by_document.get(str(record.id), [])
                listed = [f for f in own if f is own[0] or f.chance >= WORTH_A_LOOK]
                chance = round(own[0].chance, _CHANCE_DIGITS) if own else 0
                findings = [finding.as_dict() for finding in listed]
                lines.append({"id": record.id, "chance": chance, "findings": findings})
        return sorted(lines, key=lambda line: places.get(str(line["id"]), len(places)))

    def _undismissed(self, findings: list[Finding]) -> list[Finding]:
        """A finding whose label is no longer in the scheme is left out too."""
        with self._gate.database.read() as db:
            keys = list(self._keys(db, findings))
            dismissed = rows.get_rows(db, "dismissals", list(filter(None, keys)))
        return [f for f, key in zip(findings, keys, strict=True) if key and key not in dismissed]

    def _keys(self, db: Connection, findings: Sequence[Finding]) -> Iterator[str | None]:
        """A dismissal names what was there and not what was proposed, which a later model may
        vary. It outlasts renaming a label and moving a passage's boundary."""
        ids, layer = self._gate.codec(db).ids, self._gate.standing(db).person.layer
        for finding in findings:
            passage, fix = finding.passage, finding.fix
            if any((Kind.SPAN, label) not in ids for _start, _end, label in fix.spans):
                yield None
                continue
            there = [
                (
                    passage.start + start,
                    passage.start + end,
                    ids[Kind.SPAN, label] if fix.old else "",
                )
                for start, end, label in fix.old or fix.spans
            ]
            named = repr((layer, passage.document, there)).encode("unicode_escape")
            yield f"{_DISMISSAL}:{hashlib.blake2b(named, digest_size=12).hexdigest()}"


def audit_job(handle: "Handle", progress: Progress) -> list[Finding]:
    with handle.open() as project:
        return project.audit.run(progress)[:MOST_QUEUED]

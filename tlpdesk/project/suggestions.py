"""A project's side of suggestions: their switches, what they may learn from, and how they fare."""

from collections.abc import Sequence
from typing import NamedTuple

from tlpdesk.corpus.annotation import Example, State
from tlpdesk.corpus.passage import Query
from tlpdesk.corpus.scheme import Kind
from tlpdesk.i18n import _
from tlpdesk.project.change import Change
from tlpdesk.project.gate import Gate
from tlpdesk.store import annotations, passages, rows
from tlpdesk.store.codec import parse
from tlpdesk.store.passages import CORPUS

SWITCH, BASE = "suggestions", "live base"
RECENT_PASSAGES = 50


class Acceptance(NamedTuple):
    accepted: int
    shown: int


class Suggestions:
    def __init__(self, gate: Gate) -> None:
        self._gate, self._read = gate, gate.database.read

    @property
    def enabled(self) -> bool:
        with self._read() as db:
            return rows.get_setting(db, SWITCH) != "off"

    def enable(self, enabled: bool = True) -> Change:
        """For everyone in the project, and in the packs made from now on."""
        title = _("Switch suggestions on") if enabled else _("Switch suggestions off")
        with self._gate.write(title, decides=True) as write:
            write.set(SWITCH, None if enabled else "off")
        return write.change

    @property
    def base(self) -> str | None:
        """The pretrained encoder that the live learner also reads with, by name or folder."""
        with self._read() as db:
            return rows.get_setting(db, BASE)

    def use_base(self, base: str | None) -> Change:
        with self._gate.write(_("Choose the encoder for suggestions"), decides=True) as write:
            write.set(BASE, base or None)
            if base:
                words = _("Suggestions now also read the text with {base}.")
                write.change.notices.append(words.format(base=base))
        return write.change

    def acceptance(self) -> Acceptance:
        """Of the suggested spans in the passages that the user finished last."""
        with self._read() as db:
            person = self._gate.standing(db).person
            latest = list(map(parse, annotations.latest_finished(db, person, RECENT_PASSAGES)))
        accepted = sum(span.suggested for own in latest for span in own.spans)
        return Acceptance(accepted, accepted + sum(len(set(own.rejected)) for own in latest))

    def finished(self) -> list[int]:
        """The passages that may have something to teach the user's learner, in order."""
        done = Query(state=State.DONE)
        with self._read() as db:
            views, codec = {CORPUS, self._gate.standing(db).view}, self._gate.codec(db)
            return sorted(
                {pk for view in views for pk in passages.matching_pks(db, view, done, codec)}
            )

    def lessons(self, ids: Sequence[int]) -> dict[int, Example]:
        """The corpus on these passages, or else the user's own finished work. So that annotators
        work blind, a passage that the user has still to finish teaches nothing."""
        with self._read() as db:
            view, codec = self._gate.standing(db).view, self._gate.codec(db)
            settled = passages.get_passages(db, CORPUS, ids)
            own = [] if view is CORPUS else passages.get_passages(db, view, ids)
        mine = {row.pk: codec.decode(row.body, row.start) for row in own}
        found = {}
        for row in settled:
            corpus = codec.decode(row.body, row.start)
            annotation = mine.get(row.pk, corpus)
            if annotation.state is State.DONE:
                overruled = corpus.state is State.DONE and corpus.claims() != annotation.claims()
                found[row.pk] = Example(row.text, corpus if overruled else annotation)
        return found

    def label_names(self) -> dict[str, str]:
        """What each span label that there has ever been is called now, by its id."""
        with self._read() as db:
            codec = self._gate.codec(db)
        return {
            id_: name for id_, name in codec.names.items() if codec.rows[id_]["kind"] == Kind.SPAN
        }

    def landmark(self, revision: int | None = None) -> tuple[int, str]:
        """A revision's number and id, by default the last one's. A copy of the project that has
        gone its own way, or an older one, has another id under that number."""
        with self._read() as db:
            pk = annotations.last_revision(db) if revision is None else revision
            found = annotations.by_pk(db, [pk]).get(pk)
        return pk, found.id if found else ""

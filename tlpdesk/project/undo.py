"""Undo and redo. Both reverse a step's effects, and skip what other people have since changed."""

from itertools import groupby

import msgspec

from tlpdesk.i18n import _, ngettext
from tlpdesk.project.change import Change
from tlpdesk.project.gate import Draft, Effects, Gate, RowEffect, TipsEffect, Write
from tlpdesk.store import annotations, documents, rows, steps
from tlpdesk.store.annotations import Revision
from tlpdesk.store.codec import EMPTY_BODY
from tlpdesk.store.documents import Hidden


def next_title(gate: Gate, *, redo: bool) -> str | None:
    with gate.database.read() as db:
        step = steps.top_step(db, gate.standing(db).person.id, undone=redo)
    return step.title if step else None


def take_step(gate: Gate, *, redo: bool) -> Change:
    with gate.write(None) as write:
        step = steps.top_step(write.db, write.person.id, undone=redo)
        if step is None:
            write.change.title = _("Nothing to redo.") if redo else _("Nothing to undo.")
            return write.change
        effects = msgspec.json.decode(steps.step_effects(write.db, step), type=Effects)
        skipped = _reverse(write, effects)
        steps.flip_step(write.db, step, write.sealed(), undone=not redo)
        title = _("Redone: {step}") if redo else _("Undone: {step}")
        write.change.title = title.format(step=step.title)
        if skipped:
            left = ngettext(
                "{n:,} part was left as it is, because someone has changed it since.",
                "{n:,} parts were left as they are, because someone has changed them since.",
                skipped,
            )
            write.change.notices += write.change.title, left.format(n=skipped)
    return write.change


def _reverse(write: Write, effects: Effects) -> int:
    """Give how many effects were skipped."""
    reaches_others = effects.rows or effects.shown or effects.swaps
    since = annotations.since(write.db, effects.mark) if reaches_others else []
    newest = annotations.heads(write.db, list({revision.passage for revision in since}))
    since = [
        r for r in since if r.author != write.person.id and newest[r.passage].get(r.layer) == r
    ]
    restored = write.set_removed(effects.removed, False)
    skipped = sum(not _unswap(write, old, new, since) for old, new in reversed(effects.swaps))
    skipped += _restore_annotations(write, effects.revisions)
    skipped += _restore_tips(write, effects.tips)
    write.set_assigned(effects.assigned, False)
    write.set_assigned(effects.unassigned, True)
    busy = documents.documents_of(write.db, [r.passage for r in since]) & set(effects.shown)
    write.set_removed([pk for pk in effects.shown if pk not in busy], True)
    # An older edition can return only now that the newer has given up their id.
    restored += write.set_removed(effects.removed, False)
    skipped += len(effects.removed) - restored
    now = documents.meta_of(write.db, [effect.document for effect in effects.meta])
    intact = {e.document: e.before for e in effects.meta if now[e.document] == e.after}
    write.set_meta(intact)
    skipped += len(effects.meta) - len(intact)
    for effect in reversed(effects.predictions):
        write.predict(effect.model, effect.before)
    for table, group in groupby(reversed(effects.rows), key=lambda effect: effect.table):
        skipped += _restore_rows(write, table, list(group), since, keep_labels=bool(busy))
    return skipped + len(busy)


def _unswap(write: Write, old: list[int], new: list[int], since: list[Revision]) -> bool:
    untouched = not any(revision.passage in new for revision in since)
    if untouched and set(documents.hidden_as(write.db, new).values()) == {Hidden.NO}:
        write.swap(new, old)
        return True
    return False


def _restore_annotations(write: Write, pks: list[int]) -> int:
    found = list(annotations.by_pk(write.db, pks).values())
    parents = annotations.by_id(
        write.db, [revision.parent for revision in found if revision.parent]
    )
    passages = [revision.passage for revision in found]
    heads = annotations.heads(write.db, passages)
    drafts = []
    for revision in found:
        head, parent = (
            heads[revision.passage].get(revision.layer),
            parents.get(revision.parent or ""),
        )
        # Bodies are compared, not ids: undoing a later step brought this one's body back anew.
        if head and head.body == revision.body:
            old = (
                (parent.origin, parent.body, parent.basis)
                if parent
                else (head.origin, EMPTY_BODY, "")
            )
            drafts.append(Draft(revision.passage, revision.layer, *old))
    write.revise(drafts)
    return len(found) - len(drafts)


def _restore_tips(write: Write, effects: list[TipsEffect]) -> int:
    known = annotations.by_pk(
        write.db, [pk for effect in effects for pk in effect.before + effect.after]
    )
    tips = annotations.tips(write.db, list({effect.passage for effect in effects}))
    moves: dict[tuple[int, str], list[Revision]] = {}
    for effect in reversed(effects):
        now = moves.get((effect.passage, effect.layer), tips[effect.passage].get(effect.layer, []))
        if [tip.body for tip in now] == [known[pk].body for pk in effect.after]:
            moves[effect.passage, effect.layer] = [known[pk] for pk in effect.before]
    write.set_tips(moves)
    return len({(effect.passage, effect.layer) for effect in effects}) - len(moves)


def _restore_rows(
    write: Write, table: str, effects: list[RowEffect], since: list[Revision], *, keep_labels: bool
) -> int:
    current = rows.get_rows(write.db, table, [effect.key for effect in effects])
    wanted: dict[str, rows.Row | None] = {}
    skipped = 0
    for effect in effects:
        now = wanted.get(effect.key, current.get(effect.key))
        if now == effect.after and _may_return(write, effect, since, keep_labels):
            wanted[effect.key] = effect.before
        else:
            skipped += 1
    write.put(table, wanted)
    return skipped


def _may_return(write: Write, effect: RowEffect, since: list[Revision], keep: bool) -> bool:
    """Neither a person nor a label vanishes from under work that stays, and a label does not take
    a name that is now in use."""
    before = effect.before or {}
    if effect.table == "people":
        return not (before["removed"] and (keep or any(r.layer == effect.key for r in since)))
    if effect.table != "labels":
        return True
    if before["removed"]:
        in_use = keep or any(effect.key in revision.body for revision in since)
        return bool(before["successor"]) or not in_use
    return write.codec.ids.get((before["kind"], before["name"]), effect.key) == effect.key

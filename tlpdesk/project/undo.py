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
    since = _changed_since(write, effects.mark) if reaches_others else []
    restored = write.set_removed(effects.removed, False)
    stuck = [
        {*old, *new} for old, new in reversed(effects.swaps) if not _unswap(write, old, new, since)
    ]
    # Passages that stay split or joined keep all that was carried onto them.
    staying, swapped = set().union(*stuck), {pk for old, new in effects.swaps for pk in old + new}
    skipped = len(stuck) + _restore_annotations(write, effects.revisions, staying, swapped)
    skipped += _restore_tips(write, effects.tips)
    for pairs, assigned in ((effects.assigned, False), (effects.unassigned, True)):
        write.set_assigned([pair for pair in pairs if pair[0] not in staying], assigned)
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
        write.predict(effect.model, {k: v for k, v in effect.before.items() if k not in staying})
    for table, group in groupby(reversed(effects.rows), key=lambda effect: effect.table):
        skipped += _restore_rows(write, table, list(group), since, keep_labels=bool(busy))
    return skipped + len(busy)


def _changed_since(write: Write, mark: int) -> list[Revision]:
    """The newest revisions that say something else than their layers did at `mark`. Who wrote one
    says little, since undoing and splitting write other people's work anew. What is out of sight
    and the user's own belongs to a step that they have undone."""
    later = {revision.id: revision for revision in annotations.since(write.db, mark)}
    passages = list({revision.passage for revision in later.values()})
    heads, hidden = annotations.heads(write.db, passages), documents.hidden_as(write.db, passages)
    origins: dict[Revision, str] = {}
    for head in (head for own in heads.values() for head in own.values() if head.id in later):
        if head.author != write.person.id or hidden[head.passage] is Hidden.NO:
            origins[head] = head.id
            while origins[head] in later:
                origins[head] = later[origins[head]].parent or ""
    earlier = annotations.by_id(write.db, list(filter(None, origins.values())))
    bodies = {id_: revision.body for id_, revision in earlier.items()}
    return [head for head, id_ in origins.items() if head.body != bodies.get(id_, EMPTY_BODY)]


def _unswap(write: Write, old: list[int], new: list[int], since: list[Revision]) -> bool:
    untouched = not any(revision.passage in new for revision in since)
    if untouched and set(documents.hidden_as(write.db, new).values()) == {Hidden.NO}:
        write.swap(new, old)
        return True
    return False


def _restore_annotations(write: Write, pks: list[int], staying: set[int], swapped: set[int]) -> int:
    found = [r for r in annotations.by_pk(write.db, pks).values() if r.passage not in staying]
    parents = annotations.by_id(
        write.db, [revision.parent for revision in found if revision.parent]
    )
    passages = [revision.passage for revision in found]
    heads = annotations.heads(write.db, passages)
    hidden = documents.hidden_as(write.db, list(set(passages) - swapped))
    drafts = []
    for revision in found:
        head, parent = (
            heads[revision.passage].get(revision.layer),
            parents.get(revision.parent or ""),
        )
        if hidden.get(revision.passage) is Hidden.SPLIT_OR_JOINED:
            continue  # The work has been carried on, and lives in other passages now.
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

"""Tags the passages that a model has not seen yet."""

from collections import defaultdict
from itertools import islice
from pathlib import Path

from tlpdesk.i18n import _, ngettext
from tlpdesk.models.renaming import Rename
from tlpdesk.models.streaming import all_cores, tag_texts
from tlpdesk.progress import Progress, Update
from tlpdesk.project.change import Change
from tlpdesk.project.gate import Gate
from tlpdesk.store import reports

# Each batch is a write of its own, so that labelling never waits for the whole.
_BATCH = 5000


def tag_new(gate: Gate, file: Path, name: str, rename: Rename, progress: Progress) -> Change:
    """Store predictions under the model's `name`. Work orders repeat, and a text is tagged once."""
    places: dict[str, list[tuple[int, int]]] = defaultdict(list)
    with gate.database.read() as db:
        gate.standing(db).require_sight()
        for pk, start, text in reports.untagged(db, name):
            places[text].append((pk, start))
    if not places:
        return Change(notices=[_("There was nothing new to tag.")])
    pairs = zip(places.values(), map(rename, tag_texts(file, places, all_cores())), strict=True)
    count, done = sum(map(len, places.values())), 0
    while batch := list(islice(pairs, _BATCH)):
        with gate.write(None) as write:
            write.add_labels_of(guess for _own, guess in batch)
            encode = write.codec.encode
            write.predict(name, {pk: encode(guess, at) for own, guess in batch for pk, at in own})
        done += sum(len(own) for own, _guess in batch)
        progress(Update(done / count, _("Tagging")))
    words = ngettext("Tagged {n:,} passage.", "Tagged {n:,} passages.", count)
    return Change(tables={"predictions", "labels"}, notices=[words.format(n=count)])

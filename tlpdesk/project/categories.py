"""`Categories`: a project's sets of categories, and the classifier that fills in their blanks."""

from collections.abc import Callable, Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec.structs import replace

from tlpdesk.corpus.annotation import Annotation, State
from tlpdesk.corpus.categories import CLASSIFIER, by_set, set_of, value_of
from tlpdesk.corpus.passage import Passage
from tlpdesk.corpus.scheme import Kind
from tlpdesk.errors import UserError
from tlpdesk.formats.atomic import refuse_overwriting, replacing
from tlpdesk.formats.sheets import Cell, write_table
from tlpdesk.formats.table import column_key
from tlpdesk.i18n import _
from tlpdesk.progress import Progress, Update, silent
from tlpdesk.project import seeding
from tlpdesk.project.change import Change
from tlpdesk.project.gate import Gate
from tlpdesk.project.layouts import kept_layouts
from tlpdesk.reports.classification import Classification, Holders
from tlpdesk.reports.original import Original, columns_of
from tlpdesk.store import annotations, categories, rows
from tlpdesk.store.codec import to_json
from tlpdesk.store.database import Connection
from tlpdesk.vectors.spec import Spec, parse_spec

if TYPE_CHECKING:
    from tlpdesk.project.project import Project

WORDING = _("Words and their parts")
_MOST_LEARNT = 50_000
_BATCH = 20_000

# A passage, with its categories in one set.
Labelled = tuple[Passage, tuple[str, ...]]


class Categories:
    def __init__(self, project: "Project", gate: Gate) -> None:
        self._project, self._gate, self._read = project, gate, gate.database.read

    def sets(self) -> dict[str, list[str]]:
        return by_set(label.name for label in self._project.labels.of_kind(Kind.CATEGORY))

    def columns(self) -> list[str]:
        """Those that can be seeded from."""
        with self._read() as db:
            return seeding.column_names(db)

    def find_set(self, name: str | None) -> str:
        """With no name, the only one."""
        sets = list(self.sets())
        found = [own for own in sets if name is None or column_key(own) == column_key(name)]
        if name in sets or len(found) == 1:
            return name if name in sets else found[0]
        if not sets:
            raise UserError(
                _("There are no categories. Add some to the scheme, or take them from a column.")
            )
        raise UserError(_("Choose a set of categories: {names}.").format(names=", ".join(sets)))

    def seed(self, column: str) -> Change:
        """Make a set of the column's values, and give each passage that has one its category."""
        title = _("Take categories from {name}").format(name=column)
        with self._gate.write(title, decides=True) as write:
            seeding.seed(write, column)
        return write.change

    def labelled(self, latest: int | None = None) -> dict[str, list[Labelled]]:
        """For each set, the passages whose categories in it the user can see, the newest first. A
        finished passage with none counts only if it was saved since the set came into use."""
        with self._read() as db:
            ids = categories.latest_worked(db, self._gate.standing(db).view, latest)
        found: dict[str, list[Labelled]] = {}
        for passage in self._project.passages.get(ids)[::-1]:
            sets = by_set(passage.annotation.categories)
            for name in sets.keys() | (found if passage.state is State.DONE else ()):
                found.setdefault(name, []).append((passage, tuple(sets.get(name, ()))))
        return {name: own[::-1] for name, own in found.items()}

    def predicted(self) -> dict[int, dict[str, float]]:
        """By passage id, the classifier's categories with their confidences."""
        with self._read() as db:
            standing, codec = self._gate.standing(db), self._gate.codec(db)
            bodies = {} if standing.blind else categories.predicted(db)
        return {pk: codec.decode(body, 0).sureness() for pk, body in bodies.items()}

    def holders(self, name: str) -> dict[str, Holders]:
        found = {own: Holders([], {}) for own in self.sets().get(name, ())}
        labelled = self.labelled().get(name, [])
        for passage, own in sorted(labelled, key=lambda pair: pair[0].id):
            for category in own:
                found[category].labelled.append(passage.id)
        known = {passage.id for passage, _own in labelled}
        guesses = [
            (sure, id_, category)
            for id_, own in self.predicted().items()
            for category, sure in own.items()
            if category in found and id_ not in known
        ]
        for sure, id_, category in sorted(guesses):
            found[category].predicted[id_] = sure
        return found

    def result(self, name: str) -> Classification | None:
        """Of the set's last training, unless its categories have other names by now."""
        with self._read() as db:
            found = None if self._gate.standing(db).blind else last_training(db, name)
        return found if found and found.scores.keys() <= set(self.sets().get(name, ())) else None

    def train(
        self,
        name: str | None = None,
        representation: Spec | str | None = None,
        progress: Progress = silent,
    ) -> Classification:
        """Score a classifier, and store its predictions for the passages that lack the set.

        `representation` is one of Explore's, such as "skipgram" or a model's name.
        """
        from tlpdesk.reports.classifier import Classifier

        self._project.standing().require_deciding()
        name = self.find_set(name)
        spec = parse_spec(representation) if isinstance(representation, str) else representation
        with self._read() as db:
            last_revision = annotations.last_revision(db)
        labelled = self.labelled().get(name, [])
        learnt, truths = [p for p, _own in labelled[:_MOST_LEARNT]], [own for _p, own in labelled]
        model = Classifier(truths[:_MOST_LEARNT])
        if not model.has_choice or len({column_key(passage.text) for passage in learnt}) < 5:
            raise UserError(
                _(
                    "There is too little to learn “{name}” from. Label at least five different "
                    "passages, not all alike."
                ).format(name=name)
            )
        progress(Update(None, _("Reading the passages")))
        vectors_of = self._vectors(spec, learnt, progress)
        vectors = vectors_of(learnt)
        progress(Update(0.1, _("Scoring")))
        guesses = model.cross_validate(vectors, [passage.text for passage in learnt])
        model.fit(vectors)
        known = {passage.id: own for passage, own in labelled}
        ids = self._project.passages.ids()
        predicted: dict[int, dict[str, float]] = {}
        for start in range(0, len(ids), _BATCH):
            progress(Update(0.6 + 0.4 * start / len(ids), _("Filling in the blanks")))
            wanted = [id_ for id_ in ids[start : start + _BATCH] if id_ not in known]
            if blank := self._project.passages.get(wanted):
                found = model.predict(vectors_of(blank))
                predicted |= {p.id: own for p, own in zip(blank, found, strict=True) if own}
        title = spec.title if spec else WORDING
        scored = Classification.of(name, title, {p.id: known[p.id] for p in learnt}, guesses)
        scored = replace(scored, spec=spec, last_passage=max(ids), last_revision=last_revision)
        return self._store(replace(scored, filled=len(predicted)), predicted)

    def fill_new(self, progress: Progress = silent) -> list[str]:
        """Train again each set that was trained before the newest passages came, and say how it
        went."""
        with self._read() as db:
            trained = [own for name in self.sets() if (own := last_training(db, name))]
        newest, said = max(self._project.passages.ids(), default=0) if trained else 0, []
        for old in (own for own in trained if own.last_passage < newest):
            try:
                filled = self.train(old.set, old.spec, progress).filled
                words = _("Blanks filled in: {n:,}.").format(n=filled)
            except UserError as refusal:
                words = str(refusal)
            said.append(f"{old.set or _('Categories')}: {words}")
        return said

    def _vectors(
        self, spec: Spec | None, learnt: Sequence[Passage], progress: Progress
    ) -> Callable[[Sequence[Passage]], Any]:
        if spec is None:
            from tlpdesk.reports.classifier import wording_vectors

            embed = wording_vectors([passage.text for passage in learnt])
            return lambda passages: embed([passage.text for passage in passages])
        explore = self._project.explore
        explore.progress = progress
        matrix = explore.passage_rows(spec)
        places = {piece.id: at for at, piece in enumerate(explore.texts().pieces)}
        return lambda own: matrix[[places[p.id] for p in own]]

    def _store(self, result: Classification, new: dict[int, dict[str, float]]) -> Classification:
        with self._gate.write(None, decides=True) as write:
            codec, bodies = write.codec, dict[int, str | None]()
            old = categories.predicted(write.db)
            for pk in old.keys() | new.keys():
                others = codec.decode(old.get(pk), 0).sureness().items()
                own = {name: sure for name, sure in others if set_of(name) != result.set}
                own |= {n: s for n, s in new.get(pk, {}).items() if (Kind.CATEGORY, n) in codec.ids}
                guess = Annotation(categories=tuple(own), confidences=tuple(own.values()))
                bodies[pk] = codec.encode(guess, 0) if own else None
            write.predict(CLASSIFIER, bodies)
            write.set(_setting(result.set), to_json(result))
        return result

    def export(self, path: str | PathLike[str], name: str | None = None) -> None:
        """Write each passage with its metadata, and its categories in one set: given, or else
        predicted. The suffix chooses XLSX, JSONL or CSV."""
        target, name = Path(path), self.find_set(name)
        refuse_overwriting(target, self._project.location.files)
        if target.suffix.lower() not in (".jsonl", ".json"):
            write_table(target, name or _("Categories"), self._table(name))
            return
        with replacing(target) as out:
            for passage, own, sure in self._filled(name):
                line = {"id": passage.document, "text": passage.text, "categories": own}
                guessed = {"confidences": sure, "model": CLASSIFIER} if sure else {}
                out.write(msgspec.json.encode({**line, **guessed}) + b"\n")

    def _filled(self, name: str) -> Iterator[tuple[Passage, Sequence[str], list[float]]]:
        known = {passage.id: own for passage, own in self.labelled().get(name, [])}
        predicted = self.predicted()
        for passage in self._project.passages:
            guess = {n: s for n, s in predicted.get(passage.id, {}).items() if set_of(n) == name}
            if passage.id in known:
                yield passage, known[passage.id], []
            else:
                yield passage, list(guess), list(guess.values())

    def _table(self, name: str) -> Iterator[Sequence[Cell]]:
        filled = list(self._filled(name))
        documents = [(str(passage.document), passage.text) for passage, _own, _sure in filled]
        metas = columns_of([passage.meta for passage, _own, _sure in filled])
        table = Original(kept_layouts(self._gate), documents, metas)
        title = _("{name} (filled)").format(name=name or _("Category"))
        table.add(title, ["; ".join(map(value_of, own)) for _passage, own, _sure in filled])
        table.add(_("Confidence"), [min(sure, default=None) for _passage, _own, sure in filled])
        return table.rows()


def last_training(db: Connection, name: str) -> Classification | None:
    stored = rows.get_setting(db, _setting(name))
    return msgspec.json.decode(stored, type=Classification) if stored else None


def _setting(name: str) -> str:
    return f"classification {name}"

"""A project's split, its training runs, and the models that it has chosen."""

import hashlib
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, tee
from os import PathLike
from pathlib import Path

import msgspec
from msgspec.structs import replace

from tlpdesk import userdata
from tlpdesk.corpus.annotation import Range, State
from tlpdesk.corpus.passage import Passage, Query
from tlpdesk.corpus.scheme import Kind as LabelKind
from tlpdesk.errors import UserError, file_errors
from tlpdesk.formats.atomic import refuse_overwriting, replacing
from tlpdesk.i18n import _, ngettext
from tlpdesk.models.renaming import Rename, renamer, with_names
from tlpdesk.models.run import CurvePoint, Details, Outcome, Run
from tlpdesk.models.split import Side, extend_split, split_key
from tlpdesk.models.streaming import tag_texts
from tlpdesk.models.trial import Sample, learning_curve, try_model
from tlpdesk.progress import Progress, Update, silent
from tlpdesk.project.change import Change
from tlpdesk.project.gate import Gate
from tlpdesk.project.terms import Terms
from tlpdesk.store import passages, rows, team
from tlpdesk.store.codec import to_json
from tlpdesk.store.database import new_id
from tlpdesk.store.passages import CORPUS
from tlpdesk.taggers.base import Settings
from tlpdesk.taggers.model import Model, load
from tlpdesk.taggers.registry import find_kind
from tlpdesk.text.words import Cutter, plain_words

MODEL_SUFFIX = ".tlpmodel"
# A chosen model up to this size is kept inside the project, and so travels with it.
_TRAVELLING_BYTES = 32 * 1024**2
_DEFAULTS = Settings()


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=10).hexdigest()


def role_setting(segments: bool) -> str:
    return "segmenter" if segments else "tagger"


class Models:
    """Iterate it to read the runs, newest first."""

    def __init__(self, gate: Gate, terms: Terms) -> None:
        self._gate = gate
        self._read = gate.database.read
        self._terms = terms
        self._home = _digest(gate.database.location.address)
        self._cutter: tuple[str | None, Cutter] = None, plain_words

    def __iter__(self) -> Iterator[Run]:
        with self._read() as db:
            found = [msgspec.json.decode(r["summary"], type=Run) for r in rows.all_rows(db, "runs")]
            now = self._gate.codec(db).names
        return iter(sorted((with_names(run, now) for run in found), key=lambda run: -run.number))

    def samples(self, *, words: bool = False) -> list[Sample]:
        """The corpus: the finished passages or, with `words`, those whose words were corrected."""
        with self._read() as db:
            codec = self._gate.codec(db)
            hidden = (
                set(team.share_of(db, None, unfinished=True))
                if self._gate.standing(db).blind
                else ()
            )
            found = [
                Sample(
                    row.text,
                    codec.decode(row.body, row.start),
                    row.pk,
                    msgspec.json.decode(row.meta),
                )
                for row in passages.corpus_rows(db, words=words)
                if row.pk not in hidden
            ]
        return [sample for sample in found if sample.annotation.words] if words else found

    def split(self, *, words: bool = False, keep: bool = True) -> dict[Side, list[Sample]]:
        """With `keep`, the passages that are new to the split are stored, and never move again."""
        samples = self.samples(words=words)
        with self._read() as db:
            placed = {row["key"]: Side(row["side"]) for row in rows.all_rows(db, "split")}
        new = extend_split(samples, placed)
        if keep and new:
            with self._gate.write(None) as write:
                since = rows.get_rows(write.db, "split", list(new))
                new |= {key: Side(row["side"]) for key, row in since.items()}
                write.put("split", {k: {"key": k, "side": side.value} for k, side in new.items()})
        placed |= new
        sides: dict[Side, list[Sample]] = {side: [] for side in Side}
        for sample in samples:
            sides[placed[split_key(sample.text)]].append(sample)
        return sides

    def train(
        self,
        kind: str = "crf",
        settings: Settings = _DEFAULTS,
        progress: Progress = silent,
        *,
        refit: bool = False,
        extra: Sequence[Sample] = (),
    ) -> Run:
        """Train on the split, score on its test side, and keep the run.

        With `refit` the kept model then learns from every side. `extra` passages from outside the
        project are split in the same way.
        """
        found = find_kind(kind)
        with self._read() as db:
            self._gate.standing(db).require_sight()
            codec = self._gate.codec(db)
        sides = self.split(words=found.segments)
        if refit:
            # A model that is to suggest must not have learnt what an annotator has still to do.
            with self._read() as db:
                blind = set(team.share_of(db, None, unfinished=True))
            sides = {
                side: [s for s in own if s.passage not in blind] for side, own in sides.items()
            }
        placed = {split_key(sample.text): side for side in Side for sample in sides[side] if extra}
        placed |= extend_split(extra, placed)
        for sample in extra:
            sides[placed[split_key(sample.text)]].append(sample)
        pins = self.pinned()
        pinned = [sample for side in Side for sample in sides[side] if sample.passage in pins]
        lexicon = self._terms.lexicon()
        label_ids, relation_ids = (
            {name: id_ for (of, name), id_ in codec.ids.items() if of is wanted}
            for wanted in (LabelKind.SPAN, LabelKind.RELATION)
        )
        model, run, details = try_model(
            found,
            sides,
            pinned,
            lexicon,
            settings if found.takes_vectors else replace(settings, vectors=None),
            progress,
            label_ids=label_ids,
            relation_ids=relation_ids,
            scheme=codec.labels,
            refit=refit,
        )
        run = replace(run, id=new_id(), home=self._home)
        model.save(self._own_file(run))
        with self._gate.write(None) as write:
            number = int(rows.get_setting(write.db, "runs") or 0) + 1
            write.set("runs", str(number))
            run = replace(run, number=number, size=self._own_file(run).stat().st_size)
            write.put("runs", {run.id: {"id": run.id, "summary": to_json(run)}})
            rows.put_run_file(write.db, run.id, "details", msgspec.json.encode(details))
            learnt: dict[str, list[Range]] = defaultdict(list)
            held_back = {outcome.passage for outcome in details.outcomes if not run.refitted}
            pks = [s.passage for own in sides.values() for s in own if s.passage not in held_back]
            for row in passages.get_passages(write.db, CORPUS, pks):
                learnt[row.document].append((row.start, row.end))
            rows.put_run_file(write.db, run.id, "learnt", msgspec.json.encode(learnt))
        return run

    def details(self, run: Run) -> Details:
        with self._read() as db:
            stored = rows.get_run_file(db, run.id, "details")
            rename = renamer(run, self._gate.codec(db).names)
        found = (
            msgspec.json.decode(stored, type=Details) if stored else Details([], [], frozenset())
        )

        def renamed(old: Outcome) -> Outcome:
            gold, predicted, related = map(rename, (old.gold, old.predicted, old.related))
            return replace(old, gold=gold, predicted=predicted, related=related)

        return Details([*map(renamed, found.outcomes)], [*map(renamed, found.checks)], found.seen)

    def learnt(self, run: Run) -> dict[str, list[Range]]:
        """The stretches of each document whose labels the run's model has seen."""
        with self._read() as db:
            stored = rows.get_run_file(db, run.id, "learnt")
        return msgspec.json.decode(stored or b"{}", type=dict[str, list[Range]])

    def learning_curve(self, progress: Progress = silent) -> list[CurvePoint]:
        points = learning_curve(self.split(), self._terms.lexicon(), progress)
        with self._gate.write(None) as write:
            write.set("curve", to_json(points))
        return points

    def last_curve(self) -> list[CurvePoint]:
        with self._read() as db:
            return msgspec.json.decode(rows.get_setting(db, "curve") or "[]", type=list[CurvePoint])

    def pinned(self) -> set[int]:
        """The ids of the passages that every new model must get right."""
        with self._read() as db:
            return set(msgspec.json.decode(rows.get_setting(db, "pinned") or "[]"))

    def pin(self, passage: Passage, pinned: bool = True) -> Change:
        if pinned and passage.state is not State.DONE:
            raise UserError(_("Finish the passage first: its labels are what a model must find."))
        with self._gate.write(_("Pin a check") if pinned else _("Unpin a check")) as write:
            ids = set(msgspec.json.decode(rows.get_setting(write.db, "pinned") or "[]"))
            ids = ids | {passage.id} if pinned else ids - {passage.id}
            write.set("pinned", to_json(sorted(ids)))
        return write.change

    def chosen(self, *, segments: bool = False) -> Run | None:
        """The run whose model suggests or, with `segments`, the one that replaces plain jieba."""
        with self._read() as db:
            id_ = rows.get_setting(db, role_setting(segments))
            row = rows.get_rows(db, "runs", [id_]).get(id_) if id_ else None
        return msgspec.json.decode(row["summary"], type=Run) if row else None

    def choose(self, run: Run) -> Change:
        small = self.file(run).read_bytes() if run.size <= _TRAVELLING_BYTES else None
        if small:
            load(self.file(run))  # A damaged file must not get into the project.
        return self._choose(run.segments, run.id, small)

    def adopt(self, run: Run) -> bool:
        """Choose a fresh run, unless it is a segmenter that has not shown itself as good as
        jieba."""
        if run.segments and not (run.baseline and (run.score.f1 or 0) >= (run.baseline.f1 or 0)):
            return False
        self.choose(run)
        return True

    def choose_none(self, *, segments: bool = False) -> Change:
        return self._choose(segments, None, None)

    def _choose(self, segments: bool, id_: str | None, content: bytes | None) -> Change:
        previous = self.chosen(segments=segments)
        if previous and previous.size <= _TRAVELLING_BYTES:
            with suppress(UserError):
                self.file(previous)  # It stays on this PC when it leaves the project.
        with self._gate.write(None) as write:
            self._gate.standing(write.db).require_sight()
            if previous:
                rows.put_run_file(write.db, previous.id, "model", None)
            if id_:
                rows.put_run_file(write.db, id_, "model", content)
            write.set(role_setting(segments), id_)
        return write.change

    def delete(self, run: Run) -> Change:
        """This cannot be undone, since it frees the model's file."""
        with self._gate.write(None) as write:
            self._gate.standing(write.db).require_sight()
            role = role_setting(run.segments)
            if rows.get_setting(write.db, role) == run.id:
                write.set(role, None)
            for name in ("model", "details", "learnt"):
                rows.put_run_file(write.db, run.id, name, None)
            write.put("runs", {run.id: None})
        # A copy of the project shares the original's file, and leaves it alone.
        with file_errors(self._own_file(run)):
            if run.home == self._home:
                self._own_file(run).unlink(missing_ok=True)
        return write.change

    def _own_file(self, run: Run) -> Path:
        # The id comes from a project file, which anyone may have written.
        return userdata.folder() / "models" / f"{_digest(run.id)}{MODEL_SUFFIX}"

    def file(self, run: Run) -> Path:
        """The run's model file on this PC."""
        path = self._own_file(run)
        if not path.exists():
            with self._read() as db:
                content = rows.get_run_file(db, run.id, "model")
            if content is None:
                raise UserError(
                    _("The model of {run} is not on this PC. Train it again here.").format(
                        run=run.title
                    )
                )
            with replacing(path) as out:
                out.write(content)
        return path

    def load(self, run: Run) -> Model:
        return load(self.file(run))

    def save(self, run: Run, path: str | PathLike[str]) -> None:
        """Copy the model to a file that `tlpdesk tag` can use anywhere."""
        refuse_overwriting(Path(path), self._gate.database.location.files)
        with self.file(run).open("rb") as source, replacing(Path(path)) as out:
            shutil.copyfileobj(source, out)

    def renamer(self, run: Run) -> Rename:
        """Gives a model's annotation the names that its labels and relation types have now, and
        drops the relations whose ends the scheme does not allow."""
        with self._read() as db:
            codec = self._gate.codec(db)
        return renamer(run, codec.names, codec.labels)

    def base_cutter(self) -> Cutter:
        """The chosen segmenter, or else plain jieba."""
        with self._read() as db:
            id_ = rows.get_setting(db, role_setting(True))
            if id_ != self._cutter[0]:
                stored = rows.get_run_file(db, id_, "model") if id_ else None
                self._cutter = id_, plain_words
                # One that cannot be read must not lock anyone out of their text.
                with suppress(UserError):
                    self._cutter = id_, _cutter(load(stored)) if stored else plain_words
        return self._cutter[1]

    def tag_project(self, run: Run, progress: Progress = silent, *, workers: int = 1) -> Change:
        """Store the model's predictions for every passage, outside the corpus."""
        rename = self.renamer(run)
        with self._read() as db:
            self._gate.standing(db).require_sight()
            codec = self._gate.codec(db)
            count = passages.tally(db, CORPUS, codec).passages
            ahead, behind = tee(passages.matching_rows(db, CORPUS, Query(), codec))
            found = tag_texts(self.file(run), (row.text for row in ahead), workers)
            pairs = zip(behind, found, strict=True)
            done = 0
            # Each batch is a write of its own, so that labelling never waits for the whole.
            while batch := list(islice(pairs, 5000)):
                bodies = {row.pk: codec.encode(rename(guess), row.start) for row, guess in batch}
                with self._gate.write(None) as write:
                    write.predict(run.name, dict(bodies))
                done += len(batch)
                progress(Update(done / count))
        tagged = ngettext(
            "Tagged {n:,} passage with {run}.", "Tagged {n:,} passages with {run}.", done
        )
        return Change(tables={"predictions"}, notices=[tagged.format(n=done, run=run.title)])


def _cutter(model: Model) -> Cutter:
    def cut(text: str) -> Sequence[Range]:
        return model.tag([text])[0].words or ()

    return cut

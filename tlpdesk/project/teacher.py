"""Keeps a live learner in step with a project, and keeps it between one opening and the next."""

import hashlib
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import metadata
from pathlib import Path

import msgspec
from msgspec import Struct

from tlpdesk import userdata
from tlpdesk.corpus.annotation import Example, Span
from tlpdesk.errors import UserError
from tlpdesk.formats.atomic import replacing
from tlpdesk.project.project import Project
from tlpdesk.suggest.encoding import Encoder
from tlpdesk.suggest.learner import Learner, digest

# More changes at once than this are no one annotator's last few passages, and are read in bulk.
_AT_ONCE = 12
_BULK = 200
# Rounds of practice before the first answer after a bulk, since that answer stays on the screen.
_HEAD_START = 30
# It is stored again once this many passages, or this share of them, have changed.
_STORE_AFTER, _STORE_SHARE = 25, 0.02
_SEAL = 4


class _Kept(Struct):
    version: int
    landmark: tuple[int, str]
    names: dict[str, str]
    learner: bytes


class Teacher:
    """`evidence` gives a model's spans for a passage that is about to be learnt, and `heard` is
    told of each passage that has changed, with its lesson if it has one."""

    def __init__(
        self,
        project: Project,
        encoder: Encoder | None,
        evidence: Callable[[int], Sequence[Span]],
        heard: Callable[[int, Example | None], object],
    ) -> None:
        self._project, self._source = project, project.suggestions
        self._evidence, self._heard = evidence, heard
        self._file = _file_for(project, encoder)
        self._lexicon: object = None
        self._unstored = 0
        self._backlog: list[int] = []
        self._is_behind = False
        self._version, self._names = project.version, self._source.label_names()
        self.learner = self._restore(encoder) or self._start(encoder)

    def _restore(self, encoder: Encoder | None) -> Learner | None:
        with suppress(OSError, ValueError, msgspec.DecodeError):
            kept = msgspec.msgpack.decode(_unsealed(self._file.read_bytes()), type=_Kept)
            same_history = self._source.landmark(kept.landmark[0]) == kept.landmark
            if same_history and kept.version <= self._version:
                learner = Learner.load(kept.learner, encoder)
                self._version, self._names = kept.version, kept.names
                return learner
        return None

    def _start(self, encoder: Encoder | None) -> Learner:
        self._backlog, self._is_behind = self._source.finished(), True
        return Learner(encoder)

    def catch_up(self, asked: Sequence[int] = ()) -> int:
        """Take in what has changed, and give how many passages have. Of a bulk change only the
        newest part is read now, with the passages about to be `asked` about."""
        self._version, touched = self._project.passages.touched_since(self._version)
        self._follow_scheme()
        if (lexicon := self._project.terms.lexicon()) is not self._lexicon:
            self.learner.set_lexicon(lexicon)
            self._lexicon = lexicon
        if len(touched) > _AT_ONCE:
            self._queue(touched)
        else:
            self._teach(touched, in_bulk=False)
        if self._backlog:
            self._teach([*asked, *self._next_bulk()], in_bulk=True)
            for _round in range(_HEAD_START if self._is_behind else 0):
                self.learner.practise()
        self._is_behind = False
        return len(touched)

    def work(self) -> bool:
        """A few milliseconds of what is left to do. False if nothing is."""
        if self._backlog:
            self._teach(self._next_bulk(), in_bulk=True)
            return True
        if self.learner.practise():
            return True
        if self._unstored >= max(_STORE_AFTER, _STORE_SHARE * len(self.learner.keys())):
            self._unstored = 0
            kept = _Kept(self._version, self._source.landmark(), self._names, self.learner.dump())
            with suppress(UserError), replacing(self._file) as out:  # It only saves time.
                out.write(_seal(content := msgspec.msgpack.encode(kept)) + content)
        return False

    def _follow_scheme(self) -> None:
        names = self._source.label_names()
        if not self._names.items() <= names.items() or self._restored(names):
            self.learner.rename({old: names.get(id_) for id_, old in self._names.items()})
            # Undoing a merge or a deletion brings back spans that only the project still knows.
            self._queue(None)
        self._names = names

    def _restored(self, names: dict[str, str]) -> bool:
        return bool(names.keys() - self._names.keys() and self.learner.keys())

    def _queue(self, touched: Sequence[int] | None) -> None:
        relevant = self.learner.keys() | set(self._source.finished())
        wanted = relevant if touched is None else relevant.intersection(touched)
        self._backlog, self._is_behind = sorted(wanted.union(self._backlog)), True

    def _next_bulk(self) -> list[int]:
        bulk = self._backlog[-_BULK:]
        del self._backlog[-_BULK:]
        return bulk

    def _teach(self, ids: Sequence[int], *, in_bulk: bool) -> None:
        learner, lessons = self.learner, self._source.lessons(ids) if ids else {}
        new = {id_: own for id_, own in lessons.items() if learner.digest(id_) != digest(own)}
        gone = [id_ for id_ in ids if id_ not in lessons and id_ in learner.keys()]  # noqa: SIM118
        for id_ in gone:
            learner.forget(id_)
        if in_bulk:
            learner.load_many(new.items())
        else:
            for id_, lesson in new.items():
                learner.learn(id_, lesson, self._evidence(id_))
        self._unstored += len(new) + len(gone)
        for id_ in ids:
            self._heard(id_, lessons.get(id_))


def _seal(content: bytes) -> bytes:
    """The compiled loops check no index, so no damaged or outdated state may reach them."""
    return zlib.crc32(content, zlib.crc32(metadata.version("tlpdesk").encode())).to_bytes(_SEAL)


def _unsealed(stored: bytes) -> bytes:
    if stored[:_SEAL] != _seal(content := stored[_SEAL:]):
        raise ValueError("the file is damaged, or of another release")
    return content


def _file_for(project: Project, encoder: Encoder | None) -> Path:
    person = project.standing().person
    whose = project.location.address, person.layer, encoder.base if encoder else ""
    name = hashlib.blake2b(repr(whose).encode(), digest_size=10).hexdigest()
    return userdata.folder() / "cache" / "learners" / name

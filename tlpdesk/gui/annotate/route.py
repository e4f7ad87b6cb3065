"""Which passage comes next: the next that needs work, the most useful, or the next of a list."""

from collections.abc import Sequence

from tlpdesk.corpus.annotation import State
from tlpdesk.gui.desk import Desk

_REMEMBERED = 500


class Route:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._trail: list[int] = []
        self.listed: Sequence[int] = ()
        self.position = 0
        # The passages that were come to as the most useful.
        self.picked: set[int] = set()

    @property
    def is_useful(self) -> bool:
        return self._desk.preferences.useful_first and not self.listed

    def follow(self, listed: Sequence[int] | None, start: int = 0) -> None:
        self.listed = listed or ()
        self.position = self.listed.index(start) if start in self.listed else 0

    def arrive(self, id_: int, left: int | None) -> None:
        """`left` is the passage that `back` should return to."""
        if left and left != id_:
            self._trail = [*self._trail[-_REMEMBERED:], left]
        near = range(max(0, self.position - 8), min(len(self.listed), self.position + 9))
        self.position = next((at for at in near if self.listed[at] == id_), self.position)

    def back(self) -> int | None:
        return self._trail.pop() if self._trail else None

    def ahead(self, id_: int | None, count: int) -> list[int]:
        if self.listed:
            return list(self.listed[self.position + 1 : self.position + 1 + count])
        unsaved = self._desk.unsaved
        closed = {pk for pk, new in unsaved.items() if new.state in (State.DONE, State.SKIPPED)}
        if useful := self._desk.suggestions.useful if self.is_useful else []:
            still_open = (
                p for p in self._desk.passages(useful) if p.state in (State.TODO, State.DRAFT)
            )
            if found := [passage.id for passage in still_open if passage.id != id_][:count]:
                return found
        found = self._desk.project.passages.open_after(id_, count + len(unsaved))
        return [pk for pk in found if pk not in closed][:count]

    def advance(self, id_: int) -> list[int]:
        """The passage to go on to, if there is one."""
        found = self.ahead(id_, 1)
        if self.is_useful:
            self.picked.update(set(found).intersection(self._desk.suggestions.useful))
        return found

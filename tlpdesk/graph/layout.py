"""Places a picture's nodes and captions so that none overlap, and those in place stay there."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Pair = tuple[float, float]
# Points, or boxes as a centre and half a size, or lines as a middle and half a vector.
Array = NDArray[np.float64]

_NODE_GAP, _CAPTION_GAP = 7.0, 2.0
_LONGEST_STEP = 230.0
_BEND = 30.0
_DETOURS = np.array([0.0, 50, -50, 100, -100, 160, -160])
# Where along a line's visible stretch its caption may go, counted from its busier end.
_ALONG = np.array([0.6, 0.5, 0.7, 0.4, 0.8, 0.3, 0.88, 0.2, 0.12])
# What each flaw costs, in pixels away from the wanted place. Judged by eye on the samples.
_CAPTION_HIT, _THROUGH_NODE, _THROUGH_CAPTION, _CROSSING = 900, 400, 70, 45
_GRID = np.stack(np.meshgrid(np.arange(-24, 25), np.arange(-24, 25)), -1).reshape(-1, 2) * 16.0
_TRIED = 900


@dataclass(frozen=True)
class Link:
    """Links of one `group` are kept together."""

    head: str
    tail: str
    caption: Pair
    group: str = ""


@dataclass(frozen=True)
class Route:
    """A quadratic curve through `control`. A caption that has no room is None."""

    control: Pair
    caption: Pair | None


def _joined(*parts: Array) -> Array:
    return np.concatenate(np.broadcast_arrays(*parts), -1)


def _overlaps(some: Array, others: Array) -> NDArray[np.bool_]:
    a, b = some[:, None], others[None]
    across = abs(a[..., 0] - b[..., 0]) < a[..., 2] + b[..., 2]
    return across & (abs(a[..., 1] - b[..., 1]) < a[..., 3] + b[..., 3])


def _cross(a: Array, b: Array) -> Array:
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def _cuts(lines: Array, boxes: Array) -> NDArray[np.bool_]:
    line, box = lines[:, None], boxes[None]
    reach = box[..., 2] * abs(line[..., 3]) + box[..., 3] * abs(line[..., 2])
    near = _overlaps(_joined(lines[:, :2], abs(lines[:, 2:])), boxes)
    return near & (abs(_cross(line[..., 2:], box[..., :2] - line[..., :2])) < reach)


def _crossings(some: Array, others: Array) -> NDArray[np.bool_]:
    a, b = some[:, None], others[None]
    apart, turn = b[..., :2] - a[..., :2], abs(_cross(a[..., 2:], b[..., 2:])) * 0.98
    return (abs(_cross(apart, a[..., 2:])) < turn) & (abs(_cross(apart, b[..., 2:])) < turn)


def _line(start: Array, end: Array) -> Array:
    return _joined((start + end) / 2, (end - start) / 2)


def _visible(start: Array, end: Array, along: Array | float) -> Array:
    """The share of the way between two boxes' centres that lies `along` what shows of it."""
    span = np.maximum(abs(end[..., :2] - start[..., :2]), 1e-6)
    first, last = (start[..., 2:] / span).min(-1), 1 - (end[..., 2:] / span).min(-1)
    return np.asarray(first + (last - first) * along)[..., None]


def _seeds(keys: Sequence[str], links: Sequence[Link], room: Pair) -> dict[str, Array]:
    """The picture's broad shape, stretched to the room."""
    import networkx as nx

    graph = nx.Graph()
    graph.add_edges_from((link.head, link.tail) for link in sorted(links, key=lambda k: k.group))
    graph.add_nodes_from(keys)
    if len(graph) < 3:
        return {key: np.array([(at - 0.5) * _LONGEST_STEP, 0]) for at, key in enumerate(graph)}
    for a, b, data in graph.edges(data=True):
        data["weight"] = 1 + 0.12 * (min(graph.degree[a], graph.degree[b], 8) - 1)
    near = dict(nx.shortest_path_length(graph, weight="weight"))
    far = min(4, max(max(own.values()) for own in near.values()) + 1)
    distances = {a: {b: near[a].get(b, far) for b in graph} for a in graph}
    start = nx.circular_layout(list(nx.dfs_preorder_nodes(graph)))
    found = nx.kamada_kawai_layout(graph, distances, start)
    points = np.array([found[key] for key in graph])
    # The longer way runs across, as the screen does.
    points = (points - points.mean(0)) @ np.linalg.svd(points - points.mean(0))[2].T
    points -= (points.max(0) + points.min(0)) / 2
    at = dict(zip(graph, points, strict=True))
    step = np.median([float(np.linalg.norm(at[a] - at[b])) for a, b in graph.edges] or [1.0])
    most = np.array([1.25, 0.9]) * _LONGEST_STEP / step
    scale = np.minimum(
        (np.array(room) - (130, 70)) / np.maximum(np.ptp(points, axis=0), 1e-6), most
    )
    return {key: point * scale for key, point in at.items()}


class _Sheet:
    """What has been placed so far."""

    def __init__(self, sizes: Mapping[str, Pair], links: Sequence[Link]) -> None:
        self._halves = {key: np.array(size) / 2 + _NODE_GAP for key, size in sizes.items()}
        self.links: dict[str, dict[str, Link]] = {key: {} for key in sizes}
        for link in reversed(links):
            self.links[link.head][link.tail] = self.links[link.tail][link.head] = link
        self.placed: dict[str, int] = {}
        self.boxes, self._captions, self._lines = (np.empty((0, 4)) for _kind in range(3))

    def _own(self, key: str, boxes: Array) -> list[tuple[int, Array, Array]]:
        """For each neighbour in place: its index, and the line and caption for each box."""
        found = []
        for other, link in self.links[key].items():
            if (at := self.placed.get(other)) is not None:
                there, busier = self.boxes[at], len(self.links[other]) >= len(self.links[key])
                share = _visible(there, boxes, _ALONG[0] if busier else 1 - _ALONG[0])
                middle = there[:2] + (boxes[:, :2] - there[:2]) * share
                caption = _joined(middle, np.array(link.caption) / 2 + _CAPTION_GAP)
                found.append((at, _line(there[:2], boxes[:, :2]), caption))
        return found

    def is_free(self, key: str, point: Pair) -> bool:
        box = _joined(np.array([point]), self._halves[key] - 2 * _NODE_GAP)
        return not _overlaps(box, self.boxes).any()

    def put(self, key: str, point: Array) -> None:
        box = _joined(point[None], self._halves[key])
        for _at, line, caption in self._own(key, box):
            self._lines = np.append(self._lines, line, 0)
            self._captions = np.append(self._captions, caption, 0)
        self.placed[key] = len(self.boxes)
        self.boxes = np.append(self.boxes, box, 0)

    def put_near(self, key: str, wanted: Array, room: Array) -> None:
        spread, boxes = 1.0, np.empty((0, 4))
        while len(boxes) < _TRIED // 4:
            boxes = _joined(wanted + _GRID * spread, self._halves[key])
            boxes, spread = boxes[~_overlaps(boxes, self.boxes).any(1)], spread * 1.5
        beyond = np.maximum(0, abs(boxes[:, :2] - room[:2]) + boxes[:, 2:] - room[2:]).sum(1)
        cost = np.linalg.norm(boxes[:, :2] - wanted, axis=1) + np.minimum(2 * beyond, 150)
        best = np.argsort(cost, kind="stable")[:_TRIED]
        boxes, cost = boxes[best], cost[best]
        cost += _CAPTION_HIT * _overlaps(boxes, self._captions).sum(1)
        cost += _THROUGH_NODE * _cuts(self._lines, boxes).sum(0)
        for at, lines, captions in self._own(key, boxes):
            # Its own end needs room for the arrow too.
            tight = (abs(captions[:, :2] - boxes[:, :2]) < captions[:, 2:] + boxes[:, 2:] + 10).all(
                1
            )
            hits = _overlaps(captions, np.append(self.boxes, self._captions, 0)).sum(1)
            cost += _CAPTION_HIT * (hits + tight)
            cost += _THROUGH_NODE * _cuts(lines, np.delete(self.boxes, at, 0)).sum(1)
            cuts = _cuts(lines, self._captions).sum(1) + _cuts(self._lines, captions).sum(0)
            cost += _THROUGH_CAPTION * cuts + _CROSSING * _crossings(lines, self._lines).sum(1)
        self.put(key, boxes[cost.argmin(), :2])


def arrange(
    sizes: Mapping[str, Pair], links: Sequence[Link], fixed: Mapping[str, Pair], room: Pair
) -> dict[str, Pair]:
    """Each node's centre. The `fixed` stay, unless an earlier one of them is in the way."""
    sheet, kept = _Sheet(sizes, links), {key: fixed[key] for key in fixed if key in sizes}
    points = np.array(list(kept.values()) or [(0.0, 0.0)])
    middle = (points.max(0) + points.min(0)) / 2
    frame = np.append(middle, np.array(room) / 2)
    wanted = {key: np.array(point) for key, point in kept.items()}
    if len(kept) <= len(sizes) // 5:
        wanted = {key: at + middle for key, at in _seeds(list(sizes), links, room).items()} | wanted
    for key, point in kept.items():
        if sheet.is_free(key, point):
            sheet.put(key, wanted[key])
    while waiting := [key for key in sizes if key not in sheet.placed]:
        key = max(
            waiting,
            key=lambda k: (any(n in sheet.placed for n in sheet.links[k]), len(sheet.links[k])),
        )
        if key not in wanted:
            beside = [sheet.placed[other] for other in sheet.links[key] if other in sheet.placed]
            wanted[key] = sheet.boxes[beside, :2].mean(0) if beside else middle
        sheet.put_near(key, wanted[key], frame)
    return {key: tuple(sheet.boxes[at, :2].tolist()) for key, at in sheet.placed.items()}


def _curve(start: Array, control: Array, end: Array, t: Array) -> Array:
    return (1 - t) ** 2 * start[:2] + 2 * t * (1 - t) * control + t**2 * end[:2]


def _clear(start: Array, end: Array, controls: Array, boxes: Array) -> Array:
    """The first control point whose curve passes behind the fewest boxes."""
    points = _curve(start, controls[:, None], end, np.linspace(0, 1, 5)[:, None])
    pieces = _line(points[:, :-1], points[:, 1:]).reshape(-1, 4)
    return np.asarray(controls[_cuts(pieces, boxes).reshape(len(controls), -1).sum(1).argmin()])


def route(
    places: Mapping[str, Pair], sizes: Mapping[str, Pair], links: Sequence[Link]
) -> list[Route]:
    """Links bend around nodes, and away from their twins. Earlier captions choose first."""
    if not links:
        return []
    box = {
        key: np.append(at, np.array(sizes[key]) / 2 + _CAPTION_GAP) for key, at in places.items()
    }
    taken = np.array(list(box.values()))
    lines = np.array([_line(box[link.head][:2], box[link.tail][:2]) for link in links])
    busy = Counter(end for link in links for end in (link.head, link.tail))
    twins: dict[frozenset[str], list[int]] = defaultdict(list)
    for at, link in enumerate(links):
        twins[frozenset((link.head, link.tail))].append(at)
    routes = []
    for at, link in enumerate(links):
        start, end = (
            box[key] for key in sorted((link.head, link.tail), key=lambda k: (-busy[k], k))
        )
        own, way = twins[frozenset((link.head, link.tail))], end[:2] - start[:2]
        side = np.array([-way[1], way[0]]) / (np.linalg.norm(way) or 1)
        bends = _DETOURS + 2 * _BEND * (own.index(at) - (len(own) - 1) / 2)
        others = [box[key] for key in box if key not in (link.head, link.tail)]
        control = _clear(
            start, end, start[:2] + way / 2 + side * bends[:, None], np.reshape(others, (-1, 4))
        )
        t, half = _visible(start, end, _ALONG), np.array(link.caption) / 2 + _CAPTION_GAP / 2
        on = _curve(start, control, end, t)
        # Failing a place on the line, one that just touches it will do.
        aside = side * 0.8 * (abs(side) @ half)
        options = _joined(np.concatenate([on, on + aside, on - aside]), half)
        cost = np.arange(len(options)) + 6 * _cuts(np.delete(lines, own, 0), options).sum(0)
        free = np.flatnonzero(~_overlaps(options, taken).any(1))
        best = options[free[cost[free].argmin()]] if len(free) else None
        taken = taken if best is None else np.append(taken, best[None], 0)
        routes.append(
            Route(tuple(control.tolist()), None if best is None else tuple(best[:2].tolist()))
        )
    return routes

"""Paints a map's dots and places its labels, in pixels and without any widget."""

from collections.abc import Iterable, Iterator
from functools import cache, reduce
from operator import or_

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRect, QSize
from PySide6.QtGui import QImage

Indices = NDArray[np.intp]
Pixels = NDArray[np.float32]
Argb = NDArray[np.uint32]

_LABELLED_SHARE = 0.11  # of the picture; more labels would hide the dots
_CELL = 4  # pixels, of the grid on which labels claim their room


@cache
def _stamp(radius: float, stride: int) -> tuple[Indices, Indices]:
    """The offsets, into an image's pixels, of a dot's soft edge and of its middle."""
    reach = int(radius) + 1
    down, across = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    distance, offsets = np.hypot(down, across), down * stride + across
    return offsets[(distance > radius) & (distance <= radius + 0.6)], offsets[distance <= radius]


def dots(size: QSize, layers: Iterable[tuple[Pixels, Argb, float]]) -> QImage:
    """Each layer is places within `size`, their colours and a radius. Writing pixels with NumPy
    takes milliseconds for 100,000 dots, so that none need be left out while the map moves."""
    margin = 24
    stride = size.width() + 2 * margin
    image = QImage(stride, size.height() + 2 * margin, QImage.Format.Format_ARGB32)
    image.fill(0)
    pixels = np.frombuffer(image.bits(), np.uint32)
    middles = []
    for places, colours, radius in layers:
        x, y = places.T.astype(np.intp) + margin
        centres = (y * stride + x)[:, None]
        edge, middle = _stamp(min(radius, margin - 2), stride)
        pixels[centres + edge] = (colours & 0xFFFFFF | (colours >> 24) // 3 << 24)[:, None]
        middles.append((centres + middle, colours[:, None]))
    for where, colours in middles:  # last, so that no edge cuts a hole in another dot
        pixels[where] = colours
    return image.copy(margin, margin, size.width(), size.height())


def place_labels(
    size: QSize, wanted: Iterable[tuple[int, int, int, QSize]], gap: int
) -> Iterator[tuple[int, QRect]]:
    """`wanted` is a key, a dot's x and y, and its label's size, most important first. A label goes
    right or left of its dot, and is left out if it would touch another or leave the picture."""
    right, bottom = size.width(), size.height()
    taken = [0] * (bottom // _CELL + 1)  # a bit for each cell of each row
    room = _LABELLED_SHARE * right * bottom
    for key, x, y, label in wanted:
        if room <= 0:
            return
        width, height = label.width(), label.height()
        top = y - height // 2
        if top < 0 or top + height >= bottom:
            continue
        rows = slice(top // _CELL, (top + height) // _CELL + 1)
        crossed = reduce(or_, taken[rows])
        for left in (x + gap, x - gap - width):
            if left < gap or left + width >= right:
                continue
            cells = (1 << (width + 2 * gap) // _CELL + 2) - 1 << (left - gap) // _CELL
            if not crossed & cells:
                taken[rows] = [line | cells for line in taken[rows]]
                room -= width * height
                yield key, QRect(left, top, width, height)
                break


def inside(places: Pixels, outline: Iterable[tuple[float, float]]) -> Indices:
    """The places within a closed outline: those with an odd number of its edges to their right."""
    corners = np.array(list(outline), np.float32)
    near = np.flatnonzero(((places >= corners.min(0)) & (places <= corners.max(0))).all(axis=1))
    x, y = places[near].T.copy()
    odd = np.zeros(len(near), bool)
    for (x1, y1), (x2, y2) in zip(corners, np.roll(corners, 1, axis=0), strict=True):
        if y1 != y2:
            odd ^= ((y1 > y) != (y2 > y)) & (x < x1 + (y - y1) * (x2 - x1) / (y2 - y1))
    return near[odd]

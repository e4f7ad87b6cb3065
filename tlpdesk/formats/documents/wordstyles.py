"""What Word's styles and lists make of a paragraph: a heading, a contents line, its number."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from lxml.etree import _Element as Element

from tlpdesk.formats.documents.numerals import numeral, whole

_HEADING_STYLE = re.compile(r"(?i)heading ?\d|^title$|标题 ?\d|[章条]标题$|^标题$|附录标识")
_CONTENTS_STYLE = re.compile(r"(?i)toc ?\d|目录 ?\d|table of figures")
_LEVELS = 9


def attribute(element: Element | None, name: str = "val") -> str | None:
    """Word's strict and transitional files differ in their namespace alone."""
    if element is None:
        return None
    return element.get(element.tag[: element.tag.find("}") + 1] + name)


def value(element: Element | None, *path: str) -> str | None:
    if element is None:
        return None
    return attribute(element.find("/".join("{*}" + step for step in path)))


class Look(NamedTuple):
    """None leaves a property to the style that this one is based on."""

    outline: str | None = None
    list_id: str | None = None
    level: str | None = None

    @classmethod
    def of(cls, properties: Element | None) -> "Look":
        paths = ("outlineLvl",), ("numPr", "numId"), ("numPr", "ilvl")
        return cls(*(value(properties, *path) for path in paths))

    def over(self, base: "Look") -> "Look":
        return Look(*(own or other for own, other in zip(self, base, strict=True)))


class _Level(NamedTuple):
    start: int
    style: str
    pattern: str
    paragraph_style: str | None
    in_digits: bool


def _levels(holder: Element) -> Iterator[tuple[int, _Level]]:
    for level in holder.iter("{*}lvl"):
        yield (
            whole(attribute(level, "ilvl"), 0),
            _Level(
                whole(value(level, "start"), 0),
                value(level, "numFmt") or "decimal",
                (value(level, "lvlText") or "")[:100],
                value(level, "pStyle"),
                level.find("{*}isLgl") is not None,
            ),
        )


class _List(NamedTuple):
    """Lists with one `family` count on from each other, but for the `restarts` of each."""

    family: str | None
    levels: dict[int, _Level]
    restarts: dict[int, int]


def _lists(numbering: Element) -> dict[str | None, _List]:
    families = {attribute(e, "abstractNumId"): e for e in numbering.findall("{*}abstractNum")}
    defining = {value(e, "styleLink"): id_ for id_, e in families.items() if value(e, "styleLink")}
    found = {}
    for own in numbering.findall("{*}num"):
        family = value(own, "abstractNumId")
        family = defining.get(value(families.get(family), "numStyleLink"), family)
        if family in families:
            restarts = {
                whole(attribute(change, "ilvl"), 0): whole(start, 1)
                for change in own.findall("{*}lvlOverride")
                if (start := value(change, "startOverride"))
            }
            levels = dict(_levels(families[family])) | dict(_levels(own))
            found[attribute(own, "numId")] = _List(family, levels, restarts)
    return found


class Styles:
    """`number` counts, so it is asked once for each paragraph, in order."""

    def __init__(self, styles: Element | None, numbering: Element | None) -> None:
        defined = [] if styles is None else styles.findall("{*}style")
        by_id = {attribute(style, "styleId"): style for style in defined}
        self._names = {id_: value(style, "name") or "" for id_, style in by_id.items()}
        self._looks: dict[str | None, Look] = {}
        for id_ in by_id:
            look, base = Look(), id_
            for _step in range(2 * _LEVELS):
                if base is None or base not in by_id:
                    break
                look = look.over(Look.of(by_id[base].find("{*}pPr")))
                base = value(by_id[base], "basedOn")
            self._looks[id_] = look
        self._lists = {} if numbering is None else _lists(numbering)
        self._counts: dict[str | None, dict[int, int]] = defaultdict(dict)

    def look(self, properties: Element | None) -> tuple[str | None, Look]:
        style = value(properties, "pStyle")
        return style, Look.of(properties).over(self._looks.get(style, Look()))

    def is_contents(self, style: str | None) -> bool:
        return bool(_CONTENTS_STYLE.fullmatch(self._names.get(style, "")))

    def is_heading(self, style: str | None, look: Look) -> bool:
        if look.outline:
            return whole(look.outline, _LEVELS) < _LEVELS
        return bool(_HEADING_STYLE.search(self._names.get(style, "")))

    def number(self, style: str | None, look: Look) -> str:
        if not look.list_id or not (own := self._lists.get(look.list_id)):
            return ""
        linked = (
            at for at, level in own.levels.items() if style and level.paragraph_style == style
        )
        depth = whole(look.level, next(linked, 0))
        if depth >= _LEVELS or not (level := own.levels.get(depth)):
            return ""
        counts = self._counts[own.family]
        counts[depth] = own.restarts.pop(depth, counts.get(depth, level.start - 1) + 1)
        for other in range(_LEVELS):
            if other > depth:
                counts.pop(other, None)
            elif other in own.levels:
                counts.setdefault(other, own.levels[other].start)

        def written(place: re.Match[str]) -> str:
            at = int(place[1]) - 1
            if at not in counts or at not in own.levels:
                return ""
            return numeral(counts[at], "decimal" if level.in_digits else own.levels[at].style)

        return "" if level.style == "bullet" else re.sub(r"%([1-9])", written, level.pattern)

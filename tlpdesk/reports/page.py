"""A failure report as one self-contained HTML page, with its charts as SVG."""

from collections.abc import Iterator, Sequence
from html import escape
from importlib import resources

from tlpdesk.formats.sheets import Cell
from tlpdesk.i18n import _
from tlpdesk.reports import wording
from tlpdesk.reports.numbers import shown
from tlpdesk.reports.values import Failures, Month, Ranking, Setup

_STYLE = """
svg { max-width: 100%; font-size: 12px; } rect { fill: #93b4f5; } text { fill: #5b6474; }
rect:hover { fill: #2563eb; } polyline { fill: none; stroke: #a35c00; stroke-width: 1.5; }
circle { fill: #a35c00; } summary { cursor: pointer; }"""
_WIDTH, _NAMES, _VALUES, _STEP, _TALL = 900, 260, 80, 22, 130
_LONGEST_NAME = 40


def page(
    name: str, parts: Sequence[tuple[Failures, wording.Gaps]], trend: Sequence[Month]
) -> bytes:
    """`parts` has a report of each rank."""
    style = (resources.files("tlpdesk.resources") / "report.css").read_text("utf-8") + _STYLE
    title, first = escape(_("What fails: {name}").format(name=name)), parts[0][0]
    lines = [f'<!doctype html><meta charset="utf-8"><title>{title}</title>']
    lines += [f"<style>{style}</style><h1>{title}</h1>"]
    lines += map(_paragraph, [*wording.statements(first)[1:], *wording.method(first.setup)])
    if trend:
        lines += [f"<h2>{escape(_('By month'))}</h2>", *_trend(first.setup, trend)]
    for report, gaps in parts:
        lines += [f"<h2>{escape(wording.title(report.setup))}</h2>"]
        lines += [_paragraph(wording.coverage(report))]
        for ranking in (own for own in (report.whole, *report.rankings) if own.bars):
            heading = wording.group_title(report.setup, ranking.group)
            lines += [f"<h3>{escape(heading)}</h3>"]
            lines += [_paragraph(wording.totals(report.setup, ranking))]
            lines += [*_pareto(report.setup, ranking), *_table(report.setup, ranking, gaps)]
        if left := len(report.groups) - len(report.rankings):
            words = _("Smaller groups that only the XLSX report lists: {n:,}.")
            lines.append(_paragraph(words.format(n=left)))
    return "\n".join(lines).encode()


def _paragraph(words: str) -> str:
    return f"<p>{escape(words)}</p>"


def _text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(words)}</text>'


def _bar(x: float, y: float, width: float, height: float, tip: str) -> str:
    box = f'x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}"'
    return f"<rect {box}><title>{escape(tip)}</title></rect>"


def _svg(height: int) -> str:
    return f'<svg role="img" width="{_WIDTH}" viewBox="0 0 {_WIDTH} {height}">'


def _pareto(setup: Setup, ranking: Ranking) -> Iterator[str]:
    room, bottom = _WIDTH - _NAMES - _VALUES, _STEP * len(ranking.bars)
    most = max(wording.size(setup, bar) for bar in ranking.bars)
    yield _svg(bottom + _STEP)
    points = []
    for at, bar in enumerate(ranking.bars):
        size, y = wording.size(setup, bar), at * _STEP
        name = bar.name if len(bar.name) <= _LONGEST_NAME else bar.name[:_LONGEST_NAME] + "…"
        yield _text(_NAMES - 8, y + 15, name, "end")
        width = room * size / most if size > 0 else 0
        yield _bar(_NAMES, y + 3, width, _STEP - 6, f"{bar.name}: {wording.totals(setup, bar)}")
        yield _text(_WIDTH, y + 15, shown(size), "end")
        if bar.reach is not None:
            points.append((round(_NAMES + room * min(max(bar.reach, 0), 1), 1), y + _STEP / 2))
    yield f'<polyline points="{" ".join(f"{x},{y}" for x, y in points)}"/>'
    yield from (f'<circle cx="{x}" cy="{y}" r="2.5"/>' for x, y in points)
    yield _text(_NAMES, bottom + 15, "0%")
    yield _text(_NAMES + room / 2, bottom + 15, _("The line is the running share."), "middle")
    yield _text(_NAMES + room, bottom + 15, "100%", "end") + "</svg>"


def _trend(setup: Setup, months: Sequence[Month]) -> Iterator[str]:
    most, step = max(wording.size(setup, month) for month in months), _WIDTH / len(months)
    yield _svg(_TALL + 2 * _STEP)
    words = _("Most in a month: {size}").format(size=shown(most))
    yield _text(0, 12, f"{_('Rows') if wording.is_counted(setup) else setup.amount}. {words}")
    for at, month in enumerate(months):
        height = _TALL * size / most if (size := wording.size(setup, month)) > 0 else 0
        tip = f"{month.name}: {wording.totals(setup, month)}"
        yield _bar(at * step, _STEP + _TALL - height, 0.85 * step, height, tip)
    yield _text(0, _TALL + _STEP + 15, months[0].name)
    yield _text(_WIDTH, _TALL + _STEP + 15, months[-1].name, "end") + "</svg>"


def _table(setup: Setup, ranking: Ranking, gaps: wording.Gaps) -> Iterator[str]:
    header = wording.header(setup)
    kinds = [' class="words"'] * (1 if setup.rank == "items" else 2) + [""] * len(header)
    yield f"<details><summary>{escape(_('Figures'))}</summary><div><table>"
    lines: list[Sequence[Cell]] = [header, *wording.table(setup, ranking, gaps)]
    for at, cells in enumerate(lines):
        tag, texts = "td" if at else "th", (escape(wording.printed(cell)) for cell in cells)
        parts = (f"<{tag}{kind}>{text}</{tag}>" for text, kind in zip(texts, kinds, strict=False))
        yield f"<tr>{''.join(parts)}</tr>"
    yield "</table></div></details>"

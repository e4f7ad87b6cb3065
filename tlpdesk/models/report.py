"""The comparison as one self-contained HTML page, or as a folder of CSV and PNG files."""

import base64
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from importlib import resources
from pathlib import Path

from tlpdesk.corpus.grid import Grid
from tlpdesk.formats.atomic import replacing
from tlpdesk.formats.sheets import csv_bytes
from tlpdesk.i18n import _
from tlpdesk.models import grids
from tlpdesk.models.advice import run_notice
from tlpdesk.models.run import Details, Outcome, Run

# A column with more values than this, such as a date, says nothing as a breakdown.
_MOST_GROUPS = 20
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3})")


@dataclass(frozen=True)
class Report:
    """`pictures` are PNG files by title."""

    title: str
    runs: Sequence[tuple[Run, Details]]
    split: Grid[Outcome]
    pictures: Mapping[str, bytes]

    def sections(self) -> Iterator[tuple[str, list[Grid[Outcome]]]]:
        runs = [run for run, _details in self.runs]
        yield _("Overview"), [grids.runs_grid(runs), grids.settings_grid(runs), self.split]
        for run, details in self.runs:
            rivals = grids.rivals(run, runs)
            found = [grids.labels_grid(run, details, rivals)]
            found += (
                grids.relations_grid(run, details, rivals, given_spans=given)
                for given in grids.RELATION_TITLES
            )
            if run.scores and not run.segments:
                columns = (grids.breakdown_grid(details, c) for c in grids.meta_columns(details))
                found += [grids.confusion_grid(details), grids.breakdown_grid(details, None)]
                found += [
                    grid
                    for grid in columns
                    if 1 < len(grid.rows) <= min(_MOST_GROUPS, run.tested_on / 2)
                ]
                found += [grids.robustness_grid(run), grids.checks_grid(details, {})]
            if found := [grid for grid in found if grid.rows]:
                yield run.title, found

    def write_html(self, path: Path) -> None:
        style = (resources.files("tlpdesk.resources") / "report.css").read_text("utf-8")
        method = _(
            "Scores are exact-match span precision, recall and F1, in percent, on the test side of "
            "an 8:1:1 split. The interval comes from resampling the test passages 1,000 times. "
            "Only runs with the same letter under “Tested on” are comparable. A model trained "
            "“then all” went on to learn from the test side after it was scored. A relation is "
            "right only if its type, its direction and both its spans are."
        )
        page = [
            f'<!doctype html><meta charset="utf-8"><title>{escape(self.title)}</title>',
            f"<style>{style}</style><h1>{escape(self.title)}</h1><p>{escape(method)}</p>",
        ]
        notices = {run.title: run_notice(run) for run, _details in self.runs}
        for index, (heading, found) in enumerate(self.sections()):
            page.append(f"<h2>{escape(heading)}</h2>")
            if notice := notices.get(heading):
                page.append(f"<p>{escape(notice)}</p>")
            page += map(html_table, found)
            for title, png in self.pictures.items() if index == 0 else ():
                source = "data:image/png;base64," + base64.b64encode(png).decode()
                page.append(f'<h3>{escape(title)}</h3><img alt="{escape(title)}" src="{source}">')
        with replacing(path) as out:
            out.write("\n".join(page).encode())

    def write_files(self, folder: Path) -> None:
        files = {_file_name(title) + ".png": png for title, png in self.pictures.items()}
        for heading, found in self.sections():
            for number, grid in enumerate(found, 1):
                name = _file_name(f"{heading} {number} {grid.title}") + ".csv"
                files[name] = csv_bytes(
                    [
                        grid.header,
                        *(
                            [
                                _THOUSANDS.sub("", c) if at >= grid.words else c
                                for at, c in enumerate(row)
                            ]
                            for row in grid.rows
                        ),
                    ]
                )
        for name, content in files.items():
            with replacing(folder / name) as out:
                out.write(content)


def _file_name(title: str) -> str:
    return re.sub(r"\W+", "-", title.lower()).strip("-")[:80]


def html_table(grid: Grid[Outcome]) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        kinds = [' class="words"'] * grid.words + [""] * len(cells)
        parts = (f"<{tag}{kind}>{escape(c)}</{tag}>" for c, kind in zip(cells, kinds, strict=False))
        return f"<tr>{''.join(parts)}</tr>"

    rows = "\n".join([line("th", grid.header), *(line("td", cells) for cells in grid.rows)])
    return f"<h3>{escape(grid.title)}</h3><div><table>{rows}</table></div>"

"""Writes a comparison of representations as one web page that needs no other file."""

import base64
from collections.abc import Mapping
from html import escape
from importlib import resources
from pathlib import Path
from typing import Any

from tlpdesk.corpus.grid import Grid
from tlpdesk.formats.atomic import replacing
from tlpdesk.i18n import _
from tlpdesk.models.report import html_table
from tlpdesk.project.explore_advice import findings
from tlpdesk.project.explore_report import Comparison


def write_page(path: Path, name: str, compared: Comparison, pictures: Mapping[str, bytes]) -> None:
    title = _("Representations of {name}").format(name=name)
    style = (resources.files("tlpdesk.resources") / "report.css").read_text("utf-8")
    style += "img { width: auto; }"  # a map's labels are unreadable at the charts' width
    method = _(
        "Coverage counts the words that have a vector of their own. Spearman's correlation is "
        "over the pairs whose words both have a vector, so compare it only where as many are "
        "scored. Classification is a linear SVM, cross-validated in five folds. Clusters come "
        "from k-means, which never sees the subjects that it is scored on."
    )
    page = [
        f'<!doctype html><meta charset="utf-8"><title>{escape(title)}</title>',
        f"<style>{style}</style><h1>{escape(title)}</h1>",
        *(f"<p>{escape(line)}</p>" for line in findings(compared.scores)),
    ]
    tables: list[Grid[Any]] = list(compared.grids())
    page += map(html_table, tables[:1])
    page.append(f"<p>{escape(method)}</p>")
    for caption, png in pictures.items():
        source = "data:image/png;base64," + base64.b64encode(png).decode()
        page.append(f'<h3>{escape(caption)}</h3><img alt="{escape(caption)}" src="{source}">')
    page += map(html_table, tables[1:])
    with replacing(path) as out:
        out.write("\n".join(page).encode(errors="replace"))

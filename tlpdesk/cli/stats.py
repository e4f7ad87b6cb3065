"""The command `stats`."""

import json
from typing import Annotated, Literal

from typer import Option

from tlpdesk.cli import options
from tlpdesk.cli.console import print_table, progress_bar, say
from tlpdesk.errors import UserError
from tlpdesk.formats.inputs import ReadOptions
from tlpdesk.i18n import _

_RECIPES = _(
    "plain deletes digits and punctuation. codes keeps P-101A whole and drops stop words, and "
    "stems also stems. saved is the project's own, from the Explore screen."
)


def stats(
    source: options.SourcePath,
    reading: ReadOptions,
    as_json: options.Json = False,
    recipe: Annotated[Literal["plain", "codes", "stems", "saved"], Option(help=_RECIPES)] = "plain",
    top: Annotated[
        int, Option(min=0, metavar="N", help=_("List so many keywords, words and n-grams."))
    ] = 0,
) -> None:
    from msgspec.structs import asdict

    from tlpdesk.project.source import Source
    from tlpdesk.vectors.recipe import READY_MADE, Tokenizer
    from tlpdesk.vectors.statistics import LISTS, Statistics

    found = Source(source, reading)
    with progress_bar(_("Counting")) as progress:
        if found.is_project:
            from tlpdesk.project.explore_words import WordCounter

            with found.project() as project:
                chosen = READY_MADE.get(recipe) or project.explore.recipe()
                counted = WordCounter(project, progress).statistics(chosen)
        elif recipe in READY_MADE:
            documents = (list(map(record.text_of, record.parts)) for record in found.texts())
            counted = Statistics(documents, Tokenizer(READY_MADE[recipe]), progress, detail=top > 0)
        else:
            raise UserError(_("Only a project has a saved recipe. Choose plain, codes or stems."))
    say(*found.notices)
    lists = counted.lists(top) if top else {}
    if as_json:
        sides = {"before": counted.before, "after": counted.after}
        summaries = {name: asdict(side.summary()) for name, side in sides.items()}
        pairs = {name: [(p.text, p.weight) for p in phrases] for name, phrases in lists.items()}
        print(json.dumps(summaries | pairs, indent=2))
        return
    grid = counted.grid()
    print_table(grid.header, grid.rows)
    for name, phrases in lists.items():
        print()
        print_table([LISTS[name], ""], [[phrase.text, phrase.figure] for phrase in phrases])

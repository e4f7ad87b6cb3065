"""Nestor's vocabulary: each row gives a token its type (NE) and its preferred form (alias)."""

from collections.abc import Iterator, Sequence

from tlpdesk.corpus.lexicon import Term
from tlpdesk.corpus.scheme import is_under
from tlpdesk.formats.sheets import csv_bytes
from tlpdesk.formats.table import Table
from tlpdesk.i18n import _
from tlpdesk.text.characters import fold

COLUMNS = ("tokens", "NE", "alias", "notes", "score")
# The maintenance scheme's Action is Nestor's Solution. U is a word whose type is in doubt.
_LABELS = {"I": "Item", "P": "Problem", "S": "Action", "U": None}
_TYPES = {"Item": "I", "Problem": "P", "Action": "S", "Solution": "S"}
# X is no entity, and the others are an item together with its problem or its solution.
_NO_TERMS = ("X", "PI", "SI")


def read_vocabulary(table: Table) -> Iterator[Term]:
    columns, left_out = list(map(table.index, COLUMNS[:3])), 0
    for line, cells in table.rows():
        token, kind, alias = (" ".join(cells[at].replace("_", " ").split()) for at in columns)
        kind, alias = kind.upper(), alias or token
        if kind and kind not in (*_LABELS, *_NO_TERMS):
            message = _("“{kind}” is not one of Nestor's types: {kinds}.")
            kinds = ", ".join((*_LABELS, *_NO_TERMS))
            raise table.file.error(message.format(kind=kind, kinds=kinds), line)
        if token and (kind in _LABELS or (not kind and alias != token)):
            yield Term(alias, _LABELS.get(kind), () if fold(alias) == fold(token) else (token,))
        else:
            left_out += 1
    if left_out:
        words = _("Rows left out because they have no type, or the type X, PI or SI: {n:,}.")
        table.file.notice(words.format(n=left_out))


def write_vocabulary(terms: Sequence[Term]) -> tuple[bytes, list[str]]:
    """Nestor works in lower case, and fills in its own scores."""
    rows: dict[str, list[str]] = {}
    for term in terms:
        alias = fold(term.text).replace(" ", "_")
        for token in map(fold, (term.text, *term.aliases)):
            if token not in rows or token == fold(term.text):
                rows[token] = [token, _type(term), alias, "", ""]
    losses = {
        _("Terms whose label Nestor lacks, and which get its type U: {n:,}."): sum(
            bool(term.label) and _type(term) == "U" for term in terms
        ),
        _("Broader terms left out: {n:,}."): sum(len(term.broader) for term in terms),
    }
    notices = [words.format(n=count) for words, count in losses.items() if count]
    return csv_bytes([COLUMNS, *rows.values()]), notices


def _type(term: Term) -> str:
    return next((kind for name, kind in _TYPES.items() if is_under(term.label or "", name)), "U")

"""Damaged Word, HTML and PDF files end in passages that fit their text, or in our own errors."""

import io
import os
import random
import re
from zipfile import ZipFile

import pytest

from tests.formats.test_html import PAGE
from tests.formats.test_pdf import column, pdf
from tests.formats.test_word import NAMESPACE, NUMBERING, STYLES, cell, paragraph, run
from tlpdesk import UserError
from tlpdesk.formats.inputs import InputFile
from tlpdesk.formats.readers import read_records

ROUNDS = int(os.environ.get("TLPDESK_FUZZ_ROUNDS", "60"))
NUMBERS = ("0", "-1", "1", "9", "99999999999", "0.001", "", "x", "²")
MERGED = cell("碳素钢", '<w:vMerge w:val="restart"/><w:gridSpan w:val="2"/>') + cell("100")
BODY = (
    paragraph("焊接", "h")
    + paragraph(run("Hold 10") + run("3", '<w:vertAlign w:val="superscript"/>'), "d")
    + paragraph("清理", listed=3)
    + f"<w:tbl><w:tr>{MERGED}</w:tr><w:tr>{cell('', '<w:vMerge/>')}{cell('150')}</w:tr></w:tbl>"
)
ROWS = [(60 + 150 * (at % 2), 300 + 14 * (at // 2), 10, f"cell {at}") for at in range(4)]
LINES = column(["1 Scope", "Flush the hy-", "draulic lines.", "焊前应清理。"])
PDF = pdf([(60, 40, 9, "QB 12"), *LINES, (96, 178, 7, "2"), *ROWS], [(60, 40, 9, "QB 12"), *LINES])


def mutated(text, chance):
    """Whole tags and numbers change, so that most results get past the library's parser."""
    pieces = re.findall(r"<[^<>]*>|[^<\s]+|.", text, re.DOTALL)
    for _change in range(chance.randint(1, 4)):
        at, kind = chance.randrange(len(pieces)), chance.random()
        if kind < 0.7:
            at = chance.choice([n for n, own in enumerate(pieces) if re.search(r"\d", own)] or [at])
            pieces[at] = re.sub(r"\b\d+\b", lambda _old: chance.choice(NUMBERS), pieces[at])
        else:
            pieces[at] = "" if kind < 0.85 else chance.choice(pieces)
    return "".join(pieces)


def word(chance):
    parts = {"document": BODY, "styles": STYLES, "numbering": NUMBERING}
    name = chance.choice(list(parts))
    parts[name] = mutated(parts[name], chance)
    with ZipFile(held := io.BytesIO(), "w") as archive:
        for part, content in parts.items():
            archive.writestr(f"word/{part}.xml", f"<w:{part} {NAMESPACE}>{content}</w:{part}>")
    return held.getvalue()


MAKERS = {
    "docx": word,
    "html": lambda chance: mutated(PAGE, chance),
    "pdf": lambda chance: mutated(PDF.decode(), chance),
}


@pytest.mark.parametrize("suffix", MAKERS)
def test_a_damaged_file_is_read_or_refused(write, suffix):
    read = 0
    for seed in range(ROUNDS):
        file = InputFile(write(f"a.{suffix}", MAKERS[suffix](random.Random(seed))))
        try:
            (record,) = read_records(file)
        except UserError:
            continue
        read += 1
        ends = [end for part in record.parts for end in (part.start, part.end)]
        assert ends == sorted(ends), seed
        assert all(record.text_of(part).strip() for part in record.parts), seed
    assert read > ROUNDS / 3

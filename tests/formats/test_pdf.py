import textwrap

import pytest

from tlpdesk import UserError

LATIN = "<</Type/Font/Subtype/Type1/BaseFont/Courier>>"
CHINESE = (
    "<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts["
    "<</Type/Font/Subtype/CIDFontType0/BaseFont/STSong-Light/DW 1000"
    "/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>>>]>>"
)


def pdf(*pages):
    """Each page is a list of (left, top, size, text), on paper of 600 by 800 points."""
    kids = " ".join(f"{3 + 2 * at} 0 R" for at in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for lines in pages:
        drawn = "\n".join(
            f"BT /{'L' if text.isascii() else 'C'} {size} Tf {left} {800 - top} Td "
            f"<{text.encode('ascii' if text.isascii() else 'utf-16-be').hex()}> Tj ET"
            for left, top, size, text in lines
        )
        objects += (
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents {len(objects) + 2} 0 R"
            f"/Resources<</Font<</L{LATIN}/C{CHINESE}>>>>>>",
            f"<</Length {len(drawn)}>>stream\n{drawn}\nendstream",
        )
    body = "".join(f"{at} 0 obj\n{own}\nendobj\n" for at, own in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


def column(lines, left=60, top=140):
    return [(left, top + 14 * at, 10, line) for at, line in enumerate(lines)]


def test_wrapped_lines_rejoin_across_pages_and_running_heads_go(project, write):
    long = "焊前应将坡口表面及两侧的油污、铁锈和水分清除干净，" * 4 + "并作记录。"
    lines = textwrap.wrap(long, 48)

    def page(number, body):
        return [(60, 40, 9, "QB 12-2020"), *body, (290, 770, 9, f"- {number} -")]

    content = pdf(
        page(1, [(60, 110, 16, "焊前准备"), *column(lines[:2])]),
        page(2, column([*lines[2:], "严禁引弧。"])),
        page(3, []),
    )
    change = project.import_files(write("a.pdf", content))
    assert [(p.text, p.page) for p in project.passages] == [
        ("焊前准备", 1),
        (long, 1),
        ("严禁引弧。", 2),
    ]
    assert project.passages[3].whereabouts == "a.pdf  ›  page 2  ›  焊前准备"
    assert "left out: 6. “QB 12-2020”" in str(change)
    assert "need OCR: 3." in str(change)


def test_two_columns_and_hyphens(project, write):
    sentences = [
        "The pre-heated joint shall be cleaned of all oil and scale before the root pass is made.",
        "Each hydraulic line shall be tested at twice the working pressure for ten minutes.",
    ] * 3
    lines = textwrap.wrap(" ".join(sentences), 36, break_on_hyphens=False)
    extra = column(["Drain the tank, and flush each of the hy-", "draulic lines."], top=500)
    project.import_files(write("a.pdf", pdf(column(lines[:8]) + column(lines[8:], 320), extra)))
    wanted = [*sentences, "Drain the tank, and flush each of the hydraulic lines."]
    assert [p.text for p in project.passages] == wanted


def test_a_list_of_work_orders_stays_whole_and_apart(project, write):
    orders = [f"WO {number * 7} replace leaking hose" for number in range(12)]
    pages = [column(orders[at : at + 3], top=50) for at in range(0, 12, 3)]
    project.import_files(write("a.pdf", pdf(*pages)))
    assert [p.text for p in project.passages] == orders


def test_exponents_stay_raised(project, write):
    first = [(60, 200, 10, "Test at 10"), (120, 196, 7, "-5"), (129, 200, 10, " Pa on 25 mm")]
    project.import_files(write("a.pdf", pdf([*first, (201, 196, 7, "2")])))
    assert [p.text for p in project.passages] == ["Test at 10⁻⁵ Pa on 25 mm²"]


def test_rows_keep_their_cells_and_lists_are_no_headings(project, write):
    rows = [("Material", "Preheat"), ("Q345R", "80"), ("15CrMo", "150")]
    clauses = [("2.1", "Weld it."), ("2.2", "Test it.")]
    page = column(["2 Preheating", "Do as follows:", "1. Clean the groove", "2. Dry the wire"])
    for top, lines in ((300, rows), (400, clauses)):
        for at, cells in enumerate(lines):
            page += [(60 + 150 * n, top + 14 * at, 10, cell) for n, cell in enumerate(cells)]
    project.import_files(write("a.pdf", pdf(page)))
    assert [p.text for p in project.passages][4:] == [
        *("Material | Preheat", "Q345R | 80", "15CrMo | 150", "2.1 Weld it.", "2.2 Test it.")
    ]
    assert {p.heading for p in project.passages} == {"2 Preheating"}


@pytest.mark.parametrize(
    ("content", "message"),
    [(pdf([], []), "OCR"), (b"%PDF-1.4\nnothing", "damaged")],
    ids=["scan", "broken"],
)
def test_refusals(project, write, content, message):
    with pytest.raises(UserError, match=message):
        project.import_files(write("a.pdf", content))

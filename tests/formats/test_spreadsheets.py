import datetime
from pathlib import Path
from zipfile import ZipFile

import pytest
import xlsxwriter

from tlpdesk import UserError
from tlpdesk.formats.inputs import ReadOptions
from tlpdesk.formats.preview import preview

HEADER = ["id", "Asset", "Short", "Long", "Cost", "Date"]


@pytest.fixture
def book(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx", {"default_date_format": "d/m/yy"}) as made:
        made.add_worksheet("Cover").write(0, 0, "Monthly report")
        sheet = made.add_worksheet("工单")
        sheet.merge_range(0, 1, 0, 6, "Work orders")
        sheet.write_row(2, 1, HEADER)
        sheet.merge_range(3, 2, 4, 2, "")
        day = datetime.date(2024, 2, 1)
        sheet.write_row(3, 1, ["007", "A", "泵漏油", "seal\nworn", 0.1 + 0.2, day])
        sheet.write_row(4, 1, [8, None, "fan noisy", None, 1200, None])
        sheet.write_row(6, 1, [9, "B", None, "no title", True, "NA"])
        made.add_worksheet("Empty")
    return tmp_path / "a.xlsx"


def test_a_sheet_with_a_title_merged_cells_and_joined_columns(project, book):
    change = project.import_files(book, text_column=["short ", "Long"])
    assert [(p.document, p.text, p.row, *p.meta.values()) for p in project.passages] == [
        ("007", "泵漏油\nseal\nworn", 4, "A", "0.3", "2024-02-01"),
        ("8", "fan noisy", 5, "A", "1200", ""),
        ("9", "no title", 7, "B", "TRUE", "NA"),
    ]
    assert project.passages[1].whereabouts == "a.xlsx  ›  007  ›  工单  ›  row 4"
    assert "to read: Cover" in str(change)


def test_choosing_a_sheet(book, cli, tmp_path):
    assert preview(book, ReadOptions()).sheets == ["Cover", "工单"]
    assert "Monthly report" in cli("export", book, "-", "--sheet", "cover")[1]
    assert "Choose from: Cover, 工单" in cli("export", book, "-", "--sheet", "Empty")[2]
    joined = cli("export", book, "-", "--text-column", "Asset", "--text-column", "Short")[1]
    assert '"A\\nfan noisy"' in joined


@pytest.mark.parametrize(
    "content",
    [
        "id\ttext\n007\t泵漏油，更换密封圈\n".encode("gb18030"),
        "<table><tr><th>id<th>text<tr><td>007<td>泵漏油，更换密封圈</table>".encode("utf-8-sig"),
    ],
    ids=["text", "html"],
)
def test_what_maintenance_systems_call_xls(project, write, content):
    project.import_files(write("a.xls", content))
    assert [(p.document, p.text, p.row) for p in project.passages] == [
        ("007", "泵漏油，更换密封圈", 2)
    ]


def test_ods(project, tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(f"<table:table-row>{cell.format(x)}</table:table-row>" for x in ("text", "leak"))
    with ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f'<a><table:table table:name="S">{rows}</table:table></a>')
    project.import_files(tmp_path / "a.ods")
    assert [p.text for p in project.passages] == ["leak"]


def test_rows_are_numbered_as_a_spreadsheet_shows_them(project, write):
    project.import_files(write("a.csv", 'Orders,\nid,text\n1,"two\nlines"\n\n2,leak\n'))
    assert [p.row for p in project.passages] == [3, 5]


def test_a_stray_cell_far_away_is_refused(project, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as made:
        sheet = made.add_worksheet()
        sheet.write("A1", "text")
        sheet.write("XFD1048576", "x")
    with pytest.raises(UserError, match="100 million cells"):
        project.import_files(tmp_path / "a.xlsx")


def test_a_file_cut_short_is_refused(project, book, write):
    with pytest.raises(UserError, match="damaged"):
        project.import_files(write("b.xlsx", Path(book).read_bytes()[:-200]))

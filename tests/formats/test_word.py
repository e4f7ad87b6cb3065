from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from tlpdesk import UserError
from tlpdesk.formats.documents.numerals import numeral

NAMESPACE = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
STYLES = """
<w:style w:styleId="h"><w:name w:val="heading 1"/>
  <w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>
<w:style w:styleId="c"><w:name w:val="Clause"/>
  <w:pPr><w:numPr><w:ilvl w:val="1"/><w:numId w:val="1"/></w:numPr></w:pPr></w:style>
<w:style w:styleId="d"><w:name w:val="Derived"/><w:basedOn w:val="c"/></w:style>
<w:style w:styleId="t"><w:name w:val="toc 1"/></w:style>"""
LEVEL = (
    '<w:lvl w:ilvl="{}"><w:start w:val="{}"/><w:numFmt w:val="{}"/><w:lvlText w:val="{}"/></w:lvl>'
)
NUMBERING = f"""
<w:abstractNum w:abstractNumId="0">
  {LEVEL.format(0, 7, "decimal", "%1")}{LEVEL.format(1, 1, "decimal", "%1.%2")}</w:abstractNum>
<w:abstractNum w:abstractNumId="1">{LEVEL.format(0, 1, "lowerLetter", "%1)")}</w:abstractNum>
<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>
<w:num w:numId="2"><w:abstractNumId w:val="1"/></w:num>
<w:num w:numId="3"><w:abstractNumId w:val="1"/>
  <w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num>"""


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(content, style="", listed=0):
    look = f'<w:pStyle w:val="{style}"/>' if style else ""
    look += f'<w:numPr><w:numId w:val="{listed}"/></w:numPr>' if listed else ""
    return f"<w:p><w:pPr>{look}</w:pPr>{content if '<' in content else run(content)}</w:p>"


def cell(text, properties=""):
    return f"<w:tc><w:tcPr>{properties}</w:tcPr>{paragraph(text)}</w:tc>"


@pytest.fixture
def word(tmp_path):
    def make(*body, name="a.docx"):
        with ZipFile(tmp_path / name, "w", ZIP_DEFLATED) as archive:
            parts = {"document": "".join(body), "styles": STYLES, "numbering": NUMBERING}
            for part, content in parts.items():
                archive.writestr(f"word/{part}.xml", f"<w:{part} {NAMESPACE}>{content}</w:{part}>")
        return tmp_path / name

    return make


def test_clauses_and_tables_come_in_reading_order_with_their_numbers(word, project):
    rows = [
        cell("碳素钢", '<w:vMerge w:val="restart"/>') + cell("100 ℃"),
        cell("", "<w:vMerge/>") + cell("150 ℃"),
    ]
    table = "<w:tbl>" + "".join(f"<w:tr>{row}</w:tr>" for row in rows) + "</w:tbl>"
    body = [paragraph("7 焊接 3", "t"), paragraph("焊接", "h"), paragraph("应预热。应测温。", "c")]
    body += [paragraph("甲", listed=2), paragraph("乙", listed=2), table]
    body += [paragraph("应保温。", "d"), paragraph("丙", listed=3), paragraph("检验", "h")]
    change = project.import_files(word(*body, paragraph("应抽检。", "c"), name="misnamed.doc"))
    first = ["7 焊接", "7.1 应预热。", "应测温。", "a) 甲", "b) 乙"]
    first += ["碳素钢 | 100 ℃", "碳素钢 | 150 ℃", "7.2 应保温。", "a) 丙"]
    assert [(p.text, p.heading) for p in project.passages] == [
        *((text, "7 焊接") for text in first),
        ("8 检验", "8 检验"),
        ("8.1 应抽检。", "8 检验"),
    ]
    assert "table of contents left out: 1" in str(change)


def test_only_what_a_reader_sees_is_text(word, project):
    runs = [
        run("Hold "),
        "<w:del><w:r><w:delText>five</w:delText></w:r></w:del>",
        f"<w:ins>{run('10')}</w:ins>",
        run("5", '<w:vertAlign w:val="superscript"/>'),
        '<w:r><w:tab/><w:sym w:font="Symbol" w:char="F0B1"/><w:instrText>REF x</w:instrText></w:r>',
        run("secret", "<w:vanish/>"),
        f"<w:hyperlink>{run('2 Pa')}</w:hyperlink>",
    ]
    change = project.import_files(word(paragraph("".join(runs))))
    assert [p.text for p in project.passages] == ["Hold 10⁵ ±2 Pa"]
    assert "Deletions left out: 1" in str(change)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (paragraph("<w:r><w:drawing/></w:r>"), "OCR"),
        ("<w:sdt>" * 300 + "</w:sdt>" * 300, "nested more than 256"),
        ("<w:p>", "damaged"),
    ],
    ids=["scan", "deep", "broken"],
)
def test_refusals(word, project, body, message):
    with pytest.raises(UserError, match=message):
        project.import_files(word(body))


@pytest.mark.parametrize(
    ("number", "style", "written"),
    [
        (14, "upperRoman", "XIV"),
        (27, "lowerLetter", "aa"),
        (10, "chineseCounting", "十"),
        (21, "chineseCountingThousand", "二十一"),
        (105, "chineseCounting", "一百零五"),
        (3, "decimalEnclosedCircle", "③"),
        (3, "unheardOf", "3"),
    ],
)
def test_numerals(number, style, written):
    assert numeral(number, style) == written


def test_the_public_documents(shared, project):
    project.import_files(shared / "formats/documents")
    found = {p.text: p for p in project.passages}
    assert found["a) 核电厂设计（SF1）"].heading == "5.1 确定评价范围和内容"
    assert "我是表格3 | 我是表格4" in found
    wrapped = found["隐马尔可夫模型由初始状态分布，状态转移概率矩阵以及观测概率矩阵所确定。"]
    assert (wrapped.source, wrapped.page) == ("zh_ner_notes_README.pdf", 2)

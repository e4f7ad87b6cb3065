import pytest

from tlpdesk import Span, State, Term, UserError
from tlpdesk.formats.inputs import MAX_PASSAGE, InputFile, ReadOptions
from tlpdesk.formats.readers import read_records
from tlpdesk.formats.wordlist import read_terms

CLEAN = "asset,text,code\nA,pump leak,007\nNA,seal worn,null\n"


def read(path, **options):
    return list(read_records(InputFile(path, ReadOptions(**options))))


def content(records):
    return [(r.id, r.text, {k.lower(): v for k, v in r.meta.items()}) for r in records]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_encodings_give_the_same_text(write, encoding):
    text = "油泵漏油，更换密封圈。"
    assert read(write("a.txt", text.encode(encoding)))[0].text == text


def test_big5_and_a_chosen_encoding(write):
    path = write("a.txt", "油泵漏油，更換密封圈。".encode("big5"))
    assert read(path)[0].text == "油泵漏油，更換密封圈。"
    with pytest.raises(UserError, match="not valid utf-8"):
        read(path, encoding="utf-8")
    with pytest.raises(UserError, match="no encoding called"):
        read(path, encoding="klingon")


def test_chinese_after_a_long_ascii_start_is_recognised(write):
    path = write("a.txt", b"pump leak\n" * 60_000 + "油泵漏油，更换密封圈。".encode("gbk"))
    assert read(path, format="lines")[-1].text == "油泵漏油，更换密封圈。"


def test_cells_stay_as_typed(write):
    first, second = read(write("a.csv", CLEAN))
    assert (first.meta, second.meta) == (
        {"asset": "A", "code": "007"},
        {"asset": "NA", "code": "null"},
    )


@pytest.mark.parametrize(
    "variant",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        "Details,,Values\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Work orders, May\n\n" + CLEAN,
        "Work orders,,\n,,\n" + CLEAN.replace("\nNA", "\n\n,,\nNA"),
        CLEAN.replace("asset,text", "ASSET, Text "),
        CLEAN.replace("\n", ",\n"),
        "code,asset,text\n007,A,pump leak\nnull,NA,seal worn",
    ],
)
def test_a_table_as_people_save_it(write, variant):
    assert content(read(write("b.csv", variant))) == content(read(write("a.csv", CLEAN)))


def test_a_table_with_one_column_keeps_its_commas(write):
    records = read(write("a.csv", 'Description\npump leak, bad\n"seal\nworn"\n'))
    assert [record.text for record in records] == ["pump leak, bad", "seal\nworn"]


def test_the_text_column_is_guessed_only_where_it_is_clear(write):
    clear = (
        "Report\ndate,what,cost\n2020-01-02,pump is leaking oil,3\n2020-01-03,replace worn seal,4\n"
    )
    assert read(write("a.csv", clear))[0].text == "pump is leaking oil"
    path = write("b.csv", "fault,work\npump leak,replace seal\n")
    with pytest.raises(UserError, match="--text-column.*fault, work"):
        read(path)
    assert read(path, text_column=" WORK")[0].text == "replace seal"


def test_an_id_column_is_used_only_where_it_identifies(write):
    assert [r.id for r in read(write("a.csv", "ID,text\n007,a b\n8,a b\n"))] == ["007", "8"]
    path = write("b.csv", "id,text\n1,a b\n1,c d\n")
    assert [r.meta for r in read(path)] == [{"id": "1"}] * 2
    with pytest.raises(UserError, match="line 3.*repeated"):
        read(path, id_column="id")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "text,n\nok,1\nleak, bad,2\n", "line 3: The row has 3 cells"),
        ("a.csv", 'text,n\n"open,1\nok,2\n', "line 2: A cell starts with a quotation mark"),
        ("a.csv", "", "empty"),
        ("a.txt", " \n", "no text"),
        ("a.docx", b"PK\x03\x04\x14\x00\x00\x00", "damaged"),
        ("a.xml", "<a/>", "not recognised"),
        ("a.jsonl", '{"text": "a"}\n{"text": ', "line 2"),
        ("a.jsonl", '{"id": 1}', "missing required field `text`"),
        ("a.jsonl", "[" * 100_000, "nested"),
        ("a.jsonl", [{"text": "ab", "spans": [{"start": 1, "end": 3, "label": "A"}]}], "outside"),
        ("a.jsonl", [{"text": "ab", "spans": [[0, 1, "A"]]}], r"\$\.spans\[0\]"),
        (
            "a.jsonl",
            [{"text": "ab", "spans": [], "relations": [{"head": 0, "tail": 1, "label": "r"}]}],
            "links",
        ),
        (
            "a.jsonl",
            [{"text": "🔧泵阀", "spans": [{"start": 2, "end": 3, "label": "A", "text": "泵"}]}],
            "code points",
        ),
        ("a.jsonl", [{"text": "ab", "words": [[0, 2], [1, 2]]}], "overlaps"),
        ("a.jsonl", [{"text": "a" * (MAX_PASSAGE + 1)}], "longer than"),
        ("a.conll", "pump B-P\nleak NOUN\n", "line 2: Expected a token and then a tag"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_fault_is_named_with_its_place(write, name, text, message):
    with pytest.raises(UserError, match=f"{name}.*{message}"):
        read(write(name, text))


@pytest.mark.parametrize(
    "tags", ["B-P I-P B-P O", "I-P I-P B-P O", "B-P E-P S-P O", "B-P L-P U-P O", "b_P i_P b_P o"]
)
def test_every_tag_scheme_gives_the_same_spans(write, tags):
    lines = [
        f"{w} NN {tag}" for w, tag in zip(["oil", "pump", "seal", "#"], tags.split(), strict=True)
    ]
    (record,) = read(write("train.txt", "-DOCSTART- -X- O\n\n# a comment\n" + "\n".join(lines)))
    assert record.text == "oil pump seal #"
    assert record.parts[0].annotation.spans == (Span(0, 8, "P"), Span(9, 13, "P"))


def test_chinese_tokens_join_without_spaces(write):
    by_character = read(write("a.bmes", "M B-E\nB M-E\nA E-E\n  O\n泵 S-P\n"))[0]
    assert (by_character.text, by_character.parts[0].annotation.words) == ("MBA 泵", None)
    by_word = read(write("a.bio", "更换\tO\nball\tB-P\nvalve\tI-P\n"))[0]
    assert by_word.text == "更换ball valve"
    assert by_word.parts[0].annotation.words == ((0, 2), (2, 6), (7, 12))


def test_segmented_text_gives_words_and_finishes_nothing(write):
    (record,) = read(write("a.seg", "更换  液压泵 。\n"))
    annotation = record.parts[0].annotation
    assert (record.text, annotation.words, annotation.state) == (
        "更换液压泵。",
        ((0, 2), (2, 5), (5, 6)),
        State.TODO,
    )


def test_unknown_keys_are_kept_or_reported(write):
    line = {"text": "ab", "shift": 2, "spans": [{"start": 0, "end": 1, "label": "A", "kb": 1}]}
    file = InputFile(write("a.jsonl", [line]))
    assert [record.meta for record in read_records(file)] == [{"shift": 2}]
    assert file.notices == [
        "a.jsonl: Kept as metadata: shift.",
        "a.jsonl: These keys were not read: kb.",
    ]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.txt", "\ufeffpump\r\n\r\n EN 15085 \r\n", [Term("pump"), Term("EN 15085")]),
        (
            "a.txt",
            "焊条 300 n\n坡口 12\nball valve 3\n",
            [Term("焊条"), Term("坡口"), Term("ball valve")],
        ),
        ("a.csv", "pump\nseal\n", [Term("pump"), Term("seal")]),
        (
            "a.csv",
            "Label;Term;Aliases\nItem;cylinder;cyl|cyln\n",
            [Term("cylinder", "Item", ("cyl", "cyln"))],
        ),
    ],
)
def test_word_lists(write, name, text, expected):
    assert read_terms(InputFile(write(name, text))) == expected


def test_the_resume_tags_give_the_spans_of_its_jsonl(shared):
    tagged, given = (
        read(shared / "corpora/resume" / name) for name in ("test.char.bmes", "test.jsonl")
    )
    assert [(r.text, r.parts) for r in tagged] == [(r.text, r.parts) for r in given]


def test_public_conll_files_are_read_or_refused_truly(shared):
    folder = shared / "formats/conll"
    (record, *_) = read(folder / "dkpro.en-orig.conll")
    assert [record.text[s.start : s.end] for s in record.parts[0].annotation.spans] == [
        "U.N.",
        "Ekeus",
        "Baghdad",
    ]
    assert read(folder / "dkpro.germeval2014_test.conll")[0].text.startswith("Aufgrund seiner")
    with pytest.raises(UserError, match="line 1"):
        read(folder / "doccano.labeling.invalid.conll")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Asset,Description,Type\nA,pump leaking at seal,call\nB,replace bucket tooth,text\n",
            "pump leaking at seal",
        ),
        ("pump leaking at seal\nreplace bucket tooth\n", "pump leaking at seal"),
        (
            "2020-01-02,pump leaking at seal\n2020-01-03,replace bucket tooth\n",
            "pump leaking at seal",
        ),
        (
            "Work order description\npump leaking at seal\nreplace bucket tooth\n",
            "pump leaking at seal",
        ),
    ],
)
def test_no_row_is_mistaken_for_the_header(write, text, expected):
    assert [record.text for record in read(write("a.csv", text))] == [
        expected,
        "replace bucket tooth",
    ]


def test_rows_keep_their_ids_when_a_file_grows_or_is_saved_again(write):
    first = read(write("a.csv", "id,text,cost\n1,pump leak,1\n,seal worn,407.40\n"))
    again = read(write("b.csv", "id,text,cost\n1,pump leak,1\n,seal worn,407.4\n,new one,2\n"))
    assert [record.id for record in again[:2]] == [record.id for record in first]


def test_codes_labels_and_comments_in_word_lists(write):
    assert read_terms(InputFile(write("a.txt", "云计算 5\nEN 15085\n"))) == [
        Term("云计算"),
        Term("EN 15085"),
    ]
    assert read_terms(InputFile(write("b.txt", "# mine\nterm\nball valve\tItem\n"))) == [
        Term("ball valve", "Item")
    ]


def test_a_reports_totals_and_repeated_headers_are_no_records(write):
    header = "id,Brand,Description,Cost\n"
    body = f"1,Total,oil change,10\n{header}2,Shell,Total,5\n,,Subtotal:,15\n{header},,合 计,15\n"
    file = InputFile(write("a.csv", header + body), ReadOptions(text_column="Description"))
    assert [(r.id, r.text) for r in read_records(file)] == [("1", "oil change"), ("2", "Total")]
    assert file.notices == ["a.csv: Rows of totals left out: 2."]


def test_text_with_tabs_is_a_table_only_if_it_names_its_columns(write):
    table = write("a.txt", "工单号\t故障描述\r\n1\t液压泵漏油\r\n2\t履带松动\r\n".encode("utf-16"))
    assert [record.text for record in read(table)] == ["液压泵漏油", "履带松动"]
    (standard,) = read(write("b.txt", "1\tScope of the text\n2\tTerms\n3\tWelding\n"))
    assert len(standard.parts) == 3


def test_a_json_list_reads_as_its_lines_would(write):
    listed = '[\n {"id": 1,\n  "text": "泵"},\n {"id": 2, "text": "阀"}\n]'
    assert [(r.text, r.line) for r in read(write("a.json", listed))] == [("泵", 2), ("阀", 4)]
    with pytest.raises(UserError, match="line 4"):
        read(write("a.json", listed.replace('"阀"', "null")))

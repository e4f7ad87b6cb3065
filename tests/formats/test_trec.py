import io

import pytest

from tlpdesk import UserError
from tlpdesk.formats.inputs import InputFile
from tlpdesk.formats.trec import read_judgements, read_queries, write_run

QUERIES = {"51": "oil & leak", "52": "油泵漏油，更换密封圈"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "topics",
            "<top>\n<num> Number: 051\n<title> Topic: oil &amp;\n leak\n<desc> More.\n</top>\n"
            "<TOP><NUM>52</NUM><DESC>油泵漏油，更换密封圈</DESC></TOP>",
        ),
        (
            "q.xml",
            '<topics><topic number="51"><query>oil &amp; leak</query></topic>\n'
            "<topic type='a' number='52'><query>油泵漏油，更换密封圈</query></topic></topics>",
        ),
        ("q.jsonl", [{"_id": id_, "text": text} for id_, text in QUERIES.items()]),
        ("q.csv", "qid;query\r\n51;oil & leak\r\n52;油泵漏油，更换密封圈\r\n"),
        ("bare.csv", '"51","oil & leak"\r\n"52","油泵漏油，更换密封圈"\r\n'),
        ("q.tsv", "id\ttext\n51\toil & leak\n\n52\t油泵漏油，更换密封圈\n".encode("utf-16")),
        ("q.txt", "51. oil & leak\r\n52、油泵漏油，更换密封圈".encode("gbk")),
    ],
)
def test_queries_read_the_same_however_they_were_saved(write, name, content):
    assert read_queries(InputFile(write(name, content))) == QUERIES


def test_a_part_number_is_not_taken_for_an_id(write):
    found = read_queries(InputFile(write("q.txt", "P-101 seal\nP-102 leak\n3 phase motor\n")))
    assert found == {"1": "P-101 seal", "2": "P-102 leak", "3": "3 phase motor"}


@pytest.mark.parametrize(
    "content",
    [
        "1 0 a 1\n1 0 b 0\n1 0 c -1\n2  Q0  d  2\n",
        "\ufeff# judged twice\r\n001\t0\ta\t1\r\n\r\n002\t0\td\t1.0\r\n",
        "query-id\tcorpus-id\tscore\n1\ta\t1\n2\td\t1\n",
        '"1";"0";"a";"1"\n;;;\n"2";"0";"d";"1"\n',
    ],
)
def test_judgements_read_the_same_however_they_were_saved(write, content):
    assert read_judgements(InputFile(write("qrels", content))) == {"1": {"a"}, "2": {"d"}}


@pytest.mark.parametrize(
    ("read", "content", "message"),
    [
        (read_queries, "7\toil\n8\n9\tseal\n", "line 2: The other lines"),
        (read_queries, "7 oil\n7 seal\n", "line 2: The query id “7” is repeated"),
        (read_queries, "\n\n", "no queries"),
        (read_judgements, "1 Q0 a 1 0.5 run\n", "line 1: A judgement is"),
        (read_judgements, "1 0 a 0\n", "No document is judged relevant"),
    ],
)
def test_a_fault_is_named_with_its_line(write, read, content, message):
    with pytest.raises(UserError, match=message):
        read(InputFile(write("file.txt", content)))


def test_an_id_with_a_space_stays_one_column(write):
    write_run({"q 1": [("WO 7", 0.5)]}, out := io.BytesIO())
    assert out.getvalue() == b"q%201 Q0 WO%207 1 0.500000 tlpdesk\n"
    assert read_judgements(InputFile(write("qrels", "q 1\t0\tWO 7\t1"))) == {"q%201": {"WO%207"}}

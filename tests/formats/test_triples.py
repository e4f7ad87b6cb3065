import csv

import networkx as nx
import pytest
import rdflib

from tlpdesk.errors import UserError
from tlpdesk.formats.inputs import InputFile
from tlpdesk.formats.triples import Triple, read_triples, write_triples

AWKWARD = Triple(
    "=1+1", 'is "like" <b>', "油泵🔧 & \\", "A;B", "", False, False, 3, 0.5, "a\x0c\nb", "007"
)
DENIED = Triple("=1+1", "has problem", "leak", "A;B", "Problem", negated=True)
EDGES = [("0", "1", AWKWARD), ("0", "2", DENIED)]


def test_csv_comes_back_the_same_and_runs_no_formula(tmp_path):
    (path,) = write_triples(EDGES, tmp_path / "g.csv", None, [])
    assert "\n'=1+1," in path.read_text("utf-8")
    assert read_triples(InputFile(path)) == [AWKWARD, DENIED]


def test_graphml_is_read_by_networkx(tmp_path):
    graph = nx.read_graphml(*write_triples(EDGES, tmp_path / "g.graphml", None, []))
    assert graph.nodes["1"]["name"] == AWKWARD.tail
    assert (graph["0"]["1"]["count"], graph["0"]["2"]["negated"]) == (3, True)


def test_turtle_never_asserts_what_is_negated(tmp_path):
    (path,) = write_triples(EDGES, tmp_path / "g.ttl", None, [])
    graph = rdflib.Graph().parse(data=path.read_text("utf-8"), format="turtle")
    named = {str(name): thing for thing, name in graph.subject_objects(rdflib.RDFS.label)}
    assert (named["=1+1"], named[AWKWARD.relation], named[AWKWARD.tail]) in graph
    assert (None, named["has problem"], None) not in graph
    assert (None, rdflib.OWL.targetIndividual, named["leak"]) in graph


def test_neo4j_gets_nodes_and_relationships(tmp_path):
    nodes, links = (
        list(csv.DictReader(path.read_text("utf-8").splitlines()))
        for path in write_triples(EDGES, tmp_path / "g.csv", "neo4j", [])
    )
    assert nodes[0] == {"id:ID": "0", "name": "=1+1", ":LABEL": "A,B"}
    assert [(row[":END_ID"], row[":TYPE"]) for row in links] == [
        ("1", AWKWARD.relation),
        ("2", "NOT has problem"),
    ]


def test_a_chinese_sheet_is_read(write):
    path = write(
        "t.csv", "故障知识\r\n头实体;关系;尾实体;否定\r\n油泵 ;故障;漏油;是\r\n".encode("gbk")
    )
    assert read_triples(InputFile(path)) == [Triple("油泵", "故障", "漏油", negated=True)]


@pytest.mark.parametrize(
    ("content", "says"),
    [
        ("a,b,c\nx,y,z\n", "Name three columns"),
        ("head,relation,tail\n", "no triples"),
        ("head,relation,tail\nx,,z\n", "line 2.*“relation” is empty"),
        ("head,relation,tail,confidence\nx,y,z,nan\n", "from 0 to 1"),
        ("head,relation,tail,negated\nx,y,z,perhaps\n", "yes or no"),
    ],
)
def test_a_fault_is_named(write, content, says):
    with pytest.raises(UserError, match=says):
        read_triples(InputFile(write("t.csv", content)))

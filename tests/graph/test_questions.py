import pytest

from tlpdesk import Project
from tlpdesk.graph.picture import FIRST, MORE, Focus
from tlpdesk.project.samples import sample_project

CHINESE = """head,relation,tail,head_label,tail_label,negated
发动机,部件故障,抖动,部件单元,故障状态,
发动机,部件故障,漏水,部件单元,故障状态,yes
喷油器,组成,发动机,部件单元,部件单元,
喷油器,部件故障,漏油,部件单元,故障状态,
发动机,组成,整车,部件单元,部件单元,
整车,部件故障,跑偏,部件单元,故障状态,
油泵,部件故障,漏油,部件单元,故障状态,
"""
ENGLISH = """head,relation,tail,head_label,tail_label
air conditioner,hasPart,compressor,Asset,Asset
cabin,hasPart,air conditioner,Asset,Asset
air compressor,isA,compressor,Asset,Asset
leaking,concerns,air conditioner,Event,Asset
leak,concerns,P-101,Event,Asset
replace,concerns,compressor,Job,Asset
bucket cylinder,hasPart,rod,Asset,Asset
bucket cyl,hasPart,gland,Asset,Asset
swing pinion,hasPart,tooth,Asset,Asset
swing pin,hasPart,bush,Asset,Asset
A/C,hasPart,belt,Asset,Asset
rod,hasProperty,crack,Asset,Property
cracked,concerns,rod,State,Asset
grade,determinedBy,load,Rule,Rule
"""


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    folder = tmp_path_factory.mktemp("questions")
    with Project.create(folder / "both.tlp", user="lead") as project:
        hub = "head,relation,tail\n" + "".join(f"hub,feeds,tank {n}\n" for n in range(5000))
        for text in (CHINESE, ENGLISH, hub + "hub,feeds,tank 4321\nhub,rests on,frame\n"):
            (folder / "triples.csv").write_text(text, "utf-8")
            project.graph.import_triples(folder / "triples.csv")
        yield project.graph


def told(answer):
    return {f"{f.head.name}>{'!' * f.negated}{f.tail.name}" for f in answer.facts}


@pytest.mark.parametrize(
    ("question", "facts"),
    [
        ("发动机有哪些故障", "发动机>抖动,发动机>!漏水,喷油器>发动机,喷油器>漏油"),
        ("发动鸡有什么毛病？", "发动机>抖动,发动机>!漏水,喷油器>发动机,喷油器>漏油"),
        ("发动机由什么组成", "喷油器>发动机"),
        ("发动机有哪些部件", "喷油器>发动机"),
        ("喷油器是哪个设备的部件", "喷油器>发动机"),
        ("发动机属于什么", "发动机>整车"),
        ("哪些部件会漏油", "喷油器>漏油,油泵>漏油"),
        ("发动机哪些部件漏油", "喷油器>发动机,喷油器>漏油"),
        ("what faults does the 油泵 have", "油泵>漏油"),
        ("发动机不得怎样", "发动机>!漏水"),
        ("what is part of the air conditioner", "air conditioner>compressor"),
        ("parts of the AIR CONDITONER", "air conditioner>compressor"),
        ("what is the air conditioner part of?", "cabin>air conditioner"),
        ("what contains the compressor", "air conditioner>compressor"),
        ("what kinds of compressor are there", "air compressor>compressor"),
        ("what is wrong with the air conditioner", "leaking>air conditioner"),
        ("what was done to compressors", "replace>compressor"),
        ("what leaks", "leaking>air conditioner,leak>P-101"),
        ("what does the grade depend on", "grade>load"),
        ("what determines the grade", "grade>load"),
        ("parts of the bucket cylinder", "bucket cylinder>rod,bucket cyl>gland"),
        ("parts of the swing pinion", "swing pinion>tooth"),
        ("what needs replacing", "replace>compressor"),
        ("what breaks on the air conditioner", "leaking>air conditioner"),
        ("is the rod cracked", "cracked>rod,rod>crack"),
        ("cabin and compressor", "cabin>air conditioner,air conditioner>compressor"),
    ],
)
def test_a_question_gets_just_its_facts(graph, question, facts):
    answer = graph.ask(question)
    assert answer.answered
    assert told(answer) == set(facts.split(","))


def test_it_shows_how_it_read_the_question(graph):
    assert graph.ask("what is part of the air conditoner").reading == (
        ("part of", "air conditioner → hasPart → ?, ? → 组成 → air conditioner"),
        ("air conditoner", "the nearest node, air conditioner"),
    )


@pytest.mark.parametrize(
    ("question", "says"),
    [
        ("直升机有哪些故障", "does not know “直升机”"),
        ("faults of P-102", "does not know “P-102”"),
        ("warranty of the cabin", "does not know “warranty”"),
        ("what is part of the air compressor", "no answer"),
        ("cabin and 油泵", "No path"),
        ("<img src=x> & 100%", "no answer"),
        ("what", "no answer"),
        ("?", "no answer"),
        ("x" * 201, "at most 200"),
    ],
)
def test_it_says_when_it_has_no_answer(graph, question, says):
    answer = graph.ask(question)
    assert not answer.answered
    assert says in answer.message


@pytest.mark.parametrize(
    "typed", ["air cond", "ＡＩＲ　ＣＯＮＤ", "conditioner air", "air condtioner"]
)
def test_search_forgives(graph, typed):
    assert graph.search(typed)[0].name == "air conditioner"


def test_a_form_of_a_word_that_the_answer_lacks_is_not_drawn(graph):
    assert {node.name for node in graph.picture(Focus("does P-101 leak")).nodes} == {
        "P-101",
        "leak",
    }


def test_it_offers_names_that_it_dare_not_take(graph):
    assert graph.ask("parts of the air conditioner").near[0].name == "A/C"
    assert [graph.search(typed)[0].name for typed in ("喷器", "发动基组")] == ["喷油器", "发动机"]


def test_a_hub_shows_its_strongest_of_each_type_and_offers_more(graph):
    picture = graph.picture(focus := Focus("hub"))
    assert [fact.tail.name for fact in picture.facts[:2]] == ["tank 4321", "frame"]
    assert picture.hidden["hub"] == 5001 - FIRST
    more = graph.picture(focus := focus.expanding("hub"))
    assert more.facts[:FIRST] == picture.facts
    assert len(more.facts) == FIRST + MORE
    assert [node.name for node in graph.picture(focus.collapsing("hub")).nodes] == ["hub"]


def test_the_welding_sample_explains_check_grades():
    with Project.open(sample_project("welding")) as project:
        facts = {str(fact): fact.example.text for fact in project.graph.ask("检查等级").facts}
    assert {f"CT {n} → belong to → 检查等级" for n in range(1, 5)} <= facts.keys()
    assert "由焊缝质量等级决定" in facts["检查等级 → based on → 焊缝质量等级"]
    assert "质量部门负责" in facts["质量部门 → requirement → 检查等级"]

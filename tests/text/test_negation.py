"""Negation from cue words. In the cases, [x] is a span and [~x] one that must come out negated."""

import random
import re

import pytest

from tlpdesk.corpus.annotation import Annotation, Relation, Span
from tlpdesk.text.negation import propose_negation

_MARKED = re.compile(r"\[(~?)(@?)(.*?)\]")


def read(marked: str) -> tuple[str, tuple[Span, ...], list[bool]]:
    """The text, its spans and the flags expected. An "@" gives a span a second label."""
    text, spans, flags, at = "", [], [], 0
    for match in _MARKED.finditer(marked):
        text += marked[at : match.start()]
        spans.append(Span(len(text), len(text) + len(match[3]), "Item" if match[2] else "Other"))
        flags.append(bool(match[1]))
        text, at = text + match[3], match.end()
    return text + marked[at:], tuple(spans), flags


BANS = [
    "[@焊缝]不得有[~裂纹]、[~气孔]和[~夹渣]，[@焊后]应[打磨]。",
    "[@焊缝]不得有[~裂纹]，[~气孔]，[~夹渣]等缺陷。",
    "[@焊缝]不得有下列缺陷：[~裂纹]、[~未熔合]。",
    "[@焊缝]不得有[~裂纹]且[余高]应均匀。",
    "[@焊缝]不得有大于2.5 mm的[~气孔]。",
    "[@铝合金]严禁使用[~碳弧气刨]，只能用[铣刀]。",
    "禁止[~补焊]；[返修]须经批准。",
    "[盖面层]不宜采用[~锤击]。",
    "[焊条]不应[~受潮]。",
    "[@焊缝]不允许存在[~裂纹]。",
    "[@铝合金]不能采用[~磁粉检测]。",
    "不得在[@坡口]以外的[@母材]上[~引弧]。",
    "不得借用[@外协单位]的[~评定报告]。",
    "不得降低[焊缝质量等级]。",
    "[严禁使用][~@螺纹钢]",
    "[收弧]时应填满，防止产生[~弧坑裂纹]。",
    "避免造成[@继电器]或[@开关][~误动]",
    "严禁[~打磨][~@焊缝]",
    "Do not [~weld] on the [@tank].",
    "DON'T [~grease], [inspect] only",
    "The [@weld] shall not have [~cracks], [~pores] and [~slag].",
    "[@Welds] must not be [~peened] but may be [ground].",
    "The [@joint] shall be free from [~rust] and [~scale].",
]
ABSENCES = [
    "[@焊缝]无[~裂纹]、[~气孔]。",
    "确认无明显[~裂纹]后方可[焊接]。",
    "[@油泵]未见[~漏油]，[@阀门][卡滞]。",
    "未发现[@油泵][~漏油]",
    "[@线束]没有[~破损]和[~短路]",
    "[@壳体]无[~损坏]，[@接头]不[~漏油]",
    "[@坡口]无[~油污]",
    "未发现[@电动机轴承][~磨损]",
    "1、未见[~漏油]2、[@管路][堵塞]",
    "[@pump]: no [~leak] found",
    "no [~leak] found replaced [@seal]",
    "NIL [~LEAKS] AT [@PUMP]",
    "no [@oil] [~leak], [@belt] [worn]",
    "no [~cracks], [~leaks] or [~damage]",
    "no [~leaks], [worn] and [bent]",
    "no [~leak] and [@pump] [noisy]",
    "no [~leak]\n[@seal] [worn]",
    "[@motor] runs without [~noise] and [~vibration]",
    "checked [@seal] - not [~leaking]",
    "🔧检查no [~leak]",
]
VERDICTS = [
    "[@pump] [~leak] not found",
    "[inspect] [@plate] for [~cracks], none found",
    "[~Cracks], [~pores] and [~slag] are not permitted.",
    "[~Cracks] in the [@weld] shall not be allowed.",
    "[~leaks]: nil",
    "[~裂纹]和[~未熔合]不允许存在。",
    "[leak] cause not found",
]
FACTS = [
    "[@horn] [not working] near [@cab]",
    "[@horn] not [working]",
    "[@radio] no [power]",
    "[@pin] [no] [@grease]",
    "[@truck] [won't start] [@battery] [flat]",
    "[@brakes] do not [hold]",
    "no.2 [@engine] [leaking]",
    "No 2 [@engine] [leaking]",
    "no-load [current] high",
    "[@nozzle] [noisy], note the [@knot]",
    "not only [worn] but [bent]",
    "[@发动机]无法[启动]",
    "[@空调][不工作]",
    "[@空调]不[工作]",
    "[@电源]无[输出]",
    "[@电源][无输出][@指示灯][闪烁]",
    "无损检测发现[裂纹]",
    "[@不锈钢][焊缝]有[未焊透]和[未熔合]",
    "用无水[乙醇]擦洗",
    "检查有无[裂纹]、有没有[漏油]",
    "不得不[返修]",
    "不可避免时[补焊]",
    "[@凸轮][加工不准]或[磨损]",
    "无真空源或[@管路][漏气]",
    "[@pump] shall not run without [oil cooling]",
    "严禁无[预热]施焊",
]
LIMITS = [
    "[@温度]不得低于[5℃]",
    "[@温度]不得[~低于 5℃]",
    "[@温度][不得低于][5℃]",
    "[@错边量]不应大于[壁厚]的[10%]",
    "[@宽度]不[~小于][1 m]",
    "严禁[@层间温度]超过[250℃]",
    "[@Temperature] shall not exceed [250 C]",
    "[@Temperature] shall not [~exceed 250 C]",
    "[@Gap] must not be less than [2 mm]",
    "no more than [two repairs]",
    "Do not let the [@pressure] rise above [8 bar]",
]


@pytest.mark.parametrize("marked", BANS + ABSENCES + VERDICTS + FACTS + LIMITS)
def test_spans(marked: str) -> None:
    text, spans, expected = read(marked)
    proposed = propose_negation(text, Annotation(spans=spans))
    assert [span.negated for span in proposed.spans] == expected
    backwards = propose_negation(text, Annotation(spans=spans[::-1]))
    assert backwards.spans == proposed.spans[::-1]


@pytest.mark.parametrize(
    ("marked", "label", "negated"),
    [
        ("[@焊缝]不得有[~裂纹]", "requirement", True),
        ("[@pump]: no [~leak] found", "has problem", True),
        ("no [~leak] at [@pump]", "has problem", True),
        ("[本规范]不适用于[@铸铁]", "applicable to", True),
        ("[This code] does not apply to [@cast iron]", "applicable to", True),
        ("[焊丝]受潮，严禁用于[@构架]", "applicable to", True),
        ("[@pump] no leak at [@seal]", "part of", False),
        ("[@侧梁]的[@焊缝]不得有裂纹", "belong to", False),
        ("[层间温度]不得低于[预热温度]", "based on", False),
        ("[层间温度]不得低于[预热温度]", "低于", True),
        ("[Gap] shall not exceed [2 mm]", "exceeds", True),
        ("[@horn] [not working]", "has problem", False),
    ],
)
def test_relations(marked: str, label: str, negated: bool) -> None:
    text, spans, expected = read(marked)
    links = (Relation(0, 1, label), Relation(1, 0, label))
    proposed = propose_negation(text, Annotation(spans=spans, relations=links))
    assert [link.negated for link in proposed.relations] == [negated, negated]
    assert [span.negated for span in proposed.spans] == expected


def test_a_text_with_no_cue_gives_the_same_object() -> None:
    text, spans, _ = read("[@pump] [leaking]")
    annotation = Annotation(spans=spans)
    assert propose_negation(text, annotation) is annotation


def test_every_sentence_of_a_long_text_is_read_alone() -> None:
    text, spans, expected = read("[@焊缝]不得有[~裂纹]。[@泵][漏油]。[~leak] not found. " * 500)
    assert [s.negated for s in propose_negation(text, Annotation(spans=spans)).spans] == expected


def test_flags_are_only_ever_set_and_nothing_else_changes() -> None:
    chance = random.Random(5)
    pieces = [
        "不得",
        "无",
        "低于",
        "在",
        "上",
        "的",
        "、",
        "，",
        "裂纹",
        " no ",
        " not found",
        " or ",
    ]
    for _ in range(300):
        text = "".join(chance.choices(pieces, k=10))
        spans = tuple(
            Span(start, min(len(text), start + chance.randint(1, 5)), "A", 0.5, start % 3 == 0)
            for start in chance.choices(range(len(text)), k=5)
        )
        before = Annotation(spans=spans, relations=(Relation(0, 1, "r", 0.5, negated=True),))
        after = propose_negation(text, before)
        assert after.relations == before.relations
        for old, new in zip(before.spans, after.spans, strict=True):
            assert (new.key, new.confidence) == (old.key, old.confidence)
            assert new.negated >= old.negated
        assert propose_negation(text, after) == after


def test_a_numbered_part_and_a_nested_span_are_not_denied() -> None:
    text, spans, _ = read("NO'1 [@roller]")
    assert not propose_negation(text, Annotation(spans=spans)).spans[0].negated
    nested = Annotation(
        spans=(Span(3, 15, "Item"), Span(11, 15, "Item")), relations=(Relation(0, 1, "is a"),)
    )
    proposed = propose_negation("no exhaust leak found", nested)
    assert proposed.spans[0].negated
    assert not proposed.relations[0].negated

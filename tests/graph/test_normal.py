import pytest
from hypothesis import given
from hypothesis import strategies as st

from tlpdesk.graph.context import lead_in
from tlpdesk.graph.edits import TAG
from tlpdesk.graph.normal import normal


@pytest.mark.parametrize(
    "same",
    [
        ("CT 1", "CT1", "ct-1", "ＣＴ　１"),
        ("o-ring", "O RINGS", "oring"),
        ("battery", "Batteries"),
        ("switch", "switches"),
        ("hose", "HOSES", "hoses."),
        ("tooth", "teeth"),
        ("won't start", "wont start"),
        ("焊接工艺规程", "《焊接工艺规程》", "焊接 工艺规程"),
        ("EN 15085-3", "EN15085–3"),
    ],
)
def test_spellings_of_one_thing_meet(same):
    assert len(set(map(normal, same))) == 1


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("15085-3", "150853"),
        ("1.5 mm", "15 mm"),
        ("P-101A", "P-101B"),
        ("-40", "40"),
        ("B-", "B"),
        ("ABS", "AB"),
        ("TPMS", "TPM"),
        ("X20-ABCS", "X20-ABC"),
        ("bearing", "bear"),
        ("glass", "glas"),
    ],
)
def test_different_things_stay_apart(one, other):
    assert normal(one) != normal(other)


@given(st.text(min_size=1).filter(str.strip))
def test_any_text_has_a_normal_form(text):
    assert normal(text)
    assert TAG not in normal("a" + text)


def test_a_list_item_is_led_in_by_the_sentence_that_opens_its_list():
    earlier = ["2 不得有裂纹；", "1 表面应清洁；", "7.3.2 焊缝应符合下列规定：", "7.3.1 别的。"]
    assert lead_in("3 不得有气孔。", earlier) == earlier[2]
    assert lead_in("7.3.3 另一条。", earlier) == earlier[0]
    assert lead_in("The first.", []) == ""

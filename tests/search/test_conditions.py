import pytest

from tlpdesk import UserError
from tlpdesk.search.conditions import meets

COSTS = ["90", "1,200.50", "$700", "-5", "n/a", ""]
DATES = ["2009-12-31", "2010/3/5", "2010-11-02 08:00:00", "2011年1月9日", ""]


@pytest.mark.parametrize(
    ("values", "condition", "kept"),
    [
        (COSTS, "> 500", [1, 2]),
        (COSTS, "＜＝90", [0, 3]),
        (COSTS, ">1000", [1]),
        (DATES, "> 2010", [3]),
        (DATES, "<= 2010", [0, 1, 2]),
        (DATES, ">= 2010-04", [2, 3]),
        (DATES, "< 2010.3.6", [0, 1]),
        (["007", "7", "PM01", "pm02 "], "7", [1]),
        (["007", "7", "PM01", "pm02 "], "PM02", [3]),
        (["007", "7", "PM01", "pm02 "], "~pm", [2, 3]),
        (["A", "B", ""], "!= a", [1, 2]),
        (["A", "B", "C", ""], "<= B", [0, 1]),
    ],
)
def test_values_compare_as_people_mean_them(values, condition, kept):
    assert [at for at, value in enumerate(values) if meets(condition)(value)] == kept


@pytest.mark.parametrize(
    ("value", "condition"),
    [("01/02/2010", ">2009"), ("2010-01-02", "<1/2/2010"), ("1.200,50", ">5")],
)
def test_what_reads_in_two_ways_is_not_guessed(value, condition):
    with pytest.raises(UserError, match="two ways"):
        meets(condition)(value)

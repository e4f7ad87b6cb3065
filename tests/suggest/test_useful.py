"""Most useful first: what the chooser prefers, and that its pool stays bounded."""

import numpy as np

from tlpdesk.suggest.useful import MOST_CANDIDATES, Chooser


class Doubting:
    """Expects one correction for each of its words in a text."""

    def __init__(self, *words):
        self.words, self.asked = words, []

    def doubt(self, texts):
        self.asked.append(list(texts))
        return np.array([sum(map(text.count, self.words)) for text in texts], np.float32)


def chooser_of(texts, learner=None):
    chooser = Chooser(learner or Doubting())
    chooser.offer(dict(enumerate(texts)))
    while chooser.refresh():
        pass
    return chooser


def test_an_empty_pool_has_nothing_to_choose_or_refresh():
    chooser = Chooser(Doubting())
    chooser.offer({})
    chooser.discard(7)
    chooser.seen("pump")
    assert (chooser.best(3), chooser.refresh()) == ([], False)


def test_with_nothing_learnt_common_wording_beats_oddities_and_blanks():
    texts = ["zq xv", "", "……", "oil pump leak", "oil pump noise", "oil pump seal", "pump leak"]
    order = chooser_of(texts).best(9)
    assert order[0] == 3
    assert set(order[-2:]) == {1, 2}
    assert sorted(order) == list(range(7))


def test_doubt_decides_between_equals_and_is_weighed_by_length():
    assert chooser_of(["更换油泵", "更换阀门"], Doubting("阀")).best(1) == [1]
    assert chooser_of(["更换油泵", "更换阀门"], Doubting("泵")).best(1) == [0]
    assert chooser_of(["seal " + "ok " * 40, "seal ok"], Doubting("seal")).best(1) == [1]


def test_the_list_is_varied_and_copies_come_last():
    texts = [f"Replace oil pump {n}" for n in range(10, 100)] + ["inspect boom hose"]
    assert 90 in chooser_of(texts, Doubting("pump", "hose")).best(2)
    near = ["replace oil pump now", "replace oil pump soon", "check boom hose now", "boom hose"]
    assert sorted(key // 2 for key in chooser_of(near).best(2)) == [0, 1]


def test_the_like_of_a_finished_passage_is_not_chosen_again():
    chooser = chooser_of(["oil pump leak", "oil pump leaks", "boom hose", "OIL  pump leak"])
    assert chooser.best(1) != [2]
    for _time in range(6):
        chooser.seen("oil pump leak")
    chooser.discard(0)
    assert chooser.best(3) == [2, 1, 3]


def test_only_refresh_asks_the_learner_and_only_a_little_at_a_time():
    learner = Doubting("pump")
    chooser = chooser_of([f"pump {'x' * n}" for n in range(200)] + ["泵" * 100_000], learner)
    assert sum(map(len, learner.asked)) == 201
    assert max(len("".join(texts)) for texts in learner.asked) < 2500
    learner.asked.clear()
    chooser.seen("valve")
    chooser.best(5)
    assert not learner.asked
    assert chooser.refresh()


def test_a_rolling_sample_keeps_the_pool_bounded_and_keeps_the_best():
    chooser = chooser_of(["seal seal"], Doubting("seal"))
    for start in range(1, 9000, 3000):
        chooser.offer({key: f"row {key}" for key in range(start, start + 3000)})
        while chooser.refresh():
            pass
    assert len(chooser) == MOST_CANDIDATES
    assert chooser.best(1) == [0]


def test_a_key_offered_with_another_text_takes_that_text():
    chooser = chooser_of(["pump", "hose"], Doubting("seal"))
    chooser.offer({0: "pump", 1: "seal"})
    chooser.refresh()
    assert chooser.best(5) == [1, 0]

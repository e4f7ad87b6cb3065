import random
from itertools import combinations

import pytest

from tlpdesk.graph.layout import Link, arrange, route

ROOM = (760, 540)


def tangle(seed, count):
    chance = random.Random(seed)
    sizes = {str(n): (chance.randint(50, 170), 38) for n in range(count)}
    ends = [(n, chance.randrange(min(n, 4))) for n in range(1, count)] + [(1, 0), (0, 1), (5, 6)]
    return sizes, [Link(str(a), str(b), (chance.randint(40, 90), 16)) for a, b in ends]


def assert_apart(boxes):
    for (a, a_size), (b, b_size) in combinations(boxes, 2):
        assert any(abs(a[i] - b[i]) >= (a_size[i] + b_size[i]) / 2 for i in (0, 1))


@pytest.mark.parametrize("seed", range(3))
def test_no_name_or_caption_overlaps_another(seed):
    sizes, links = tangle(seed, 20)
    places = arrange(sizes, links, {}, ROOM)
    routes = route(places, sizes, links)
    captions = [(r.caption, k.caption) for r, k in zip(routes, links, strict=True) if r.caption]
    assert len(captions) >= len(links) - 2
    assert_apart([(places[key], sizes[key]) for key in sizes] + captions)
    assert arrange(sizes, links, {}, ROOM) == places


def test_new_nodes_move_none_of_the_old():
    sizes, links = tangle(0, 20)
    few = {key: size for key, size in sizes.items() if int(key) < 10}
    before = arrange(few, [k for k in links if k.head in few and k.tail in few], {}, ROOM)
    after = arrange(sizes, links, before, ROOM)
    assert {key: after[key] for key in before} == before
    assert_apart([(after[key], sizes[key]) for key in sizes])


def test_a_node_dropped_on_another_moves_off_it():
    sizes = {"a": (80, 38), "b": (80, 38)}
    places = arrange(sizes, [], {"a": (0, 0), "b": (5, 5)}, ROOM)
    assert places["a"] == (0, 0)
    assert_apart([(places[key], sizes[key]) for key in sizes])
    assert arrange({}, [], {}, ROOM) == {}

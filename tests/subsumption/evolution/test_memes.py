import pytest
from numpy.random import default_rng

from hbrl.subsumption.evolution.memes import MemePool, first_values
from hbrl.subsumption.structure.assignment import assign


def pool_of(size, *reports):
    pool = MemePool(size)
    for meme, fitness in reports:
        pool.report(meme, fitness)
    return pool


def test_a_known_meme_moves_three_tenths_of_the_way():
    assert pool_of(2, ((0, 1), 10.0), ((0, 1), 20.0)).fitness == {(0, 1): pytest.approx(13)}


@pytest.mark.parametrize(("fitness", "kept"), [(0.5, (0,)), (1.0, (0,)), (1.5, (2,))])
def test_a_new_meme_replaces_the_worst_only_if_it_is_better(fitness, kept):
    assert set(pool_of(2, ((0,), 1.0), ((1,), 3.0), ((2,), fitness)).fitness) == {(1,), kept}


def test_the_roulette_by_hand():
    pool = pool_of(3, ((0,), -2.0), ((1,), -1.0), ((2,), 0.0))
    chances = [0.1 / 3, 0.3 + 0.1 / 3, 0.6 + 0.1 / 3]
    assert pool.chances() == pytest.approx(chances)
    drawn = pool.draw(10_000, default_rng(0))
    assert [drawn.count((each,)) / 10_000 for each in range(3)] == pytest.approx(chances, abs=0.02)
    assert pool_of(3, ((0,), 4.0), ((1,), 4.0)).chances() == pytest.approx([0.5, 0.5])


def test_a_pool_of_no_size_gives_no_meme():
    assert pool_of(0, ((0,), 1.0)).draw(2, default_rng(0)) == [None, None]


def test_a_meme_is_the_top_of_a_lifes_first_structure():
    assert first_values(None, [4, 7], 0.5).tolist() == [[0.5, 0.5], [0.5, 0.5]]
    values = first_values((9, 4), [4, 7, 9], 0.5)
    assert values.tolist() == [[0, 0, 0.5], [0.5, 0, 0], [0, 0, 0]]
    assert assign(values).tolist()[:2] == [2, 0]

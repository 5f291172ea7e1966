import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.random import default_rng

from hbrl.subsumption.evolution import populations as breeding
from hbrl.subsumption.evolution.life import Results
from hbrl.subsumption.evolution.options import EvolutionOptions, fitness, uniform, value_based
from hbrl.subsumption.evolution.populations import Populations
from hbrl.subsumption.policy import make_policy
from hbrl.tasks import load_task

GRID = load_task("grid")


def populations(size, start=None):
    pools = Populations(GRID, make_policy(GRID, (), start), [0, 1], size)
    (pools.scatter if start else pools.randomize)(default_rng(0))
    return pools


def test_sharing_by_hand():
    earned = np.array([[1.0, 3.0], [5.0, -3.0], [2.0, 4.0]])
    results = Results(earned.sum(axis=1), None, earned, None, None)
    members = np.array([0, 1, 0])
    assert fitness(members, uniform(results, 1)).tolist() == [(4 + 6) / 2, 2]
    assert fitness(members, value_based(results, 1)).tolist() == [(3 + 4) / 2, -3]


def test_mutation_rate_by_hand():
    rates = [breeding.mutation_rate(0.01, generation) for generation in (1, 3, 15)]
    assert rates == pytest.approx([0.01, 0.005, 0.0025])


def test_a_tournament_of_three_is_lost_by_the_best_only_when_it_is_not_drawn():
    winners = breeding.tournaments(np.array([1.0, 5.0]), 3, 20_000, default_rng(0))
    assert winners.mean() == pytest.approx(1 - 0.5**3, abs=0.01)


def test_crossover_mixes_the_given_share_of_children_evenly():
    mothers, fathers = np.zeros((4000, 30), int), np.ones((4000, 30), int)
    children = breeding.cross(mothers, fathers, 0.25, default_rng(0))
    crossed = children.any(axis=1)
    assert crossed.mean() == pytest.approx(0.25, abs=0.02)
    assert children[crossed].mean() == pytest.approx(0.5, abs=0.02)


def test_hard_mutation_draws_whole_tables_and_soft_mutation_changes_entries():
    tables = np.zeros((4000, 30), int)
    hard = breeding.mutate_hard(tables, 3, 0.1, default_rng(0))
    assert hard.any(axis=1).mean() == pytest.approx(0.1, abs=0.02)
    shares = np.bincount(hard[hard.any(axis=1)].ravel())
    assert shares / shares.sum() == pytest.approx([1 / 3] * 3, abs=0.02)
    soft = breeding.mutate_soft(tables, 3, 0.1, default_rng(0))
    assert np.bincount(soft.ravel()) / soft.size == pytest.approx([0.9, 0.05, 0.05], abs=0.005)


@given(st.integers(2, 9), st.integers(0, 30))
def test_members_play_equally_often(size, extra):
    for members in populations(size).deal(size + extra, default_rng(extra)).values():
        lives = np.bincount(members, minlength=size)
        assert lives.sum() == size + extra
        assert 1 <= lives.min() >= lives.max() - 1


def test_a_given_table_is_a_member():
    table = [1, 0, 0, 1, 0] * 5
    genes = populations(5, {1: table}).genes
    assert genes[0, 25:50].tolist() == table
    assert genes[1, 25:50].tolist() != table


def test_each_population_keeps_its_own_best_whatever_the_mutation():
    pools = populations(4)
    before = pools.genes.copy()
    merit = {0: np.array([0.0, 1, 9, 2]), 1: np.array([0.0, 1, 2, 9])}
    pools.breed(merit, 1, EvolutionOptions(hard_mutation=1), default_rng(0))
    assert pools.genes[0, :50].tolist() == [*before[2, :25], *before[3, 25:50]]
    assert not pools.genes[:, 50:].any()


@pytest.mark.parametrize(("generation", "mutates"), [(39, True), (40, False)])
def test_mutation_stops_at_generation_40_of_50(generation, mutates):
    pools = populations(4)
    pools.genes[:] = 0
    merit = {0: np.zeros(4), 1: np.zeros(4)}
    pools.breed(merit, generation, EvolutionOptions(soft_mutation=1), default_rng(0))
    assert pools.genes.any() == mutates

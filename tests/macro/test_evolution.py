import json

import numpy as np
import pytest

from hbrl.macro.search import SEARCHES
from hbrl.macro.search.genetic import breed
from hbrl.macro.search.search import Evolution, SearchPlan

PLAN = SearchPlan(genes=8, population=24, generations=32)
every_search = pytest.mark.parametrize("search", SEARCHES.values())


def bowl(numbers, genes):
    luck = np.sin(np.array(numbers) * 12.9898)
    return 0.1 * luck - np.square(genes - 1).sum(axis=1)


def evolved(evolution, generations, live=bowl):
    for _ in range(generations):
        evolution.advance(live)
    return evolution


def test_the_best_16_of_96_have_6_children_with_a_tenth_of_their_genes_changed():
    genomes = np.repeat(10.0 * np.arange(96), 500).reshape(96, 500)
    children = breed(genomes, np.arange(96.0), np.random.default_rng(0))
    parents = np.median(children, axis=1)
    assert sorted(parents / 10) == sorted([*range(80, 96)] * 6)
    changes = (children - parents[:, None]).ravel()
    assert np.mean(changes != 0) == pytest.approx(0.1, abs=0.005)
    assert np.percentile(changes[changes != 0], [0, 25, 100]) == pytest.approx(
        [-1, -0.5, 1], abs=0.04
    )


@every_search
def test_it_climbs_and_gives_each_life_a_number_of_its_own(search):
    numbers = []
    evolution = Evolution(search, PLAN, seed=0)
    evolved(evolution, 32, lambda lives, genes: numbers.extend(lives) or bowl(lives, genes))
    assert evolution.champion == pytest.approx(np.ones(8), abs=0.3)
    assert len(set(numbers)) == 24 * 32


@every_search
@pytest.mark.parametrize("stop", [5, 30])
def test_it_goes_on_exactly_from_its_history(search, stop):
    whole = evolved(Evolution(search, PLAN, seed=3), 32)
    resumed = Evolution(search, PLAN, seed=3)
    resumed.replay(json.loads(json.dumps(whole.history[:stop])))
    assert evolved(resumed, 32 - stop).history == whole.history
    assert (resumed.champion == whole.champion).all()


@every_search
def test_it_can_start_around_a_genome(search):
    evolution = evolved(Evolution(search, PLAN._replace(start=np.full(8, 50.0)), seed=0), 1)
    assert evolution.champion == pytest.approx(np.full(8, 50), abs=2)


def test_the_race_goes_to_the_steady_finalist_and_not_to_the_luckiest_life():
    evolution = evolved(Evolution(SEARCHES["cma"], PLAN, seed=0), 29)
    raced = []

    def race(numbers, genes):
        raced.append(genes)
        fitness = (genes == genes[1]).all(axis=1).astype(float)
        fitness[0] = 30
        return fitness

    assert (evolved(evolution, 3, race).champion == raced[0][1]).all()
    assert len(np.unique(np.concatenate(raced), axis=0)) == 2


def test_the_race_is_between_the_last_mean_and_the_pool_of_the_last_third():
    evolution = Evolution(SEARCHES["cma"], PLAN, seed=0)
    means = [evolved(evolution, 1).champion for _ in range(29)]
    raced = []
    evolved(evolution, 1, lambda numbers, genes: raced.extend(genes) or bowl(numbers, genes))
    assert np.array(raced[:2]) == pytest.approx(np.array([np.mean(means[19:], axis=0), means[-1]]))

import os
import subprocess
import sys

import numpy as np
import pytest

from hbrl.core.lanes import zeros
from hbrl.macro.child import reinforce
from hbrl.macro.mind import from_numbers, to_numbers
from hbrl.robots.camera.compiled_lives import live
from hbrl.robots.camera.constants import TrailsConstants
from hbrl.robots.camera.reinforcers import hand_written
from hbrl.robots.camera.twin import Lives

HAND = hand_written(2)
SHORT = TrailsConstants(childhood=3000, adulthood=2000)


def drive(arbiter, learner, twin, cycles, critic):
    """Play some cycles as separate nodes would, with only lists of numbers passing between them."""
    for cycle in cycles:
        x = twin.sense()
        decision = arbiter.act(x, cycle)
        reward = critic(x, cycle)
        learner.learn(x, from_numbers(decision, to_numbers(decision)), reward)
        arbiter.weights = from_numbers(arbiter.weights, to_numbers(learner.weights))
        yield decision, twin.pose
        twin.move(decision.action)


def driven_childhood(life, k, genes):
    (arbiter, twin), (learner, _) = life.childhood(k), life.childhood(k)
    speed, cycles = zeros(1), range(life.constants.childhood)
    for decision, _ in drive(
        arbiter, learner, twin, cycles, lambda x, _: reinforce(genes, x, speed)
    ):
        speed[:] = decision.action.speed
    return learner.weights.actor


def driven_adulthood(life, macro_actions):
    (arbiter, twin), (learner, _) = life.adulthood(macro_actions), life.adulthood(macro_actions)
    length = life.constants.adulthood
    for trail in range(life.floor.trails):
        twin.change_trail(trail, trail * length)
        learner.change_task()
        arbiter.change_task()
        cycles = range(trail * length, (trail + 1) * length)
        steps = drive(arbiter, learner, twin, cycles, lambda _, cycle: twin.reward(cycle))
        yield [to_numbers((pose.x, pose.y, decision.macro)) for decision, pose in steps]


@pytest.mark.parametrize(
    "settings", [{}, {"adult": "fast", "motion": "arc", "floor": "three-trails"}], ids=str
)
def test_one_life_driven_from_python_is_the_compiled_life_to_the_last_bit(settings):
    constants = TrailsConstants(childhood=300, adulthood=500, **settings)
    life = Lives(constants, 4, [5])
    genes = np.float32(hand_written(life.floor.trails))
    compiled = live(constants, 4, range(16), genes, traced=500)
    learned = np.array([driven_childhood(life, k, each[:, None]) for k, each in enumerate(genes)])
    assert learned.any()
    assert (learned[..., 0] == compiled.macro_actions[5]).all()
    assert list(driven_adulthood(life, learned)) == compiled.trace[5].tolist()


def test_a_life_is_the_same_alone_and_in_any_batch():
    genes = np.random.default_rng(0).uniform(-1, 1, (40, 2, 48))
    together = live(SHORT, 1, range(40), genes, traced=10)
    assert len(np.unique(together.trace, axis=0)) == 40
    for some in ([0], [39], [17, 3, 32]):
        for part, whole in zip(live(SHORT, 1, some, genes[some], traced=10), together, strict=True):
            assert (part == whole[some]).all()


def test_a_cpu_without_avx_lives_the_same_life():
    script = (
        "from hbrl.robots.camera import reinforcers as hand, compiled_lives as life;"
        "short = life.TrailsConstants(childhood=3000, adulthood=2000);"
        "print(life.live(short, 0, range(16), hand.hand_written(2), traced=1).trace.tolist())"
    )
    generic = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    printed = subprocess.check_output([sys.executable, "-c", script], env=generic, text=True)
    assert printed.strip() == str(live(SHORT, 0, range(16), HAND, traced=1).trace.tolist())


@pytest.mark.parametrize(
    ("genes", "median"),
    [
        (HAND, 1.09),
        (np.random.default_rng(0).uniform(-1, 1, (96, 2, 48)), 0.62),
        (HAND[:0], 0.46),
    ],
    ids=["hand-written", "random", "no childhood"],
)
def test_yardsticks_reach_their_known_fitness(genes, median):
    fitness = live(TrailsConstants(), 0, range(96), genes).fitness
    assert np.median(fitness) == pytest.approx(median, abs=0.05)


def test_genes_of_the_wrong_size_never_reach_compiled_code():
    with pytest.raises(ValueError, match="needs 48 genes, not 47"):
        live(SHORT, 0, [0], HAND[:, :47])

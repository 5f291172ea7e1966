import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hbrl.core.compiling import compiled
from hbrl.core.errors import InputError
from hbrl.core.randomness import stream
from hbrl.robots.lifts import twin
from hbrl.robots.lifts.twin import (
    HIGHEST,
    LOWEST,
    MIDDLE,
    Command,
    Observation,
    arctangent,
)
from hbrl.subsumption.evaluation import evaluate
from hbrl.subsumption.policy import make_policy
from hbrl.tasks import load_task

LIFTING, INCREMENTAL = load_task("lifting"), load_task("lifting-incremental")
HAND_DESIGN = tuple(LIFTING.hand_design)
HURRYING, SLOWING = ("hurry_up", "stop", "push_more"), ("slow_down", "stop", "push_more")
PLAIN = ("stop", "push_more")
STRUCTURES = [each for n in range(6) for each in itertools.permutations(HAND_DESIGN, n)]

# Mean reward and performance over 40,000 episodes, from an independent implementation.
REFERENCE = {
    HAND_DESIGN: [(33.8, 0.883), (116.7, 0.751)],
    HURRYING: [(35.8, 0.905), (131.4, 0.829)],
    SLOWING: [(32.3, 0.920), (-26.1, 0.619)],
    PLAIN: [(35.4, 0.877), (104.3, 0.906)],
    ("push_more",): [(2.5, 0.357), (-153.1, 0.309)],
}


def scores(task, structure, episodes):
    return np.array(evaluate(task, make_policy(task, task.indices(structure)), episodes)[:2])


def lifts_at(heights):
    lifts = np.zeros(len(heights), twin.LIFT)
    lifts["height"] = heights
    return lifts, LIFTING.configured({"robots": len(heights)}).record


@pytest.mark.parametrize("structure", REFERENCE, ids=",".join)
@pytest.mark.parametrize(("column", "task"), [(0, LIFTING), (1, INCREMENTAL)])
def test_the_twin_gives_the_reference_values(column, task, structure):
    sample = scores(task, structure, 10_000)
    error = sample.std(axis=1) * math.sqrt(1 / 10_000 + 1 / 40_000)
    rounding = np.array([0.05, 0.0005])
    assert (abs(sample.mean(axis=1) - REFERENCE[structure][column]) < 3 * error + rounding).all()


@pytest.mark.parametrize(
    ("task", "best"), [(LIFTING, [HURRYING, SLOWING]), (INCREMENTAL, [HURRYING, PLAIN])]
)
def test_the_best_of_all_structures(task, best):
    assert len(STRUCTURES) == 326
    # Structures that act alike have the same scores, and the shortest stands for them all.
    controllers = {scores(task, each, 64).tobytes(): each for each in reversed(STRUCTURES)}
    means = {each: scores(task, each, 1000).mean(axis=1) for each in controllers.values()}
    reward, performance = np.max(list(means.values()), axis=0)
    assert means[best[0]][0] == reward
    # In `lifting`, adding hurry_up below slow_down makes no difference to five decimal places.
    assert means[best[1]][1] == pytest.approx(performance, abs=1e-5)


@given(st.lists(st.floats(0, 4.5), min_size=3, max_size=3))
def test_the_tilt_is_that_of_the_plane_through_the_lifts(heights):
    corners = np.column_stack([[0, 1, 0.5], [0, 0, math.sqrt(0.75)], heights])
    x, y, z = np.cross(corners[1] - corners[0], corners[2] - corners[0])
    expected = math.degrees(math.atan2(math.hypot(x, y), z))
    assert twin.tilt_of(*lifts_at(heights)) == pytest.approx(expected, abs=1e-12)


@given(st.integers(3, 12), st.floats(0, 80), st.floats(0, 7))
def test_any_team_on_a_sloping_plane_has_its_tilt(robots, tilt, direction):
    around = np.cos(direction + 2 * np.pi * np.arange(robots) / robots)
    heights = 2 + math.tan(math.radians(tilt)) * around / math.sqrt(3)
    assert twin.tilt_of(*lifts_at(heights)) == pytest.approx(tilt, abs=1e-9)


@given(st.floats(0, 10) | st.floats(1e-100, 1e100), st.floats(0.01, 100))
def test_the_arctangent_is_good_to_fifteen_digits(rise, run):
    assert arctangent(rise, run) == pytest.approx(math.atan2(rise, run), rel=1e-15, abs=1e-300)


def test_the_calls_of_the_nodes_give_the_compiled_step_bit_for_bit():
    c = LIFTING.configured({"max_speed": 3, "max_acceleration": 200}).record
    whole, parts = (twin.reset(stream(1), c) for _ in range(2))
    step, drive, move = map(compiled, (twin.step, twin.drive, twin.move))
    for commands in np.random.default_rng(0).normal(1, 3, (2000, 3, 1)):
        step(whole, commands, stream(0), c)
        for robot in range(3):
            drive(parts, robot, commands[robot, 0], c)
        move(parts, c)
        assert whole.tobytes() == parts.tobytes()


@pytest.mark.parametrize(
    ("heights", "ranks"),
    [
        ([2.5, 2.7, 2.1], [MIDDLE, HIGHEST, LOWEST]),
        ([2.0, 2.0, 2.0], [LOWEST, MIDDLE, HIGHEST]),
        ([3.0, 1.0, 3.0, 1.0], [MIDDLE, LOWEST, HIGHEST, MIDDLE]),
    ],
)
def test_ranks_go_by_height_and_ties_by_index(heights, ranks):
    lifts, c = lifts_at(heights)
    assert [twin.observe(lifts, robot, c).rank for robot in range(len(heights))] == ranks


def test_lifts_stop_at_the_ends_and_still_observe_what_they_were_told():
    lifts, c = lifts_at([0.001, 2.0, 4.499])
    twin.step(lifts, np.array([[-1.0], [1.0], [1.0]]), stream(0), c)
    assert lifts["height"] == pytest.approx([0.0, 2.005, 4.5])
    assert [twin.observe(lifts, robot, c).speed for robot in range(3)] == [-1.0, 1.0, 1.0]


def test_rewards_worked_on_paper():
    before, after = Observation(2.6, 1.0, 12.0, LOWEST), Observation(2.63, 6.0, 11.0, LOWEST)
    arguments = before, Command(6.0), after, 4
    assert LIFTING.reward(*arguments, LIFTING.record) == pytest.approx(0.5 + 0.15 - 0.1)
    assert INCREMENTAL.reward(*arguments, INCREMENTAL.record) == pytest.approx(1 - 0.2 + 1 - 0.1)


def test_tables_can_say_what_the_rules_say():
    tables = {"push_more": [1], "stop": [0, 1], "hurry_up": [0, 1, 0, 0, 0, 0]}
    tables |= {"slow_down": [0, 0, 0, 0, 0, 1], "dont_go_fast": [0] * 6}
    choices = dict(zip(LIFTING.indices(tables), tables.values(), strict=True))
    tabled = make_policy(LIFTING, LIFTING.indices(HAND_DESIGN), choices)
    np.testing.assert_array_equal(
        evaluate(LIFTING, tabled, 64)[:2], scores(LIFTING, HAND_DESIGN, 64)
    )


@pytest.mark.parametrize(
    "constants", [{"goal": 5}, {"start": [3, 2]}, {"travel": [1, 1]}, {"robots": 1}, {"dt": 0}]
)
def test_impossible_constants_are_refused_by_name(constants):
    with pytest.raises(InputError, match=f"^{next(iter(constants))}: "):
        LIFTING.configured(constants)

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from hbrl.subsumption.analysis.findings import dead_layers, dithering_pairs, starved_layers
from hbrl.subsumption.analysis.tally import RETURNS, ControlTally, bouts_in

NAMES = ["a", "b", "c"]


def tally_of(active, structure, paths=NAMES, taken=None):
    """Arbitrate one robot's ticks, each of which is a word of the active behaviors."""
    flags = np.array([[[name in tick for name in NAMES]] for tick in active])
    controllers = np.array([[next((x for x in structure if tick[0, x]), -1)] for tick in flags])
    tally = ControlTally(NAMES, paths, dt=0.1)
    tally.add(4, controllers, controllers if taken is None else np.array(taken)[:, None], flags)
    return tally


def test_a_bout_runs_from_its_first_handover_to_its_last():
    controllers = np.array([2] * 20 + [0, 1, 1] * 4 + [0] * 20 + [1] * 20 + [0])
    assert bouts_in(controllers, period=3) == [(20, 31, 9)]
    assert bouts_in(controllers, period=2) == []
    assert bouts_in(np.array([0, 1, 2] * 20), period=10) == []


@given(st.lists(st.tuples(st.integers(-1, 1), st.integers(1, 3)), min_size=1, max_size=60))
def test_a_bout_is_between_two_behaviors(spells):
    controllers = np.repeat(*np.transpose(spells))
    for first, last, handovers in bouts_in(controllers, period=6):
        assert len(set(controllers[first : last + 1])) == 2
        assert np.count_nonzero(np.diff(controllers[first - 1 : last + 2])) == handovers > RETURNS


@given(st.lists(st.text("abc", max_size=3), min_size=1), st.permutations(range(3)))
def test_each_active_tick_is_either_controlled_or_lost_to_a_higher_layer(active, structure):
    tally = tally_of(active, structure)
    assert tally.active[:3].tolist() == [sum(name in tick for tick in active) for name in NAMES]
    assert tally.controlled.sum() == tally.ticks == len(active)
    assert not np.tril(tally.overruled[np.ix_(structure, structure)]).any()


def test_a_dead_layer_is_told_from_a_hidden_one():
    hidden, silent = dead_layers(tally_of(["a", "ab"] * 30, [0, 1, 2]), [0, 1, 2])
    assert "active in 50% of the ticks, and always overruled by a" in hidden.text
    assert (silent.names, "not active in any of 60 ticks" in silent.text) == (["c"], True)


def test_only_a_special_case_under_a_general_one_is_starved():
    active = ["a"] * 60 + ["ab"] * 30 + ["b"] * 5
    (found,) = starved_layers(tally_of(active, [0, 1]), [0, 1])
    assert found.names == ["b", "a"]
    assert list(starved_layers(tally_of(active, [1, 0]), [1, 0])) == []


def test_findings_look_inside_a_nested_policy():
    paths = ["a", "b > x", "b > y", "b > z", "c"]
    tally = tally_of(["b"] * 40, [1], paths, taken=[1, 2] * 20)
    assert [each.names for each in dead_layers(tally, [1])] == [["b > z"]]
    (found,) = dithering_pairs(tally)
    assert (found.names, found.episode) == (["b > x", "b > y"], 5)

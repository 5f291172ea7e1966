"""The verdicts and the measures, worked by hand."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hbrl.reproduce.claim import Claim, Measure, Rule, Verdict
from hbrl.robots.camera import paper_measures
from hbrl.robots.camera.constants import TrailsConstants
from hbrl.robots.lifts import thesis_measures

HOLDS, FAILS, UNDECIDED = Verdict


@pytest.mark.parametrize(
    ("rule", "mean", "interval", "verdict"),
    [
        (Rule(above=1), 2, 0.5, HOLDS),
        (Rule(above=1), 2, 1.5, UNDECIDED),
        (Rule(above=1), 0.5, 1, UNDECIDED),
        (Rule(above=1), 0, 0.5, FAILS),
        (Rule(above=0), 0, 0, FAILS),  # no gain at all is not a gain
        (Rule(below=1), 0, 0.5, HOLDS),
        (Rule(below=1), 0.5, 0.5, UNDECIDED),
        (Rule(below=1), 2, 1, FAILS),
        (Rule.about(10), 10, 1.9, HOLDS),
        (Rule.about(10), 10, 5, UNDECIDED),
        (Rule.about(10), 7, 0.9, FAILS),
        (Rule.about(10), 13, 0.9, FAILS),
        (Rule(above=1), 5, None, UNDECIDED),
        (Rule(above=1), math.nan, math.nan, UNDECIDED),
    ],
)
def test_a_verdict_needs_the_whole_interval(rule, mean, interval, verdict):
    assert rule.judge(mean, interval) == verdict


@given(st.floats(-3, 3), st.floats(0, 2), st.floats(0, 2))
def test_a_wider_interval_can_only_withdraw_a_verdict(mean, interval, more):
    rule = Rule(-1, 1)
    assert rule.judge(mean, interval + more) in (rule.judge(mean, interval), UNDECIDED)


@pytest.mark.parametrize(("above", "verdict"), [(-0.5, HOLDS), (-0.4, UNDECIDED), (4.5, FAILS)])
def test_a_claim_is_judged_by_students_interval(above, verdict):
    # The mean is 2 and s is 1, so the interval is 4.303/√3 = 2.484.
    claim = Claim("", "", Measure("", lambda _runs: np.array([1.0, 2.0, 3.0])), Rule(above))
    finding = claim.test(None)
    assert (finding.verdict, finding.rule) == (verdict, f"above {above}")
    assert finding.ours["interval"] == pytest.approx(2.484, abs=1e-3)


def test_the_thesis_is_measured_against_the_hand_design():
    hand = {"reward": [10, 20], "performance": [0.5, 0.5]}
    scores = {"hand_design": hand, "learned": {"reward": [12, 10], "performance": [0.4, 0.5]}}
    curves = {
        "a": {"reward": [[0, 9], [4, 20]], "performance": [[0, 0.5], [0, 0.3]]},
        "b": {"reward": [[1, 4], [12, 20]]},
    }
    runs = SimpleNamespace(
        score=lambda _method, policy, key: np.array(scores[policy][key]),
        curve=lambda method, key: np.array(curves[method][key]),
    )
    assert thesis_measures.frozen_share("a").sample(runs) == pytest.approx([0.8, 0.5])
    assert thesis_measures.evolved_share("a").sample(runs) == pytest.approx([0.9, 0.6])
    assert thesis_measures.gain("a", over="b").sample(runs) == pytest.approx([0.2, -0.2])


def test_the_generations_are_counted_from_one():
    generations = np.arange(1.0, 101.0)[None]
    runs = SimpleNamespace(curve=lambda _method, key: generations * {"mean": 1, "best": 2}[key])
    assert paper_measures.early_rise(runs) == pytest.approx([(20.5 - 1) / (95.5 - 1)])
    assert paper_measures.late_rise(runs, "mean") == pytest.approx([95.5 - 25.5])
    assert paper_measures.gap(runs) == pytest.approx([95.5])


def test_one_macro_action_for_both_trails_is_not_one_for_each():
    crossed, same = [[0.1, 0.9, 0], [0.7, 0.1, 0.2]], [[1, 0, 0], [1, 0, 0]]
    assert paper_measures.own_picks(np.array([crossed])) == pytest.approx(0.8)
    assert paper_measures.own_picks(np.array([same])) == 0.5
    early, late = np.array([[0.2, 0.5, 0.3]]), np.array([[0.9, 0.1, 0]])
    assert paper_measures.early_lead(early, late) == pytest.approx(0.2 - 0.5)


def test_paths_are_measured_against_their_own_trail():
    floor = TrailsConstants().load_floor()

    def measured(xs, ys):
        green = np.stack(np.broadcast_arrays(xs, ys, 0), axis=-1)
        red = green[:, [1, 0, 2]]  # the red trail is the green one's mirror image
        return paper_measures.path_measures(floor, np.array([[green, red]], np.float32))

    # Green's centre line is y = 180 here, and its inner edge y = 195.
    along = np.linspace(180, 225, 200)
    edge = measured(along, 195)
    assert [edge[key] for key in ("inside", "one_way", "on_retina")] == pytest.approx([1, 1, 0.5])
    outside = measured([*along, *along[::-1]], 100)
    assert [outside[key] for key in ("inside", "one_way", "crosses")] == pytest.approx([0, 0, 0])
    crossing = measured(along, np.repeat([165, 195], 100))
    assert (crossing["inside"], crossing["crosses"]) == (0.5, 1)

"""The search and the closing test, fed with whole windows."""

import math

import numpy as np
import pytest

from hbrl.mux.family import MuxOnline, MuxSettings
from hbrl.runs.online import Transition
from muxes import mux_of

MUX = mux_of({"a": (1, 2), "b": (1, 1)}, reorder=["a", "b"], window=0.4)


def run(pay, windows=20, **more):
    """Return the top input of each window, and the conclusion. Both inputs are always active."""
    online = MuxOnline(MUX, MuxSettings(task="mux", learn="structure", windows=windows, **more))
    learner, tops, both = online.learner("structure"), "", np.ones((1, 2))
    for window in range(windows):
        top = learner.update(0)[0]["structure"][0]
        tops += "ab"[top]
        for tick in range(4):
            step = Transition(window, tick, (), both, np.array([[top]]), both)
            learner.take(step, np.array([pay(tops[-1], window, tick)]), {})
    state = learner.state()
    conclusion = online.conclude({"structure": state})
    assert conclusion.policy.structure == online.kept_order(state)
    return tops, conclusion, online.story()


@pytest.mark.parametrize("learner", ["markov", "race"])
def test_a_better_order_is_tested_in_turns_and_replaces_the_given_one(learner):
    tops, conclusion, _ = run(lambda top, *_: float(top == "b"), windows=30, learner=learner)
    assert tops.endswith("baab" * 3)
    assert (conclusion.verdict["verdict"], conclusion.policy.structure) == ("better", ["b", "a"])
    assert list(conclusion.files()) == ["policy.yaml"]


def test_the_verdict_rests_on_the_closing_windows_alone_without_their_washout():
    def pay(top, window, tick):
        if window < 12:
            return float(top == "b")
        return (100.0 if tick == 0 else -window / 4) * (top == "b")

    _, conclusion, _ = run(pay)
    comparison = conclusion.verdict["comparison"]
    # b ran in the windows 12, 15, 16 and 19: the mean is -15.5, and s is √(25/3).
    assert (conclusion.verdict["verdict"], comparison["pairs"]) == ("worse", 4)
    margin = 3.1824 * math.sqrt(25 / 3) / 2
    assert comparison["interval"] == pytest.approx([-15.5 - margin, -15.5 + margin], abs=1e-3)
    assert (conclusion.policy.structure, conclusion.learned.structure) == (["a", "b"], ["b", "a"])
    assert "structure: [b, a]" in conclusion.files()["candidate.yaml"]


def test_a_lead_within_the_noise_is_undecided_and_says_how_many_windows_it_needs():
    leads = {12: 3.0, 15: -2.0, 16: 2.0, 19: -2.0}
    _, conclusion, _ = run(lambda top, window, _: leads.get(window, 1.0) * (top == "b"))
    assert (conclusion.verdict["verdict"], conclusion.policy.structure) == ("undecided", ["a", "b"])
    assert conclusion.verdict["comparison"]["more_pairs"] > 100


def test_while_the_given_order_is_the_best_there_is_nothing_to_test():
    _, conclusion, story = run(lambda top, *_: float(top == "a"))
    assert (conclusion.verdict["comparison"]["pairs"], list(conclusion.files())) == (
        0,
        ["policy.yaml"],
    )
    assert story.startswith("No order did better")

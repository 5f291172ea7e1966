import numpy as np
import pytest

from hbrl.runs.comparison import compare, estimate, scores_csv, table


def runs(*rewards):
    return [
        {"task": "t", "seed": seed, "scores": {"learned": {"reward": reward}}}
        for seed, reward in enumerate(rewards)
    ]


def test_the_interval_is_students():
    # s = √7, and the tables give t(2) = 4.303 at 97.5%.
    expected = {"mean": 3, "median": 2, "std": 7**0.5, "interval": 4.303 * (7 / 3) ** 0.5}
    assert estimate(np.array([1.0, 2.0, 6.0])) == pytest.approx(expected, rel=1e-3)


def test_pairing_cancels_what_a_seed_gives_to_both():
    _, second = compare({"a": runs(10, 50, 90), "b": runs(11, 51, 91)})["variants"]
    assert second["scores"]["learned"]["reward"]["interval"] > 50
    assert second["difference"]["reward"] == {"mean": 1, "median": 1, "std": 0, "interval": 0}


def test_one_run_claims_no_interval():
    assert table(compare({"": runs(2.5)})).endswith(" 2.500")


def test_a_name_does_not_become_a_formula():
    assert scores_csv({"=x": runs(1)}).splitlines()[1] == "'=x,0,learned,reward,1"

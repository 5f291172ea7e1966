import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hbrl.core.verdict import Difference, judge, verdict_words


def column(*values):
    return np.array(values, float)[:, None]


def test_an_example_worked_by_hand():
    # The differences 1, 2, 3 have mean 2 and s = 1, and t(2, 0.975) = 4.303.
    found = judge(column(11, 22, 33), column(10, 20, 30))
    assert found["verdict"] == "undecided"
    assert found["comparison"]["interval"] == pytest.approx([-0.484, 4.484], abs=1e-3)
    assert verdict_words(found) == (
        "Verdict against the start: undecided. Reward +2 (95% interval -0.484 to +4.48), over 3"
        " pairs of fresh episodes.\nAbout 2 more episodes would decide it."
    )


@pytest.mark.parametrize("pairs", [0, 1])
def test_too_few_pairs_decide_nothing(pairs):
    found = judge(np.full((pairs, 1), 9.0), np.zeros((pairs, 1)))
    assert (found["verdict"], found["comparison"]["ahead"]) == ("undecided", False)
    assert "too few" in verdict_words(found)


def test_more_reward_does_not_make_up_for_a_measure():
    result, start = np.array([[9, 1], [9.1, 1], [9, 1.1]]), np.zeros((3, 2))
    found = judge(result, start, ["collisions"])
    assert (found["verdict"], found["comparison"]["ahead"]) == ("worse", False)
    assert "Measure collisions +1.03" in verdict_words(found)


def test_a_result_that_acts_as_the_start_is_said_to_whatever_is_measured():
    rows = np.array([[9, 1], [7, 0], [8, 2]], float)
    assert "Both earned the same in each of 3" in verdict_words(judge(rows, rows, ["collisions"]))
    riskier = verdict_words(judge(rows + np.array([0, 1]), rows, ["collisions"]))
    assert "Measure collisions +1 " in riskier


@given(st.lists(st.tuples(st.integers(-99, 99), st.integers(-99, 99)), max_size=30))
def test_swapping_the_two_swaps_the_verdict_and_at_most_one_is_ahead(pairs):
    first, second = np.array(pairs, float).reshape(-1, 2).T[..., None]
    one, other = judge(first, second), judge(second, first)
    assert {one["verdict"], other["verdict"]} in ({"undecided"}, {"better", "worse"})
    assert not (one["comparison"]["ahead"] and other["comparison"]["ahead"])
    assert one["comparison"]["ahead"] or one["verdict"] != "better"


def test_equal_policies_are_told_apart_one_time_in_twenty():
    random = np.random.default_rng(0)
    verdicts = [judge(*random.normal(size=(2, 6, 1)))["verdict"] for _ in range(2000)]
    assert 0.035 < 1 - verdicts.count("undecided") / 2000 < 0.065


@given(st.lists(st.integers(-50, 50), min_size=12, max_size=60).filter(lambda x: len(set(x)) > 1))
def test_the_anytime_margin_is_where_the_martingale_reaches_its_bound(differences):
    found, n = Difference.of(np.array(differences, float)), len(differences)
    shifted = np.array(differences) - found.mean + found.anytime_margin(0.05)
    total, squares = shifted.sum(), (n + 4) * (shifted**2).sum()
    assert (4 / (n + 4)) ** 0.5 * (squares / (squares - total**2)) ** (n / 2) == pytest.approx(20)


def test_a_fair_coin_seldom_gets_a_verdict_however_often_it_is_looked_at():
    """Follow every path of differences ±1, which are as far from normal as they can be."""

    def chance_of_a_verdict(**options):
        undecided = np.ones(1)
        for pairs in range(1, 61):
            undecided = np.convolve(undecided, [0.5, 0.5])
            for wins in np.flatnonzero(undecided):
                result = column(*[1] * wins, *[-1] * (pairs - wins))
                undecided[wins] *= judge(result, 0 * result, **options)["verdict"] == "undecided"
        return 1 - undecided.sum()

    assert 0.005 < chance_of_a_verdict(sequential=True) < 0.04 < 0.2 < chance_of_a_verdict()

from itertools import permutations, product

import pytest

from hbrl.subsumption.evaluation import evaluate
from hbrl.subsumption.policy import make_policy
from hbrl.tasks import grid, load_task, rings
from hbrl.tasks.cells import Cell


def test_the_rings_have_the_sizes_that_their_borders_give():
    found = [rings.ring(Cell(x, y)) for x, y in product(range(50), repeat=2)]
    assert [found.count(k) for k in range(4)] == [
        50**2 - 44**2,
        44**2 - 36**2,
        36**2 - 26**2,
        26**2,
    ]


def test_right_actions_by_hand():
    assert grid.right_action(Cell(4, 3), None) == 3
    for actions, right in [(2, 1), (4, 3)]:
        assert rings.right_action(Cell(12, 37), rings.RingsConstants(actions=actions)) == right


def test_one_structure_alone_is_always_right_on_rings():
    task = load_task("rings")
    structures = [each for depth in range(5) for each in permutations(range(4), depth)]
    rewards = {
        each: evaluate(task, make_policy(task, each), 5).reward.mean() for each in structures
    }
    assert [each for each in structures if rewards[each] == 100] == [(3, 2, 1, 0)]
    assert rewards[()] == -100


def test_performance_is_the_share_of_cells_that_are_right():
    task = load_task("rings").configured({"actions": 4, "robots": 2})
    scores = evaluate(task, make_policy(task, [3]), 200)
    assert scores.performance.mean() == pytest.approx(26**2 / 50**2, abs=0.01)
    assert scores.reward == pytest.approx(100 * (2 * scores.performance - 1))


@pytest.mark.parametrize("name", ["rings", "grid"])
def test_a_tables_words_name_the_cell_of_its_state(name):
    table = load_task(name).behaviors[0].table
    assert table.states[table.state(Cell(1.0, 3.0), None)] == "x = 1 and y = 3"

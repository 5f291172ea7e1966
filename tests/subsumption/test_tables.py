from dataclasses import replace

import numpy as np
import pytest

from hbrl.core.behavior import Table
from hbrl.core.errors import InputError
from hbrl.runs.subsumption.policy_file import SubsumptionFile
from hbrl.runs.yaml_file import MAX_BYTES, read_mapping
from hbrl.subsumption.behaviors.learner import BehaviorLearner
from hbrl.subsumption.behaviors.options import BehaviorOptions
from hbrl.subsumption.behaviors.race import TableProblem, TableRace
from hbrl.subsumption.policy import make_policy
from hbrl.subsumption.tables import MAX_ENTRIES, check_tables
from hbrl.tasks import load_task


def task_with(states, actions):
    grid = load_task("grid")
    table = Table(lambda o, c: 0, states, dict.fromkeys(actions, grid.behaviors[0].rule))
    return replace(grid, behaviors=[replace(grid.behaviors[0], table=table)])


@pytest.mark.parametrize(
    ("states", "actions", "cause"),
    [
        (range(MAX_ENTRIES // 2 + 1), ["go"], "limit of 40,000 entries"),
        (range(1000), ["go" * 400], "give them shorter words"),
        ([1, 2, 1], ["go"], "two states or choices of one name"),
        ([1, 2], ["NoAction"], "two states or choices of one name"),
    ],
)
def test_tables_that_a_file_cannot_hold_are_refused(states, actions, cause):
    with pytest.raises(InputError, match=cause):
        check_tables(task_with([str(each) for each in states], actions))


def test_the_races_state_of_the_largest_policy_fits_in_a_file():
    task = task_with([f"x = {each:07}" for each in range(MAX_ENTRIES // 2)], ["speed = 1"])
    race = TableRace(TableProblem(task, make_policy(task, [0]), [0], [], True, 1, 0))
    random = np.random.default_rng(0)
    for array in race._survey._arrays().values():
        array[:] = random.random(array.shape)
    policy = make_policy(task, [0], {0: [1] * (MAX_ENTRIES // 2)})
    stored = SubsumptionFile.of(task, policy, [], {"behaviors": race.state()})
    assert len(stored.text().encode()) < 0.8 * MAX_BYTES


def test_the_largest_policy_is_read_back_with_room_to_spare(tmp_path):
    states = [f"x = {each:07}" for each in range(MAX_ENTRIES // 2)]
    with pytest.raises(InputError, match="shorter words"):
        check_tables(task_with(states, ["action = 12"]))
    task = task_with(states, ["speed = 1"])
    learner, random = BehaviorLearner(task, [0], BehaviorOptions()), np.random.default_rng(0)
    learner.memory.values[:] = random.random((len(states), 2)) * [-1, 1]
    learner.memory.visits[:] = random.integers(2**53, size=(len(states), 2))
    policy = learner.best(make_policy(task, [0]))
    stored = SubsumptionFile.of(task, policy, [], {"behaviors": learner.state()})
    file = tmp_path / "policy.yaml"
    file.write_text(stored.text())
    assert file.stat().st_size < 0.8 * MAX_BYTES
    assert SubsumptionFile.read(read_mapping(file)) == stored

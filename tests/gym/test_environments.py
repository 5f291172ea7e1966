"""Our tasks as Gymnasium and PettingZoo environments."""

from contextlib import closing

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test

import hbrl
from hbrl.tasks import TASKS

WORLDS = [*((task, "twin") for task in TASKS if not task.endswith("-20")), ("lifting", "gazebo")]


@pytest.mark.filterwarnings("ignore:.*infinity")
@pytest.mark.parametrize(("task", "backend"), WORLDS)
def test_both_libraries_accept_it(task, backend):
    with closing(gymnasium.make(f"hbrl.gym:hbrl/{task}-v0", backend=backend, ticks=20)) as single:
        check_env(single.unwrapped)
    with closing(hbrl.ParallelTaskEnv(task, backend, ticks=20)) as parallel:
        parallel_api_test(parallel, num_cycles=30)


def test_a_policy_earns_there_what_it_earns_in_our_own_loop(tmp_path):
    (tmp_path / "policy.yaml").write_text("format: 1\ntask: lifting\nstructure: [stop, push_more]")
    policy, total, performance = hbrl.load_policy(tmp_path), 0.0, 0.0
    single, parallel = hbrl.TaskEnv("lifting"), hbrl.ParallelTaskEnv("lifting")
    for seed in (7, None):
        (seen, _), over = parallel.reset(seed=seed), False
        single.reset(seed=seed)
        while not over:
            actions = {robot: np.divide(policy.act(o).command, 5) for robot, o in seen.items()}
            seen, rewards, *_ = parallel.step(actions)
            whole, reward, _, over, info = single.step(np.concatenate([*actions.values()]))
            assert reward == pytest.approx(np.mean([*rewards.values()]))
            assert whole.tolist() == np.concatenate([*seen.values()]).tolist()
            total += reward
        performance += info["performance"]
    scores = policy.evaluate(2, seed=7)
    assert (total / 2, performance / 2) == pytest.approx((scores["reward"], scores["performance"]))


def test_a_step_out_of_turn_or_of_the_wrong_size_is_refused():
    environment = hbrl.TaskEnv("lifting", ticks=1)
    environment.reset(seed=0)
    for action in ([0.0], [0.0, np.nan, 0.0]):
        with pytest.raises(hbrl.InputError, match="3 numbers"):
            environment.step(action)
    assert environment.step([9.0, 0.0, 0.0])[0][1] == 5.0
    with pytest.raises(gymnasium.error.ResetNeeded):
        environment.step([0.0] * 3)


@pytest.mark.parametrize("kind", ["TaskEnv", "ParallelTaskEnv"])
def test_render_mode_is_taken_as_in_gymnasium(kind):
    assert getattr(hbrl, kind)("lifting", render_mode=None).render_mode is None
    with pytest.warns(UserWarning, match="rgb_array"):
        environment = getattr(hbrl, kind)("lifting", render_mode="rgb_array")
    assert environment.render_mode == "rgb_array"
    assert environment.render() is None

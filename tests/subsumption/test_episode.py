import numpy as np

from hbrl.core.experience import NOBODY, blank_experience
from hbrl.subsumption.episode import episode_loop, learn_nothing, twin_episode
from hbrl.subsumption.policy import make_policy
from hbrl.subsumption.tick import stages
from hbrl.tasks import load_task

TASK = load_task("lifting").configured({"ticks": 8, "start": [1, 2], "last_start": [2, 2.5]})
PUSH_MORE, DONT_GO_FAST, STOP, HURRY_UP, SLOW_DOWN = range(5)


def run(policy, number=0, start=0, after_tick=learn_nothing, memory=None, **options):
    experience = blank_experience(TASK)
    episode = twin_episode(TASK, episode_loop(stages(TASK, **options), after_tick))
    episode(experience, policy, memory, 0, number, start, TASK.record)
    return experience


def exploring():
    policy = make_policy(TASK, [STOP, PUSH_MORE], {STOP: [1, 1]})
    policy.tables[:] = 0.5
    return policy


def test_a_command_shows_in_the_next_observation():
    experience = run(make_policy(TASK, [SLOW_DOWN, PUSH_MORE]))
    heights, speeds = experience.observations[..., 0], experience.observations[..., 1]
    np.testing.assert_array_equal(experience.commands[..., 0], [[1.0, 1.0, -1.0]] * 8)
    np.testing.assert_array_equal(speeds, [[0.0] * 3, *experience.commands[..., 0]])
    np.testing.assert_allclose(np.diff(heights, axis=0), 0.005 * speeds[1:])


def test_every_behavior_proposes_even_outside_the_structure():
    experience = run(make_policy(TASK, []))
    assert (experience.controllers == NOBODY).all()
    assert experience.choices[0, 2].tolist() == [1, 0, 0, 0, 1]
    assert experience.proposals[0, 2, :, 0].tolist() == [1.0, 0.0, 0.0, 0.0, -1.0]


def test_noting_proposals_changes_no_decision():
    noted, bare = (run(exploring(), with_proposals=each) for each in (True, False))
    np.testing.assert_array_equal(noted.controllers, bare.controllers)
    np.testing.assert_array_equal(noted.choices[..., STOP] == 1, noted.controllers == STOP)


def test_the_start_decides_the_heights_and_the_number_the_choices():
    first, next_number, next_start = (run(exploring(), *each) for each in [(0, 0), (1, 0), (0, 1)])
    assert np.array_equal(first.observations[0], next_number.observations[0])
    assert not np.array_equal(first.controllers, next_number.controllers)
    assert not np.array_equal(first.observations[0], next_start.observations[0])
    assert np.array_equal(first.controllers, next_start.controllers)


def test_a_learner_sees_each_reward_and_changes_the_next_tick():
    def stop_after_three(seen, policy, experience, tick):
        seen.append(experience.rewards[tick].copy())
        policy.tables[:] = (0.0, 1.0) if tick >= 2 else (1.0, 0.0)

    policy, seen = make_policy(TASK, [STOP, PUSH_MORE], {STOP: [0, 0]}), []
    experience = run(policy, after_tick=stop_after_three, memory=seen)
    assert experience.controllers[:, 0].tolist() == [PUSH_MORE] * 3 + [STOP] * 5
    np.testing.assert_array_equal(seen, experience.rewards)

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hbrl
from commands import hbrl as command
from hbrl.core.compiling import compiled
from hbrl.core.experience import blank_experience
from hbrl.core.uncertainty import drawn_of, fittables_of
from hbrl.robots.mobile.constants import MobileConstants
from hbrl.subsumption.batch import blank_batch, twin_batch
from hbrl.subsumption.batch_arbitration import set_structure
from hbrl.subsumption.episode import episode_loop, twin_episode, world_stream
from hbrl.subsumption.policy import make_policy
from hbrl.subsumption.tick import stages
from launches import finished, results, train, up
from task_files import UNCOMPILED, rover

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

DECLARED = """
    grip: hbrl.Positive = hbrl.uncertain(0.1, 0.05, 0.4)
    bias: float = hbrl.uncertain(0.0, -0.5, 0.5)
    extra: int = hbrl.uncertain(1, 0, 2)
    cruise:"""
EDITS = [
    ("\n    cruise:", DECLARED),
    ("6.0), 0.0]", "6.0) + c.extra, 0.0]"),
    ("return state[0], state[1]", "return state[0], state[1] + c.bias"),
    ("+= 0.1 *", "+= c.grip *"),
    ("ticks=100", "ticks=8"),
]


def ranges(constants):
    return {each.name: pytest.approx((each.low, each.high)) for each in drawn_of(constants)}


def run(task, start):
    experience, policy = blank_experience(task), make_policy(task, [0])
    episode = twin_episode(task, episode_loop(stages(task)))
    episode(experience, policy, None, 3, start, start, task.record)
    return experience


def test_only_the_twin_sees_the_draw():
    told = ("    return c.cruise\n", "    return 10 * c.grip\n")
    paid = ("    return -c.dt", "    return c.grip or -c.dt")
    task = hbrl.load_task(rover(*EDITS, told, paid, UNCOMPILED))
    for start in range(3):
        world, experience = task.world_record(world_stream(3, start)), run(task, start)
        assert world.grip != 0.1
        speeds = experience.observations[:2, 0, 1]
        assert speeds == pytest.approx([world.bias, world.bias + world.grip])
        assert (experience.commands == 1.0).all()
        assert (experience.rewards == 0.1).all()


def test_draws_fill_their_ranges_and_leave_the_start_as_it_was():
    task = hbrl.load_task(rover(*EDITS, UNCOMPILED))
    worlds = [task.world_record(world_stream(0, start)) for start in range(300)]
    grips, biases = np.array([(each.grip, each.bias) for each in worlds]).T
    assert np.quantile(grips, [0, 0.5, 1]) == pytest.approx([0.05, 0.225, 0.4], abs=0.02)
    assert abs(np.corrcoef(grips, biases)[0, 1]) < 0.15
    assert np.bincount([each.extra for each in worlds]) == pytest.approx([100] * 3, abs=25)
    gap = run(hbrl.load_task(rover(UNCOMPILED, path="plain.py")), 5).observations[0, 0, 0]
    extra = task.world_record(world_stream(3, 5)).extra
    assert run(task, 5).observations[0, 0, 0] == gap + extra


def test_each_lane_draws_what_the_plain_episode_does():
    task = hbrl.load_task(rover(*EDITS))
    batch = blank_batch(task)
    batch.seeds[:], batch.starts[:] = 3, range(len(batch.starts))
    for lane in batch.starts:
        set_structure(batch.policies, lane, [0])
    compiled(twin_batch(task, [False] * 3))(batch, None, task.record)
    plain = [run(task, start).rewards.sum() for start in batch.starts]
    assert batch.reward == pytest.approx(plain, abs=1e-12)


def test_a_run_over_ros_draws_what_training_does(tmp_path):
    task, width = rover(*EDITS, UNCOMPILED), "{bias: 0.2}"
    train(task, tmp_path / "twin", "episodes=6", f"uncertainty={width}")
    finished(up(task, tmp_path / "ros", "episodes:=6", f"uncertainty:={width}"))
    assert results(tmp_path / "ros") == results(tmp_path / "twin")
    assert "bias: 0.2" in (tmp_path / "twin/policy.yaml").read_text()


def test_a_value_that_is_set_is_known_to_within_its_uncertainty():
    task = hbrl.load_task(rover(*EDITS, UNCOMPILED))
    assert ranges(task.constants) == {"grip": (0.05, 0.4), "bias": (-0.5, 0.5), "extra": (0, 2)}
    known = task.configured({"grip": 0.3, "bias": 0.4, "uncertainty": {"bias": 0.2, "extra": 0.5}})
    assert ranges(known.constants) == {"bias": (0.2, 0.5)}


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.floats(0, 5), st.floats(0, 1e6))
def test_a_drawn_range_holds_the_value_and_only_valid_ones(lag, width):
    for each in drawn_of(MobileConstants(lag=lag, uncertainty={"lag": width})):
        assert max(0, lag - width) <= each.low <= lag <= each.high <= lag + width


def test_the_built_in_robots_can_be_fitted_but_draw_nothing_until_asked():
    class Measured(MobileConstants):
        delay: float = 0.3

    lifting = hbrl.load_task("lifting")
    assert [x.name for x in fittables_of(Measured())[:4]] == [
        "delay",
        "lag",
        "speed_gain",
        "turn_gain",
    ]
    assert not drawn_of(Measured())
    assert not drawn_of(lifting.constants)
    assert "uncertainty" not in lifting.constants.model_dump()
    assert lifting.configured({"uncertainty": {"delay": 0.02}}).step is not lifting.step


@pytest.mark.parametrize(
    ("edit", "changes", "words"),
    [
        (("0.05, 0.4", "0.0, 0.4"), {}, "grip: is drawn from 0 to 0.4, but"),
        (("0.05, 0.4", "0.2, 0.4"), {}, r"uncertain\(0.1, 0.2, 0.4\): should be"),
        (("", ""), {"uncertainty": {"grit": 1}}, "unknown uncertain constant 'grit'"),
        (("", ""), {"uncertainty": {"grip": -1}}, "uncertainty.grip: should be greater"),
    ],
)
def test_a_bad_range_is_refused(edit, changes, words):
    with pytest.raises(hbrl.InputError, match=words):
        hbrl.load_task(rover(*EDITS, UNCOMPILED, edit)).configured(changes)


def test_check_names_one_that_the_twin_never_reads():
    result = command("check", rover(*EDITS[:3], EDITS[4], UNCOMPILED))
    assert "grip is uncertain, but the twin never reads it" in "".join(map(str, result))
    assert "bias is" not in "".join(map(str, result))

"""Careful learning, and the comparison of two policies in turns."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hbrl
from commands import refusal, succeeds
from hbrl.core.experience import blank_experience
from hbrl.ros.arguments import Scope
from hbrl.ros.launch.settings import settings_from
from hbrl.runs.families import read_policy, start_training
from hbrl.runs.resolving import Given, from_experiment, resolve
from hbrl.subsumption.careful import CarefulLearner
from hbrl.subsumption.closing_test import ClosingTest
from hbrl.subsumption.learner import EpisodePlan
from hbrl.subsumption.optimizer import Design, SearchSpace
from hbrl.subsumption.trials import blank_outcomes
from hbrl.subsumption.tuning.scales import Scales
from hbrl.subsumption.tuning.trust_region import RADII, TrustRegion
from launches import finished, read_bag, up
from task_files import CHECKOUT, UNCOMPILED, rover

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")
LIFTS = CHECKOUT / "config/hardware/lifts.yaml"


def training(experiment="lifting", **values):
    given = [*from_experiment(str(experiment)), *(Given(*each) for each in values.items())]
    return start_training(resolve(given))


def policy_file(name, *layers, more=""):
    Path(name).write_text(f"format: 2\ntask: lifting\nstructure: [{', '.join(layers)}]\n{more}")
    return name


@pytest.mark.parametrize(
    ("values", "careful"),
    [
        ({"backend": "hardware"}, True),
        ({"backend": "hardware", "careful": False}, False),
        ({"backend": "hardware", "from_scratch": True}, False),
        ({"backend": "twin"}, False),
    ],
)
def test_it_is_the_default_on_hardware_alone(values, careful):
    (schedule,) = training(LIFTS, **values).nodes
    assert isinstance(schedule.learners[0], CarefulLearner) == careful


@settings(max_examples=10, deadline=None)
@given(st.integers(0, 1000))
def test_whatever_the_rewards_each_trial_is_a_small_change_to_the_best(seed):
    task, random = hbrl.load_task("lifting"), np.random.default_rng(seed)
    start = Design(tuple(range(5)), np.array([each.value for each in task.tunables]))
    space = SearchSpace(task, start, (), True, True, 40, seed)
    optimizer, scales, tried = TrustRegion(space, TrustRegion.Options()), Scales(task.tunables), 0
    for _ in range(7):
        best, trials = optimizer.best(), optimizer.ask()
        assert trials.tuned[0].tolist() == best.tuned.tolist()
        new = slice(1 + (optimizer.state()["challenger"] is not None), None)
        for structure, tuned in zip(trials.structures[new], trials.tuned[new], strict=True):
            first, tried = trials.structures[0], tried + 1
            assert any((structure[structure != x] == first[first != x]).all() for x in range(5))
            assert (
                np.linalg.norm(scales.places(tuned) - scales.places(best.tuned)) < RADII[1] + 0.01
            )
        outcomes = blank_outcomes(task, len(trials.starts))
        outcomes.reward[:] = random.normal(100, 1, len(trials.starts))
        outcomes.controlled[:], outcomes.active[:] = (
            1,
            random.integers(32, size=outcomes.active.shape),
        )
        optimizer.tell(trials, outcomes)
    assert tried > 10


def test_a_trial_that_falls_behind_hands_over_and_is_charged_for_the_whole_episode():
    run = training(careful=True, ticks=100, episodes=40)
    (schedule,), experience = run.nodes, blank_experience(run.task)
    experience.rewards[:], experience.choices[:], experience.controllers[:] = 1.0, 1, 2
    for _ in range(2):  # The first round, and the second's incumbent.
        schedule.learn(experience, schedule.plan(EpisodePlan(run.start)).policy)
    schedule.plan(EpisodePlan(run.start))
    experience.rewards[:10] = 0.5
    assert schedule.review(experience, 5) is None  # 2.5 behind, where 3 are allowed
    assert all(map(np.array_equal, schedule.review(experience, 10), run.start))
    schedule.learn(experience, run.start)
    assert schedule.state()["optimizer"]["forecasts"] == [None, 50.0]


def test_from_a_good_policy_it_earns_far_more_than_plain_learning_and_resumes():
    good = hbrl.train("lifting", episodes=2000, out="good")

    def rewards(run, first=0):
        return [run.advance(step, map)["reward"] for step in range(first, run.steps)]

    values = {"policy": "good", "episodes": 30, "test_episodes": 0}
    careful, plain = (rewards(training(careful=each, **values)) for each in (True, False))
    assert np.mean(careful) > 0.9 * good.evaluate()["reward"] > np.mean(plain)
    cut, resumed = (training(careful=True, **values) for _ in range(2))
    for step in range(11):
        cut.advance(step, map)
    resumed.restore(json.loads(json.dumps(cut.state())))
    assert rewards(resumed, 11) == careful[11:]


def test_a_comparison_ends_when_the_verdict_is_in_and_the_better_policy_goes_on():
    hand = hbrl.load_task("lifting").hand_design
    files = (
        policy_file("bad.yaml", "stop"),
        policy_file("good.yaml", *hand, more="tuned: {push: 2}"),
    )
    for (start, candidate), verdict in (files, "better"), (files[::-1], "worse"):
        kept = hbrl.train("lifting", policy=start, candidate=candidate, out=verdict)
        assert (kept.summary["verdict"], kept.tuned) == (verdict, {"push": 2})
        rows = Path(verdict, "metrics.csv").read_text().splitlines()[1:]
        turns = [row.endswith(",stop") for row in rows]
        assert (
            sum(turns) == sum(turns[: 2 * sum(turns)]) == kept.summary["comparison"]["pairs"] < 15
        )
    assert read_policy(Path("worse/candidate.yaml")).structure == ["stop"]
    succeeds("train", "better/settings.yaml", "--out", "again")
    assert Path("again/summary.json").read_text() == Path("better/summary.json").read_text()


def test_a_result_that_is_the_start_gets_no_verdict_from_noise():
    run = training()
    for result, verdict in (
        (run.start, "undecided"),
        (run.start._replace(tuned=run.start.tuned / 2), "worse"),
    ):
        test = ClosingTest(run.task, result, run.start, 8)
        test.restore({"episodes": [[1.0], [5.0], [5.1], [1.0]] * 2})
        assert test.verdict()["verdict"] == verdict


def test_refusals():
    def refused(*settings):
        return refusal("train", "lifting", *(f"--set={each}" for each in settings))

    assert "careful: has no effect when learner is race" in refused("careful=true", "learner=race")
    assert "candidate: nowhere" in refused("candidate=nowhere")
    mine = policy_file("mine.yaml", "stop", more="constants: {dt: 0.01}")
    assert "no effect when learn is structure" in refused(f"candidate={mine}", "learn=structure")
    assert "is for the task lifting, not rings" in refused(f"candidate={mine}", "task=rings")
    with pytest.raises(hbrl.InputError, match=r"candidate: was trained with dt 0\.01"):
        training(LIFTS, backend="hardware", candidate=mine)


def test_real_robots_run_a_candidate_only_if_it_is_meant_for_them():
    mine = policy_file("mine.yaml", "stop")

    def candidate(*arguments):
        return settings_from("lifting", arguments)[0].candidate

    Path("twin.yaml").write_text(f"{LIFTS.read_text()}\ncandidate: {mine}\n")
    Path("ros.yaml").write_text(f"/**:\n  ros__parameters: {{candidate: {mine}}}\n")
    real = "backend:=hardware", f"config:={LIFTS}"
    assert candidate("config:=twin.yaml")
    assert not candidate("backend:=hardware", "config:=twin.yaml")
    assert not candidate(*real, "params_file:=ros.yaml")
    assert candidate(*real, f"candidate:={mine}")
    with pytest.raises(hbrl.InputError, match="candidate: in shadow mode"):
        candidate(*real, f"candidate:={mine}", "shadow:=true")


def test_an_including_launch_files_scope_does_not_turn_care_off():
    arguments = "backend:=hardware", f"config:={LIFTS}", "learn:=constants"
    with pytest.raises(hbrl.InputError, match="careful: would change True to False"):
        settings_from("lifting", arguments, Scope({"careful": "false"}, "", []))


def test_each_update_within_a_trial_names_its_start_in_case_it_must_run_again(tmp_path):
    arguments = "backend:=twin", "learn:=constants", "careful:=true", "episodes:=2", "ticks:=4"
    finished(up(rover(UNCOMPILED), tmp_path / "run", *arguments))
    updates = [json.loads(each.data) for each in read_bag(tmp_path / "run")["/policy/constants"]]
    assert [(x["tick"], x["start"]) for x in updates[:4]] == [(0, 0), (1, 0), (2, 0), (3, 0)]

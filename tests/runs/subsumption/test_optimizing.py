"""Tuning constants, the closing test and its verdict, and learners from users' files."""

import json
import shutil
from pathlib import Path

import pytest

import hbrl
from commands import files_in, refusal, succeeds
from hbrl.runs.families import read_policy, start_training
from hbrl.runs.resolving import Given, from_experiment, resolve
from task_files import CHECKOUT, UNCOMPILED, rover

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")
CLIMBER = CHECKOUT / "examples/hill_climber.py"


def training(experiment="lifting", **values):
    given = [*from_experiment(experiment), *(Given(*each) for each in values.items())]
    return start_training(resolve(given, in_twin=True))


def summary_of(folder):
    return json.loads(Path(folder, "summary.json").read_text())


def learner_that_ends_with(design, path="fixed.py"):
    """Write the example's learner, but with another result than it has found."""
    text = CLIMBER.read_text().replace("        return self.design\n", f"        return {design}\n")
    Path(path).write_text(text)
    return path


def test_lifting_is_tuned_past_every_order_and_says_so():
    printed = succeeds("train", "lifting", "--set", "episodes=2000", "--out", "run")
    summary, policy = summary_of("run"), hbrl.load_policy("run")
    assert summary["verdict"] == "better"
    low, high = summary["comparison"]["interval"]
    assert 0 < low < summary["comparison"]["difference"] < high
    assert summary["scores"]["learned"]["reward"] > 39
    assert "Verdict against the start: better" in printed
    assert f"push 1 → {policy.tuned['push']:g}" in succeeds("show", "run")
    assert policy.task.constants.push == 1
    assert policy.act([2.0, 0.0, 0.0, 1.0]).command.speed == policy.tuned["push"]
    assert policy.summary == summary
    assert not Path("run/candidate.yaml").exists()


def test_a_result_that_is_worse_is_saved_beside_the_start():
    learner = learner_that_ends_with("hbrl.Design((2,), self.design.tuned)")
    printed = succeeds(
        "train", "lifting", "--set", f"learner={learner}", "--set", "episodes=50", "--out", "run"
    )
    summary = summary_of("run")
    assert (summary["verdict"], summary["comparison"]["pairs"]) == ("worse", 10)
    assert read_policy(Path("run")).structure == list(hbrl.load_task("lifting").hand_design)
    assert read_policy(Path("run/candidate.yaml")).structure == ["stop"]
    assert summary["scores"]["learned"]["reward"] < 10 < summary["scores"]["hand_design"]["reward"]
    assert "run/candidate.yaml" in printed
    assert len(Path("run/metrics.csv").read_text().splitlines()) == 1 + 50
    succeeds("report", "run", "--out", "report.html")
    assert "Verdict against the start: worse" in Path("report.html").read_text()


def test_a_measure_that_rises_keeps_the_start_whatever_the_reward():
    measure = "def speeding(before, command, after, tick, c):\n    return after.speed > 1.05\n\n\n"
    task = rover(
        ("def drive(", f"{measure}def drive("),
        ("    reward=reward,\n", "    reward=reward,\n    measures=[speeding],\n"),
        ("[drive, creep, brake]", "[brake, drive, creep]"),
    )
    learner = learner_that_ends_with("hbrl.Design((0, 1), self.space.start.tuned * 1.5)")
    policy = hbrl.train(task, learner=learner, episodes=100, out="run")
    summary = policy.summary
    assert summary["comparison"]["difference"] > 0
    assert summary["comparison"]["measures"]["speeding"]["interval"][0] > 0
    assert (summary["verdict"], policy.tuned) == ("worse", {})
    assert summary["scores"]["learned"]["speeding"] > summary["scores"]["hand_design"]["speeding"]


@pytest.mark.parametrize(
    ("measures", "words"),
    [
        ("[lambda *_: 0.0]", "'<lambda>' cannot name a measure"),
        ("[reward]", "'reward' cannot name a measure"),
        ("drive", "should be a list of functions"),
        ("[drive]", "should take (before, command, after, tick, c)"),
    ],
)
def test_a_measure_that_cannot_be_used_is_refused(measures, words):
    assert words in refusal(
        "check", rover(("    reward=", f"    measures={measures},\n    reward="))
    )


def test_check_names_a_tunable_that_no_behavior_reads():
    printed = succeeds("check", rover(UNCOMPILED, ("c.gain * o.gap", "0.3 * o.gap")))
    assert "warning  gain is tunable, but no behavior reads it" in printed


def test_from_scratch_keeps_what_it_learns_and_is_judged_against_the_hand_design():
    succeeds("train", "lifting-behaviors", "--set", "episodes=1", "--out", "run")
    summary = summary_of("run")
    assert summary["comparison"]["against"] == "the hand design"
    assert summary["verdict"] == "worse"
    assert read_policy(Path("run")).tables


def test_a_run_goes_on_from_a_policys_tuned_constants_unless_one_is_set_anew():
    Path("p.yaml").write_text(
        "format: 2\ntask: lifting\nstructure: [stop, push_more]\ntuned: {push: 3, margin: 0.1}\n"
        "constants: {push: 1, margin: 0.2}"
    )
    kept = hbrl.train("lifting-structure", policy="p.yaml", episodes=20, margin=0.3)
    assert kept.tuned == {"push": 3}
    assert kept.summary["comparison"]["against"] == "the start"
    assert set(kept.summary["scores"]) == {"learned", "start", "hand_design"}


@pytest.mark.parametrize(
    "values",
    [
        {},
        {"learner": str(CLIMBER)},
        {"learner": "race"},
        {"learn": "constants"},
        {"learn": "structure,behaviors,constants"},
    ],
)
def test_rounds_single_episodes_and_resumes_all_give_one_result(values):
    in_rounds, one_by_one = (training(episodes=60, ticks=100, **values) for _ in range(2))
    rows = []
    while len(rows) < 60:
        rows += in_rounds.advance_many(len(rows), map)
    for step, row in enumerate(rows):
        if step % 7 == 6:
            state = json.loads(json.dumps(one_by_one.state()))
            one_by_one = training(episodes=60, ticks=100, **values)
            one_by_one.restore(state)
        assert {"episode": step + 1} | one_by_one.advance(step, map) == row
    first, second = (each.conclude()._replace(curve=None) for each in (one_by_one, in_rounds))
    assert first == second  # A curve is a method of its own training.
    assert in_rounds.conclude().verdict["comparison"]["pairs"] == 12


def test_a_race_drops_the_rewards_that_it_measured_with_other_tuned_numbers():
    first = training(learner="race", episodes=30)
    for step in range(10):
        first.advance(step, map)
    stored = first.policy().values()

    def race_after(**changes):
        return training(learner="race", episodes=30, policy=stored | changes).learners[0].state()

    same, retuned = race_after(), race_after(tuned={"push": 2.0})
    assert retuned | {"run": same["run"]} != same


def test_workers_change_nothing():
    for workers in "12":
        succeeds(
            "train", "lifting", "--set", "episodes=20000", "--workers", workers, "--out", workers
        )
    assert files_in("1") == files_in("2")
    assert len(Path("1/metrics.csv").read_text().splitlines()) < 12_000


def test_a_users_learner_is_kept_with_its_run_and_takes_options():
    shutil.copy(CLIMBER, "mine.py")
    policy = hbrl.train(rover(), learner="mine.py", episodes=2000, starts=8, out="run")
    assert policy.summary["verdict"] == "better"
    Path("mine.py").unlink()
    succeeds("train", "run/settings.yaml", "--out", "again")
    assert files_in("again") == files_in("run")


@pytest.mark.parametrize(
    ("design", "words"),
    [
        ("hbrl.Design((0,), self.design.tuned)", "moves a layer that must keep its place"),
        ("hbrl.Design((2, 0, 0), self.design.tuned)", "has a behavior twice"),
        ("hbrl.Design((2, 9), self.design.tuned)", "has an unknown behavior"),
        ("hbrl.Design((2,), self.design.tuned * np.nan)", "not finite"),
        ("hbrl.Design((2,), self.design.tuned[:1])", "shape"),
        ("1 / 0", "fixed.py:"),
    ],
)
def test_a_learner_is_held_to_its_search_space(design, words):
    sets = f"learner={learner_that_ends_with(design)}", "pinned=[stop]", "episodes=20"
    assert words in refusal("train", "lifting", *(x for each in sets for x in ("--set", each)))


def test_a_users_learner_changes_no_number_that_a_pinned_layer_reads():
    learner = learner_that_ends_with("hbrl.Design(self.design.structure, self.design.tuned * 1.5)")
    run = training(learner=learner, pinned=["stop"], episodes=200)
    margin = [each.name for each in run.task.tunables].index("margin")
    done, tried = 0, set()
    while done < 100:
        tried |= set(run.nodes[0].pending().tuned[:, margin])
        done = run.advance_many(done, map)[-1]["episode"]
    assert tried == {run.task.constants.margin}
    assert "push" in run.policy().tuned
    assert "margin" not in run.policy().tuned


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["rings", "--set", "learn=constants"], "rings has no constant to learn"),
        (["lifting", "--set", "learn=constants", "--set", "learner=race"], "learns no constants"),
        (["lifting", "--set", "learn=structure,numbers"], "[structure,constants]"),
        (["lifting", "--set", "learner=empty.py"], "should set LEARNER"),
        (["lifting", "--set", "episodes=4", "--set", "test_episodes=4"], "fewer than the 4"),
    ],
)
def test_what_cannot_be_learned_is_refused(arguments, words):
    Path("empty.py").touch()
    assert words in refusal("train", *arguments)


@pytest.mark.parametrize("learn", ["constants,structure", ["structure", "constants"]])
def test_learn_is_a_list_in_any_order(learn):
    assert training(learn=learn).settings == training().settings


def test_a_default_budget_suits_its_task():
    fast, slow = training(rover()).steps, training(rover(UNCOMPILED, path="slow.py")).steps
    assert fast >= 100_000
    assert slow <= 300


def test_any_structure_and_constants_are_scored_episode_by_episode():
    hand = hbrl.hand_design("lifting")
    changes = {"structure": ["stop", "push_more"], "push": 4, "margin": 0.4}
    scores = hand.evaluate(20, seed=3, **changes)
    sets = "--set", "structure=stop, push_more", "--set", "tuned.push=4", "--set", "margin=0.4"
    printed = succeeds("evaluate", "lifting", "--episodes", 20, "--seed", 3, "--json", *sets)
    assert scores.items() <= json.loads(printed).items()
    assert sum(scores["per_episode"]["reward"]) / 20 == pytest.approx(scores["reward"])
    # Lifts that stop 0.4 short are not at the goal, unless the reward's own margin is widened.
    moved = hand.evaluate(20, seed=3, **changes, constants={"margin": 0.4})
    assert moved["reward"] > scores["reward"] + 10
    assert "did you mean 'push'" in refusal("evaluate", "lifting", "--set", "psh=4")
    assert "tuned.goal: unknown key" in refusal("evaluate", "lifting", "--set", "tuned.goal=2")

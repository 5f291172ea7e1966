import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from commands import files_in, refusal, succeeds
from hbrl.core.places import share_folder
from hbrl.robots.camera.floor_image import load_floor
from hbrl.robots.camera.reinforcers import hand_written, unfold
from hbrl.runs.families import read_policy, start_training
from hbrl.runs.resolving import from_assignment, from_experiment, resolve
from hbrl.tasks.files import FILES, is_image

SMALL = ["population=20", "generations=8", "childhood=500", "adulthood=400"]
SETS = [word for each in SMALL for word in ("--set", each)]
FIGURES = {"fitness.png", "retests.png", "traces.png", "reinforcers.png"}
SHIPPED = share_folder() / "config/policies/trails.yaml"


def training(*assignments):
    given = [*from_experiment("trails-evolution"), *map(from_assignment, assignments)]
    return start_training(resolve(given))


def forget_floors():
    """Know as little of them as a new process does."""
    for name in [*filter(is_image, FILES)]:
        del FILES[name]


def policy_file(path, reinforcers, more=""):
    path.write_text(f"format: 1\ntask: trails\nreinforcers: {reinforcers}\n{more}")
    return path


def test_a_run_leaves_its_figures_and_the_same_files_on_any_number_of_workers(tmp_path):
    for workers in "12":
        succeeds(
            "train", "trails-evolution", *SETS, "--workers", workers, "--out", tmp_path / workers
        )
    files = files_in(tmp_path / "1")
    assert files == files_in(tmp_path / "2")
    assert files.keys() > FIGURES
    assert files["metrics.csv"].startswith(b"generation,mean,best\n1,")


@pytest.mark.parametrize("learner", ["cma", "ga"])
def test_a_training_goes_on_exactly_from_its_state(learner):
    whole, resumed = (training(*SMALL, f"learner={learner}") for _ in range(2))
    for step in range(8):
        if step == 3:
            resumed.restore(json.loads(json.dumps(whole.state())))
        row = whole.advance(step, map)
        assert step < 3 or resumed.advance(step, map) == row
    assert resumed.policy() == whole.policy()


def test_the_default_search_has_a_tenth_of_the_papers_lives():
    for learner, lives in {"cma": 960, "ga": 9600}.items():
        given = [*from_experiment("trails-evolution"), from_assignment(f"learner={learner}")]
        settings = resolve(given)
        assert settings.population * settings.generations == lives


def test_a_set_draws_each_runs_figures_and_one_of_them_all(tmp_path):
    succeeds("train", "trails-evolution", *SETS, "--runs", 2, "--out", tmp_path)
    files = files_in(tmp_path)
    assert {"runs.png", *(f"seed-{k}/{name}" for k in "01" for name in FIGURES)} < files.keys()
    assert files["seed-0/retests.png"] != files["seed-1/retests.png"]


@pytest.mark.parametrize(("options", "run"), [([], "."), (["--runs", 1], "seed-0")])
def test_a_floor_is_found_beside_its_settings_and_stays_with_the_run(
    tmp_path, monkeypatch, options, run
):
    monkeypatch.chdir(tmp_path)
    Path("lab").mkdir()
    image = Image.fromarray(load_floor("three-trails").picture()[:400])
    image.save("lab/mine.png")
    Path("lab/mine.yaml").write_text("task: trails\nlearn: evolution\nfloor: mine.png\n")
    said = succeeds("train", "lab/mine.yaml", *SETS, *options, "--workers", 1, "--out", "out")
    scores = succeeds("evaluate", f"out/{run}", "--episodes", 4, "--json")
    assert np.shape(read_policy(Path("out", run)).reinforcers) == (3, 64)

    image.crop((0, 0, 100, 100)).save("lab/mine.png")
    Path("out").rename("lab/out")
    monkeypatch.chdir("lab")
    for command, expected in {
        ("evaluate", f"out/{run}", "--episodes", 4, "--json"): scores,
        ("resume", "out"): said,
    }.items():
        forget_floors()
        assert succeeds(*command) == expected
    forget_floors()
    assert "on the floor mine." in succeeds("show", f"out/{run}/policy.yaml")


def test_a_run_on_another_floor_also_keeps_that_of_the_policy_that_it_starts_from(tmp_path):
    Image.fromarray(load_floor("paper").picture()[:450]).save(tmp_path / "old.png")
    start = policy_file(tmp_path / "a.yaml", [[0] * 48] * 2, "constants: {floor: old.png}")
    more = ["--set", f"policy={start}", "--set", "floor=paper", "--out", tmp_path / "out"]
    said = succeeds("train", "trails-evolution", *SETS, *more)
    (tmp_path / "old.png").unlink()
    forget_floors()
    assert succeeds("resume", tmp_path / "out") == said


def test_evolution_can_go_on_from_a_policy():
    assert training(f"policy={SHIPPED}").policy().reinforcers == read_policy(SHIPPED).reinforcers


def test_the_shipped_reinforcers_beat_par_on_fresh_lives():
    scores = json.loads(succeeds("evaluate", SHIPPED, "--episodes", 32, "--seed", 99, "--json"))
    assert len(scores["fitness"]) == 32
    assert scores["performance"] == pytest.approx(np.mean(scores["fitness"]))
    assert scores["reward"] == pytest.approx(0.02 * scores["performance"])
    assert scores["median"] >= 1.12


def test_with_them_the_fast_adult_is_right_within_5000_cycles_of_each_change():
    fast = {"adult": "fast", "motion": "arc", "adulthood": 5000}
    picks = read_policy(SHIPPED).changed({"constants": fast}).lives(48, 0).picks
    assert np.mean((picks.diagonal(axis1=1, axis2=2) >= 0.8).all(axis=1)) >= 0.9


def test_with_three_trails_the_papers_adult_picks_the_right_macro_action_on_each():
    picks = read_policy(SHIPPED.with_stem("trails-three")).lives(32, 0).picks
    assert (np.median(picks.diagonal(axis1=1, axis2=2), axis=0) >= 0.8).all()


def test_a_typed_policy_is_shown_as_the_robot_sees_the_floor(tmp_path):
    shown = succeeds("show", policy_file(tmp_path / "hand.yaml", hand_written(2).tolist()))
    assert "Reinforcer 2 likes red best" in shown
    assert "55 cm -0.25 -0.25 -0.25 -0.25   +0.25" in shown


@pytest.mark.parametrize(
    ("reinforcers", "more", "words"),
    [
        ([[0] * 48], "", "reinforcers: should be 2, one for each trail (green, red), not 1"),
        ([[0] * 48, [0] * 47], "", "reinforcers[1]: should have 48 weights"),
        ([[1e39] * 48] * 2, "", "reinforcers[0][0]: should be less than"),
        ([[0] * 48] * 2, "constants: {floor: gone.png}", "gone.png: cannot read the floor"),
        (
            [[0] * 48] * 2,
            "constants: {motion: fly}",
            "unknown motion 'fly'; choose from paper, arc",
        ),
    ],
)
def test_an_unfit_policy_is_refused(tmp_path, reinforcers, more, words):
    line = refusal("evaluate", policy_file(tmp_path / "bad.yaml", reinforcers, more))
    assert "bad.yaml: " in line
    assert words in line


def test_a_template_gives_each_trail_its_reinforcer_and_mirrors_every_second():
    levels, leftward = [2, -4, 6], [0, 2 * 5**0.5, 0]
    first, second, third = unfold([*levels, *leftward, *[0] * 6], 3).reshape(3, 4, 4, 4)
    own = np.array([2, 4, 6, 8])  # (6 + |−4|)/2, and −3, −1, 1, 3 from right to left
    for grid, colour, expected in ((first, 1, own), (second, 2, own[::-1]), (third, 3, own)):
        assert grid[..., colour] == pytest.approx(np.tile(expected, (4, 1)))
        assert (np.delete(grid, colour, axis=-1) == [1, 3, 3]).all()


def test_an_unknown_learner_is_refused():
    assert "choose from cma, ga" in refusal("train", "trails-evolution", "--set", "learner=es")

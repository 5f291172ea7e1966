import json

import numpy as np
import pytest
from PIL import Image

from commands import files_in, refusal, succeeds
from hbrl.core.errors import InputError
from hbrl.core.share import share_folder
from hbrl.runs.families import read_policy, start_training
from hbrl.runs.resolving import from_assignment, from_experiment, resolve
from hbrl.tasks.trails.floor_image import load_floor
from hbrl.tasks.trails.hand_written import hand_written
from hbrl.tasks.trails.template import unfold

SMALL = ["population=20", "generations=8", "childhood=500", "adulthood=400"]
SHIPPED = share_folder() / "config/policies/trails.yaml"


def training(*assignments):
    given = [*from_experiment("trails-evolution"), *map(from_assignment, assignments)]
    return start_training(resolve(given))


def policy_file(path, reinforcers, more=""):
    path.write_text(f"format: 1\ntask: trails\nreinforcers: {reinforcers}\n{more}")
    return path


def test_a_run_leaves_its_figures_and_the_same_files_on_any_number_of_workers(tmp_path):
    sets = [word for each in SMALL for word in ("--set", each)]
    for workers in "12":
        succeeds(
            "train", "trails-evolution", *sets, "--workers", workers, "--out", tmp_path / workers
        )
    files = files_in(tmp_path / "1")
    assert files == files_in(tmp_path / "2")
    assert {"fitness.png", "retests.png", "traces.png", "reinforcers.png"} < files.keys()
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


def test_a_users_floor_sets_the_size_of_the_genes_and_may_not_change_under_a_run(tmp_path):
    picture = load_floor("three-trails").picture()
    Image.fromarray(picture[:400]).save(tmp_path / "mine.png")
    mine = training(*SMALL, f"floor={tmp_path / 'mine.png'}")
    mine.advance(0, map)
    assert np.shape(mine.policy().reinforcers) == (3, 64)
    with pytest.raises(InputError, match="has changed since the run began"):
        training(*SMALL, "floor=three-trails").restore(mine.state())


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
    first, second, third = unfold(np.arange(48), 3).reshape(3, 4, 4, 4)[:, 0, 0].tolist()
    assert (first, second, third) == ([0, 1, 2, 2], [9, 11, 10, 11], [0, 2, 2, 1])


def test_an_unknown_learner_is_refused():
    assert "choose from cma, ga" in refusal("train", "trails-evolution", "--set", "learner=es")

"""A value takes effect, is overridden, or is refused by name."""

from functools import partial
from pathlib import Path

import pytest

import hbrl
from commands import refusal
from hbrl.core.errors import InputError
from hbrl.core.places import share_folder
from hbrl.reports.trust import resolve_recorded
from hbrl.ros.launch.settings import settings_from
from hbrl.runs.folder import RunFolder
from hbrl.runs.resolving import Given, from_assignment, from_experiment, read_settings, resolve
from hbrl.subsumption.evolution.options import EvolutionOptions
from task_files import UNCOMPILED, rover

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

LIFTS, CAMERA = (share_folder() / f"config/hardware/{x}.yaml" for x in ("lifts", "camera_robot"))

for_twin = partial(resolve, in_twin=True)


def trained(experiment, *assignments):
    return for_twin([*from_experiment(str(experiment)), *map(from_assignment, assignments)])


def file_of(text):
    Path("mine.yaml").write_text(text)
    return "mine.yaml"


@pytest.mark.parametrize("argument", ["reward_topic:=praise", "hardware.max_tilt:=12"])
def test_a_typed_key_of_the_hardware_is_refused_anywhere_else(argument):
    key, value = argument.split(":=")
    with pytest.raises(InputError, match=f"^{key}: has no effect when backend is gazebo"):
        settings_from("lifting", [f"config:={LIFTS}", argument])
    for option in ("--set", "--sweep"):
        line = refusal("train", LIFTS, option, f"{key}={value}")
        assert line == f"hbrl: {option} {key}: has no effect when backend is twin"
    with pytest.raises(InputError, match=f"^{key}: has no effect"):
        hbrl.train(LIFTS, **{key: value})
    assert settings_from("lifting", [f"config:={LIFTS}", "backend:=hardware", argument])


def test_a_hardware_file_trains_and_simulates():
    assert trained(LIFTS).hardware["max_tilt"] == 15
    assert settings_from("lifting", [f"config:={LIFTS}"])[0].constants["dt"] == 0.02
    assert trained(CAMERA).launch is None
    with pytest.raises(InputError, match="cycle: has no effect when backend is twin"):
        trained(CAMERA, "cycle=0.5")


@pytest.mark.parametrize(
    ("learn", "experiment"),
    [
        ("structure", "structure"),
        ("behaviors", "behaviors"),
        ("both", "concurrent"),
        ("coevolution", "coevolution"),
    ],
)
def test_a_method_has_one_default_however_it_is_spelt(learn, experiment):
    task = str(Path(__file__).parents[1] / "stored/format-1/tasks/lifter.py")
    first = trained(experiment, f"task={task}")
    assert trained(task, f"learn={learn}") == first
    assert trained("structure", f"task={task}", f"learn={learn}") == first
    assert trained(file_of(f"task: {task}"), f"learn={learn}") == first


def test_a_file_with_only_a_task_is_the_task_by_itself():
    assert trained(rover(UNCOMPILED)) == trained(file_of("task: rover.py"))


def test_a_files_options_stay_if_another_method_has_them():
    mine = file_of("{task: lifting, learn: structure, learner: halving, options: {cut: 0.5}}")
    assert trained(mine, "learn=both", "learner=halving").options["cut"] == 0.5
    assert trained("rings-behaviors", "learn=both").behaviors["alpha"] == 0.2
    assert "cut" not in trained(mine, "learner=race").options
    assert trained(mine, "learn=none").learn == "none"
    with pytest.raises(InputError, match=r"mine.yaml: options.cutt: .*cut"):
        trained(file_of("{task: lifting, learner: halving, options: {cutt: 1}}"), "learner=race")


@pytest.mark.parametrize(
    "assignment", ["constants=null", "options={}", "hardware=null", "format=1", "namespace=twin"]
)
def test_a_typed_value_that_says_nothing_is_refused(assignment):
    with pytest.raises(InputError, match=f"^--set {assignment.partition('=')[0]}: "):
        trained("structure", assignment)


def test_a_sweep_whose_runs_are_the_same_is_refused():
    sweeps = "--sweep", "goal=2,3", "--sweep", "constants.goal=2.5"
    assert "is the same run as goal=2,constants.goal=2.5" in refusal("train", "structure", *sweeps)


def test_a_key_that_another_makes_idle_is_refused_unless_hbrl_wrote_it(monkeypatch):
    def without_effect(options):
        return {"memes": "structure"} if options.structure == "fixed" else {}

    monkeypatch.setattr(EvolutionOptions, "without_effect", without_effect)
    refused = "memes: has no effect when structure is fixed"
    with pytest.raises(InputError, match=f"^--set {refused}"):
        trained("grid-coevolution", "memes=2")
    with pytest.raises(InputError, match=f"^mine.yaml: {refused}"):
        trained(file_of("{task: lifting, learn: coevolution, structure: fixed, memes: 2}"))
    fixed = trained(file_of("{task: lifting, learn: coevolution, memes: 2}"), "structure=fixed")
    assert read_settings(RunFolder.create(fixed).settings) == fixed


def test_a_label_does_not_make_a_value_a_files():
    with pytest.raises(InputError, match="record: is for `hbrl up`"):
        for_twin([Given("task", "lifting"), Given("record", False, "my script: ")])


def test_a_learner_that_a_bag_names_is_never_run():
    Path("theirs.py").write_text("open('ran', 'w').close()")
    recorded = trained("structure").model_dump() | {"learner": "theirs.py", "options": {"a": 1}}
    assert resolve_recorded(recorded, "").learner == trained("structure").learner
    assert not Path("ran").exists()


def lifter(*edits):
    text = (Path(__file__).parents[1] / "stored/format-1/tasks/lifter.py").read_text()
    own = "def step(s, commands, random, c):\n    twin.step(s, commands, random, c)\n\n\nTASK = "
    for old, new in (("TASK = ", own), *edits):
        text = text.replace(old, new)
    Path("lifter.py").write_text(text)
    return "lifter.py"


@pytest.mark.parametrize("key", ["delay", "height_noise", "tilt_noise"])
def test_delay_and_noise_are_refused_with_a_step_that_never_reads_them(key):
    own = ("step=twin.step", "step=step")
    refused = f"constants.{key}: has no effect, since the task's own `step` never reads it"
    assert trained(lifter(), f"{key}=0.01").constants[key] == 0.01
    assert refused in refusal("train", lifter(own), "--set", f"{key}=0.01")
    assert refused in refusal("train", lifter(own, ("Constants()", f"Constants({key}=0.01)")))
    robots = file_of(f"{{task: lifting, {key}: 0.01}}")
    assert f"mine.yaml: {refused}" in refusal("train", robots, "--set", f"task={lifter(own)}")
    reading = ("random, c)\n\n\nTASK", f"random, c)\n    s[0].height += c.{key}\n\n\nTASK")
    assert trained(lifter(own, reading), f"{key}=0.01")
    stored = trained(lifter(own))
    stored = stored.changed({"constants": stored.constants | {key: 0.01}})
    assert read_settings(RunFolder.create(stored).settings) == stored


def test_coast_is_applied_with_an_own_step_and_refused_with_an_own_idle():
    task = hbrl.load_task(lifter(("step=twin.step", "step=step")))
    assert task.configured({"coast": False}).idle is None
    assert trained("lifter.py", "coast=false")
    own = lifter(("idle=twin.keep_speed", "idle=lambda o, c: 0.5"))
    assert "coast: has no effect, since the task's own `idle`" in refusal(
        "train", own, "--set", "coast=false"
    )

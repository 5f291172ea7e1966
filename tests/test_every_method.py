"""Every way of learning on every built-in task: it runs, or says what the task lacks.

One that can run over ROS must give there what it gives in the twin. To spare the compiler some
seventy loops, the tasks' functions run as plain Python wherever a method allows that.
"""

import gc
import os
from dataclasses import replace
from pathlib import Path
from unittest import mock

import pytest

import hbrl
from hbrl.registry import gathered
from hbrl.ros.launch.up import up
from hbrl.runs.families import FAMILIES, families_of
from launches import results

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

LEARNS = dict.fromkeys(x for task in FAMILIES for each in families_of(task) for x in each.trainings)
OF_LAYERS = [x for x in next(families_of("lifting")).trainings if x not in ("both", "none")]
OF_CONSTANTS = [x for x in OF_LAYERS if "constants" in x]
OF_SKILLS = ["adult", "child", "child,adult"]
IN_THE_TWIN_ALONE = ["coevolution", "reinforcers", "evolution"]
NO_TRAILS = {"evolution": "use learn=reinforcers"}
NO_TABLES = dict.fromkeys(
    ["both", "coevolution", *(x for x in OF_LAYERS if "behaviors" in x)], "has a table to learn"
)
LACKS = dict.fromkeys(gathered("tasks"), NO_TRAILS) | {
    "rings": NO_TRAILS | dict.fromkeys(OF_CONSTANTS, "has no constant to learn"),
    "grid": NO_TRAILS | dict.fromkeys(OF_CONSTANTS, "has no constant to learn"),
    "lifting-incremental": NO_TRAILS | NO_TABLES,
    "lifting-incremental-20": NO_TRAILS | NO_TABLES,
    "trails": dict.fromkeys(OF_LAYERS, "has no behaviors"),
    "mux": dict.fromkeys([x for x in LEARNS if x not in ("structure", "none")], "mux has"),
}
"""What a refusal must say, by the task and the way of learning. Every other pairing must run."""


def small(task, learn):
    if task == "trails":
        sizes = {"childhood": 50, "adulthood": 40}
        evolves = learn in IN_THE_TWIN_ALONE
        return sizes | ({"population": 4, "generations": 1} if evolves else {"cycles": 20})
    if learn == "reinforcers":
        return {"ticks": 5, "population": 2, "generations": 3, "childhood": 10, "adulthood": 10}
    if learn == "coevolution":
        return {"generations": 1, "evolution.population": 4, "evaluations": 4, "episodes": 2}
    return {"ticks": 5, "episodes": 8} | ({"policy": "reinforcers"} if learn in OF_SKILLS else {})


def over_ros(task, out, **settings):
    arguments = [f"{key}:={value}" for key, value in settings.items()]
    thresholds = gc.get_threshold()
    with mock.patch.dict(os.environ):
        try:
            up(task, [*arguments, f"out:={out}", "record:=false"], lambda: False)
        finally:
            gc.unfreeze()
            gc.set_threshold(*thresholds)


def uncompiled(task):
    if task not in gathered("tasks"):
        return mock.patch.dict({})
    return mock.patch(
        gathered("tasks")[task].replace(":", "."), replace(hbrl.load_task(task), compiles=False)
    )


@pytest.mark.parametrize("task", FAMILIES)
def test_each_way_of_learning_runs_in_the_twin_and_over_ros_or_says_what_is_lacking(task):
    for learn in sorted(LEARNS, key=lambda each: each != "reinforcers"):
        if cause := LACKS[task].get(learn):
            with pytest.raises(hbrl.InputError, match=cause):
                over_ros(task, "refused", learn=learn)
            continue
        if task == "mux":  # It has no twin. tests/mux runs both of its ways beside a robot.
            continue
        settings, out = {"learn": learn} | small(task, learn), Path(learn)
        with mock.patch.dict({}) if learn == "coevolution" else uncompiled(task):
            assert hbrl.train("structure", task=task, out=out, workers=1, **settings).summary[
                "finished"
            ]
            if learn in IN_THE_TWIN_ALONE:
                with pytest.raises(hbrl.InputError, match="needs the twin alone"):
                    over_ros(task, "refused", backend="twin", **settings)
            else:
                over_ros(task, f"{out}-ros", backend="twin", **settings)
                assert results(Path(f"{out}-ros")) == results(out), learn

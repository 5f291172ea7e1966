"""The public API, and the pages and examples that use it."""

import ast
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import hbrl
from commands import succeeds
from hbrl.registry import PACKAGES
from task_files import CHECKOUT

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def blocks(page):
    text = (CHECKOUT / "docs" / page).read_text()
    return re.findall(r"^```(python|console)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def follow(page):
    """A block that starts with a file's name is that file. A command prints what follows it."""
    scope = {"__name__": "__main__"}
    assert blocks(page)
    for language, code in blocks(page):
        if language == "console":
            for command, *shown in (each.splitlines() for each in code.split("$ hbrl ")[1:]):
                printed = succeeds(*shlex.split(command, comments=True)).splitlines()
                assert [line for line in shown if line not in printed] == []
        elif named := re.match(r"# (\w+\.py)\n", code):
            Path(named[1]).write_text(code)
        else:
            exec(code, scope)


@pytest.mark.parametrize("page", ["api.md", "gymnasium.md", "tuning.md"])
def test_a_pages_examples_run(page):
    follow(page)


def test_every_name_is_typed_importable_and_documented():
    nodes = ast.walk(ast.parse(Path(hbrl.__file__).read_text()))
    typed = {x.asname for x in nodes if isinstance(x, ast.alias) and x.asname}
    assert typed == set(dir(hbrl)) - {name for package in PACKAGES for name in package.public}
    page = (CHECKOUT / "docs/api.md").read_text()
    for name in dir(hbrl):
        assert getattr(hbrl, name) is not None
        assert f"`{name}" in page


def test_importing_hbrl_imports_nothing_heavy():
    code = "import sys, hbrl, hbrl.cli.main, hbrl.ros.launch.plan; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"numpy", "numba", "pydantic", "gymnasium"}.isdisjoint(loaded)


def test_the_examples_use_the_public_api_alone():
    files = [*(CHECKOUT / "examples").rglob("forager.py"), CHECKOUT / "examples/mountain_car.py"]
    for file in files:
        assert "from hbrl" not in file.read_text()
        assert set(re.findall(r"\bhbrl\.(\w+)", file.read_text())) <= set(dir(hbrl))


def test_the_tutorial_ends_with_a_forager_that_beats_the_hand_order():
    follow("tasks.md")
    learned = hbrl.load_policy("runs/forager")
    task = learned.task
    assert len(task.behaviors) >= 10
    assert learned.structure[0] == "escape" == task.pinned[0]
    hand = f"format: 1\ntask: {task.name}\nstructure: [{', '.join(task.hand_design)}]"
    Path("runs/forager/hand.yaml").write_text(hand)
    designed = hbrl.load_policy("runs/forager/hand.yaml").evaluate(seed=5)
    assert learned.evaluate(seed=5)["reward"] > designed["reward"] > 5


@pytest.mark.parametrize("observation", [[1.0], [1.0, 0.0, float("nan"), 0.0]])
def test_acting_on_a_bad_observation_is_refused(observation):
    Path("policy.yaml").write_text("format: 1\ntask: lifting\nstructure: [push_more]")
    with pytest.raises(hbrl.InputError, match="height, speed, tilt, rank"):
        hbrl.load_policy("policy.yaml").act(observation)


def test_training_takes_a_file_at_home_and_goes_on_from_a_policy(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    Path("few.yaml").write_text("task: lifting\nlearn: none\nepisodes: 1")
    Path("policy.yaml").write_text("format: 1\ntask: lifting\nstructure: [push_more]")
    policy = hbrl.load_policy("policy.yaml")
    assert hbrl.train("~/few.yaml", policy=policy).structure == ["push_more"]


def test_a_score_that_is_not_finite_is_refused():
    constants = "constants: {rise_weight: 1.0e+308, push: 100}"
    Path("policy.yaml").write_text(f"format: 1\ntask: lifting\nstructure: [push_more]\n{constants}")
    with np.errstate(all="ignore"), pytest.raises(hbrl.InputError, match="should be finite"):
        hbrl.load_policy("policy.yaml").evaluate()

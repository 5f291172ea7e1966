import json
from pathlib import Path

import pytest
from PIL import Image

from commands import hbrl, refusal, succeeds

TYPED = "format: 1\ntask: lifting\nstructure: [push_more, stop]\n"

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def analysis(name, *arguments):
    folder = Path(succeeds("analyze", name, *arguments).split()[-1])
    assert len(Image.open(folder / f"{name}.png").getcolors(2**24)) > 10
    return json.loads((folder / f"{name}.json").read_text())


def test_control_by_depth():
    random, weighted, added = analysis("control", "--plus", 1)["choices"].values()
    assert random["20"][9] == pytest.approx(20 / 21**10)
    assert weighted["5"][1] == pytest.approx(1 / 4)
    assert added["1"] == [0] * 10


def test_control_shows_a_starved_layer():
    Path("p.yaml").write_text(TYPED)
    top, starved = analysis("control", "p.yaml")["layers"]
    assert (top["controls"], starved["controls"], starved["formula"]) == (1, 0, 0)

    Path("p.yaml").write_text(TYPED + "tables: {push_more: {always: v = push}}\n")
    top, _ = analysis("control", "p.yaml", "--exploration", 0.5)["layers"]
    assert top["controls"] == pytest.approx(0.75, abs=0.01)


def test_noise_repeats_a_runs_learning_and_then_misleads_it():
    succeeds("train", "lifting-behaviors", "--set", "episodes=20", "--seed", 2, "--out", "run")
    options = ("--runs", 2, "--error", 1, "--workers", 1)
    found = analysis("noise", "run", *options)
    assert found == analysis("noise", "--set", "episodes=20", "--set", "seed=2", *options)
    rows = {row["kind"]: row for row in found["relearned"]}
    assert rows["none"]["changed"]["mean"] == 0 < rows["adversary"]["changed"]["mean"]
    assert rows["adversary"]["reward"]["mean"] < rows["none"]["reward"]["mean"] / 2


def test_refusals():
    Path("p.yaml").write_text(TYPED)
    assert "p.yaml: has no tables" in refusal("analyze", "control", "p.yaml", "--exploration", 1)
    assert "unknown selection" in refusal("analyze", "control", "p.yaml", "--selection", "soft")
    assert "--error: should be above 0" in refusal("analyze", "noise", "--error", 0)
    assert "has a table" in refusal("analyze", "noise", "--set", "task=lifting-incremental")
    assert "is taken" in refusal("analyze", "noise", "--runs", 1000, "--out", ".")
    assert hbrl("analyze", "control", "--excited", "nan").status == 2
    assert list(Path().iterdir()) == [Path("p.yaml")]

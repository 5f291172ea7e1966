"""`hbrl reproduce`."""

import json
import shutil

import pytest

from commands import files_in, hbrl, refusal, succeeds
from hbrl.reports.subject import read_history
from hbrl.reproduce.reproduction import chosen
from hbrl.runs.resolving import read_settings
from hbrl.runs.subsumption.learning import Learning

QUICK = ("reproduce", "--quick", "--workers", 1, "--seed", 5)


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    """One experiment of the thesis, and then the paper's in the same folder."""
    out = tmp_path_factory.mktemp("reproduction")
    succeeds(*QUICK, "--only", "lifting-learning", "--out", out)
    return out, succeeds(*QUICK, "--only", "paper", "--out", out)


def test_the_table_the_summary_and_the_page_come_from_the_runs(done):
    out, text = done
    summary, page = (
        json.loads((out / "summary.json").read_text()),
        (out / "report.html").read_text(),
    )
    claims = {each["claim"]: each for each in summary["claims"]}
    assert {each["experiment"] for each in claims.values()} == {
        "lifting-learning",
        "trails-evolution",
    }
    for claim, each in claims.items():
        (line,) = (line for line in text.splitlines() if line.endswith(claim))
        assert line.startswith(f"  {each['verdict']}")
        assert f"{each['ours']['mean']:.3f} ± " in line
        assert f"{each['ours']['interval']:.3f}</td><td>{each['verdict']}</td>" in page
    for words in ("far below the published size", "Not run yet: rings-structure"):
        assert words in text
        assert words in page
    lives = json.loads(
        succeeds("evaluate", out / "trails-evolution/seed-6", "--seed", 6, "--json")
    )["fitness"]
    assert claims["It also has lives far past the maximum"]["sample"][1] == pytest.approx(
        max(lives)
    )


def test_the_test_episodes_are_those_of_a_longer_run(done, tmp_path):
    """Structure learning never explores, so its test is just the next 50 episodes."""
    settings = done[0] / "lifting-learning/method=structure/seed-5/settings.yaml"
    succeeds("train", settings, "--set", "episodes=100", "--out", tmp_path)
    learned = read_history(tmp_path / "metrics.csv").curves
    hand = Learning(read_settings(settings))
    rows = [hand.advance(episode, map) for episode in range(50, 100)]
    shares = [learned[key][50:].sum() / sum(row[key] for row in rows) for key in learned]
    analysis = json.loads((done[0] / "lifting-learning/analysis.json").read_text())
    assert analysis["runs"][0]["structure"] == pytest.approx(min(shares))


def test_it_goes_on_from_where_it_stopped(done, tmp_path):
    out = shutil.copytree(done[0], tmp_path / "copy")
    shutil.rmtree(out / "lifting-learning/method=concurrent/seed-7")
    for name in ("summary.json", "analysis.json", "../summary.json", "../report.html"):
        (out / "lifting-learning" / name).unlink()
    kept = {path: path.stat().st_mtime_ns for path in out.glob("**/seed-*/*")}
    ended = hbrl(*QUICK, "--only", "lifting-learning", "--only", "paper", "--out", out)
    assert "1 of 1: " in ended.err
    assert files_in(out) == files_in(done[0])
    assert kept == {path: path.stat().st_mtime_ns for path in kept}


def test_other_work_is_never_mixed_in(done, tmp_path):
    out = done[0]
    assert f"hbrl reproduce --quick --seed 5 --out {out}" in refusal("reproduce", "--out", out)
    assert "give `hbrl reproduce` this folder" in refusal("resume", out)
    assert "is taken" in refusal(*QUICK, "--out", out / "lifting-learning")
    assert "choose from thesis, paper" in refusal(*QUICK, "--only", "x", "--out", tmp_path)
    shutil.copy(out / "reproduction.json", tmp_path)
    shutil.copytree(out / "lifting-learning", tmp_path / "lifting-structure")
    line = hbrl(*QUICK, "--only", "lifting-structure", "--out", tmp_path).err.splitlines()[-1]
    assert "holds other runs" in line


def test_the_full_sizes_are_the_published_ones():
    sizes = {}
    for each in chosen([]):
        settings = each.variants(each.full, 0)[-1].settings.model_dump()
        steps = settings | settings.get("evolution", {})
        sizes[each.name] = each.full.runs, steps.get("generations") or steps["episodes"]
    assert sizes == {
        "rings-structure": (50, 500),
        "rings-behaviors": (100, 10_000),
        "lifting-structure": (50, 50),
        "lifting-learning": (100, 50),
        "grid-coevolution": (3, 200),
        "lifting-coevolution": (3, 50),
        "lifting-fixed": (2, 50),
        "analyses": (10, 50),
        "trails-evolution": (10, 100),
    }

"""A twin whose steps take real time is scored in proportion, in sight, and until Ctrl-C."""

import json
import signal
from pathlib import Path

import pytest

from commands import hbrl, succeeds
from hbrl.core.randomness import TESTS, mix
from hbrl.subsumption.episode import world_stream
from launches import HBRL, Launched
from task_files import UNCOMPILED, rover

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")
COUNTING = (
    "    return np.array([hbrl",
    '    print("reset", flush=True)\n    return np.array([hbrl',
)


def test_a_short_run_is_scored_in_few_episodes_and_says_so():
    ended = hbrl("train", rover(UNCOMPILED, COUNTING), "--set", "episodes=2")
    assert ended.status == 0
    assert ended.out.count("reset") <= 2 + 2 + 1  # One tries the task out when it is loaded.
    assert "scoring episode 0/2" in ended.err


@pytest.mark.parametrize(
    "command",
    [
        ("train", "rover.py", "--set", "episodes=100", "--set", "ticks=5", "--out", "run"),
        ("up", "rover.py", "episodes:=100", "ticks:=5", "record:=false", "out:=run"),
    ],
)
def test_ctrl_c_ends_the_scoring_and_loses_nothing(command):
    # The starts that score come from the seed's branch for tests, and only they are slow.
    slow = "    slow = random[0] in {hbrl_keys}\n    time.sleep(slow)\n    return np.array([hbrl"
    keys = {int(world_stream(mix(0, TESTS), start)[0]) for start in range(10)}
    edits = ("import hbrl", "import time, hbrl"), (COUNTING[0], slow.format(hbrl_keys=keys))
    rover(UNCOMPILED, *edits)
    with Launched(*HBRL, *command) as run:
        run.wait_for(lambda: "scoring episode" in run.output)
        run.signal_all(signal.SIGINT)
        assert run.wait() == 130
        assert "scoring episode 10/" not in run.output
        assert "Traceback" not in run.output
    assert "top layer first" in succeeds("show", "run")
    if command[0] == "up":
        summary = json.loads(Path("run/summary.json").read_text())
        assert (summary["scores"], summary["comparison"]["pairs"]) == ({}, 20)
    else:
        assert not Path("run/summary.json").exists()

"""Ctrl-C is answered even where Python can run no handler."""

import os
import signal
import sys
import time
from pathlib import Path

import pytest

from commands import started
from hbrl.runs.interruption import OFFER, STOPPING
from launches import wait_for

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

# Like a compiled loop that never ends, the second lock gives up the GIL and hears no signal.
STUCK_TASK = """
import ctypes
from dataclasses import replace
from pathlib import Path

import hbrl

def reward(before, command, after, tick, c):
    if tick > 5:
        lock, libc = ctypes.create_string_buffer(64), ctypes.CDLL(None)
        libc.pthread_mutex_lock(lock)
        Path("stuck").touch()
        libc.pthread_mutex_lock(lock)
    return 0.0

TASK = replace(hbrl.load_task("lifting"), reward=reward, compiles=False)
"""
IMPATIENT = (
    sys.executable,
    "-c",
    "from hbrl.cli.main import main; from hbrl.runs import interruption;"
    " interruption.ANSWER_SECONDS = interruption.STUCK_SECONDS = 0.5; main()",
)


def test_a_run_that_is_stuck_in_machine_code_answers_and_can_be_ended():
    Path("stuck.py").write_text(STUCK_TASK)
    with started("train", "stuck.py", command=IMPATIENT) as process:
        wait_for(Path("stuck").exists)
        time.sleep(0.2)
        os.killpg(process.pid, signal.SIGINT)
        assert process.stderr.readline() == f"{STOPPING}\n"
        assert process.stderr.readline() == f"Still stopping. {OFFER}\n"
        os.killpg(process.pid, signal.SIGINT)
        assert process.communicate(timeout=60) == ("", "")
    assert process.returncode == 130


def test_a_run_in_a_long_step_says_that_it_has_heard_and_how_to_end_it_now():
    Path("stuck.py").write_text(STUCK_TASK.replace("pthread_mutex_lock(lock)", "sleep(1)"))
    with started("train", "stuck.py", command=IMPATIENT) as process:
        wait_for(Path("stuck").exists)
        os.killpg(process.pid, signal.SIGINT)
        assert process.stderr.readline() == f"{STOPPING} {OFFER}\n"
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(timeout=60) == -signal.SIGINT

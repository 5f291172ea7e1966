"""Settings and fixtures for the whole suite."""

import gc
import os
import subprocess
import sys

import pytest
from hypothesis import settings

from hbrl.core.process import keep_blas_to_one_thread
from priority import lower_session, runs_when_idle

# As the command does, since most tests call it in this process, after NumPy has been imported.
keep_blas_to_one_thread()
gc.set_threshold(50_000)

# The same examples on every run, however loaded the machine and whatever numba has to compile.
settings.register_profile("hbrl", derandomize=True, deadline=None, database=None)
settings.load_profile("hbrl")


def pytest_configure(config):
    if hasattr(config, "workerinput") and runs_when_idle():
        os.setsid()  # or the session of the user's terminal would be lowered
        lower_session(os.getpid())


@pytest.fixture
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def display(monkeypatch):
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "1200x1000x24"]
    # conda-forge's Xvfb looks for its keymaps where xkeyboard-config no longer puts them.
    command += ["-xkbdir", f"{sys.prefix}/share/xkeyboard-config-2"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as xvfb:
        monkeypatch.setenv("DISPLAY", f":{int(xvfb.stdout.readline())}")
        yield
        xvfb.terminate()

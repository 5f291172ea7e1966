import json
import os
import subprocess
import sys
from collections import namedtuple
from types import ModuleType
from typing import NamedTuple

import numba
import numpy as np
import pytest
from numba.extending import intrinsic

from hbrl.core.compiling import compiled
from hbrl.core.errors import InputError

FILES = {
    "helper.py": """
OFFSET = 0.0

def scaled(x):
    return 1.0 * x + OFFSET
""",
    "mine.py": """
from dataclasses import replace
from typing import NamedTuple

import helper
from hbrl.core.behavior import Behavior
from hbrl.tasks import load_task

BONUS = 0.0

class Pair(NamedTuple):
    first: float; second: float

def first(pair):
    return pair.first

def rise(o, c):
    return 0.25

def reward(before, command, after, tick, c):
    return helper.scaled(command.speed) + BONUS

TASK = replace(
    load_task("lifting").configured({"ticks": 1}), behaviors=[Behavior("rise", rise)], reward=reward
)
""",
    "main.py": """
from numba.core import event

import mine
from hbrl.core.compiling import compiled
from hbrl.subsumption.evaluation import evaluate
from hbrl.subsumption.policy import make_policy

with event.install_recorder("numba:compile") as compiles:
    reward = evaluate(mine.TASK, make_policy(mine.TASK, [0]), 1).reward[0]
    first = compiled(mine.first)(mine.Pair(first=1.0, second=2.0))
print([float(reward), first, len(compiles.buffer)])
""",
}


class Project:
    """A user's files, run in a fresh process each time, with one disk cache."""

    def __init__(self, folder):
        self.folder = folder
        for name, text in FILES.items():
            (folder / name).write_text(text)

    def edit(self, name, old, new):
        text = (self.folder / name).read_text()
        assert old in text
        (self.folder / name).write_text(text.replace(old, new))

    def run(self):
        variables = os.environ | {"NUMBA_CACHE_DIR": str(self.folder / "cache")}
        # Python's own bytecode cache misses an edit that keeps the size, within one second.
        command = [sys.executable, "-B", "main.py"]
        return json.loads(subprocess.check_output(command, cwd=self.folder, env=variables))


def test_each_edit_takes_effect_and_an_unedited_run_compiles_nothing(tmp_path):
    project = Project(tmp_path)
    reward, first, compiles = project.run()
    assert (reward, first) == (0.25, 1.0)
    assert compiles > 0
    assert project.run() == [0.25, 1.0, 0]

    project.edit("mine.py", "first: float; second: float", "second: float; first: float")
    for name, old, new, expected in [
        ("mine.py", "return 0.25", "return 0.5", 0.5),
        ("mine.py", "+ BONUS", "+ BONUS + 1.0", 1.5),
        ("helper.py", "1.0 * x", "2.0 * x", 2.0),
        ("helper.py", "OFFSET = 0.0", "OFFSET = 4.0", 6.0),
    ]:
        project.edit(name, old, new)
        assert project.run()[:2] == [expected, 1.0], new


def module(source, name="mine", **names):
    made = ModuleType(name)
    vars(made).update(names, np=np, numba=numba, intrinsic=intrinsic, NamedTuple=NamedTuple)
    exec(source, vars(made))
    return made


READERS = {
    "global": "def f(): return GAIN",
    "nested function": "def f():\n def g(): return GAIN\n return g()",
    "comprehension": "def f(): return [GAIN for _ in range(1)][0]",
    "closure": "f = (lambda gain: lambda: gain)(GAIN)",
    "default": "def g(x=GAIN): return x\ndef f(): return g()",
    "array": "A = np.full(2000, 0.0); A[1000] = GAIN\ndef f(): return A[1000]",
    "named tuple": "K = NamedTuple('K', [('gain', float)])(GAIN)\ndef f(): return K.gain",
    "njit": "@numba.njit\ndef g(): return GAIN\ndef f(): return g()",
    "vectorize": "@numba.vectorize\ndef g(x): return x * GAIN\ndef f(): return g(1.0)",
    "intrinsic": (
        "def emit(context, *_): return context.get_constant(numba.float64, GAIN)\n"
        "g = intrinsic(lambda _: (numba.float64(), emit))\n"
        "def f(): return g()"
    ),
}


@pytest.mark.parametrize("reader", READERS)
def test_a_constant_takes_effect_however_it_is_reached(reader):
    code = compile(READERS[reader], __file__, "exec")
    assert [compiled(module(code, GAIN=gain).f)() for gain in (2.0, 3.0)] == [2.0, 3.0]


@pytest.mark.parametrize("name", ["gains", "wave"], ids=["any name", "a standard module's name"])
def test_a_constant_changed_within_a_process_takes_effect(name):
    gains = module("GAIN = 2.0", name)
    mine = module("def f(): return gains.GAIN", gains=gains)
    before = compiled(mine.f)
    gains.GAIN = 3.0
    assert (compiled(mine.f)(), before()) == (3.0, 2.0)


def test_an_array_changed_before_the_first_call_is_not_kept_under_the_old_name():
    mine = module("A = np.array([2.0])\ndef f(): return A[0]")
    before = compiled(mine.f)
    mine.A[0] = 3.0
    assert (before(), compiled(mine.f)()) == (2.0, 3.0)


def test_what_numba_compiled_before_a_change_is_not_reused():
    mine = module(READERS["njit"], GAIN=4.0)
    assert mine.g() == 4.0
    mine.GAIN = 5.0
    assert compiled(mine.f)() == 5.0


def test_functions_in_a_tuple_are_followed():
    source = "G = (numba.njit(lambda: GAIN),)\ndef f(): return G[0]()"
    assert compiled(module(source, GAIN=2.0).f) is not compiled(module(source, GAIN=3.0).f)


def test_the_same_code_is_compiled_once():
    first, second = (module(READERS["global"], GAIN=2.0).f for _ in range(2))
    assert compiled(first) is compiled(second)


def test_recursion_is_refused_by_name():
    with pytest.raises(InputError, match="forever calls itself"):
        compiled(module("def forever(): return forever()").forever)


def test_a_class_that_is_made_twice_is_one_class_to_compiled_code():
    def making(scale):
        pair = namedtuple("Pair", "a b")
        zero = pair(0.0, 0.0)

        def blank():
            return zero

        return lambda x: (pair(scale * x, x) if x else blank()).a

    assert [compiled(making(scale))(2.0) for scale in (1.0, 3.0)] == [2.0, 6.0]

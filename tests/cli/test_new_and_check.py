"""`hbrl new` writes tasks that work, and `hbrl check` names the line of those that do not."""

import re
from pathlib import Path

import pytest

from commands import refusal, succeeds
from hbrl import load_task
from hbrl.tasks.files import FILES
from hbrl.tasks.starters import EXAMPLES, MODULES
from task_files import UNCOMPILED, line_of, rover

DRIVE, LAG = "    return c.cruise\n", "state[1] += 0.1 * (commands[0, 0] - state[1])"

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def test_a_new_task_is_short_passes_and_is_never_overwritten():
    succeeds("new", "rover")
    text = Path("rover.py").read_text()
    assert len(text.splitlines()) < 60
    assert {line.split()[0] for line in succeeds("check", "rover.py").splitlines()} == {"ok"}
    assert "never overwritten" in refusal("new", "rover.py", "--from", "lifting")
    assert Path("rover.py").read_text() == text


@pytest.mark.parametrize("origin", [*MODULES, *EXAMPLES])
def test_each_starting_point_is_a_task(origin):
    succeeds("new", "mine", "--from", origin)
    assert FILES[load_task("mine.py").name].source == Path("mine.py").read_text()
    assert not re.search(r"(from|import) hbrl\.", Path("mine.py").read_text())


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("new", "a;b"), "should be letters"),
        (("new", "random"), "would hide Python's module random"),
        (("new", "absent/rover"), "No such file"),
        (("new", "rover", "--from", "trails"), "unknown task 'trails'"),
        (("check", "absent.py"), "absent.py: No such file"),
        (("check", "rover"), "or give a .py file"),
    ],
)
def test_bad_arguments_are_refused(arguments, words):
    assert words in refusal(*arguments)


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        (DRIVE, "    return c.cruise +\n", "cruise +", "SyntaxError"),
        ("import hbrl\n", "import hbrl, absent\n", "absent", "No module named 'absent'"),
        (DRIVE, "    return o.gab\n", "o.gab", "no attribute 'gab'"),
        ("commands[0, 0]", "commands[0, 1]", "commands[0, 1]", "out of bounds"),
        ("c.gain * o.gap if", "np.ones(2)[5] if", "np.ones", "out of bounds"),
        (DRIVE, "    return 1.0, 2.0\n", "def drive", "should return one number"),
        (DRIVE, "    return 'fast'\n", "def drive", "should return one number"),
        (DRIVE, "    return np.log(0.0)\n", "def drive", "speed is -inf"),
        ("def drive(o, c)", "def drive(o)", "def drive", "should take (o, c)"),
        ("return state[0], state[1]", "return state[0]", "def observe", "a tuple (gap, speed)"),
        ("np.array([hbrl.uniform(random, 2.0, 6.0), 0.0])", "[1, 0]", "def reset", "NumPy array"),
        ("hbrl.uniform(random, 2.0", "np.random.uniform(2.0", "def reset", "two results"),
        (LAG, "state[1] += np.random.normal()", "def step", "two results"),
        (LAG, "return state + 1.0", "def step", "in place"),
        (LAG, "state[1] = np.nan", "def step", "NaN at [0]"),
        (
            "    return state[0]",
            "    state[1] += 1.0\n    return state[0]",
            "def observe",
            "changes the",
        ),
        (DRIVE, "    return float(len(dir(o)))\n", "dir(o)", "cannot be compiled"),
        (DRIVE, "    return sorted({1.0: 2}, key=str)[0]\n", "sorted", "cannot be compiled"),
    ],
)
def test_a_fault_is_one_sentence_with_the_users_line(old, new, line, words):
    message = refusal("check", rover((old, new)))
    assert message.startswith(f"hbrl: rover.py:{line_of(line)}: ")
    assert words in message


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("TASK =", "task =", "should define TASK"),
        ("[drive, creep, brake]", "[drive, drive]", "'drive' is listed twice"),
        ("[drive, creep, brake]", "[lambda o, c: 0.0]", "define the function with def"),
        ("    step=step,", "    step=step, features=['sped'],", "unknown field"),
        ("    step=step,", "    step=step, features=[lambda o, c: 0.0],", "cannot name a feature"),
        ("    step=step,", "    step=step, command_range=[(1.0, 0.0)],", "a finite (low, high)"),
        ("    step=step,", "    step=step, command_range=[range(0, 9, 3)],", "with no step"),
        ("    step=step,", "    step=step, pinned=['break'],", "unknown behavior 'break'"),
        (
            "near: float = hbrl.tunable(1.5, 0.2, 3.0)",
            "near: str = 'a'",
            "near: should be a number",
        ),
        ("near: float", "size: float", "size: is a name that NumPy"),
        ('namedtuple("Command", "speed")', "float", "should be a NamedTuple"),
    ],
)
def test_a_task_of_the_wrong_parts_is_refused(old, new, words):
    assert words in refusal("check", rover((old, new)))


def test_what_can_never_matter_is_a_warning():
    edits = ("o.gap < c.near", "o.gap > 1e6"), ("return -c.dt *", "return 0.0 *")
    found = succeeds("check", rover(*edits, UNCOMPILED), "--episodes", 2)
    assert f"warning  rover.py:{line_of('def creep')}: creep: was never active" in found
    assert "nothing to learn" in found


@pytest.mark.parametrize("more", [(), ("--runs", 2)])
def test_training_names_the_line_that_does_not_compile(more):
    path = rover((DRIVE, f"    return len(vars(np)) + {len(more)}.0\n"))
    assert f"rover.py:{line_of('vars(np)')}: " in refusal("train", path, *more, "--out", "run")
    assert not Path("run").exists()


def test_training_refuses_a_late_index_out_of_bounds():
    message = refusal("train", rover(("return -c.cruise if", "return np.ones(2)[c.ticks] if")))
    assert "rover.py: an array's index is out of bounds" in message


def test_training_refuses_a_late_command_of_the_wrong_length():
    message = refusal("train", rover(("return -c.cruise if", "return (-c.cruise, 1.0) if")))
    assert message.startswith("hbrl: rover.py: cannot be compiled, most likely as a function")


def test_training_names_the_line_of_a_python_error():
    message = refusal("train", rover((DRIVE, "    return o.gab * 2\n")), "--set", "episodes=1")
    assert message.startswith(f"hbrl: rover.py:{line_of('o.gab')}: ")
    assert not Path("runs").exists()


@pytest.mark.parametrize("above", ["", "    # Only the line's number differs.\n"])
def test_an_error_in_compiled_code_has_its_line(above):
    late = above + "    if tick > 50:\n        raise ValueError('too late')\n    return -c.dt *"
    message = refusal("train", rover(("    return -c.dt *", late)))
    assert f"rover.py:{line_of('too late')}: " in message
    assert message.endswith("ValueError: too late")

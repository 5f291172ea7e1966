"""Each mistake gets one line, which names the file, the key and the cause, and status 2."""

import codecs
import json
from pathlib import Path

import pytest

from commands import files_in, hbrl, refusal, succeeds
from hbrl.runs.yaml_file import MAX_BYTES

SETTINGS = "task: lifting\nepisodes: 3\nconstants:\n  goal: 3.0\n  margin: 0.001\n"
POLICY = "format: 1\ntask: lifting\nstructure: [stop, push_more]\n"
CONSTANTS = "constants:\n  goal: 3.0\n  margin: 0.001\n"
TRAIN = ("train", "lifting-structure")
LAUGHS = "a0: &a0 [x, x, x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}, *a{n}]\n" for n in range(15)
)

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--set episods=5", "--set episods: unknown key 'episods'; did you mean 'episodes'?"),
        ("--set constants.gaol=5", "--set constants.gaol: unknown key 'gaol'; did you mean 'goal'"),
        ("--set episodes=0", "--set episodes: should be greater than or equal to 1, not 0"),
        ("--set episodes=2.5", "--set episodes: should be a valid integer"),
        ("--set episodes=true", "--set episodes: should be a number, not true"),
        ("--set goal=.nan", "--set constants.goal: should be a finite number"),
        ("--set episodes", "--set episodes: should be key=value"),
        ("--set task=liftng", "--set task: unknown task 'liftng'"),
        ("--set learner=zero", "--set learner: unknown learner 'zero'; choose from"),
        ("--set pinned=[stp]", "--set pinned[0]: unknown behavior 'stp'; choose from push_more"),
        ("--set policy=gone.yaml", "--set policy: gone.yaml: No such file"),
        ("--set ticks=100000 --set robots=64", "--set ticks: 100000 ticks of 64 robots"),
        ("--seed -1", "--seed: should be greater than or equal to 0"),
        (f"--seed {2**62 - 1} --runs 2", "--runs: the last seed: should be less than"),
        ("--runs 1000000", "--runs: 1,000,000 runs are more than the limit"),
        ("--sweep goal", "--sweep goal: should be key=value,value"),
        ("--sweep goal=,", "--sweep goal: "),
        ("--sweep goal=#", "--sweep goal: "),
        ("--sweep goal=2,2", "--sweep goal=2: is listed twice"),
        ("--sweep goal=2 --sweep goal=3", "--sweep goal: is swept twice"),
        ("--sweep episodes=5,0", "--sweep episodes: should be greater than or equal to 1"),
        ("--sweep seed=1,2", "use --runs"),
        ("--set backend=gazebo", "--set backend: is for `hbrl up`"),
        ("--sweep launch.backend=twin,gazebo", "--sweep launch.backend: is for `hbrl up`"),
    ],
)
def test_a_bad_argument_starts_no_run(arguments, message):
    assert message in refusal(*TRAIN, *arguments.split())
    assert not list(Path().iterdir())


def test_a_misspelt_option_or_experiment():
    ended = hbrl(*TRAIN, "--run", "3")
    assert ended.status == 2
    assert "--runs" in ended.err
    assert "unknown experiment 'lifting-structur'" in refusal("train", "lifting-structur")


@pytest.mark.parametrize("command", ["train", "show", "evaluate"])
@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "No such file"),
        ("", "is empty"),
        ("# only this\n", "is empty"),
        ("- task\n", "should hold lines of 'key: value'"),
        ("format: 1\ntask: lifting\npinned: [stop, pu", "line 3: the text ends too early"),
        ("format: 3\ntask: lifting\nnovel: 1\n", "format: 3 is newer than this hbrl reads"),
        ("format: 1\ntask: lifting\ntask: rings\n", 'line 3: found duplicate key "task"'),
        ("format: 1\nconstants: {goal: 1, goal: 2}\n", 'line 2: found duplicate key "goal"'),
        ("constants: {<<: {dt: 1}, goal: 1, goal: 2}\n", 'line 1: found duplicate key "goal"'),
        ("task: lifting\nconstants:\n\tgoal: 2\n", "line 3: found a tab; indent with spaces"),
        ("task:\xa0lifting\nformat: 1\n", "a plain space follows the colon"),
        ("task:\xa0lifting\n# note\nformat: 1\n", "a plain space follows each colon"),
        ("task: !!bool lifting\n", "is not YAML text"),
        ("format: 1\n", "task: is missing"),
        ("task: !!python/name:os.getcwd ''\n", "could not determine a constructor"),
        ("task: caf\xe9\n".encode("latin-1"), "is not YAML text"),
        pytest.param("#" * (MAX_BYTES + 1), "is larger than the limit", id="huge"),
        pytest.param("- a\r" * 200_000, "its values are more than the limit", id="returns"),
        pytest.param("a: " + "[" * 100_000, "is nested deeper than", id="deep"),
        pytest.param("a: [" + "1," * 900_000 + "]", "values are more than the limit", id="dense"),
        pytest.param(LAUGHS, "its aliases stand for more than", id="aliases"),
        ("a: &a [*a]\n", "its aliases stand for more than"),
    ],
)
def test_a_bad_file(command, content, message):
    if content is not None:
        Path("f.yaml").write_bytes(content.encode() if isinstance(content, str) else content)
    line = refusal(command, "f.yaml")
    assert line.startswith("hbrl: f.yaml: ")
    assert message in line


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("episodes", "epsiodes", "epsiodes: unknown key 'epsiodes'; did you mean 'episodes'?"),
        ("task", "tsak", "task: is missing"),
        ("goal", "gaol", "constants.gaol: unknown key 'gaol'; did you mean 'goal'?"),
        ("0.001", "-1", "constants.margin: should be greater than or equal to 0, not -1"),
        ("3.0", "3,0", "constants.goal: should be a valid number"),
        ("episodes: 3", "episodes:", "episodes: should be a valid integer"),
        ("episodes: 3", "goal: 2", "goal: is given twice, also as constants.goal"),
        ("episodes: 3", "constants.goal: 2", "goal: is given twice, also as constants.goal"),
        ("episodes: 3", "policy: gone.yaml", "policy: gone.yaml: No such file"),
    ],
)
def test_bad_settings_are_blamed_on_their_file(old, new, message):
    Path("s.yaml").write_text(SETTINGS.replace(old, new))
    assert refusal("train", "s.yaml", "--seed", 1).startswith(f"hbrl: s.yaml: {message}")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("push_more", "psh_more", "structure[1]: unknown behavior 'psh_more'; choose from push"),
        ("push_more", "stop", "structure[1]: 'stop' is listed twice"),
        ("structure", "structur", "structur: unknown key 'structur'"),
        ("[stop, push_more]", "stop", "structure: should be a valid list"),
        ("format: 1\n", "", "format: is missing"),
        ("task", "pinned: [push_more]\ntask", "structure: should start with the pinned push_more"),
        ("task", "tables: {stop: {high: v = 0}}\ntask", "tables.stop: unknown state 'high'"),
        ("task", "constants: {dt: 0}\ntask", "constants.dt: should be greater than"),
    ],
)
def test_a_bad_policy(old, new, message):
    Path("p.yaml").write_text(POLICY.replace(old, new))
    assert refusal("evaluate", "p.yaml").startswith(f"hbrl: p.yaml: {message}")


def test_a_saved_policy_that_is_cut_off_at_any_line_is_refused():
    succeeds(*TRAIN, "--set", "episodes=2", "--out", "run")
    lines = Path("run/policy.yaml").read_text().splitlines(keepends=True)
    for count in range(0, len(lines), 3):
        Path("cut.yaml").write_text("".join(lines[:count]))
        assert refusal("show", "cut.yaml").startswith("hbrl: cut.yaml: ")


SPELLINGS = {
    "windows": lambda text: text.replace("\n", "\r\n").encode(),
    "mark": lambda text: codecs.BOM_UTF8 + text.encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "comments": lambda text: ("# τ\n" + text.replace("\n", "  # so\n")).encode(),
    "exponent": lambda text: text.replace("0.001", "1e-3").encode(),
    "whole": lambda text: text.replace("3.0", "3").encode(),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_other_spellings_give_the_same_result(spelling):
    scores = []
    for name, write in (("plain", str.encode), ("other", SPELLINGS[spelling])):
        Path("s.yaml").write_bytes(write(SETTINGS))
        Path("p.yaml").write_bytes(write(POLICY + CONSTANTS))
        succeeds("train", "s.yaml", "--out", name)
        scores.append(json.loads(succeeds("evaluate", "p.yaml", "--episodes", 5, "--json")))
    assert files_in("plain") == files_in("other")
    assert scores[0] == scores[1]


@pytest.mark.parametrize("more", [(), ("--runs", 2)])
def test_nothing_is_overwritten(more):
    succeeds(*TRAIN, "--set", "episodes=2", "--out", "run")
    Path("file").write_text("mine")
    before = files_in(".")
    for out in ("run", "file", "."):
        assert "is never overwritten" in refusal(*TRAIN, *more, "--out", out)
    assert files_in(".") == before

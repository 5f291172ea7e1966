import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from commands import refusal, succeeds
from hbrl.runs.families import read_policy
from hbrl.runs.subsumption.wording import table_words
from hbrl.tasks import load_task

_, SPEEDS, _, POSTURES, _ = (each.table.states for each in load_task("lifting").behaviors)
CELLS = load_task("rings").behaviors[0].table.states


def going(states, rows):
    return table_words(states, {states[row]: "go" for row in rows})


@pytest.mark.parametrize(
    ("states", "rows", "words"),
    [
        (SPEEDS, [], "never acts"),
        (SPEEDS, range(6), "always, go"),
        (SPEEDS, [0, 1, 2, 4, 5], "when v ≤ 2 or v > 3, go"),
        (SPEEDS, [1, 2], "when 0 < v ≤ 2, go"),
        (POSTURES, [1, 3, 5], "when tilted, go"),
        (POSTURES, [1, 3], "when tilted and (lowest or middle), go"),
        (POSTURES, [0, 1, 5], "when lowest, or tilted and highest, go"),
        (CELLS, [103, 104, 105, 153, 154, 155], "when x = 2 to 3 and y = 3 to 5, go"),
        (["a and b", "a and c", "d and b"], [0, 1], "when a and b or a and c, go"),
        (["a and b", "c"], [1], "when c, go"),
    ],
)
def test_states_that_share_an_action_are_merged(states, rows, words):
    assert going(states, rows) == words


def test_each_action_has_its_own_rule():
    table = {"c": "left", "b": "right", "a": "left", "d": "NoAction"}
    assert table_words("abcd", table) == "when a or c, left; when b, right"


@given(st.sets(st.integers(0, 11), min_size=1, max_size=11))
def test_a_merged_rule_holds_in_exactly_the_tables_states(rows):
    states = [f"{a} and {b} and {c}" for a in "AB" for b in "CDE" for c in "FG"]
    condition = going(states, rows).removeprefix("when ").removesuffix(", go").replace(",", "")
    for row, state in enumerate(states):
        truths = {name: name in state for name in re.findall("[A-G]", condition)}
        assert eval(condition, truths) == (row in rows)


def test_show_gives_the_constants_that_its_rules_mention(tmp_path):
    file = tmp_path / "policy.yaml"
    file.write_text(
        "format: 1\ntask: lifting\nstructure: [stop, push_more]\nconstants: {goal: 2.5}\n"
        "tables: {push_more: {always: v = push}}\n"
    )
    assert succeeds("show", file).splitlines()[2::2] == [
        "  2. push_more: always, v = push",
        "Constants: goal = 2.5, margin = 0.2, push = 1",
    ]


def test_an_unknown_state_of_a_large_table_is_refused_briefly(tmp_path):
    file = tmp_path / "policy.yaml"
    file.write_text("format: 1\ntask: rings\nstructure: []\ntables: {ring_0: {here: NoAction}}\n")
    assert refusal("show", file).endswith("x = 0 and y = 11, ...")


def with_exceptions(tmp_path, **keys):
    file = tmp_path / "policy.yaml"
    values = {"format": 2, "task": "lifting", "structure": ["hurry_up", "push_more"], **keys}
    file.write_text(json.dumps(values))
    return file


def test_exceptions_are_shown_after_their_rule(tmp_path):
    choices = {"level and lowest": "v = push", "tilted and lowest": "NoAction"}
    file = with_exceptions(tmp_path, exceptions={"hurry_up": choices})
    assert (
        "when tilted and lowest, v = push; but when level and lowest, v = push;"
        " but not when tilted and lowest\n"
    ) in succeeds("show", file)
    stored = read_policy(file)
    task = stored.configured_task()
    assert stored.of(task, stored.policy(task), [], {}).exceptions == stored.exceptions


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"exceptions": {"stop": {"high": "v = 0"}}}, "exceptions.stop: unknown state 'high'"),
        ({"exceptions": {"halt": {}}}, "exceptions[0]: unknown behavior 'halt'"),
        ({"exceptions": {"stop": {}}, "tables": {"stop": {}}}, "move these states to tables.stop"),
    ],
)
def test_bad_exceptions_are_refused(tmp_path, keys, cause):
    assert cause in refusal("show", with_exceptions(tmp_path, **keys))

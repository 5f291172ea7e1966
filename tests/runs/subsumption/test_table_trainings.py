"""Behavior learning, concurrent learning and co-evolution, as users run them."""

import json
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from commands import refusal, succeeds
from hbrl.core.experience import NO_ACTION
from hbrl.runs.conclusion import Conclusion
from hbrl.runs.families import read_policy, start_training
from hbrl.runs.resolving import Given, from_experiment, resolve
from hbrl.runs.subsumption import coevolution
from hbrl.runs.yaml_file import read_mapping
from hbrl.subsumption.behaviors.learner import BehaviorLearner
from hbrl.subsumption.behaviors.options import BehaviorOptions
from hbrl.subsumption.evolution.life import living
from hbrl.subsumption.learner import EpisodePlan
from hbrl.subsumption.policy import make_policy, table_rows
from hbrl.tasks import load_task

LIFTING = load_task("lifting")
SMALL = {"generations": 4, "population": 4, "evaluations": 10, "trials": 3}
LIVES = {"fixed": {"structure": "fixed"}, "learned": {"episodes": 6}}
VALUES = {"method": "values"}
ROOT = Path(__file__).parents[3]
STALLED = [58, 128]
"""Seeds on which `lifting-concurrent` ends with less than half of the performance."""
STOPS = {"stop": {"z ≥ goal - margin": "v = 0"}}


def training(experiment, **values):
    changes = [Given(key, value) for key, value in values.items()]
    return start_training(resolve([*from_experiment(experiment), *changes]))


def trained(experiment, **values):
    run = training(experiment, **values)
    for step in range(run.steps):
        run.advance(step, map)
    return run.policy()


def policy(structure=LIFTING.hand_design, **keys):
    return {"format": 1, "task": "lifting", "structure": list(structure), **keys}


def beside_the_hand_design(experiment, seeds, score, **values):
    ends = [Conclusion(trained(experiment, seed=seed, **values)) for seed in range(seeds)]
    rows = [each.scored(0, lambda *_: None, lambda: False)[1]["scores"] for each in ends]
    return np.array([row["learned"][score] - row["hand_design"][score] for row in rows])


@pytest.mark.parametrize("experiment", ["lifting-behaviors", "lifting-concurrent"])
def test_empty_tables_reach_the_hand_designs_performance(experiment):
    assert np.median(beside_the_hand_design(experiment, 5, "performance")) > -0.01


@pytest.mark.parametrize("delay", [0.04, 0.16])
def test_empty_tables_reach_the_hand_design_on_lifts_that_answer_late(delay):
    constants = read_mapping(ROOT / "config/hardware/lifts.yaml")["constants"] | {"delay": delay}
    values = {"constants": constants, "from_scratch": True}
    assert beside_the_hand_design("behaviors", 2, "reward", **values).min() > 0


@pytest.mark.parametrize("seed", STALLED)
def test_learning_both_does_not_stall_where_the_values_do(seed):
    learned = trained("concurrent", from_scratch=True, seed=seed)
    assert learned.evaluate(300, 0)["performance"] > 0.85


@pytest.mark.parametrize(
    ("experiment", "values"),
    [("behaviors", {}), ("behaviors", VALUES), ("concurrent", {}), ("coevolution", {})],
)
def test_learning_starts_exactly_as_the_hand_design(experiment, values):
    start = training(experiment, **values).policy()
    assert (start.structure, start.tables, start.exceptions) == (list(LIFTING.hand_design), {}, {})


@pytest.mark.parametrize(
    ("experiment", "values"),
    [("concurrent", {"test_episodes": 0, "episodes": 300}), ("coevolution", {"generations": 5})],
)
def test_only_what_earns_more_changes_and_an_idle_guard_keeps_its_rank(experiment, values):
    """No lift goes fast, so `dont_go_fast` never acts. `slow_down` costs reward."""
    structure = ["dont_go_fast", "stop", "slow_down", "hurry_up", "push_more"]
    run = training(experiment, policy=policy(structure), **values)
    for step in range(run.steps):
        run.advance(step, map)
    learned = run.conclude().learned
    assert learned.evaluate(300, 0)["reward"] > learned.hand_design().evaluate(300, 0)["reward"] + 1
    assert "v > 4" not in learned.exceptions.get("dont_go_fast", {})
    assert learned.structure[0] == "dont_go_fast"
    assert "dont_go_fast" in learned.untested


def test_the_race_goes_on_from_a_saved_policy_with_its_survey():
    saved = trained("behaviors", from_scratch=True, episodes=12)
    again = training("behaviors", policy=saved.values(), seed=1).policy()
    assert again.learners["behaviors"]["survey"] == saved.learners["behaviors"]["survey"]
    assert again.tables == saved.tables


def test_coevolution_beats_the_hand_designs_reward():
    assert beside_the_hand_design("lifting-coevolution", 1, "reward", generations=10) > 0


@pytest.mark.parametrize(
    ("experiment", "values"), [("rings-behaviors", {"episodes": 4000}), ("grid-coevolution", {})]
)
def test_the_abstract_tasks_are_solved(experiment, values):
    assert trained(experiment, **values).evaluate(300, 0)["performance"] > 0.999


def test_tables_evolve_under_learned_structures_where_random_ones_lose_reward():
    evolved = trained("coevolution", task="grid", generations=20)
    assert evolved.evaluate(300, 0)["performance"] > 0.5


@st.composite
def pinned_policies(draw):
    order = draw(st.permutations(LIFTING.behaviors))
    tables = {
        each.name: {
            state: each.table.choices[1] for state in each.table.states if draw(st.booleans())
        }
        for each in order
        if draw(st.booleans())
    }
    names = [each.name for each in order]
    return policy(names, pinned=names[: draw(st.integers(1, 4))], tables=tables)


@settings(max_examples=15)
@given(pinned_policies(), st.sampled_from([None, "episode", "tick"]), st.integers(0, 99))
@pytest.mark.parametrize("experiment", ["behaviors", "concurrent"])
def test_no_episode_moves_alters_or_explores_a_pinned_behavior(experiment, start, update, seed):
    options = {"update": update, "exploration": 5} if update else {"method": "race"}
    values = {"episodes": 6 if update else 50, "from_scratch": seed % 2 == 0, "ticks": 20}
    run = training(experiment, policy=start, behaviors=options, seed=seed, **values)
    ran = []
    run.metrics = lambda policy, _reward, _performance: ran.append(policy)
    for step in range(run.steps):
        run.advance(step, map)
    assert len(ran) == run.steps
    for each in [*ran, run.policy().policy(LIFTING)]:
        assert_pinned_as_in(start, each)


@pytest.fixture
def uncompiled_lives(monkeypatch):
    """Spare a test the compiling of each twin, and of each set of tabled behaviors."""

    def plain(task, tabled, tuned):
        return living(replace(task, compiles=False), tabled, tuned)

    monkeypatch.setattr(coevolution, "living", plain)
    monkeypatch.setattr(coevolution, "_living", coevolution._living.__wrapped__)


@pytest.mark.usefixtures("uncompiled_lives")
@settings(max_examples=15)
@given(pinned_policies(), st.sampled_from(["fixed", "learned"]), st.integers(0, 99))
def test_no_life_moves_or_alters_a_pinned_behavior(start, structure, seed):
    def watching(function, chunks):
        for lives in chunks:
            results = function(lives)
            for choices, layers in zip(lives.choices, results.structures, strict=True):
                team = run.policy().policy(LIFTING)
                assert_pinned_as_in(
                    start, team._replace(structure=layers, tables=np.eye(2)[choices])
                )
            yield results

    values = SMALL | {"generations": 3, "evaluations": 4, "soft_mutation": 1, "ticks": 5}
    run = training("coevolution", policy=start, seed=seed, **LIVES[structure], **values)
    for step in range(run.steps):
        run.advance(step, watching)
    assert_pinned_as_in(start, run.policy().policy(LIFTING))


def assert_pinned_as_in(start, ran):
    pinned = list(LIFTING.indices(start["pinned"]))
    assert ran.structure[: len(pinned)].tolist() == pinned
    for index, name in zip(pinned, start["pinned"], strict=True):
        assert ran.tabled[index] == (name in start["tables"])
        states = LIFTING.behaviors[index].table.states
        acts = [state in start["tables"].get(name, {}) for state in states]
        assert ran.tables[table_rows(LIFTING)[index]].tolist() == [[1 - x, x] for x in acts]


def test_a_behavior_with_no_table_keeps_its_rule():
    ruled = replace(LIFTING.behaviors[0], table=None)
    task = replace(LIFTING, behaviors=(ruled, *LIFTING.behaviors[1:]))
    plan = BehaviorLearner(task, range(5), BehaviorOptions()).plan(
        EpisodePlan(make_policy(task, range(5)))
    )
    assert plan.policy.tabled.tolist() == [False, True, True, True, True]


def test_a_behavior_outside_a_fixed_structure_keeps_its_rule():
    start = policy(["stop", "push_more"])
    learned = trained("behaviors", policy=start, episodes=2, from_scratch=True)
    assert learned.tables.keys() == {"stop", "push_more"}


@pytest.mark.usefixtures("uncompiled_lives")
def test_lives_meet_the_twin_that_the_constants_ask_for():
    exact, late = (training("coevolution", delay=x, ticks=5, **SMALL) for x in (0, 0.01))
    assert exact.advance(0, map)["reward"] != late.advance(0, map)["reward"]


def elsewhere(function, chunks):
    """Do as workers do: take copies, and finish in another order."""
    return [pickle.loads(pickle.dumps(function))(each) for each in chunks[::-1]][::-1]


@pytest.mark.parametrize(
    ("experiment", "values"),
    [
        ("behaviors", {"episodes": 6, "update": "tick"}),
        ("behaviors", {"episodes": 60, "ticks": 50}),
        ("concurrent", {"episodes": 12, "learner": "zero_order"}),
        ("concurrent", {"episodes": 50, "ticks": 50, "from_scratch": True}),
        ("coevolution", SMALL | {"evaluations": 70, "episodes": 6}),
        ("coevolution", SMALL | {"structure": "fixed", "sharing": "value_based"}),
    ],
)
def test_neither_resuming_nor_the_chunks_change_a_run(experiment, values, monkeypatch):
    whole = training(experiment, **values)
    rows = [whole.advance(step, map) for step in range(whole.steps)]
    monkeypatch.setattr(coevolution, "CHUNKS", 3)
    state = training(experiment, **values).state()
    for step, row in enumerate(rows):
        resumed = training(experiment, **values)
        resumed.restore(json.loads(json.dumps(state)))
        assert resumed.advance(step, elsewhere) == row
        state = resumed.state()
    assert (state, resumed.policy()) == (whole.state(), whole.policy())


def test_learning_goes_on_from_a_saved_policy(tmp_path):
    succeeds("train", "lifting-behaviors", "--set", "episodes=3", "--out", tmp_path / "run")
    saved = read_policy(tmp_path / "run")
    assert training("behaviors", policy=saved.values(), **VALUES).policy().text() == saved.text()
    more = trained("behaviors", policy=saved.values(), episodes=2, test_episodes=0, **VALUES)
    assert more.learners["behaviors"]["episodes"] == 5


def test_learning_starts_from_tables_that_come_with_no_values():
    run = training("behaviors", policy=policy(tables=STOPS), exploration=0)
    assert run.policy().tables["stop"] == STOPS["stop"]
    tables = run.learners[0].plan(EpisodePlan(run.start)).policy.tables
    assert tables[table_rows(LIFTING)[2], NO_ACTION].tolist() == [1, 0]


@pytest.mark.parametrize("method", ["race", "values"])
@pytest.mark.parametrize("experiment", ["behaviors", "lifting-behaviors"])
def test_an_edit_to_a_table_outranks_the_saved_state(experiment, method):
    saved = trained(experiment, from_scratch=True, episodes=150).values()
    assert saved["tables"]["stop"] == STOPS["stop"]
    saved["tables"]["stop"] = {"z < goal - margin": "v = 0"}
    assert training("behaviors", policy=saved, method=method).policy().tables == saved["tables"]


def test_evolution_keeps_a_given_policy_until_one_does_better():
    tables = STOPS | {"push_more": {"always": "v = push"}}
    start = policy(["stop", "push_more"], tables=tables)
    values = SMALL | {"generations": 1, "population": 2, "evaluations": 2, "trials": 50}
    assert trained("coevolution", policy=start, **values).evaluate(200, 0)["reward"] > 34


@pytest.mark.parametrize(
    ("experiment", "assignments", "cause"),
    [
        ("behaviors", "task=lifting-incremental", "no behavior of lifting-incremental has a table"),
        ("concurrent", "task=lifting-incremental", "has a table to learn"),
        ("coevolution", "task=lifting-incremental", "has a table to learn"),
        ("behaviors", "task=rings pinned=[ring_0,ring_1,ring_2,ring_3]", "are all pinned"),
        ("behaviors", "selection=best", "unknown selection 'best'; choose from epsilon_greedy"),
        ("behaviors", "update=tick discount=0.9", "discount: a return is known only when"),
        ("behaviors", "alpha_period=10", "set alpha too"),
        ("behaviors", "method=race alpha=0.1", "alpha: has no effect when method is race"),
        ("concurrent", "playoff=0", "playoff: has no effect when method is race"),
        ("coevolution", "sharing=fair", "choose from uniform, value_based"),
        ("coevolution", "population=300", "evaluations: should be at least the population, 300"),
        ("coevolution", "task=rings evaluations=5000", "that a generation may hold"),
        ("coevolution", "rest_weight=1e308", "should be finite"),
    ],
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_refusals(experiment, assignments, cause, tmp_path):
    sets = [word for each in assignments.split() for word in ("--set", each)]
    assert cause in refusal("train", experiment, *sets, "--out", tmp_path / "run")


@pytest.mark.parametrize(
    ("method", "damage"),
    [
        ("values", {"episodes": -1}),
        ("values", {"values": {"stop": "AAAA"}}),
        ("values", {"visits": 3}),
        ("race", {"survey": {"values": "AAAA"}}),
        ("race", {"counts": [-1, 0, 0, 0]}),
    ],
)
def test_a_damaged_state_is_refused(method, damage, tmp_path):
    saved = training("behaviors", method=method).policy().values()
    saved["learners"]["behaviors"] |= damage
    file = tmp_path / "policy.yaml"
    file.write_text(json.dumps(saved))
    given = "--set", f"policy={file}", "--set", f"method={method}"
    line = refusal("train", "behaviors", *given, "--out", tmp_path / "run")
    assert "learners.behaviors is damaged" in line

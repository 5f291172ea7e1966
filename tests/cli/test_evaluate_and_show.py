import json

import pytest

from commands import refusal, succeeds

HAND = "format: 1\ntask: lifting\nstructure: [stop, slow_down, hurry_up, dont_go_fast, push_more]\n"


@pytest.fixture
def policy(tmp_path):
    (tmp_path / "policy.yaml").write_text(HAND)
    return tmp_path / "policy.yaml"


def test_evaluate_scores_a_typed_policy(policy):
    scores = json.loads(succeeds("evaluate", policy, "--json"))
    assert scores["performance"] == pytest.approx(0.88, abs=0.02)
    assert f"{scores['reward']:.3f}" in succeeds("evaluate", policy)
    assert json.loads(succeeds("evaluate", policy, "--json", "--seed", 1)) != scores


def test_evaluate_gives_a_run_the_score_in_its_summary(tmp_path):
    succeeds("train", "lifting-structure", "--set", "goal=2", "--seed", 4, "--out", tmp_path)
    scores = json.loads(succeeds("evaluate", tmp_path, "--seed", 4, "--json"))
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert summary["scores"]["learned"].items() <= scores.items()


def test_evaluate_refuses_a_reward_that_is_not_finite(policy):
    policy.write_text(HAND + "constants: {rest_weight: 1e308}\n")
    assert "reward is inf, and should be finite" in refusal("evaluate", policy, "--json")


def test_show_lists_the_layers_from_the_top(policy):
    policy.write_text(
        "format: 1\ntask: lifting\nstructure: [stop, push_more]\npinned: [stop]\n"
        "tables: {push_more: {always: NoAction}}\n"
    )
    lines = [" ".join(line.split()) for line in succeeds("show", policy).splitlines()]
    assert lines[1] == "1. stop: when z ≥ goal - margin, v = 0 (pinned)"
    assert lines[2] == "2. push_more: never acts"
    assert lines[3] == "Left out: dont_go_fast, hurry_up, slow_down"

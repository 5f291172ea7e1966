"""No key of a twist_mux file is dropped without a word."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from commands import hbrl, refusal
from hbrl.core.errors import InputError
from hbrl.mux.twist_mux_file import read_twist_mux
from hbrl.ros.launch.settings import settings_from
from hbrl.runs.yaml_file import parse, to_text
from muxes import sources

HEAD = """
twist_mux:
  ros__parameters:
    topics:
      nav: {topic: nav_in, timeout: 0.5, priority: 5}
"""
HALT = "halt: {topic: halt_in, timeout: 0.0, priority: 255}"


@pytest.fixture
def write(tmp_path):
    def file(content):
        path = tmp_path / "mux.yaml"
        path.write_text(content if isinstance(content, str) else to_text(content))
        return path

    return file


def exported(file):
    """Return the node's name, its parameters, and the notes."""
    ended = hbrl("export", file)
    assert ended.status == 0, ended.err
    ((node, section),) = parse(ended.out, "").items()
    return node, section["ros__parameters"], ended.err


def section(**inputs):
    return {"ros__parameters": {"topics": sources(**inputs)}}


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (f"locks:\n  {HALT}", ": locks: should be lines of 'key: value' under a node's ros__"),
        (f"  locks:\n    {HALT}", "twist_mux.locks: should be lines"),
        (f"      locks:\n        {HALT}", "topics.locks: lies inside topics"),
        (f"      lock:\n        {HALT}", "topics.lock: lies inside topics"),
        (f"      pad:\n        locks:\n          {HALT}", "topics.pad.locks: lies inside topics"),
        (f"    locks:\n    {HALT}", "halt.topic: unknown group 'halt'"),
        ("      pad: {topic: p, timeout: 0,5, priority: 9}", "topics.pad: has a stray 5 after a"),
        ("      pad: {topic: p, timeout: 1, priority: 9, timout: 2}", "did you mean 'timeout'?"),
        ("    use_stampd: false", "use_stampd: is an unknown key; did you mean 'use_stamped'?"),
        ("  use_stamped: false", "twist_mux.use_stamped: should be lines"),
    ],
)
def test_a_slip_that_would_lose_a_setting_is_refused_by_its_key(lines, words, write):
    file = write(HEAD + lines)
    line = refusal("show", file)
    assert line.startswith(f"hbrl: {file}: ")
    assert words in line


def test_keys_that_a_mux_has_no_use_for_are_named(write):
    more = "      pad: {topic: p, timeout: 1, priority: 9, short_desc: A pad}\n    rate: 50"
    assert "topics.pad.short_desc, rate: not used" in exported(write(HEAD + more))[2]
    assert not exported(write(HEAD))[2]


FLEET = {
    "/**": section(pad=(1, 90), nav=(1, 1)),
    "/left/**": section(nav=(1, 10)),
    "right": {"twist_mux": section(nav=(1, 200))},
    "/*/arm/twist_mux": section(nav=(1, 30)),
}


@pytest.mark.parametrize(
    ("namespace", "priority", "node"),
    [
        ("left", 10, "/left/**"),
        ("/left/base", 10, "/left/**"),
        ("right", 200, "/right/twist_mux"),
        ("right/base", 1, "/**"),
        ("right/arm", 30, "/*/arm/twist_mux"),
        ("/", 1, "/**"),
    ],
)
def test_a_launch_reads_the_sections_that_match_its_namespace(namespace, priority, node, write):
    settings, _ = settings_from("mux", [f"config:={write(FLEET)}", f"namespace:={namespace}"])
    assert settings.constants["topics"] == sources(pad=(1, 90), nav=(1, priority))
    assert settings.constants["file"]["node"] == node


def test_several_robots_are_not_merged(write):
    file = write({"/left/**": section(nav=(1, 10)), "/right/**": section(nav=(1, 200))})
    assert "sets several muxes (/left/**, /right/**); say which" in refusal("show", file)
    with pytest.raises(InputError, match="no mux in the namespace /middle"):
        settings_from("mux", [f"config:={file}", "namespace:=middle"])


def test_a_second_file_for_another_node_is_refused(write, tmp_path):
    locks = tmp_path / "locks.yaml"
    locks.write_text(f"twist_max: {{ros__parameters: {{locks: {{{HALT}}}}}}}")
    assert refusal("show", write(HEAD), locks).startswith(f"hbrl: {locks}: sets no parameter")


def test_a_file_that_names_no_namespace_serves_any(write):
    locks = {
        "/**": section(nav=(1, 5)),
        "twist_mux": {"ros__parameters": parse(f"locks: {{{HALT}}}", "")},
    }
    settings, _ = settings_from("mux", [f"config:={write(locks)}", "namespace:=left"])
    assert (list(settings.constants["topics"]), list(settings.constants["locks"])) == (
        ["nav"],
        ["halt"],
    )


def test_an_export_keeps_the_node_and_its_clock_and_always_has_use_stamped(write):
    parameters = {"use_sim_time": True, "topics": sources(nav=(1, 5))}
    node, values, _ = exported(write({"/**": {"ros__parameters": parameters}}))
    assert (node, values) == ("/**", {"use_stamped": True, **parameters})


def test_clamping_is_said_with_the_ranks_that_it_changes(write):
    values = {"topics": sources(safety=(1, 900), pad=(1, 300)), "locks": sources(halt=(0, 999))}
    notes = exported(write(values))[2]
    assert "topics.pad.priority: 300, locks.halt.priority: 999: clamped to 0–255" in notes
    assert "pad, safety now tie, and rank in that order" in notes
    assert "the lock halt does not stop pad, safety" in notes


def listed(entries):
    return [{"name": name, **source} for name, source in entries.items()]


def test_a_tie_in_a_ros_1_list_goes_to_the_earlier_input_in_the_export_too(write):
    _, values, notes = exported(write({"topics": listed(sources(nav=(1, 7), dock=(1, 7)))}))
    assert values["topics"] == sources(nav=(1, 8), dock=(1, 7))
    assert "topics.nav.priority: 7 → 8, which keeps ROS 1's order" in notes


PRIORITIES = st.sampled_from([0, 1, 2, 3, 254, 255])


@given(
    st.dictionaries(st.sampled_from("abcdef"), PRIORITIES, min_size=1),
    st.dictionaries(st.sampled_from("axy"), PRIORITIES),
)
def test_breaking_ties_keeps_ros_1_s_order_and_what_each_lock_masks(inputs, locks):
    values = {
        group: listed(sources(**{name: (1, priority) for name, priority in each.items()}))
        for group, each in (("topics", inputs), ("locks", locks))
    }
    mux = read_twist_mux({Path("ros1.yaml"): values}, None)
    usable = sorted((name for name in inputs if inputs[name]), key=lambda name: -inputs[name])
    assert [name for name in mux.order() if mux.topics[name].priority] == usable
    for name in usable:
        masking = [x for x, lock in mux.locks.items() if lock.priority > mux.topics[name].priority]
        assert masking == [x for x in locks if locks[x] > inputs[name]]


def test_a_twist_mux_controller_is_read_with_its_own_defaults(write):
    parameters = {"holonomic": False, "cmd_vel_inputs": sources(pad=(0.2, 9))}
    parameters["cmd_vel_inputs"]["nav"] = {"timeout": 0.3}
    node, values, notes = exported(write({"/**": {"base_mux": {"ros__parameters": parameters}}}))
    nav = {"topic": "nav/cmd_vel", "timeout": 0.3, "priority": 1}
    assert (node, values["topics"]) == ("/**/twist_mux", {**sources(pad=(0.2, 9)), "nav": nav})
    assert "holonomic: not used" in notes

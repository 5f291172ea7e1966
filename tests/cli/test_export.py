from xml.etree import ElementTree

import pytest

from commands import refusal, succeeds
from hbrl.core.places import share_folder
from hbrl.runs.yaml_file import parse, to_text
from muxes import sources

INPUTS = sources(teleop=(2.0, 90), dock=(0.125, 60), nav=(0.5, 5))
LOCKS = sources(bumper=(0.0, 90))
MEANING = {
    "twist_mux": {"ros__parameters": {"use_stamped": True, "topics": INPUTS, "locks": LOCKS}}
}
DOTTED = {
    f"{group}.{name}.{key}": value
    for group, entries in (("topics", INPUTS), ("locks", LOCKS))
    for name, entry in entries.items()
    for key, value in entry.items()
}
FORMS = {
    "nested": [to_text(MEANING)],
    "dotted": [
        to_text(
            {
                "recorder": {"ros__parameters": {"topics": ["odom"]}},
                "rover": {"cmd_mux": {"ros__parameters": DOTTED}},
            }
        )
    ],
    "ros1": [
        """
        topics:
        - {name: nav, topic: nav_in, timeout: 0.5, priority: 5, short_desc: The planner}
        - {name: teleop, topic: teleop_in, timeout: 2.0, priority: 90}
        - {name: dock, topic: dock_in, timeout: 0.125, priority: 60}
        locks:
        - {name: bumper, topic: bumper_in, timeout: 0.0, priority: 90}
        """
    ],
    "wildcard": [
        """
        /**:
          ros__parameters:
            use_sim_time: True
            locks: {bumper: {topic: bumper_in, timeout: 0, priority: 90}}
            topics:
              nav: {topic: nav_in, timeout: .5, priority: 5}
              dock: {topic: dock_in, timeout: 125e-3, priority: 60}
              teleop: {topic: teleop_in, timeout: 2, priority: 90}
        """
    ],
    "two files": [
        to_text({"twist_mux": {"ros__parameters": each}})
        for each in ({"locks": LOCKS}, {"topics": INPUTS})
    ],
}


@pytest.fixture
def write(tmp_path):
    def files(*texts):
        paths = [tmp_path / f"{number}.yaml" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text, encoding="utf-8")
        return paths

    return files


def tree_of(*files):
    return ElementTree.fromstring(succeeds("export", *files, "--format", "behavior-tree"))


@pytest.mark.parametrize("form", FORMS)
def test_every_form_exports_to_one_file_that_exports_to_itself(form, write):
    exported = succeeds("export", *write(*FORMS[form]), "--format", "twist-mux")
    node = {"dotted": "/rover/cmd_mux", "wildcard": "/**"}.get(form, "twist_mux")
    more = {"use_sim_time": True} if form == "wildcard" else {}
    parameters = MEANING["twist_mux"]["ros__parameters"] | more
    assert parse(exported, "") == {node: {"ros__parameters": parameters}}
    assert succeeds("export", *write(exported)) == exported


def test_a_lock_is_shown_and_exported_just_above_what_it_masks(write):
    (file,) = write(to_text(MEANING))
    assert succeeds("show", file).splitlines()[1:4] == [
        "  1. teleop: teleop_in, for 2 s (priority 90)",
        "lock bumper: stops all below while bumper_in is true (priority 90)",
        "  2. dock:   dock_in, for 0.125 s (priority 60)",
    ]
    root = tree_of(file)
    (fallback,) = root.find(f"BehaviorTree[@ID='{root.get('main_tree_to_execute')}']")
    assert (root.get("BTCPP_format"), fallback.tag) == ("4", "ReactiveFallback")
    leaves = [node for node in fallback.iter() if not len(node)]
    names = [node.get("name", node.tag) for node in leaves]
    assert names == ["teleop", "bumper", "Idle", "dock", "nav", "Idle"]
    assert {node.tag for node in leaves} == {x.get("ID") for x in root.find("TreeNodesModel")}


@pytest.mark.parametrize("name", ['<a b="c"/>&amp;', "]]><!--'", "{x}", "a.b: #ü", "no"])
def test_names_stay_text(name, write):
    files = write(to_text({"topics": {name: INPUTS["nav"]}, "use_stamped": False}))
    assert [node.get("name") for node in tree_of(*files).iter("Behavior")] == [name]
    parameters = parse(succeeds("export", *files), "")["twist_mux"]["ros__parameters"]
    assert parameters == {"use_stamped": False, "topics": {name: INPUTS["nav"]}}


def test_a_task_s_structure_keeps_its_order(write):
    structure = ["stop", "slow_down", "hurry_up", "push_more"]
    policy = write(to_text({"format": 1, "task": "lifting", "structure": structure}))
    assert [node.get("name") for node in tree_of(*policy).iter("Behavior")] == structure
    again = write(succeeds("export", *policy))
    assert [node.get("name") for node in tree_of(*again).iter("Behavior")] == structure


def test_a_mux_s_structure_sets_the_priorities_of_listed_inputs_alone(write):
    policy = {"format": 1, "task": "mux", "structure": ["teleop", "nav", "dock"]}
    policy["constants"] = {"topics": INPUTS, "locks": LOCKS, "reorder": ["nav", "dock"]}
    topics = parse(succeeds("export", *write(to_text(policy))), "")["twist_mux"]["ros__parameters"]
    assert topics["topics"] == sources(teleop=(2.0, 90), nav=(0.5, 60), dock=(0.125, 5))
    policy["structure"] = ["nav", "teleop", "dock"]
    assert "the nearest that does is teleop, nav, dock" in refusal("show", *write(to_text(policy)))


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"locks": LOCKS}, "topics: is missing"),
        ({"topics": INPUTS, "lock": LOCKS}, "unknown group 'lock'"),
        ({"topics": {"a": {"topic": "a", "priority": 1}}}, "topics.a.timeout: is missing"),
        ({"topics": sources(a=(-1, 1))}, "topics.a.timeout: should be greater than or equal"),
        ({"topics": sources(a=(1, "high"))}, "topics.a.priority: should be a valid integer"),
        ({"topics": INPUTS, "topics.nav.priority": 99}, "topics.nav.priority: is given twice"),
        ({"twist_mux": {"topics": ["a", "b"]}}, "topics: should hold named topics"),
        ({"left": MEANING, "right": MEANING}, "sets several muxes"),
        ({"base": {"ros__parameters": {"radius": 1}}}, "has neither the topics nor the locks"),
    ],
)
def test_a_bad_file_is_refused_by_name_and_key(values, words, write):
    (file,) = write(to_text(values))
    line = refusal("export", file)
    assert line.startswith(f"hbrl: {file}: ")
    assert words in line


def test_what_cannot_be_exported_is_refused():
    policy = share_folder() / "config/policies/trails.yaml"
    assert "has no structure" in refusal("export", policy)
    assert "choose from twist-mux, behavior-tree" in refusal("export", policy, "--format", "xml")

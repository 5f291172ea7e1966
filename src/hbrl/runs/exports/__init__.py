"""A structure, written for other tools. A new format is one file, and one line here."""

from collections.abc import Callable

from hbrl.runs.exports.behavior_tree import behavior_tree_text
from hbrl.runs.mux.twist_mux_file import twist_mux_text
from hbrl.tasks.mux.twist_mux import TwistMux

FORMATS: dict[str, Callable[[TwistMux], str]] = {
    "twist-mux": twist_mux_text,
    "behavior-tree": behavior_tree_text,
}

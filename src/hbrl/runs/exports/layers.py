"""Any structure as a mux, which is the form that every export starts from."""

import re

from hbrl.core.errors import InputError
from hbrl.runs.mux.policy_file import MuxFile
from hbrl.runs.policy_file import PolicyFile
from hbrl.runs.subsumption.policy_file import SubsumptionFile
from hbrl.tasks.mux.twist_mux import TOP_PRIORITY, TwistMux

TIMEOUT_TICKS = 2
"""For how long a behavior's command stands, so that one late message does not cost it control."""


def as_mux(policy: PolicyFile, where: str) -> TwistMux:
    """Give each layer a topic named after it, and priorities that leave room for a joystick."""
    if isinstance(policy, MuxFile):
        return policy.mux()
    if not isinstance(policy, SubsumptionFile) or not policy.structure:
        raise InputError(f"{where}this {policy.task} policy has no structure to export")
    count, dt = len(policy.structure), policy.known_constants().get("dt")
    if isinstance(dt, bool) or not isinstance(dt, int | float) or dt <= 0:
        raise InputError(
            f"{where}constants.dt: should give a tick's length in seconds, since the task's file"
            " is not run for an export"
        )
    gap = min(10, TOP_PRIORITY // (count + 1))
    topics: dict[str, str] = {}
    for layer, name in enumerate(policy.structure, start=1):
        topic = f"{name}_vel"
        legal = re.fullmatch(r"[A-Za-z][A-Za-z0-9]*(_[A-Za-z0-9]+)*", topic)
        topics[name] = topic if legal else f"layer_{layer}/cmd_vel"
    inputs = {
        name: {"topic": topic, "timeout": TIMEOUT_TICKS * dt, "priority": gap * (count - layer)}
        for layer, (name, topic) in enumerate(topics.items())
    }
    return TwistMux.read({"topics": inputs}, where)

"""Small muxes for tests."""

from hbrl.tasks.mux.constants import MuxConstants


def sources(**pairs):
    return {
        name: {"topic": f"{name}_in", "timeout": timeout, "priority": priority}
        for name, (timeout, priority) in pairs.items()
    }


def mux_of(topics, locks=None, **more):
    return MuxConstants.read({"topics": sources(**topics), "locks": sources(**locks or {}), **more})

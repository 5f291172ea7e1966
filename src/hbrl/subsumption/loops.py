"""Choose the loop that runs a task's episodes in its twin."""

from typing import Protocol, runtime_checkable

from hbrl.core.task import Task
from hbrl.subsumption.episode import AfterTick, Loop, episode_loop, learn_nothing
from hbrl.subsumption.tick import stages


@runtime_checkable
class HasShortcut(Protocol):
    """A task that is not compiled, and has a quicker way to the same experience."""

    def shortcut(self, usual: Loop, with_proposals: bool) -> Loop:
        """Make a loop that gives what `usual` would, and calls it where it knows no quicker way."""


def twin_loop(
    task: Task, after_tick: AfterTick = learn_nothing, *, with_proposals: bool = True
) -> Loop:
    """Make `episode_loop` over a task's stages, or its own shortcut if no tick learns."""
    usual = episode_loop(stages(task, with_proposals=with_proposals), after_tick)
    if isinstance(task, HasShortcut) and after_tick is learn_nothing:
        return task.shortcut(usual, with_proposals)
    return usual

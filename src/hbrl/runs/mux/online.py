"""A mux's run, as the learner, the recorder and the supervisor see it. An episode is a window."""

from collections.abc import Mapping
from typing import Any, NoReturn, cast

from hbrl.core.experience import episode_reward
from hbrl.runs.conclusion import Conclusion
from hbrl.runs.mux.policy_file import MuxFile
from hbrl.runs.mux.student import MuxStudent
from hbrl.runs.online import Episode, Online
from hbrl.runs.policy_file import PolicyFile
from hbrl.tasks.mux.constants import MuxConstants
from hbrl.tasks.mux.task import mux_task, no_twin

UNCHANGED = "No order did better than the given one, so there was none to test against it."


class MuxOnline(Online):
    """Inputs are numbered in the order of their names, and every structure holds them all."""

    robots, unit = 1, "window"
    command_fields, decision_fields = (), ("controller",)

    def __init__(self, mux: MuxConstants, settings: Any) -> None:
        self.mux, self._settings, task = mux, settings, mux_task(mux)
        self.ticks, self.dt = task.constants.ticks, task.constants.dt
        self.controllers = self.observation_fields = [each.name for each in task.behaviors]
        self.learners = [] if settings.learn == "none" else ["structure"]
        self.episodes = settings.episodes or (settings.windows if self.learners else 0)
        self.ends = settings.episodes is not None
        """Whether the launch ends after its last window."""
        self._story = ""

    def decider(self) -> NoReturn:
        """Refuse: a mux decides as each message comes, and not once a tick."""
        no_twin()

    def judge(self) -> NoReturn:
        """Refuse: the reward comes on a topic."""
        no_twin()

    def student(self, name: str) -> MuxStudent:
        """Make the learner's part."""
        return MuxStudent(self.mux, self._settings, self.episodes)

    def metrics(self, episode: Episode) -> dict[str, Any]:
        """Make a window's row."""
        order = " > ".join(episode.parts["structure"]["structure"])
        return {"reward": episode_reward(episode.rewards), "structure": order}

    def policy(self, states: Mapping[str, dict[str, Any]]) -> MuxFile:
        """Return the mux with the priorities of the best order."""
        return MuxFile.of(self.mux.reordered(states.get("structure", {}).get("structure", ())))

    def conclude(self, states: Mapping[str, dict[str, Any]]) -> Conclusion:
        """Return the best order, the given one, and the verdict of the closing test so far."""
        learned, start = self.policy(states), self.policy({})
        verdict = states.get("structure", {}).get("verdict")
        self._story = UNCHANGED if verdict and learned == start else ""
        return Conclusion(learned, start, verdict)

    def story(self) -> str:
        """Say so if the last conclusion had no other order to compare with the given one."""
        return self._story

    def kept_order(self, state: Mapping[str, Any]) -> list[str]:
        """Return the learner's best order if its test shows it ahead, and else the given one."""
        return list(
            state["structure"] if state["verdict"]["comparison"]["ahead"] else self.mux.order()
        )

    def whole(self, policy: PolicyFile | None) -> Mapping[str, Any]:
        """Return a policy's order, as far as this run's inputs may follow it."""
        wish = () if policy is None else cast(MuxFile, policy).structure
        return {"structure": self.mux.reordered(wish).order()}

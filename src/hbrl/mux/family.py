"""A mux's run: its wiring and settings, and what the learner and the recorder see of it."""

from collections.abc import Mapping
from typing import Any, cast

from hbrl.core.errors import InputError, unknown
from hbrl.core.experience import episode_reward
from hbrl.core.hardware import Hardware, Timeout, TopicName
from hbrl.core.schema import NotNegative, Positive, Schema
from hbrl.mux.constants import MuxConstants, inputs_of
from hbrl.mux.learner import MARKOV, MuxLearner
from hbrl.mux.policy_file import MuxFile
from hbrl.runs.conclusion import Conclusion
from hbrl.runs.families import Family
from hbrl.runs.online import Episode, Online
from hbrl.runs.policy_file import PolicyFile
from hbrl.runs.settings import Episodes, Section, Settings
from hbrl.runs.training import Method
from hbrl.subsumption.structure import SEARCHES
from hbrl.subsumption.structure.race import Race

SHADOW_TOPIC = "mux/shadow"
OWN_REWARD = "mux/earned"
REWARD_NODE_KEYS = (
    "odometry",
    "scan",
    "bumper",
    "near",
    "near_cost",
    "bump_cost",
    "sensor_timeout",
)


class _Wired(Schema):
    topic: TopicName


class MuxHardware(Hardware):
    """Times are in seconds. Without a `reward_topic`, the reward node starts."""

    cmd_vel_out: TopicName = "cmd_vel_out"
    timeout: Timeout = 2.0
    """The longest that the reward may be silent before learning freezes."""
    stop_timeout: Timeout = 0.25
    """The longest that the mux, or an emergency stop that beats, may be silent."""
    sensor_timeout: Timeout = 1.0
    odometry: TopicName = "odom"
    scan: TopicName | None = None
    bumper: TopicName | None = None
    """A `std_msgs/Bool`."""
    near: Positive = 0.5
    """Metres within which an obstacle costs."""
    near_cost: NotNegative = 1.0
    """The metres of progress that a second costs, with an obstacle at no distance."""
    bump_cost: NotNegative = 2.0
    """The metres of progress that a bump costs."""

    @property
    def safety_timeout(self) -> float:
        """The `stop_timeout`, since `timeout` is the reward's here."""
        return self.stop_timeout

    def without_effect(self) -> dict[str, str]:
        """Name the reward node's settings if it does not run, and the costs of absent sensors."""
        idle = dict.fromkeys(("near", "near_cost") if self.scan is None else (), "scan")
        if self.bumper is None:
            idle["bump_cost"] = "bumper"
        if self.reward_topic:
            idle = dict.fromkeys(REWARD_NODE_KEYS, "reward_topic")
        return super().without_effect() | idle

    def check(self, constants: MuxConstants) -> None:
        """Refuse names that ROS would."""
        for group, sources in (("topics", constants.topics), ("locks", constants.locks)):
            for name, source in sources.items():
                _Wired.read({"topic": source.topic}, f"config: {group}.{name}.")


UNCHANGED = "No order did better than the given one, so there was none to test against it."


class MuxOnline(Online):
    """Inputs are numbered in the order of their names, and every structure holds them all."""

    robots, unit = 1, "window"
    command_fields, decision_fields = (), ("controller",)

    def __init__(self, mux: MuxConstants, settings: Any) -> None:
        self.mux, self._settings, inputs = mux, settings, inputs_of(mux)
        self.ticks, self.dt = inputs.constants.ticks, inputs.constants.dt
        self.controllers = self.observation_fields = [each.name for each in inputs.behaviors]
        self.learners = [] if settings.learn == "none" else ["structure"]
        self.episodes = settings.episodes or (settings.windows if self.learners else 0)
        self.ends = settings.episodes is not None
        """Whether the launch ends after its last window."""
        self._story = ""

    def learner(self, name: str) -> MuxLearner:
        """Make the learner's part."""
        return MuxLearner(self.mux, self._settings, self.episodes)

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


class _RaceOptions(Race.Options):
    evidence: Positive = 0.7
    """Below the twin's, since windows are few and each challenger must match the leader's count."""


class MuxSettings(Settings):
    """The settings of a mux's run."""

    windows: Episodes = 50
    """How many windows to learn from and to test the result in, before going on with an order."""
    episodes: Episodes | None = None
    """In place of `windows`: how many to run before the launch ends."""
    learner: str = MARKOV
    options: Section

    def without_effect(self) -> dict[str, str]:
        """Name what only learning reads, and `windows` where `episodes` takes its place."""
        idle = {} if self.episodes is None else {"windows": "episodes"}
        if self.learn == "none":
            idle |= dict.fromkeys(("windows", "learner", "options"), "learn")
        return super().without_effect() | idle

    @classmethod
    def hardware_schema(cls, task: str) -> type[Hardware]:
        """Return the schema of its wiring."""
        return MuxHardware

    @classmethod
    def sections(cls, values: Mapping[str, Any]) -> dict[str, type[Schema]]:
        """Return the chosen learner's options."""
        name = values.get("learner", MARKOV)
        if name == MARKOV:
            return {"options": Schema}
        if not isinstance(name, str) or name not in SEARCHES:
            raise InputError(f"learner: {unknown('learner', name, [MARKOV, *SEARCHES])}")
        options = SEARCHES[name].Options
        return {"options": _RaceOptions if options is Race.Options else options}


class MuxRun(Method):
    """A mux's run, which exists only over ROS."""

    Settings = MuxSettings

    def __init__(self, settings: MuxSettings) -> None:
        if settings.launch is None:
            raise InputError(
                "task: a mux has no twin, and runs only beside a robot; use `hbrl up mux`"
            )
        mux = MuxConstants.read(settings.constants)
        mux.check()
        if settings.learn != "none" and not mux.bands():
            raise InputError(
                "reorder: should list two or more inputs that have no lock or other input between"
                f" them; the order is {', '.join(name for name, _, _ in mux.layers())}"
            )
        start = mux.reordered((settings.policy or {}).get("structure", ()))
        self._online = MuxOnline(start, settings)

    def online(self) -> MuxOnline:
        """Return the parts that the nodes play."""
        return self._online


FAMILY = Family(
    MuxFile,
    {"none": MuxRun, "structure": MuxRun},
    constants=lambda _task: MuxConstants(),
    lacking={
        "behaviors,constants,coevolution": "has only its inputs' order to learn, and no behaviors",
        "reinforcers,evolution,child,adult": "has no twin, and no observation for skills to act on",
    },
    backends=lambda _task: ["hardware"],
)

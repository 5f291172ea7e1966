"""The wiring of a mux, and the reward that comes with it."""

from hbrl.core.schema import NotNegative, Positive, Schema
from hbrl.runs.hardware.section import Hardware, Timeout, TopicName
from hbrl.tasks.mux.constants import MuxConstants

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

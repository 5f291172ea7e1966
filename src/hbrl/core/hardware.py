"""The `hardware` section of the settings: the wiring of real robots, and their safety."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field

from hbrl.core.robot import Robot
from hbrl.core.schema import Positive, Schema


def topic_name(name: str) -> str:
    """Return a topic's name, or raise a `ValueError` if ROS would refuse it."""
    words = name.removeprefix("~/" if name.startswith("~") else "/").split("/")
    if len(name) > 150 or not all(word.isascii() and word.isidentifier() for word in words):
        raise ValueError(f"should be a topic's name, such as /base/cmd_vel, not {name!r:.60}")
    return name


TopicName = Annotated[str, AfterValidator(topic_name)]
"""Relative to the run's namespace, unless it starts with `/`. `~/` stands for the node's name."""
Timeout = Annotated[Positive, Field(ge=0.1, le=10)]


class Hardware(Schema):
    """What can be set for any real robot. Times are in seconds.

    A robot whose topics or limits differ between installations is a subclass: its fields become
    settings, and its `robot` makes the `Robot` from them.
    """

    timeout: Timeout = 0.25
    """The longest that the arbiter or another robot may be silent."""
    sensor_timeout: Timeout = 0.25
    emergency_stop: TopicName | None = "emergency_stop"
    """A `std_msgs/Bool`. True trips every robot. None says that there is no emergency stop."""
    use_sim_time: bool = False
    """Whether the nodes follow `/clock`, as they should beside someone else's simulator."""
    reward_topic: TopicName | None = None
    """A `std_msgs/Float64`, whose values add up to each tick's reward in place of the task's."""
    compressed_images: bool = False
    """Whether each image is read from `TOPIC/compressed`, as image_transport publishes it."""

    @property
    def safety_timeout(self) -> float:
        """How long a node that commands, or an emergency stop that beats, may be silent."""
        return self.timeout

    @classmethod
    def simulated(cls, backend: str) -> Self:
        """Return the wiring of a simulation in `gazebo` or in the `twin`: the defaults."""
        return cls()

    def robot(self, c: Any) -> Robot | None:
        """Return the robot that these settings and the task's constants describe."""
        return None

    def check(self, c: Any) -> None:
        """Raise an `InputError` if real robots would not be safe with the task's constants."""

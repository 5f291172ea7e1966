"""What is set for every kind of real robot."""

from typing import Annotated, Any

from pydantic import AfterValidator, Field

from hbrl.core.schema import Positive, Schema


def _topic_name(name: str) -> str:
    words = name.removeprefix("~/" if name.startswith("~") else "/").split("/")
    if len(name) > 150 or not all(word.isascii() and word.isidentifier() for word in words):
        raise ValueError(f"should be a topic's name, such as /base/cmd_vel, not {name!r:.60}")
    return name


TopicName = Annotated[str, AfterValidator(_topic_name)]
"""Relative to the run's namespace, unless it starts with `/`. `~/` stands for the node's name."""
Timeout = Annotated[Positive, Field(ge=0.1, le=10)]


class Hardware(Schema):
    """The wiring of real robots, and their safety. Times are in seconds."""

    timeout: Timeout = 0.25
    """The longest that the arbiter or another robot may be silent."""
    sensor_timeout: Timeout = 0.25
    emergency_stop: TopicName | None = "emergency_stop"
    """A `std_msgs/Bool`. True trips every robot. None says that there is no emergency stop."""
    use_sim_time: bool = False
    """Whether the nodes follow `/clock`, as they should beside someone else's simulator."""
    reward_topic: TopicName | None = None
    """A `std_msgs/Float64`, whose values add up to each tick's reward in place of the task's."""

    @property
    def safety_timeout(self) -> float:
        """How long a node that commands, or an emergency stop that beats, may be silent."""
        return self.timeout

    @property
    def returns(self) -> bool:
        """Whether the robots go to a numbered start before each episode."""
        return False

    def check(self, constants: Any) -> None:
        """Raise an `InputError` if it would not be safe with the task's constants."""

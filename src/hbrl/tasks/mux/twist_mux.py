"""What a twist_mux file says: velocity inputs and locks, each with a timeout and a priority."""

from typing import Annotated

from pydantic import AfterValidator, Field

from hbrl.core.experience import MAX_BEHAVIORS
from hbrl.core.schema import NotNegative, Schema, Whole

TOP_PRIORITY = 255
NODE = "twist_mux"


def _printable(text: str) -> str:
    if not (text.isprintable() and 0 < len(text) <= 150):
        raise ValueError(f"should be 1 to 150 printable characters, not {text!r:.60}")
    return text


Text = Annotated[str, AfterValidator(_printable)]


class Source(Schema):
    """An input or a lock."""

    topic: Text
    timeout: NotNegative
    """Seconds after its last message at which it expires. Zero never expires."""
    priority: Annotated[Whole, AfterValidator(lambda value: min(max(value, 0), TOP_PRIORITY))]


class FileHeader(Schema):
    """What a twist_mux file says of its node. It is kept for exports."""

    node: Text = NODE
    """The name that the parameters stand under, with any namespace and wildcards."""
    use_sim_time: bool | None = None


class TwistMux(Schema):
    """The settings of a twist_mux, under the names that its files use."""

    topics: Annotated[dict[Text, Source], Field(max_length=MAX_BEHAVIORS)] = {}
    """The inputs."""
    locks: Annotated[dict[Text, Source], Field(max_length=MAX_BEHAVIORS)] = {}
    use_stamped: bool | None = None
    """None is twist_mux's default, which from Jazzy on is true."""
    file: FileHeader = FileHeader()

    def order(self) -> list[str]:
        """Return the inputs, top layer first."""
        return _ranked(self.topics)

    def layers(self) -> list[tuple[str, Source, bool]]:
        """List each name, source and whether it is a lock, with a lock just above all it masks."""
        inputs = [(name, self.topics[name], False) for name in self.order()]
        locks = [(name, self.locks[name], True) for name in _ranked(self.locks)]
        return sorted(inputs + locks, key=lambda layer: -layer[1].priority)


def tie_rank(name: str) -> str:
    """Return what breaks a tie: in ROS 2 it goes to the one whose parameters sort first."""
    return f"{name}."


def _ranked(sources: dict[str, Source]) -> list[str]:
    return sorted(sources, key=lambda name: (-sources[name].priority, tie_rank(name)))

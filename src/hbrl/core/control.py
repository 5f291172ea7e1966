"""From a task's commands to speeds within their limits, and on to what a controller is told."""

from collections.abc import Sequence

from hbrl.core.limits import Limits, limited, speed_toward


class SpeedControl:
    """Follows commands that are speeds, and so passes them on as they are.

    Every limit and safety rule works on speeds. A real robot puts its `Guard` between `speeds_for`
    and `advance`, and a simulated one calls `follow`.
    """

    def __init__(self, limits: Sequence[Limits]) -> None:
        self._limits, self._speeds = limits, [0.0] * len(limits)
        self._unlimited = all(each == Limits() for each in limits)

    def rest_at(self, positions: Sequence[float]) -> None:
        """Note that the robot stands still, with its joints, if it has any, at these positions."""
        self._speeds = [0.0] * len(self._limits)

    def is_left_behind(self, positions: Sequence[float]) -> bool:
        """Whether a joint is further from what its controller holds than it may lag."""
        return False

    def speeds_for(self, command: Sequence[float], dt: float) -> Sequence[float]:
        """Return the speeds that a command asks for over the next `dt` seconds."""
        return command

    def advance(self, speeds: Sequence[float], dt: float) -> Sequence[float]:
        """Return what the controller is told so that it moves at these speeds, if anything."""
        return speeds

    def follow(
        self, command: Sequence[float], positions: Sequence[float], dt: float
    ) -> Sequence[float]:
        """Return what the controller is told for one tick of a simulation.

        Args:
            command: The task's command.
            positions: Those of the joints, or none.
            dt: The tick's length.
        """
        speeds = self.speeds_for(command, dt)
        if not self._unlimited:
            positions = positions or [0.0] * len(speeds)
            axes = zip(speeds, self._speeds, positions, self._limits, strict=True)
            speeds = self._speeds = [limited(*axis, dt) for axis in axes]
        return self.advance(speeds, dt)


class PositionControl(SpeedControl):
    """Follows commands that are positions. It has no setpoints until it knows where it rests.

    Args:
        limits: Each joint's.
        slack: How far each joint may be from its setpoint before it counts as left behind.
    """

    def __init__(self, limits: Sequence[Limits], slack: Sequence[float]) -> None:
        super().__init__(limits)
        self._slack = slack
        self._setpoints: Sequence[float] = ()

    def is_left_behind(self, positions: Sequence[float]) -> bool:
        """Whether a joint is further from its setpoint than its lag and its delay allow."""
        joints = zip(positions, self._setpoints, self._slack, strict=False)
        return any(abs(position - setpoint) > slack for position, setpoint, slack in joints)

    def rest_at(self, positions: Sequence[float]) -> None:
        """Hold the joints where they are. With no positions, have no setpoints."""
        super().rest_at(positions)
        self._setpoints = list(positions)

    def speeds_for(self, command: Sequence[float], dt: float) -> Sequence[float]:
        """Return the speeds that lead each setpoint to its goal, or to the end of its travel."""
        return [
            speed_toward(goal, setpoint, limits, dt)
            for goal, setpoint, limits in zip(command, self._setpoints, self._limits, strict=False)
        ]

    def advance(self, speeds: Sequence[float], dt: float) -> Sequence[float]:
        """Move the setpoints on, and return them."""
        self._setpoints = [
            min(max(setpoint + speed * dt, min(limits.low, setpoint)), max(limits.high, setpoint))
            for setpoint, speed, limits in zip(self._setpoints, speeds, self._limits, strict=False)
        ]
        return self._setpoints

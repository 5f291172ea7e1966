"""A wheeled robot with a lidar patrols a map. Metres, radians and seconds.

hbrl learns the order of the behaviors, and every tunable number. docs/mobile.md lists what `o` and
`c` hold. `mobile.stop` stays pinned above all that is listed here.
"""

from hbrl import mobile, tunable

MAP = None  # a small office; or Path(__file__).parent / "my_map.yaml"


class Constants(mobile.Constants):
    # Measure these on your robot.
    radius: float = 0.22
    max_speed: float = 0.5
    max_turn: float = 1.5
    lidar_x: float = 0.0  # ahead of the axle
    lidar_yaw: float = 0.0  # 3.1416 if it is mounted backwards

    # The numbers of your own behaviors: a value, and the range in which learning may look.
    narrow_at: float = tunable(0.5, 0.1, 1.5)
    narrow_speed: float = tunable(0.6, 0.1, 1.0)


def keep_to_middle(o, c):
    """When left and right leave less than narrow_at, keep between them at narrow_speed."""
    if o.left + o.right >= c.narrow_at:
        return None
    return mobile.steer(o.path_bearing + (o.left - o.right), c.narrow_speed, c)


def reward(before, command, after, tick, c):
    """Earn the metres gained on the path, and lose for each second of touching or brushing."""
    brushing = max(1.0 - after.clearance / 0.1, 0.0)
    return mobile.progress(before, after) - c.dt * (10.0 * after.contact + brushing)


TASK = mobile.task(
    map=MAP,
    constants=Constants(),
    reward=reward,
    behaviors=[  # the hand design, top layer first
        mobile.escape,
        mobile.avoid,
        mobile.follow_gap,
        mobile.follow_wall,
        mobile.face_path,
        keep_to_middle,
        mobile.slow_down,
        mobile.go_to_goal,
    ],
)

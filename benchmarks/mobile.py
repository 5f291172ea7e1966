"""Time a tick of the mobile robot's twin beside plain C and IR-SIM, on the shipped map."""

import ctypes
import subprocess
import tempfile
import time
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image

import hbrl
from hbrl.core.compiling import compiled
from hbrl.core.experience import blank_experience
from hbrl.core.places import share_folder
from hbrl.robots.mobile.lidar import Rays, march, ray_angle
from hbrl.robots.mobile.routes import in_cells
from hbrl.subsumption.episode import episode_loop, twin_episode
from hbrl.subsumption.policy import make_policy
from hbrl.subsumption.tick import stages

EPISODES, REPEATS = 40, 7
TASK = hbrl.load_task(str(share_folder() / "config/tasks/patrol.py"))
C, WALLS = TASK.record, TASK.site.walls
ANGLES = np.array([ray_angle(ray, C) for ray in range(C.rays)])
COS, SIN = np.cos(ANGLES), np.sin(ANGLES)


def whole_ticks(poses):
    """Run the hand design, and note where it takes the robot."""
    episode = TASK.runnable(twin_episode(TASK, episode_loop(stages(TASK, with_proposals=False))))
    policy, experience = make_policy(TASK, TASK.indices(TASK.hand_design)), blank_experience(TASK)

    def run():
        for number, rows in enumerate(np.split(poses, EPISODES)):
            episode(experience, policy, None, 0, number, number, C)
            rows[:] = experience.observations[1:, 0, :3]

    return run


def cast_all(rays, walls, poses, reach):
    total = 0.0
    for pose in poses:
        march(rays, walls, pose[0], pose[1], pose[2], reach)
        total += np.minimum(rays.ranges[0], reach)
    return total


def rays_alone(poses):
    rays = Rays(np.zeros(C.rays), COS, SIN, *np.zeros((2, C.rays)), np.zeros(C.rays, np.int64))
    return partial(compiled(cast_all), rays, WALLS, poses, C.lidar_range)


def plain_c(poses):
    source = Path(__file__).parent / "peers/lidar.c"
    with tempfile.TemporaryDirectory() as folder:
        built, flags = Path(folder, "lidar.so"), ["-O3", "-march=native", "-shared", "-fPIC"]
        subprocess.run(["cc", *flags, source, "-o", built, "-lm"], check=True)
        cast = ctypes.CDLL(str(built)).cast
    cells = np.column_stack([*in_cells(WALLS.frame, poses[:, 0], poses[:, 1]), poses[:, 2]])
    table = WALLS.strides.ctypes, WALLS.strides.shape[1]
    lidar = COS.ctypes, SIN.ctypes, int(C.rays), ctypes.c_double(C.lidar_range / WALLS.frame.cell)
    return lambda: cast(*table, cells.ctypes, len(cells), *lidar)


def ir_sim(ticks):
    import irsim

    known = TASK.site.occupancy
    height, width = np.multiply(known.cells.shape, known.resolution)
    with tempfile.TemporaryDirectory() as folder:
        Image.fromarray(np.uint8(255 * (known.cells[::-1] == 0))).save(f"{folder}/map.png")
        Path(folder, "world.yaml").write_text(f"""
            world: {{height: {height}, width: {width}, obstacle_map: {folder}/map.png}}
            robot:
              kinematics: {{name: diff}}
              shape: {{name: circle, radius: {C.radius}}}
              state: [4, 4.2, 0]
              sensors:
              - {{name: lidar2d, range_max: {C.lidar_range}, angle_range: 6.2, number: {C.rays}}}
        """)
        world = irsim.make(f"{folder}/world.yaml", disable_all_plot=True, log_level="ERROR")
    return lambda: [world.step(np.array([[0.2], [0.7]])) for _ in range(ticks)]


def main():
    poses = np.zeros((EPISODES * C.ticks, 3))
    (ours := whole_ticks(poses))()
    runs = {
        "hbrl: motion, obstacles, lidar, sensing, behaviors and reward": (ours, len(poses)),
        "hbrl: the rays alone": (rays_alone(poses), len(poses)),
        "Plain C, -O3 -march=native: the rays alone": (plain_c(poses), len(poses)),
    }
    if find_spec("irsim"):
        runs["IR-SIM: motion and lidar"] = ir_sim(30), 30
    times = {name: [] for name in runs}
    for _ in range(REPEATS + 1):  # in turns; the first compiles
        for name, (run, ticks) in runs.items():
            start = time.process_time()
            run()
            times[name].append(1e6 * (time.process_time() - start) / ticks)
    print(f"| A tick with {C.rays} rays | µs, median | Least | Most |\n|---|--:|--:|--:|")
    for name, (_, *each) in times.items():
        print(f"| {name} | {np.median(each):,.2f} | {min(each):,.2f} | {max(each):,.2f} |")


if __name__ == "__main__":
    main()

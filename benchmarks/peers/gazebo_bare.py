"""The lifting world in bare in-process Gazebo: a TestFixture, two callbacks and no hbrl logic."""

import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from hbrl.gazebo.bindings import bindings
from hbrl.gazebo.description import Description

sim = bindings().sim
SPEEDS = (0.3, 0.4, 0.5)
DT = 0.005


class Driver:
    """Sets the lifts' speeds before each step, and reads the world after it."""

    def __init__(self):
        self.lifts, self.load = [], None
        self.speeds, self.heights, self.orientation = (0.0, 0.0, 0.0), None, None

    def find(self, ecm):
        world = sim.World(sim.world_entity(ecm))
        for index in range(3):
            model = sim.Model(world.model_by_name(ecm, f"lift_{index}"))
            self.lifts.append(sim.Joint(model.joint_by_name(ecm, "lift")))
            self.lifts[-1].enable_position_check(ecm, True)
        self.load = sim.Link(sim.Model(world.model_by_name(ecm, "load")).link_by_name(ecm, "body"))

    def command(self, _info, ecm):
        if not self.lifts:
            self.find(ecm)
        for lift, speed in zip(self.lifts, self.speeds, strict=True):
            lift.set_velocity(ecm, [speed])

    def read(self, _info, ecm):
        self.heights = [lift.position(ecm)[0] for lift in self.lifts]
        turn = self.load.world_pose(ecm).rot()
        self.orientation = (turn.x(), turn.y(), turn.z(), turn.w())


def steps_per_second(ticks: int) -> float:
    """Time `ticks` steps of 5 ms. Gazebo's signal handlers stay in this process afterwards."""
    os.environ.setdefault("GZ_IP", "127.0.0.1")
    os.environ.setdefault("GZ_PARTITION", f"hbrl-bare-{os.getpid()}")
    description = Description.shipped("lifting")
    description.remove_visuals()
    with TemporaryDirectory() as folder:
        fixture = sim.TestFixture(str(description.write(Path(folder))))
    driver = Driver()
    fixture.on_pre_update(driver.command)
    fixture.on_post_update(driver.read)
    server = fixture.finalize().server()
    server.run(True, 10, False)
    expected = 0.0
    start = time.perf_counter()
    for tick in range(ticks):
        sign = -1 if tick // 300 % 2 else 1
        driver.speeds = [sign * speed for speed in SPEEDS]
        server.run(True, 1, False)
        expected += DT * driver.speeds[0]
    elapsed = time.perf_counter() - start
    assert abs(driver.heights[0] - expected) < 1e-6, "the lifts did not follow their commands"
    return ticks / elapsed


if __name__ == "__main__":
    print(f"{steps_per_second(6000):.0f} steps/s")

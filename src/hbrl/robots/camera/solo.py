"""A life without ROS: the nodes' parts, called in turn, in the twin or in a simulator."""

import math
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from typing import Any

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.core.errors import InputError
from hbrl.macro.mind import from_numbers, to_numbers
from hbrl.robots.camera.gazebo import TrailsWorld
from hbrl.robots.camera.life import ADULT, Life
from hbrl.robots.camera.motion import par_rate
from hbrl.robots.camera.online import TrailsOnline
from hbrl.robots.camera.policy_file import LifeFile
from hbrl.robots.camera.robot import CameraHardware
from hbrl.robots.camera.vision import Camera, Frame
from hbrl.robots.camera.world import FloorWorld, Place, Start, TwinFloor, observation_row
from hbrl.runs.online import Episode, Transition
from hbrl.runs.policy_file import Scores
from hbrl.runs.settings import Launch


class Solo:
    """Lives episode after episode in one world."""

    def __init__(self, online: TrailsOnline, world: FloorWorld) -> None:
        self._online, self._world = online, world
        self._camera = Camera(world.corners, online.life.floor.palette)
        self._decider, self._judge = online.decider(), online.judge()
        self._learners = {name: online.learner(name) for name in online.learners}

    def live(self, number: int) -> Episode:
        """Live the next episode, which has this number."""
        online = self._online
        self._world.reset(online.start(number))
        rewards, after = np.zeros((online.ticks, 1)), self._observe()
        control: Counter[str] = Counter()
        for tick in range(online.ticks):
            for name, learner in self._learners.items():
                self._decider.adopt(name, learner.update(tick)[0])
            before, decision = after, self._decider.decide(number, tick, after)
            control[online.controller_name(int(decision[0, 0]))] += 1
            self._world.step(online.commands(decision).tolist())
            after = self._observe()
            transition = Transition(number, tick, (), before, decision, after)
            rewards[tick] = self._judge(transition)
            for learner in self._learners.values():
                learner.take(transition, rewards[tick], {})
        return Episode(number, {}, control, rewards, math.nan)

    def states(self) -> dict[str, Any]:
        """Return each learner's state."""
        return {name: learner.state() for name, learner in self._learners.items()}

    def bookmark(self) -> list[list[float]]:
        """Return all that it holds between two episodes, other than what a policy holds."""
        return [to_numbers(each) for each in (self._world.reading.place, *self._fleeting())]

    def go_on(self, number: int, bookmark: list[list[float]]) -> None:
        """Get ready for the episode of this number, from a `bookmark` made in the twin."""
        self._world.reset(Start(Place(*bookmark[0])))
        judge, twin = self._judge, self._judge.targets.twin
        restored = map(from_numbers, self._fleeting(), bookmark[1:])
        twin.trail, twin.target, judge.last_speed, *memories = restored
        for learner, memory in zip(self._learners.values(), memories, strict=True):
            learner.go_on(number, memory)

    def _fleeting(self) -> list[Any]:
        twin = self._judge.targets.twin
        memories = [learner.pupil.memory for learner in self._learners.values()]
        return [twin.trail, twin.target, self._judge.last_speed, *memories]

    def _observe(self) -> Floats:
        image, place = self._world.reading
        return observation_row(place, self._camera.retina(Frame.of(image)))


LIVES = 2
CYCLES = 2_000
"""On each trail, unless `adulthood` is less. The second half is scored."""


def evaluate_in_gazebo(
    policy: LifeFile,
    lives: int | None,
    seed: int,
    progress: Callable[[int, int], None],
    launch: Launch,
) -> Scores:
    """Return each life's `fitness`, its mean `performance`, and the same in the twin.

    A life of the paper's length would take half an hour. So childhood passes in the twin, and a
    fast adult then lives in Gazebo, and again in the twin.
    """
    if launch.model or launch.world:
        raise InputError(f"{'model' if launch.model else 'world'}: {policy.task} builds its own")
    count, constants = lives or LIVES, policy.trails_constants()
    newborn = policy.changed({"macro_actions": None, "learners": {}})
    pars = [par_rate(length) for length in constants.load_floor().lengths]
    cycles = min(constants.adulthood, CYCLES) * len(pars)
    rates = []
    with closing(TrailsWorld(constants.load_floor())) as world:
        for number in range(count):
            life = Life(newborn, (ADULT,), "fast", cycles, (seed, number))
            rates.append([_rates(life, each) for each in (world, TwinFloor(constants))])
            progress(number + 1, count)
    fitness, in_twin = (np.array(rates) / pars).mean(axis=-1).T
    return {
        "episodes": count,
        "reward": float(np.mean(rates, axis=(0, 2))[0]),
        "performance": float(fitness.mean()),
        "performance_std": float(fitness.std()),
        "twin_performance": float(in_twin.mean()),
        "fitness": fitness.tolist(),
        "twin_fitness": in_twin.tolist(),
    }


def _rates(life: Life, world: FloorWorld) -> Floats:
    """Return the targets a cycle in the second half of each trail's turn."""
    solo = Solo(TrailsOnline(life, (ADULT,), CameraHardware(), Launch()), world)
    rewards = [solo.live(number).rewards for number in range(life.schedule.episodes)]
    turns = np.reshape(rewards, (life.floor.trails, -1))
    rates: Floats = turns[:, turns.shape[1] // 2 :].mean(axis=1)
    return rates

"""A life without ROS: the nodes' parts, called in turn, in the twin or in a simulator."""

import math
from collections import Counter
from typing import Any

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.macro.plain import from_numbers, to_numbers
from hbrl.runs.online import Episode, Transition
from hbrl.runs.trails.online import TrailsOnline
from hbrl.runs.trails.rows import observation_row
from hbrl.tasks.trails.camera import Camera, Frame
from hbrl.tasks.trails.driving import Place, Reading, Twist, World


class Solo:
    """Lives episode after episode in one world."""

    def __init__(self, online: TrailsOnline, world: World) -> None:
        self._online, self._world = online, world
        self._camera = Camera(world.corners, online.life.floor.palette)
        self._decider, self._judge = online.decider(), online.judge()
        self._students = {name: online.student(name) for name in online.learners}
        self._reading: Reading

    def live(self, number: int) -> Episode:
        """Live the next episode, which has this number."""
        online, life = self._online, self._online.life
        if (period := life.schedule[number]).cycle == 0:
            self._reading = self._world.reset(Place.of(life.twin(period).pose))
        rewards, after = np.zeros((online.ticks, 1)), self._observe()
        control: Counter[str] = Counter()
        for tick in range(online.ticks):
            for name, student in self._students.items():
                self._decider.adopt(name, student.offer(tick)[0])
            before, decision = after, self._decider.decide(number, tick, after)
            control[online.controller_name(int(decision[0, 0]))] += 1
            self._reading = self._world.step(Twist(*online.commands(decision)[0].tolist()))
            after = self._observe()
            transition = Transition(number, tick, (), before, decision, after)
            rewards[tick] = self._judge(transition)
            for student in self._students.values():
                student.take(transition, rewards[tick], {})
        return Episode(number, {}, control, rewards, math.nan)

    def states(self) -> dict[str, Any]:
        """Return each learner's state."""
        return {name: student.state() for name, student in self._students.items()}

    def bookmark(self) -> list[list[float]]:
        """Return all that it holds between two episodes, other than what a policy holds."""
        return [to_numbers(each) for each in (self._reading.place, *self._fleeting())]

    def go_on(self, number: int, bookmark: list[list[float]]) -> None:
        """Get ready for the episode of this number, from a `bookmark` made in the twin."""
        self._reading = self._world.reset(Place(*bookmark[0]))
        judge, twin = self._judge, self._judge.targets.twin
        restored = map(from_numbers, self._fleeting(), bookmark[1:])
        twin.trail, twin.target, judge.last_speed, *memories = restored
        for student, memory in zip(self._students.values(), memories, strict=True):
            student.go_on(number, memory)

    def _fleeting(self) -> list[Any]:
        twin = self._judge.targets.twin
        memories = [student.pupil.memory for student in self._students.values()]
        return [twin.trail, twin.target, self._judge.last_speed, *memories]

    def _observe(self) -> Floats:
        image, place = self._reading
        return observation_row(place, self._camera.retina(Frame.of(image)))

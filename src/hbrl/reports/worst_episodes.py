"""Keep some episodes of an evaluation as a run's folder, for `hbrl report` and `hbrl replay`."""

import heapq
import json
from collections.abc import Iterable, Sequence
from contextlib import closing
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np

from hbrl.bags import topics
from hbrl.bags.messages import GRID, ROWS, STRING, blank_message, standard_types
from hbrl.bags.writer import BagWriter
from hbrl.core.arrays import Floats
from hbrl.core.errors import InputError, unknown
from hbrl.core.experience import MAX_PROPOSALS, NOBODY
from hbrl.core.robot import OccupancyMap
from hbrl.runs.families import start_method
from hbrl.runs.folder import RunFolder, check_free
from hbrl.runs.online import RobotOnline
from hbrl.runs.policy_file import PolicyFile, Scores
from hbrl.runs.resolving import Given, resolve
from hbrl.runs.settings import Launch
from hbrl.runs.task_policy import TaskPolicyFile
from hbrl.subsumption.evaluation import Played, episode_runner
from hbrl.subsumption.tick import totals

WORST = 5
"""How many episodes are kept, unless the user says."""


class WorstEpisodes:
    """Collects a policy's worst episodes. Making one checks all that could go wrong in saving.

    Args:
        stored: The policy.
        out: The folder to fill.
        count: How many episodes to keep.
        by: `reward`, whose least is worst, or a measure, whose greatest is. Reward breaks ties.
    """

    def __init__(self, stored: PolicyFile, out: Path, count: int = WORST, by: str = "reward"):
        if not isinstance(stored, TaskPolicyFile):
            raise InputError(f"--out: a {stored.task} policy is recorded by `hbrl up`")
        self._task = task = stored.configured_task()
        self._columns = ["reward", *task.measure_names]
        if by not in self._columns:
            raise InputError(f"--by: {unknown('score', by, self._columns)}")
        size = task.constants.ticks * task.constants.robots * len(task.behaviors)
        if count > (most := max(MAX_PROPOSALS // size, WORST)):
            raise InputError(f"--worst: at most {most:,} episodes of this task can be kept")
        check_free(out)
        self._stored, self._out, self._count, self._by = stored, out, count, by
        self._kept: list[tuple[tuple[float, float, int], Played]] = []
        """A heap, with the least bad on top."""

    def offer(self, played: Played) -> None:
        """Keep an episode if it is among the worst so far."""
        heapq.heappush(self._kept, (self._badness(played), deepcopy(played)))
        if len(self._kept) > self._count:
            heapq.heappop(self._kept)

    def replay(self, scores: Scores, seed: int, others: Iterable[int] = ()) -> None:
        """Play again in the twin the worst episodes that `evaluate` scored, and some others."""
        rewards, costs = (np.array(scores["per_episode"][x]) for x in ("reward", self._by))
        order = np.lexsort((rewards, rewards if self._by == "reward" else -costs))
        numbers = {*order[: self._count].tolist(), *others}
        self._count, policy = len(numbers), self._stored.policy(self._task)
        for played in episode_runner(self._task, seed)(policy, numbers):
            self.offer(played)

    def save(self, scores: Scores, seed: int, launch: Launch) -> RunFolder:
        """Write the folder, with the `scores` of all the episodes that these are the worst of."""
        policy = self._stored.read(self._stored.model_dump(exclude={"learners"}))
        values = {"policy": policy.values(), "learn": "none", "seed": seed}
        values |= {
            "episodes": scores["episodes"],
            "launch": launch.model_dump(include={"backend", "model", "world"}),
        }
        settings = resolve(Given(*each) for each in values.items())
        online, folder = start_method(settings).online(), RunFolder.create(settings, self._out)
        assert isinstance(online, RobotOnline)
        worst = [played for _, played in sorted(self._kept, key=lambda x: x[0], reverse=True)]
        folder.save_policies({folder.policy.name: policy.text()})
        _write_bag(folder, online, sorted(worst, key=lambda played: played.number))
        evaluation = {
            "episodes": scores["episodes"],
            "by": self._by,
            "mean": {name: scores[name] for name in self._columns},
            "worst": [
                {"episode": each.number + 1}
                | dict(
                    zip(self._columns, totals(self._task, each.experience).tolist(), strict=True)
                )
                for each in worst
            ],
        }
        folder.summarise(policy.task, seed, {"scores": {}, "evaluation": evaluation})
        return folder

    def _badness(self, played: Played) -> tuple[float, float, int]:
        sums, column = totals(self._task, played.experience), self._columns.index(self._by)
        return sums[column] if column else 0.0, -sums[0], -played.number


def _write_bag(folder: RunFolder, online: RobotOnline, episodes: Sequence[Played]) -> None:
    """Write episodes one after another, on the topics by which a launch would explain them."""
    columns = {
        topics.OBSERVATIONS: online.observation_fields,
        topics.DECISIONS: online.decision_fields,
        topics.REWARD: ["reward"],
    }
    heads = {name: _rows_head(online.robots, each) for name, each in columns.items()}
    still = np.zeros((online.robots, len(online.decision_fields)))
    still[:, 0], decider = NOBODY, online.decider()
    with closing(BagWriter(folder.bag)) as bag:
        opened = {name: bag.add_topic(f"/{name}", ROWS, latched=False) for name in columns}
        settings = bag.add_topic(f"/{topics.SETTINGS}", STRING, latched=True)
        bag.write(settings, 0, _text(folder.settings.read_text(encoding="utf-8")))
        if known := online.robot.map:
            bag.write(
                bag.add_topic(f"{topics.RECORDED}/{topics.MAP}", GRID, latched=True),
                0,
                _grid(known),
            )
        performances = bag.add_topic(f"/{topics.PERFORMANCE}", STRING, latched=False)
        for place, (number, experience, performance) in enumerate(episodes):
            for tick in range(online.ticks + 1):
                time = online.step(place, tick) * round(online.dt * 1e9)
                seen = experience.observations[tick]
                decision = decider.decide(number, tick, seen) if tick < online.ticks else still
                rows: dict[str, Floats] = {
                    topics.OBSERVATIONS: seen,
                    topics.DECISIONS: decision,
                    topics.REWARD: experience.rewards[tick - 1]
                    if tick
                    else np.zeros(online.robots),
                }
                for name, values in rows.items():
                    numbers = np.append([number, tick], values).astype("<f8").tobytes()
                    bag.write(opened[name], time, heads[name] + numbers)
            if np.isfinite(performance):
                record = json.dumps({"episode": number, "value": performance})
                bag.write(performances, time, _text(record))


def _rows_head(robots: int, columns: Sequence[str]) -> bytes:
    """Return a message of labelled rows up to its numbers, which an episode and a tick lead."""
    message, width = blank_message(ROWS), len(columns)
    for label, size, stride in (
        ("robot", robots, robots * width),
        (topics.label_of(columns), width, width),
    ):
        message.layout.dim.append(dimension := blank_message("std_msgs/MultiArrayDimension"))
        dimension.label, dimension.size, dimension.stride = label, size, stride
    message.layout.data_offset, message.data = 2, np.zeros(2 + robots * width)
    return _serialized(message, ROWS)[: -message.data.nbytes]


def _text(text: str) -> bytes:
    message = blank_message(STRING)
    message.data = text
    return _serialized(message, STRING)


def _grid(known: OccupancyMap) -> bytes:
    message = blank_message(GRID)
    info, place, turn = message.info, message.info.origin.position, message.info.origin.orientation
    message.header.frame_id, message.data = "map", known.cells.astype(np.int8).ravel()
    (info.height, info.width), info.resolution = known.cells.shape, known.resolution
    place.x, place.y, yaw = known.origin
    turn.z, turn.w = np.sin(yaw / 2), np.cos(yaw / 2)
    return _serialized(message, GRID)


def _serialized(message: Any, kind: str) -> bytes:
    return bytes(standard_types().serialize_cdr(message, kind, little_endian=True))

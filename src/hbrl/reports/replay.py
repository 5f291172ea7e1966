"""Put a bag's observations to the arbiter's own `Decider`, and compare with what was decided."""

import json
from collections import Counter, deque
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.core.errors import InputError
from hbrl.reports.bags.cdr import Rows, text_of
from hbrl.reports.bags.recording import behaviors_in
from hbrl.reports.bags.run_bag import Batch, RunBag
from hbrl.reports.trust import resolve_recorded
from hbrl.reports.views import view_of
from hbrl.runs.families import family_of, read_policy, start_training
from hbrl.runs.online import Online
from hbrl.runs.topics import DECISIONS, OBSERVATIONS, POLICY, SETTINGS

PATIENCE = 5000
"""How many later decisions may be read before what an earlier one needs counts as lost."""
TEAM_KEYS = ("robots", "ticks")
"""The constants that stay the bag's, whatever another policy was learned with."""


class Choice(NamedTuple):
    """What was decided for one robot."""

    controller: str
    command: tuple[float, ...]


@dataclass
class Stretch:
    """Ticks in a row, in which one robot's decision differs between the same two controllers."""

    episode: int
    first: int
    last: int
    robot: int
    seconds: float
    recorded: Choice
    """At the first tick, as is `replayed`."""
    replayed: Choice


@dataclass
class Outcome:
    """What a replay found. The counts are of ticks, each of which decides for the whole team."""

    compared: int = 0
    different: int = 0
    skipped: int = 0
    """The bag lacks their observations, or their version of the policy."""
    changes: Counter[tuple[str, str]] = field(default_factory=Counter)
    """Robots' ticks that differ, by the recorded and the replayed controller."""
    stretches: list[Stretch] = field(default_factory=list)
    """The first ones."""
    stretch_count: int = 0


def replay_bag(bag: RunBag, policy: Path | None, task: str | None, listed: int) -> Outcome:
    """Replay with the bag's own versions, and compare all columns; or with another policy.

    Args:
        bag: The run.
        policy: Another policy, of which only controllers and commands are compared.
        task: The task that the user named, in place of the bag's.
        listed: How many stretches to keep.
    """
    values, where = bag.settings(), f"{bag.path}: {bag.prefix}{SETTINGS}: "
    if not values:
        raise InputError(f"{where}was not recorded, and a replay needs it")
    if policy is not None:
        values, task = _frozen(values, policy, task)
    settings = resolve_recorded(values, where, task)
    replay = _Replay(bag, start_training(settings).online(), settings.task, policy is None, listed)
    for batch in bag.batches(rf"{OBSERVATIONS}|{DECISIONS}" + rf"|{POLICY}\w+" * (policy is None)):
        replay.take(batch)
        replay.advance(PATIENCE)
    replay.advance(0)
    if not replay.outcome.compared:
        raise InputError(
            f"{bag.path}: has no decision with its observations and its policy under {bag.prefix}"
        )
    return replay.outcome


def _frozen(values: dict[str, Any], path: Path, task: str | None) -> tuple[dict[str, Any], str]:
    """Return the settings of the same run with another policy and no learning, and their task."""
    policy = read_policy(path)
    task = task or policy.task
    recorded = values["constants"] if isinstance(values.get("constants"), dict) else {}
    family = family_of(task)
    known = family.constants(task).model_dump()
    constants = {key: recorded[key] for key in known if key in recorded} | policy.constants
    constants |= {key: recorded[key] for key in TEAM_KEYS if key in recorded and key in known}
    keys = family.trainings["none"].Settings.model_fields.keys() - {"pinned", "launch"}
    kept = {key: value for key, value in values.items() if key in keys}
    return kept | {"learn": "none", "constants": constants, "policy": policy.values()}, task


class _Decision(NamedTuple):
    moment: tuple[int, int]
    versions: list[int]
    time: int
    rows: Floats


class _Replay:
    """Holds decisions back until their observations and versions, on other topics, are read."""

    def __init__(self, bag: RunBag, online: Online, task: str, own: bool, listed: int) -> None:
        self._bag, self._online, self._own, self._listed = bag, online, own, listed
        self._decider, self._view = online.decider(), view_of(task)
        self._decisions: deque[_Decision] = deque()
        self._observations: deque[tuple[tuple[int, int], Floats]] = deque()
        self._parts: dict[str, dict[int, Any]] = {name: {} for name in online.learners if own}
        self._adopted: dict[str, int] = {}
        self._open: dict[int, Stretch] = {}
        self._names: tuple[list[str], list[str]] = [], behaviors_in(online.decision_fields)
        self._start: int | None = None
        self.outcome = Outcome()

    def take(self, batch: Batch) -> None:
        for learner, parts in self._parts.items():
            with self._bag.decoding(POLICY + learner):
                for offer in map(json.loads, map(text_of, batch.data.get(POLICY + learner, ()))):
                    parts.setdefault(int(offer["version"]), offer["part"])
        if rows := batch.rows.get(OBSERVATIONS):
            self._check(OBSERVATIONS, rows, list(self._online.observation_fields))
            moments = [(episode, tick) for episode, tick, *_ in rows.leading.tolist()]
            self._observations.extend(zip(moments, rows.values, strict=True))
        if rows := batch.rows.get(DECISIONS):
            fields = list(self._online.decision_fields)
            shared = None if self._own else 1 + len(self._online.command_fields)
            self._check(DECISIONS, rows._replace(columns=rows.columns[:shared]), fields[:shared])
            self._names = behaviors_in(rows.columns), self._names[1]
            times = batch.times[DECISIONS].tolist()
            self._start = times[0] if self._start is None else self._start
            self._decisions.extend(
                _Decision((episode, tick), versions, time - self._start, values)
                for (episode, tick, *versions), time, values in zip(
                    rows.leading.tolist(), times, rows.values, strict=True
                )
                if tick != self._online.ticks  # the command to stand still is no policy's
            )

    def advance(self, patience: int) -> None:
        while self._decisions:
            decision = self._decisions[0]
            while self._observations and self._observations[0][0] < decision.moment:
                self._observations.popleft()
            observed = self._observations and self._observations[0][0] == decision.moment
            if observed and self._adopt(decision.versions):
                self._compare(decision, self._observations[0][1])
            elif len(self._decisions) > patience:
                self.outcome.skipped += 1
            else:
                return
            self._decisions.popleft()

    def _check(self, topic: str, rows: Rows, fields: list[str]) -> None:
        recorded, wanted = (rows.values.shape[1], rows.columns), (self._online.robots, fields)
        if recorded != wanted:
            words = [f"{count} of ({', '.join(names):.200})" for count, names in (recorded, wanted)]
            raise InputError(
                f"{self._bag.path}: {self._bag.prefix}{topic}: has {words[0]}, where the task has"
                f" {words[1]}"
            )

    def _adopt(self, versions: list[int]) -> bool:
        """Bring the decider to these versions, and tell whether the bag has given them all."""
        for (learner, parts), version in zip(self._parts.items(), versions, strict=False):
            if version != self._adopted.get(learner):
                if version not in parts:
                    return False
                with self._bag.decoding(POLICY + learner):
                    self._decider.adopt(learner, parts[version])
                parts.pop(self._adopted.get(learner, -1), None)
                self._adopted[learner] = version
        return True

    def _compare(self, decision: _Decision, observations: Floats) -> None:
        if not 0 <= decision.moment[1] < self._online.ticks:
            raise InputError(f"{self._bag.path}: tick {decision.moment[1]} is in no episode")
        replayed = self._decider.decide(*decision.moment, observations)
        self.outcome.compared += 1
        if replayed.tobytes() == decision.rows.tobytes():
            return
        different = False
        for robot, rows in enumerate(zip(decision.rows, replayed, strict=True)):
            was, now = map(self._choice, self._names, rows)
            numbers = rows if self._own else (was.command, now.command)
            if was.controller != now.controller or not _same(*numbers):
                self._note(decision, robot, was, now)
                different = True
        self.outcome.different += different

    def _choice(self, names: list[str], row: Floats) -> Choice:
        number, *command = row[: 1 + len(self._online.command_fields)].tolist()
        return Choice(self._view.name_of(int(number), names), tuple(command))

    def _note(self, decision: _Decision, robot: int, was: Choice, now: Choice) -> None:
        (episode, tick), pair = decision.moment, (was.controller, now.controller)
        self.outcome.changes[pair] += 1
        last = self._open.get(robot)
        if (
            last
            and (last.episode, last.last + 1) == decision.moment
            and (last.recorded.controller, last.replayed.controller) == pair
        ):
            last.last = tick
            return
        self._open[robot] = Stretch(episode, tick, tick, robot, decision.time / 1e9, was, now)
        self.outcome.stretch_count += 1
        if len(self.outcome.stretches) < self._listed:
            self.outcome.stretches.append(self._open[robot])


def _same(first: Any, second: Any) -> bool:
    return all(a == b or (np.isnan(a) and np.isnan(b)) for a, b in zip(first, second, strict=True))

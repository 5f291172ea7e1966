"""Put a bag's observations to the arbiter's own `Decider`, and compare with what was decided."""

import json
from collections import Counter, deque
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hbrl.bags.messages import Rows, text_of
from hbrl.bags.topics import DECISIONS, LOADED, OBSERVATIONS, POLICY, SETTINGS
from hbrl.core.arrays import Floats
from hbrl.core.errors import InputError
from hbrl.reports.recording import behaviors_in
from hbrl.reports.run_bag import Batch, RunBag
from hbrl.reports.ticks import name_of
from hbrl.reports.trust import resolve_recorded
from hbrl.runs.families import family_of, read_policy, start_method
from hbrl.runs.online import PolicyUpdate, RobotOnline

LAG = 2000
"""How many later decisions are read before one is replayed, so that all that it needs is in."""
TEAM_KEYS = ("robots", "ticks")
"""The constants that stay the bag's, whatever another policy was learned with."""
_COUNTS = ("version", "episode", "tick")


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
    if not isinstance(online := start_method(settings).online(), RobotOnline):
        raise InputError(
            f"{bag.path}: a {settings.task} decides as messages come, and has no replay"
        )
    replay = _Replay(bag, online, policy is None, listed)
    for batch in bag.batches(rf"{OBSERVATIONS}|{DECISIONS}" + rf"|{POLICY}\w+" * (policy is None)):
        replay.take(batch)
        replay.advance(LAG)
    replay.advance(0)
    if not replay.outcome.compared:
        raise InputError(
            f"{bag.path}: has no decision with its observations and its policy under {bag.prefix}"
        )
    return replay.outcome


def _frozen(values: dict[str, Any], path: Path, task: str | None) -> tuple[dict[str, Any], str]:
    """Return the settings of the same run as it would start from another policy, and their task."""
    policy = read_policy(path)
    task = task or policy.task
    recorded = values["constants"] if isinstance(values.get("constants"), dict) else {}
    known = family_of(task).constants(task).model_dump()
    constants = {key: recorded[key] for key in known if key in recorded} | policy.constants
    constants |= {key: recorded[key] for key in TEAM_KEYS if key in recorded and key in known}
    changes = {"constants": constants, "policy": policy.values()}
    return {key: value for key, value in values.items() if key != "pinned"} | changes, task


class _Decision(NamedTuple):
    moment: tuple[int, int]
    versions: list[int]
    time: int
    rows: Floats


class _Replay:
    """Holds decisions back until their observations and versions, on other topics, are read."""

    def __init__(self, bag: RunBag, online: RobotOnline, own: bool, listed: int) -> None:
        self._bag, self._online, self._own, self._listed = bag, online, own, listed
        self._decider = online.decider()
        self._decisions: deque[_Decision] = deque()
        self._observations: deque[tuple[tuple[int, int], Floats]] = deque()
        self._parts: dict[str, dict[int, Any]] = {name: {} for name in online.learners if own}
        self._loads: deque[PolicyUpdate] = deque()
        self._adopted: dict[str, int] = {}
        self._open: dict[int, Stretch] = {}
        self._names = [list(online.controllers)] * 2
        """As recorded, and as replayed."""
        self._start: int | None = None
        self.outcome = Outcome()

    def take(self, batch: Batch) -> None:
        for learner, parts in self._parts.items():
            for update in self._updates(learner, batch):
                parts.setdefault(update.version, update.part)
        self._loads += self._updates(LOADED, batch)
        if rows := batch.rows.get(OBSERVATIONS):
            self._check(OBSERVATIONS, rows, list(self._online.observation_fields))
            moments = [(episode, tick) for episode, tick, *_ in rows.leading.tolist()]
            self._observations.extend(zip(moments, rows.values, strict=True))
        if rows := batch.rows.get(DECISIONS):
            fields = list(self._online.decision_fields)
            shared = None if self._own else 1 + len(self._online.command_fields)
            self._check(DECISIONS, rows._replace(columns=rows.columns[:shared]), fields[:shared])
            self._names[0] = behaviors_in(rows.columns) or self._names[0]
            times = batch.times[DECISIONS].tolist()
            self._start = times[0] if self._start is None else self._start
            self._decisions.extend(
                _Decision((episode, tick), versions, time - self._start, values)
                for (episode, tick, *versions), time, values in zip(
                    rows.leading.tolist(), times, rows.values, strict=True
                )
                if tick != self._online.ticks  # the command to stand still is no policy's
            )

    def advance(self, lag: int) -> None:
        while len(self._decisions) > lag:
            decision, observations = self._decisions.popleft(), self._observations
            while observations and observations[0][0] < decision.moment:
                observations.popleft()
            if self._adopt(decision) and observations and observations[0][0] == decision.moment:
                self._compare(decision, observations[0][1])
            else:
                self.outcome.skipped += 1

    def _updates(self, learner: str, batch: Batch) -> list[PolicyUpdate]:
        with self._bag.decoding(POLICY + learner):
            records = (json.loads(text_of(each)) for each in batch.data.get(POLICY + learner, ()))
            return [
                PolicyUpdate(**each | {key: int(each[key]) for key in _COUNTS}) for each in records
            ]

    def _check(self, topic: str, rows: Rows, fields: list[str]) -> None:
        recorded, wanted = (rows.values.shape[1], rows.columns), (self._online.robots, fields)
        if recorded != wanted:
            words = [f"{count} of ({', '.join(names):.200})" for count, names in (recorded, wanted)]
            raise InputError(
                f"{self._bag.path}: {self._bag.prefix}{topic}: has {words[0]}, where the task has"
                f" {words[1]}"
            )

    def _adopt(self, decision: _Decision) -> bool:
        """Bring the decider to a decision's policy, and tell whether the bag has all of it."""
        while self._loads and (self._loads[0].episode, self._loads[0].tick) <= decision.moment:
            self._hand_over(LOADED, self._loads.popleft().part)
            self._adopted.clear()
        whole = True
        for (learner, parts), version in zip(self._parts.items(), decision.versions, strict=False):
            if version < 0 or version == self._adopted.get(learner):
                continue
            if version not in parts:
                whole = False
                continue
            self._hand_over(learner, parts[version])
            self._adopted[learner] = version
            while (oldest := next(iter(parts))) < version:
                del parts[oldest]
        return whole

    def _hand_over(self, learner: str, part: Any) -> None:
        with self._bag.decoding(POLICY + learner):
            self._decider.adopt(learner, part)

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
        return Choice(name_of(int(number), names), tuple(command))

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

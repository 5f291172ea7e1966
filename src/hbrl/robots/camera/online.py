"""A life as the nodes play it: the rules of the twin's loops, a cycle at a time."""

from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.core.lanes import zeros
from hbrl.macro.child import reinforce
from hbrl.robots.camera.gazebo import TrailsWorld
from hbrl.robots.camera.learners import LEARNERS, AdultLearner, MacroLearner
from hbrl.robots.camera.life import ADULT, CHILD, Life, Period
from hbrl.robots.camera.motion import par_rate
from hbrl.robots.camera.policy_file import (
    LifeFile,
    in_control,
    macro_names,
    pack_state,
    unpack_state,
)
from hbrl.robots.camera.robot import CameraHardware
from hbrl.robots.camera.world import (
    CM,
    DECISION_FIELDS,
    OBSERVATION_FIELDS,
    FloorWorld,
    Place,
    Start,
    TwinFloor,
    Twist,
    decision_in,
    decision_row,
    inputs_in,
    place_in,
)
from hbrl.runs.online import Decider, Episode, RobotOnline, Transition
from hbrl.runs.policy_file import PolicyFile
from hbrl.runs.settings import Launch

FRAME_RATE = 15.0
"""Of the stand-in's camera, in frames a second."""


class MacroDecider(Decider):
    """Acts with the child's macro actions and the adult's weights, in cycles of `dt` seconds."""

    def __init__(self, life: Life, dt: float) -> None:
        self._life, self._schedule, self._dt = life, life.schedule, dt
        self._macro_actions, self._adult = life.macro_actions(), life.adult()
        self._children = [life.child(k) for k in range(life.floor.trails)]
        self._adopted: dict[str, str] = {}

    def adopt(self, learner: str, part: Mapping[str, Any]) -> None:
        """Take new macro actions, a new adult, or both. Most updates change nothing."""
        news = {key: text for key, text in part.items() if text != self._adopted.get(key)}
        self._adopted |= news
        if "macro_actions" in news:
            self._macro_actions = unpack_state(self._macro_actions, news["macro_actions"])
        if "kind" in news:
            self._adult = self._life.new_adult(news["kind"])
        if "weights" in news:
            self._adult.weights = unpack_state(self._adult.weights, news["weights"])

    def decide(self, episode: int, tick: int, observations: Floats) -> Floats:
        """Return the decision, whose controller is the macro action that acts."""
        period = self._schedule[episode]
        x, cycle = inputs_in(observations, len(self._children)), period.cycle + tick
        if period.stage == CHILD:
            child = self._children[period.trail]
            child.weights.actor[:] = self._macro_actions[period.trail]
            return decision_row(period.trail, child.act(x, cycle), self._dt)
        self._adult.weights.repertoire[:-1] = self._macro_actions
        decision = self._adult.act(x, cycle)
        return decision_row(decision.macro.item(), decision, self._dt)


class Targets:
    """Where the adult's target is. It follows from the seed and the robot's path."""

    def __init__(self, life: Life) -> None:
        self.twin = life.twin(Period(ADULT, 0, 0))

    def aim(self, trail: int, cycle: int) -> None:
        """Move the target to a trail, unless it is there."""
        if trail != self.twin.trail:
            self.twin.change_trail(trail, cycle)

    def reward(self, place: Place, cycle: int) -> float:
        """Return 1 if a robot there touches the target, which then moves, and otherwise 0."""
        self.twin.pose = place.pose()
        return float(self.twin.reward(cycle)[0])

    @property
    def position(self) -> tuple[float, float]:
        """The target's x and y, in m."""
        return self.twin.target.x.item() * CM, self.twin.target.y.item() * CM


class Judge:
    """Rewards each cycle for the observation that it began with, as the twin's loops do."""

    def __init__(self, life: Life) -> None:
        self._life = life
        self._genes = np.array(life.start.reinforcers, np.float32)[..., None]
        self.targets = Targets(life)
        self.last_speed = zeros(1)

    def __call__(self, transition: Transition) -> Floats:
        """Return the reward, shape (1,)."""
        period = self._life.schedule[transition.episode]
        cycle = period.cycle + transition.tick
        if period.stage == ADULT:
            self.targets.aim(period.trail, cycle)
            return np.array([self.targets.reward(place_in(transition.before), cycle)])
        x = inputs_in(transition.before, len(self._genes))
        reward = reinforce(self._genes[period.trail], x, self.last_speed if cycle else zeros(1))
        self.last_speed = decision_in(transition.decision).action.speed
        return reward.astype(float)


class TrailsOnline(RobotOnline):
    """The parts of a life.

    Args:
        life: The policy that it starts from, and its episodes.
        learners: The stages in which it learns.
        hardware: The robot's wiring.
        launch: Which world it is lived in.
    """

    robots = 1
    observation_fields = OBSERVATION_FIELDS
    command_fields = Twist._fields
    decision_fields = DECISION_FIELDS

    def __init__(
        self, life: Life, learners: tuple[str, ...], hardware: CameraHardware, launch: Launch
    ) -> None:
        self.life, self.learners, self.dt = life, learners, hardware.cycle
        self._hardware, self._launch = hardware, launch
        self.robot, self.constants = hardware.robot(life.constants), life.constants
        self.controllers = macro_names(life.floor.trails)
        self.ticks, self.episodes = life.schedule.ticks, life.schedule.episodes
        self._story = Story(life.floor.trails)

    def decider(self) -> MacroDecider:
        """Make the arbiter's part."""
        return MacroDecider(self.life, self.dt)

    def judge(self) -> Judge:
        """Make the critic's part."""
        return Judge(self.life)

    def scorer(self) -> Callable[[Transition], float]:
        """Score an adult's rate of targets, as a share of par."""
        judge = self.judge()

        def score(transition: Transition) -> float:
            period = self.life.schedule[transition.episode]
            par = par_rate(self.life.floor.lengths[period.trail])
            return (
                float(judge(transition)[0]) / (par * self.ticks) if period.stage == ADULT else 0.0
            )

        return score

    def world(self) -> FloorWorld:
        """Start the twin or Gazebo."""
        if self._launch.backend == "twin":
            return TwinFloor(self.constants)
        return TrailsWorld(self.life.floor, gui=self._launch.gui)

    def start(self, number: int) -> Start:
        """Put the robot at a stage's start. A window follows the target as the critic does."""
        period = self.life.schedule[number]
        cycles = count(period.cycle)

        def target(place: Place) -> tuple[float, float]:
            self._shown.aim(period.trail, cycle := next(cycles))
            self._shown.reward(place, cycle)
            return self._shown.position

        place = None if period.cycle else Place.of(self.life.twin(period).pose)
        return Start(place, target if self._launch.gui and period.stage == ADULT else None)

    def stand_in(self, dt: float | None) -> FloorWorld:
        """Start Gazebo. The odometry starts at zero, if the settings say where that is."""
        world = TrailsWorld(self.life.floor, dt=dt or 1 / FRAME_RATE, gui=self._launch.gui)
        start = self._hardware.start
        world.origin = Place(*start).inverse() if start else None
        world.reset(Start(Place(*(start or (0.5, 0.5, 0.0)))))
        return world

    @cached_property
    def _shown(self) -> Targets:
        return Targets(self.life)

    def learner(self, name: str) -> MacroLearner:
        """Make one learner's part."""
        return LEARNERS[name](self.life)

    def metrics(self, episode: Episode) -> dict[str, Any]:
        """Make an episode's row. `performance` is the rate of targets, as a share of par."""
        period, floor = self.life.schedule[episode.number], self.life.floor
        reward, grown = float(episode.rewards.mean()), period.stage == ADULT
        row = {
            "cycle": (episode.number + 1) * self.ticks,
            "stage": period.stage,
            "trail": floor.names[1 + period.trail],
            "reward": reward,
            "performance": reward / par_rate(floor.lengths[period.trail]) if grown else 0.0,
        }
        row |= {name: episode.control.get(name, 0) / self.ticks for name in self.controllers}
        self._story.add(row)
        return row

    def story(self) -> str:
        """Tell which macro action had control, and how well it did, as the targets moved."""
        return self._story.text()

    def whole(self, policy: PolicyFile | None) -> Mapping[str, Any]:
        """Return a policy's macro actions and adult, or those that the run starts with."""
        life = self.life if policy is None else self.life.under(LifeFile.read(policy.values()))
        return AdultLearner(life).part() | {"macro_actions": pack_state(life.macro_actions())}

    def policy(self, states: Mapping[str, dict[str, Any]]) -> LifeFile:
        """Return the starting policy with all that has been learned since."""
        start, actors = self.life.start, self.life.macro_actions()
        learners = start.learners.model_dump()
        if CHILD in states:
            actors = unpack_state(actors, states[CHILD]["macro_actions"])
            learners[CHILD] = {"evaluators": states[CHILD]["evaluators"]}
        if ADULT in states and any(states[ADULT]["picks"]):
            learners[ADULT] = states[ADULT]
        # The shortest decimals that give the same float32.
        weights = actors[..., 0].astype(str).astype(float).tolist() if actors.any() else None
        return start.changed({"macro_actions": weights, "learners": learners})


MOST_LINES = 30


@dataclass
class _Span:
    about: tuple[str, str, int]
    """The stage, the trail, and the macro action that was picked most."""
    first: int
    last: int
    sums: Floats
    """Of the reward, the performance and each macro action's picks, over its episodes."""
    episodes: int


class Story:
    """Takes the rows of metrics.csv in order, and keeps the last `MOST_LINES` spans of them."""

    def __init__(self, trails: int) -> None:
        self._names = macro_names(trails)
        self._spans: deque[_Span] = deque(maxlen=MOST_LINES)

    def add(self, row: Mapping[str, Any]) -> None:
        """Take an episode's row."""
        picks = [row[name] for name in self._names]
        about = row["stage"], row["trail"], int(np.argmax(picks))
        sums = np.array([row["reward"], row["performance"], *picks])
        last = self._spans[-1] if self._spans else None
        if last and last.about == about:
            last.last, last.sums, last.episodes = row["cycle"], last.sums + sums, last.episodes + 1
        else:
            self._spans.append(_Span(about, last.last + 1 if last else 1, row["cycle"], sums, 1))

    def text(self) -> str:
        """Return the table, or nothing before the first episode has ended."""
        header = f"{'cycles':>15}  {'task':<22}{'result':<22}in control"
        return "\n".join([header, *map(_line, self._spans)]) if self._spans else ""


def _line(span: _Span) -> str:
    stage, trail, _ = span.about
    reward, performance, *picks = span.sums / span.episodes
    if stage == ADULT:
        task, result = f"targets on {trail}", f"{performance:.2f} of par"
    else:
        task, result = f"childhood for {trail}", f"{reward:.2f} reward a cycle"
    cycles = f"{span.first:,}-{span.last:,}"
    return f"{cycles:>15}  {task:<22}{result:<22}{in_control(picks)}".rstrip()

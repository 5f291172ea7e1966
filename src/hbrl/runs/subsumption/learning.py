"""Learning by episodes. The twin's training and the nodes get their learners from here."""

import math
import zlib
from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any, ClassVar

import numpy as np

from hbrl.core.errors import InputError, check_finite
from hbrl.core.experience import NOBODY, check_size
from hbrl.core.schema import Schema
from hbrl.core.verdict import closing_pairs
from hbrl.runs.conclusion import Conclusion
from hbrl.runs.families import parts_of
from hbrl.runs.policy_file import check_trained_for
from hbrl.runs.subsumption.best_so_far import BestSoFar
from hbrl.runs.subsumption.online import SubsumptionOnline
from hbrl.runs.subsumption.policy_file import SubsumptionFile
from hbrl.runs.subsumption.settings import LearningSettings, StructureSettings
from hbrl.runs.task_online import is_repeatable
from hbrl.runs.training import Map, Metrics, Training
from hbrl.runs.workers import Workers
from hbrl.subsumption.careful import CarefulLearner
from hbrl.subsumption.closing_test import ClosingTest
from hbrl.subsumption.learner import Learner, Trainer
from hbrl.subsumption.optimizer import Design, Optimizer, SearchSpace
from hbrl.subsumption.policy import Policy
from hbrl.subsumption.rounds import OptimizerLearner
from hbrl.subsumption.schedule import Schedule, Stage
from hbrl.subsumption.sequential_test import SequentialTest
from hbrl.subsumption.structure import SEARCHES
from hbrl.subsumption.structure.learner import StructureLearner
from hbrl.subsumption.structure.search import Problem
from hbrl.subsumption.trials import TrialRunner
from hbrl.subsumption.tuning.trust_region import TrustRegion
from hbrl.tasks import load_task
from hbrl.tasks.files import stem

MOST_ROWS = 10_000
"""A longer run of rounds has a row of metrics for only every nth episode, and each round's last."""


class Learning(Training):
    """Episodes of the policy that the user gave, or of the hand design. Subclasses add learners.

    A run has up to three stages: the learners of `make_learners` together, then an `optimizer`,
    and last a closing test of the result against the start.

    Attributes:
        start: The user's policy, or the hand design.
        learners: Those of the first stage.
        episodes: The first stage's length.
        repeatable: Whether each episode begins at a numbered start.
        nodes: The learners that the twin's trainer and the nodes drive.
    """

    Settings: ClassVar[type[LearningSettings]] = LearningSettings
    unit = "episode"

    def __init__(self, settings: Any) -> None:
        self.settings, self.steps = settings, settings.episodes
        self.task = task = load_task(settings.task).configured(settings.constants)
        check_size(task)
        self.repeatable = is_repeatable(task, settings)
        hand_design = {"task": settings.task, "structure": list(task.hand_design)}
        start = SubsumptionFile.read(settings.policy or hand_design)
        self.pinned = list(start.pinned_in(task) if settings.pinned is None else settings.pinned)
        task.indices(self.pinned, "pinned")
        below = [name for name in start.structure if name not in self.pinned]
        # A constant that this run declares anew outranks the policy's tuned value.
        declared = task.constants.model_dump()
        before = declared | start.constants
        tuned = {key: x for key, x in start.tuned.items() if before[key] == declared[key]}
        self.start = start.changed({"structure": self.pinned + below, "tuned": tuned}).policy(task)
        self._learns = parts_of(settings.learn) - {"none", "coevolution"}
        if settings.learn != "none" and not task.behaviors:
            raise InputError(
                f"learn: {stem(task.name)} has no behaviors; learn=reinforcers grows some"
            )
        if "constants" in self._learns and not task.tunables:
            raise InputError(
                f"learn: {stem(task.name)} has no constant to learn; declare one with hbrl.tunable"
            )
        testing = self._test_length()
        halved = "behaviors" in self._learns and "constants" in self._learns
        self.episodes = (self.steps - testing + halved) // (1 + halved)
        self.learners = self.make_learners()
        self._schedule: Schedule | None = None
        self._runner: tuple[Policy, TrialRunner] | None = None
        self.nodes = self._in_stages(testing)
        self._comparison: tuple[Policy, SequentialTest] | None = None
        if settings.candidate and settings.learn == "none":
            robot = task.wired(settings.wiring()) if settings.on_hardware else None
            candidate = self._candidate(robot.binding if robot else ())
            self.nodes = [test := SequentialTest(task, candidate, self.start, settings.seed)]
            self._comparison = candidate, test
        quick = task.compiles and "behaviors" not in self._learns
        first = None if settings.from_scratch else self.start
        self.best_so_far = BestSoFar(task, self.steps * bool(self._learns), first, quick=quick)
        self._kept = {} if settings.from_scratch else start.learners
        for learner in self.learners:
            try:
                if learner.name in self._kept:
                    learner.restore(self._kept[learner.name])
            except (ValueError, KeyError, TypeError, IndexError):
                raise InputError(f"policy: learners.{learner.name} is damaged; delete it") from None

    def make_learners(self) -> list[Learner]:
        """Return the learners, as they are before any experience."""
        return []

    def optimizer(self) -> tuple[type[Optimizer], Schema] | None:
        """Return the kind of optimizer that follows the learners, if one does, and its options."""
        return None

    def advance(self, step: int, spread: Map) -> Metrics:
        """Run one episode in the twin."""
        row = self.metrics(*self._trainer.run(step))
        self.best_so_far.note(step + 1, step + 1, self.best)
        return row

    def advance_many(self, step: int, spread: Map) -> list[Metrics]:
        """Run a whole round of episodes side by side, if the task and the learner allow that."""
        schedule = self._schedule
        if not (schedule and self.task.compiles and (trials := schedule.pending())):
            return super().advance_many(step, spread)
        if self._runner is None or self._runner[0] is not schedule.base:
            self._runner = schedule.base, TrialRunner(self.task, schedule.base, self.settings.seed)
        outcomes = self._runner[1](trials, spread.threads if isinstance(spread, Workers) else 1)
        for trial in np.flatnonzero(~np.isfinite(outcomes.reward))[:1]:
            check_finite({"reward": outcomes.reward[trial]}, f"episode {step + trial + 1}: ")
        last, every = len(trials.starts) - 1, math.ceil(self.steps / MOST_ROWS)
        self.best_so_far.note(step + 1, step + last, self.best)
        schedule.record(outcomes)
        self.best_so_far.note(step + last + 1, step + last + 1, self.best)
        kept = [*range(-(step + 1) % every, last, every), last]
        rows = (part[kept].tolist() for part in (trials.structures, *outcomes[:2]))
        return [
            {self.unit: step + trial + 1} | self._row(tuple(structure), reward, performance)
            for trial, structure, reward, performance in zip(kept, *rows, strict=True)
        ]

    def metrics(self, policy: Policy, reward: float, performance: float) -> Metrics:
        """Make an episode's row."""
        return self._row(tuple(policy.structure.tolist()), reward, performance)

    def best(self) -> Policy:
        """Return the best policy that the learners know."""
        policy = self.start
        for learner in self.nodes:
            policy = learner.best(policy)
        return policy

    def policy(self) -> SubsumptionFile:
        """Return the best policy as it is stored, with the state of the first stage's learners."""
        states = self._kept | {learner.name: learner.state() for learner in self.learners}
        untested = [behavior for learner in self.nodes for behavior in learner.untested()]
        return SubsumptionFile.of(self.task, self.best(), self.pinned, states, untested)

    def conclude(self) -> Conclusion:
        """Return the best policy, with the start and what the closing test has found so far."""
        if self._comparison:
            candidate, comparison = self._comparison
            files = (
                SubsumptionFile.of(self.task, x, self.pinned, {}) for x in (candidate, self.start)
            )
            return Conclusion(next(files), next(files), comparison.verdict(), self.steps)
        if self.settings.from_scratch or self.settings.learn == "none":
            return Conclusion(self.policy(), spent=self.steps, curve=self.best_so_far.table)
        start, verdict = SubsumptionFile.of(self.task, self.start, self.pinned, self._kept), None
        if self._schedule and self._test_length():
            test = self._schedule.learners[-1]
            verdict = (test if isinstance(test, ClosingTest) else self._test(self.start)).verdict()
        return Conclusion(self.policy(), start, verdict, self.steps, self.best_so_far.table)

    def state(self) -> dict[str, Any]:
        """Return each learner's state, and the best policies on the way."""
        states = {learner.name: learner.state() for learner in self.nodes}
        return states | {"best_so_far": self.best_so_far.state()}

    def restore(self, state: dict[str, Any]) -> None:
        """Restore each learner that `state` has a key for."""
        if "best_so_far" in state:
            self.best_so_far.restore(state["best_so_far"])
        for learner in self.nodes:
            if learner.name in state:
                learner.restore(state[learner.name])

    def online(self) -> SubsumptionOnline:
        """Return the same episodes, cut into the parts that ROS nodes play."""
        return SubsumptionOnline(self)

    @cached_property
    def _trainer(self) -> Trainer:
        return Trainer(self.task, self.start, self.nodes, self.settings.seed)

    def _row(self, structure: tuple[int, ...], reward: float, performance: float) -> Metrics:
        layers = self.task.names(each for each in structure if each != NOBODY)
        return {"reward": reward, "performance": performance, "structure": " > ".join(layers)}

    def _candidate(self, binding: Sequence[str]) -> Policy:
        """Return the candidate as it runs here: with its own numbers, under the pinned layers."""
        task, where = self.task, "candidate: "
        stored = SubsumptionFile.read(self.settings.candidate | {"task": task.name}, where)
        check_trained_for(stored.constants, task.constants.model_dump(), binding, where)
        own = {
            x.name: stored.constants[x.name] for x in task.tunables if x.name in stored.constants
        }
        below = [name for name in stored.structure if name not in self.pinned]
        changes = {"structure": self.pinned + below, "tuned": own | stored.tuned}
        return stored.changed(changes, where).policy(task, where)

    def _test_length(self) -> int:
        """Return the episodes of the closing test. A run with no start to defend has none."""
        given: int | None = self.settings.test_episodes
        if self.settings.from_scratch or not self._learns:
            return 0
        if given is not None and given >= self.steps:
            raise InputError(f"test_episodes: should be fewer than the {self.steps} episodes")
        return 2 * closing_pairs(self.steps) if given is None else given

    def _in_stages(self, testing: int) -> list[Learner]:
        """Return the first stage's learners if it is the only one, and else a schedule of all."""
        stages = [Stage(self.episodes, lambda _start: self.learners)] if self.learners else []
        if optimizer := self.optimizer():
            episodes = self.steps - testing - sum(stage.episodes for stage in stages)
            stages.append(Stage(episodes, partial(self._optimize, *optimizer, episodes)))
        elif not testing:
            return self.learners
        if testing:
            stages.append(Stage(testing, lambda result: [self._test(result)]))
        name = next(
            part for part in ("behaviors", "structure", "constants") if part in self._learns
        )
        self._schedule = Schedule(name, self.start, stages)
        return [self._schedule]

    def _optimize(
        self, kind: type[Optimizer], options: Schema, episodes: int, base: Policy
    ) -> list[Learner]:
        settings, pinned = self.settings, self.task.indices(self.pinned)
        reorder, tune = "structure" in self._learns, "constants" in self._learns
        structure, tuned = tuple(base.structure.tolist()), base.tuned.copy()
        if settings.from_scratch and reorder and not self.learners:
            structure = pinned
        for index, each in enumerate(self.task.tunables if tune else ()):
            given = each.value if settings.from_scratch else tuned[index]
            tuned[index] = min(max(given, each.low), each.high)
        space = SearchSpace(
            task=self.task,
            start=Design(structure, tuned),
            pinned=pinned,
            reorder=reorder,
            tune=tune,
            episodes=episodes,
            seed=settings.seed,
            repeatable=self.repeatable,
        )
        if issubclass(kind, TrustRegion):
            return [CarefulLearner(kind(space, options), base)]
        return [OptimizerLearner(kind(space, options), base)]

    def _test(self, result: Policy) -> ClosingTest:
        return ClosingTest(self.task, result, self.start, self._test_length())


class StructureLearning(Learning):
    """Learns which behavior outranks which."""

    Settings = StructureSettings

    def make_learners(self) -> list[Learner]:
        """Add the structure learner, which begins with the start unless it learns from scratch."""
        settings, pinned = self.settings, self.task.indices(self.pinned)
        initial = tuple(self.start.structure[len(pinned) :].tolist())
        problem = Problem(
            free=tuple(index for index in range(len(self.task.behaviors)) if index not in pinned),
            pinned=pinned,
            episodes=self.episodes,
            seed=settings.seed,
            initial=None if settings.from_scratch else initial,
            repeatable=self.repeatable,
            world=self._world(),
        )
        options = SEARCHES[settings.learner].Options.read(settings.options)
        return [*super().make_learners(), StructureLearner(settings.learner, problem, options)]

    def _world(self) -> int:
        """Digest all but the structure that an episode's reward depends on."""
        backend = self.settings.launch.backend if self.settings.launch else "twin"
        parts = [backend, self.task.constants.model_dump(), self.pinned, self.start.tables.tolist()]
        if self.start.tuned.tolist() != [each.value for each in self.task.tunables]:
            parts.append(self.start.tuned.tolist())
        return zlib.crc32(repr([self.task.name, *parts]).encode())

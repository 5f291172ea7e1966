"""A trails policy as it is stored: its reinforcers, and what one life has learned from them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Annotated, Any, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from hbrl.core.errors import InputError, unknown
from hbrl.core.lanes import WIDTH, zeros
from hbrl.core.packing import pack, unpack
from hbrl.core.schema import Real, Schema, Share
from hbrl.macro.adults import ADULTS
from hbrl.macro.mind import from_numbers, to_numbers
from hbrl.robots.camera.compiled_lives import Outcome, live
from hbrl.robots.camera.constants import TrailsConstants
from hbrl.robots.camera.motion import par_rate
from hbrl.robots.camera.reinforcers import hand_written
from hbrl.robots.camera.retina import AHEAD, as_grids, input_count
from hbrl.robots.camera.twin import Lives
from hbrl.runs.policy_file import PolicyFile, Scores
from hbrl.runs.training import Map

LIVES, MOST_LIVES = 100, 100_000
"""How many lives a score is taken over unless the user says, and at most."""


class TrailsFile(PolicyFile):
    """One reinforcer for each trail of the floor."""

    reinforcers: list[list[Annotated[Real, Field(ge=-1e6, le=1e6)]]]
    """Weight colours·(4·row + column) + colour belongs to that point of the retina."""

    @classmethod
    def of(cls, constants: TrailsConstants, genes: ArrayLike) -> Self:
        """Store genes with the fewest digits that give the same life."""
        rows = [[float(str(gene)) for gene in row] for row in np.asarray(genes, np.float32)]
        return cls(task="trails", reinforcers=rows, constants=constants.model_dump())

    def trails_constants(self, where: str = "") -> TrailsConstants:
        """Return its constants, with the paper's for those that it leaves out."""
        return TrailsConstants.read(self.constants, f"{where}constants.")

    def check(self, where: str) -> None:
        """Refuse reinforcers that do not fit the floor."""
        floor = self.trails_constants(where).load_floor()
        if len(self.reinforcers) != floor.trails:
            raise InputError(
                f"{where}reinforcers: should be {floor.trails}, one for each trail"
                f" ({', '.join(floor.names[1:])}), not {len(self.reinforcers)}"
            )
        for k, weights in enumerate(self.reinforcers):
            if len(weights) != input_count(floor.trails):
                raise InputError(
                    f"{where}reinforcers[{k}]: should have {input_count(floor.trails)} weights,"
                    f" one for each point and colour, not {len(weights)}"
                )

    def describe(self) -> str:
        """Lay each reinforcer's weights out as the robot sees the floor, a grid for each colour."""
        constants = self.trails_constants()
        names = constants.load_floor().names
        lines = [f"trails, on the floor {constants.floor}; ahead is up, and left is left:"]
        for k, grids in enumerate(as_grids(self.reinforcers)):
            lines += ["", f"Reinforcer {k + 1} likes {names[grids.sum((1, 2)).argmax()]} best"]
            lines.append(" " * 8 + "".join(f"{name:^26}" for name in names).rstrip())
            for ahead, row in zip(AHEAD[::-1], grids.swapaxes(0, 1), strict=True):
                cells = ("".join(f"{weight:+6.2f}" for weight in colour) for colour in row)
                lines.append(f"{ahead:5.0f} cm{'  '.join(cells)}")
        return "\n".join(lines)

    def lives(self, count: int, seed: int, spread: Map = map) -> Outcome:
        """Live lives that evolution has not seen."""
        return live(self.trails_constants(), seed, range(count), self.reinforcers, spread)

    def evaluate(
        self,
        episodes: int | None,
        seed: int,
        progress: Callable[[int, int], None] = lambda _done, _total: None,
    ) -> Scores:
        """Return each life's fitness, its mean `performance`, and the mean `reward` a cycle."""
        count = episodes or LIVES
        if count > MOST_LIVES:
            raise InputError(f"--episodes: {count:,} lives are past the limit of {MOST_LIVES:,}")

        def counting(work: Callable[[Any], Any], batches: Iterable[Any]) -> Iterator[Any]:
            for done, batch in enumerate(batches, 1):
                yield work(batch)
                progress(min(done * WIDTH, count), count)

        outcome = self.lives(count, seed, counting)
        pars = [par_rate(length) for length in self.trails_constants().load_floor().lengths]
        return {
            "episodes": count,
            "reward": float((outcome.scores * pars).mean()),
            "performance": float(outcome.fitness.mean()),
            "performance_std": float(outcome.fitness.std()),
            "median": float(np.median(outcome.fitness)),
            "percentile_10": float(np.percentile(outcome.fitness, 10)),
            "below_par": float((outcome.fitness < 1).mean()),
            "fitness": outcome.fitness.tolist(),
            "per_episode": {
                "reward": (outcome.scores * pars).mean(axis=1).tolist(),
                "performance": outcome.fitness.tolist(),
            },
        }

    def hand_design(self) -> Self:
        """Return reinforcers that were written by hand."""
        return self.of(self.trails_constants(), hand_written(len(self.reinforcers)))

    def scoring_episodes(self, spent: int | None) -> int:
        """Return how many lives score a run's result."""
        return LIVES

    def headline(self, scores: Scores) -> dict[str, float]:
        """Add the median fitness, and the share of lives below par."""
        return super().headline(scores) | {key: scores[key] for key in ("median", "below_par")}


T = TypeVar("T")


class LearnedChild(Schema):
    """What a child needs besides its macro actions."""

    evaluators: str
    """Packed, shape (reinforcers, inputs)."""


class LearnedAdult(Schema):
    """What an adult has learned."""

    kind: str
    weights: str
    """Packed, with zeros in place of the frozen macro actions."""
    picks: list[Share]
    """Each macro action's share of its last episode."""


class Learners(Schema):
    """The learners' state."""

    child: LearnedChild | None = None
    adult: LearnedAdult | None = None


class LifeFile(TrailsFile):
    """Reinforcers, and after a run also the macro actions and the adult that came of them."""

    macro_actions: list[list[list[Annotated[Real, Field(ge=-1e6, le=1e6)]]]] | None = None
    """For each reinforcer, the weights of the unit that turns and of the one that advances."""
    learners: Learners = Learners()

    def check(self, where: str) -> None:
        """Refuse anything learned that does not fit the floor."""
        super().check(where)
        trails, inputs = np.shape(self.reinforcers)
        if self.macro_actions is not None:
            lengths = [[len(unit) for unit in actor] for actor in self.macro_actions]
            if lengths != [[inputs, inputs]] * trails:
                raise InputError(
                    f"{where}macro_actions: should be {trails}, each 2 lists of {inputs} weights"
                )
        if (child := self.learners.child) is not None:
            _check(zeros(trails, inputs), child.evaluators, f"{where}learners.child")
        if (adult := self.learners.adult) is not None:
            if adult.kind not in ADULTS:
                raise InputError(
                    f"{where}learners.adult.kind: {unknown('adult', adult.kind, ADULTS)}"
                )
            lives = Lives(self.trails_constants().changed({"adult": adult.kind}), 0, [0])
            pupil, _ = lives.adulthood(zeros(trails, 2, inputs, 1))
            _check(pupil.weights, adult.weights, f"{where}learners.adult")

    def describe(self) -> str:
        """Add what has been learned to the reinforcers' weights."""
        lines = [super().describe()]
        if self.macro_actions is not None:
            lines += ["", "A macro action has been learned from each reinforcer."]
        if (adult := self.learners.adult) is not None:
            lines.append(f"The {adult.kind} adult last gave control to {in_control(adult.picks)}.")
        return "\n".join(lines)


def macro_names(trails: int) -> list[str]:
    """Name an adult's macro actions. The last starts blank."""
    return [*(f"macro_{k + 1}" for k in range(trails)), "spare"]


def in_control(picks: Sequence[float]) -> str:
    """Word the macro actions' shares of some cycles, the largest first."""
    ranked = sorted(zip(macro_names(len(picks) - 1), picks, strict=True), key=lambda x: -x[1])
    return ", ".join(f"{name} {share:.0%}" for name, share in ranked if share >= 0.005)


def pack_state(state: Any) -> str:
    """Write float32 weights, or any tuple of them, as short text."""
    return pack(np.array(to_numbers(state), np.float32))


def unpack_state(like: T, text: str) -> T:
    """Undo `pack_state`, given any state of the same types and shapes."""
    return from_numbers(like, unpack(text, np.array(to_numbers(like), np.float32)).tolist())


def _check(like: Any, text: str, where: str) -> None:
    try:
        whole = bool(np.isfinite(to_numbers(unpack_state(like, text))).all())
    except (ValueError, OverflowError):
        whole = False
    if not whole:
        raise InputError(f"{where}: is damaged, or is for another floor; delete it")

"""A trails policy as it is stored: its reinforcers, from which each life learns the rest."""

from collections.abc import Callable, Iterable, Iterator
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from hbrl.core.errors import InputError
from hbrl.core.lanes import WIDTH
from hbrl.core.schema import Real
from hbrl.runs.policy_file import PolicyFile, Scores
from hbrl.runs.training import Map
from hbrl.tasks.trails.constants import TrailsConstants
from hbrl.tasks.trails.hand_written import hand_written
from hbrl.tasks.trails.life import Outcome, live
from hbrl.tasks.trails.retina import AHEAD, as_grids, input_count
from hbrl.tasks.trails.target import par_rate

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
        simulator: Any = None,
        progress: Callable[[int, int], None] = lambda _done, _total: None,
    ) -> Scores:
        """Return each life's fitness, its mean `performance`, and the mean `reward` a cycle."""
        if simulator is not None:
            raise InputError("backend: whole lives are scored only in the twin")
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

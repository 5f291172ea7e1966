"""A trails policy with what one life has learned, so that another run or a robot can go on."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, TypeVar

import numpy as np
from pydantic import Field

from hbrl.core.errors import InputError, unknown
from hbrl.core.lanes import zeros
from hbrl.core.packing import pack, unpack
from hbrl.core.schema import Real, Schema, Share
from hbrl.macro.adults import ADULTS
from hbrl.macro.plain import from_numbers, to_numbers
from hbrl.runs.policy_file import Scores
from hbrl.runs.trails.policy_file import TrailsFile
from hbrl.tasks.trails.twin import Lives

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

    def evaluate(
        self,
        episodes: int | None,
        seed: int,
        simulator: Any = None,
        progress: Callable[[int, int], None] = lambda _done, _total: None,
    ) -> Scores:
        """Score whole lives in the twin, or short ones in a simulator."""
        if simulator is None:
            return super().evaluate(episodes, seed, progress=progress)
        from hbrl.runs.trails.trial import score_in  # which needs this module

        return score_in(simulator, self, episodes, seed, progress)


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

"""What each layer and each tuned number of a policy is worth, and what is wrong with it.

Every change runs from the same starts as the policy itself, so a difference is taken episode by
episode, and the luck of the starts cancels.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.core.columns import LANES
from hbrl.core.control_paths import path_names, paths_taken
from hbrl.core.errors import InputError, check_finite
from hbrl.core.experience import NO_ACTION
from hbrl.core.schema import NotNegative, Real, Schema, Share
from hbrl.core.task import Task
from hbrl.core.verdict import CONFIDENCE, Difference
from hbrl.runs.conclusion import Progress
from hbrl.runs.formats import FORMAT
from hbrl.runs.policy_file import PolicyFile
from hbrl.runs.subsumption.policy_file import SubsumptionFile
from hbrl.subsumption.analysis import changes as ways
from hbrl.subsumption.analysis.changes import Change, Kind
from hbrl.subsumption.analysis.findings import Finding, dead_layers, dithering_pairs
from hbrl.subsumption.analysis.tally import ControlTally
from hbrl.subsumption.evaluation import episode_runner, evaluate_each
from hbrl.subsumption.policy import Policy

EPISODES, PYTHON_EPISODES = 256, 20
"""How many episodes each change runs, unless the user says."""
WORTHWHILE = 0.01
"""The share of the reward that a change must gain to be a finding."""
FAULTS = {"drop": "harmful layer", "put back": "harmful number"}


class Layer(Schema):
    """The shares of all the ticks in which a layer proposed a command, and had control."""

    behavior: str
    """Or a path into a nested policy, of which only the control is known."""
    active: Share | None
    controls: Share


class Effect(Schema):
    """A mean difference from the policy as it is, and half the width of its interval."""

    difference: Real
    margin: NotNegative

    def __str__(self) -> str:
        if not (self.difference or self.margin):
            return "none"
        size = self.margin or abs(self.difference) / 10
        decimals = int(np.clip(1 - np.floor(np.log10(size)), 0, 6))
        return f"{self.difference:+,.{decimals}f} ± {self.margin:,.{decimals}f}"


class Tested(Schema):
    """A `Change`, and what it did to the reward and to each measure."""

    kind: Kind
    names: list[str]
    words: str
    effects: dict[str, Effect]


class Explanation(Schema):
    """What `hbrl explain --json` prints."""

    format: int = FORMAT
    task: str
    episodes: int
    seed: int
    scores: dict[str, Real]
    """The policy's mean reward, and then each of its measures."""
    layers: list[Layer]
    changes: list[Tested]
    findings: list[Finding]


def explain(
    stored: PolicyFile,
    episodes: int | None = None,
    seed: int = 0,
    progress: Progress = lambda _done, _total: None,
) -> Explanation:
    """Run a policy and each small change to it in the twin.

    Args:
        stored: A policy that has been checked against its task.
        episodes: How many each of them runs. None takes a fitting count.
        seed: Picks the starts, which are those of `hbrl evaluate`.
        progress: Is told how many of the changes are done.
    """
    if not isinstance(stored, SubsumptionFile) or not stored.structure:
        raise InputError(
            f"a {stored.task} policy with no structure has no layers to explain; try `hbrl show`"
        )
    task = stored.configured_task()
    policy, pinned = stored.policy(task), stored.pinned_in(task)
    numbers = range(episodes or (EPISODES if task.compiles else PYTHON_EPISODES))
    names = [each.name for each in task.behaviors]
    tally = ControlTally(names, path_names(task.behaviors), task.constants.dt)
    for number, experience, _ in episode_runner(task, seed)(policy, numbers):
        paths, active = paths_taken(task, experience), experience.choices != NO_ACTION
        tally.add(number, experience.controllers, paths, active)
    changes = [
        *ways.drops(task, policy),
        *ways.swaps(task, policy),
        *_best_move(task, [*ways.moves(task, policy, tally, len(pinned))], numbers, seed),
        *ways.resets(task, policy),
    ]
    policies = [policy, *(each.policy for each in changes)]
    own, *results = evaluate_each(task, policies, numbers, seed, progress)
    columns = ["reward", *task.measure_names]
    for words, rows in zip(["", *(f"{x.words}: " for x in changes)], [own, *results], strict=True):
        check_finite(dict(zip(columns, rows.mean(axis=0).tolist(), strict=True)), words)
    gaps = [dict(zip(columns, map(Difference.of, (x - own).T), strict=True)) for x in results]
    free = [x for x in zip(changes, gaps, strict=True) if not ways.touches(x[0], pinned)]
    return Explanation(
        task=stored.task,
        episodes=len(numbers),
        seed=seed,
        scores=dict(zip(columns, own.mean(axis=0).tolist(), strict=True)),
        layers=[*_layers(tally, policy)],
        changes=[
            Tested(kind=x.kind, names=x.names, words=x.words, effects=_effects(gap))
            for x, gap in zip(changes, gaps, strict=True)
        ],
        findings=[
            *_gains(task, free, own),
            *dead_layers(tally, policy.structure.tolist()),
            *dithering_pairs(tally),
        ],
    )


def _layers(tally: ControlTally, policy: Policy) -> Iterator[Layer]:
    active, controls, taken = (
        x / tally.ticks for x in (tally.active, tally.controlled, tally.taken)
    )
    for layer in policy.structure:
        yield Layer(behavior=tally.names[layer], active=active[layer], controls=controls[layer])
        for path in tally.inner_paths(layer):
            yield Layer(behavior=tally.paths[path], active=None, controls=taken[path])


def _effects(gap: dict[str, Difference]) -> dict[str, Effect]:
    return {name: Effect(difference=x.mean, margin=x.margin()) for name, x in gap.items()}


def _best_move(task: Task, moves: Sequence[Change], numbers: range, seed: int) -> list[Change]:
    """Pick the move that earns most on other starts than those which will score it."""
    if not moves:
        return []
    count = max(len(numbers) // 8, LANES if task.compiles else 2)
    others = range(len(numbers), len(numbers) + count)
    results = evaluate_each(task, [each.policy for each in moves], others, seed)
    return [moves[int(results[:, :, 0].mean(axis=1).argmax())]]


def _gains(
    task: Task, tested: Sequence[tuple[Change, dict[str, Difference]]], own: Floats
) -> Iterator[Finding]:
    """Find the changes that surely earn more, allowing for how many were tried (Bonferroni).

    Of the orders only the best is named, and a layer is harmful only if no order gains more.
    An order that does just what a drop does is taken for that drop.
    """
    sure = 1 - (1 - CONFIDENCE) / 2 / max(len(tested), 1)
    least = WORTHWHILE * abs(own[:, 0].mean())
    gains = [x for x in tested if x[1]["reward"].mean > max(x[1]["reward"].margin(sure), least)]
    dropped, reordered = [gap for change, gap in gains if change.kind == "drop"], False
    for change, gap in sorted(gains, key=lambda x: -x[1]["reward"].mean):
        hides = change.kind not in FAULTS and gap in dropped
        if hides or (reordered and change.kind != "put back"):
            continue
        reward, *costs = _effects(gap).items()
        text = f"To {change.words} gains {str(reward[1]).removeprefix('+')} of reward"
        risen = [f"{name} ({x})" for name, x in costs if x.difference > x.margin]
        text += f", but raises {' and '.join(risen)}." if risen else "."
        if change.kind not in FAULTS:
            reordered = True
            text += f" Try --set structure={','.join(task.names(change.policy.structure))}"
        kind = FAULTS.get(change.kind, "wrong order")
        yield Finding.read({"kind": kind, "names": change.names, "text": text})

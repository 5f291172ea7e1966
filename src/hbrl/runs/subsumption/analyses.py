"""The two analyses of a user's policy: from its file to results that are ready for JSON."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from hbrl.core.errors import InputError, check_finite, unknown
from hbrl.core.randomness import LEARNING, mix
from hbrl.runs.comparison import estimate
from hbrl.runs.families import read_policy
from hbrl.runs.folder import RunFolder
from hbrl.runs.resolving import Given, from_file, resolve
from hbrl.runs.settings import Settings
from hbrl.runs.subsumption.behaviors import BehaviorLearning
from hbrl.runs.subsumption.policy_file import SubsumptionFile
from hbrl.runs.training import Map
from hbrl.subsumption.analysis.control import control_probabilities, measure
from hbrl.subsumption.analysis.noise import ERRORS, Misled, margins, reach
from hbrl.subsumption.behaviors.learner import BehaviorLearner
from hbrl.subsumption.behaviors.selection import SELECTIONS
from hbrl.subsumption.evaluation import evaluate
from hbrl.subsumption.learner import Trainer
from hbrl.subsumption.policy import Policy, table_rows
from hbrl.tasks import TASKS

LEARNING_EPISODES, TEST_EPISODES = 50, 200


def read_layered(path: Path) -> SubsumptionFile:
    """Read a policy that has layers to analyse."""
    stored = read_policy(path)
    if not isinstance(stored, SubsumptionFile) or not stored.structure:
        raise InputError(f"{path}: has no structure of behaviors to analyse")
    return stored


def control_of(path: Path, selection: str, exploration: float, seed: int) -> dict[str, Any]:
    """Say how often each layer controls, by the formula and in the twin, while tables explore."""
    if selection not in SELECTIONS:
        raise InputError(f"--selection: {unknown('selection', selection, SELECTIONS)}")
    stored = read_layered(path)
    task = stored.configured_task()
    policy = stored.policy(task)
    if exploration:
        if not (stored.tables or stored.exceptions):
            raise InputError(f"{path}: has no tables, and only tables explore")
        if selection != "epsilon_greedy" and not _has_values(stored):
            raise InputError(f"{path}: has no learned values, which {selection} chooses by")
        memory = _learner(_knowing(stored, _settings([Given("policy", path)]))).memory
        ruled = ~policy.tables.any(axis=1)
        for row in np.flatnonzero(memory.counts):
            select = SELECTIONS[selection]
            select(policy.tables[row], memory.values[row], memory.counts[row], exploration)
        policy.tables[ruled] *= min(exploration, 1.0)  # the rest of such a row is its rule's
    found = measure(task, policy, TEST_EPISODES, seed)
    columns = found._asdict() | {"formula": control_probabilities(found.excited, found.no_action)}
    layers = [
        {"behavior": name} | {key: float(column[layer]) for key, column in columns.items()}
        for layer, name in enumerate(stored.structure)
    ]
    return {"task": task.name, "selection": selection, "exploration": exploration, "layers": layers}


def noise_of(
    path: Path | None, changes: Sequence[Given], sizes: Sequence[float], runs: int, spread: Map
) -> dict[str, Any]:
    """List a policy's margins, and learn its tables afresh under each kind and size of error.

    With no policy, the task is the first built-in one. Unless a policy has learned values, the
    margins are the first seed's.
    """
    given, stored = [Given("task", next(iter(TASKS)))], None
    if path is not None:
        stored = read_layered(path)
        blank = stored.changed({"learners": {}})
        given = [Given("policy", blank.values()), *_how_it_was_learned(RunFolder(path))]
    settings = _settings([*given, *changes])
    if stored is not None and _has_values(stored):
        known = _knowing(stored, settings)
    else:
        known = _learned(settings)
    gain = reach(settings.model_dump()["behaviors"]["discount"], known.task.constants.ticks)
    choices = _choices(known, gain)
    sizes = sorted(set(sizes)) or _sizes_around([each["safe_error"] for each in choices])
    seeds = [settings.changed({"seed": settings.seed + run}) for run in range(runs)]
    trials = list(spread(partial(_relearn, sizes), seeds))
    relearned = [
        {"kind": kind, "error": size}
        | {key: estimate(np.array([each[kind, size][key] for each in trials])) for key in scores}
        for (kind, size), scores in trials[0].items()
    ]
    head = {"task": settings.task, "runs": runs, "reach": gain}
    return head | {"choices": choices, "relearned": relearned}


def _settings(given: Sequence[Given]) -> Settings:
    # Learning by episodes has the same targets as by ticks, and lets an error come in between.
    fixed = {"learn": "behaviors", "behaviors.method": "values", "behaviors.update": "episode"}
    last = [Given(*each) for each in (fixed | {"from_scratch": True}).items()]
    return resolve([Given("episodes", LEARNING_EPISODES), *given, *last], in_twin=True)


def _has_values(stored: SubsumptionFile) -> bool:
    return "values" in stored.learners.get(BehaviorLearner.name, ())


def _knowing(stored: SubsumptionFile, settings: Settings) -> BehaviorLearning:
    """Return a training whose learner holds a policy's tables, and its values if it has any."""
    return BehaviorLearning(settings.changed({"policy": stored.values(), "from_scratch": False}))


def _how_it_was_learned(folder: RunFolder) -> list[Given]:
    given = from_file(folder.settings) if folder.settings.is_file() else []
    kept = [each for each in given if each.key in ("behaviors", "episodes", "seed")]
    return kept if any(each.key == "behaviors" for each in kept) else []


def _learner(training: BehaviorLearning) -> BehaviorLearner:
    return next(each for each in training.learners if isinstance(each, BehaviorLearner))


def _learned(settings: Settings, error: Any = lambda _experience: 0.0) -> BehaviorLearning:
    training = BehaviorLearning(settings)
    misled = Misled(_learner(training), error)
    trainer = Trainer(training.task, training.start, [misled], settings.seed)
    for episode in range(training.steps):
        trainer.run(episode)
    return training


def _best(training: BehaviorLearning) -> Policy:
    return _learner(training).best(training.start)


def _choices(training: BehaviorLearning, gain: float) -> list[dict[str, Any]]:
    """List each learned choice, the narrowest margin first."""
    found, chosen = margins(_learner(training).memory), _best(training).tables.argmax(axis=1)
    choices: list[dict[str, Any]] = [
        {"behavior": behavior.name, "state": state, "choice": behavior.table.choices[chosen[row]]}
        | {"margin": float(found[row]), "safe_error": float(found[row]) / (2.0 * gain)}
        for behavior, rows in zip(training.task.behaviors, table_rows(training.task), strict=True)
        if behavior.table
        for state, row in zip(behavior.table.states, rows, strict=True)
        if not np.isnan(found[row])
    ]
    return sorted(choices, key=lambda each: each["margin"])


def _sizes_around(safe: Sequence[float]) -> list[float]:
    """Return four powers of ten, which span the errors at which choices begin to change."""
    middle = round(np.log10(np.median([each for each in safe if each] or [1.0])))
    return [10.0**power for power in range(middle - 1, middle + 3)]


def _relearn(sizes: Sequence[float], settings: Settings) -> dict[Any, dict[str, float]]:
    """Learn on one seed from the true reward, and then under each error."""
    clean = _learned(settings)
    truth, rows = _best(clean), ~np.isnan(margins(_learner(clean).memory))

    def score(policy: Policy) -> dict[str, float]:
        changed = (policy.tables != truth.tables).any(axis=1)[rows].sum() / max(rows.sum(), 1)
        reward = evaluate(clean.task, policy, TEST_EPISODES, settings.seed).reward.mean()
        scores = {"changed": float(changed), "reward": float(reward)}
        check_finite(scores)
        return scores

    def under(kind: str, size: float) -> Policy:
        random = np.random.default_rng(mix(settings.seed, LEARNING))
        return _best(_learned(settings, lambda seen: size * ERRORS[kind](seen, truth, random)))

    trials = {(kind, size): score(under(kind, size)) for kind in ERRORS for size in sizes}
    return {("none", 0.0): score(truth)} | trials

"""Fill in a subject from its bag: the ticks, and whatever no run's folder has given."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hbrl.bags.topics import DECISIONS, SETTINGS
from hbrl.core.errors import HbrlError, InputError
from hbrl.reports.recording import Order, Recording
from hbrl.reports.run_bag import TEAM_TOPICS, RunBag
from hbrl.reports.subject import History, Recorded, Subject
from hbrl.reports.ticks import controller_names, line_up
from hbrl.reports.trust import is_built_in, resolve_recorded
from hbrl.runs.families import start_method
from hbrl.runs.yaml_file import to_text


class _Known(NamedTuple):
    """What a bag's rows leave unsaid."""

    length: int | None
    """Of an episode."""
    controllers: list[str]
    first: list[str] | None
    """The structure that the run began with."""
    policy: str = ""
    last: list[str] | None = None


def add_bag(
    subject: Subject, path: Path, namespace: str | None, wanted: Sequence[str] = ()
) -> None:
    """Read a bag into a subject, with the `wanted` observations or else the usual ones."""
    bag = RunBag(path, namespace)
    subject.recording = recording = Recording(bag, wanted)
    if not (recording.settings or recording.has(DECISIONS)):
        raise InputError(" ".join([f"{path}: holds no run under {bag.prefix}.", *bag.notes]))
    subject.settings = subject.settings or recording.settings
    subject.notes += bag.notes
    absent = [topic for topic in TEAM_TOPICS if not recording.has(topic)]
    if absent := absent + [SETTINGS] * (not recording.settings):
        subject.notes.append(f"The bag has no message on {', '.join(absent)}.")
    known = _from_task(subject, recording) or _from_settings(subject)
    if not subject.policy:
        subject.policy, subject.structure = known.policy, known.last
    if recording.has(DECISIONS):
        try:
            _add_ticks(subject, recording, known)
        except InputError as error:
            raise InputError(f"{path}: {bag.prefix}{error}") from None


def _from_task(subject: Subject, recording: Recording) -> _Known | None:
    """Ask a built-in task, which can also word the policy as the learners left it."""
    if not is_built_in(recording.settings.get("task")):
        return None
    try:
        online = start_method(resolve_recorded(recording.settings, "")).online()
        first, last = online.policy({}).values(), online.policy(recording.states)
        names, words = list(online.controllers), last.describe()
    except (HbrlError, ValueError, LookupError, TypeError) as error:
        subject.notes.append(f"The bag's task cannot be set up here, for its rules: {error}")
        return None
    return _Known(
        online.ticks, names, first.get("structure"), words, last.values().get("structure")
    )


def _from_settings(subject: Subject) -> _Known:
    length, first = subject.setting("constants", "ticks"), subject.setting("policy", "structure")
    return _Known(
        length if isinstance(length, int) else None, [], first if isinstance(first, list) else None
    )


def _add_ticks(subject: Subject, recording: Recording, known: _Known) -> None:
    names = controller_names(recording, recording.behaviors or known.controllers)
    # Unless it is learned, a run's last structure is also its first.
    fixed = known.first or (None if recording.structures else subject.structure)
    first = None if fixed is None else tuple(names.index(x) for x in fixed if x in names)
    ticks, orders = line_up(recording, first, known.length)
    if not len(ticks.seconds):
        return
    subject.bag = recorded = Recorded(recording, ticks, names, orders)
    if lost := int((np.diff(ticks.ticks) - 1)[np.diff(ticks.episodes) == 0].clip(0).sum()):
        subject.notes.append(f"{lost:,} decisions are missing between those recorded.")
    if recording.loaded:
        subject.notes.append("Learning was frozen, or a policy loaded, during the run: see Events.")
    if not (subject.histories or subject.evaluation):
        subject.histories = [*filter(None, [_history(recorded, known.length)])]
    if not subject.policy and (last := _named(names, orders[ticks.structures[-1]])):
        subject.policy = _policy_text(subject, recording, last)


def _policy_text(subject: Subject, recording: Recording, last: Sequence[str]) -> str:
    """Word the best policy that a learner has named, or else the last one that ran."""
    states = (each for each in recording.states.values() if isinstance(each, dict))
    which, policy = (
        "best that the learner knew",
        next((x["best"] for x in states if "best" in x), None),
    )
    if not isinstance(policy, dict):
        tuned = None if recording.states or recording.loaded else subject.setting("policy", "tuned")
        which, policy = "last one that ran", {"structure": list(last), "tuned": tuned}
    remark = f"# The {which}, top layer first. Its rules are in the task's code.\n"
    return remark + to_text({key: each for key, each in policy.items() if each})


def _named(names: list[str], order: Order | None) -> tuple[str, ...]:
    return tuple(names[each] for each in order or () if 0 <= each < len(names))


def _history(recorded: Recorded, length: int | None) -> History | None:
    """Make the metrics of the episodes that ran to their end.

    A lost reward counts as the mean of its episode's others.
    """
    recording, ticks = recorded.recording, recorded.ticks
    episodes, firsts, sizes = np.unique(ticks.episodes, return_index=True, return_counts=True)
    lasts, rewards = firsts + sizes - 1, ticks.rewards.mean(axis=1)
    known = np.add.reduceat(np.isfinite(rewards), firsts, dtype=np.int64)
    scored = np.array([recording.performance.get(each, np.nan) for each in episodes.tolist()])
    # A bag that was started late holds only the end of its first episode.
    whole = (known > 0) & ((episodes > episodes[0]) | (ticks.ticks[0] == 0))
    whole &= np.isfinite(scored) | (ticks.ticks[lasts] + 1 == length)
    if not whole.any():
        return None
    means = np.add.reduceat(np.nan_to_num(rewards), firsts)[whole] / known[whole]
    curves = {"reward": means * ((length or sizes[whole]) if recording.view.summed else 1)}
    if np.isfinite(scored[whole]).any():
        curves["performance"] = scored[whole]
    orders = [recorded.orders[each] for each in ticks.structures[firsts[whole]]]
    structures = [] if None in orders else [_named(recorded.names, each) for each in orders]
    return History("episode", episodes[whole] + 1.0, curves, structures)

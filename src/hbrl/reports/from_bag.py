"""Fill in a subject from its bag: the ticks, and whatever no run's folder has given."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from hbrl.core.errors import HbrlError, InputError
from hbrl.reports.bags.recording import Recording
from hbrl.reports.bags.run_bag import TEAM_TOPICS, RunBag
from hbrl.reports.subject import History, Recorded, Subject
from hbrl.reports.ticks import controller_names, line_up
from hbrl.reports.trust import resolve_recorded
from hbrl.runs.families import start_training
from hbrl.runs.topics import DECISIONS, SETTINGS
from hbrl.runs.yaml_file import to_text


def add_bag(subject: Subject, path: Path, namespace: str | None) -> None:
    """Read a bag into a subject."""
    bag = RunBag(path, namespace)
    recording = Recording(bag)
    if not (recording.settings or recording.has(DECISIONS)):
        raise InputError(" ".join([f"{path}: holds no run under {bag.prefix}.", *bag.notes]))
    subject.settings = subject.settings or recording.settings
    subject.notes += bag.notes
    absent = [topic for topic in TEAM_TOPICS if not recording.has(topic)]
    if absent := absent + [SETTINGS] * (not recording.settings):
        subject.notes.append(f"The bag has no message on {', '.join(absent)}.")
    if not subject.policy:
        _add_policy(subject, recording)
    if not recording.has(DECISIONS):
        return
    length = subject.setting("constants", "ticks")
    length = length if isinstance(length, int) else None
    fixed = None if recording.structures else subject.structure
    try:
        names, ticks = controller_names(recording), line_up(recording, fixed, length)
    except InputError as error:
        raise InputError(f"{path}: {bag.prefix}{error}") from None
    if len(ticks.seconds):
        layers = [names.index(name) for name in subject.structure or () if name in names]
        subject.bag = recorded = Recorded(recording, ticks, names, layers)
        subject.notes += _losses(recorded)
        subject.histories = subject.histories or [*filter(None, [_history(recorded, length)])]


def _add_policy(subject: Subject, recording: Recording) -> None:
    """Word the policy as the learners left it, or failing the task, list the last structure."""
    with suppress(HbrlError, ValueError, LookupError, TypeError):
        online = start_training(resolve_recorded(recording.settings, "")).online()
        policy = online.policy(recording.states)
        subject.policy, subject.structure = policy.describe(), policy.values().get("structure")
        return
    if recording.structures and recording.behaviors:
        subject.structure = _named(recording, recording.structures[max(recording.structures)])
    elif isinstance(given := subject.setting("policy", "structure"), list):
        subject.structure = given
    if subject.structure is not None:
        remark = "# The last one that ran, top layer first. Its rules are in the task's code.\n"
        subject.policy = remark + to_text({"structure": list(subject.structure)})


def _named(recording: Recording, structure: tuple[int, ...]) -> tuple[str, ...]:
    names = recording.behaviors
    return tuple(names[each] for each in structure if 0 <= each < len(names))


def _losses(recorded: Recorded) -> list[str]:
    ticks = recorded.ticks
    lost = int((np.diff(ticks.ticks) - 1)[np.diff(ticks.episodes) == 0].clip(0).sum())
    return [f"{lost:,} decisions are missing between those recorded."] if lost else []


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
    sums = np.add.reduceat(np.nan_to_num(rewards), firsts)[whole]
    curves = {"reward": sums * ((length or sizes[whole]) / known[whole])}
    if np.isfinite(scored[whole]).any():
        curves["performance"] = scored[whole]
    versions = ticks.versions[firsts[whole]].tolist() if recording.structures else []
    orders = [_named(recording, recording.structures.get(each, ())) for each in versions]
    return History("episode", episodes[whole] + 1.0, curves, orders)

"""A run's observations, decisions and rewards in full precision, with one entry for each tick."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from hbrl.bags.topics import DECISIONS, OBSERVATIONS, REWARD
from hbrl.core.arrays import Floats, Integers
from hbrl.core.errors import InputError
from hbrl.reports.recording import behaviors_in
from hbrl.reports.run_bag import TEAM_TOPICS, RunBag, moments
from hbrl.reports.views import view_of


class RunRows(NamedTuple):
    """Each array is indexed by decision and then by robot. What a lost message held is NaN."""

    seconds: Floats
    """From the first decision."""
    moments: Integers
    """See `moments`."""
    controllers: Integers
    commands: Floats
    observations: Floats
    rewards: Floats
    behaviors: list[str]
    command_fields: list[str]
    observation_fields: list[str]


def read_rows(bag: RunBag, task: str) -> RunRows:
    """Line up the team's topics on its decisions, of which each episode's last is to stand."""
    parts: defaultdict[str, list[tuple[Any, ...]]] = defaultdict(list)
    layouts: dict[str, tuple[list[str], int]] = {}
    for batch in bag.batches("|".join(TEAM_TOPICS)):
        for topic, (columns, leading, values) in batch.rows.items():
            with bag.decoding(topic):
                layout = columns, values.shape[1]
                if layouts.setdefault(topic, layout) != layout:
                    raise ValueError("its layout changes")
                kept: Any = slice(None)
                if topic == DECISIONS:
                    commands = view_of(task).commands_in(columns)
                    kept = [columns.index(x) for x in ("controller", *commands)]
                parts[topic].append((batch.times[topic], moments(leading), values[:, :, kept]))
    if DECISIONS not in parts:
        raise InputError(f"{bag.path}: has no message on {bag.prefix}{DECISIONS}")
    times, own, decided = map(np.concatenate, zip(*parts.pop(DECISIONS), strict=True))

    def at(topic: str, wanted: Integers, width: int) -> Floats:
        if topic not in parts:
            return np.full((*decided.shape[:2], width), np.nan)
        _, held, values = map(np.concatenate, zip(*parts.pop(topic), strict=True))
        if values.shape[1] != decided.shape[1]:
            raise InputError(f"{bag.path}: {topic}: has other robots than {DECISIONS} has")
        places = np.searchsorted(held, wanted).clip(max=len(held) - 1)
        found: Floats = values[places].astype(float, copy=False)
        found[held[places] != wanted] = np.nan
        return found

    return RunRows(
        seconds=np.maximum.accumulate(times - times[0]) / 1e9,
        moments=own,
        controllers=np.nan_to_num(decided[:, :, 0], nan=-1).clip(-1, 2**31).astype(np.int64),
        commands=decided[:, :, 1:],
        observations=at(OBSERVATIONS, own, 0),
        rewards=at(REWARD, own + 1, 1)[:, :, 0],
        behaviors=behaviors_in(layouts[DECISIONS][0]),
        command_fields=commands,
        observation_fields=layouts.get(OBSERVATIONS, ([], 0))[0],
    )

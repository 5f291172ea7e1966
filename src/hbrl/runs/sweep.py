"""Turn `--sweep key=a,b` into the settings to compare."""

from collections.abc import Sequence
from itertools import product
from math import prod
from typing import Any, NamedTuple
from urllib.parse import quote

from hbrl.core.errors import InputError
from hbrl.runs.resolving import Given, resolve
from hbrl.runs.settings import Settings
from hbrl.runs.yaml_file import parse

MAX_VARIANTS = 200
MAX_NAME = 200
"""The longest name of a variant, which must fit a folder's."""


class Variant(NamedTuple):
    """One combination of swept values, and the settings of its first run."""

    values: dict[str, Any]
    settings: Settings

    @property
    def name(self) -> str:
        """Its values in words, such as `learner=race,goal=2`. With no sweep it is empty."""
        return ",".join(f"{key}={_words(value)}" for key, value in self.values.items())

    @property
    def folder(self) -> str:
        """Its name, made safe to be one step of a path."""
        return quote(self.name, safe="=,+")


def variants(given: Sequence[Given], sweeps: Sequence[str]) -> list[Variant]:
    """Resolve every combination of the sweeps' values for the twin, or with no sweep just one."""
    axes: dict[str, list[Any]] = {}
    for key, values in map(_axis, sweeps):
        if key in axes:
            raise InputError(f"--sweep {key}: is swept twice")
        axes[key] = values
    if (count := prod(map(len, axes.values()))) > MAX_VARIANTS:
        raise InputError(f"--sweep: {count} variants are more than the limit of {MAX_VARIANTS}")
    found: dict[str, Variant] = {}
    for combination in product(*axes.values()):
        swept = dict(zip(axes, combination, strict=True))
        values = [*given, *(Given(*pair, "--sweep ") for pair in swept.items())]
        variant = Variant(swept, resolve(values, in_twin=True))
        if variant.folder in found:
            raise InputError(f"--sweep {variant.name}: is listed twice")
        for other in found.values():
            if other.settings == variant.settings:
                raise InputError(f"--sweep {variant.name}: is the same run as {other.name}")
        if len(variant.folder) > MAX_NAME:
            raise InputError(f"--sweep {variant.name:.60}: is too long to name a folder")
        found[variant.folder] = variant
    return list(found.values())


def _axis(text: str) -> tuple[str, list[Any]]:
    key, _, listed = (part.strip() for part in text.partition("="))
    if not (key and listed):
        raise InputError(f"--sweep {text}: should be key=value,value")
    if key == "seed":
        raise InputError("--sweep seed: every variant runs on the same seeds; use --runs")
    return key, parse(f"[{listed}]", f"--sweep {key}: ")


def _words(value: Any) -> str:
    if isinstance(value, list):
        return "+".join(map(_words, value))
    if value is None:
        return "null"
    return str(value).lower() if isinstance(value, bool) else str(value)

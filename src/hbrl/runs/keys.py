"""The keys of one kind of run, and the setting that each spelling of a key means."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from hbrl.core.errors import InputError, unknown
from hbrl.core.schema import Schema
from hbrl.runs.families import Family
from hbrl.runs.given import Given, Source
from hbrl.runs.settings import Settings


class UnknownKeyError(InputError):
    """A key that names no setting of the run, or none that it reads. It is kept as `key`."""

    key = ""

    @classmethod
    def of(cls, key: str, cause: str) -> "UnknownKeyError":
        """Refuse a key, as it was spelt."""
        error = cls(f"{key}: {cause}")
        error.key = key
        return error


class Keys(NamedTuple):
    """All the keys of one kind of run: those at the top level, and those of each section."""

    top: type[Settings]
    sections: Mapping[str, type[Schema]]

    @classmethod
    def of(
        cls, top: type[Settings], shared: Mapping[str, type[Schema]], given: Sequence[Given]
    ) -> "Keys":
        """Find a run's keys.

        Args:
            top: The schema of its settings.
            shared: The sections that depend on the task alone.
            given: Its values, of which `learner` picks the schema of `options`.
        """
        return cls(top, {**shared, **top.sections({each.key: each.value for each in given})})

    def matches(self, key: str) -> list[str]:
        """Return the full name, such as `constants.goal`, of each setting that a key may mean."""
        if key in self.top.model_fields:
            return [key]
        return [
            f"{name}.{field}"
            for name, section in self.sections.items()
            for field in section.model_fields
            if key in (field, f"{name}.{field}")
        ]

    def path(self, key: str) -> str:
        """Return the full name of the one setting that a key means, or refuse the key."""
        found = self.matches(key)
        if len(found) > 1:
            raise InputError(f"{key}: say which of {', '.join(found)}")
        if found:
            return found[0]
        section, _, inner = key.partition(".")
        if section in self.sections:
            cause = unknown("key", inner, self.sections[section].model_fields)
        else:
            names = (name for x in (self.top, *self.sections.values()) for name in x.model_fields)
            cause = unknown("key", key, dict.fromkeys(names))
        raise UnknownKeyError.of(key, cause)

    def opened(self, given: Iterable[Given]) -> Iterator[Given]:
        """Replace each whole section by its values, as `section.key`."""
        for each in given:
            if each.key not in self.sections:
                yield each
            elif isinstance(each.value, dict) and (each.value or each.source is not Source.TYPED):
                for inner, value in each.value.items():
                    yield each._replace(key=f"{each.key}.{inner}", value=value)
            elif each.value is not None or each.source is Source.TYPED:
                raise InputError(
                    f"{each.key}: should hold lines of 'key: value', not {each.value!r:.60}"
                )


def nested(placed: Sequence[tuple[str, Given]]) -> dict[str, Any]:
    """Put each value at the top level or in its section, by its full name."""
    values: dict[str, Any] = {}
    spellings: dict[tuple[str, str], str] = {}
    for path, each in placed:
        section, _, name = path.rpartition(".")
        (values.setdefault(section, {}) if section else values)[name] = each.value
        # In a file, unlike on the command line, a key that comes twice is a mistake.
        first = spellings.setdefault((each.where, path), each.key)
        if first != each.key and each.source is not Source.TYPED:
            raise InputError(f"{name}: is given twice, also as {path}")
    return values


def without_superseded(
    given: list[Given], family: Family, learn: str, shared: Mapping[str, type[Schema]]
) -> list[Given]:
    """Drop a file's options for its own way of learning, if another has been chosen since.

    Its `learner` goes with its `learn`. Else what a person wrote stays if the new way has such a
    key. What hbrl wrote is mostly the old way's defaults, so all of it goes.

    Args:
        given: All the values, in order.
        family: The task's ways of learning.
        learn: The way that was chosen last.
        shared: The sections that depend on the task alone.
    """
    new = family.trainings[learn].Settings
    for where in dict.fromkeys(each.where for each in given if each.source is not Source.TYPED):
        own = [x for x in given if x.where == where and x.source is not Source.TYPED]
        chosen = {each.key: each.value for each in given} | {"learn": learn}
        named = {each.key: each.value for each in own if each.key in ("learn", "learner")}
        named["learn"] = family.learn_named(named.get("learn", learn))
        if named["learn"] is None or named.items() <= chosen.items():
            continue
        before = Keys.of(family.trainings[named["learn"]].Settings, shared, own)
        stale = set() if named["learn"] == learn else {"learner"}
        if stale and own[0].source is Source.STORED:
            stale |= before.sections.keys() - shared.keys()
        given = [each for each in given if each.where != where or each.key not in stale]
        after = Keys.of(new, shared, given)
        if own[0].source is Source.STORED:
            stale = {x for x in before.sections if before.sections[x] is not after.sections.get(x)}
        given = [
            part
            for each in given
            if each.where != where or each.key not in stale
            for part in (before.opened([each]) if each.where == where else [each])
            if part.where != where or after.matches(part.key) or not before.matches(part.key)
        ]
    return given

"""What every kind of policy file has, and can do."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping
from typing import Any, ClassVar

import numpy as np

from hbrl.core.errors import InputError
from hbrl.core.schema import Schema
from hbrl.runs.formats import FORMAT, ending_in_format
from hbrl.runs.yaml_file import to_text

Scores = dict[str, Any]
"""Named results that are ready for JSON: the means `reward` and `performance`, and others. Under
`per_episode` are the lists that the means are of."""


class PolicyFile(Schema):
    """A controller as it is stored."""

    KIND: ClassVar[str] = "this kind of policy"
    """What a refusal calls it."""

    format: int = FORMAT
    task: str
    constants: dict[str, Any] = {}
    """The task's constants that it was learned with."""

    @abstractmethod
    def check(self, where: str) -> None:
        """Raise an `InputError` that starts with `where` if it does not fit its task."""

    def check_without_running(self, where: str) -> None:
        """Check it as far as can be done without running a user's file."""
        self.check(where)

    @abstractmethod
    def describe(self) -> str:
        """Put the controller into words that a person can read."""

    def describe_briefly(self) -> str:
        """Describe it in a few lines, as at the end of a run."""
        return self.describe()

    def evaluate(
        self,
        episodes: int | None,
        seed: int,
        progress: Callable[[int, int], None] = lambda _done, _total: None,
    ) -> Scores:
        """Score it, frozen, in the twin. None takes a fitting count of episodes."""
        raise InputError(f"task: {self.task} has no twin, and runs only beside a robot")

    def hand_design(self) -> "PolicyFile | None":
        """Return its task's hand design, with the same constants. None if there is no twin."""
        return None

    def scoring_episodes(self, spent: int | None) -> int:
        """Return how many episodes score the result of a run that took `spent`, if that is few."""
        return 100

    def headline(self, scores: Scores) -> dict[str, float]:
        """Pick, from what `evaluate` gave, the means that a run's summary keeps."""
        return {name: scores[name] for name in scores["per_episode"]}

    def values(self) -> dict[str, Any]:
        """Return the file's keys, without the empty ones."""
        return self.model_dump(exclude_defaults=True) | {"format": self.format}

    def text(self) -> str:
        """Return the file, with the controller first and the long parts after it."""
        values = self.values()
        order = sorted(values, key=lambda key: key in ("constants", "words", "learners"))
        body = to_text({key: values[key] for key in order if key != "format"})
        return ending_in_format(body)


def check_trained_for(
    trained: Mapping[str, Any], constants: Mapping[str, Any], keys: Iterable[str], where: str
) -> None:
    """Refuse a policy that was learned with other values of these constants.

    A typed policy names no constants, and was learned for none.
    """
    for key in keys:
        if key in trained and not np.array_equal(trained[key], constants[key]):
            raise InputError(
                f"{where}was trained with {key} {trained[key]}, and the robots have"
                f" {constants[key]}; train it with the robots' settings file"
            )

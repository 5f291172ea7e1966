"""What is refused before a policy reaches a real robot."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from hbrl.core.errors import InputError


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

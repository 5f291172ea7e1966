"""The kinds of adult, by the name that settings use."""

from collections.abc import Callable

from hbrl.core.lanes import Rows, Words
from hbrl.macro.adult import new_adult
from hbrl.macro.fast_adult import new_fast_adult
from hbrl.macro.mind import Pupil

ADULTS: dict[str, Callable[[Rows, Words, float], Pupil]] = {
    "paper": new_adult,
    "fast": new_fast_adult,
}
"""Each makes adults from (macro actions, a key for each life, a good reward in a cycle)."""

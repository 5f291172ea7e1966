import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from hbrl.core.experience import NOBODY, Experience
from hbrl.subsumption.structure.footprint import footprint, joined, pruned, repeats
from hbrl.subsumption.structure.search import Problem

COUNT = 5
# Each entry is a behavior's command at a tick, or 0 for NoAction.
logs = arrays(np.int64, (4, COUNT), elements=st.integers(0, 2), fill=st.nothing())
structures = st.lists(st.integers(0, COUNT - 1), unique=True).map(tuple)


def read(structure, log, pinned=()):
    log = np.array(log)[:, None]
    ticks, whole = np.zeros((len(log), 1)), np.zeros_like(log)
    experience = Experience(
        1.0 * log,
        whole,
        log.clip(0, 1),
        1.0 * log[..., None],
        whole[..., 0].copy(),
        1.0 * log,
        ticks,
        1.0 * log,
    )
    free = tuple(each for each in range(log.shape[2]) if each not in pinned)
    return footprint(structure, experience, Problem(free, pinned, 1, 0))


def commands(structure, log):
    return [next((tick[layer] for layer in structure if tick[layer]), 0) for tick in log]


def test_by_hand():
    # Behavior 0 only ever repeats 1, 1 overrules 2, and 3 is active where no layer is.
    log = [[5, 5, 0, 0], [0, 5, 7, 0], [0, 0, 0, 9]]
    seen = read((0, 1, 2), log)
    assert seen == {1: 0b0100, NOBODY: 0b1000}
    assert pruned((0, 1, 2), seen) == (1,)
    assert repeats((1, 0), seen)
    assert not repeats((2, 1), seen)
    assert not repeats((1, 3), seen)


def test_a_tick_of_a_pinned_layer_says_nothing():
    assert read((1,), [[4, 5, 6], [0, 5, 0]], pinned=(0,)) == {1: 0}


@given(structures, logs, logs)
def test_pruning_alters_no_command(structure, first, second):
    seen = joined(read(structure, first), read(structure, second))
    assert repeats(structure, seen)
    assert commands(pruned(structure, seen), [*first, *second]) == commands(
        structure, [*first, *second]
    )


@given(structures, structures, logs)
def test_a_structure_that_repeats_another_gives_its_commands(structure, extra, log):
    other = tuple(dict.fromkeys([*extra[:1], *structure, *extra]))
    if repeats(other, read(structure, log)):
        assert commands(other, log) == commands(structure, log)

from hypothesis import given
from hypothesis import strategies as st

from hbrl.subsumption.ranks import at_its_rank

STRUCTURES = st.lists(st.integers(0, 6), unique=True)


@given(st.integers(0, 6), STRUCTURES, STRUCTURES)
def test_a_layer_comes_back_above_all_that_it_outranked(behavior, structure, start):
    layers = at_its_rank(behavior, structure, start)
    assert [x for x in layers if x != behavior] == [x for x in structure if x != behavior]
    assert layers.count(behavior) == start.count(behavior)
    if behavior in start:
        assert not set(layers[: layers.index(behavior)]) & set(start[start.index(behavior) :])
    assert at_its_rank(behavior, start, start) == tuple(start)

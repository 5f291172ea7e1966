import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays

from hbrl.core.packing import pack, unpack


@given(arrays(np.float64, array_shapes(min_side=0)) | arrays(np.int64, array_shapes()))
def test_an_array_comes_back_bit_for_bit(array):
    back = unpack(pack(array), np.empty_like(array))
    assert (back.shape, back.tobytes()) == (array.shape, array.tobytes())


@pytest.mark.parametrize(
    "text", ["", "words!", "AAAA", pack(np.ones(2)), pack(np.ones(4)), pack(np.ones(3))[:-4]]
)
def test_other_text_is_refused(text):
    with pytest.raises(ValueError):  # noqa: PT011
        unpack(text, np.empty(3))

"""Lanes: one number for each life of a batch, so that a rule reads like scalar code.

A rule over lanes is ordinary NumPy code whose arrays keep the lives on their last axis. Called
from Python it takes a batch of any size, and a node gives it a batch of one. In a compiled loop
the same code runs on machine vectors of `WIDTH` lives (see `lanes_numba`).

Rules use only operations that IEEE 754 rounds exactly, in a fixed order, so a life comes out the
same to the last bit in both forms, in any batch and on any CPU. One thing differs: in Python,
`a += b` changes `a` for all that hold it, so write `a = a + b` unless `a` is an array's row.

A learning rule also takes plain numbers in place of lanes, for a twin that runs one life at a time.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

WIDTH = 16
"""Lives in a compiled batch: one AVX-512 register, or several narrower ones."""

Lanes: TypeAlias = NDArray[np.floating[Any]]
"""A float32 for each life, shape (lives,)."""

Words: TypeAlias = NDArray[np.integer[Any]]
"""A uint32 for each life, shape (lives,). Arithmetic wraps around."""

Rows: TypeAlias = NDArray[np.floating[Any]]
"""An array of lanes, shape (..., lives)."""


def zeros(*shape: int) -> Rows:
    """Return float32 zeros that start on a cache line, so that no vector straddles two."""
    size = int(np.prod(shape))
    spare = np.zeros(size + WIDTH, np.float32)
    start = -spare.ctypes.data % (4 * WIDTH) // 4
    return spare[start : start + size].reshape(shape)


def power_of_two(n: Lanes) -> Lanes:
    """Return 2ⁿ, for a whole n from −126 to 127."""
    power: Lanes = np.ldexp(np.float32(1.0), n.astype(np.int32))
    return power


def to_bits(x: Lanes) -> Words:
    """Read each float's 32 bits as a word."""
    return x.view(np.uint32)


def from_bits(bits: Words) -> Lanes:
    """Read each word's 32 bits as a float."""
    return bits.view(np.float32)


def look_up(table: NDArray[np.uint8], indices: NDArray[np.uint32]) -> None:
    """Replace each index, in an array of shape (rows, lives), with the table's entry there."""
    indices[:] = table[indices]


def dot(w: Rows, x: Rows) -> Lanes:
    """Return Σ w[i]·x[i] over a multiple of 4 rows, as four sums that a CPU can run at once.

    `np.sum` would choose its order, and so its rounding, by the size of the batch.
    """
    products = w * x
    a, b, c, d = np.add.accumulate(products.reshape(-1, 4, *products.shape[1:]))[-1]
    total: Lanes = (a + b) + (c + d)
    return total


def add_scaled(w: Rows, scale: Lanes, x: Rows) -> None:
    """Add scale·x[i] to each w[i]."""
    w += scale * x

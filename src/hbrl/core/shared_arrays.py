"""Large arrays that compiled code reads where they are.

`compiled` copies each array that a function reads into its machine code, which does not suit a map
of millions of cells. A shared array is linked like a C library's variable: the code holds only its
name, and so can still be cached.
"""

from collections.abc import Callable
from hashlib import sha256
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array
from numpy.typing import NDArray

from hbrl.core.compiling import compiled_as

_linked: dict[str, NDArray[Any]] = {}
"""By the names of their symbols. They live as long as the code that may read them."""


def shared(array: NDArray[Any]) -> Callable[[], NDArray[Any]]:
    """Make a function that returns this array, in Python and in compiled code. Never change it."""
    array = np.ascontiguousarray(array)
    name = f"hbrl_array_{sha256(array.data).hexdigest()[:32]}"
    llvm.add_symbol(name, _linked.setdefault(name, array).ctypes.data)
    kind, shape, strides, size = numba.typeof(array), array.shape, array.strides, array.itemsize

    def emit(context: Any, builder: Any, _signature: Any, _arguments: Any) -> Any:
        module, result = builder.module, context.make_array(kind)(context, builder)
        whole = ir.ArrayType(ir.IntType(8), strides[0] * shape[0])
        symbol = module.globals.get(name) or ir.GlobalVariable(module, whole, name)
        symbol.global_constant = True
        data = builder.bitcast(symbol, result.data.type)
        sizes, steps = ([cgutils.intp_t(x) for x in each] for each in (shape, strides))
        return populate_array(result, data, sizes, steps, cgutils.intp_t(size), None)._getvalue()

    @compiled_as(intrinsic(lambda _: (kind(), emit)))
    def get() -> NDArray[Any]:
        return array

    return get

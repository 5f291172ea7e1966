"""Compile a plain function, and all that it calls, into one cached piece of machine code.

numba's disk cache looks only at the file that holds the outermost function, and never hits on
closures over compiled functions. So each function reached is copied together with the values
that it reads, and named by a digest of both. An edit anywhere gives a new name.
"""

import dis
import hashlib
import inspect
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple, TypeVar, cast

import numba
import numpy as np
from numba.core.dispatcher import Dispatcher
from numba.core.extending import _Intrinsic

from hbrl.core.errors import InputError

F = TypeVar("F", bound=Callable[..., Any])

_LIBRARIES = sys.stdlib_module_names | {"numpy", "numba", "llvmlite", "scipy"}
_stand_ins: dict[Callable[..., Any], Any] = {}
_inlined: dict[str, Dispatcher] = {}
_entries: dict[str, Dispatcher] = {}


class _Frozen(NamedTuple):
    """A value as compiled code sees it, and a text that changes whenever it does."""

    value: Any
    digest: str


def compiled(function: F) -> F:
    """Return `function` as machine code, compiled at its first call or loaded from disk.

    It takes positional arguments only, and releases the GIL while it runs.
    """
    inner, digest = _freeze(function, ())
    if digest not in _entries:
        entry = FunctionType(_enter.__code__, {"__name__": __name__, "_target": inner})
        entry.__qualname__ = f"{function.__name__}_{digest}"
        _entries[digest] = numba.njit(cache=True, nogil=True, error_model="numpy")(entry)
    return cast(F, _entries[digest])


def compiled_as(stand_in: Any) -> Callable[[F], F]:
    """Have compiled code call `stand_in`, a numba intrinsic, where Python calls the function.

    Give a function that has a numba `overload` as its own stand-in, so that it is not copied.
    """

    def register(function: F) -> F:
        _stand_ins[function] = stand_in
        return function

    return register


_target: Any


def _enter(*arguments: Any) -> Any:
    return _target(*arguments)  # noqa: F821 - each copy of this function has its own


def _freeze(value: Any, callers: tuple[Any, ...], names: frozenset[str] = frozenset()) -> _Frozen:
    """Freeze one value that a function reads; `names` are the attributes that it may ask for."""
    if isinstance(value, Dispatcher):
        return _Frozen(value, _freeze(value.py_func, callers).digest)
    if isinstance(value, _Intrinsic):
        return _Frozen(value, _source_digest(value._defn))
    if isinstance(value, ModuleType) and not _is_library(value.__name__):
        return _freeze_module(value, callers, names)
    if isinstance(value, FunctionType) and value in _stand_ins:
        stand_in = _stand_ins[value]
        return _Frozen(stand_in, _source_digest(getattr(stand_in, "_defn", stand_in)))
    if isinstance(value, FunctionType) and not _is_library(value.__module__):
        return _freeze_function(value, callers)
    return _Frozen(value, _describe(value))


def _freeze_function(function: FunctionType, callers: tuple[Any, ...]) -> _Frozen:
    if function in callers:
        raise InputError(f"{function.__qualname__} calls itself, which cannot be compiled")
    callers = (*callers, function)
    codes = list(_nested(function.__code__))
    names = frozenset(name for code in codes for name in code.co_names)
    used = {
        step.argval: _freeze(function.__globals__[step.argval], callers, names)
        for code in codes
        for step in dis.get_instructions(code)
        if step.opname == "LOAD_GLOBAL" and step.argval in function.__globals__
    }
    cells = [_freeze(cell.cell_contents, callers, names) for cell in function.__closure__ or ()]
    parts = [*codes, function.__defaults__, *(each.digest for each in [*used.values(), *cells])]
    digest = _digest(function.__qualname__, *map(_describe, parts))
    if digest not in _inlined:
        scope = {name: each.value for name, each in used.items()} | {"__name__": __name__}
        closure = tuple(CellType(cell.value) for cell in cells)
        copy = FunctionType(function.__code__, scope, None, function.__defaults__, closure)
        copy.__qualname__ = f"{function.__name__}_{digest}"
        _inlined[digest] = numba.njit(
            forceinline=True, error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True
        )(copy)
    return _Frozen(_inlined[digest], digest)


def _freeze_module(module: ModuleType, callers: tuple[Any, ...], names: frozenset[str]) -> _Frozen:
    used = {
        name: _freeze(vars(module)[name], callers, names - {name})
        for name in sorted(names & vars(module).keys())
    }
    copy = ModuleType(module.__name__)
    vars(copy).update({name: each.value for name, each in used.items()})
    return _Frozen(copy, _digest(*(name + each.digest for name, each in used.items())))


def _describe(value: Any) -> str:
    """Put a constant into words that are the same in every process."""
    if isinstance(value, CodeType):
        arguments = value.co_varnames[: value.co_argcount]
        return _describe((value.co_code, value.co_names, arguments, value.co_consts))
    if isinstance(value, np.ndarray | np.generic):
        return f"{value.dtype}{value.shape}{hashlib.sha256(value.tobytes()).hexdigest()}"
    if isinstance(value, tuple):
        return f"{_describe(type(value))}({','.join(map(_describe, value))})"
    if isinstance(value, frozenset):
        return repr(sorted(map(_describe, value)))
    if isinstance(value, ModuleType):
        return value.__name__
    if callable(value) and hasattr(value, "__qualname__"):
        fields = getattr(value, "_fields", ()), getattr(value, "_field_defaults", ())
        members = getattr(value, "__members__", ())
        return f"{getattr(value, '__module__', '')}.{value.__qualname__}{fields}{members}"
    return repr(value)


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _is_library(module: str) -> bool:
    return module.partition(".")[0] in _LIBRARIES


def _source_digest(function: Callable[..., Any]) -> str:
    """Digest a function that writes machine code itself, by the whole file that holds it."""
    cells = [_describe(cell.cell_contents) for cell in function.__closure__ or ()]
    source = Path(inspect.getfile(function)).read_text(encoding="utf-8")
    return _digest(function.__qualname__, source, *cells)


def _digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:20]

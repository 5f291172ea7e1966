"""Compile a plain function, and all that it calls, into one cached piece of machine code.

numba's disk cache looks only at the file that holds the outermost function, and never hits on
closures over compiled functions. So each function reached is copied together with the values
that it reads, and named by a digest of both. An edit anywhere gives a new name.
"""

import dis
import inspect
from collections.abc import Callable
from functools import cache
from hashlib import sha256
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
from numba.core.ccallback import CFunc
from numba.core.dispatcher import Dispatcher
from numba.core.extending import _Intrinsic
from numba.np.ufunc.dufunc import DUFunc

from hbrl.core import machine_code
from hbrl.core.code_cache import digest
from hbrl.core.dependencies import nested_code
from hbrl.core.errors import InputError

F = TypeVar("F", bound=Callable[..., Any])

_LIBRARIES = {"builtins", "cmath", "functools", "heapq", "math", "operator", "random"} | {
    "llvmlite",
    "numba",
    "numpy",
    "scipy",
}
"""What numba compiles by itself. Any other module may be the user's, whatever its name."""
_EMITTER = object()
"""Stands among the callers of a function that writes machine code, and is not compiled itself."""

_stand_ins: dict[Callable[..., Any], Any] = {}
_parts: dict[str, Dispatcher] = {}
_entries: dict[str, Dispatcher] = {}
_classes: dict[str, type] = {}


class _Frozen(NamedTuple):
    """A value as compiled code sees it, and a text that changes whenever it does."""

    value: Any
    digest: str


def compiled(function: F) -> F:
    """Return `function` as machine code, compiled at its first call or loaded from disk.

    It keeps the globals as they are now, takes positional arguments only, and releases the GIL
    while it runs.
    """
    inner, name = _freeze(function, ())
    if name not in _entries:
        entry = FunctionType(_enter.__code__, {"__name__": __name__, "_target": inner})
        entry.__qualname__ = f"{function.__name__.strip('<>')}_{digest(name, _TOOLS)}"
        _entries[name] = machine_code.entry(entry)
    return cast(F, _entries[name])


def compiled_as(stand_in: Any) -> Callable[[F], F]:
    """Have compiled code call `stand_in`, an intrinsic or a plain function, in place of another.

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
    if isinstance(value, Dispatcher | DUFunc | CFunc):
        # What numba has already made of it may date from before an edit.
        return _freeze(inspect.unwrap(value), callers)
    if isinstance(value, _Intrinsic):
        return _Frozen(value, _emitter_digest(value._defn, callers))
    if isinstance(value, ModuleType) and not _is_library(value.__name__):
        return _freeze_module(value, callers, names)
    if isinstance(value, FunctionType) and value in _stand_ins:
        stand_in = _stand_ins[value]
        if isinstance(stand_in, FunctionType) and stand_in is not value:
            return _freeze(stand_in, callers)
        return _Frozen(stand_in, _emitter_digest(getattr(stand_in, "_defn", stand_in), callers))
    if isinstance(value, FunctionType) and not _is_library(value.__module__):
        return _freeze_function(value, callers)
    if isinstance(value, tuple):
        members = [_freeze(member, callers, names) for member in value]
        kind = _freeze(type(value), callers)
        copy = tuple.__new__(kind.value, [member.value for member in members])
        return _Frozen(copy, digest(kind.digest, *(each.digest for each in members)))
    if isinstance(value, type) and issubclass(value, tuple):
        # A module that is run twice makes its classes twice, and both share their functions' code.
        return _Frozen(_classes.setdefault(name := _describe(value), value), name)
    if isinstance(value, np.ndarray | np.void):
        # numba reads it at the first call, by when the original may have changed.
        return _Frozen(value.copy(), _describe(value))
    return _Frozen(value, _describe(value))


def _freeze_function(function: FunctionType, callers: tuple[Any, ...]) -> _Frozen:
    if function in callers and _EMITTER in callers:
        return _Frozen(function, function.__qualname__)
    if function in callers:
        raise InputError(f"{function.__qualname__} calls itself, which cannot be compiled")
    callers = (*callers, function)
    names, loaded = _names_in(function.__code__)
    scope = function.__globals__
    used = {name: _freeze(scope[name], callers, names) for name in loaded if name in scope}
    cells = [_freeze(cell.cell_contents, callers, names) for cell in function.__closure__ or ()]
    defaults = _freeze(function.__defaults__, callers, names)
    read = (each.digest for each in [*used.values(), *cells, defaults])
    own = function.__qualname__, _code_digest(function.__code__), *_raises_at(function)
    name = digest(*own, *used, *read, *["checked"] * _is_users(function))
    if _EMITTER in callers:
        return _Frozen(function, name)
    if name not in _parts:
        scope = {key: each.value for key, each in used.items()} | {"__name__": __name__}
        closure = tuple(CellType(cell.value) for cell in cells)
        copy = FunctionType(function.__code__, scope, None, defaults.value, closure)
        copy.__qualname__ = f"{function.__name__}_{name}"
        _parts[name] = machine_code.part(copy, check_bounds=_is_users(function))
    return _Frozen(_parts[name], name)


def _is_users(function: FunctionType) -> bool:
    return str(function.__module__).partition(".")[0] != "hbrl"


def _raises_at(function: FunctionType) -> list[str]:
    """Return where a user's function raises. Machine code keeps these places, for its errors."""
    if not _is_users(function):
        return []
    code = function.__code__
    steps = (step for each in nested_code(code) for step in dis.get_instructions(each))
    return [f"{code.co_filename}{x.positions}" for x in steps if x.opname == "RAISE_VARARGS"]


def _freeze_module(module: ModuleType, callers: tuple[Any, ...], names: frozenset[str]) -> _Frozen:
    used = {
        name: _freeze(vars(module)[name], callers, names - {name})
        for name in sorted(names & vars(module).keys())
    }
    copy = ModuleType(module.__name__)
    vars(copy).update({name: each.value for name, each in used.items()})
    return _Frozen(copy, digest(*(name + each.digest for name, each in used.items())))


def _emitter_digest(function: Any, callers: tuple[Any, ...]) -> str:
    """Digest a function that writes machine code: what it reaches, and what its file registers."""
    reached = _freeze_function(function, (*callers, _EMITTER))
    return digest(reached.digest, _source(inspect.getfile(function)))


def _describe(value: Any) -> str:
    """Put a constant into words that are the same in every process."""
    if isinstance(value, CodeType):
        arguments = value.co_varnames[: value.co_argcount]
        body = value.co_code, value.co_exceptiontable, value.co_names, value.co_consts
        return _describe((arguments, *body))
    if isinstance(value, np.ndarray | np.generic):
        return f"{value.dtype}{value.shape}{sha256(value.tobytes()).hexdigest()}"
    if isinstance(value, tuple):
        return f"({','.join(map(_describe, value))})"
    if isinstance(value, frozenset | set):
        return repr(sorted(map(_describe, value)))
    if isinstance(value, dict):
        return _describe(tuple(value.items()))
    if isinstance(value, ModuleType):
        return value.__name__
    if callable(value) and hasattr(value, "__qualname__"):
        fields = getattr(value, "_fields", ()), getattr(value, "_field_defaults", ())
        members = getattr(value, "__members__", ())
        return f"{getattr(value, '__module__', '')}.{value.__qualname__}{fields}{members}"
    return repr(value)


@cache
def _code_digest(code: CodeType) -> str:
    return digest(_describe(code))


@cache
def _names_in(code: CodeType) -> tuple[frozenset[str], tuple[str, ...]]:
    """Return every name in a function, and those of them that it loads as globals."""
    steps = (step for each in nested_code(code) for step in dis.get_instructions(each))
    loaded = dict.fromkeys(step.argval for step in steps if step.opname == "LOAD_GLOBAL")
    return frozenset(name for each in nested_code(code) for name in each.co_names), tuple(loaded)


def _is_library(module: str | None) -> bool:
    return str(module).partition(".")[0] in _LIBRARIES


@cache
def _source(path: str) -> str:
    return digest(Path(path).read_text(encoding="utf-8"))


_TOOLS = digest(np.__version__, _source(machine_code.__file__))

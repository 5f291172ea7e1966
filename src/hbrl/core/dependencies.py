"""Find out which of a task's constants a behavior reads, from its code and without calling it."""

import dis
import inspect
import sys
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, partial
from itertools import pairwise
from types import CodeType, FunctionType, MethodType, ModuleType

from hbrl.core.behavior import Behavior
from hbrl.core.schema import Schema

_LIBRARIES = sys.stdlib_module_names | {"numba", "numpy", "pydantic", "scipy"}
"""Packages whose code is not searched, since it knows nothing of a task's constants."""


def constants_read(
    behavior: Behavior, constants: Schema | Iterable[str], tabled: bool = False
) -> list[str]:
    """Return the names of the constants that a behavior reads, in the order of its code.

    The search follows helpers, closures, modules and objects. A constant counts if it is read as
    `c.name` or is named by a string, as in `c["name"]`. In doubt it is counted, but a name that
    is put together while the rule runs cannot be seen.

    Args:
        behavior: The behavior to look at.
        constants: The task's constants, or just their names.
        tabled: Whether the behavior follows its table, whose states and actions are then
            searched in place of its rule.
    """
    names = set(type(constants).model_fields if isinstance(constants, Schema) else constants)
    table = behavior.table if tabled else None
    rules = (table.state, *table.actions.values()) if table else (behavior.rule,)
    if behavior.nested:  # Its layers have constants of their own.
        rules = tuple(behavior.nested.functions)
    found = (
        name
        for rule in rules
        for code in _code_reached(rule, (), {})
        for name in _names_read(code, names, _observation_name(rule))
    )
    held = [behavior.hold] if isinstance(behavior.hold, str) and not table else []
    return list(dict.fromkeys([*found, *held]))


def _observation_name(rule: object) -> str | None:
    """Return what a rule calls its observation, which is what its helpers are likely to call it."""
    if isinstance(rule, FunctionType) and rule.__code__.co_argcount:
        first, *others = rule.__code__.co_varnames[: rule.__code__.co_argcount]
        return first if others else None
    return None


def _names_read(code: CodeType, constants: set[str], observation: str | None) -> list[str]:
    """Return the constants that one function reads itself.

    An observation may have a field of a constant's name. So the attributes of a variable do not
    count if it is the observation, or has another attribute that no constant has.
    """
    reads = _attributes_and_strings(code)
    others = {observation, *(owner for owner, name in reads if name not in constants)} - {None}
    return [name for owner, name in reads if name in constants and owner not in others]


@cache
def _attributes_and_strings(code: CodeType) -> list[tuple[str | None, str]]:
    """List them in order, each attribute of a variable with that variable's name."""
    reads: list[tuple[str | None, str]] = []
    steps = (step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG")
    for before, step in pairwise(steps):
        if step.opname == "LOAD_ATTR":
            is_variable = before.opname in ("LOAD_FAST", "LOAD_DEREF")
            reads.append((before.argval if is_variable else None, step.argval))
        elif step.opname == "LOAD_CONST" and isinstance(step.argval, str):
            reads.append((None, step.argval))
    return reads


def _code_reached(
    value: object, attributes: tuple[str, ...], seen: dict[object, object]
) -> Iterator[CodeType]:
    """Yield the code of every function that can be reached from a value.

    Args:
        value: A function, or anything that may hold one.
        attributes: The names that the code which uses the value may look up on it.
        seen: The values that have been searched, which are kept so that their ids stay unique.
    """
    key = id(value), () if isinstance(value, FunctionType) else attributes
    if key in seen or isinstance(value, str | bytes | int | float):
        return
    seen[key] = value
    if isinstance(value, FunctionType):
        if _in_library(value.__module__) and not hasattr(value, "__wrapped__"):
            return
        codes = list(nested_code(value.__code__))
        yield from codes
        attributes = tuple(dict.fromkeys(name for code in codes for name in code.co_names))
    for held in _held_by(value, attributes):
        yield from _code_reached(held, attributes, seen)


def _held_by(value: object, attributes: tuple[str, ...]) -> Iterable[object]:
    """Return what a function's code can name, or what a container or an object holds."""
    if isinstance(value, FunctionType):
        named = [value.__globals__[name] for name in attributes if name in value.__globals__]
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        return [*named, *cells, value.__defaults__, value.__kwdefaults__]
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, MethodType):
        own = value.__func__.__code__.co_names if hasattr(value.__func__, "__code__") else ()
        return [value.__func__, *_held_by(value.__self__, (*attributes, *own))]
    if isinstance(value, Mapping):
        return value.values()
    if isinstance(value, tuple | list):
        return value
    if hasattr(value, "__wrapped__"):  # such as a function that numba has compiled
        return [value.__wrapped__]
    kind = value if isinstance(value, type) else type(value)
    if _in_library(value.__name__ if isinstance(value, ModuleType) else kind.__module__):
        return []
    names, members = ["__call__", *attributes], []
    for name in names:  # it grows, since a method may call others
        members.append(member := inspect.getattr_static(value, name, None))
        if isinstance(member, FunctionType) and not isinstance(value, ModuleType):
            names += [each for each in member.__code__.co_names if each not in names]
    return members


def nested_code(code: CodeType) -> Iterator[CodeType]:
    """Yield a function's code, and that of every function defined within it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_code(constant)


def _in_library(module: str | None) -> bool:
    return str(module).partition(".")[0] in _LIBRARIES

"""What can be told of a task's file by reading it, with none of it run."""

import ast
from contextlib import suppress
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from hbrl.core.behavior import Behavior


class Outline(NamedTuple):
    """The parts of a task that stand plainly in its file."""

    behaviors: dict[str, Behavior]
    """Each function that may be a behavior, to look at and never to call."""
    constants: dict[str, Any]
    """The default of each constant that the file declares, or None if only running it can tell."""


def outline(source: str) -> Outline:
    """Find the functions and the constants of a task's code. Code that is not Python has none."""
    try:
        tree = ast.parse(source)
        module = compile(tree, "task", "exec")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return Outline({}, {})
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
    defined = {node.name for node in tree.body if isinstance(node, ast.FunctionDef)}
    # The functions share a namespace, so that a behavior's helpers can be looked up in it.
    functions: dict[str, Any] = {}
    for code in module.co_consts:
        if isinstance(code, CodeType) and code.co_name in defined:
            functions[code.co_name] = FunctionType(code, functions)
    behaviors = {name: Behavior(name, functions[name]) for name in defined & functions.keys()}
    for call in calls:
        match call.args:
            case [ast.Constant(str(name)), ast.Name(rule), *_] if _is_named(call.func, "Behavior"):
                behaviors.pop(name, None)
                if rule in functions:
                    behaviors[name] = Behavior(name, functions[rule])
    return Outline(behaviors, _constants(tree, calls))


def _constants(tree: ast.Module, calls: list[ast.Call]) -> dict[str, Any]:
    """Read the defaults of the file's subclass of `Constants`, and the arguments given to it."""
    found: dict[str, Any] = {}
    for node in tree.body:
        if isinstance(node, ast.ClassDef) and any(_is_named(x, "Constants") for x in node.bases):
            for line in node.body:
                if isinstance(line, ast.AnnAssign):
                    found[ast.unparse(line.target)] = _literal(line.value)
    for call in calls:
        if _is_named(call.func, "Constants"):
            found |= {each.arg: _literal(each.value) for each in call.keywords if each.arg}
        elif _is_named(call.func, "configured") or _is_named(call.func, "changed"):
            return dict.fromkeys(found)
    return found


def _is_named(node: ast.expr, ending: str) -> bool:
    return str(getattr(node, "id", getattr(node, "attr", ""))).endswith(ending)


def _literal(node: ast.expr | None) -> Any:
    if isinstance(node, ast.Call) and node.args:
        ranged = _is_named(node.func, "tunable") or _is_named(node.func, "uncertain")
        node = node.args[0] if ranged else node
    with suppress(ValueError, TypeError):
        return node and ast.literal_eval(node)
    return None

"""Turn a failure in a user's task file, of Python or of numba, into a sentence with its line."""

import inspect
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from hbrl.core.errors import HbrlError, InputError
from hbrl.tasks.files import FILES, is_file

F = TypeVar("F", bound=Callable[..., Any])

_PLACE = re.compile(r'File "([^"\n]+)", line (\d+)')
_COLOR = re.compile(r"\x1b\[[\d;]*m")
_PREAMBLE = ("Failed in ", "Internal error at ", "During: ")
_ADVICE = "keep to numbers, tuples and arrays, or give the task compiles=False"


@contextmanager
def blaming() -> Iterator[None]:
    """Raise an `InputError` in place of any error that came from a line of a task's file."""
    try:
        yield
    except HbrlError:
        raise
    except Exception as error:
        if message := explain(error) or _misfit(error):
            raise InputError(message) from error
        raise


def explain(error: BaseException) -> str | None:
    """Word an error, starting with the user's line, or return None if no such line led to it."""
    frames = traceback.walk_tb(error.__traceback__)
    places = [(frame.f_code.co_filename, line) for frame, line in frames][::-1]
    cause = str(error) if isinstance(error, HbrlError) else f"{type(error).__name__}: {error}"
    if isinstance(error, SyntaxError):
        places.insert(0, (error.filename or "", error.lineno or 1))
        cause = f"{type(error).__name__}: {error.msg}"
    elif _from_numba(error):
        # numba names the innermost line first, and only in its message.
        text = _COLOR.sub("", str(error))
        places[:0] = [(path, int(line)) for path, line in _PLACE.findall(text)]
        cause = f"cannot be compiled: {_numba_cause(text)}; {_ADVICE}"
    where = next(filter(None, (_line(*place) for place in places)), None)
    return where and where + " ".join(cause.split())


def place_of(function: Callable[..., Any]) -> str:
    """Return the start of a message about a function: its file, line and name."""
    if place := environment_behind(function):
        return place
    if inspect.isclass(function):
        file = getattr(sys.modules.get(function.__module__), "__file__", function.__module__)
        return f"{_shown(file)}: {function.__name__}: "
    code = getattr(inspect.unwrap(function), "__code__", None)
    if code is None:
        return f"{function!r}: "
    return f"{_shown(code.co_filename)}:{code.co_firstlineno}: {code.co_name}: "


def blamed_on(place: str) -> Callable[[F], F]:
    """Mark a function of ours that only passes on what the user's environment at `place` gives."""

    def mark(function: F) -> F:
        vars(function)["environment"] = place
        return function

    return mark


def environment_behind(function: Callable[..., Any]) -> str | None:
    """Return the place that `blamed_on` gave a function, if it did."""
    return getattr(function, "environment", None)


def _from_numba(error: BaseException) -> bool:
    return type(error).__module__.startswith("numba")


def _misfit(error: BaseException) -> str | None:
    """Word a failure of a user's function that compiled code reports without the line."""
    path = next((file.path for name, file in reversed(FILES.items()) if is_file(name)), None)
    if path and isinstance(error, IndexError) and str(error) == "index is out of bounds":
        return f"{_shown(path)}: an array's index is out of bounds; `hbrl check` looks for its line"
    if path is None or not _from_numba(error):
        return None
    return (
        f"{_shown(path)}: cannot be compiled, most likely as a function returns a list or the wrong"
        " number of values; `hbrl check` looks for it. numba says:"
        f" {_numba_cause(_COLOR.sub('', str(error)))}"
    )


def _line(path: str, number: int) -> str | None:
    for file in reversed(FILES.values()):
        if Path(file.path).resolve() == Path(path).resolve():
            text = "".join(file.source.split("\n")[number - 1 : number]).strip()
            return f"{_shown(file.path)}:{number}: `{text:.100}`: "
    return None


def _shown(path: str) -> str:
    return path.removeprefix(f"{Path.cwd()}/")


def _numba_cause(text: str) -> str:
    lines = [line.strip() for line in text.splitlines()]
    first, *rest = [line for line in lines if line and not line.startswith(_PREAMBLE)] or [""]
    if first.startswith("No implementation") and rest:
        return f"numba has no {rest[0].removeprefix('>>> '):.200}"
    return f"{first.rstrip('.:'):.300}"

"""Write plain data as YAML. ruamel takes longer to write a policy than the twin to learn it."""

import math
import re
from collections.abc import Iterator, Mapping
from typing import Any

WIDTH = 100
LONGEST_KEY = 1000
"""YAML reads a key of over 1,024 characters only after a question mark."""

_BARE = re.compile(r"""(?:[^\W\d]|/)[^:#,?\[\]{}"']*(?<! )""")
_WORDS = {"null", "true", "false", "yes", "no", "on", "off", "y", "n", "inf", "infinity", "nan"}
"""What some reader takes for other than text. ROS reads an exported file as YAML 1.1."""
_NESTED = dict, list, tuple


def to_text(values: Mapping[str, Any]) -> str:
    """Write values in the order given, with each list of plain values in brackets."""
    return "".join(f"{line}\n" for line in _mapping(values, "")) or "{}\n"


def _mapping(values: Mapping[Any, Any], indent: str) -> Iterator[str]:
    for key, value in values.items():
        name = _scalar(key)
        if len(name) > LONGEST_KEY:
            yield f"{indent}? {name}"
            name = ""
        if _is_block(value):
            yield f"{indent}{name}:"
            yield from _block(value, indent + "  " * isinstance(value, dict))
        else:
            yield from _inline(f"{indent}{name}: ", value, indent)


def _sequence(items: Any, indent: str) -> Iterator[str]:
    for item in items:
        if _is_block(item):
            first, *rest = _block(item, f"{indent}  ")
            yield f"{indent}- {first[len(indent) + 2 :]}"
            yield from rest
        else:
            yield from _inline(f"{indent}- ", item, indent)


def _is_block(value: Any) -> bool:
    if isinstance(value, dict):
        return bool(value)
    return isinstance(value, _NESTED) and any(isinstance(each, _NESTED) for each in value)


def _block(value: Any, indent: str) -> Iterator[str]:
    return _mapping(value, indent) if isinstance(value, dict) else _sequence(value, indent)


def _inline(head: str, value: Any, indent: str) -> Iterator[str]:
    """Write a plain value after `head`, or a list of them over as many lines as it needs."""
    if not isinstance(value, _NESTED):
        yield head + _scalar(value)
    elif not value:
        yield head + ("{}" if isinstance(value, dict) else "[]")
    else:
        first, *rest = map(_scalar, value)
        line = f"{head}[{first}"
        for word in rest:
            if len(line) + len(word) + 3 > WIDTH:
                yield f"{line},"
                line = f"{indent}    {word}"
            else:
                line += f", {word}"
        yield f"{line}]"


def _scalar(value: Any) -> str:
    if isinstance(value, float):
        number = repr(float(value))
        return number if math.isfinite(value) else re.sub("(?=inf|nan)", ".", number)
    if isinstance(value, int):
        return str(value).lower()
    return "null" if value is None else _text(str(value))


def _text(text: str) -> str:
    if _BARE.fullmatch(text) and text.isprintable() and text.lower() not in _WORDS:
        return text
    return '"' + "".join(map(_escaped, text)) + '"'


def _escaped(letter: str) -> str:
    if letter in '"\\':
        return f"\\{letter}"
    return letter if letter.isprintable() else f"\\U{ord(letter):08x}"

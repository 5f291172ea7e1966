"""Read and write YAML 1.2, within limits that keep a bad file from taking long."""

import io
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.constructor import DuplicateKeyError
from ruamel.yaml.error import MarkedYAMLError, YAMLError, YAMLWarning
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode

from hbrl.core.errors import InputError

MAX_BYTES = 2_000_000
MAX_VALUES = 150_000
"""Counted as lines and commas, since to parse them would be to take long."""
MAX_DEPTH = 20
MAX_ALIASED = 10_000
"""The most values that aliases may add to a file."""

_PLAINER = {
    "stream end": "the text ends too early; is it cut off?",
    "end of stream": "the text ends too early; is it cut off?",
    "character '\\t'": "found a tab; indent with spaces",
    "mapping values are not allowed": "found a key where none can be; check its indentation, and"
    " that a plain space follows the colon on the line before",
    "<document start>": "the text before it is not 'key: value' lines; check their indentation,"
    " and that a plain space follows each colon",
}
"""Words for the commonest of the parser's complaints."""


def read_mapping(path: Path) -> dict[str, Any]:
    """Read a file of `key: value` lines."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(content) > MAX_BYTES:
        raise InputError(f"{path}: is larger than the limit of {MAX_BYTES:,} bytes")
    if max(content.count(b"\n"), content.count(b"\r")) + content.count(b",") > MAX_VALUES:
        raise InputError(f"{path}: its values are more than the limit of {MAX_VALUES:,}")
    values = parse(content, f"{path}: ")
    if values is None:
        raise InputError(f"{path}: is empty")
    if not isinstance(values, dict):
        raise InputError(f"{path}: should hold lines of 'key: value', not {values!r:.60}")
    return {str(key): value for key, value in values.items()}


def parse(content: str | bytes, where: str) -> Any:
    """Parse one YAML document, or raise an `InputError` that starts with `where`."""
    yaml = YAML(typ="safe", pure=True)
    yaml.max_depth = MAX_DEPTH
    try:
        with warnings.catch_warnings(action="ignore", category=YAMLWarning):
            root = yaml.compose(content)
        if root is None:
            return None
        _check_repeats(root, where)
        return yaml.constructor.construct_document(root)
    except MaxDepthExceededError:
        raise InputError(f"{where}is nested deeper than the limit of {MAX_DEPTH}") from None
    except MarkedYAMLError as error:
        cause = str(error.problem)
        if isinstance(error, DuplicateKeyError):
            cause = cause.partition(" with value")[0]
        cause = next((words for part, words in _PLAINER.items() if part in cause), cause)
        raise InputError(f"{where}line {error.problem_mark.line + 1}: {cause}") from None
    except (YAMLError, ValueError, TypeError, LookupError, AssertionError) as error:
        cause = str(error).partition("\n")[0] or "a value does not fit its tag"
        raise InputError(f"{where}is not YAML text: {cause}") from None


def to_text(values: Mapping[str, Any]) -> str:
    """Write values in the order given, with each list of plain values on one line."""
    yaml = YAML(typ="safe", pure=True)
    yaml.width = 100
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.representer.ignore_aliases = lambda _value: True
    yaml.representer.add_representer(
        dict, lambda out, value: out.represent_mapping("tag:yaml.org,2002:map", value, False)
    )
    yaml.representer.add_representer(str, _represent_text)
    text = io.StringIO()
    yaml.dump(dict(values), text)
    return text.getvalue()


def _represent_text(out: Any, text: str) -> Any:
    """Quote what ruamel would read back as a key inside brackets, or ROS as a boolean."""
    boolean = text.lower() in ("y", "n", "yes", "no", "on", "off")
    style = '"' if boolean or text.startswith(("?", ":")) else None
    return out.represent_scalar("tag:yaml.org,2002:str", text, style)


def _check_repeats(root: Node, where: str) -> None:
    seen: set[int] = set()
    repeats, waiting = 0, [root]
    while waiting:
        node = waiting.pop()
        repeats += id(node) in seen
        if repeats > MAX_ALIASED:
            raise InputError(f"{where}its aliases stand for more than {MAX_ALIASED:,} values")
        seen.add(id(node))
        if isinstance(node, MappingNode):
            _check_keys(node)
            waiting.extend(part for pair in node.value for part in pair)
        elif not isinstance(node, ScalarNode):
            waiting.extend(node.value)


def _check_keys(mapping: MappingNode) -> None:
    """Refuse a repeated key, which ruamel lets pass in a mapping that has a `<<`."""
    keys: set[str] = set()
    for key, _ in mapping.value:
        if isinstance(key, ScalarNode):
            if key.value in keys:
                cause = f'found duplicate key "{" ".join(key.value.split())}"'
                raise DuplicateKeyError(problem=cause, problem_mark=key.start_mark)
            keys.add(key.value)

"""Keep machine code on disk. A damaged file or a failing disk costs only another compile."""

import hashlib
import io
import pickle
import uuid
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
from numba.core import caching, serialize, types
from numba.core.runtime import rtsys

from hbrl.core.places import stand_in_for_home

stand_in_for_home()

_CHECKSUM_SIZE = hashlib.sha256().digest_size


def digest(*parts: str) -> str:
    """Return a short name that changes with any of `parts`."""
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:20]


class CodeCache(caching.NullCache):  # type: ignore[misc]
    """A function's cache, with one checked file for each list of argument types.

    numba numbers its files in the order of arrival, so two processes can give one number to
    different code. It also takes a named tuple for the same type after its fields are reordered,
    and runs whatever bytes it finds.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Return the code that was saved for these argument types, or None."""
        cache = self._cache(sig, target_context.codegen())
        if isinstance(cache, caching.NullCache):
            return None
        # numba's own `load_overload` first imports all that it could compile, and SciPy with it.
        # Saved code needs only the symbols that these two define.
        rtsys.initialize(target_context)
        import_module("numba.cpython.hashing")
        return cache._load_overload(sig, target_context)

    def save_overload(self, sig: Any, cres: Any) -> None:
        """Save freshly compiled code, if the disk takes it."""
        with suppress(OSError):
            self._cache(sig, cres.codegen).save_overload(sig, cres)

    def _cache(self, signature: Any, machine: Any) -> Any:
        named = FunctionType(self._function.__code__, self._function.__globals__)
        variant = digest(numba.__version__, str(machine.magic_tuple()), *map(_layout, signature))
        named.__qualname__ = f"{self._function.__qualname__}_{variant}"
        try:
            cache = caching.FunctionCache(named)
        except RuntimeError:  # None of the folders that numba tries can be written.
            return caching.NullCache()
        path = Path(cache.cache_path, f"{cache._impl.filename_base}.code")
        cache._cache_file = _CheckedFile(path, str(cache._impl.locator.get_source_stamp()))
        return cache


class _CheckedFile:
    """A checksum, then numba's key for the code, then the code.

    The checksum also covers `version`, so a file that is out of date is treated as a damaged one.
    """

    def __init__(self, path: Path, version: str) -> None:
        self._path, self._version = path, version

    def load(self, key: object) -> object:
        try:
            stored = self._path.read_bytes()
        except OSError:
            return None
        checksum, body = stored[:_CHECKSUM_SIZE], stored[_CHECKSUM_SIZE:]
        if checksum != self._checksum(body):
            return None
        pickles = io.BytesIO(body)
        return pickle.load(pickles) if pickle.load(pickles) == key else None

    def save(self, key: object, code: object) -> None:
        body = serialize.dumps(key) + serialize.dumps(code)
        draft = self._path.with_name(f"{uuid.uuid4().hex}.tmp")
        try:
            draft.write_bytes(self._checksum(body) + body)
            draft.replace(self._path)
        finally:
            draft.unlink(missing_ok=True)

    def _checksum(self, body: bytes) -> bytes:
        return hashlib.sha256(self._version.encode() + body).digest()


def _layout(kind: Any) -> str:
    if not isinstance(kind, types.BaseTuple):
        return str(kind)
    origin = getattr(kind, "instance_class", tuple)
    return f"{origin}{getattr(kind, 'fields', ())}{[_layout(member) for member in kind]}"

"""Turn messages into their bytes and back, several times faster than rclpy does.

For each nested message, rclpy looks its class up anew, fills it with defaults, and goes through a
property for each field. On the way from a reading to a command, that took more time than all else
that a node does. So two functions are written for each type, which go straight between the slots
of the generated classes and little-endian CDR. All that they cannot take is left to rclpy.

CDR aligns each number to its size, counting from the end of a header of four bytes. A string or a
sequence starts with its length in 32 bits, and a string's length counts its closing zero.
"""

import re
import struct
from array import array
from collections.abc import Callable
from functools import cache, partial
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from rclpy.serialization import deserialize_message, serialize_message

from hbrl.bags.topics import message_class

_NUMBERS = {"double": "d", "float": "f", "int8": "b", "uint8": "B", "int16": "h", "uint16": "H"}
_NUMBERS |= {"int32": "i", "uint32": "I", "int64": "q", "uint64": "Q"}
_HEADER = b"\0\1\0\0"
_FAULTS = (struct.error, AttributeError, OverflowError, TypeError, ValueError)


class Codec(NamedTuple):
    """The fastest ways to handle messages of one type."""

    new: Callable[[], Any]
    """Makes a message with its defaults."""
    encode: Callable[[Any], bytes]
    decode: Callable[[bytes], Any]
    """Raises a `ValueError` if the bytes are no such message."""


def codec_of(kind: Any) -> Codec:
    """Return the codec of a message's class."""
    return _codec_of(kind)


@cache
def _codec_of(kind: Any) -> Codec:
    def by_rclpy(data: bytes) -> Any:
        try:
            return deserialize_message(data, kind)
        except RuntimeError as error:
            raise ValueError(f"it is not a {kind.__name__}") from error

    def encode(message: Any) -> bytes:
        try:
            return bytes(write(bytearray(_HEADER), message))
        except _FAULTS:
            return serialize_message(message)

    def decode(data: bytes) -> Any:
        try:
            return read(data, 4)[0] if data[:2] == _HEADER[:2] else by_rclpy(data)
        except _FAULTS:
            return by_rclpy(data)

    try:
        read, write = _Source(kind).functions()
        blank = bytes(write(bytearray(_HEADER), kind()))
        if by_rclpy(blank) == read(blank, 4)[0] == kind():
            return Codec(partial(decode, blank), encode, decode)
    except (NotImplementedError, *_FAULTS):  # as if a later ROS named the slots otherwise
        pass
    return Codec(kind, serialize_message, by_rclpy)


class _Source:
    """Writes `read(data, at)` and `write(data, message)` for one type, a field at a time.

    The first returns the message at an offset, and the next offset. The second adds the message to
    a `bytearray`, and returns that.
    """

    def __init__(self, kind: type[Any]) -> None:
        self._read: list[str] = []
        self._write: list[str] = []
        self._names: dict[str, Any] = {"array": array, "np": np, "new": object.__new__}
        self._names |= {"pack": struct.pack, "unpack": struct.unpack_from}
        self._counter = count()
        self._run: list[tuple[str, str]] = []
        """The slot and the format of each of some numbers of one size, which go at once."""
        self._message("message", kind)
        self._end_run()

    def functions(self) -> tuple[Any, Any]:
        ending = ["if at > len(data): raise ValueError", "return message, at"]
        for lines in (
            ["def read(data, at):", *self._read, *ending],
            ["def write(data, message):", *self._write, "return data"],
        ):
            exec("\n    ".join(lines), self._names)
        return self._names["read"], self._names["write"]

    def _named(self, value: object = None) -> str:
        self._names[name := f"v{next(self._counter)}"] = value
        return name

    def _message(self, name: str, kind: type[Any]) -> None:
        if not (fields := kind.get_fields_and_field_types()):
            raise NotImplementedError
        self._read.append(f"{name} = new({self._named(kind)})")
        if hasattr(kind, "_check_fields"):
            self._read.append(f"{name}._check_fields = {bool(kind()._check_fields)}")
        for field, idl in fields.items():
            slot = f"{name}._{field}"
            if code := (_NUMBERS | {"boolean": "?"}).get(idl):
                if self._run and struct.calcsize(self._run[0][1]) != struct.calcsize(code):
                    self._end_run()
                self._run.append((slot, code))
            elif re.fullmatch(r"\w+/\w+", idl):
                self._write.append(f"{(inner := self._named())} = {slot}")
                self._message(inner, message_class(idl))
                self._read.append(f"{slot} = {inner}")
            else:
                self._end_run()
                self._container(slot, idl)

    def _container(self, slot: str, idl: str) -> None:
        """Add a string, a sequence or an array."""
        item = re.sub(r"^sequence<(.+)>$|^(.+)\[\d+\]$", r"\1\2", idl)
        if idl == "string":
            self._read.append(f"{slot}, at = {self._named(_read_text)}(data, at)")
            self._write.append(f"{self._named(_write_text)}(data, {slot})")
        elif item in _NUMBERS and idl.endswith("]"):
            dtype, length = np.dtype(_NUMBERS[item]), int(idl[len(item) + 1 : -1])
            self._align(dtype.itemsize)
            self._read.append(f"{slot} = np.frombuffer(data, {self._named(dtype)}, {length}, at)")
            self._read += [f"{slot} = {slot}.copy()", f"at += {dtype.itemsize * length}"]
            self._write.append(f"data += pack('<{length}{_NUMBERS[item]}', *{slot}.tolist())")
        elif item in _NUMBERS:
            code, size = _NUMBERS[item], struct.calcsize(_NUMBERS[item])
            self._length(slot)
            self._align(size, "if n: ")
            self._read.append(f"{slot} = array({code!r}, data[at : (at := at + {size} * n)])")
            self._write.append(f"data += array({code!r}, {slot})")
        elif re.fullmatch(r"sequence<(string|\w+/\w+)>", idl):
            texts = item == "string"
            both = (_read_text, _write_text) if texts else _Source(message_class(item)).functions()
            read, write = map(self._named, both)
            self._length(slot)
            self._read += [f"{slot} = []", "for _ in range(n):"]
            self._read.append(f"    each, at = {read}(data, at); {slot}.append(each)")
            self._write.append(f"for each in {slot}: {write}(data, each)")
        else:
            raise NotImplementedError

    def _length(self, slot: str) -> None:
        self._write.append(f"n = len({slot})")
        self._run.append(("n", "I"))
        self._end_run()

    def _end_run(self) -> None:
        if self._run:
            (slots, codes), self._run = zip(*self._run, strict=True), []
            form = "<" + "".join(codes)
            self._align(struct.calcsize(codes[0]))
            self._read.append(f"{', '.join(slots)}, = unpack({form!r}, data, at)")
            self._read.append(f"at += {struct.calcsize(form)}")
            self._write.append(f"data += pack({form!r}, {', '.join(slots)})")

    def _align(self, size: int, condition: str = "") -> None:
        self._read.append(f"{condition}at += (4 - at) % {size}")
        self._write.append(f"{condition}data += b'\\0' * ((4 - len(data)) % {size})")


def _read_text(data: bytes, at: int) -> tuple[str, int]:
    at += -at % 4
    end = at + 4 + struct.unpack_from("<I", data, at)[0]
    return data[at + 4 : end - 1].decode(), end


def _write_text(data: bytearray, text: str) -> None:
    letters = text.encode()
    data += b"\0" * (-len(data) % 4) + struct.pack("<I", len(letters) + 1) + letters + b"\0"

"""Read MCAP from its start, without the index that a killed recorder never writes."""

import os
import struct
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from lz4.frame import LZ4FrameDecompressor

from hbrl.bags.storage import (
    MAX_BYTES,
    Message,
    Note,
    Wanted,
    ZstdError,
    cut_off,
    from_zstd,
    open_file,
)
from hbrl.core.errors import InputError

MESSAGE = 0x05
"""MCAP's code for a message's record."""
MESSAGE_HEAD = struct.Struct("<BQHIQQ")
"""The code, the length of the rest, the channel, a sequence number, log time and publish time."""
MAGIC = b"\x89MCAP0\r\n"
FOOTER, SCHEMA, CHANNEL, CHUNK, DATA_END = 0x02, 0x03, 0x04, 0x06, 0x0F
DECOMPRESSORS: dict[str, Callable[[bytes], bytes]] = {
    "": bytes,
    "zstd": from_zstd,
    "lz4": lambda data: LZ4FrameDecompressor().decompress(data, MAX_BYTES),
}

_HEAD = struct.Struct("<BQ")
_FOOTER = struct.Struct("<B8xQ12x8s")
"""Its code, where the summary starts, and the closing magic."""
_DAMAGE = (ValueError, KeyError, RuntimeError, struct.error, ZstdError)


def read_mcap(path: Path, wanted: Wanted, note: Note) -> Iterator[Message]:
    """Yield the wanted messages in the order in which they were written."""
    channels = _Channels(wanted)
    with open_file(path) as file:
        for record in _records(file, path):
            if record[0] == DATA_END:
                return
            try:
                yield from channels.messages(_unpacked(record) if record[0] == CHUNK else record)
            except _DAMAGE:
                note(f"{path.name} has damaged chunks, which were left out.")
    note(cut_off(path))


def mcap_topics(path: Path, wanted: Wanted) -> bool:
    """Put each topic in a file's summary to `wanted`, and tell whether the summary has any."""
    channels = _Channels(lambda name, kind: wanted(name, kind) or True)
    with open_file(path) as file, suppress(OSError, OverflowError, *_DAMAGE):
        end = file.seek(-_FOOTER.size, os.SEEK_END)
        code, start, magic = _FOOTER.unpack(file.read())
        if (code, magic) == (FOOTER, MAGIC) and start and 0 < end - start <= MAX_BYTES:
            file.seek(start)
            list(channels.messages(file.read(end - start)))
            return bool(channels.topics)
    return False


def _records(file: BinaryIO, path: Path) -> Iterator[bytes]:
    """Yield each whole record. A power cut can leave zeros, which are no record's code."""
    with suppress(EOFError, ZstdError):
        if not MAGIC.startswith(file.read(len(MAGIC))):
            raise InputError(f"{path}: is not an MCAP file")
        while len(head := file.read(_HEAD.size)) == _HEAD.size:
            code, length = _HEAD.unpack(head)
            if code == 0 or length > MAX_BYTES or len(body := file.read(length)) < length:
                return
            yield head + body


def _unpacked(chunk: bytes) -> bytes:
    """Return the records in a chunk."""
    size, checksum = struct.unpack_from("<QI", chunk, _HEAD.size + 16)
    compression, end = _string(chunk, _HEAD.size + 28)
    (length,) = struct.unpack_from("<Q", chunk, end)
    records = DECOMPRESSORS[compression](chunk[end + 8 : end + 8 + length])
    if len(records) != size or (checksum and checksum != zlib.crc32(records)):
        raise ValueError("the chunk is not what its header says")
    return records


def _string(data: bytes, start: int) -> tuple[str, int]:
    end = start + 4 + struct.unpack_from("<I", data, start)[0]
    return data[start + 4 : end].decode(), end


class _Channels:
    """Learns a file's topics as their records go by."""

    def __init__(self, wanted: Wanted) -> None:
        self._wanted = wanted
        self._types: dict[int, str] = {}
        self.topics: dict[int, str] = {}

    def messages(self, records: bytes) -> Iterator[Message]:
        """Yield the wanted messages of some records. An hour's bag has ten million."""
        topics, unpack, head = self.topics, MESSAGE_HEAD.unpack_from, MESSAGE_HEAD.size
        start, size = 0, len(records)
        while start < size:
            if records[start] == MESSAGE:
                _, length, channel, _, time, _ = unpack(records, start)
                end = start + 9 + length
                if channel in topics:
                    yield topics[channel], time, records[start + head : end]
            else:
                code, length = _HEAD.unpack_from(records, start)
                end = start + 9 + length
                self._learn(code, records[start + 9 : end])
            start = end

    def _learn(self, code: int, body: bytes) -> None:
        if code == SCHEMA:
            self._types[struct.unpack_from("<H", body)[0]] = _string(body, 2)[0]
        elif code == CHANNEL:
            channel, schema = struct.unpack_from("<HH", body)
            topic = _string(body, 4)[0]
            if self._wanted(topic, self._types.get(schema, "")):
                self.topics[channel] = topic

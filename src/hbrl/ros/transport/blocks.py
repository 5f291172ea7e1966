"""Many messages in one, for the nodes in other processes that no command waits for.

Each message that DDS delivers wakes two threads, which costs far more than its work. So in
lock-step the critic, the learners and the recorder do not subscribe to the topics that have a
message at each tick. Each node sends them its messages of many ticks as one block.

A block is a `UInt8MultiArray`. Each of its entries is a topic's key and a size, as little-endian
32-bit numbers, and then a serialized message of that size.
"""

import struct
import zlib
from collections.abc import Callable, Iterator

from std_msgs.msg import UInt8MultiArray

from hbrl.ros.transport.topic import Topic

BLOCK_EVERY = 0.05
"""The most seconds that a message waits for its block, beyond the turn in which it was sent."""
BLOCKS_KEPT = 800
"""How many are kept for a slow reader: a node sends at most two a tick."""
_ENTRY = struct.Struct("<II")


def key_of(topic: Topic) -> int:
    """Return what marks a topic's messages in a block."""
    return zlib.crc32(topic.name.encode())


class Outbox:
    """Gathers one node's messages, and hands them to `publish` as a block."""

    def __init__(self, publish: Callable[[UInt8MultiArray], None]) -> None:
        self._publish = publish
        self._entries: list[bytes] = []

    def add(self, key: int, data: bytes) -> None:
        """Take a serialized message."""
        self._entries += _ENTRY.pack(key, len(data)), data

    def flush(self) -> None:
        """Publish what has been gathered, if anything."""
        if self._entries:
            block = UInt8MultiArray()
            block.data.frombytes(b"".join(self._entries))
            self._entries.clear()
            self._publish(block)


def entries_of(block: UInt8MultiArray) -> Iterator[tuple[int, bytes]]:
    """Yield the key and the bytes of each message in a block."""
    data, at = block.data.tobytes(), 0
    while at + _ENTRY.size <= len(data):
        key, size = _ENTRY.unpack_from(data, at)
        at += _ENTRY.size + size
        yield key, data[at - size : at]

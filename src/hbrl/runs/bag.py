"""Write a rosbag2 in MCAP, in a way that a kill can cost only its last moment."""

import struct
from pathlib import Path
from typing import Any

from rosbags.interfaces import (
    Connection,
    Qos,
    QosDurability,
    QosHistory,
    QosLiveliness,
    QosReliability,
    QosTime,
)
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

MESSAGE = 0x05
"""MCAP's code for a message's record."""
MESSAGE_HEAD = struct.Struct("<BQHIQQ")
"""The code, the length of the rest, the channel, a sequence number, log time and publish time."""
CHUNK_BYTES = 2**20

_pack_head, _AFTER_LENGTH = MESSAGE_HEAD.pack, MESSAGE_HEAD.size - 9


class BagWriter:
    """A new bag. It takes messages that are already serialized."""

    def __init__(self, path: Path) -> None:
        self._types = get_typestore(Stores.LATEST)
        # Version 8 is the newest that Jazzy reads.
        self._writer = Writer(path, version=8, storage_plugin=StoragePlugin.MCAP)
        self._writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
        self._writer.open()
        # `ros2 bag reindex` looks only at files that are numbered, as rosbag2's own are.
        storage: Any = self._writer.storage
        storage.path = storage.path.rename(path / f"{path.name}_0.mcap")
        self._storage = storage

    @property
    def size(self) -> int:
        """The bytes that have been handed to the operating system."""
        return int(self._storage.bio.tell())

    def add_topic(self, name: str, kind: str, *, latched: bool) -> Connection:
        """Open a topic of a type such as `std_msgs/msg/String`, for `write`."""
        never = QosTime(0, 0)
        qos = Qos(
            history=QosHistory.KEEP_LAST,
            depth=1 if latched else 10,
            reliability=QosReliability.RELIABLE,
            durability=QosDurability.TRANSIENT_LOCAL if latched else QosDurability.VOLATILE,
            deadline=never,
            lifespan=never,
            liveliness=QosLiveliness.AUTOMATIC,
            liveliness_lease_duration=never,
            avoid_ros_namespace_conventions=False,
        )
        return self._writer.add_connection(
            name, kind, typestore=self._types, offered_qos_profiles=[qos]
        )

    def write(self, connection: Connection, nanoseconds: int, data: bytes) -> None:
        """Add a message to the open chunk.

        rosbags' own `write` keeps its statistics message by message, at several times the cost.
        """
        chunk, channel = self._storage.chunk, connection.id
        offset = chunk.bio.tell()
        chunk.msgs[channel].append((nanoseconds, offset))
        head = _pack_head(MESSAGE, _AFTER_LENGTH + len(data), channel, 0, nanoseconds, nanoseconds)
        chunk.bio.write(head + data)
        if offset > CHUNK_BYTES:
            self.flush()

    def flush(self) -> None:
        """Hand all that has been written to the operating system, as a whole chunk."""
        writer, storage, chunk = self._writer, self._storage, self._storage.chunk
        if not chunk.msgs:
            return
        times = [time for index in chunk.msgs.values() for time, _ in index]
        first, last = chunk.message_start_time, chunk.message_end_time = min(times), max(times)
        storage.message_start_time = writer.min_timestamp = min(first, writer.min_timestamp)
        storage.message_end_time = writer.max_timestamp = max(last, writer.max_timestamp)
        storage.close_chunk()
        for channel, index in chunk.msgs.items():
            writer.counts[channel] += len(index)
            storage.channel_stats[channel] += len(index)
        storage.bio.flush()

    def close(self) -> None:
        """Write the index and metadata.yaml. Closing twice is harmless."""
        if self._writer.storage:
            self.flush()
            self._writer.close()

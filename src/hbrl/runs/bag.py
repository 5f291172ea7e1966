"""Write a rosbag2 in MCAP, in a way that a kill can cost only its last moment."""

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


class BagWriter:
    """A new bag. It takes messages that are already serialized."""

    def __init__(self, path: Path) -> None:
        self._types = get_typestore(Stores.LATEST)
        # Version 8 is the newest that Jazzy reads.
        self._writer = Writer(path, version=8, storage_plugin=StoragePlugin.MCAP)
        self._writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
        self._writer.open()
        self._storage: Any = self._writer.storage
        self.write = self._writer.write
        """`write(connection, nanoseconds, data)`."""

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

    def flush(self) -> None:
        """Hand all that has been written to the operating system, as a whole chunk."""
        if self._storage.chunk.msgs:
            self._storage.close_chunk()
            self._storage.bio.flush()

    def close(self) -> None:
        """Write the index and metadata.yaml."""
        self._writer.close()

"""Write a rosbag2 in MCAP, in a way that a kill can cost only its last moment."""

import re
from pathlib import Path
from typing import cast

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
from rosbags.rosbag2.storage_mcap import McapWriter
from rosbags.typesys import get_types_from_msg
from rosbags.typesys.store import Typestore

from hbrl.bags.messages import standard_types
from hbrl.bags.topics import message_class
from hbrl.core.robot import full_type

_SPELLINGS = {"double": "float64", "float": "float32", "boolean": "bool", "octet": "byte"}
"""How a .msg file spells the types that a message's class names as IDL does."""


class _NumberedFile(McapWriter):
    """`ros2 bag reindex` looks only at files that are numbered, as rosbag2's own are."""

    def __init__(self, path: Path, compression: CompressionMode) -> None:
        super().__init__(path, compression)
        self.path = self.path.rename(path / f"{path.name}_0.mcap")


class BagWriter(Writer):
    """A new bag, open for `write`. It takes messages that are already serialized."""

    STORAGE_PLUGINS = {StoragePlugin.MCAP: _NumberedFile}

    def __init__(self, path: Path) -> None:
        # Version 8 is the newest that Jazzy reads.
        super().__init__(path, version=8, storage_plugin=StoragePlugin.MCAP)
        self.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
        self.open()
        self._file = cast(McapWriter, self.storage)

    @property
    def size(self) -> int:
        """The bytes that have been handed to the operating system."""
        return self._file.bio.tell()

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
        define(kind, types := standard_types())
        return self.add_connection(name, kind, typestore=types, offered_qos_profiles=[qos])

    def flush(self) -> None:
        """Hand all that has been written to the operating system, as a whole chunk."""
        if self._file.chunk.msgs:
            self._file.close_chunk()
            self._file.bio.flush()

    def close(self) -> None:
        """Write the index and metadata.yaml. Closing twice is harmless."""
        if self.storage:
            super().close()


def define(message_type: str, types: Typestore) -> None:
    """Add a user's own type of message to some definitions, from the fields of its class."""
    if message_type in types.fielddefs:
        return
    lines = []
    for name, idl in message_class(message_type).get_fields_and_field_types().items():
        kind = re.sub(r"^sequence<(.+?)(?:, (\d+))?>$", r"\1[<=\2]", idl).replace("[<=]", "[]")
        kind = re.sub(r"string<(\d+)>", r"string<=\1", kind)
        member = re.split(r"[<\[]", kind)[0]
        if "/" in member:
            define(full_type(member), types)
        lines.append(f"{_SPELLINGS.get(member, member)}{kind.removeprefix(member)} {name}")
    types.register(get_types_from_msg("\n".join(lines), message_type))

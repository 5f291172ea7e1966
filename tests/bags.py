"""Copy a bag into the forms that `ros2 bag record` writes, with its messages changed at will."""

import json
import struct
from functools import cache

import numpy as np
from rosbags.rosbag2 import CompressionFormat, CompressionMode, Reader, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

STRING, ROWS = "std_msgs/msg/String", "std_msgs/msg/Float64MultiArray"
STORE = get_typestore(Stores.LATEST)
_hash = cache(STORE.hash_rihs01)


def messages_in(bag):
    """Return (topic, type, time, bytes) of each message, as rosbags reads them."""
    with Reader(bag) as reader:
        return [(c.topic, c.msgtype, time, bytes(data)) for c, time, data in reader.messages()]


def write_bag(path, messages, storage="MCAP", compression="NONE", files=1):
    """Write a bag whose files are named as rosbag2 names those of a split one."""
    path.mkdir()
    for number, part in enumerate(np.array_split(np.arange(len(messages)), files)):
        folder = path / f"{path.name}_{number}"
        writer = Writer(folder, version=9, storage_plugin=StoragePlugin[storage])
        writer.set_compression(CompressionMode[compression], CompressionFormat.ZSTD)
        with writer:
            topics = {}
            for topic, kind, time, data in (messages[place] for place in part):
                if topic not in topics:
                    text = STORE.generate_msgdef(kind, ros_version=2)[0]
                    topics[topic] = writer.add_connection(
                        topic, kind, msgdef=text, rihs01=_hash(kind)
                    )
                writer.write(topics[topic], time, data)
        for file in folder.iterdir():
            file.replace(path / file.name)
        folder.rmdir()
    return path


def text_message(text):
    text = text if isinstance(text, str) else json.dumps(text)
    return b"\0\1\0\0" + struct.pack("<I", len(text.encode()) + 1) + text.encode() + b"\0"


def numbers_message(numbers):
    return b"\0\1\0\0" + struct.pack(f"<III4x{len(numbers)}d", 0, 0, len(numbers), *numbers)


def edited(messages, ending, edit):
    """Decode the messages of the topics with this ending, for `edit` to change in place."""

    def change(kind, data):
        message = STORE.deserialize_cdr(data, kind)
        if kind == ROWS:
            message.data = message.data.copy()
        edit(message)
        return bytes(STORE.serialize_cdr(message, kind))

    return [
        (topic, kind, time, change(kind, data) if topic.endswith(ending) else data)
        for topic, kind, time, data in messages
    ]


def replaced_in_settings(messages, old, new):
    def edit(message):
        assert old in message.data
        message.data = message.data.replace(old, new)

    return edited(messages, "/settings", edit)


def without(messages, ending, places=None):
    """Lose all of a topic's messages, or those with these numbers."""
    own = [place for place, each in enumerate(messages) if each[0].endswith(ending)]
    lost = set(own if places is None else (own[place] for place in places))
    return [each for place, each in enumerate(messages) if place not in lost]

"""What an hour's bag at 200 Hz costs to write, to report on and to replay."""

import json
import os
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.serialization import serialize_message
from rosbags.rosbag2 import CompressionFormat, CompressionMode, Reader, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore
from std_msgs.msg import Float64MultiArray

from hbrl.reports.bags.cdr import ROWS, STRING, rows_of, text_of
from hbrl.reports.bags.run_bag import TEAM_TOPICS
from hbrl.runs.bag import BagWriter

HBRL = (sys.executable, "-m", "hbrl")
EPISODES, TICKS, REPEATS = 8, 300, 300
"""720,000 ticks: a real run of a few episodes, again and again."""
START = 1_800_000_000 * 10**9
PERIOD = EPISODES * (TICKS + 1) * 5_000_000


def real_run(folder):
    command = [*HBRL, "up", "lifting", "backend:=twin", f"episodes:={EPISODES}", f"out:={folder}"]
    subprocess.run(command, check=True, capture_output=True)
    with Reader(folder / "bag") as bag:
        types = {each.topic: each.msgtype for each in bag.connections}
        return types, [(each.topic, stamp, data) for each, stamp, data in bag.messages()]


def hardware_news():
    """Return the types and the messages that only real robots add, at their rates."""
    values = [KeyValue(key=f"value {n}", value="0.1234") for n in range(8)]
    statuses = [
        DiagnosticStatus(name=f"hbrl: node {n}", message="running", hardware_id="/", values=values)
        for n in range(8)
    ]
    health = serialize_message(DiagnosticArray(status=statuses))
    delays = serialize_message(Float64MultiArray(data=[n * 1e-5 for n in range(50, 150)]))
    types = {f"/robot_{n}/latency": ROWS for n in range(3)}
    messages = [(name, t, delays) for name in types for t in range(0, PERIOD, 500_000_000)]
    messages += [("/diagnostics", t, health) for t in range(0, PERIOD, 200_000_000)]
    return types | {"/diagnostics": "diagnostic_msgs/msg/DiagnosticArray"}, messages


def renumbering(topic, kind, data):
    """Return a function that gives the message as it would be some episodes later."""
    if topic[1:] in TEAM_TOPICS:
        rows = rows_of([data])
        leading = rows.leading[0].tolist()
        start = len(data) - 8 * (len(leading) + rows.values.size)
        head, pack = data[:start], struct.Struct(f"<{len(leading)}d").pack
        tail, (episode, tick, *versions) = data[start + 8 * len(leading) :], leading
        return lambda by: head + pack(episode + by, tick, *(x + by for x in versions)) + tail
    if kind != STRING:
        return None
    if topic == "/settings":
        return lambda by: None if by else data
    record = json.loads(text_of(data))

    def later(by):
        moved = {key: record[key] + by for key in ("episode", "version") if key in record}
        text = json.dumps(record | moved).encode() + b"\0"
        return data[:4] + struct.pack("<I", len(text)) + text

    return later


def write_hour(path, types, messages):
    """Stamp it with the wall clock, as on hardware."""
    bag, count = BagWriter(path), 0
    topics = {name: bag.add_topic(name, kind, latched=False) for name, kind in types.items()}
    plan = [
        (topics[name], START + stamp, data, renumbering(name, types[name], data))
        for name, stamp, data in sorted(messages, key=lambda each: each[1])
    ]
    for repeat in range(REPEATS):
        for topic, stamp, data, renumber in plan:
            if message := renumber(repeat * EPISODES) if renumber else data:
                bag.write(topic, stamp + repeat * PERIOD, message)
                count += 1
    bag.close()
    return count


def microseconds_a_write(bag, topics, messages):
    start = time.process_time()
    for _ in range(5):
        for name, stamp, data in messages:
            bag.write(topics[name], stamp, data)
    bag.close()
    return (time.process_time() - start) / (5 * len(messages)) * 1e6


def writers(folder, types, messages):
    ours, theirs = (
        BagWriter(folder / "ours"),
        Writer(folder / "theirs", version=8, storage_plugin=StoragePlugin.MCAP),
    )
    theirs.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
    theirs.open()
    store = get_typestore(Stores.LATEST)
    own = {name: ours.add_topic(name, kind, latched=False) for name, kind in types.items()}
    other = {
        name: theirs.add_connection(name, kind, typestore=store) for name, kind in types.items()
    }
    return microseconds_a_write(ours, own, messages), microseconds_a_write(theirs, other, messages)


def measured(*arguments):
    start = time.perf_counter()
    process = subprocess.Popen([*HBRL, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"hbrl {arguments[0]} failed")
    wall, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    return f"| `hbrl {arguments[0]}` | {wall:.1f} | {cpu:.1f} | {usage.ru_maxrss / 1024:.0f} |"


def main(folder):
    types, messages = real_run(folder / "run")
    ours, theirs = writers(folder, types, messages)
    more_types, news = hardware_news()
    count = write_hour(folder / "hour", types | more_types, messages + news)
    page = folder / "hour.html"
    size = (folder / "hour/hour.mcap").stat().st_size
    print(f"{EPISODES * TICKS * REPEATS:,} ticks, {count:,} messages, {size / 1e6:.0f} MB\n")
    print("| Command | Wall (s) | CPU (s) | Peak memory (MB) |\n|---|---|---|---|")
    print(measured("report", folder / "hour", "--out", page))
    print(measured("replay", folder / "hour"))
    print(f"\nThe page is {page.stat().st_size / 1e6:.1f} MB.")
    print(f"A message takes {ours:.2f} µs to write, and {theirs:.2f} µs through rosbags' `write`.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))

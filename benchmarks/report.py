"""What an hour's bag at 200 Hz costs to write, to report on and to replay, beside a tenth of it."""

import json
import struct
import subprocess
import sys
import time

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.serialization import serialize_message
from rosbags.rosbag2 import CompressionFormat, CompressionMode, Reader, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore
from std_msgs.msg import Float64MultiArray

from hbrl.bags.messages import ROWS, STRING, rows_of, text_of
from hbrl.bags.writer import BagWriter
from hbrl.reports.run_bag import TEAM_TOPICS
from timing.cases import Case, scratch_folder
from timing.tables import GROWTH, growth, print_table

HBRL = (sys.executable, "-m", "hbrl")
EPISODES, TICKS, REPEATS = 8, 300, 300
"""720,000 ticks: a real run of a few episodes, again and again."""
START = 1_800_000_000 * 10**9
PERIOD = EPISODES * (TICKS + 1) * 5_000_000
CASES = [
    Case("report-bag", "hbrl report bag-{n} --force --out page-{n}.html"),
    Case("replay-bag", "hbrl replay bag-{n}"),
]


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


def write_long(path, types, messages, repeats):
    """Stamp it with the wall clock, as on hardware."""
    bag, count = BagWriter(path), 0
    topics = {name: bag.add_topic(name, kind, latched=False) for name, kind in types.items()}
    plan = [
        (topics[name], START + stamp, data, renumbering(name, types[name], data))
        for name, stamp, data in sorted(messages, key=lambda each: each[1])
    ]
    for repeat in range(repeats):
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


def main(scratch):
    folder = scratch.folder
    types, messages = real_run(folder / "run")
    ours, theirs = writers(folder, types, messages)
    more_types, news = hardware_news()
    sizes = 1, REPEATS // 10, REPEATS
    for size in sizes:
        count = write_long(folder / f"bag-{size}", types | more_types, messages + news, size)

    def row(case):
        idle = scratch.warm(case, sizes[0])
        small, large = (scratch.measure(case, size) for size in sizes[1:])
        return ["6 → 60 minutes", *growth(case, idle, small, large)]

    if print_table(["Case", "Size", *GROWTH], CASES, row):
        sys.exit(1)
    files = f"bag-{REPEATS}/bag-{REPEATS}.mcap", f"page-{REPEATS}.html"
    bag, page = ((folder / each).stat().st_size / 1e6 for each in files)
    print(f"\nThe hour has {EPISODES * TICKS * REPEATS:,} ticks and {count:,} messages.")
    print(f"Its bag is {bag:.0f} MB, and its page {page:.1f} MB.")
    print(f"A message takes {ours:.2f} µs to write, and {theirs:.2f} µs through rosbags' `write`.")


if __name__ == "__main__":
    with scratch_folder() as scratch:
        main(scratch)

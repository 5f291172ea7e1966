"""Every form of bag gives the same messages, and a damaged one gives what it holds whole."""

import os
import shutil
import signal
import sqlite3
import struct
import tempfile

import lz4.frame
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rosbags.rosbag2 import Reader

from bags import STRING, messages_in, text_message, write_bag
from commands import files_in
from hbrl.bags.files import read_messages
from hbrl.bags.writer import BagWriter
from hbrl.core.errors import InputError
from hbrl.core.process import clean_up

SAMPLE = [(f"/topic_{n % 3}", STRING, 1000 + n, text_message("x" * (n % 50))) for n in range(600)]
EXPECTED = [(topic, time, data) for topic, _, time, data in SAMPLE]


def read(path):
    notes = []
    return list(read_messages(path, lambda _name, kind: kind == STRING, notes.append)), notes


def write_flushing(path, every):
    """Write the sample, and return the file's size after each flush."""
    bag, sizes = BagWriter(path), {0: 0}
    topics = {f"/topic_{n}": bag.add_topic(f"/topic_{n}", STRING, latched=False) for n in range(3)}
    for count, (topic, time, data) in enumerate(EXPECTED, start=1):
        bag.write(topics[topic], time, data)
        if count % every == 0:
            bag.flush()
            sizes[count] = (path / "bag_0.mcap").stat().st_size
    bag.close()
    return sizes


@pytest.fixture(scope="module")
def flushed(tmp_path_factory):
    path = tmp_path_factory.mktemp("flushed") / "bag"
    return path, write_flushing(path, 70)


def test_our_writer_makes_a_bag_with_a_true_index_and_metadata(flushed):
    assert messages_in(flushed[0]) == SAMPLE
    with Reader(flushed[0]) as bag:
        assert [each.msgcount for each in bag.connections] == [200] * 3
        assert (bag.start_time, bag.end_time, bag.message_count) == (1000, 1600, 600)
        assert [time for _, time, _ in bag.messages(start=1200, stop=1202)] == [1200, 1201]
    with Reader(flushed[0] / "bag_0.mcap") as file:
        assert (file.start_time, file.end_time, file.message_count) == (1000, 1600, 600)


@pytest.mark.parametrize(
    ("storage", "compression", "files"),
    [
        ("MCAP", "NONE", 12),
        ("MCAP", "STORAGE", 1),
        ("MCAP", "FILE", 2),
        ("MCAP", "MESSAGE", 1),
        ("SQLITE3", "NONE", 1),
        ("SQLITE3", "FILE", 2),
        ("SQLITE3", "MESSAGE", 1),
    ],
)
def test_every_form_of_bag_is_read_and_left_as_it_was(tmp_path, storage, compression, files):
    bag = write_bag(tmp_path / "bag", SAMPLE, storage, compression, files)
    bag = bag.rename(tmp_path / "50% of a #bag?")
    before = files_in(bag)
    assert read(bag) == (EXPECTED, [])
    assert files_in(bag) == before


@pytest.mark.parametrize("form", ["lz4", "no chunks"])
def test_the_forms_that_rosbags_cannot_write(tmp_path, form):
    data = (write_bag(tmp_path / "bag", SAMPLE) / "bag_0.mcap").read_bytes()
    chunk = 17 + struct.unpack_from("<Q", data, 9)[0]
    end = chunk + 9 + struct.unpack_from("<Q", data, chunk + 1)[0]
    middle = data[chunk + 49 : end]
    if form == "lz4":
        packed = lz4.frame.compress(middle)
        body = data[chunk + 9 : chunk + 37] + struct.pack("<I3sQ", 3, b"lz4", len(packed)) + packed
        middle = struct.pack("<BQ", 6, len(body)) + body
    (tmp_path / "other.mcap").write_bytes(data[:chunk] + middle + data[end:])
    assert read(tmp_path / "other.mcap") == (EXPECTED, [])


@settings(max_examples=60)
@given(share=st.floats(0, 1), zeros=st.sampled_from([0, 4096]))
def test_a_file_cut_anywhere_gives_all_that_was_flushed(flushed, share, zeros):
    bag, sizes = flushed
    length, cut = 8 + int(share * (max(sizes.values()) - 8)), bag.parent / "cut.mcap"
    cut.write_bytes((bag / "bag_0.mcap").read_bytes()[:length] + bytes(zeros))
    found, notes = read(cut)
    assert found == EXPECTED[: len(found)]
    assert len(found) >= max(count for count, size in sizes.items() if size <= length)
    assert "cut off" in notes[-1]


def test_a_damaged_chunk_costs_only_itself(flushed, tmp_path):
    data = bytearray((flushed[0] / "bag_0.mcap").read_bytes())
    data[flushed[1][70] + 53] ^= 0xFF
    (tmp_path / "bag_0.mcap").write_bytes(data)
    found, (note,) = read(tmp_path)
    assert found == EXPECTED[:70] + EXPECTED[140:]
    assert "damaged" in note


def test_a_database_is_read_with_the_log_that_a_kill_left(tmp_path):
    live = write_bag(tmp_path / "live", SAMPLE, "SQLITE3")
    database = sqlite3.connect(live / "live_0.db3", isolation_level=None)
    database.execute("PRAGMA journal_mode=WAL")
    late = "/topic_0", 5000, text_message("late")
    database.execute("INSERT INTO messages (topic_id, timestamp, data) VALUES (1, ?, ?)", late[1:])
    killed = shutil.copytree(live, tmp_path / "killed")
    database.close()
    before = files_in(killed)
    assert read(killed)[0] == [*EXPECTED, late]
    assert files_in(killed) == before


def test_a_signal_while_a_database_is_unpacked_leaves_no_copy(tmp_path, monkeypatch):
    clean_up()  # While an earlier test's environment is open, SIGTERM would end this process.
    bag = write_bag(tmp_path / "bag", SAMPLE, "SQLITE3", "FILE")
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))

    def interrupted(_source, _target):
        assert list(scratch.glob("*/bag.db3"))
        assert signal.getsignal(signal.SIGTERM) is not signal.SIG_DFL
        os.kill(os.getpid(), signal.SIGTERM)

    def die(number):
        raise SystemExit((signal.getsignal(number), list(scratch.iterdir())))

    monkeypatch.setattr(shutil, "copyfileobj", interrupted)
    monkeypatch.setattr(signal, "raise_signal", die)
    with pytest.raises(SystemExit) as end:
        read(bag)
    assert end.value.code == (signal.SIG_DFL, [])


def test_a_database_that_is_cut_short_gives_its_start(tmp_path):
    file = write_bag(tmp_path / "bag", SAMPLE, "SQLITE3") / "bag_0.db3"
    file.write_bytes(file.read_bytes()[:-16384])
    found, (note,) = read(file)
    assert 0 < len(found) < len(EXPECTED)
    assert found == EXPECTED[: len(found)]
    assert "cut off" in note


def test_a_file_outranks_its_unfinished_compressed_copy(tmp_path):
    bag = write_bag(tmp_path / "bag", SAMPLE)
    (bag / "bag_0.mcap.zstd").write_bytes(b"\x28\xb5")
    assert read(bag) == (EXPECTED, [])


@pytest.mark.parametrize(
    ("names", "words"),
    [
        (["a.mcap"], "is not an MCAP file"),
        (["a.db3"], "is not a bag's database"),
        (["a.mcap", "b.mcap"], "several bags"),
        (["a.txt"], "is no bag"),
    ],
)
def test_what_is_no_bag_is_refused(tmp_path, names, words):
    for name in names:
        (tmp_path / name).write_text("some other kind of file\n" * 50)
    with pytest.raises(InputError, match=words):
        read(tmp_path)

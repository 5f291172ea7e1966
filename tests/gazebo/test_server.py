import os
import signal
import subprocess
import sys
from contextlib import closing, suppress

import pytest

from hbrl.gazebo.bindings import bindings
from hbrl.gazebo.description import Description
from hbrl.gazebo.server import STOP_SIGNALS, Server
from hbrl.robots.lifts.gazebo import LiftingWorld

SETTINGS = {"dt": 0.005, "physics_step": 0.001, "side": 1.0, "travel": (0.0, 4.5)}
PRELUDE = f"from hbrl.robots.lifts.gazebo import LiftingWorld; settings = {SETTINGS}\n"


def python(code, **variables):
    return subprocess.run(
        [sys.executable, "-c", PRELUDE + code],
        env={**os.environ, **variables},
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )


@pytest.fixture
def caught():
    numbers = []
    before = [
        signal.signal(stop, lambda number, _: numbers.append(number)) for stop in STOP_SIGNALS
    ]
    yield numbers
    for stop, handler in zip(STOP_SIGNALS, before, strict=True):
        signal.signal(stop, handler)


def test_the_process_keeps_its_signal_handlers(caught):
    world = LiftingWorld(**SETTINGS)
    for act in (lambda: None, lambda: world.put([1, 2, 3]), world.close):
        act()
        caught.clear()
        for stop in STOP_SIGNALS:
            signal.raise_signal(stop)
        assert caught == list(STOP_SIGNALS)


def test_a_storm_of_signals_changes_no_reading(caught):
    def episode():
        return [world.put([1, 2, 3]), *(world.drive([1, 0, -1]) for _ in range(10))]

    storm = f"while kill -INT {os.getpid()} && kill -TERM {os.getpid()}; do sleep 0.001; done"
    with closing(LiftingWorld(**SETTINGS)) as world:
        expected = episode()
        with subprocess.Popen(["sh", "-c", storm]) as sender:
            try:
                while len(caught) < 100:
                    assert episode() == expected
            finally:
                sender.kill()


def test_an_interrupt_never_cuts_a_tick_in_two():
    before = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    with closing(LiftingWorld(**SETTINGS)) as world:
        for _ in range(20):
            world.put([0, 0, 0])
            with suppress(KeyboardInterrupt):
                signal.setitimer(signal.ITIMER_VIRTUAL, 0.002)
                while True:
                    world.drive([1, 1, 1])
            ticks = world.drive([0, 0, 0]).heights[0] / SETTINGS["dt"]
            assert ticks == pytest.approx(round(ticks), abs=1e-6)
    signal.signal(signal.SIGVTALRM, before)


def test_a_signal_during_loading_is_not_lost():
    done = python("""
import os, signal, subprocess, threading
caught = []
signal.signal(signal.SIGINT, lambda number, _: caught.append(number))
threading.Thread(target=threading.Event().wait, daemon=True).start()  # takes blocked signals
LiftingWorld(**settings).close()
for sent in range(1, 9):
    with subprocess.Popen(["sh", "-c", f"sleep {sent / 100}; kill -INT {os.getpid()}"]):
        world = LiftingWorld(**settings)
    assert abs(world.put([1, 2, 3]).heights[2] - 3) < 1e-9
    assert len(caught) == sent
    world.close()
""")
    assert done.returncode == 0, done.stderr


def test_a_run_is_silent_leaves_no_file_and_repeats_in_another_process(tmp_path):
    code = "world = LiftingWorld(**settings); world.put([1, 2, 3]); print(world.drive([1, 0, 5]))"
    done = python(code, HOME=str(tmp_path), TMPDIR=str(tmp_path))
    with closing(LiftingWorld(**SETTINGS)) as world:
        world.put([1, 2, 3])
        assert (done.returncode, done.stdout, done.stderr) == (0, f"{world.drive([1, 0, 5])}\n", "")
    assert list(tmp_path.iterdir()) == []


def test_servers_keep_to_their_own_partitions(monkeypatch):
    monkeypatch.delenv("GZ_IP", raising=False)
    monkeypatch.setenv("GZ_PARTITION", "the-users-own")
    before = dict(os.environ)
    transport = bindings().transport
    description = Description.shipped("lifting")
    with closing(Server(description)) as one, closing(Server(description)) as other:
        assert dict(os.environ) == before
        for server in (one, other):
            options = transport.NodeOptions()
            options.partition = server.environment["GZ_PARTITION"]
            publishers, _ = transport.Node(options).topic_info("/world/lifting/clock")
            assert len(publishers) == 1
            assert server.environment["GZ_IP"] == "127.0.0.1"
        assert transport.Node().topic_list() == []


@pytest.mark.parametrize(("chosen", "bound"), [("", "127.0.0.1"), ("127.0.0.2", "127.0.0.2")])
def test_a_server_listens_on_loopback_unless_told_otherwise(chosen, bound):
    code = """
import os, socket, stat
world = LiftingWorld(**settings)
for fd in map(int, os.listdir("/proc/self/fd")):
    if os.path.exists(f"/proc/self/fd/{fd}") and stat.S_ISSOCK(os.fstat(fd).st_mode):
        with socket.socket(fileno=os.dup(fd)) as held:
            if held.getsockopt(socket.SOL_SOCKET, socket.SO_ACCEPTCONN):
                print(held.getsockname()[0])
"""
    assert set(python(code, GZ_IP=chosen).stdout.split()) == {bound}

"""Real nodes with real rclpy in the test's own process, on a clock that the test steps by hand.

    with Bench("mux", f"config:={file}", f"out:={tmp_path}/run", nodes=["mux"]) as bench:
        sent = bench.collect("cmd_vel_out", Twist)
        bench.publisher("joy_vel", Twist).publish(forward)
        bench.run(0.5)

Each node has an executor of its own and talks by DDS, as on hardware. Fast DDS delivers within a
process before `publish` returns, so nothing here waits, and the machine's load changes nothing.
"""

import os
from contextlib import ExitStack
from unittest import mock

import rclpy
from rclpy.qos import QoSProfile
from std_srvs.srv import Trigger

from hbrl.ros.launch.preparing import prepare
from hbrl.ros.spinning import NodeGroup
from hbrl.ros.transport.bus import waiting
from hbrl.ros.transport.clocks import Clock
from hbrl.ros.transport.context import own_context
from hbrl.ros.transport.isolation import isolated

STEP = 0.01


class HandClock(Clock):
    def __init__(self):
        self.nanoseconds = 1000 * 10**9

    def now(self):
        return self.nanoseconds / 1e9

    def stamp(self):
        return self.nanoseconds

    def advance(self, seconds):
        self.nanoseconds += round(1e9 * seconds)


class Bench(ExitStack):
    """The `nodes` of `hbrl up NAME ARGUMENTS`, and `node`, a plain rclpy node for the test."""

    domain = None
    turns = 3
    """How many turns each node gets at each step of `run` but the last."""

    def __init__(self, name, *arguments, nodes, ros_arguments=()):
        super().__init__()
        self.clock = HandClock()
        self.graph, self.plan = prepare(name, arguments)
        self.groups = {}
        self.frozen = set()
        """The nodes that get no turn, as after SIGSTOP."""
        self.drivers = []
        """Functions that are called at each step, before the nodes' turns."""
        self.environment = environment = isolated(os.environ, Bench.domain, "localhost")
        Bench.domain = int(environment["ROS_DOMAIN_ID"])
        with mock.patch.dict(os.environ, environment, clear=True):
            self.context = self.enter_context(own_context(ros_arguments))
            self.node = rclpy.create_node(
                "bench", namespace=self.graph.namespace, context=self.context
            )
        self.callback(self.node.destroy_node)
        for each in nodes:
            self.start(each)

    def __getitem__(self, name):
        return next(x.nodes[name] for x in self.groups.values() if name in x.nodes)

    def start(self, name, *others):
        """Start a node, with any others that share its process."""
        group = self.groups[name] = self.enter_context(
            NodeGroup(self.graph, self.context, self.clock)
        )
        for each in (name, *others):
            group.add(each)
        group.connect()
        group.start()

    def kill(self, name):
        """End a node with no last message."""
        self.groups.pop(name).close()

    def publisher(self, topic, kind, qos=10):
        return self.node.create_publisher(kind, topic, qos)

    def collect(self, topic, kind, qos=None):
        """Return a list that gets each message of a topic."""
        messages = []
        self.node.create_subscription(kind, topic, messages.append, qos or QoSProfile(depth=1000))
        return messages

    def settle(self, turns=3):
        """Give the nodes turns with no time passing: enough for a reading to become a command."""
        for _ in range(turns):
            for name, group in self.groups.items():
                if name not in self.frozen:
                    group.bus.turn(wait=False)
                    group.tend()
            for each in self.node.subscriptions:
                for message, _ in waiting(each):
                    each.callback(message)

    def run(self, seconds, step=STEP):
        """Let time pass, a step at a time."""
        self.settle()
        for left in reversed(range(round(seconds / step))):
            self.clock.advance(step)
            for driver in self.drivers:
                driver()
            self.settle(self.turns if left else 3)

    def call(self, service):
        """Return the response of one of the supervisor's services. Time passes meanwhile."""
        client = self.node.create_client(Trigger, service)
        assert client.wait_for_service(10)
        client.call_async(Trigger.Request())
        for _ in range(500):
            self.settle()
            _, response = client.handle.take_response(Trigger.Response)
            if response is not None:
                self.node.destroy_client(client)
                return response
            self.run(STEP)
        raise AssertionError(f"{service} has not answered")


class Simulation(Bench):
    """All nodes of the lifts' twin, in short episodes, sharing a process or each as if alone."""

    def __init__(self, folder, *arguments, composed=True, **options):
        common = "backend:=twin", "learn:=none", "ticks:=20", "episodes:=100000"
        super().__init__("lifting", *common, f"out:={folder}/run", *arguments, nodes=[], **options)
        for names in [self.graph.nodes] if composed else zip(self.graph.nodes):
            self.start(*names)

    def until(self, condition):
        for _ in range(200):
            self.settle(1)
            if condition():
                return
        raise AssertionError("it never came")

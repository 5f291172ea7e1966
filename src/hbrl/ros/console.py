"""A user's line to a running graph, for machines that have no `ros2` command."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import TwistStamped
from rcl_interfaces.srv import SetParameters
from rclpy.exceptions import InvalidNamespaceException
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from std_msgs.msg import Float64MultiArray
from std_srvs.srv import Trigger

from hbrl.bags.topics import DIAGNOSTICS, NODE_MARK, OWN
from hbrl.core.errors import HbrlError, InputError
from hbrl.ros.transport.context import own_context
from hbrl.ros.transport.isolation import connected

PATIENCE = 15.0
"""Seconds to wait for the supervisor, or for its answer."""
JOG_EVERY = 0.02


class Console:
    """Calls the supervisor's services, jogs, and reads the diagnostics."""

    def __init__(self, context: Any, namespace: str) -> None:
        self._namespace = "/" + namespace.strip("/")
        try:
            self.node = rclpy.create_node(
                f"console_{os.getpid()}", namespace=self._namespace, context=context
            )
        except InvalidNamespaceException:
            raise InputError(f"--namespace: {namespace!r} is not a ROS name") from None
        self._executor = SingleThreadedExecutor(context=context)
        self._executor.add_node(self.node)
        self._clients: dict[str, Any] = {}
        self._where = f"{self._namespace} of ROS_DOMAIN_ID={context.get_domain_id()}"

    def wait(self, condition: Callable[[], Any], seconds: float = PATIENCE) -> bool:
        """Take messages until a condition holds, or for at most this long."""
        end = time.monotonic() + seconds
        while not condition() and (left := end - time.monotonic()) > 0:
            self._executor.spin_once(timeout_sec=min(left, 0.05))
        return bool(condition())

    def call(self, service: str) -> str:
        """Return a service's answer, or raise its refusal."""
        response = self._request(Trigger, OWN + service, Trigger.Request())
        if not response.success:
            raise HbrlError(f"{service}: {response.message}")
        return str(response.message)

    def load(self, path: str) -> str:
        """Have the policy in a file on the supervisor's computer decide."""
        request = SetParameters.Request()
        request.parameters = [Parameter("policy_file", value=path).to_parameter_msg()]
        if not self.wait(self._supervisor):
            raise self._absent()
        self._request(SetParameters, f"{self._supervisor()}/set_parameters", request)
        return self.call("load")

    def jog(
        self, robot: int, speeds: list[float], turn: float, seconds: float, stop: Callable[[], bool]
    ) -> None:
        """Move one robot by hand, and leave them all disabled.

        Args:
            robot: Its number.
            speeds: For the first fields of its command. The others stand still.
            turn: For a robot whose command is a twist.
            seconds: For how long.
            stop: Says whether the user has asked to stop.
        """
        topic = f"robot_{robot}/jog"
        if not self.wait(lambda: self.node.get_subscriptions_info_by_topic(topic)):
            raise HbrlError(f"no real robot_{robot} listens in {self._where}")
        twists = "Twist" in self.node.get_subscriptions_info_by_topic(topic)[0].topic_type
        if len(speeds) > 1 if twists else turn:
            wrong, right = ("--field", "--turn") if twists else ("--turn", "--field")
            raise InputError(f"{wrong}: robot_{robot} takes --speed and {right}")
        message = TwistStamped() if twists else Float64MultiArray(data=speeds)
        if twists:  # Each kind of robot reads only its own axes.
            message.twist.linear.x = message.twist.linear.z = speeds[0]
            message.twist.angular.z = turn
        publisher = self.node.create_publisher(type(message), topic, 1)
        self.wait(publisher.get_subscription_count)
        if stop():
            return
        self.call("jog")
        end = time.monotonic() + seconds
        while not self.wait(stop, JOG_EVERY) and time.monotonic() < end:
            publisher.publish(message)
        self.call("disable")

    def watch(self, stop: Callable[[], bool]) -> Iterator[list[Any]]:
        """Give the nodes' `DiagnosticStatus`es each time that the supervisor publishes them."""
        news: list[list[Any]] = []

        def on_diagnostics(message: DiagnosticArray) -> None:
            own = [x for x in message.status if x.hardware_id == self._namespace]
            if own := [x for x in own if x.name.startswith(NODE_MARK)]:
                news[:] = [own]

        self.node.create_subscription(DiagnosticArray, DIAGNOSTICS, on_diagnostics, 10)
        while self.wait(lambda: news or stop()):
            if stop():
                return
            yield news.pop()
        raise self._absent()

    def _supervisor(self) -> str | None:
        """Return the name of the node that serves `load`, once it has been discovered."""
        load = self.node.resolve_service_name(OWN + "load")
        for name, namespace in self.node.get_node_names_and_namespaces():
            if namespace == self._namespace and name.endswith("supervisor"):
                services = self.node.get_service_names_and_types_by_node(name, namespace)
                if load in dict(services):
                    return str(name)
        return None

    def _request(self, kind: Any, service: str, request: Any) -> Any:
        if service not in self._clients:
            self._clients[service] = self.node.create_client(kind, service)
        if not self.wait(self._clients[service].service_is_ready):
            raise self._absent()
        future = self._clients[service].call_async(request)
        if not self.wait(future.done):
            raise HbrlError("the supervisor has not answered; see `hbrl watch`")
        return future.result()

    def _absent(self) -> HbrlError:
        return HbrlError(f"no supervisor is heard in {self._where}; try --domain and --namespace")


@contextmanager
def console(namespace: str, domain: int | None) -> Iterator[Console]:
    """Join a domain, or else the shell's."""
    # A discovery server shows the supervisor only to the kind of client that hardware nodes are.
    environment = connected(os.environ, domain, None)
    domain = int(environment.pop("ROS_DOMAIN_ID"))
    os.environ.update(environment)
    with own_context(domain=domain) as context:
        yield Console(context, namespace)

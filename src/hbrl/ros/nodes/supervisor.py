"""The supervisor: the user's services and view. No command waits for it."""

import math
import sys
import time
from collections.abc import Callable, Generator
from functools import partial
from types import coroutine
from typing import Any, cast

from rcl_interfaces.msg import ParameterDescriptor
from std_srvs.srv import Trigger
from visualization_msgs.msg import MarkerArray

from hbrl.core.errors import HbrlError
from hbrl.core.guard import State
from hbrl.ros.graph import Graph, RobotGraph
from hbrl.ros.markers import FRAME, labels
from hbrl.ros.node import Node
from hbrl.ros.nodes.health import Health
from hbrl.ros.nodes.steering import Steering
from hbrl.ros.parameters import GENERAL
from hbrl.ros.transport.bus import Bus
from hbrl.ros.transport.topic import pack_record
from hbrl.tasks.blame import explain

ORDERS = {
    "enable": State.ENABLED,
    "jog": State.JOGGING,
    "disable": "stopped",
    "reset": "reset",
}
"""The services that go to the robots themselves, with what each leaves them."""
ANSWER_WITHIN = 2.0
SHOW_EVERY = 0.1


class Supervisor(Node):
    """Serves each service as a `std_srvs/Trigger`, and publishes diagnostics and markers."""

    shows = tuple(GENERAL)

    def __init__(self, name: str, graph: Graph, bus: Bus) -> None:
        super().__init__(name, graph, bus)
        self._health, self._shown, self._ordering = Health(self), -math.inf, False
        self._steering = steering = Steering(self)
        self._send_order = self.sender(graph.topics.orders)
        self._send_markers, self._markers_failed = self.sender(graph.topics.markers), False
        words = "The policy file that the service `load` runs."
        self.declare_parameter("policy_file", "", ParameterDescriptor(description=words))
        services: dict[str, Callable[[], str]] = {
            "pause": partial(steering.pause, True),
            "resume": partial(steering.pause, False),
            "freeze": steering.freeze,
            "unfreeze": steering.unfreeze,
            "save": steering.save,
            "load": lambda: steering.load(self.get_parameter("policy_file").value),
        }
        for service, action in services.items():
            for service_name in graph.service_names(service):
                self.create_service(Trigger, service_name, partial(_serve, action))
        for order in ORDERS if graph.robots else ():
            for service_name in graph.service_names(order):
                self._serve_order(service_name, order)

    def start(self) -> None:
        """Disable the robots, since it knows nothing of a pause that an earlier one granted."""
        self._disable()

    def stop(self) -> None:
        """Disable the robots, which may run on other computers: after this nobody could."""
        self._disable()

    def tend(self) -> None:
        """Show the run, and set it going once every node is up."""
        if (now := self.clock.now()) - self._shown < SHOW_EVERY:
            return
        self._shown, health, steering = now, self._health, self._steering
        if not health.starting():
            steering.begin()
            if not self.graph.lock_step:
                steering.note_learners(gone=bool(health.gone(self.graph.learners)))
        health.publish(now)
        if self.count_subscribers(self.resolve_topic_name(self.graph.topics.markers.name)) and (
            arbiter := health.statuses.get("arbiter")
        ):
            self._draw(arbiter["observations"], arbiter["controllers"])

    def _draw(self, observations: list[list[float]], controllers: list[str]) -> None:
        """Publish the robot's markers. If they fail, say so once, and go on with plain labels."""
        online = cast(RobotGraph, self.graph).online
        plain = partial(labels, online.observation_fields)
        draw = plain if self._markers_failed else online.robot.markers or plain
        try:
            markers = MarkerArray(markers=draw(observations, controllers, online.constants))
        except Exception as error:  # noqa: BLE001 - to open RViz must not end a run
            print(f"hbrl: markers: {explain(error) or repr(error)}", file=sys.stderr)
            self._markers_failed = True
        else:
            for each in (x for x in markers.markers if x.header.frame_id == FRAME):
                each.header.frame_id = self.graph.frame()
            self._send_markers(markers)

    def status(self) -> dict[str, Any]:
        """Say which policy decides."""
        return self._steering.status()

    def _serve_order(self, name: str, order: str) -> None:
        """Answer from a task: before rclpy 7.1.11, the EventsExecutor awaits no callback."""
        service: Any = self.create_service(Trigger, name, lambda _request, response: response)
        send = service.send_response

        async def answer(response: Any, header: Any) -> None:
            await _until(lambda: not self._ordering)
            self._ordering = True
            refusal = self._objection(order) or await self._order(order)
            self._ordering = False
            response.success = not refusal
            response.message = refusal or f"the robots are {ORDERS[order]}"
            send(response, header)

        def defer(response: Any, header: Any) -> None:
            assert self.executor is not None
            self.executor.create_task(answer, response, header)

        service.send_response = defer

    def _objection(self, order: str) -> str:
        graph, health = self.graph, self._health
        if graph.lock_step:
            return "a simulation needs no enabling; use pause and resume"
        if order not in ("enable", "jog"):
            return ""
        if graph.launch.shadow:
            return "in shadow mode nothing is commanded"
        if absent := health.starting() or [x for x in graph.robots if x not in health.statuses]:
            return f"not heard from yet: {', '.join(absent)}"
        digest = cast(RobotGraph, graph).digest
        if odd := [x for x in graph.robots if health.statuses[x].get("constants") != digest]:
            return f"started with other constants than the supervisor: {', '.join(odd)}"
        return ""

    async def _order(self, order: str) -> str:
        """Give an order, and return why any robot has not followed it. All start, or none."""
        statuses, robots = self._health.statuses, self.graph.robots
        tokens = {name: statuses.get(name, {}).get("token") for name in robots}
        self.announce()  # a robot that has not heard it would refuse
        self._send_order(pack_record({"order": order, "tokens": list(tokens.values())}))

        def answered(name: str) -> bool:
            return bool(statuses.get(name, {}).get("token") != tokens[name])

        end = self.clock.now() + ANSWER_WITHIN
        await _until(lambda: all(map(answered, robots)) or self.clock.now() > end)
        replies = {x: statuses[x].get("refusal") if answered(x) else "no answer" for x in robots}
        refusal = "\n".join(f"{name}: {reply}" for name, reply in replies.items() if reply)
        if refusal and order in ("enable", "jog"):
            self._disable()
        return refusal

    def _disable(self) -> None:
        if self.graph.robots and not self.graph.lock_step:
            self._send_order(pack_record({"order": "disable"}))


def _serve(action: Callable[[], str], _request: Any, response: Any) -> Any:
    try:
        response.success, response.message = True, action()
    except (HbrlError, OSError) as error:
        response.success, response.message = False, str(error)
    return response


@coroutine
def _until(condition: Callable[[], bool]) -> Generator[None, None, None]:
    """Let the executor deliver messages until a condition holds."""
    while not condition():
        time.sleep(0.0005)  # the executor would spin, as it comes straight back
        yield

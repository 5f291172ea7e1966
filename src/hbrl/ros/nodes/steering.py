"""Pausing, freezing, saving and loading: the supervisor's side of the arbiter's mode."""

from functools import partial
from importlib import import_module
from itertools import count
from pathlib import Path
from typing import Any

from std_msgs.msg import String

from hbrl.core.errors import InputError
from hbrl.core.places import at_home
from hbrl.ros.node import Node
from hbrl.ros.nodes.streams import Mode
from hbrl.ros.transport.topic import pack_record, unpack_record
from hbrl.runs.families import parse_policy, policy_path, start_method
from hbrl.runs.folder import replace_text
from hbrl.runs.policy_file import PolicyFile, check_trained_for
from hbrl.runs.yaml_file import read_mapping
from hbrl.tasks.files import identified, same_task

STANDING_IN = "frozen while a learner is silent"


class Steering:
    """Each action returns what it did, or raises an `InputError`. It needs no robots."""

    def __init__(self, node: Node) -> None:
        self._graph, self._mode = node.graph, Mode()
        self._begun = node.graph.lock_step
        """A simulation runs without waiting for `begin`, so no order may wait for it either."""
        self._states: dict[str, String] = {}
        # States are restored into learners, so these must not be a learner node's.
        self._online = start_method(node.graph.settings).online()
        if node.online.learners and not node.graph.lock_step:
            # Compile and import now, and not while the robots wait for a sign of life.
            self._best()
            for name in ("scipy.linalg", "scipy.special"):
                import_module(name)
        self._held: PolicyFile | None = None
        self._source = "the learners'" if node.online.learners else "as launched"
        self._send = node.sender(node.graph.topics.mode)
        if node.online.tunables:
            node.listen(node.graph.topics.tuning, self._on_tuning)
        for learner, topic in node.graph.topics.learned.items():
            node.listen(topic, partial(self._on_learned, learner))

    def status(self) -> dict[str, Any]:
        """Say which policy decides."""
        return {"policy": self._source}

    def begin(self) -> None:
        """Let the arbiter know, once, that every node is up."""
        if not self._begun:
            self._begun = True
            self._change()

    def pause(self, paused: bool) -> str:
        """Have the robots stand, or go on."""
        self._change(paused=paused)
        return "paused" if paused else "resumed"

    def freeze(self) -> str:
        """Run the best policy that the learners know, with no exploring and no learning."""
        self._require_learners()
        self._hold(self._best(), "frozen")
        return "learning is frozen, and the best policy so far decides"

    def note_learners(self, *, gone: bool) -> None:
        """Freeze for as long as a learner is gone, since its last update was only a trial."""
        if gone and not self._mode.frozen:
            self._hold(self._best(), STANDING_IN)
        elif not gone and self._source == STANDING_IN:
            self.unfreeze()

    def unfreeze(self) -> str:
        """Go back to the learners' updates, on top of the policy that the run started from."""
        self._require_learners()
        if self._mode.frozen:
            self._held, self._source = None, "the learners'"
            part = self._graph.online.whole(None)
            self._change(frozen=False, version=self._mode.version + 1, part=part)
        return "learning goes on from the next episode"

    def save(self) -> str:
        """Write the held policy, or else the best so far, to a new file in the run's folder."""
        paths = (self._graph.folder.path / f"saved-{number}.yaml" for number in count(1))
        path = next(path for path in paths if not path.exists())
        replace_text(path, (self._held or self._best()).text())
        return str(path.absolute())

    def load(self, name: str) -> str:
        """Run the policy in a file, with learning frozen. The run's constants stay as they are."""
        if not name:
            raise InputError("set the supervisor's parameter policy_file first")
        graph = self._graph
        policy = _read_for(graph.settings.task, at_home(name))
        if not graph.lock_step:
            constants = graph.settings.constants
            check_trained_for(policy.constants, constants, graph.binding(), f"{name}: ")
        self._hold(policy, f"loaded from {name}")
        return f"{name} decides"

    def _require_learners(self) -> None:
        if not self._graph.online.learners:
            raise InputError("this run learns nothing")

    def _on_learned(self, learner: str, message: String) -> None:
        if not self._graph.lock_step:
            self._policy_of({learner: message})  # raises if it is not this run's
        self._states[learner] = message

    def _on_tuning(self, message: String) -> None:
        """Hold the policy with other values of some constants. The learners did not choose it."""
        policy: Any = self._held or self._best()
        try:
            changed = policy.changed({"tuned": policy.tuned | unpack_record(message)})
            self._hold(changed, "tuned by hand")
        except InputError as error:
            raise ValueError(error) from None

    def _best(self) -> PolicyFile:
        return self._policy_of(self._states)

    def _policy_of(self, states: dict[str, String]) -> PolicyFile:
        return self._online.policy({x: unpack_record(each)["state"] for x, each in states.items()})

    def _hold(self, policy: PolicyFile, source: str) -> None:
        part = self._graph.online.whole(policy)
        self._held, self._source = policy, source
        self._change(frozen=True, version=self._mode.version + 1, part=part)

    def _change(self, **values: Any) -> None:
        self._mode = self._mode._replace(**values)
        if self._begun:
            self._send(pack_record(self._mode._asdict()))


def _read_for(task: str, path: Path) -> PolicyFile:
    """Read a policy as one for the run's own task. A task file that it names is never run."""
    file = policy_path(path)
    values, where = dict(read_mapping(file)), f"{file}: "
    if not same_task(named := values.pop("task", None), task):
        raise InputError(f"{where}is for the task {named!s:.200}, not {task}")
    return parse_policy(identified(values, where, file) | {"task": task}, where)

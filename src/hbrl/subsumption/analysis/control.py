"""How likely each layer is to control. One that seldom does is starved of experience."""

from typing import NamedTuple

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.core.experience import NO_ACTION, NO_STATE
from hbrl.core.task import Task
from hbrl.subsumption.evaluation import episode_runner
from hbrl.subsumption.policy import Policy


class Layers(NamedTuple):
    """Probabilities for each layer, top first, over all the ticks of all the robots."""

    excited: Floats
    no_action: Floats
    """Given that it is excited."""
    controls: Floats


def control_probabilities(excited: Floats, no_action: Floats) -> Floats:
    """P(i controls) = Π_{j above i} P(j not active) · P(i excited) · P(i acts | excited).

    Here P(not active) = 1 - P(excited) + P(excited)·P(NoAction). It is exact if the behaviors
    are active independently of each other.
    """
    not_active = 1.0 - excited + excited * no_action
    reached = np.concatenate([[1.0], np.cumprod(not_active)])[:-1]
    controls: Floats = reached * excited * (1.0 - no_action)
    return controls


def random_no_action(actions: int, times: float = 1.0, plus: float = 0.0) -> float:
    """P(NoAction) = min(1, k/(|A| + k) + b), for random choice among |A| actions and NoAction.

    NoAction weighs k = `times` as much as an action, and b = `plus` is added to its probability.
    """
    return min(1.0, times / (actions + times) + plus)


def by_depth(layers: int, excited: float, no_action: float) -> Floats:
    """Return each layer's probability of control, where all the layers are alike."""
    return control_probabilities(np.full(layers, excited), np.full(layers, no_action))


def measure(task: Task, policy: Policy, episodes: int, seed: int) -> Layers:
    """Run a policy in the twin, and count what each layer did.

    A behavior that follows its rule counts as excited exactly where it is active.
    """
    layers = policy.structure
    counts = np.zeros((3, len(layers)))
    for _, experience, _ in episode_runner(task, seed)(policy, range(episodes)):
        active = experience.choices[..., layers] != NO_ACTION
        excited = active | (experience.states[..., layers] != NO_STATE)
        controls = experience.controllers[..., None] == layers
        counts += np.sum([excited, excited & ~active, controls], axis=(1, 2))
    ticks = episodes * task.constants.ticks * task.constants.robots
    return Layers(counts[0] / ticks, counts[1] / np.maximum(counts[0], 1.0), counts[2] / ticks)

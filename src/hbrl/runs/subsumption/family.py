"""The ways to train a subsumption policy, by the value of `learn`."""

from collections.abc import Mapping

from hbrl.runs.families import Family
from hbrl.runs.subsumption.behaviors import BehaviorLearning, ConcurrentLearning
from hbrl.runs.subsumption.coevolution import CoevolutionTraining
from hbrl.runs.subsumption.learning import Learning
from hbrl.runs.subsumption.optimizing import BehaviorsThenConstants, Everything, Optimizing
from hbrl.runs.subsumption.policy_file import SubsumptionFile
from hbrl.runs.worlds import evaluate_in_gazebo
from hbrl.subsumption.structure import SEARCHES
from hbrl.tasks import load_task


def usual_learn(values: Mapping[str, object]) -> str | None:
    """Learn the structure, and any tunable constants too, unless the learner cannot.

    A task with no behaviors to order is left to the family that grows some.
    """
    if values.get("candidate"):
        return "none"
    task = load_task(str(values["task"]))
    if not (values.get("policy") or len(task.behaviors) > len(task.pinned)):
        return None
    tunes = task.tunables and str(values.get("learner")) not in SEARCHES
    return "structure,constants" if tunes else "structure"


def backends(name: str) -> list[str]:
    """List where a task can run. Gazebo comes first if its robot has a model."""
    task = load_task(name)
    if (robot := task.wired(task.hardware.simulated("gazebo"))) is None:
        return ["twin"]
    return ["gazebo", "twin", "hardware"] if robot.in_gazebo else ["twin", "gazebo", "hardware"]


FAMILY = Family(
    policy=SubsumptionFile,
    trainings={
        "structure": Optimizing,
        "constants": Optimizing,
        "structure,constants": Optimizing,
        "behaviors": BehaviorLearning,
        "behaviors,constants": BehaviorsThenConstants,
        "both": ConcurrentLearning,
        "structure,behaviors,constants": Everything,
        "coevolution": CoevolutionTraining,
        "none": Learning,
    },
    constants=lambda task: load_task(task).constants,
    backends=backends,
    usual_learn=usual_learn,
    lacking={"evolution": "has not the paper's twin, which that needs; use learn=reinforcers"},
    in_gazebo=evaluate_in_gazebo,
)

"""The ways to train a subsumption policy, by the value of `learn`."""

from hbrl.runs.families import Family
from hbrl.runs.subsumption.behaviors import BehaviorLearning, ConcurrentLearning
from hbrl.runs.subsumption.coevolution import CoevolutionTraining
from hbrl.runs.subsumption.learning import Learning, StructureLearning
from hbrl.runs.subsumption.policy_file import SubsumptionFile
from hbrl.tasks import load_task

FAMILY = Family(
    policy=SubsumptionFile,
    trainings={
        "structure": StructureLearning,
        "behaviors": BehaviorLearning,
        "both": ConcurrentLearning,
        "coevolution": CoevolutionTraining,
        "none": Learning,
    },
    constants=lambda task: load_task(task).constants,
)

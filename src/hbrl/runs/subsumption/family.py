"""The ways to train a subsumption policy, by the value of `learn`."""

from hbrl.runs.families import Family
from hbrl.runs.subsumption.learning import Learning, StructureLearning
from hbrl.runs.subsumption.policy_file import SubsumptionFile
from hbrl.tasks import load_task

FAMILY = Family(
    policy=SubsumptionFile,
    trainings={"structure": StructureLearning, "none": Learning},
    constants=lambda task: load_task(task).constants,
)

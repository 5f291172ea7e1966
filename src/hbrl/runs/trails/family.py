"""The ways to train a trails policy, by the value of `learn`."""

from hbrl.runs.families import Family
from hbrl.runs.trails.evolution import EvolutionTraining
from hbrl.runs.trails.policy_file import TrailsFile
from hbrl.tasks.trails.constants import TrailsConstants

FAMILY = Family(
    policy=TrailsFile,
    trainings={"evolution": EvolutionTraining},
    constants=lambda _task: TrailsConstants(),
)

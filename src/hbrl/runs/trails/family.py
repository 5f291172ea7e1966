"""The ways to train a trails policy, by the value of `learn`."""

from hbrl.runs.families import Family
from hbrl.runs.trails.evolution import EvolutionTraining
from hbrl.runs.trails.life_file import LifeFile
from hbrl.runs.trails.living import AdultLiving, ChildLiving, Living, WholeLiving
from hbrl.tasks.trails.constants import TrailsConstants

FAMILY = Family(
    policy=LifeFile,
    trainings={
        "adult": AdultLiving,
        "child": ChildLiving,
        "both": WholeLiving,
        "none": Living,
        "evolution": EvolutionTraining,
    },
    constants=lambda _task: TrailsConstants(),
)

"""The ways to grow skills on any task, by the value of `learn`."""

from hbrl.runs.macro.evolution import EvolutionTraining
from hbrl.runs.macro.living import Living
from hbrl.runs.macro.policy_file import SkillsFile
from hbrl.runs.subsumption.family import FAMILY as SUBSUMPTION

FAMILY = SUBSUMPTION._replace(
    policy=SkillsFile,
    trainings={
        "reinforcers": EvolutionTraining,
        **dict.fromkeys(("adult", "child", "child,adult", "none"), Living),
    },
    usual_learn=lambda values: "adult" if values.get("policy") else "reinforcers",
    marked_by="skills",
)

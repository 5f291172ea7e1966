"""Behavior-based robot controllers, designed from a reward.

This is the public API. Each name is imported at its first use, so `import hbrl` costs nothing.
"""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from hbrl.registry import PACKAGES

if TYPE_CHECKING:
    from hbrl.api import Policy as Policy
    from hbrl.api import hand_design as hand_design
    from hbrl.api import load_policy as load_policy
    from hbrl.api import train as train
    from hbrl.core.behavior import Behavior as Behavior
    from hbrl.core.behavior import Table as Table
    from hbrl.core.commands import CommandTopic as CommandTopic
    from hbrl.core.commands import Joint as Joint
    from hbrl.core.commands import JointPositionCommand as JointPositionCommand
    from hbrl.core.commands import JointVelocityCommand as JointVelocityCommand
    from hbrl.core.commands import TwistCommand as TwistCommand
    from hbrl.core.errors import HbrlError as HbrlError
    from hbrl.core.errors import InputError as InputError
    from hbrl.core.hardware import Hardware as Hardware
    from hbrl.core.limits import Limits as Limits
    from hbrl.core.randomness import Random as Random
    from hbrl.core.randomness import integer as integer
    from hbrl.core.randomness import normal as normal
    from hbrl.core.randomness import uniform as uniform
    from hbrl.core.robot import OccupancyMap as OccupancyMap
    from hbrl.core.robot import Readings as Readings
    from hbrl.core.robot import Robot as Robot
    from hbrl.core.robot import World as World
    from hbrl.core.schema import NotNegative as NotNegative
    from hbrl.core.schema import Positive as Positive
    from hbrl.core.schema import Real as Real
    from hbrl.core.schema import Schema as Schema
    from hbrl.core.schema import Whole as Whole
    from hbrl.core.task import Constants as Constants
    from hbrl.core.task import Seconds as Seconds
    from hbrl.core.task import Task as Task
    from hbrl.core.task import Ticks as Ticks
    from hbrl.core.tunables import tunable as tunable
    from hbrl.core.uncertainty import uncertain as uncertain
    from hbrl.fitting.fit import fit as fit
    from hbrl.gym.parallel import ParallelTaskEnv as ParallelTaskEnv
    from hbrl.gym.single import TaskEnv as TaskEnv
    from hbrl.gym.world import gym_task as gym_task
    from hbrl.reports.tick_table import read_ticks as read_ticks
    from hbrl.subsumption.optimizer import Design as Design
    from hbrl.subsumption.optimizer import Optimizer as Optimizer
    from hbrl.subsumption.optimizer import SearchSpace as SearchSpace
    from hbrl.subsumption.trials import Outcomes as Outcomes
    from hbrl.subsumption.trials import Trials as Trials
    from hbrl.tasks import load_task as load_task

_HOMES = {
    "core.task": ("Task", "Constants", "Ticks", "Seconds"),
    "core.robot": ("Robot", "Readings", "World", "OccupancyMap"),
    "core.hardware": ("Hardware",),
    "core.limits": ("Limits",),
    "core.commands": (
        "Joint",
        "CommandTopic",
        "TwistCommand",
        "JointVelocityCommand",
        "JointPositionCommand",
    ),
    "core.tunables": ("tunable",),
    "core.uncertainty": ("uncertain",),
    "core.behavior": ("Behavior", "Table"),
    "core.randomness": ("Random", "uniform", "normal", "integer"),
    "core.errors": ("HbrlError", "InputError"),
    "fitting.fit": ("fit",),
    "reports.tick_table": ("read_ticks",),
    "tasks": ("load_task",),
    "api": ("train", "Policy", "load_policy", "hand_design"),
    "core.schema": ("Schema", "Real", "Positive", "NotNegative", "Whole"),
    "subsumption.optimizer": ("Optimizer", "SearchSpace", "Design"),
    "subsumption.trials": ("Trials", "Outcomes"),
    "gym.world": ("gym_task",),
    "gym.single": ("TaskEnv",),
    "gym.parallel": ("ParallelTaskEnv",),
}
_NAMES = {name: f"hbrl.{home}:{name}" for home, names in _HOMES.items() for name in names}
_NAMES |= {name: module for package in PACKAGES for name, module in package.public.items()}

if not TYPE_CHECKING:  # or a type checker would pass any misspelt name

    def __getattr__(name: str) -> Any:
        if name not in _NAMES:
            raise AttributeError(f"module 'hbrl' has no attribute {name!r}")
        globals()[name] = value = resolve_name(_NAMES[name])
        return value

    def __dir__() -> list[str]:
        return sorted(_NAMES)

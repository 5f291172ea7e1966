"""The tasks on which the default learner is compared with black-box tuners."""

from functools import cache
from pathlib import Path

import hbrl
from suite.twins import TWINS, twin_of

HERE = Path(__file__).parent
CHECKOUT = HERE.parents[2]

COMPILED = {
    "lifting": "lifting",
    "forager": CHECKOUT / "examples/forager/forager.py",
    "rover": CHECKOUT / "config/tasks/rover.py",
    "patrol": HERE / "patrol.py",
    "greenhouse": HERE / "greenhouse.py",
    "deck_landing": HERE / "deck_landing.py",
}
PUBLIC = {
    "MountainCar-v0": CHECKOUT / "examples/mountain_car.py",
    "Pendulum-v1": HERE / "pendulum.py",
    "Acrobot-v1": HERE / "acrobot.py",
}
NAMES = [*COMPILED, *PUBLIC]


@cache
def load(name):
    """Load a task. A Gymnasium id gives the compiled twin, and `real:ID` the environment."""
    if name in PUBLIC:
        return twin_of(load(f"real:{name}"), *TWINS[name])
    return hbrl.load_task(str((COMPILED | PUBLIC).get(name.removeprefix("real:"), name)))

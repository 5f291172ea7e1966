"""Gymnasium's environments as worlds for our learners, and our tasks as worlds for others'."""

from hbrl.core.errors import MissingError
from hbrl.tasks import TASKS

try:
    import gymnasium
except ImportError:
    raise MissingError("Gymnasium is not installed; run pip install 'hbrl[gym]'") from None

for _name in TASKS:
    gymnasium.register(f"hbrl/{_name}-v0", "hbrl.gym.single:TaskEnv", kwargs={"task": _name})

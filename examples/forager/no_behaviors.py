"""The forager with no behaviors at all, and no need of its battery. Training grows it skills."""

from dataclasses import replace

import forager

TASK = replace(
    forager.TASK.configured({"drain": 0.0, "idling": 0.0}), behaviors=[], pinned=[], hand_design=[]
)

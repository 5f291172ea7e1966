"""The settings of behavior learning."""

import math
from typing import Annotated, Any, Literal

from pydantic import Field, ValidationInfo, field_validator, model_validator

from hbrl.core.errors import unknown
from hbrl.core.schema import NotNegative, Positive, Schema, Share, Whole
from hbrl.subsumption.behaviors.credit import CREDITS
from hbrl.subsumption.behaviors.selection import SELECTIONS

Recency = Annotated[NotNegative, Field(le=100)]


class BehaviorOptions(Schema):
    """How behaviors learn. Episodes count from 1."""

    method: Literal["race", "values"] = "race"
    """A race of whole episodes, or the thesis's values. All the other options are for `values`, so
    to set one of them is to ask for that."""
    update: Literal["tick", "episode"] = "episode"
    """Learn each tick's reward as it comes, or each tick's return when the episode has ended."""
    discount: Share = 0.0
    """γ of the Monte Carlo return. 0 learns the immediate reward."""
    credit: str = "all"
    selection: str = "epsilon_greedy"
    exploration: NotNegative = 1.0
    """ε, or Boltzmann's temperature, is this over ln(episode + 1)."""
    alpha: Annotated[Positive, Field(le=1)] | None = None
    """A fixed learning rate. None takes 1/visits."""
    alpha_period: Annotated[Whole, Field(ge=1)] | None = None
    """With this, α = alpha/(1 + ⌊episode/alpha_period⌋)."""
    recency: Recency = 0.0
    """With α = 1/visits, the targets of episode n weigh n^recency. 0 gives the plain mean."""

    @model_validator(mode="before")
    @classmethod
    def _implied_method(cls, values: Any) -> Any:
        return {"method": "values"} | values if isinstance(values, dict) and values else values

    @field_validator("credit", "selection")
    @classmethod
    def _known(cls, name: str, field: ValidationInfo) -> str:
        known = CREDITS if field.field_name == "credit" else SELECTIONS
        if name not in known:
            raise ValueError(unknown(str(field.field_name), name, known))
        return name

    @field_validator("discount")
    @classmethod
    def _needs_the_episode(cls, discount: float, field: ValidationInfo) -> float:
        if discount and field.data.get("update") == "tick":
            raise ValueError("a return is known only when the episode ends; set update=episode")
        return discount

    @field_validator("alpha_period")
    @classmethod
    def _needs_a_rate(cls, period: int | None, field: ValidationInfo) -> int | None:
        if period and field.data.get("alpha") is None:
            raise ValueError("slows a fixed learning rate; set alpha too")
        return period

    def without_effect(self) -> dict[str, str]:
        """Name the options of `values` under the race, and `recency` beside a fixed rate."""
        if self.method == "race":
            return dict.fromkeys(type(self).model_fields.keys() - {"method"}, "method")
        return {"recency": "alpha"} if self.alpha else {}

    def schedule(self, episode: int) -> tuple[float, float]:
        """Return an episode's `Memory.schedule`."""
        slowing = 1 + episode // self.alpha_period if self.alpha_period else 1
        exploration = self.exploration / math.log(episode + 1)
        return (self.alpha or 0.0) / slowing, exploration


class ConcurrentOptions(BehaviorOptions):
    """The defaults while the structure is learned too.

    A search should judge nearly greedy tables, and those must follow the structures that it tries.
    """

    credit: str = "explorer"
    exploration: NotNegative = 0.15
    recency: Recency = 8.0


class BesideASearchOptions(ConcurrentOptions):
    """The defaults where the user has named a search of structures."""

    method: Literal["race", "values"] = "values"

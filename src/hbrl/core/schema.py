"""The base of everything that a user can set, and one wording for what is wrong with it."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from hbrl.core.errors import InputError, unknown


def _number(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"should be a number, not {str(value).lower()}")
    return value


Real = Annotated[float, BeforeValidator(_number)]
Whole = Annotated[int, BeforeValidator(_number)]
Positive = Annotated[Real, Field(gt=0)]
NotNegative = Annotated[Real, Field(ge=0)]
Share = Annotated[Real, Field(ge=0, le=1)]
Limit = Annotated[float, Field(gt=0, allow_inf_nan=True), BeforeValidator(_number)]
"""A bound that `.inf` lifts."""
Names = Annotated[
    list[str], BeforeValidator(lambda value: value.split(",") if isinstance(value, str) else value)
]
"""A list, which may be typed as `a,b`."""


class Schema(BaseModel):
    """Named values that cannot change. Unknown keys and numbers that are not finite are refused."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @classmethod
    def read(cls, values: Any, where: str = "") -> Self:
        """Check `values`, or raise an `InputError` that starts with `where` and names the key."""
        try:
            return cls.model_validate(values)
        except ValidationError as invalid:
            # A misspelt key is also a missing one, and the misspelling says more.
            error = min(invalid.errors(), key=lambda each: each["type"] != "extra_forbidden")
            raise InputError(where + cls._explain(error)) from None

    def changed(self, values: Mapping[str, Any], where: str = "") -> Self:
        """Return a checked copy with some values replaced."""
        return self.read({**self.model_dump(), **values}, where)

    def without_effect(self) -> dict[str, str]:
        """Map each key that has no effect with these values to the key that is the cause.

        Whoever sets such a key is refused, and told why.
        """
        return {}

    @classmethod
    def _explain(cls, error: ErrorDetails) -> str:
        steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in error["loc"])
        key = "".join(steps).removeprefix(".")
        if error["type"] == "extra_forbidden":
            fields = cls.model_fields
            for step in error["loc"][:-1]:
                section = getattr(fields.get(str(step)), "annotation", None)
                fields = getattr(section, "model_fields", {})
            return f"{key}: {unknown('key', error['loc'][-1], fields)}"
        if error["type"] == "missing":
            return f"{key}: is missing"
        if error["type"] == "value_error":
            cause = str(error["ctx"]["error"])
        else:
            cause = error["msg"].removeprefix("Input ")
            cause = f"{cause[0].lower()}{cause[1:]}, not {error['input']!r:.60}"
        return f"{key}: {cause}" if key else cause

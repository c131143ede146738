"""A section of params.yaml, and how its faults are told."""

import difflib
import re
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from vqarc.errors import UserError


def _not_a_switch(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return value


def _without_secrets(url: str) -> str:
    if not re.fullmatch(r"https?://[^/@?#\s]+(/[^?#\s]*)?", url):
        raise ValueError("should be like http://localhost:8000/v1; a key goes in OPENAI_API_KEY")
    return url


Url = Annotated[str, AfterValidator(_without_secrets)]
Count = Annotated[int, BeforeValidator(_not_a_switch), Field(ge=1)]
Natural = Annotated[int, BeforeValidator(_not_a_switch), Field(ge=0, lt=2**32)]
Share = Annotated[float, Field(ge=0, lt=1)]
Rate = Annotated[float, Field(gt=0, le=1)]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _name_unknown_keys(cls, values: Any) -> Any:
        for key in values if isinstance(values, dict) else ():
            if key not in cls.model_fields:
                close = difflib.get_close_matches(str(key), cls.model_fields, n=1)
                hint = (
                    f"did you mean {close[0]}?" if close else f"use {', '.join(cls.model_fields)}"
                )
                raise ValueError(f"unknown key {key}; {hint}")
        return values


def validate[SomeSection: Section](
    section: type[SomeSection], values: object, origin: str
) -> SomeSection:
    try:
        return section.model_validate(values)
    except ValidationError as error:
        faults = []
        for fault in error.errors():
            place = "".join(f"{key}." for key in fault["loc"]).rstrip(".")
            given = (
                "" if fault["type"] in ("value_error", "missing") else f", not {fault['input']!r}"
            )
            message = fault["msg"].removeprefix("Value error, ") + given
            faults.append(f"{place}: {message}" if place else message)
        raise UserError(f"{origin}: {'; '.join(faults)}") from None

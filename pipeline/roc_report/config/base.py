"""Building blocks of the config's schema. YAML hands over every scalar as typed; these give it its type."""

from pathlib import PurePath
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, GetPydanticSchema, StringConstraints
from pydantic_core import core_schema

PLAIN, MAPPING = "<plain>", "<mapping>"
"""Tags that `either` leaves in an error's path."""


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


def _as_text(value: Any) -> Any:
    return str(value) if isinstance(value, int | float | PurePath) else value


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def one_or_more(item: Any) -> BeforeValidator:
    return BeforeValidator(_as_list, json_schema_input_type=item | list[item])


def either(plain: Any, mapping: Any) -> GetPydanticSchema:
    """A union told apart by shape, so that a mistake gets one message and not one for each branch."""
    return GetPydanticSchema(
        lambda _, handler: core_schema.tagged_union_schema(
            {PLAIN: handler.generate_schema(plain), MAPPING: handler.generate_schema(mapping)},
            lambda value: MAPPING if isinstance(value, dict) else PLAIN,
        )
    )


Share = Annotated[float, Field(ge=0, le=1)]
OpenShare = Annotated[float, Field(gt=0, lt=1)]
Text = Annotated[
    str, StringConstraints(min_length=1), BeforeValidator(_as_text, json_schema_input_type=str | float | bool)
]
Labels = Annotated[list[Text], Field(min_length=1), one_or_more(Text)]
AnyLabels = Annotated[list[Text], one_or_more(Text)]

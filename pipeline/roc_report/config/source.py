"""The `dataset` part of a config: where the rows come from and how to read them."""

from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationError, ValidatorFunctionWrapHandler, WrapValidator, model_validator

from roc_report.config.base import AnyLabels, Labels, Part, Text, either, one_or_more


def _number_or_date(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    try:
        return validate(value)
    except ValidationError:
        raise ValueError("give a number, with a decimal point, or a date such as 2025-04-01.") from None


_Bound = Annotated[float | date, Field(union_mode="left_to_right"), WrapValidator(_number_or_date)]
_Line = Annotated[int, Field(ge=1, lt=2**31)]


class Bounds(Part):
    min: _Bound | None = None
    max: _Bound | None = None
    format: Text | None = Field(default=None, description='How the column writes its dates, such as "%d/%m/%Y".')

    @model_validator(mode="after")
    def _is_a_range(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("give min, max or both.")
        if self.min is not None and self.max is not None:
            if type(self.min) is not type(self.max):
                raise ValueError("give two numbers, or two dates.")
            if self.min > self.max:  # type: ignore[operator]
                raise ValueError("min is above max. Swap them.")
        return self


class Source(Part):
    path: Text | None = Field(default=None, description="The data file or Parquet folder, relative to the config.")
    sql: Text | None = Field(default=None, description="A query to run, read-only, in place of a file.")
    connection_env: Text | None = Field(
        default=None, description="The environment variable that holds the database's URL."
    )
    sheet: Text | None = Field(default=None, description="The workbook's sheet.")
    columns: list[Text] = Field(default=[], description="The columns' names, for a file with no header row.")
    skip_rows: Annotated[list[_Line], one_or_more(_Line)] = Field(
        default=[], description="Lines or sheet rows to pass over, counted from 1."
    )
    transpose: bool = Field(default=False, description="Each column is a case, and the first names the variables.")
    separator: str | None = Field(
        default=None, description="One character, or `tab`. Found from the header unless given."
    )
    decimal: Literal[".", ","] | None = Field(default=None, description="Needed only where numbers read two ways.")
    encoding: Text | None = Field(default=None, description="Needed only beyond UTF-8, UTF-16 and Windows-1252.")
    missing: Annotated[AnyLabels | dict[str, Labels], either(AnyLabels, dict[str, Labels])] = Field(
        default=[], description="Extra markers of a missing value: a list, or a list for each column."
    )
    exact: AnyLabels = Field(default=[], description="Columns to take as typed: no labels merged, no code questioned.")
    detection_limit: Literal["half", "limit"] | None = Field(
        default=None, description="Read <x as half of x, or as x. >x is read as x."
    )
    keep: dict[str, Annotated[Labels | Bounds, either(Labels, Bounds)]] = Field(
        default={}, description="Use only the rows whose column has one of these values, or lies in {min, max}."
    )

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if self.path and self.sql:
            raise ValueError("give path or sql, not both.")
        if bool(self.sql) != bool(self.connection_env):
            raise ValueError("sql and connection_env go together. Give both.")
        if self.connection_env and not self.connection_env.isidentifier():
            raise ValueError("connection_env takes the name of an environment variable, not the address itself.")
        if self.separator not in (None, "tab", "\\t") and len(self.separator or "") != 1:
            raise ValueError('separator is one character, such as ";", or the word tab.')
        if self.transpose and self.columns:
            raise ValueError("with transpose, the names stand in the first column. Remove columns.")
        if self.separator in ('"', "\n", "\r"):
            raise ValueError("a quote or a line end cannot be the separator. Remove separator.")
        return self

    def inheriting(self, other: "Source") -> "Source":
        """With the other's settings for all that this one does not state. They stay out of `model_fields_set`."""
        own = self.model_fields_set | {"path", "sql", "connection_env"}
        settings = {name: getattr(self if name in own else other, name) for name in Source.model_fields}
        return Source.model_construct(self.model_fields_set, **settings)


def path_alone(value: Any) -> Any:
    return value if isinstance(value, dict) else {"path": value}

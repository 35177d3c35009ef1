"""A model as a config writes it."""

from typing import Annotated, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from roc_report import limits
from roc_report.config.base import Labels, Part, Text, either, one_or_more
from roc_report.config.cutoffs import WrittenCutoff


class WrittenTerm(Part):
    log: Text | None = Field(default=None, description="The natural logarithm of a column.")
    category: Text | None = Field(
        default=None, description="A column whose values are levels, even if they are numbers."
    )
    spline: Text | None = Field(default=None, description="A natural cubic spline of a column.")
    knots: int = Field(default=4, ge=3, le=7, description="How many knots a spline has.")
    interaction: list[Text] | None = Field(
        default=None, min_length=2, max_length=3, description="The product of columns."
    )

    @model_validator(mode="after")
    def _is_one_term(self) -> Self:
        if len(self.model_dump(exclude_none=True, exclude={"knots"})) != 1:
            raise ValueError("a term is a column, or one of log, category, spline and interaction.")
        if "knots" in self.model_fields_set and not self.spline:
            raise ValueError("knots applies only to a spline. Remove it.")
        return self


class Term(NamedTuple):
    kind: str
    """column, log, category, spline or interaction."""
    columns: tuple[str, ...]
    knots: int = 0

    @classmethod
    def of(cls, written: str | WrittenTerm) -> "Term":
        if isinstance(written, str):
            return cls("column", (written,))
        [(kind, columns)] = written.model_dump(exclude_none=True, exclude={"knots"}).items()
        return cls(kind, (columns,) if isinstance(columns, str) else tuple(columns), written.knots * (kind == "spline"))

    @property
    def name(self) -> str:
        return f"{self.kind}({self.columns[0]})" if self.kind in ("log", "spline") else ":".join(self.columns)


_Term = Annotated[Text | WrittenTerm, either(Text, WrittenTerm)]
Cutoffs = Annotated[list[WrittenCutoff], Field(min_length=1, max_length=limits.CUTOFFS), one_or_more(WrittenCutoff)]


class GrayZone(Part):
    sensitivity: float = Field(gt=0, le=1, description="Rule out below the cutoff that keeps this sensitivity.")
    specificity: float = Field(gt=0, le=1, description="Rule in above the cutoff that keeps this specificity.")


class ModelEntry(Part):
    name: Text | None = Field(default=None, description="Default: its column, or its terms.")
    predictor: Text | None = Field(default=None, description="One column, in its own units.")
    logistic: Annotated[list[_Term], Field(min_length=1, max_length=limits.COEFFICIENTS), one_or_more(_Term)] | None = (
        Field(default=None, description="The terms of a logistic fit, or `all`.")
    )
    probability: Text | None = Field(default=None, description="A column of probabilities made elsewhere.")
    predicted_class: Text | None = Field(default=None, description="A column of classes made elsewhere.")
    each: Labels | None = Field(default=None, description="Columns or patterns to screen one by one, or `all`.")
    cutoffs: Cutoffs | None = Field(default=None, description="Numbers, or rules that choose one.")
    inclusive: bool = Field(default=False, description="Whether a score equal to the cutoff is positive.")
    gray_zone: GrayZone | None = Field(default=None, description="Two cutoffs, with an undecided zone between.")
    direction: Literal["higher", "lower", "auto"] | None = Field(default=None, description="Which values are positive.")
    levels: Annotated[list[Text], Field(min_length=2, max_length=limits.CATEGORY_LEVELS)] | None = Field(
        default=None, description="The labels of a text column, lowest first."
    )
    exclude: Labels | None = Field(default=None, description="Columns or patterns that `all` and `each` leave out.")
    penalty: Literal["firth"] | None = Field(default=None, description="Ask for Firth's fit.")
    positive: Labels | None = Field(default=None, description="The predicted labels that mean positive.")

    @property
    def kinds(self) -> list[str]:
        return [kind for kind in SETTINGS if getattr(self, kind) is not None]


_SCORED = ("cutoffs", "inclusive", "gray_zone")
SETTINGS = {
    "predictor": ("name", *_SCORED, "direction", "levels"),
    "logistic": ("name", *_SCORED, "exclude", "penalty"),
    "probability": ("name", *_SCORED),
    "predicted_class": ("name", "positive"),
    "each": ("name", *_SCORED, "direction", "exclude"),
}
"""Each kind of model, and the settings that apply to it."""
PROBABILITY_KINDS = ("logistic", "probability")

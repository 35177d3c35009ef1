"""What every model in a config may have. Each kind adds its own settings, in its module under models/."""

from itertools import pairwise
from typing import Annotated, Any, NamedTuple, Self

from pydantic import BeforeValidator, Field, model_validator

from roc_report import limits
from roc_report.config.base import Labels, Part, Text, either, one_or_more
from roc_report.config.cutoffs import WrittenCutoff


class WrittenTerm(Part):
    log: Text | None = Field(default=None, description="The natural logarithm of a column.")
    category: Text | None = Field(
        default=None, description="A column whose values are levels, even if they are numbers."
    )
    reference: Text | None = Field(default=None, description="The level that a category's others are held against.")
    spline: Text | None = Field(default=None, description="A natural cubic spline of a column.")
    knots: int = Field(default=4, ge=3, le=7, description="How many knots a spline has.")
    interaction: list[Text] | None = Field(
        default=None, min_length=2, max_length=3, description="The product of columns."
    )

    @property
    def forms(self) -> dict[str, Any]:
        return self.model_dump(exclude_none=True, exclude={"knots", "reference"})

    @model_validator(mode="after")
    def _is_one_term(self) -> Self:
        if len(self.forms) != 1:
            raise ValueError("a term is a column, or one of log, category, spline and interaction.")
        for setting, form in (("knots", "spline"), ("reference", "category")):
            if setting in self.model_fields_set and form not in self.forms:
                raise ValueError(f"{setting} applies only to a {form}. Remove it.")
        return self


class Term(NamedTuple):
    form: str
    """column, log, category, spline or interaction."""
    columns: tuple[str, ...]
    knots: int = 0
    reference: str | None = None

    @classmethod
    def of(cls, written: str | WrittenTerm) -> "Term":
        if isinstance(written, str):
            return cls("column", (written,))
        [(form, named)] = written.forms.items()
        columns = (named,) if isinstance(named, str) else tuple(named)
        return cls(form, columns, written.knots * (form == "spline"), written.reference)

    @property
    def name(self) -> str:
        return f"{self.form}({self.columns[0]})" if self.form in ("log", "spline") else ":".join(self.columns)


def _band_count_or_edges(written: Any) -> int | list[float]:
    try:
        bands = [float(edge) for edge in written] if isinstance(written, list) else int(written)
    except (TypeError, ValueError):
        raise ValueError("give a number of bands, such as 10, or their edges, such as [100, 125, 160].") from None
    if not 2 <= (bands if isinstance(bands, int) else len(bands) + 1) <= limits.BANDS:
        raise ValueError(f"there must be 2 to {limits.BANDS} bands.")
    if isinstance(bands, list) and any(low >= high for low, high in pairwise(bands)):
        raise ValueError("the edges must rise. List each once, lowest first.")
    return bands


_Term = Annotated[Text | WrittenTerm, either(Text, WrittenTerm)]
Terms = Annotated[list[_Term], Field(min_length=1, max_length=limits.SCREENED_COLUMNS), one_or_more(_Term)]
Cutoffs = Annotated[list[WrittenCutoff], Field(min_length=1, max_length=limits.CUTOFFS), one_or_more(WrittenCutoff)]
Bands = Annotated[int | list[float], BeforeValidator(_band_count_or_edges)]


class GrayZone(Part):
    sensitivity: float = Field(gt=0, le=1, description="Rule out below the cutoff that keeps this sensitivity.")
    specificity: float = Field(gt=0, le=1, description="Rule in above the cutoff that keeps this specificity.")


class ModelEntry(Part):
    name: Text | None = Field(default=None, description="Default: its column, or its terms.")
    cutoffs: Cutoffs | None = Field(default=None, description="Numbers, or rules that choose one.")
    inclusive: bool = Field(default=False, description="Whether a score equal to the cutoff is positive.")
    gray_zone: GrayZone | None = Field(default=None, description="Two cutoffs, with an undecided zone between.")
    bands: Bands | None = Field(default=None, description="How many score bands, or their edges.")


class SweepingEntry(ModelEntry):
    """Of a kind whose columns may be `all`."""

    exclude: Labels | None = Field(default=None, description="Columns or patterns that `all` and `each` leave out.")

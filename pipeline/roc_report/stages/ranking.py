"""The models' order, best first. Where their rows differ, each pair is ordered on the cases that it shares."""

from collections import Counter
from collections.abc import Sequence

from roc_report.results.comparisons import Comparison
from roc_report.results.models import Model


def rank_models(
    models: Sequence[Model], comparisons: Sequence[Comparison], reference: str | None
) -> tuple[list[str], str | None]:
    """The names, and where it needs saying, a sentence on the rows."""
    by_name = {model.name: model for model in models}
    pairs = [pair for pair in comparisons if pair.difference.value is not None]
    rows_differ = any(pair.n < max(by_name[pair.a].lead.n, by_name[pair.b].lead.n) for pair in pairs)
    lead: Counter[str] = Counter()
    for pair in pairs if rows_differ else ():
        a, b, gap = pair.a, pair.b, pair.difference.value or 0
        # Against one reference the gaps themselves give the order; among all pairs, the pairs won.
        step = round(gap, 12) if reference else (gap > 1e-12) - (gap < -1e-12)
        lead.update({a: step * (a != reference), b: -step * (b != reference)})

    def merit(model: Model) -> tuple[bool, bool, float, float]:
        auc = model.lead.auc.value
        return auc is not None, model.validated is not None, lead[model.name], round(auc or 0, 12)

    names = [model.name for model in sorted(models, key=merit, reverse=True)]
    if not rows_differ:
        return names, None
    sizes = [pair.n for pair in pairs]
    shared = f"{min(sizes):,}" + f" to {max(sizes):,}" * (max(sizes) > min(sizes))
    how = f"by their gaps to {reference}" if reference else "pair by pair"
    cause = "Missing values leave the models with different cases"
    return names, f"{cause}, so they are ranked {how}, on the {shared} cases that both have."

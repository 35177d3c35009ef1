"""The finding that the page, the terminal and the Markdown summary share, and the makings of sentences."""

import re
from collections.abc import Iterable

from roc_report.report.digits import Show, count_text, index_text, interval_text, p_clause, share_text
from roc_report.report.outline import SELECTED, ModelView, Outline, rivals, single_predictors
from roc_report.results.comparisons import Comparison
from roc_report.results.models import Screen
from roc_report.results.run import Results
from roc_report.stats.estimate import Estimate

RATES = ("sensitivity", "specificity")
MOST_LISTED = 30
# Unicode's isolates. The page sets what lies between them apart, as a name may be any word in any script.
NAME = re.compile("\u2068([^\u2068\u2069]*)\u2069")


def marked(name: str) -> str:
    return f"\u2068{name}\u2069"


def joined(items: Iterable[str], most: int = MOST_LISTED) -> str:
    every = list(items)
    if len(every) > most:
        every[most - 1 :] = [f"{len(every) - most + 1:,} more that the results file lists"]
    return " and ".join(filter(None, [", ".join(every[:-1]), *every[-1:]]))


def counted(number: float, noun: str) -> str:
    return f"{count_text(number)} {noun}{'s' if number != 1 else ''}"


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith(".") else ".")


def labeled(model: ModelView, noun: str = "figure") -> str:
    """To follow the leading figures of its main cutoff."""
    basis = model.cutoff_basis
    if model.auc_basis == SELECTED:
        return " (flattered by its selection)"
    return f" ({basis}{f' {noun}' if basis == model.lead.basis else ''})" if basis else ""


def with_interval(outline: Outline, figure: Estimate, show: Show = index_text, approximate: bool = False) -> str:
    interval = interval_text(figure, show)
    return show(figure.value) + (f" ({'approximate ' * approximate}{outline.ci} {interval})" if interval else "")


def cited(test: str, p: float, pairs: list[Comparison]) -> str:
    """A test of one of these pairs, to close a sentence."""
    return f"({test}, {'adjusted ' if pairs[1:] else ''}{p_clause(p)})"


def headline(results: Results) -> str:
    """Which model leads, by how much and how surely, as plain text."""
    outline = Outline(results)
    return NAME.sub(r"\1", f"{answer(outline)} {elsewhere(outline)}").replace("\n", " ").strip()


def answer(outline: Outline) -> str:
    """Screens as wholes, then the best single predictor, then what a model of several adds to it."""
    if not outline.with_auc:
        return " ".join(calls(outline, model) for model in outline.ranked[:2])
    parts = [_screen(outline, screen) for screen in outline.results.screens]
    screened = [model for model in outline.with_auc if model.screen]
    if len(parts) == 1 and 1 < len(screened) == len(outline.screened):
        first, second = screened[:2]
        parts[0] += f" {marked(first.name)} ranks ahead of {marked(second.name)}. {verdict(outline, first, second)}"
    ranked = [model for model in outline.with_auc if not (parts and model.screen)]
    if len(singles := single_predictors(rivals(ranked))) > 1:
        others = [model for model in rivals(ranked) if len(model.columns) > 1 or model.traits.elsewhere]
        parts.append(f"{'Of the single predictors, ' if others else ''}{_first_against_second(outline, singles)}")
        parts += [_beyond(outline, model, singles[0]) for model in others[:1]]
    elif ranked:
        parts.append(_first_against_second(outline, ranked))
    return "\n".join(parts + [calls(outline, model) for model in ranked if len(outline.with_auc) == 1])


def elsewhere(outline: Outline) -> str:
    """What cannot be known of the output of someone else's model."""
    models = [model for model in outline.ranked if model.traits.elsewhere]
    if not models:
        return ""
    names = joined(marked(model.name) for model in models)
    subject = "These predictions" if len(models) == len(outline.ranked) else f"The predictions of {names}"
    chosen = any(model.validated and cutoff.chosen for model in models for cutoff in model.apparent.cutoffs)
    return (
        f"{subject} were made elsewhere{', so only the cutoffs chosen here were validated' if chosen else ''}. "
        "This report cannot know whether they come from a model trained on these cases; if so, the figures flatter it."
    )


def _screen(outline: Outline, screen: Screen) -> str:
    best = outline.by_name[screen.best]
    picked = (
        f"{marked(best.name)} came first; its selected AUC, {index_text(best.apparent.auc.value)}, is from the cases "
        "that picked it, and flatters it."
    )
    if screen.auc.value is None:
        return f"Of {counted(screen.columns, 'screened column')}, {picked} The pick was not validated."
    return (
        f"Picking the best of {counted(screen.columns, 'column')} gives a {screen.basis} AUC of "
        f"{with_interval(outline, screen.auc)}{_chance(screen.auc)}. {picked}"
    )


def _has_auc(outline: Outline, model: ModelView, rank: str = "") -> str:
    name, lead = model.auc_name, model.lead
    figure = with_interval(outline, lead.auc, approximate=lead.auc_approximate)
    named = f"the {rank} {name}, " if rank else f"{'an' if name[0] in 'aA' else 'a'} {name} of "
    return f"{marked(model.name)} has {named}{figure}{'' if lead.auc_approximate else _chance(lead.auc)}"


def _chance(auc: Estimate) -> str:
    return ", which could be mere guessing" if (auc.low or 0) <= 0.5 <= (auc.high or 0) else ""


def _on_same_cases(outline: Outline, one: ModelView, other: ModelView) -> bool:
    pair = outline.results.comparison(one.name, other.name)
    return one.lead.n == other.lead.n and (pair is None or pair.n == one.lead.n)


def _first_against_second(outline: Outline, ranked: list[ModelView]) -> str:
    """Of the first of some models that have an AUC, against the second."""
    first, *others = rivals(ranked)
    if not others:
        return f"{_has_auc(outline, first)}."
    second = others[0]
    gap = (first.lead.auc.value or 0) - (second.lead.auc.value or 0)
    if not _on_same_cases(outline, first, second) or gap < -1e-12:
        own = counted(first.lead.n, "case")
        text = f"{_has_auc(outline, first)} on its own {own}, and ranks ahead of {marked(second.name)}."
    elif gap < 1e-12:
        text = f"{_has_auc(outline, first, 'highest')}, and shares it with {marked(second.name)}."
    else:
        rank = "highest" if others[1:] else "higher"
        text = f"{_has_auc(outline, first, rank)}, ahead of {marked(second.name)} by {_gap(gap)}."
    return f"{text} {verdict(outline, first, second)}"


def _gap(gap: float) -> str:
    return index_text(abs(gap)) if abs(gap) >= 0.0005 else "less than 0.001"


def _beyond(outline: Outline, model: ModelView, single: ModelView) -> str:
    opening = f"With {len(model.columns):,} predictors together, " if len(model.columns) > 1 else "By comparison, "
    gap = (model.lead.auc.value or 0) - (single.lead.auc.value or 0)
    against = f", {_gap(gap)} {'above' if gap >= 0 else 'below'} {marked(single.name)}"
    if not _on_same_cases(outline, model, single):
        against = f" on its own {counted(model.lead.n, 'case')}"
    ahead, behind = sorted((model, single), key=lambda each: outline.results.ranking.index(each.name))
    return f"{opening}{_has_auc(outline, model)}{against}. {verdict(outline, ahead, behind)}"


def verdict(outline: Outline, ahead: ModelView, behind: ModelView) -> str:
    """What the deciding test allows us to say, beside the AUCs of the cases that it used."""
    results = outline.results
    if (pair := results.comparison(ahead.name, behind.name)) is None:
        text = "They were not tested against each other."
        if results.reference and results.comparison(ahead.name, results.reference):
            other = verdict(outline, ahead, outline.by_name[results.reference])
            text += f" Against the reference, {marked(results.reference)}, {other[0].lower()}{other[1:]}"
        return text
    if pair.aucs is None or _on_same_cases(outline, ahead, behind):
        return _conclusion(outline, pair, ahead.name)
    aucs = dict(zip((pair.a, pair.b), map(index_text, pair.aucs), strict=True))
    return (
        f"On the {counted(pair.n, 'case')} that the two share, the AUC is {aucs[ahead.name]} for {marked(ahead.name)} "
        f"and {aucs[behind.name]} for {marked(behind.name)}. {_conclusion(outline, pair, ahead.name)}"
    )


def _conclusion(outline: Outline, pair: Comparison, ahead: str) -> str:
    nested = pair.leading_ratio
    p = nested.p_holm if nested else pair.p_holm
    if p is None:
        return sentence(f"they cannot be tested against each other{': ' + pair.reason if pair.reason else ''}")
    if pair.approximate:
        return "With these data a test is only approximate, so no difference is claimed."
    test = cited(outline.nested_test if nested else "paired DeLong test", p, outline.tested_pairs)
    if nested and pair.better == nested.larger:
        # That test is of the fit. Beside two AUCs it must not pass for a test of their difference.
        unproven = pair.p_holm is None or pair.p_holm >= outline.alpha
        return f"The added terms improve the fit {test}{', though the gain in AUC could be chance' * unproven}."
    if nested and p < outline.alpha:
        return f"The added terms improve the fit {test} but not the held-out AUC, so neither is called better."
    if pair.better is None:
        return f"There is no evidence {'that the added terms improve the fit' if nested else 'of a difference'} {test}."
    if pair.better != ahead:
        return f"Even so, the cases that they share support {marked(pair.better)} {test}."
    return f"The data support a difference {test}."


def calls(outline: Outline, model: ModelView) -> str:
    cutoff = model.cutoff
    found, cleared = (with_interval(outline, cutoff.metrics[name], share_text) for name in RATES)
    whom = f"where {cutoff.call}" if set(cutoff.call) & set("<>≤≥=") else cutoff.call
    return (
        f"{f'Calling positive {whom}' if model.traits.ranks else marked(model.name)} finds {found} of the "
        f"{outline.positive_word} cases and clears {cleared} of the {outline.negative_word} "
        f"ones{labeled(model, 'figures')}."
    )

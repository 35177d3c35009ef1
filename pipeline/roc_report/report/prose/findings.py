"""Sentences on the data, the cutoffs and the comparisons."""

import re
from itertools import pairwise

from roc_report.report.digits import count_text, index_text, number_text, p_clause, plain_text, share_text
from roc_report.report.outline import SELECTED, ModelView, Outline
from roc_report.report.wording import counted, joined, marked, sentence
from roc_report.stats.estimate import ChiSquare

MOST_TERMS = 100
FITTED_BY = {
    "maximum_likelihood": "maximum likelihood",
    "firth": "Firth’s penalised likelihood",
    "ridge": "ridge-penalised likelihood",
    "lasso": "lasso-penalised likelihood",
}


def _chi_square(test: ChiSquare) -> str:
    return f"χ² = {test.statistic:,.2f} on {counted(test.df, 'degree')} of freedom, {p_clause(test.p)}"


def data_line(outline: Outline) -> str:
    rows, study = outline.results.rows, outline.study
    clusters = f" in {counted(rows.clusters, 'cluster')}" if rows.clusters else ""
    defined = "" if outline.positive_word == outline.positive else f"{outline.positive}; "
    share = share_text(rows.prevalence) + (" when weighted" if outline.weighted else "")
    source, follow_up = outline.results.provenance.data, study.follow_up
    source += f", leaving out {follow_up.censored:,} censored before {outline.horizon}" if follow_up else ""
    return (
        f"{counted(rows.used, 'case')}{clusters} from {source}: {rows.positive:,} "
        f"{outline.positive_word} ({defined}{share}) and {rows.negative:,} {outline.negative_word}. "
        + outline.validation.summary
    )


def classes(outline: Outline) -> str:
    study, rows = outline.study, outline.results.rows

    def described(name: str, labels: list[str]) -> str:
        listed = joined(f"“{label}”" for label in labels)
        return listed if [name] == labels else f"{name} (recorded as {listed})"

    positive = described(study.positive_name, study.positive_labels)
    negative = described(study.negative_name, study.negative_labels)
    if study.follow_up:
        positive += f" by the horizon, {outline.horizon}"
        negative = "everyone followed past the horizon with no such event"
    parts = joined(f"{share_text(part.positive / part.cases)} in the {part.name}" for part in outline.parts)
    return (
        f"The outcome is {study.outcome}. The positive class, the one to detect, is {positive}, with "
        f"{counted(rows.positive, 'case')}. The negative class is {negative}, with {rows.negative:,}. The prevalence, "
        f"the {'weighted ' * outline.weighted}share of cases that are positive, is {share_text(rows.prevalence)}"
        f"{f' ({parts})' if parts and not outline.weighted else ''}."
    )


def meaning(outline: Outline, model: ModelView) -> str:
    """One of its matrices, read out: that of a stated cutoff, if it has one."""
    figures = model.in_matrices
    cutoff = min(figures.cutoffs, key=lambda each: each.chosen)
    basis = f" ({figures.basis} counts)" if model.cutoff_bases(figures.cutoffs.index(cutoff))[0].basis else ""
    positives, negatives = cutoff.tp + cutoff.fn, cutoff.tn + cutoff.fp
    return (
        f"Take {marked(model.name)} with the rule “{cutoff.call}”{', in sums of weights' * outline.weighted}. Of "
        f"{counted(positives, f'{outline.positive_word} case')}, it finds {count_text(cutoff.tp)} and "
        f"misses {count_text(cutoff.fn)}; of {counted(negatives, f'{outline.negative_word} one')}, it clears "
        f"{count_text(cutoff.tn)} and wrongly flags {count_text(cutoff.fp)}{basis}."
    )


def trade(outline: Outline, model: ModelView) -> str:
    """What each step from the strictest cutoff to the most lenient gains and costs."""
    distinct = {(cutoff.tp, cutoff.fp): cutoff for cutoff in reversed(model.in_matrices.cutoffs)}
    if len(distinct) == 1:
        return "These cutoffs all make the same calls." if len(model.in_matrices.cutoffs) > 1 else ""
    steps = []
    for strict, lenient in pairwise(distinct[counts] for counts in sorted(distinct)):
        found, alarms = lenient.tp - strict.tp, lenient.fp - strict.fp
        gain = counted(found, f"more {outline.positive_word} case") if found else "no further case"
        cost = f"at the price of {counted(alarms, 'more false positive')}" if alarms else "with no more false positives"
        steps.append(f"Moving from “{strict.call}” to “{lenient.call}” finds {gain}, {cost}.")
    return " ".join(steps)


def comparison(outline: Outline) -> str:
    results, tested = outline.results, outline.tested_pairs
    parts = [results.ranked_on] if results.ranked_on else []
    if len(tested) > 1 and not all(pair.approximate for pair in tested):
        supported = sum(pair.better is not None for pair in tested)
        share = "none" if not supported else "each" if supported == len(tested) else f"{supported:,}"
        by_fit = sum(bool(pair.better and pair.leading_ratio) for pair in tested)
        how = f"; in {by_fit:,}, that rests on the {outline.nested_test} of added terms" if by_fit > 0 else ""
        parts.append(f"The data support one model over the other in {share} of the {len(tested):,} pairs tested{how}.")
    if results.overall_test:
        rough = any(pair.approximate for pair in results.comparisons)
        name = "An approximate test" if rough else "A joint test"
        shared = ", on the cases that all the models have," if results.ranked_on else ""
        parts.append(f"{name} of whether the AUCs differ at all{shared} gives {_chi_square(results.overall_test)}.")
    if tested and any(model.auc_basis == SELECTED for model in outline.ranked):
        parts.append("These tests make no allowance for the screen that selected the columns.")
    if results.reference:
        parts.append(f"Each model is compared with the reference, {marked(results.reference)}.")
    return " ".join(parts)


def screen(outline: Outline) -> str:
    adjusted = [model.screen.p_adjusted for model in outline.screened if model.screen]
    below = sum(p is not None and p < outline.alpha for p in adjusted)
    detailed = sum(model.detailed for model in outline.screened)
    text = (
        f"The screen tried {counted(len(adjusted), 'column')}, each alone as a predictor. "
        f"The adjusted p is below {outline.alpha:.6g} for {f'{below:,}' if below else 'none'} of them."
    )
    if detailed < len(adjusted):
        text += f" The best {detailed} are followed through the other sections."
    return text


def subgroups(outline: Outline, model: ModelView) -> str:
    parts = []
    for result in model.lead.subgroup_tests:
        figures = f" ({_chi_square(result.test)})" if result.test else ""
        if result.differs:
            parts.append(f"The AUC differs between the levels of {result.name}{figures}.")
        elif result.reason or not result.test:
            why = f": {result.reason}" if result.reason else ""
            parts.append(sentence(f"no conclusion is drawn on {result.name}{figures}{why}"))
        else:
            parts.append(f"There is no evidence that the AUC differs between the levels of {result.name}{figures}.")
        if result.left_out and result.test:
            parts.append(f"That test leaves out {joined(result.left_out)}, with too few cases of one class.")
    return " ".join(parts)


def fit(outline: Outline, model: ModelView) -> str:
    if (found := model.fit) is None:
        return ""
    method = ("weighted " if outline.weighted else "") + FITTED_BY[found.method]
    parts = [f"Fitted to {counted(model.apparent.n, 'case')} by {method}"]
    if found.iterations is not None and found.df_residual is not None:
        names = "minimum", "lower quartile", "median", "upper quartile", "maximum"
        residuals = ", ".join(map("{} {}".format, names, map(plain_text, found.deviance_residuals.values())))
        aic = "" if found.aic is None else f"; the AIC is {found.aic:,.2f}"
        parts.append(
            f"in {counted(found.iterations, 'iteration')}. The residual deviance is {found.deviance:,.2f} on "
            f"{counted(found.df_residual, 'degree')} of freedom, against a null deviance of {found.null_deviance:,.2f} "
            f"on {found.df_null:,}{aic}. Deviance residuals: {residuals}."
        )
    else:
        kept, every = sum(bool(term.value) for term in found.coefficients[1:]), len(found.coefficients) - 1
        keeps = f" It keeps {kept:,} of {every:,} coefficients." if kept < every else ""
        parts.append(
            f"with lambda = {number_text(found.lambda_)}, {'chosen by inner folds' if found.tuned else 'as stated'}."
            f"{keeps} The residual deviance is {found.deviance:,.2f}, and the null deviance {found.null_deviance:,.2f}."
        )
    if found.r2_nagelkerke is not None:
        nagelkerke, mcfadden = index_text(found.r2_nagelkerke), index_text(found.r2_mcfadden)
        parts.append(f"On those same cases, Nagelkerke’s R² is {nagelkerke}, and McFadden’s {mcfadden}.")
    if found.hosmer_lemeshow:
        parts.append(f"Hosmer and Lemeshow’s test gives {_chi_square(found.hosmer_lemeshow)}.")
    if found.dropped:
        parts.append(f"Dropped as redundant: {joined(found.dropped)}.")
    return " ".join(parts)


def equation(outline: Outline, model: ModelView) -> str:
    """The steps from a case's values to its call, with one term to a line."""
    if model.fit is None:
        return ""
    log_odds, *symbols, probability = model.fit.equation
    terms = re.split(r" (?=[+−] [\d.e+-]+ × )", log_odds)
    if len(terms) > MOST_TERMS:
        return f"With {len(terms) - 1:,} terms, it is too long to apply by hand. Use run-report --predict."
    lines = [
        "1. " + ("\n" + " " * 5).join(terms),
        *(f"   {symbol}" for symbol in symbols),
        f"2. {probability}",
        f"3. Positive: {model.cutoff.call}",
    ]
    return "\n".join(lines)


def history(outline: Outline) -> str:
    if len(runs := outline.runs) < 2:
        return "This is the first recorded run. Later ones will be compared with it here."
    parts, name = [f"This is the latest of {len(runs):,} recorded runs."], outline.ranked[0].name
    before, now = (next((past.auc for past in run.models if past.name == name), None) for run in runs[-2:])
    if before and now and before.value is not None and now.value is not None:
        old, new = index_text(before.value), index_text(now.value)
        change = f"has {'risen' if now.value > before.value else 'fallen'} from {old} to {new}"
        if before.low is not None and before.high is not None:
            change += f", {'within' if before.low <= now.value <= before.high else 'outside'} that run’s interval"
        change = f"is unchanged at {new}" if old == new else change
        parts.append(f"Since the one before, on {runs[-2].date[:10]}, the AUC of {marked(name)} {change}.")
    for what, verb in (("data", "have"), ("config", "has")):
        last = next((run for run in reversed(runs[1:]) if getattr(run, f"{what}_changed")), None)
        when = "with this run" if last is runs[-1] else f"with the run of {last.date[:10]}" if last else ""
        parts.append(f"The {what} last changed {when}." if last else f"The {what} {verb} not changed in any of them.")
    if changed := next((run for run in reversed(runs[1:]) if run.method_changed), None):
        parts.append(
            f"The method of calculation changed with the run of {changed.date[:10]}, so figures from before and after "
            "it do not compare exactly."
        )
    return " ".join(parts)


def earlier_cutoff(outline: Outline) -> str:
    """What the cutoff that may be in use does to today's cases."""
    name = outline.ranked[0].name
    past = next((past for run in outline.runs[-1:] for past in run.models if past.name == name), None)
    if past is None or (earlier := past.at_earlier_cutoff) is None:
        return ""
    drift = "" if past.psi is None else f" The PSI of its scores against that run is {plain_text(past.psi)}."
    return (
        f"On this run’s cases, the last run’s cutoff for {marked(name)}, “{earlier.call}”, flags "
        f"{share_text(earlier.flagged)} of all, with a sensitivity of {share_text(earlier.sensitivity)} and a "
        f"specificity of {share_text(earlier.specificity)}.{drift}"
    )

"""Sentences on the data, the cutoffs and the comparisons."""

from itertools import pairwise

from roc_report.report.digits import p_clause, plain_text, share_text
from roc_report.report.outline import Outline
from roc_report.report.wording import counted, joined, marked, sentence, standing
from roc_report.stages.results import Cutoff, Model
from roc_report.stats.estimate import ChiSquare


def chi_square(test: ChiSquare) -> str:
    return f"χ² = {test.statistic:,.2f} on {counted(test.df, 'degree')} of freedom, {p_clause(test.p)}"


def data_line(outline: Outline) -> str:
    rows, validation = outline.results.rows, outline.study.validation
    clusters = f" in {counted(rows.clusters, 'cluster')}" if rows.clusters else ""
    defined = "" if outline.positive_word == outline.positive else f"{outline.positive}; "
    if validation.has_test_set:
        judged = f"Models are judged on a test set of {validation.test:,}, with {validation.test_positive:,} positive."
    elif outline.cross_validated:
        what = "Validated" if outline.any_refitted else "Chosen cutoffs are checked"
        judged = f"{what} by {validation.folds}-fold cross-validation."
    else:
        judged = "Not validated on other cases." if outline.any_learnt else "No fit or cutoff was learnt from them."
    return (
        f"{counted(rows.used, 'case')}{clusters} from {outline.results.provenance.data}: {rows.positive:,} "
        f"{outline.positive_word} ({defined}{share_text(rows.prevalence)}) and {rows.negative:,} "
        f"{outline.negative_word}. {judged}"
    )


def classes(outline: Outline) -> str:
    study, rows = outline.study, outline.results.rows

    def described(name: str, labels: list[str]) -> str:
        listed = joined(f"“{label}”" for label in labels)
        return listed if [name] == labels else f"{name} (recorded as {listed})"

    return (
        f"The outcome is {study.outcome}. The positive class, the one to detect, is "
        f"{described(study.positive_name, study.positive_labels)}, with {counted(rows.positive, 'case')}. The negative "
        f"class is {described(study.negative_name, study.negative_labels)}, with {rows.negative:,}. The prevalence, "
        f"the share of cases that are positive, is {share_text(rows.prevalence)}{_by_part(outline)}."
    )


def _by_part(outline: Outline) -> str:
    plan = outline.study.validation
    if not (plan.training and plan.test and plan.test_positive):
        return ""
    training = (outline.results.rows.positive - plan.test_positive) / plan.training
    return f": {share_text(training)} in training and {share_text(plan.test_positive / plan.test)} in the test set"


def meaning(outline: Outline, cutoff: Cutoff, metric: str) -> str:
    if metric == "sensitivity":
        cases = counted(cutoff.tp + cutoff.fn, f"{outline.positive_word} case")
        return f"Of {cases}, the rule finds {cutoff.tp:,} and misses {cutoff.fn:,}."
    cases = counted(cutoff.tn + cutoff.fp, f"{outline.negative_word} case")
    return f"Of {cases}, the rule clears {cutoff.tn:,} and wrongly flags {cutoff.fp:,}."


def trade(outline: Outline, model: Model) -> str:
    """What each step from the strictest cutoff to the most lenient gains and costs."""
    distinct = {(cutoff.tp, cutoff.fp): cutoff for cutoff in reversed(model.counted.cutoffs)}
    if len(distinct) == 1:
        return "These cutoffs all make the same calls." if len(model.counted.cutoffs) > 1 else ""
    steps = []
    for strict, lenient in pairwise(distinct[counts] for counts in sorted(distinct)):
        found, alarms = lenient.tp - strict.tp, lenient.fp - strict.fp
        gain = f"{found:,} more {outline.positive_word} case{'s' * (found != 1)}" if found else "no further case"
        cost = f"at the price of {counted(alarms, 'more false positive')}" if alarms else "with no more false positives"
        steps.append(f"Moving from “{strict.call}” to “{lenient.call}” finds {gain}, {cost}.")
    return " ".join(steps)


def comparison(outline: Outline) -> str:
    results = outline.results
    parts = [standing(outline, outline.with_auc)] if outline.with_auc else []
    tested = [pair for pair in results.comparisons if pair.p is not None or pair.likelihood_ratio]
    if len(tested) > 1 and not all(pair.approximate for pair in tested):
        supported = sum(pair.better is not None for pair in tested)
        share = "none" if not supported else "each" if supported == len(tested) else f"{supported:,}"
        parts.append(f"One model is supported over the other in {share} of the {len(tested):,} pairs tested.")
    if results.overall_test:
        rough = any(pair.approximate for pair in results.comparisons)
        name = "An approximate test" if rough else "One test"
        parts.append(
            f"{name} across the curves, of whether their AUCs differ at all, gives {chi_square(results.overall_test)}."
        )
    if results.reference:
        parts.append(f"With this many models, every pair includes {marked(results.reference)}.")
    return " ".join(parts)


def screen(outline: Outline) -> str:
    alpha = 1 - outline.study.confidence
    adjusted = [model.screen.p_adjusted for model in outline.screened if model.screen]
    below = sum(p is not None and p < alpha for p in adjusted)
    detailed = sum(model.detailed for model in outline.screened)
    text = (
        f"The screen tried {counted(len(adjusted), 'column')}, each alone as a predictor. "
        f"The adjusted p is below {alpha:.6g} for {f'{below:,}' if below else 'none'} of them."
    )
    if detailed < len(adjusted):
        text += f" The best {detailed} are followed through the other sections."
    if len(adjusted) > 1 and not any(notice.about == "screen" for notice in outline.results.notices):
        text += (
            " Picking the best of many flatters them: luck helped to put them on top, and no interval here allows "
            "for that. Expect lower AUCs on new data."
        )
    return text


def subgroups(outline: Outline, model: Model) -> str:
    parts = []
    for result in model.lead.subgroup_tests:
        figures = f" ({chi_square(result.test)})" if result.test else ""
        if result.differs:
            parts.append(f"The AUC differs between the levels of {result.name}{figures}.")
        elif result.reason or not result.test:
            why = f": {result.reason}" if result.reason else ""
            parts.append(sentence(f"no conclusion is drawn on {result.name}{figures}{why}"))
        else:
            parts.append(f"There is no evidence that the AUC differs between the levels of {result.name}{figures}.")
    return " ".join(parts)


def fit(outline: Outline, model: Model) -> str:
    if (found := model.fit) is None:
        return ""
    method = "Firth’s penalised likelihood" if found.method == "firth" else "maximum likelihood"
    cases = counted(model.apparent.n, "training case" if model.on_test_set else "case")
    residuals = ", ".join(
        f"{name} {plain_text(value)}"
        for name, value in zip(
            ("minimum", "lower quartile", "median", "upper quartile", "maximum"),
            found.deviance_residuals.values(),
            strict=False,
        )
    )
    parts = [
        f"Fitted to {cases} by {method}, in {counted(found.iterations, 'iteration')}.",
        f"The residual deviance is {found.deviance:,.2f} on {counted(found.df_residual, 'degree')} of freedom, against "
        f"a null deviance of {found.null_deviance:,.2f} on {found.df_null:,}; the AIC is {found.aic:,.2f}.",
        f"Deviance residuals: {residuals}.",
    ]
    if found.dropped:
        parts.append(f"Dropped as redundant: {joined(found.dropped, 30)}.")
    if found.firth_folds:
        parts.append(f"Firth’s fit was used in {counted(found.firth_folds, 'fold')}.")
    return " ".join(parts)


def history(outline: Outline) -> str:
    runs = outline.results.history.runs if outline.results.history else []
    if len(runs) < 2:
        return "This is the first recorded run. Later ones will be compared with it here."
    changed = {
        (True, True): "both the config and the data have changed",
        (True, False): "the config has changed, and the data have not",
        (False, True): "the data have changed, and the config has not",
        (False, False): "neither the config nor the data have changed",
    }[runs[-1].config_changed, runs[-1].data_changed]
    return (
        f"This is the latest of {len(runs):,} recorded runs. Since the one before, on {runs[-2].date[:10]}, {changed}."
    )

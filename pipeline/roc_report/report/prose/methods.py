"""A methods paragraph that says what this run did, and nothing that it did not."""

from collections.abc import Iterator

from roc_report.report.digits import exact_text, share_text
from roc_report.report.outline import Outline
from roc_report.report.wording import counted, joined, marked

KINDS = {
    "predictor": "taken as measured",
    "probability": "taken as probabilities made elsewhere",
    "predicted_class": "taken as classes made elsewhere",
}


def methods(outline: Outline) -> str:
    steps = (_cases, _models, _cutoffs, _intervals, _validation, _tests, _extras)
    version = outline.results.provenance.versions.get("roc-report", "")
    closing = f"Intervals are at the {outline.ci.removesuffix(' CI')} level. The analysis used roc-report {version}"
    kind = outline.study.validation.kind
    seeded = _resampled(outline) or (kind == "folds" and outline.cross_validated) or kind == "holdout"
    closing = closing.rstrip() + (f" with seed {outline.study.seed}." if seeded else ".")
    return " ".join([*(text for step in steps for text in step(outline)), closing])


def _resampled(outline: Outline) -> bool:
    return any(
        cutoff.threshold_low is not None or cutoff.threshold_high is not None
        for model in outline.models
        for cutoff in model.apparent.cutoffs
    )


def _cases(outline: Outline) -> Iterator[str]:
    rows, study = outline.results.rows, outline.study
    if study.count:
        yield f"The {counted(rows.records, 'row')} stood for {counted(rows.read, 'case')}, as counted in {study.count}."
    analysed = f"All {rows.used:,} cases" if rows.used == rows.read else f"Of {rows.read:,} cases read, {rows.used:,}"
    yield (
        f"{analysed} were analysed: {rows.positive:,} positive ({study.outcome} = {joined(study.positive_labels)}) "
        f"and {rows.negative:,} negative."
    )
    if any(part.model for part in rows.left_out):
        yield "Each model used the cases with values in its columns, and each comparison those that both models had."
    if study.cluster:
        yield f"Cases with the same {study.cluster} were treated as one cluster ({rows.clusters or 0:,} in all)."


def _models(outline: Outline) -> Iterator[str]:
    for kind, treatment in KINDS.items():
        models = [model for model in outline.results.models if model.kind == kind and not model.screen]
        if columns := list(dict.fromkeys(column for model in models for column in model.columns)):
            subject = f"columns {joined(columns)} were" if columns[1:] else f"column {columns[0]} was"
            yield f"The {subject} {treatment}."
    if outline.screened:
        yield (
            f"A screen tried {counted(len(outline.screened), 'column')} one at a time, each tested against an AUC of "
            f"0.5 by the Mann-Whitney test{' for clustered data' * bool(outline.study.cluster)} with the "
            "Benjamini-Hochberg adjustment."
        )
        if not all(model.detailed for model in outline.screened):
            yield "The best were examined further, with no allowance for their selection."
    if learnt := [model.name for model in outline.results.models if model.direction_learnt]:
        yield f"Whether higher or lower values are positive was decided from the data for {joined(learnt, 4)}."
    for method, name in (("maximum_likelihood", "maximum likelihood"), ("firth", "Firth’s penalised likelihood")):
        if fits := [model for model in outline.fitted if model.fit and model.fit.method == method]:
            named = (marked(model.name) + f" (on {joined(model.terms, 10)})" * (len(fits) < 5) for model in fits)
            yield f"Logistic regression by {name} gave the model{'s' * (len(fits) > 1)} {joined(named)}."
    if outline.fitted:
        yield f"Odds ratios have Wald intervals{' from sandwich standard errors' if outline.study.cluster else ''}."


def _cutoffs(outline: Outline) -> Iterator[str]:
    cutoffs = [(model, cutoff) for model in outline.scored for cutoff in model.apparent.cutoffs]
    # A direction that came from the data was not stated with its cutoff.
    calls = (
        f"{cutoff.rule} on {model.score}" if model.direction_learnt else cutoff.call
        for model, cutoff in cutoffs
        if not cutoff.chosen
    )
    if stated := list(dict.fromkeys(calls)):
        subject = f"cutoffs {joined(stated)} were" if stated[1:] else f"cutoff {stated[0]} was"
        yield f"The {subject} stated in advance."
    if rules := list(dict.fromkeys(cutoff.label for _, cutoff in cutoffs if cutoff.chosen)):
        data = "training data" if outline.tested else "data"
        yield f"{'Other cutoffs' if stated else 'Cutoffs'} were chosen from the {data} ({'; '.join(rules)})."
    if _resampled(outline):
        drawn = "of whole clusters" if outline.study.cluster else "stratified by class"
        yield (
            f"Their intervals are percentiles of {outline.study.resamples:,} bootstrap resamples {drawn}, with the "
            "scores held fixed."
        )
    if zones := {(zone.sensitivity, zone.specificity) for m in outline.models if (zone := m.apparent.gray_zone)}:
        aims = joined(
            f"{share_text(out)} sensitivity and {share_text(into)} specificity" for out, into in sorted(zones)
        )
        yield f"A gray zone lay between the cutoffs that reach {aims}."


def _validation(outline: Outline) -> Iterator[str]:
    plan = outline.study.validation
    whole = ", keeping clusters whole" if outline.study.cluster else ""
    if plan.has_test_set:
        origin = {
            "holdout": f"drawn at random within each class{whole}",
            "split_column": f"marked by the column {plan.source}",
        }.get(plan.kind, f"from {plan.source}")
        judged = f"Models were judged on {counted(plan.test or 0, 'test case')} {origin}"
        learnt = f"; whatever was learnt from data came from the {plan.training or 0:,} training cases alone"
        yield f"{judged} ({plan.test_positive:,} positive){learnt * outline.any_learnt}."
    elif outline.cross_validated:
        folds = f"on the folds in the column {plan.source}" if plan.source else f"stratified by class{whole}"
        picked = not all(model.detailed for model in outline.screened)
        yield (
            f"Performance was estimated by {plan.folds}-fold cross-validation {folds}; whatever was learnt from the "
            f"data{', except the choice of the best columns,' * picked} was learnt again in each fold."
        )
        if outline.any_refitted:
            yield "The AUC of a refitted model is the mean of its folds’ AUCs, with a variance enlarged for refitting."
        if any(model.fit and model.fit.firth_folds and model.fit.method != "firth" for model in outline.fitted):
            yield "Folds in which the classes separated used Firth’s fit."
    else:
        yield (
            "No validation was done, so figures for whatever was learnt from the data are optimistic."
            if outline.any_learnt
            else "No fit or cutoff was learnt from these data."
        )
    if (outline.tested or outline.cross_validated) and (bare := [m.name for m in outline.models if not m.validated]):
        yield f"There were too few cases to validate {joined(bare)}."


def _intervals(outline: Outline) -> Iterator[str]:
    clustered = outline.study.cluster is not None
    used = {figures.auc_method for model in outline.with_auc for figures in (model.apparent, model.lead)}
    if used - {"score", None}:
        yield (
            f"Areas under the ROC curve (AUC) have {'Obuchowski’s' if clustered else 'DeLong’s'} standard errors, with "
            "intervals on the logit scale; bands around the curves are pointwise and analytic."
        )
    if "score" in used:
        yield "Where the variance of an AUC was zero, Newcombe’s score interval was used."
    effective = ", both on the effective sample size" if clustered else ""
    yield f"Intervals are Clopper-Pearson’s for proportions and by the log method for ratios{effective}."


def _tests(outline: Outline) -> Iterator[str]:
    pairs, clustered = outline.results.comparisons, outline.study.cluster is not None
    if any(pair.p is not None for pair in pairs):
        against = f" with that of {outline.results.reference}" if outline.results.reference else ""
        yield f"AUCs were compared{against} by the paired DeLong test{' for clustered data' * clustered}."
    if outline.results.overall_test:
        yield "One chi-square test was made across the curves."
    if any(pair.likelihood_ratio for pair in pairs):
        yield f"Nested fits were compared by the likelihood-ratio test{' with Rao-Scott scaling' * clustered}."
    if any(test.p is not None for pair in pairs for test in pair.mcnemar.values()):
        yield "Sensitivities and specificities were compared by McNemar’s test with continuity correction."
    if len(pairs) > 1:
        yield "Holm’s correction was applied across the pairs, within each kind of test."


def _extras(outline: Outline) -> Iterator[str]:
    leading = [model.lead for model in outline.models]
    if partial := next((figures.partial_auc for figures in leading if figures.partial_auc), None):
        low, high = map(exact_text, partial.range)
        yield f"Partial AUCs cover a {partial.focus} of {low} to {high}."
    if any(figures.calibration for figures in leading):
        yield "Probabilities were assessed by the Brier score, the calibration intercept and slope, and net benefit."
    if outline.study.prevalence is not None:
        yield f"Predictive values were also computed for a prevalence of {share_text(outline.study.prevalence)}."
    if columns := list(dict.fromkeys(group.column for figures in leading for group in figures.subgroups)):
        yield f"Results were broken down by {joined(columns)}, at the overall cutoffs."

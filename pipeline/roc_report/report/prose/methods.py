"""A methods paragraph that describes what the page shows, and nothing else."""

from collections.abc import Iterator

from roc_report.report.digits import exact_text, share_text
from roc_report.report.outline import Outline
from roc_report.report.prose.findings import FITTED_BY
from roc_report.report.wording import counted, joined, marked
from roc_report.results.figures import Cutoff


def methods(outline: Outline) -> str:
    steps = (_cases, _models, _screens, _fits, _cutoffs, _validation, _intervals, _tests, _extras, _software)
    return " ".join(text for step in steps for text in step(outline))


def _shows(outline: Outline, *sections: str) -> bool:
    return any(name in outline.shown for name in sections)


def _resampled(outline: Outline) -> list[Cutoff]:
    cutoffs = (
        cutoff for model in outline.models for cutoff in model.apparent.cutoffs if _shows(outline, "roc", "cutoffs")
    )
    return [cutoff for cutoff in cutoffs if cutoff.threshold_low is not None or cutoff.threshold_high is not None]


def _subject(noun: str, names: list[str]) -> str:
    return f"The {noun}s {joined(names)} were" if names[1:] else f"The {noun} {names[0]} was"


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
    given = [model for model in outline.models if not (model.traits.fitted or model.screen)]
    for treatment in dict.fromkeys(model.traits.treatment for model in given):
        columns = (column for model in given if model.traits.treatment == treatment for column in model.columns)
        yield f"{_subject('column', list(dict.fromkeys(columns)))} {treatment}."
    if learnt := [model.name for model in outline.models if model.direction_learnt and not model.screen]:
        yield f"Whether higher or lower values are positive was decided from the data for {joined(learnt)}."


def _screens(outline: Outline) -> Iterator[str]:
    if not outline.screened:
        return
    learnt = any(model.direction_learnt for model in outline.screened)
    yield f"A screen tried {counted(len(outline.screened), 'column')} one at a time{', in either direction' * learnt}."
    if _shows(outline, "screen"):
        test = f"a Mann-Whitney test{' that allowed for the design' * outline.robust}"
        yield f"Each was tested against an AUC of 0.5 by {test}, with the Benjamini-Hochberg adjustment."
    if any(screen.auc.value is not None for screen in outline.results.screens):
        yield "The screen was validated as a whole, with the best column picked from the training cases alone."
    yield "The figures of single columns make no allowance for their selection."


def _fits(outline: Outline) -> Iterator[str]:
    for method, name in FITTED_BY.items():
        if fits := [model for model in outline.fitted if model.fit and model.fit.method == method]:
            named = (marked(model.name) + f" (on {joined(model.terms)})" * (len(fits) < 5) for model in fits)
            yield f"Logistic regression by {name} gave the model{'s' * (len(fits) > 1)} {joined(named)}."
    found = [model.fit for model in outline.fitted if model.fit]
    if any(fit.firth_folds and fit.method != "firth" for fit in found):
        yield "Folds in which the classes separated used Firth’s fit."
    if _shows(outline, "fit"):
        used = {fit.method for fit in found}
        if "maximum_likelihood" in used or ("firth" in used and outline.robust):
            yield f"Odds ratios have Wald intervals{' from sandwich standard errors' * outline.robust}."
        if "firth" in used and not outline.robust:
            yield "Firth’s coefficients have profile-likelihood intervals."
        if any(fit.terms for fit in found):
            yield "A term with several coefficients was tested jointly by Wald’s test."


def _cutoffs(outline: Outline) -> Iterator[str]:
    every = _shows(outline, "errors", "sensitivity", "roc", "cutoffs", "measures")
    cutoffs = [
        (model, cutoff)
        for model in outline.scored
        for position, cutoff in enumerate(model.apparent.cutoffs)
        if every or position == model.main_cutoff
    ]
    # A direction that came from the data was not stated with its cutoff.
    calls = [
        f"{each.rule} on {model.score}" if model.direction_learnt else each.call
        for model, each in cutoffs
        if each.stated
    ]
    if calls:
        yield f"{_subject('cutoff', list(dict.fromkeys(calls)))} stated in advance."
    if any(not (cutoff.stated or cutoff.chosen) for _, cutoff in cutoffs):
        yield "Probabilities were cut at the conventional 0.5."
    if rules := list(dict.fromkeys(cutoff.label for _, cutoff in cutoffs if cutoff.chosen)):
        other = not all(cutoff.chosen for _, cutoff in cutoffs)
        yield f"{'Other cutoffs' if other else 'Cutoffs'} were chosen from the data ({'; '.join(rules)})."
    if resampled := _resampled(outline):
        drawn = "of whole clusters" if outline.study.cluster else "stratified by class"
        refits = max(cutoff.refits for cutoff in resampled)
        fitted = f"; a fitted model was fitted again in up to {refits:,} of them" * bool(refits)
        yield f"Their intervals come from {outline.study.resamples:,} bootstrap resamples {drawn}{fitted}."
    zones = {(zone.sensitivity, zone.specificity) for model in outline.models if (zone := model.apparent.gray_zone)}
    if zones and _shows(outline, "cutoffs"):
        aims = (f"{share_text(out)} sensitivity and {share_text(into)} specificity" for out, into in sorted(zones))
        yield f"A gray zone was sought between the cutoffs that reach {joined(aims)}."


def _validation(outline: Outline) -> Iterator[str]:
    study = outline.study
    if any(model.counted is model.validated for model in outline.models) or outline.cross_validated:
        yield from (plan.method for plan in (study.cross_validation, study.validation) if plan)
        if bare := [model.name for model in outline.models if not model.validated]:
            yield f"There were too few cases to validate {joined(bare)}."
    elif outline.any_learnt:
        yield "No validation was done, so figures for whatever was learnt from the data are optimistic."
    else:
        yield "No fit or cutoff was learnt from these data."
    if any(model.traits.elsewhere for model in outline.models):
        yield "It was not known whether the predictions made elsewhere came from models trained on these cases."


def _intervals(outline: Outline) -> Iterator[str]:
    used = {figures.auc_method for model in outline.with_auc for figures in (model.apparent, model.lead)}
    if used - {"score", None}:
        whose = "Obuchowski’s" if outline.study.cluster else "DeLong’s"
        refits = ", enlarged for refitting where cross-validated," * ("refitted" in used)
        yield f"Areas under the ROC curve (AUC) have {whose} standard errors{refits} and intervals on the logit scale."
    if "score" in used:
        yield "Where the variance of an AUC was zero, Newcombe’s score interval was used."
    ratios = " and by the log method for ratios" * _shows(outline, "measures", "bands")
    yield f"Intervals are Clopper-Pearson’s for proportions{ratios}{', on the effective sample size' * outline.robust}."


def _tests(outline: Outline) -> Iterator[str]:
    pairs = outline.results.comparisons
    if any(pair.p is not None for pair in pairs):
        against = f" with that of {outline.results.reference}" if outline.results.reference else ""
        yield f"AUCs were compared{against} by the paired DeLong test{', allowing for the design' * outline.robust}."
    if outline.results.overall_test and _shows(outline, "comparison"):
        yield "One chi-square test was made across the curves."
    if any(pair.leading_ratio or (pair.likelihood_ratio and _shows(outline, "comparison")) for pair in pairs):
        yield f"Nested fits were compared by the {outline.nested_test} on the cases that they were fitted to."
    if _shows(outline, "comparison", "discussion") and any(
        test.p is not None for pair in pairs for test in pair.mcnemar.values()
    ):
        yield "Sensitivities and specificities were compared by McNemar’s test with continuity correction."
    if len(pairs) > 1:
        yield "Holm’s correction was applied across the pairs, within each kind of test."


def _extras(outline: Outline) -> Iterator[str]:
    leading = [model.lead for model in outline.models]
    if _shows(outline, "roc") and (partial := next((each.partial_auc for each in leading if each.partial_auc), None)):
        low, high = map(exact_text, partial.range)
        yield f"Partial AUCs cover a {partial.focus} of {low} to {high}, with McClish’s standardization."
    if _shows(outline, "calibration"):
        yield "Probabilities were assessed by the Brier score, the calibration intercept and slope, and net benefit."
    if outline.study.prevalence is not None and _shows(outline, "measures"):
        yield f"Predictive values were also computed for a prevalence of {share_text(outline.study.prevalence)}."
    if _shows(outline, "subgroups") and (groups := [group.column for each in leading for group in each.subgroups]):
        yield f"Results were broken down by {joined(dict.fromkeys(groups))}, at the overall cutoffs."


def _software(outline: Outline) -> Iterator[str]:
    version, kind = outline.results.provenance.versions.get("roc-report", ""), outline.study.validation.kind
    seeded = _resampled(outline) or outline.cross_validated or kind == "holdout"
    yield f"Intervals are at the {outline.ci.removesuffix(' CI')} level."
    yield f"The analysis used roc-report {version}".rstrip() + (f" with seed {outline.study.seed}." if seeded else ".")

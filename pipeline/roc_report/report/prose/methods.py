"""A methods paragraph that describes what the page shows, and nothing else."""

from collections.abc import Iterable, Iterator

from roc_report.report.digits import count_text, exact_text, interval_text, share_text
from roc_report.report.outline import ModelView, Outline, with_limits
from roc_report.report.prose.findings import FITTED_BY
from roc_report.report.prose.sources import SOURCES
from roc_report.report.wording import counted, joined, marked

MOST_DESCRIBED = 8
IMPUTED = {"median": "replaced by the median", "regression": "predicted by linear regression on the other predictors"}
FIT_SOURCES = {"firth": " (Firth, 1993)", "ridge": " (Friedman et al., 2010)", "lasso": " (Friedman et al., 2010)"}
RULE_SOURCES = {"youden": " (Youden, 1950)"}


def methods(outline: Outline) -> str:
    steps = _cases, _models, _screens, _fits, _fit_figures, _cutoffs, _resamples, _validation, _intervals, _tests
    return " ".join(text for step in (*steps, _extras) for text in step(outline))


def references(outline: Outline) -> str:
    """One line for each source that the paragraph cites."""
    text = methods(outline)
    return "\n".join(source for citation, source in SOURCES.items() if citation in text)


def _names(models: Iterable[ModelView]) -> str:
    return joined(marked(model.name) for model in models)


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
        yield "Cases with missing values that a model did not fill were left out of it and of its comparisons."
    if study.cluster:
        yield f"Cases with the same {study.cluster} were treated as one cluster ({rows.clusters or 0:,} in all)."
    if study.weight:
        yield f"Rows had the sampling weights in {study.weight}, with design-based variances (Lumley, 2004)."
    if follow_up := study.follow_up:
        within = ", estimated anew in each subgroup or period" if outline.shows("subgroups", "periods") else ""
        yield (
            f"The outcome was the event by {outline.horizon}. To stand for the "
            f"{counted(follow_up.censored, 'case')} censored earlier, the others were weighted by the inverse of their "
            f"Kaplan-Meier probability of staying uncensored (Uno et al., 2007){within}. Competing events were not "
            "allowed for."
        )
    if derived := joined(f"{each.name} = {each.expression}" for each in study.derived):
        yield f"Derived columns were computed as {derived}."


def _models(outline: Outline) -> Iterator[str]:
    derived = {each.name for each in outline.study.derived}
    given = [
        model for model in outline.models if not (model.traits.fitted or model.screen or derived >= {*model.columns})
    ]
    for treatment in dict.fromkeys(model.traits.treatment for model in given):
        columns = (column for model in given if model.traits.treatment == treatment for column in model.columns)
        yield f"{_subject('column', list(dict.fromkeys(columns)))} {treatment}."
    if learnt := _names(model for model in outline.models if model.direction_learnt and not model.screen):
        yield f"Whether higher or lower values are positive was decided from the data for {learnt}."
    others = [model for model in outline.models if model.traits.fitted and not model.fit]
    for model in others:
        yield f"The model {marked(model.name)} was {model.traits.treatment}, on {joined(model.columns)}."
    if others and (version := outline.results.provenance.versions.get("scikit-learn")):
        yield f"Fitting {'these' if others[1:] else 'it'} used scikit-learn {version} (Pedregosa et al., 2011)."
    categories = {each.name for each in outline.results.predictors if each.levels}
    for method, how in IMPUTED.items():
        if filled := [each for each in outline.models if each.imputation and each.imputation.method == method]:
            level = " and a missing category given its commonest level" * any(categories & {*m.columns} for m in filled)
            learnt = "as learnt in each training set without the outcome"
            yield f"For {_names(filled)}, a missing number was {how}{level}, {learnt}."


def _screens(outline: Outline) -> Iterator[str]:
    if not outline.screened:
        return
    learnt = any(model.direction_learnt for model in outline.screened)
    yield f"A screen tried {counted(len(outline.screened), 'column')} one at a time{', in either direction' * learnt}."
    if outline.shows("screen"):
        test = f"a rank test (Mann and Whitney, 1947){' that allowed for the design' if outline.robust else ''}"
        adjusted = "adjusted for the false discovery rate (Benjamini and Hochberg, 1995)"
        yield f"Each was tested against an AUC of 0.5 by {test}, {adjusted}."
    if any(screen.auc.value is not None for screen in outline.results.screens):
        yield "The screen was validated as a whole, with the best column picked from the training cases alone."
    yield "The figures of single columns make no allowance for their selection."


def _fits(outline: Outline) -> Iterator[str]:
    for method, name in FITTED_BY.items():
        if fits := [model for model in outline.fitted if model.fit and model.fit.method == method]:
            named = (
                marked(model.name) + f" (on {joined(model.terms)})" * (len(fits) <= MOST_DESCRIBED) for model in fits
            )
            name = ("weighted " if outline.weighted else "") + name + FIT_SOURCES.get(method, "")
            yield f"Logistic regression by {name} was used for {joined(named)}."
    found = [model.fit for model in outline.fitted if model.fit]
    if any(fit.firth_folds and fit.method != "firth" for fit in found):
        yield "Folds in which the classes separated used Firth’s fit (Firth, 1993)."
    if any(fit.tuned for fit in found):
        yield "Where no lambda was stated, inner folds chose it by deviance within every training set."


def _fit_figures(outline: Outline) -> Iterator[str]:
    found = [model.fit for model in outline.fitted if model.fit and outline.shows("fit")]
    used = {fit.method for fit in found}
    if "maximum_likelihood" in used or ("firth" in used and outline.robust):
        yield f"Odds ratios have Wald intervals{' from sandwich standard errors' if outline.robust else ''}."
    if "firth" in used and not outline.robust:
        yield "Firth’s coefficients have profile-likelihood intervals (Heinze and Schemper, 2002)."
    if any(fit.terms for fit in found):
        yield "Each spline or category was tested as a whole by Wald’s test."
    if any(fit.r2_nagelkerke is not None for fit in found):
        test = " and a goodness-of-fit test (Hosmer and Lemeshow, 1980)" * any(fit.hosmer_lemeshow for fit in found)
        yield f"Fit was described by R² (Nagelkerke, 1991){test}."
    if resamples := sorted({fit.optimism.resamples for fit in found if fit.optimism}):
        yield (
            "The AUC, calibration slope and Brier score were corrected for optimism (Harrell et al., 1996) with "
            f"{joined(map(count_text, resamples))} bootstrap resamples, each repeating the whole fit."
        )


def _cutoffs(outline: Outline) -> Iterator[str]:
    every = outline.shows("errors", "sensitivity", "roc", "cutoffs", "measures")
    cutoffs = [
        (model, cutoff)
        for model in outline.scored
        for position, cutoff in enumerate(model.apparent.cutoffs)
        if every or position == model.main_cutoff
    ]
    # A direction that came from the data was not stated with its cutoff.
    calls = [
        f"{each.rule} on {model.score}" if model.direction_learnt else f"“{each.call}”"
        for model, each in cutoffs
        if each.stated
    ]
    if calls:
        yield f"{_subject('cutoff', list(dict.fromkeys(calls)))} stated in advance."
    if any(not (cutoff.stated or cutoff.chosen) for _, cutoff in cutoffs):
        yield "The conventional cutoff of 0.5 was applied to probabilities."
    if rules := {f"“{each.label}”{RULE_SOURCES.get(each.rule, '')}": None for _, each in cutoffs if each.chosen}:
        subject = "Cutoffs" if all(cutoff.chosen for _, cutoff in cutoffs) else "Other cutoffs"
        yield f"{subject} were chosen from the data by the {'rules' if len(rules) > 1 else 'rule'} {joined(rules)}."
    zones = {(zone.sensitivity, zone.specificity) for model in outline.models if (zone := model.apparent.gray_zone)}
    if zones and outline.shows("cutoffs"):
        aims = (f"{share_text(out)} sensitivity and {share_text(into)} specificity" for out, into in sorted(zones))
        yield f"A gray zone was sought between the cutoffs that reach {joined(aims)}."


def _resamples(outline: Outline) -> Iterator[str]:
    """How the intervals of chosen cutoffs were found, which depends on what a new fit of the model costs."""
    drawn = "of whole clusters" if outline.study.cluster else "stratified by class"
    ways: dict[str, list[ModelView]] = {}
    for model in outline.models if outline.shows("roc", "cutoffs") else []:
        for cutoff in [each for each in model.apparent.cutoffs if interval_text(with_limits(each, "threshold"))][:1]:
            how = ", each with a new fit" if cutoff.refits else ", with the fit fixed and its jackknife error added"
            count = cutoff.refits or outline.study.resamples
            ways.setdefault(f"{count:,} bootstrap resamples {drawn}{how * model.traits.fitted}", []).append(model)
    for way, models in ways.items():
        yield f"Intervals of chosen cutoffs{f' for {_names(models)}' if len(ways) > 1 else ''} come from {way}."


def _validation(outline: Outline) -> Iterator[str]:
    yield outline.validation.method
    if outline.validated and (folds := outline.study.cross_validation):
        yield f"Within the training cases, {folds.method[0].lower()}{folds.method[1:]}"
    if outline.validation.kind != "none" and (bare := _names(each for each in outline.models if not each.validated)):
        yield f"There were too few cases to validate {bare}."
    if any(model.traits.elsewhere for model in outline.models):
        yield "It was not known whether the predictions made elsewhere came from models trained on these cases."


def _intervals(outline: Outline) -> Iterator[str]:
    used = {figures.auc_method for model in outline.with_auc for _, figures in model.by_basis(learnt=True)}
    if used - {"score", None}:
        source = "Obuchowski, 1997" if outline.study.cluster else "DeLong et al., 1988"
        refits = ", enlarged for refitting where cross-validated," if "refitted" in used else ""
        yield (
            f"Areas under the ROC curve (AUC) have nonparametric standard errors ({source}){refits} and intervals on "
            "the logit scale, with the limit nearer 0.5 widened for small samples."
        )
    if "score" in used:
        yield "Where the variance of an AUC was zero, a score interval was used (Newcombe, 2006)."
    ratios = ", and ratios log-scale ones" if outline.shows("measures", "bands") else ""
    kind, effective = ("binomial", ", on the effective sample size") if outline.robust else ("exact", "")
    yield f"Proportions have {kind} intervals (Clopper and Pearson, 1934){ratios}{effective}."


def _tests(outline: Outline) -> Iterator[str]:
    pairs = outline.results.comparisons
    if any(pair.p is not None for pair in pairs):
        against = f" with that of {outline.results.reference}" if outline.results.reference else ""
        yield f"AUCs were compared{against} by the paired DeLong test{', allowing for the design' * outline.robust}."
    if outline.results.overall_test and outline.shows("comparison"):
        yield "A chi-square test asked whether all the AUCs were equal."
    if any(pair.leading_ratio or (pair.likelihood_ratio and outline.shows("comparison")) for pair in pairs):
        yield f"Nested fits were compared by the {outline.nested_test} on the cases that they were fitted to."
    if outline.shows("comparison", "discussion") and any(
        test.p is not None for pair in pairs for test in pair.mcnemar.values()
    ):
        yield "Sensitivities and specificities were compared by a continuity-corrected paired test (McNemar, 1947)."
    if len(pairs) > 1:
        yield "Holm’s correction was applied across the pairs, within each kind of test (Holm, 1979)."


def _extras(outline: Outline) -> Iterator[str]:
    leading = [model.lead for model in outline.models]
    if outline.shows("roc") and (partial := next((each.partial_auc for each in leading if each.partial_auc), None)):
        low, high = map(exact_text, partial.range)
        yield f"Partial AUCs cover a {partial.focus} of {low} to {high}, and were standardized (McClish, 1989)."
    if outline.shows("calibration"):
        yield (
            "Probabilities were assessed by the Brier score (Brier, 1950), observed over expected events, the "
            "calibration intercept and slope, the integrated calibration index (Austin and Steyerberg, 2019) and "
            "decision curves (Vickers and Elkin, 2006)."
        )
    if outline.study.prevalence is not None:
        stated = share_text(outline.study.prevalence)
        yield f"A prevalence of {stated} was assumed for the figures that name it, and by cutoff rules that need one."
    groups = [group.column for model in outline.models for group in model.lead.subgroups]
    if outline.shows("subgroups") and groups:
        yield f"Results were broken down by {joined(dict.fromkeys(groups))}, at the overall cutoffs."
    if outline.shows("bands") and any(model.lead.bands for model in outline.models):
        yield "Scores were grouped into bands, each with its event rate, lift, cumulative gain and likelihood ratio."
    if outline.shows("periods") and (timeline := outline.results.timeline):
        yield (
            f"Figures were computed for each {timeline.by} of the date in “{timeline.column}”, and drift was measured "
            f"by the population stability index against {timeline.reference}."
        )
    software = f"roc-report {outline.results.provenance.versions.get('roc-report', '')}".rstrip()
    yield f"Intervals are at the {outline.level} level."
    yield f"The analysis used {software} with seed {outline.study.seed}."

"""What the numbers can say to the exercise's four questions. Judgement is left to the author's notes."""

from roc_report.report.digits import index_text, interval_text, share_text
from roc_report.report.outline import Outline, auc_name, main_cutoff, rivals
from roc_report.report.wording import counted, joined, marked, standing
from roc_report.stages.results import Model


def best_predictor(outline: Outline) -> str:
    best_of_column: dict[str, Model] = {}
    for model in outline.with_auc:
        if len(model.columns) == 1 and model.kind != "probability":
            best_of_column.setdefault(model.columns[0], model)
    singles = list(best_of_column.values())
    return f"Of the single predictors, {standing(outline, singles)}" if len(singles) > 1 else ""


def worse_error(outline: Outline) -> str:
    model = outline.ranked[0]
    cutoff = main_cutoff(model)
    where = "" if model.kind == "predicted_class" else f"With the rule “{cutoff.call}”, "
    return (
        f"{where}{marked(model.name)} misses {counted(cutoff.fn, f'{outline.positive_word} case')} and wrongly flags "
        f"{counted(cutoff.fp, f'{outline.negative_word} case')}{' in the test set' if model.on_test_set else ''}. "
        "Which error is worse depends on what follows from each, and the data cannot tell that."
    )


def best_model(outline: Outline) -> str:
    if len(rivals(outline.ranked)) < 2:
        return ""
    basis = "cross-validated " if outline.cross_validated else "test-set " if outline.tested else ""
    parts = [_best_at(outline, metric, basis) for metric in ("sensitivity", "specificity")]
    if len(rivals(outline.with_auc)) > 1:
        first = outline.with_auc[0]
        level = [marked(model.name) for model in outline.with_auc if model.lead.auc.value == first.lead.auc.value]
        parts.append(
            f"By {auc_name(first)}, which depends on no cutoff, {joined(level)} rank{'s' * (len(level) == 1)} first "
            f"with {index_text(first.lead.auc.value)}."
        )
    return " ".join(filter(None, parts))


def _best_at(outline: Outline, metric: str, basis: str) -> str:
    values = {model.name: main_cutoff(model, model.lead).metrics[metric].value for model in rivals(outline.ranked)}
    known = {name: value for name, value in values.items() if value is not None}
    if not known:
        return ""
    first, *others = sorted(known, key=lambda name: -known[name])
    level = [name for name in known if known[name] == known[first]]
    opening = "At each model’s main cutoff, the" if metric == "sensitivity" else "The"
    text = f"{opening} highest {basis}{metric}, {share_text(known[first])}, belongs to {joined(map(marked, level))}"
    pair = outline.results.comparison(first, others[0]) if others and len(level) == 1 else None
    test = pair.mcnemar.get(metric) if pair else None
    if pair is None or test is None or test.p is None or pair.approximate:
        return f"{text}."
    if test.differs and (test.only_a > test.only_b) != (pair.a == first):
        return f"{text}, but on the cases that they share McNemar’s test favours {marked(others[0])}."
    finding = "supports a difference" if test.differs else "gives no evidence of a difference"
    return f"{text}; McNemar’s test {finding} from {marked(others[0])} ({share_text(known[others[0]])})."


def more_information(outline: Outline) -> str:
    model = outline.ranked[0]
    gains = [
        (test.larger, pair.a if test.larger == pair.b else pair.b)
        for pair in outline.results.comparisons
        if (test := pair.likelihood_ratio) and pair.better == test.larger
    ]
    cutoff = main_cutoff(model)
    text = (
        f"The leading model uses {counted(len(model.columns), 'column')} and makes "
        f"{counted(cutoff.fp + cutoff.fn, 'wrong call')} in {model.counted.n:,}."
    )
    if gains:
        larger, smaller = min(gains, key=lambda names: [outline.results.ranking.index(name) for name in names])
        text += f" Adding terms has helped here: {marked(larger)} fits better than {marked(smaller)}."
    return text


def more_cases(outline: Outline) -> str:
    model = outline.ranked[0]
    figures = model.lead
    fewest, word = min((figures.positive, outline.positive_word), (figures.negative, outline.negative_word))
    metric = "sensitivity" if word == outline.positive_word else "specificity"
    interval = interval_text(main_cutoff(model, figures).metrics[metric], share_text)
    if not interval:
        return ""
    return (
        f"With {counted(fewest, f'{word} case')} to judge it on, the "
        f"{'validated ' if outline.beside(model) else ''}{metric} could be anywhere from {interval} "
        f"({outline.ci})."
    )


def new_data(outline: Outline) -> str:
    model = outline.ranked[0]
    if model.validated is None:
        return "These figures were not validated on other cases."
    apparent, validated = model.apparent.auc.value, model.validated.auc.value
    source = (
        f"The test set came from a separate source, {outline.study.validation.source}."
        if outline.study.validation.kind == "external"
        else "All cases come from one data set, so these figures do not show how it does elsewhere."
    )
    if apparent is None or validated is None or not (model.learns_scores or model.on_test_set):
        return source
    own = "cases it was built on" if model.learns_scores else "training cases"
    return f"The AUC is {index_text(apparent)} on the {own} and {index_text(validated)} on cases held out. {source}"

"""What the numbers can say to the exercise's four questions. Judgement is left to the author's notes."""

from roc_report.report.digits import index_text, interval_text, share_text
from roc_report.report.outline import ModelView, Outline, rivals, single_predictors
from roc_report.report.wording import RATES, cited, counted, joined, labeled, marked, verdict


def _rate(model: ModelView, name: str) -> float | None:
    return model.cutoff.metrics[name].value


def best_predictor(outline: Outline) -> str:
    singles = single_predictors(rivals(outline.with_auc))
    if len(singles) < 2:
        return ""
    first, second = singles[:2]
    if first.screen and not all(model.detailed for model in outline.screened):
        return f"{marked(first.name)} ranks first here, but among so many columns chance helps to decide which does."
    return f"{marked(first.name)} ranks first, and {marked(second.name)} second. {verdict(outline, first, second)}"


def worse_error(outline: Outline) -> str:
    model = outline.ranked[0]
    where = f"With the rule “{model.cutoff.call}”, " if model.traits.ranks else ""
    missed, flagged = (share_text(_rate(model, f"false_{kind}_rate")) for kind in ("negative", "positive"))
    return (
        f"{where}{marked(model.name)} misses {missed} of the {outline.positive_word} cases and wrongly flags {flagged} "
        f"of the {outline.negative_word} ones{labeled(model, 'figures')}. "
        "Which is worse depends on what follows from each error, and the data cannot tell that."
    )


def best_model(outline: Outline) -> str:
    if len(rivals(outline.ranked)) < 2:
        return ""
    parts = [_best_at(outline, name) for name in RATES]
    if len(rivals(outline.with_auc)) > 1:
        first = outline.with_auc[0]
        level = [marked(model.name) for model in outline.with_auc if model.lead.auc.value == first.lead.auc.value]
        parts.insert(0, f"By AUC, which depends on no cutoff, {joined(level)} rank{'s' * (len(level) == 1)} first.")
    return " ".join(filter(None, parts))


def _best_at(outline: Outline, name: str) -> str:
    known = [model for model in rivals(outline.ranked) if _rate(model, name) is not None]
    if not known:
        return ""
    first, *others = sorted(known, key=lambda model: -(_rate(model, name) or 0))
    level = [marked(model.name) for model in known if _rate(model, name) == _rate(first, name)]
    own_cases = ", and each on its own cases" if len({model.lead.n for model in known}) > 1 else ""
    opening = f"At the main cutoffs{own_cases}, the" if name == RATES[0] else "The"
    text = f"{opening} highest {name} is that of {joined(level)}, {share_text(_rate(first, name))}{labeled(first)}"
    pair = outline.results.comparison(first.name, others[0].name) if others and len(level) == 1 else None
    test = pair.mcnemar.get(name) if pair else None
    if pair is None or test is None or test.p_holm is None or pair.approximate:
        return f"{text}."
    other = share_text(_rate(others[0], name))
    if pair.n < max(first.lead.n, others[0].lead.n):
        own, other = map(share_text, (test.a, test.b) if pair.a == first.name else (test.b, test.a))
        word = outline.positive_word if name == RATES[0] else outline.negative_word
        text += f". On the {counted(test.n, f'{word} case')} that both have, it is {own}"
    finding = "the data support a difference" if test.differs else "there is no evidence of a difference"
    evidence = cited("McNemar’s test", test.p_holm, outline.results.comparisons)
    return f"{text}, against {other} for {marked(others[0].name)}: {finding} {evidence}."


def more_information(outline: Outline) -> str:
    model = outline.ranked[0]
    gains = [
        (test.larger, pair.other_than(test.larger))
        for pair in outline.results.comparisons
        if (test := pair.likelihood_ratio) and pair.better == test.larger
    ]
    uses = f", with {counted(len(model.columns), 'column')}," if not model.traits.elsewhere else ""
    wrong = share_text(_rate(model, "error_rate"))
    text = f"The leading model{uses} calls {wrong} of the cases wrongly{labeled(model)}."
    if gains:
        larger, smaller = min(gains, key=lambda names: [outline.results.ranking.index(name) for name in names])
        text += f" Adding terms has helped here: the data support {marked(larger)} over {marked(smaller)}."
    return text


def more_cases(outline: Outline) -> str:
    model = outline.ranked[0]
    lead = model.lead
    fewest, word, name = min(
        (lead.positive, outline.positive_word, RATES[0]), (lead.negative, outline.negative_word, RATES[1])
    )
    interval = interval_text(model.cutoff.metrics[name], share_text)
    text = f"With {counted(fewest, f'{word} case')} to judge it on, its {name} could be anywhere from {interval}"
    return f"{text} ({outline.ci})." if interval else ""


def new_data(outline: Outline) -> str:
    model, source = outline.ranked[0], outline.results.provenance.data
    scope = f"These figures describe cases like those in {source}. Another place or time needs a test of its own."
    if not model.other_aucs or not model.learns_scores or model.traits.flexible:
        return scope
    aucs = index_text(model.lead.auc.value), index_text(model.apparent.auc.value)
    return f"Its {model.auc_name} is {aucs[0]}, and its apparent one {aucs[1]}. {scope}"

"""The sentences that the page and the terminal share."""

import re
from collections.abc import Iterable

from roc_report.report.digits import estimate_text, index_text, interval_text, p_clause, share_text, signed
from roc_report.report.outline import Outline, auc_name, main_cutoff, rivals
from roc_report.stages.results import Comparison, Cutoff, Model, Results

__all__ = ["both_shares", "estimate_text", "headline"]


# Unicode's isolates. The page sets what lies between them apart, as a name may be any word in any script.
NAME = re.compile("\u2068([^\u2068\u2069]*)\u2069")


def marked(name: str) -> str:
    return f"\u2068{name}\u2069"


def joined(items: Iterable[str], most: int = 6) -> str:
    every = list(items)
    if len(every) > most:
        every[most - 1 :] = [f"{len(every) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(every[:-1]), *every[-1:]]))


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith(".") else ".")


def both_shares(cutoff: Cutoff) -> str:
    return " / ".join(share_text(cutoff.metrics[name].value) for name in ("sensitivity", "specificity"))


def headline(results: Results) -> str:
    """Which model leads, by how much and how surely."""
    return NAME.sub(r"\1", answer(Outline(results)))


def answer(outline: Outline) -> str:
    if not outline.with_auc:
        return " ".join(_calls(outline, model) for model in outline.ranked[:2])
    text = standing(outline, outline.with_auc)
    return f"{text} {_calls(outline, outline.with_auc[0])}" if len(outline.with_auc) == 1 else text


def standing(outline: Outline, ranked: list[Model]) -> str:
    """Of the first of some models that have an AUC, against the second."""
    first, ranked = ranked[0], rivals(ranked)
    name, auc = auc_name(first), _auc(outline, first)
    if len(ranked) == 1:
        return f"{marked(first.name)} has {'an' if name[0] in 'aA' else 'a'} {name} of {auc}.{_chance(first)}"
    second = ranked[1]
    gap = (first.lead.auc.value or 0) - (second.lead.auc.value or 0)
    if abs(gap) < 1e-12:
        lead = f"{marked(first.name)} and {marked(second.name)} share the highest {name}, {auc}."
    else:
        margin = index_text(gap) if gap >= 0.0005 else "less than 0.001"
        lead = f"{marked(first.name)} has the highest {name}, {auc}, ahead of {marked(second.name)} by {margin}."
    results = outline.results
    pair = results.comparison(first.name, second.name)
    if pair and pair.n < max(first.lead.n, second.lead.n) and pair.difference.value is not None:
        ahead = pair.difference.value if pair.a == first.name else -pair.difference.value
        lead += f" On the {counted(pair.n, 'case')} that both have, the gap is {signed(index_text)(ahead)}."
    verdict = _verdict(outline, pair, first.name)
    if pair is None and results.reference and (pair := results.comparison(first.name, results.reference)):
        other = _verdict(outline, pair, first.name)
        verdict += f" Against the reference, {marked(results.reference)}, {other[0].lower()}{other[1:]}"
    return f"{lead} {verdict}{_chance(first)}"


def _verdict(outline: Outline, pair: Comparison | None, ahead: str) -> str:
    """What the leading test of two models allows us to say."""
    if pair is None:
        return "They were not tested against each other."
    nested = pair.leading_ratio
    p = nested.p_holm if nested else pair.p_holm
    if p is None:
        return sentence(f"the difference cannot be tested{': ' + pair.reason if pair.reason else ''}")
    if pair.approximate:
        return "With these data a test is only approximate, so no difference is claimed."
    name = f"likelihood-ratio test{' on the training cases' * outline.tested}" if nested else "paired DeLong test"
    test = f"{name}, {'adjusted ' * (len(outline.results.comparisons) > 1)}{p_clause(p)}"
    if pair.better is None and nested and pair.p_holm is not None and pair.p_holm < 1 - outline.study.confidence:
        return (
            f"Their AUCs differ (paired DeLong test, {p_clause(pair.p_holm)}), but the data give no evidence that "
            f"the added terms improve the fit ({test})."
        )
    if pair.better is None:
        return f"The data give no evidence of a difference ({test})."
    if pair.better != ahead:
        ground = "as the better fit" if nested else "on the cases they share"
        return f"Even so, the data support {marked(pair.better)} {ground} ({test})."
    return f"The data support {'it as the better fit' if nested else 'a difference'} ({test})."


def _auc(outline: Outline, model: Model) -> str:
    auc = model.lead.auc
    interval = interval_text(auc)
    kind = f"approximate {outline.ci}" if model.lead.auc_approximate else outline.ci
    return f"{index_text(auc.value)} ({kind} {interval})" if interval else index_text(auc.value)


def _chance(model: Model) -> str:
    auc = model.lead.auc
    if model.lead.auc_approximate or auc.low is None or auc.high is None or not auc.low <= 0.5 <= auc.high:
        return ""
    return f" The interval of {marked(model.name)} includes 0.5, the AUC of guessing."


def _calls(outline: Outline, model: Model) -> str:
    cutoff = main_cutoff(model)
    found, cleared = (share_text(cutoff.metrics[name].value) for name in ("sensitivity", "specificity"))
    subject = marked(model.name) if model.kind == "predicted_class" else f"Calling positive {_whom(cutoff.call)}"
    return (
        f"{subject} finds {found} of the {outline.positive_word} cases and clears {cleared} of the "
        f"{outline.negative_word} ones{' in the test set' if model.on_test_set else ''}."
    )


def _whom(call: str) -> str:
    return f"where {call}" if set(call) & set("<>≤≥=") else call

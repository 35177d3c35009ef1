"""What a column's name says of it."""

import re
from collections.abc import Iterable
from functools import lru_cache

_WORDS = re.compile(r"[A-Z]+(?![a-z])[0-9]*|[^\W_][^\W_A-Z]*")
_NUMBERED = "(id|no|nr|nbr|num|number|nummer|code|key|ref)"
_PERSON = (
    "(patient(en|e)?|paciente|subject|u?subj|participant|person|respondent|individual|proband|donor|volunteer"
    "|customer|client|user|member|borrower|applicant|student|employee|animal|mouse|rat)"
)
_SUBJECT = re.compile(
    rf"(.* )?({_PERSON} ?(id|identifier|uid|uuid)|mrn)|{_PERSON}( ?({_NUMBERED}|name))?"
    rf"|(pat|pt|sub|cust|child|nhs|chart|medical record) ?{_NUMBERED}|{_NUMBERED} ?(de |of )?{_PERSON}|ssn|pid"
    rf"|((anon(ymi[sz]ed)?|unique|study) {_PERSON}( {_NUMBERED})?)|({_PERSON} (id|no|number)|mrn) (anon|hash|coded)\w*"
)
_KEY = re.compile(
    rf"(.* )?(id|uid|uuid|guid|identifier)|id .*|(sample|specimen|record)( ?({_NUMBERED}|names?))?"
    r"|(case|study|serial|accession|lab|account|hospital) ?(id|no|nr|number)|[cers]id|id(no|num|code)|seqn"
    rf"|barcode|accession|pseudonym|pat|(dog|cow|pig|horse|sheep|rabbit|chick|bird|tree|infant|player) ?{_NUMBERED}?"
    rf"|{_PERSON} (hash|label|pseudonym|.* (no|number|code))"
    r"|(full )?name|e ?mail( address)?"
)
_OTHER_IDENTIFIER = re.compile(
    rf"(row|obs) ?{_NUMBERED}?|index|no|nr|unnamed( column)? \d+|index level \d+"
    r"|(first|last|family|given|middle|sur|fore) ?name|initials|dob|date of birth|birth ?(date|day)"
    rf"|((home|street|postal|ip|mobile|cell|work) )?((tele)?phone|address|zip|post(al)? ?code)( ?{_NUMBERED})?"
)
_SUBJECTS_CODE = re.compile(rf"({_PERSON}|p|pt|pat|pid|id|sub|mrn|cust)[-_ ]?\d+|[cs][-_]?\d{{3,}}")
_GROUP = re.compile(
    r"(.* )?(site|hospital|cent(er|re)|clinic|facility|ward|unit|practice|school|store|branch|region|country|county"
    r"|state|city|batch|plate|well|run|device|scanner|reader|rater|doctor|physician|provider|visit|wave|fold|trial|arm"
    r"|hosp|inst(itution)?|ctr|loc(ation)?|dep(artmen)?t|district|town|village|farm|zone|surgeon"
    r"|race|stage|grade|occupation|education|merchant"
    r"|group|cohort|class|category|type|source|status|diagnosis|treatment|drug|product|item|model)( ?(id|code|name))?"
)


@lru_cache(1 << 16)
def _words(heading: str) -> str:
    return " ".join(_WORDS.findall(heading)).lower()


def names_a_subject(heading: str) -> bool:
    return bool(_SUBJECT.fullmatch(_words(heading)))


def names_a_group(heading: str) -> bool:
    """Such as a hospital, which many subjects share."""
    return bool(_GROUP.fullmatch(_words(heading)))


def may_name_a_subject(heading: str) -> bool:
    is_key = _KEY.fullmatch(_words(heading)) and not names_a_group(heading)
    return bool(is_key or names_a_subject(heading) or may_number_subjects(heading))


def may_name_a_measurement(heading: str) -> bool:
    """NO is nitric oxide too, and SID the strong ion difference."""
    return bool(re.fullmatch("no|nr|index|obs|sample|[cers]?id", _words(heading)))


def may_number_subjects(heading: str) -> bool:
    """As often, these name a measurement, a count or a class."""
    return _words(heading) in ("pt", "ppt", "case", "child", "mother", "ind", "indiv", "fall", "calf", "fish", "cat")


def holds_subjects_codes(cells: Iterable[str]) -> bool:
    found = [bool(_SUBJECTS_CODE.fullmatch(cell.strip().lower())) for cell in cells if cell]
    return bool(found) and all(found)


def names_a_probability(heading: str) -> bool:
    return bool(
        re.search(r"\b(prob(a|s|ability|abilities)?\d*|risk|p ?hat|pred(icted|iction)?|pd)\b|^p$", _words(heading))
    )


def names_an_identifier(heading: str) -> bool:
    words = _words(heading)
    by_words = any(pattern.fullmatch(words) for pattern in (_SUBJECT, _KEY, _OTHER_IDENTIFIER))
    return by_words or bool(re.fullmatch(r"#|\.{3}\d+", heading))

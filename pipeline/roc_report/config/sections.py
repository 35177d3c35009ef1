"""The names by which `sections` and `notes` refer to the parts of the page, in reading order."""

from typing import Literal, get_args

Section = Literal[
    "summary",
    "data",
    "errors",
    "sensitivity",
    "roc",
    "comparison",
    "discussion",
    "screen",
    "subgroups",
    "bands",
    "periods",
    "history",
    "explorer",
    "cutoffs",
    "measures",
    "fit",
    "calibration",
    "precision_recall",
    "methods",
]
SECTIONS: tuple[Section, ...] = get_args(Section)
APPENDIX = SECTIONS[SECTIONS.index("explorer") :]

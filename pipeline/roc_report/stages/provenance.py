"""What a run was made of: its settings, its rows, and what it takes to repeat it."""

import hashlib
import os
import platform
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib import metadata

import numpy as np

from roc_report.errors import quoted, refuse
from roc_report.models.learner import Learner
from roc_report.results.study import Derived, LeftOut, Provenance, Rows, Study
from roc_report.stages.preparation import Prepared
from roc_report.version import VERSION


def today() -> str:
    """Without the time of day, so that a rerun gives the same bytes."""
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    try:
        return (datetime.fromtimestamp(int(epoch), UTC) if epoch else datetime.now(UTC)).date().isoformat()
    except (ValueError, OverflowError, OSError):
        raise refuse("SOURCE_DATE_EPOCH", f"{quoted(epoch)} is no date. Give whole seconds since 1970.") from None


def provenance(prepared: Prepared) -> Provenance:
    import scipy

    file, data = prepared.file, prepared.used.data
    uses_scikit = any(learner.traits.flexible for learner in prepared.learners)
    digests = [table.sha256() for table in data.tables]
    return Provenance(
        file.stem,
        today(),
        file.public_text(),
        file.sha256(),
        " and ".join(table.name for table in data.tables),
        digests[0] if len(digests) == 1 else hashlib.sha256("".join(digests).encode()).hexdigest(),
        {
            "roc-report": VERSION,
            "Python": platform.python_version(),
            "numpy": np.__version__,
            "scipy": scipy.__version__,
            **({"scikit-learn": metadata.version("scikit-learn")} if uses_scikit else {}),
        },
    )


def study_record(prepared: Prepared) -> Study:
    config, classes, tables = prepared.file.config, prepared.used.classes, prepared.used.data.tables
    lead, *beside = (scheme.record for scheme in prepared.division.schemes)
    sides = classes.positive, classes.negative or []
    positive, negative = ([classes.labels.names[code] for code in codes] for codes in sides)
    names = [
        " or ".join(dict.fromkeys(classes.names.get(code, classes.labels.names[code]) for code in codes))
        for codes in sides
    ]
    return Study(
        config.outcome,
        names[0],
        names[1],
        positive,
        negative,
        lead,
        config.confidence,
        config.resamples,
        config.seed,
        prepared.used.cluster,
        config.count,
        config.prevalence,
        [f"{table.name}: {note}" if len(tables) > 1 else note for table in tables for note in table.notes()],
        cross_validation=beside[0] if beside else None,
        weight=config.weight,
        follow_up=prepared.division.follow_up,
        derived=[Derived(*each) for each in config.derive.items()],
        settings=config.dataset.model_dump(exclude={"path", "sql", "connection_env", "keep"}, exclude_defaults=True),
    )


def rows_record(prepared: Prepared, featured: Sequence[Learner]) -> Rows:
    everyone, used = prepared.division.everyone, prepared.used
    left_out = used.left_out + prepared.division.left_out
    for learner in featured:
        if (usable := learner.usable(everyone)) is not None and not usable.all():
            lost, columns = everyone.cases[~usable], learner.spec.columns
            reason = f"{columns[0]} is missing" if len(columns) == 1 else "one of its columns is missing"
            left_out.append(LeftOut(reason, learner.spec.name, lost.positives, lost.negatives, 0))
    cases = everyone.cases
    clusters, prevalence = None if cases.cluster is None else cases.unit_count, cases.weight_sums[1] / cases.weight_sum
    return Rows(used.data.size, used.read, cases.n, cases.positives, cases.negatives, prevalence, clusters, left_out)

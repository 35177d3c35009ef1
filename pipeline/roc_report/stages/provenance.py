"""What it takes to repeat a run."""

import hashlib
import os
import platform
from datetime import UTC, datetime

import numpy as np

from roc_report.config.loading import ConfigFile
from roc_report.dataset.data import Dataset
from roc_report.errors import quoted, refuse
from roc_report.stages.results import Provenance
from roc_report.version import VERSION


def today() -> str:
    """Without the time of day, so that a rerun gives the same bytes."""
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    try:
        return (datetime.fromtimestamp(int(epoch), UTC) if epoch else datetime.now(UTC)).date().isoformat()
    except (ValueError, OverflowError, OSError):
        raise refuse("SOURCE_DATE_EPOCH", f"{quoted(epoch)} is no date. Give whole seconds since 1970.") from None


def provenance(file: ConfigFile, data: Dataset) -> Provenance:
    import scipy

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
        },
    )

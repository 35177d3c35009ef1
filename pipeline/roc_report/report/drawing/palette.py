from roc_report.report.palette import *  # noqa: F403

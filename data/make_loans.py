"""Write invented_loans.csv: a year of loan applications drawn at random. No row is a real person or loan.

From October a new sales channel brings applicants whom the score underrates, and most of December's outcomes are not
in yet.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

ROWS = 6000
rng = np.random.default_rng(2025)
day = pd.Timestamp("2025-01-01") + pd.to_timedelta(np.sort(rng.integers(365, size=ROWS)), "D")
broker = rng.random(ROWS) < np.where(day.month >= 10, 0.45, 0.15)
new_channel = broker & (day.month >= 10)
debt_ratio = rng.beta(2 + 1.5 * new_channel, 5)
late_payments = rng.poisson(0.3 + 1.2 * debt_ratio)
log_odds = -4.3 + 4.5 * debt_ratio + 0.6 * late_payments + rng.normal(0, 0.7, ROWS)
missed = np.where(rng.random(ROWS) < expit(log_odds + 0.6 * new_channel), "yes", "no")
pending = (day.month == 12) & (rng.random(ROWS) < 0.8)
table = {
    "applied": day.date,
    "channel": np.where(broker, "broker", "direct"),
    "debt_ratio": debt_ratio.round(3),
    "risk": expit(log_odds).round(4),
    "missed_first_payment": np.where(pending, "", missed),
}
pd.DataFrame(table).to_csv(Path(__file__).with_name("invented_loans.csv"), index=False)

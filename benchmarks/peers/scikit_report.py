"""A bare report with scikit-learn and matplotlib: no intervals, tests or bootstrap.

scikit_report.py DATA OUTCOME POSITIVE PAGE COLUMN...
"""

import sys
from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn import linear_model, metrics, model_selection

source, outcome, positive, page, *columns = sys.argv[1:]
if source.endswith(".csv"):
    data = pd.read_csv(source, engine="pyarrow", usecols=[outcome, *columns])
else:
    data = pd.read_parquet(source, columns=[outcome, *columns])
truth, features = data[outcome].eq(positive).to_numpy(), data[columns].to_numpy()
regression = linear_model.LogisticRegression(solver="newton-cholesky", C=np.inf).fit(features, truth)
held_out = model_selection.cross_val_predict(regression, features, truth, method="decision_function", cv=10)

html, all_curves = StringIO(), Figure().add_subplot()
print(f"<p>Coefficients: {regression.coef_}</p>", file=html)
for name, values in [*((column, data[column].to_numpy()) for column in columns), ("combined", held_out)]:
    false_alarms, hits, cutoffs = metrics.roc_curve(truth, values)
    cutoff = cutoffs[(false_alarms**2 + (1 - hits) ** 2).argmin()]
    matrix = metrics.confusion_matrix(truth, values >= cutoff)
    print(f"<p>{name}: AUC {metrics.auc(false_alarms, hits)}, cutoff {cutoff}, {matrix}</p>", file=html)
    all_curves.plot(false_alarms, hits, label=name)
    histograms = Figure().add_subplot()
    for members in (truth, ~truth):
        histograms.stairs(*np.histogram(values[members], 60, density=True))
    histograms.figure.savefig(html, format="svg")
all_curves.legend()
all_curves.figure.savefig(html, format="svg")
Path(page).write_text(html.getvalue())

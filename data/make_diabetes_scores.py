"""Write diabetes_scores.csv: out-of-fold predictions of three scikit-learn classifiers for pima.csv."""

from pathlib import Path

import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

folder = Path(__file__).parent
table = pd.read_csv(folder / "pima.csv")
x, y = table.drop(columns=["diabetes", "split"]), table["diabetes"]
scores = pd.DataFrame(
    {"diabetes": y, "age_group": pd.cut(x["age"], [0, 29, 44, 200], labels=["21-29", "30-44", "45+"])}
)
for name, model in {
    "forest": RandomForestClassifier(500, min_samples_leaf=5, random_state=0),
    "bayes": GaussianNB(),
}.items():
    scores[name] = cross_val_predict(model, x, y, cv=10, method="predict_proba")[:, 1].round(8)
scores["tree"] = cross_val_predict(DecisionTreeClassifier(max_depth=3, random_state=0), x, y, cv=10)
scores.to_csv(folder / "diabetes_scores.csv", index=False)

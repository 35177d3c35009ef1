# A deployed score, month by month. docs/builds.md explains the checks.
title: A credit score in use (invented data)
dataset: ../data/invented_loans.csv
outcome: missed_first_payment
positive_class: yes
class_names: {yes: Unpaid, no: Paid}
time: {column: applied, by: month}
validation: {test_from: "2025-07-01"}
subgroups: [channel]
bands: 10
sections: [summary, data, errors, subgroups, bands, periods, history, calibration, methods]
models:
  - {name: deployed score, probability: risk, cutoffs: [0.2, {top: 0.1}]}
  - {name: debt ratio, predictor: debt_ratio, cutoffs: {top: 0.1}}
checks:
  - {model: deployed score, metric: psi, period: latest, at_most: 0.25}
  - {model: deployed score, metric: gini, period: latest_complete, at_least: 0.4, min_positives: 30}
  - {model: deployed score, metric: observed_expected, period: latest, at_most: 1.5, min_positives: 30}
  - {model: deployed score, metric: sensitivity, cutoff: 0.2, subgroup: channel=broker, at_least: 0.5}
  # With --history:
  # - {model: deployed score, metric: auc, max_drop: 0.03, over: 7}
notes:
  data: |
    These data are invented: `data/make_loans.py` draws them at random, and no row is a real person or loan.
    From October more applications come through brokers, and the score underrates their risk.
    Most of December's outcomes are not in yet.

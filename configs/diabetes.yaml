# yaml-language-server: $schema=../docs/config.schema.json
title: Predicting diabetes within five years
dataset: ../data/pima.csv
outcome: diabetes
positive_class: pos
class_names: {pos: Diabetes, neg: No diabetes}
validation: {split_column: split, test: test}
models:
  - name: all measurements
    logistic: all
    cutoffs: [0.5, youden, {min_sensitivity: 0.9}]
    gray_zone: {sensitivity: 0.9, specificity: 0.9}
  - predictor: glucose
prevalence: 0.1
checks:
  - {model: all measurements, metric: auc, bound: low, at_least: 0.75}
notes:
  data: |
    Women of Pima heritage, aged 21 or more, from the US National Institute of Diabetes and Digestive and Kidney
    Diseases. The file writes 0 where glucose, blood pressure, skinfold, insulin or body mass was not measured.
    The zeros are kept here, as in most published analyses; `missing: {insulin: [0]}` under `dataset` would
    leave such rows out.

# yaml-language-server: $schema=../docs/config.schema.json
title: A prediction model for diabetes, developed and validated
dataset:
  path: ../data/pima.csv
  missing: {glucose: [0], pressure: [0], triceps: [0], insulin: [0], mass: [0]}
outcome: diabetes
positive_class: pos
class_names: {pos: Diabetes, neg: No diabetes}
derive:
  points: 2 * (glucose >= 140) + (mass >= 30) + (age >= 45)
validation: {split_column: split, test: test, folds: 10}
models:
  - name: model
    logistic: [glucose, mass, {spline: age, knots: 3}, {log: pedigree}, {log: insulin}]
    impute: regression
    optimism: 200
    cutoffs: [{min_sensitivity: 0.9}]
  - name: lasso
    logistic: all
    impute: median
    penalty: lasso
    cutoffs: [{min_sensitivity: 0.9}]
  - {predictor: points, cutoffs: [1.5]}
  # With the extra `ml`:
  # - {name: forest, forest: all, impute: median}
notes:
  data: |
    Women of Pima heritage, aged 21 or more, from the US National Institute of Diabetes and Digestive and Kidney
    Diseases. The file writes 0 for what was not measured. `points` is an invented score, which stands here for a
    published one.

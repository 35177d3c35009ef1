# yaml-language-server: $schema=../docs/config.schema.json
title: Judging three diabetes models that were trained elsewhere
dataset: ../data/diabetes_scores.csv
outcome: diabetes
positive_class: pos
class_names: {pos: Diabetes, neg: No diabetes}
models:
  - {name: random forest, probability: forest}
  - {name: naive Bayes, probability: bayes}
  - {name: decision tree, predicted_class: tree}
subgroups: [age_group]
partial_auc: {specificity: [0.8, 1]}
notes:
  data: |
    Predictions of three scikit-learn classifiers for the Pima diabetes data. Each row was predicted by a model
    that was trained on other rows.

study:
  dataset: ../data/asah.csv
  outcome: outcome
  positive_class: Poor
  partial_auc:
    specificity: [0.8, 1]
  models:
  - {predictor: s100b}
answers:
  models:
    s100b:
      apparent:
        partial_auc: {value: 0.0805894309, standardized: 0.6683039747}

study:
  dataset: ../data/bacteria.csv
  outcome: y
  positive_class: y
  cluster: ID
  models:
  - {predictor: week, direction: lower}
answers:
  models:
    week:
      apparent:
        auc: {value: 0.6366443306, se: 0.0410996518}

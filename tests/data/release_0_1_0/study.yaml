dataset: ../asah.csv
outcome: outcome
positive_class: Poor
resamples: 100
models:
  - {predictor: s100b, cutoffs: youden}
  - {name: fit, logistic: [s100b, ndka], cutoffs: youden}
checks:
  - {model: fit, metric: average_precision, max_drop: 0.001, max_rise: 0.001}

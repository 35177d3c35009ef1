# yaml-language-server: $schema=../docs/config.schema.json
title: Telling Iris virginica from Iris versicolor
dataset: ../data/iris.csv
outcome: Species
positive_class: virginica
negative_class: versicolor
models:
  - {name: sepal length, logistic: [Sepal.Length]}
  - {name: sepal width, logistic: [Sepal.Width]}
  - {name: petal width, logistic: [Petal.Width]}
  - {name: petal length, logistic: [Petal.Length]}
  - {name: combined, logistic: [Petal.Width, Petal.Length, Sepal.Width]}
cutoffs: [0.5, 0.1]
notes:
  data: |
    Edgar Anderson's irises, measured in centimetres and published by R. A. Fisher in 1936. The third species,
    *setosa*, is left out: its petals alone give it away.
  discussion: |
    Neither mistake is worse than the other when naming a flower, so a probability of 0.5 is a fair cutoff. The
    cutoff of 0.1 shows what changes if missing a *virginica* is counted as nine times worse than the other mistake.

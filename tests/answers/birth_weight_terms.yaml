study:
  dataset: ../data/birthwt.csv
  outcome: low
  positive_class: 1
  models:
  - name: weight
    predictor: lwt
    direction: lower
    cutoffs: [110, youden]
  - name: full
    logistic:
    - age
    - {log: lwt}
    - {category: race}
    - smoke
    - interaction: [age, smoke]
answers:
  models:
    weight:
      apparent:
        n: 189
        auc: {value: 0.6131029987, se: 0.0452182549, low: 0.5216743787, high: 0.6971994081}
        cutoffs:
          0: {threshold: 110.0, tp: 21, fp: 21, fn: 38, tn: 109}
          1: {threshold: 111.0, tp: 25, fp: 28, fn: 34, tn: 102}
    full:
      apparent:
        n: 189
        auc: {value: 0.6860495437, se: 0.0392350763, low: 0.604603449, high: 0.7574492757}
      fit:
        coefficients:
          intercept: {value: 7.5819173841, se: 4.1982057813, p: 0.0709199118}
          age: {value: -0.0408699392, se: 0.0483979856, p: 0.3984149881}
          log(lwt): {value: -1.7389963573, se: 0.8646391015, p: 0.0443001602}
          race=2: {value: 1.1581112042, se: 0.5250707836, p: 0.027410006}
          race=3: {value: 0.8985906091, se: 0.4194926316, p: 0.0321863099}
          smoke: {value: 0.1463837301, se: 1.6261641001, p: 0.9282730624}
          age:smoke: {value: 0.038573853, se: 0.0690209084, p: 0.5762490817}
        deviance: 214.1822418629
        null_deviance: 234.6719961932
        aic: 228.1822418629

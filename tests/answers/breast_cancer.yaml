study:
  dataset: ../../data/breast_cancer.csv
  outcome: diagnosis
  positive_class: M
  models:
  - name: radius
    predictor: radius_mean
    cutoffs: [15, 11, closest_topleft, youden]
  - {name: compactness, predictor: compactness_mean}
  - name: combined
    logistic: [radius_mean, compactness_mean]
answers:
  rows: {read: 569, positive: 212, negative: 357}
  models:
    radius:
      apparent:
        n_thresholds: 457
        cutoffs:
          1:
            metrics:
              sensitivity: {value: 0.9952830189}
              specificity: {value: 0.2352941176}
            threshold: 11.0
            tp: 211
            fp: 273
            fn: 1
            tn: 84
          0: {threshold: 15.0, tp: 161, fp: 12, fn: 51, tn: 345}
          2: {threshold: 14.15, tp: 180, fp: 46, fn: 32, tn: 311}
          3: {threshold: 15.045, tp: 161, fp: 11, fn: 51, tn: 346}
        n: 569
        auc: {value: 0.937516516, se: 0.010457256, low: 0.9136035435, high: 0.9551358336}
    compactness:
      apparent:
        n: 569
        auc: {value: 0.8637823054, se: 0.0157479294, low: 0.8298754868, high: 0.8918122875}
        cutoffs:
          0: {threshold: 0.10215, tp: 175, fp: 78, fn: 37, tn: 279}
    combined:
      apparent:
        n: 569
        auc: {value: 0.9677078379, se: 0.0067030754, low: 0.951648024, high: 0.9785536932}
        cutoffs:
          0: {threshold: 0.5, tp: 176, fp: 21, fn: 36, tn: 336}
          1: {threshold: 0.3675538735, tp: 191, fp: 27, fn: 21, tn: 330}
      fit:
        coefficients:
          intercept: {value: -18.0878177381, se: 1.6401855685, p: 2.8030545077e-28}
          radius_mean: {value: 0.9897392362, se: 0.1020833645, p: 3.1539379686e-22}
          compactness_mean: {value: 32.3144465353, se: 4.3394415112, p: 9.5716034164e-14}
        deviance: 247.4728189662
        null_deviance: 751.4400053842
        aic: 253.4728189662
  comparisons:
    radius vs compactness:
      n: 569
      difference: {value: 0.0737342107, low: 0.0375364796, high: 0.1099319418}
      p: 6.5403530447e-05

study:
  dataset: ../data/birthwt.csv
  outcome: low
  positive_class: 1
  validation: {folds_column: fold}
  subgroups: [smoke]
  models:
  - name: weight
    predictor: lwt
    direction: lower
    cutoffs: [youden]
  - name: small
    logistic: [lwt, age]
  - name: big
    logistic: [lwt, age, smoke, ht, ui]
    cutoffs: [0.3, youden]
answers:
  models:
    weight:
      apparent:
        n: 189
        auc: {value: 0.6131029987, se: 0.0452182549, low: 0.5216743787, high: 0.6971994081}
        cutoffs:
          0: {threshold: 111.0, tp: 25, fp: 28, fn: 34, tn: 102}
      validated:
        n: 189
        auc: {value: 0.6131029987, se: 0.0452182549, low: 0.5216743787, high: 0.6971994081}
        cutoffs:
          0: {tp: 23, fp: 31, fn: 36, tn: 99}
        subgroups:
          smoke=0:
            n: 115
            auc: {value: 0.6573777065, se: 0.0612096738}
          smoke=1:
            n: 74
            auc: {value: 0.5492424242, se: 0.0690820699}
    small:
      apparent:
        n: 189
        auc: {value: 0.6263363755, se: 0.0436650208, low: 0.5376431933, high: 0.7072789264}
      fit:
        coefficients:
          intercept: {value: 1.7487734943, se: 0.9970965363, p: 0.0794535084}
          lwt: {value: -0.0127754142, se: 0.0062112237, p: 0.0397028476}
          age: {value: -0.0397879327, se: 0.0322873144, p: 0.2178338576}
        deviance: 227.1233884371
        null_deviance: 234.6719961932
        aic: 233.1233884371
      validated:
        n: 189
        auc: {value: 0.6222027972}
    big:
      apparent:
        n: 189
        auc: {value: 0.7178617992, se: 0.0393184006, low: 0.6349221653, high: 0.7882432043}
        cutoffs:
          0: {threshold: 0.3, tp: 39, fp: 44, fn: 20, tn: 86}
          1: {threshold: 0.271259797, tp: 45, fp: 53, fn: 14, tn: 77}
      fit:
        coefficients:
          intercept: {value: 1.3997941576, se: 1.0804078694, p: 0.1951076751}
          lwt: {value: -0.0154471, se: 0.0065867944, p: 0.0190188137}
          age: {value: -0.034073141, se: 0.0336739434, p: 0.3116074877}
          smoke: {value: 0.6475397216, se: 0.3366502142, p: 0.0544198824}
          ht: {value: 1.8932741701, se: 0.6833927588, p: 0.0055986767}
          ui: {value: 0.8846067846, se: 0.4440514305, p: 0.0463571399}
        deviance: 211.777839102
        null_deviance: 234.6719961932
        aic: 223.777839102
      validated:
        n: 189
        auc: {value: 0.6943473193}
        calibration:
          brier: {value: 0.2008076107}
          slope: {value: 0.7396510324}
          intercept: {value: -0.0096199515}
        cutoffs:
          0: {tp: 36, fp: 47, fn: 23, tn: 83}
          1: {tp: 36, fp: 52, fn: 23, tn: 78}
  comparisons:
    weight vs small:
      n: 189
      difference: {value: -0.008537296}
      likelihood_ratio: {statistic: 1.5672806527, df: 1, p: 0.2106023687}
    weight vs big:
      n: 189
      difference: {value: -0.0806818182}
    small vs big:
      n: 189
      difference: {value: -0.0721445221}
      likelihood_ratio: {statistic: 15.3455493351, df: 3, p: 0.001543944}

study:
  dataset: ../data/asah.csv
  outcome: outcome
  positive_class: Poor
  models:
  - predictor: s100b
    cutoffs:
    - youden
    - closest_topleft
    - accuracy
    - {min_sensitivity: 0.9}
    - {min_specificity: 0.9}
    - cost: {false_negative: 5, false_positive: 1}
  - {predictor: ndka}
  - predictor: wfns
    cutoffs: [4]
    inclusive: true
answers:
  models:
    s100b:
      apparent:
        n: 113
        auc: {value: 0.7313685637, se: 0.0516592921, low: 0.619216939, high: 0.8200857499}
        cutoffs:
          0:
            threshold: 0.205
            tp: 26
            fp: 14
            fn: 15
            tn: 58
            metrics:
              sensitivity: {value: 0.6341463415, low: 0.469362548, high: 0.7787721379}
              specificity: {value: 0.8055555556, low: 0.6953310667, high: 0.8894162133}
              ppv: {value: 0.65, low: 0.4831555464, high: 0.7937175091}
              npv: {value: 0.7945205479, low: 0.6838384008, high: 0.8801869017}
              accuracy: {value: 0.7433628319, low: 0.6526482854, high: 0.8209061966}
              lr_positive: {value: 3.2613240418, low: 1.9302363206, high: 5.5103276176}
              lr_negative: {value: 0.4541631623, low: 0.2988046688, high: 0.6902977081}
              kappa: {value: 0.4420228163}
              no_information_rate: {value: 0.6371681416}
              accuracy_p: {value: 0.0108248028}
              mcnemar_p: {value: 1.0}
              f1: {value: 0.6419753086}
              balanced_accuracy: {value: 0.7198509485}
              prevalence: {value: 0.3628318584}
              detection_rate: {value: 0.2300884956}
              detection_prevalence: {value: 0.3539823009}
              error_rate: {value: 0.2566371681}
              false_positive_rate: {value: 0.1944444444}
              false_negative_rate: {value: 0.3658536585}
          1: {threshold: 0.205, tp: 26, fp: 14, fn: 15, tn: 58}
          2: {threshold: 0.205, tp: 26, fp: 14, fn: 15, tn: 58}
          3: {threshold: 0.075, tp: 37, fp: 56, fn: 4, tn: 16}
          4: {threshold: 0.435, tp: 16, fp: 7, fn: 25, tn: 65}
          5: {threshold: 0.065, tp: 40, fp: 62, fn: 1, tn: 10}
    ndka:
      apparent:
        n: 113
        auc: {value: 0.6119579946, se: 0.0564872601, low: 0.4973305656, high: 0.7154042339}
        cutoffs:
          0: {threshold: 12.73, tp: 24, fp: 27, fn: 17, tn: 45}
    wfns:
      apparent:
        n: 113
        auc: {value: 0.8236788618, se: 0.0383394667, low: 0.7357640966, high: 0.8868418443}
        cutoffs:
          0: {threshold: 4.0, tp: 26, fp: 12, fn: 15, tn: 60}
  comparisons:
    s100b vs ndka:
      n: 113
      difference: {value: 0.1194105691, low: -0.0488706064, high: 0.2876917446}
      p: 0.1642951752
      p_holm: 0.1642951752
    s100b vs wfns:
      n: 113
      difference: {value: -0.0923102981, low: -0.1742144192, high: -0.010406177}
      p: 0.0271757822
      p_holm: 0.0543515645
    ndka vs wfns:
      n: 113
      difference: {value: -0.2117208672, low: -0.3600405635, high: -0.0634011709}
      p: 0.0051455797
      p_holm: 0.0154367391

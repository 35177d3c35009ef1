study:
  dataset: ../../data/pima.csv
  outcome: diabetes
  positive_class: pos
  validation: {split_column: split, test: test}
  models:
  - name: full
    logistic: all
    cutoffs: [0.5, 0.25, 0.385, youden]
  - {predictor: glucose}
answers:
  models:
    full:
      apparent:
        n: 615
        auc: {value: 0.8299651163, se: 0.0170616075, low: 0.7938716418, high: 0.86084636}
        cutoffs:
          0: {threshold: 0.5, tp: 122, fp: 46, fn: 93, tn: 354}
          1: {threshold: 0.25, tp: 183, fp: 147, fn: 32, tn: 253}
          2: {threshold: 0.385, tp: 148, fp: 80, fn: 67, tn: 320}
          3: {threshold: 0.3479725509, tp: 160, fp: 92, fn: 55, tn: 308}
      fit:
        coefficients:
          intercept: {value: -7.9305454286, se: 0.7727928676, p: 1.0431625752e-24}
          pregnant: {value: 0.1134083446, se: 0.0357943269, p: 0.0015331584}
          glucose: {value: 0.0336740004, se: 0.0040495671, p: 9.1399499543e-17}
          pressure: {value: -0.0144346353, se: 0.0057258349, p: 0.0117033153}
          triceps: {value: 0.0027941841, se: 0.0079577195, p: 0.725491761}
          insulin: {value: -0.0013442299, se: 0.0009711501, p: 0.1663086054}
          mass: {value: 0.0896089798, se: 0.0167512276, p: 8.8247384412e-08}
          pedigree: {value: 0.7246448335, se: 0.3210116072, p: 0.0239844081}
          age: {value: 0.0131489678, se: 0.0102351372, p: 0.1989009956}
        deviance: 592.1715178925
        null_deviance: 796.0493996207
        aic: 610.1715178925
      validated:
        n: 153
        auc: {value: 0.8677358491, se: 0.0290414142, low: 0.7998149593, high: 0.9150592065}
        cutoffs:
          0: {tp: 33, fp: 11, fn: 20, tn: 89}
          1: {tp: 47, fp: 41, fn: 6, tn: 59}
          2:
            tp: 41
            fp: 16
            fn: 12
            tn: 84
            metrics:
              sensitivity: {value: 0.7735849057, low: 0.6379040768, high: 0.8771726434}
              specificity: {value: 0.84, low: 0.7532124026, high: 0.90568971}
              ppv: {value: 0.7192982456, low: 0.5845710818, high: 0.8302708246}
              npv: {value: 0.875, low: 0.7918281116, high: 0.9337109043}
              accuracy: {value: 0.8169934641, low: 0.7464824856, high: 0.8748141062}
              lr_positive: {value: 4.8349056604, low: 3.0154496927, high: 7.7521813087}
              lr_negative: {value: 0.269541779, low: 0.1626807137, high: 0.446597319}
              kappa: {value: 0.6028921023}
              no_information_rate: {value: 0.6535947712}
              accuracy_p: {value: 6.2044641339e-06}
              mcnemar_p: {value: 0.5707503881}
              f1: {value: 0.7454545455}
              balanced_accuracy: {value: 0.8067924528}
              prevalence: {value: 0.3464052288}
              detection_rate: {value: 0.2679738562}
              detection_prevalence: {value: 0.3725490196}
              error_rate: {value: 0.1830065359}
              false_positive_rate: {value: 0.16}
              false_negative_rate: {value: 0.2264150943}
          3: {tp: 42, fp: 24, fn: 11, tn: 76, hindsight_threshold: 0.3850002468}
    glucose:
      apparent:
        n: 615
        auc: {value: 0.7816918605, se: 0.0195400446, low: 0.74099177, high: 0.8175709661}
        cutoffs:
          0: {threshold: 123.5, tp: 150, fp: 108, fn: 65, tn: 292}
      validated:
        n: 153
        auc: {value: 0.8126415094, se: 0.0348479777, low: 0.7347139179, high: 0.8716760632}
        cutoffs:
          0: {tp: 38, fp: 26, fn: 15, tn: 74}
  comparisons:
    full vs glucose:
      n: 153
      difference: {value: 0.0550943396, low: 0.0012639144, high: 0.1089247648}
      p: 0.0448580547

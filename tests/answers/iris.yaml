study:
  dataset: ../../data/iris.csv
  outcome: Species
  positive_class: virginica
  negative_class: versicolor
  models:
  - name: sepal length
    logistic: [Sepal.Length]
    cutoffs: [0.5, 0.1]
    inclusive: true
  - name: sepal width
    logistic: [Sepal.Width]
  - name: petal width
    logistic: [Petal.Width]
  - name: petal length
    logistic: [Petal.Length]
  - name: combined
    logistic: [Petal.Width, Petal.Length, Sepal.Width]
answers:
  rows: {read: 150, used: 100}
  models:
    sepal length:
      apparent:
        n: 100
        auc: {value: 0.7896, se: 0.0448415988, low: 0.6885803973, high: 0.8643079489}
        cutoffs:
          0: {threshold: 0.5, tp: 37, fp: 14, fn: 13, tn: 36}
          1: {threshold: 0.1, tp: 49, fp: 46, fn: 1, tn: 4}
      fit:
        coefficients:
          intercept: {value: -12.5707833437, se: 2.9068702574, p: 1.5287273773e-05}
          Sepal.Length: {value: 2.0129270002, se: 0.4654384209, p: 1.526719198e-05}
        deviance: 110.5465239894
        null_deviance: 138.629436112
        aic: 114.5465239894
    sepal width:
      apparent:
        n: 100
        auc: {value: 0.6636, se: 0.0536378788, low: 0.5519240224, high: 0.7595674758}
      fit:
        coefficients:
          intercept: {value: -6.0010773728, se: 2.0658695026, p: 0.0036740849}
          Sepal.Width: {value: 2.0894502159, se: 0.7153265598, p: 0.0034893905}
        deviance: 128.5807806122
        null_deviance: 138.629436112
        aic: 132.5807806122
    petal width:
      apparent:
        n: 100
        auc: {value: 0.9804, se: 0.0104780431, low: 0.9449920542, high: 0.9931807508}
      fit:
        coefficients:
          intercept: {value: -21.1255904779, se: 4.5967063302, p: 4.3107067249e-06}
          Petal.Width: {value: 12.9474768306, se: 2.8429196912, p: 5.2563145182e-06}
        deviance: 33.4208016145
        null_deviance: 138.629436112
        aic: 37.4208016145
    petal length:
      apparent:
        n: 100
        auc: {value: 0.9822, se: 0.0097586382, low: 0.9486607826, high: 0.9939678217}
      fit:
        coefficients:
          intercept: {value: -43.7808843574, se: 11.1097253985, p: 8.1220114416e-05}
          Petal.Length: {value: 9.0019950288, se: 2.282916867, p: 8.0401955775e-05}
        deviance: 33.4319222482
        null_deviance: 138.629436112
        aic: 37.4319222482
    combined:
      apparent:
        n: 100
        auc: {value: 0.9972, se: 0.00249211, low: 0.9841090794, high: 0.9995119844}
      fit:
        coefficients:
          intercept: {value: -50.526834079, se: 23.9947728615, p: 0.0352266496}
          Petal.Width: {value: 21.4295918817, se: 10.7073509112, p: 0.0453503087}
          Petal.Length: {value: 7.8745469549, se: 3.8406633044, p: 0.0403342763}
          Sepal.Width: {value: -8.3760703103, se: 4.76117993, p: 0.0785363203}
        deviance: 13.2658391146
        null_deviance: 138.629436112
        aic: 21.2658391146

study:
  dataset: ../data/esoph.csv
  outcome: status
  positive_class: case
  count: people
  models:
  - predictor: alcohol
    cutoffs: [youden]
  - {predictor: tobacco}
  - name: full
    logistic: [age, alcohol, tobacco]
answers:
  models:
    alcohol:
      apparent:
        n: 975
        auc: {value: 0.7458806452, se: 0.0187502144, low: 0.7074176748, high: 0.7808536362}
        cutoffs:
          0: {threshold: 1.5, tp: 171, fp: 389, fn: 29, tn: 386}
    tobacco:
      apparent:
        n: 975
        auc: {value: 0.6065419355, se: 0.021199966, low: 0.5643140593, high: 0.6472354908}
    full:
      apparent:
        n: 975
        auc: {value: 0.8426548387, se: 0.0138432609, low: 0.8135855896, high: 0.8679269292}
      fit:
        coefficients:
          intercept: {value: -7.1639527641, se: 0.5093253929, p: 6.1821355346e-45}
          age: {value: 0.7437513638, se: 0.0817881147, p: 9.5780917132e-20}
          alcohol: {value: 1.1025547158, se: 0.1031700943, p: 1.1739248363e-26}
          tobacco: {value: 0.4308507604, se: 0.0939375961, p: 4.5060114317e-06}
        deviance: 730.3135069763
        null_deviance: 989.4884263289
        aic: 738.3135069763
  comparisons:
    alcohol vs tobacco:
      n: 975
      difference: {value: 0.1393387097, low: 0.08431225, high: 0.1943651693}
      p: 6.9396124081e-07

"""Where the methods were published. Each key is a citation as the text gives it."""

# fmt: off
SOURCES = {
    "Austin and Steyerberg, 2019": "Austin PC, Steyerberg EW. The Integrated Calibration Index (ICI) and related "
        "metrics for quantifying the calibration of logistic regression models. Stat Med 2019;38:4051–4065.",
    "Benjamini and Hochberg, 1995": "Benjamini Y, Hochberg Y. Controlling the false discovery rate: a practical and "
        "powerful approach to multiple testing. J R Stat Soc B 1995;57:289–300.",
    "Brier, 1950": "Brier GW. Verification of forecasts expressed in terms of probability. Mon Weather Rev "
        "1950;78:1–3.",
    "Clopper and Pearson, 1934": "Clopper CJ, Pearson ES. The use of confidence or fiducial limits illustrated in the "
        "case of the binomial. Biometrika 1934;26:404–413.",
    "DeLong et al., 1988": "DeLong ER, DeLong DM, Clarke-Pearson DL. Comparing the areas under two or more correlated "
        "receiver operating characteristic curves: a nonparametric approach. Biometrics 1988;44:837–845.",
    "Firth, 1993": "Firth D. Bias reduction of maximum likelihood estimates. Biometrika 1993;80:27–38.",
    "Friedman et al., 2010": "Friedman J, Hastie T, Tibshirani R. Regularization paths for generalized linear models "
        "via coordinate descent. J Stat Softw 2010;33(1):1–22.",
    "Harrell et al., 1996": "Harrell FE, Lee KL, Mark DB. Multivariable prognostic models: issues in developing "
        "models, evaluating assumptions and adequacy, and measuring and reducing errors. Stat Med 1996;15:361–387.",
    "Heinze and Schemper, 2002": "Heinze G, Schemper M. A solution to the problem of separation in logistic "
        "regression. Stat Med 2002;21:2409–2419.",
    "Holm, 1979": "Holm S. A simple sequentially rejective multiple test procedure. Scand J Stat 1979;6:65–70.",
    "Hosmer and Lemeshow, 1980": "Hosmer DW, Lemeshow S. Goodness of fit tests for the multiple logistic regression "
        "model. Commun Stat Theory Methods 1980;9:1043–1069.",
    "Lumley, 2004": "Lumley T. Analysis of complex survey samples. J Stat Softw 2004;9(8):1–19.",
    "Mann and Whitney, 1947": "Mann HB, Whitney DR. On a test of whether one of two random variables is "
        "stochastically larger than the other. Ann Math Stat 1947;18:50–60.",
    "McClish, 1989": "McClish DK. Analyzing a portion of the ROC curve. Med Decis Making 1989;9:190–195.",
    "McNemar, 1947": "McNemar Q. Note on the sampling error of the difference between correlated proportions or "
        "percentages. Psychometrika 1947;12:153–157.",
    "Nagelkerke, 1991": "Nagelkerke NJD. A note on a general definition of the coefficient of determination. "
        "Biometrika 1991;78:691–692.",
    "Newcombe, 2006": "Newcombe RG. Confidence intervals for an effect size measure based on the Mann-Whitney "
        "statistic. Part 2: asymptotic methods and evaluation. Stat Med 2006;25:559–573.",
    "Obuchowski, 1997": "Obuchowski NA. Nonparametric analysis of clustered ROC curve data. Biometrics "
        "1997;53:567–578.",
    "Pedregosa et al., 2011": "Pedregosa F, et al. Scikit-learn: machine learning in Python. J Mach Learn Res "
        "2011;12:2825–2830.",
    "Uno et al., 2007": "Uno H, Cai T, Tian L, Wei LJ. Evaluating prediction rules for t-year survivors with censored "
        "regression models. J Am Stat Assoc 2007;102:527–537.",
    "Vickers and Elkin, 2006": "Vickers AJ, Elkin EB. Decision curve analysis: a novel method for evaluating "
        "prediction models. Med Decis Making 2006;26:565–574.",
    "Youden, 1950": "Youden WJ. Index for rating diagnostic tests. Cancer 1950;3:32–35.",
}
# fmt: on

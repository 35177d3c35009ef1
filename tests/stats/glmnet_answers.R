# Writes glmnet_answers.json for test_elastic_net.py. From the project's root: Rscript tests/stats/glmnet_answers.R
suppressMessages(library(glmnet))
glmnet.control(fdev = 0)
tumours <- read.csv("data/breast_cancer.csv")
births <- read.csv("tests/data/birthwt.csv")
measures <- as.matrix(tumours[grep("_", names(tumours))])
ratios <- do.call(cbind, lapply(1:5, function(shift) measures / (1 + measures[, (0:29 + shift) %% 30 + 1])))
wide <- seq(1, 569, 10)
studies <- list(
  tumours = list(x = measures, y = tumours$diagnosis == "M", w = rep(1, 569)),
  weighted = list(x = as.matrix(births[c("age", "lwt", "smoke", "ptl", "ht", "ui", "ftv")]), y = births$low == 1,
                  w = 0.25 * (0:188 %% 7)),
  wide = list(x = ratios[wide, ], y = tumours$diagnosis[wide] == "M", w = rep(1, 57)))
answers <- lapply(studies, function(s) lapply(c(ridge = 0, lasso = 1), function(alpha) {
  fit <- function(rows, ...) glmnet(s$x[rows, ], s$y[rows], "binomial", s$w[rows], alpha = alpha, maxit = 1e8, ...)
  lambdas <- fit(TRUE)$lambda
  fold <- (seq_along(s$y) - 1) %% 5
  loss <- sapply(0:4, function(k) {
    eta <- predict(fit(fold != k, lambda = lambdas, thresh = 1e-12), s$x[fold == k, ])
    colSums(s$w[fold == k] * 2 * log1p(exp(eta * (1 - 2 * s$y[fold == k]))))
  })
  at <- lambdas[c(20, 60)]
  list(ends = lambdas[c(1, 100)], at = at, deviance = unname(signif(rowSums(loss) / sum(s$w), 6)),
       coefficients = unname(signif(t(as.matrix(coef(fit(TRUE, lambda = at, thresh = 1e-22)))), 8)))
}))
jsonlite::write_json(answers, "tests/stats/glmnet_answers.json", digits = NA)

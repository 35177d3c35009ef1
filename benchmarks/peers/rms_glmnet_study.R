# A model study with no report: rms_glmnet_study.R DATA OUTCOME POSITIVE
# rms corrects a fit of all columns with 500 resamples; glmnet tunes a lasso inside 5 repeats of 10 folds.
arguments <- commandArgs(trailingOnly = TRUE)
study <- as.data.frame(data.table::fread(arguments[1]))
ill <- study[[arguments[2]]] == arguments[3]
markers <- as.matrix(study[names(study) != arguments[2]])
set.seed(11)

corrected <- rms::validate(rms::lrm(ill ~ markers, x = TRUE, y = TRUE), B = 500)[, "index.corrected"]
cat("AUC", (1 + corrected[["Dxy"]]) / 2, "slope", corrected[["Slope"]], "Brier", corrected[["B"]], "\n")

held_out_auc <- function(test) {
  lasso <- glmnet::cv.glmnet(markers[-test, ], ill[-test], family = "binomial", nfolds = 10)
  scores <- drop(predict(lasso, markers[test, ], s = "lambda.min"))
  as.numeric(pROC::roc(ill[test], scores, direction = "<", quiet = TRUE)$auc)
}
stratified_folds <- function() split(order(ill, runif(length(ill))), seq_along(ill) %% 10)
tests <- unlist(lapply(1:5, function(round) stratified_folds()), recursive = FALSE)
cat("Lasso AUC", mean(vapply(tests, held_out_auc, numeric(1))), "\n")

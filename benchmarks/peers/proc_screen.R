# pROC's AUC, interval and best cutoff for every column, with no report: proc_screen.R DATA OUTCOME POSITIVE
arguments <- commandArgs(trailingOnly = TRUE)
study <- as.data.frame(data.table::fread(arguments[1]))
ill <- study[[arguments[2]]] == arguments[3]
found <- lapply(study[names(study) != arguments[2]], function(score) {
  curve <- pROC::roc(ill, score, quiet = TRUE)
  list(pROC::ci.auc(curve), pROC::coords(curve, "best", best.method = "closest.topleft"))
})
cat(length(found), "columns\n")

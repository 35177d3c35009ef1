# An R Markdown report with pROC: proc_report.R DATA OUTCOME POSITIVE PAGE RESAMPLES COLUMN...
# Paths must be absolute.
arguments <- commandArgs(trailingOnly = TRUE)
script <- sub("^--file=", "", Filter(function(word) startsWith(word, "--file="), commandArgs()))
rmarkdown::render(paste0(script, "md"), output_file = arguments[4], intermediates_dir = tempdir(),
                  params = list(arguments = arguments), quiet = TRUE)

#
#   Rscript refit.R [FILE]      FILE, if given, receives the comparison as a CSV.
#
# In an interactive session, first set the working directory to this script's folder.
suppressPackageStartupMessages(library(lmerTest))

tolerance <- 0.01
script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
folder <- if (length(script)) dirname(gsub("~+~", " ", script[1], fixed = TRUE)) else "."

read_table <- function(...) {
  read.csv(file.path(folder, ...), na.strings = "", colClasses = c(participant = "character"))
}

# A search can stall at a boundary that is not the optimum. So keep the best of three optimisers and, if
# that is singular, of some random starts too.
set.seed(1)
refit <- function(id, formula, term, data) {
  search <- function(optimizer, start = NULL) {
    control <- lmerControl(optimizer = optimizer, calc.derivs = FALSE, check.conv.singular = "ignore")
    suppressWarnings(lmer(formula, data, REML = TRUE, control = control, start = start))
  }
  best <- function(fits) fits[[which.min(sapply(fits, REMLcrit))]]
  fit <- best(lapply(c("bobyqa", "nloptwrap", "Nelder_Mead"), search))
  if (isSingular(fit, 1e-3)) {
    is_diagonal <- getME(fit, "lower") == 0
    starts <- replicate(8, rnorm(length(is_diagonal), 0, 0.15), simplify = FALSE)
    again <- lapply(starts, function(start) search("nloptwrap", ifelse(is_diagonal, abs(start) + 0.05, start)))
    fit <- best(c(list(fit), again))
  }
  found <- coef(summary(fit, ddf = "Satterthwaite"))[term, ]
  data.frame(
    id, estimate = found[["Estimate"]], se = found[["Std. Error"]], t = found[["t value"]],
    df = found[["df"]], p = found[["Pr(>|t|)"]], n_rows = nobs(fit), singular = isSingular(fit, 1e-3)
  )
}

conclude <- function(refits, gaps) {
  print(refits, digits = 4, row.names = FALSE, width = 200)
  for (file in head(commandArgs(trailingOnly = TRUE), 1)) write.csv(refits, file, row.names = FALSE)
  cat(sprintf("Largest difference in t over %d tests: %.5f\n", nrow(refits), max(gaps)))
  if (any(gaps > tolerance)) stop("lme4 and the report differ in ", toString(refits$id[gaps > tolerance]))
}

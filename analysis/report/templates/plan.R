# Refits the hypotheses of analysis.yaml with lme4 and lmerTest, and compares each t with hypotheses.csv.
# Each rows-*.csv holds one hypothesis's subset, with its categories already coded as numbers.
{% include "lme4.R" %}

# With one row for each participant, the model is an ordinary regression.
regress <- function(id, formula, term, data) {
  fit <- lm(formula, data)
  found <- coef(summary(fit))[term, ]
  data.frame(
    id, estimate = found[["Estimate"]], se = found[["Std. Error"]], t = found[["t value"]],
    df = df.residual(fit), p = found[["Pr(>|t|)"]], n_rows = nobs(fit), singular = FALSE
  )
}

refits <- rbind(
{% for result in results %}
  {{ "refit" if "|" in result.formula else "regress" }}("{{ result.id }}", {{ result.formula }}, "{{ result.term }}", read_table("rows-{{ result.id }}.csv")){{ "" if loop.last else "," }}
{% endfor %}
)
if (is.null(refits)) {
  cat("The report fitted no hypothesis, so there is nothing to refit.\n")
} else {
  reported <- read.csv(file.path(folder, "..", "hypotheses.csv"), colClasses = c(id = "character"), na.strings = "")
  refits[c("reported_t", "reported_df")] <- reported[match(refits$id, reported$id), c("t", "df")]
  conclude(refits, abs(refits$t - refits$reported_t))
}

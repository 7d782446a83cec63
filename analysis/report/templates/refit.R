# Refits the report's tests in lmerTest, with and without their controls, and compares each t with results.csv.
# The report never gives an effect between people more df than there are people, so its df can be lower.
{% include "lme4.R" %}

{% for table in tables %}
{{ table }} <- read_table("tables", "{{ table }}.csv")
{% endfor %}

{% macro refit_all(refits) %}
rbind(
{% for test, formula, table, _ in refits %}
  refit("{{ test.id }}", {{ formula }}, "{{ test.term }}", {{ "subset(%s, %s)" % (table, test.where) if test.where else table }}){{ "" if loop.last else "," }}
{% endfor %}
)
{%- endmacro %}
refits <- {{ refit_all(plain) }}
with_controls <- {{ refit_all(with_controls) }}

if (is.null(refits)) {
  cat("The report fitted no test, so there is nothing to refit.\n")
} else {
  reported <- read.csv(file.path(folder, "results.csv"), colClasses = c(id = "character"), encoding = "UTF-8")
  refits$reported_t <- reported$t[match(refits$id, reported$id)]
  refits$reported_df <- reported$df[match(refits$id, reported$id)]
  refits$controlled_t <- c(with_controls$t, NA)[match(refits$id, with_controls$id, length(with_controls$t) + 1)]
  refits$reported_controlled_t <- reported$controlled_t[match(refits$id, reported$id)]
  gaps <- with(refits, pmax(abs(t - reported_t), abs(controlled_t - reported_controlled_t), na.rm = TRUE))
  conclude(refits, gaps)
}

# The power of one test, found the slow way: simulate studies from lme4's fit to a pilot, and refit each with
# lmerTest. benchmarks/power.py runs this, and it uses nothing that trustgaze has estimated.
#
#   Rscript power_reference.R ROWS.csv FORMULA TERM PARTICIPANTS RUNS OUT.csv
suppressPackageStartupMessages(library(lmerTest))
given <- commandArgs(trailingOnly = TRUE)
rows <- read.csv(given[1], colClasses = c(participant = "character"))
model <- as.formula(given[2])
term <- given[3]
participants <- as.integer(given[4])
runs <- as.integer(given[5])
set.seed(1)

quietly <- function(code) suppressWarnings(suppressMessages(code))
pilot <- quietly(lmer(model, rows))
people <- split(seq_len(nrow(rows)), rows$participant)

# The effect is shrunk to where power is near 60%, since that is where an error in it shows most.
beta <- fixef(pilot)
se <- sqrt(vcov(pilot)[term, term] * length(people) / participants)
share <- signif(2.25 * se / abs(beta[[term]]), 2)
beta[term] <- share * beta[term]

expected <- drop(getME(pilot, "X") %*% beta)
slopes <- getME(pilot, "mmList")[[1]]
factor <- sigma(pilot) * getME(pilot, "Tlist")[[1]]
outcome <- all.vars(model)[1]

# Each new participant has the trials of one in the pilot, who are all used about equally often.
simulated_p <- function() {
  chosen <- people[rep_len(sample(length(people)), participants)]
  taken <- unlist(chosen, use.names = FALSE)
  who <- rep(seq_len(participants), lengths(chosen))
  own <- t(factor %*% matrix(rnorm(ncol(slopes) * participants), ncol(slopes)))
  study <- rows[taken, ]
  study$participant <- who
  study[[outcome]] <- expected[taken] + rowSums(slopes[taken, , drop = FALSE] * own[who, , drop = FALSE]) +
    rnorm(length(taken), 0, sigma(pilot))
  quietly(coef(summary(lmer(model, study)))[term, "Pr(>|t|)"])
}

seconds <- system.time(p <- replicate(runs, simulated_p()))[["user.self"]]
found <- data.frame(share, runs, power = mean(p < 0.05), seconds_a_run = seconds / runs, singular = isSingular(pilot))
write.csv(found, given[6], row.names = FALSE)

# The GAD-7, by Spitzer, Kroenke, Williams and Löwe (2006). It is free to reproduce and use.
title: How you have been feeling
lead: Over the last 2 weeks, how often have you been bothered by the following problem?
options:
  0: Not at all
  1: Several days
  2: More than half the days
  3: Nearly every day
total: sum
max_missing: 1   # So many unanswered items take the mean of the rest. With more, there is no total.
items:
  - id: 1
    text: Feeling nervous, anxious, or on edge
  - id: 2
    text: Not being able to stop or control worrying
  - id: 3
    text: Worrying too much about different things
  - id: 4
    text: Trouble relaxing
  - id: 5
    text: Being so restless that it is hard to sit still
  - id: 6
    text: Becoming easily annoyed or irritable
  - id: 7
    text: Feeling afraid, as if something awful might happen

# A frame for the GAD-7, by Spitzer, Kroenke, Williams and Löwe (2006). It has no wording, because only a
# validated translation keeps the scale's meaning and its cut-off.
# 1. Copy the validated German version into the lead, the four options and the seven items, word for word.
# 2. In config.yaml, set questionnaires_after to [gad7, suspicion].
title: Ihr Befinden
lead: ""
options:
  0: ""
  1: ""
  2: ""
  3: ""
total: sum
max_missing: 1   # So many unanswered items take the mean of the rest. With more, there is no total.
items:
  - id: 1
    text: ""
  - id: 2
    text: ""
  - id: 3
    text: ""
  - id: 4
    text: ""
  - id: 5
    text: ""
  - id: 6
    text: ""
  - id: 7
    text: ""

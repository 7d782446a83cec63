# MODEL-TRANSLATED from the English. Have a native speaker check it before you run anyone.
# The open question comes first, because the second one could put the idea into their head.
# A total over 0 is exported as doubted_partners. Free text is exported only with --with-notes.
title: Ihre Partner
total: sum
items:
  - id: impression
    text: Welchen Eindruck hatten Sie vom Spiel und von Ihren Partnern? Bitte nennen Sie keine Namen.
    free_text: yes
  - id: belief
    text: "Was dachten Sie während des Spiels: Wer hat entschieden, wie viel zurückgegeben wird?"
    options:
      0: Andere Personen
      1: Ich habe oft bezweifelt, dass es Personen waren
      2: Ein Computerprogramm

# The open question comes first, because the second one could put the idea into their head.
# A total over 0 is exported as doubted_partners. Free text is exported only with --with-notes.
title: Your partners
total: sum
items:
  - id: impression
    text: What did you think of the game and of your partners? Please do not type any names.
    free_text: yes
  - id: belief
    text: While you were playing, who did you think was deciding how much to send back?
    options:
      0: Other people
      1: I often doubted that it was people
      2: A computer program

# A total over 0 is exported as doubted_partners.
title: Your partners
total: sum
items:
  - id: belief
    text: While you were playing, who did you think was deciding how much to send back?
    options:
      0: Other people
      1: I often doubted that it was people
      2: A computer program

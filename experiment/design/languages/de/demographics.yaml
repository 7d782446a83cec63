# MODEL-TRANSLATED from the English. Have a native speaker check it before you run anyone.
title: Angaben zu Ihrer Person
items:
  - id: age
    text: Wie alt sind Sie?
    number_from_to: [16, 110]
  - id: gender
    text: Welches Geschlecht haben Sie?
    options:
      woman: Weiblich
      man: Männlich
      other: Ein anderes Geschlecht
  - id: vision
    text: Tragen Sie gerade eine Brille oder Kontaktlinsen?
    options:
      none: Weder noch
      glasses: Brille
      contacts: Kontaktlinsen

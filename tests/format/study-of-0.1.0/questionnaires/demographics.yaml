title: About you
items:
  - id: age
    text: How old are you?
    number_from_to: [16, 110]
  - id: gender
    text: What is your gender?
    options:
      woman: Woman
      man: Man
      other: Another gender
  - id: vision
    text: Are you wearing glasses or contact lenses now?
    options:
      none: Neither
      glasses: Glasses
      contacts: Contact lenses

protocol:
  game:
    rounds: 4
    noise_pct: 5
    partners: [Ann, Bo_2, Cy]
    trajectories_pct:
      untrustworthy: [5, 10, 30, 45]
      trustworthy: [45, 40, 20, 5]
      neutral: [25, 25, 30, 20]

# trustgaze's settings, with their defaults. A study's own config.yaml, or a file given
# with --config, needs only the keys that differ from these.

# What the participant goes through. Keep it the same for a whole study.
protocol:
  game:
    low_stake_dollars: 1
    high_stake_dollars: 10
    # The partner receives the stake times this. Returning 1/multiplier of that breaks even
    # (25%), and twice as much is the most that a partner returns (50%).
    multiplier: 4
    rounds: 32                    # Each round is one trial with each of the three partners.
    rounds_per_block: 4
    noise_pct: 2.5                # The rate paid is the mean rate plus or minus up to this.
    partners: [AmLa55, KeJo93, JaSo47]   # With the blue, yellow and orange avatars.
    # The mean return rate in each round. They are dealt to the partners at random.
    trajectories_pct:
      trustworthy:   [45, 45, 45, 45,  41, 37, 33, 29,  25, 25, 25, 25,  21, 17, 13,  9,
                       5,  5,  5,  5,   9, 13, 17, 21,  25, 25, 25, 25,  29, 33, 37, 41]
      neutral:       [25, 25, 25, 25,  21, 17, 13,  9,   5,  5,  5,  5,   9, 13, 17, 21,
                      25, 25, 25, 25,  29, 33, 37, 41,  45, 45, 45, 45,  41, 37, 33, 29]
      untrustworthy: [ 5,  5,  5,  5,   9, 13, 17, 21,  25, 25, 25, 25,  29, 33, 37, 41,
                      45, 45, 45, 45,  41, 37, 33, 29,  25, 25, 25, 25,  21, 17, 13,  9]
  timing:
    drift_fixation_s: 2
    drift_test_s: 1.5
    long_rest_s: 20               # After a longer rest, the drift correction runs again.
    pairing_min_s: 2
    pairing_max_s: 4
    choice_deadline_s: 4
    missed_s: 1
    baseline_s: 1
    feedback_s: 3
  drift:
    skip_ms: 300                  # The start of the fixation, while the eye finds the cross.
    max_error_px: 30
    max_offset_px: 120
    min_reliable_share: 0.5
    attempts_before_menu: 2
  keys:                           # One letter each. P is the operator's pause.
    low_stake: f
    high_stake: j
  layout:
    background_grey: 128          # 0 to 255; also behind the calibration targets.
    bar_width_px: 925
    bar_height_px: 231
    dot_diameter_px: 20
    font_file: ""                 # A .ttf for scripts that the built-in DejaVu Sans lacks.
  practice:
    partner: Practice
    return_rates_pct: [40, 15, 30]   # One practice trial each; [] for no practice.
  break_every_trials: 32          # 0 for no breaks.
  # Asked in this order. A name is a file in the study's questionnaires folder, or one that
  # ships with trustgaze: demographics, gad7, suspicion.
  questionnaires_before: [demographics]
  questionnaires_after: [gad7, suspicion]
  bonus:
    # random_trial: what came back on one trial, drawn at random.
    # mean_return: the mean of what came back. none: no bonus.
    rule: random_trial
    min_dollars: 0
    max_dollars: 20

# What the data mean. Raw data do not depend on these, so a study can be rescored.
scoring:
  samples:
    eye: left                     # Which eye of a binocular file is scored.
    max_dropout: 0.5
    blink_margin_before_ms: 60
    blink_margin_after_ms: 150
  gaze:
    downsample_ms: 2
    bin_ms: 40
    bar_margin_px: 30
    min_bins: 5
    trim_ms: 320
    min_trimmed_bins: 2
  pupil:
    bin_ms: 10
    late_baseline_ms: 200
    min_reliable_share: 0.5
  participants:
    max_excluded_share: 0.5       # Of the trials, for gaze or for pupil.
    anxiety_scales: both          # both, gad7 or stai_trait.
    gad7_cutoff: 10
    stai_trait_cutoff: 40
  models:
    gamma_link: linear            # linear, or logit as in the paper's Methods.
    kalman:                       # The exploration model, applied to the trust game.
      prior_mean_dollars: 0
      prior_variance: 25
      noise_variance: 1
      process_variance: 4

# This lab's equipment.
rig:
  screen:
    number: 0                     # Which monitor the participant sees; 0 is the main one.
    width_px: 1280                # A lab session refuses a window of any other size.
    height_px: 1024
    width_cm: 44
    height_cm: 37
    distance_cm: 80
    refresh_hz: 60
    dot_margin_ms: 3              # Gaze is read this long before the flip; it widens by itself.
  tracker:
    address: 100.1.1.1            # The Host PC.
    eye: left
    sample_rate_hz: 1000          # 250, 500, 1000 or 2000.
    calibration: HV9              # HV5, HV9 or HV13.
    heuristic_filter: 1           # 0 off, 1 standard, 2 extra; for link and file alike.
  mouse:                          # Pilots only.
    noise_px: 0                   # SD of the noise added to each sample.
    drift_px_per_trial: 0         # SD of the step that the error takes on each trial.

# Running the lab.
lab:
  id_digits: 3                    # The next free ID is 001, 002 and so on.
  backup_folder: ""               # Where `trustgaze backup` copies to: another disk.
  min_free_disk_mb: 500
  monitor_port: 8765

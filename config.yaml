# trustgaze's settings, with their defaults. A study's own config.yaml, or a file given
# with --config, needs only the keys that differ from these.

# What the participant goes through. Keep it the same for a whole study.
protocol:
  locale: en_US                   # The language and country, which say how numbers and amounts are written.
  currency: USD                   # Such as EUR or GBP. Every key that ends in _dollars is in this currency.
  game:                           # The trust game.
    low_stake_dollars: 1          # The smaller of the two amounts that can be invested.
    high_stake_dollars: 10        # The larger one.
    # The partner receives the stake times this. Returning 1/multiplier of that breaks even
    # (25%), and twice as much is the most that a partner returns (50%).
    multiplier: 4
    rounds: 32                    # Each round is one trial with each partner.
    rounds_per_block: 4           # A block is labelled stable or drifting as a whole.
    noise_pct: 2.5                # The rate paid is the mean rate, plus or minus up to this many points.
    partners: [AmLa55, KeJo93, JaSo47]  # Two to four. docs/designs.md shows colours and pictures.
    # The mean return rate in each round, in %. Each partner gets one of these lists, at random.
    trajectories_pct:
      trustworthy:   [45, 45, 45, 45,  41, 37, 33, 29,  25, 25, 25, 25,  21, 17, 13,  9,
                       5,  5,  5,  5,   9, 13, 17, 21,  25, 25, 25, 25,  29, 33, 37, 41]
      neutral:       [25, 25, 25, 25,  21, 17, 13,  9,   5,  5,  5,  5,   9, 13, 17, 21,
                      25, 25, 25, 25,  29, 33, 37, 41,  45, 45, 45, 45,  41, 37, 33, 29]
      untrustworthy: [ 5,  5,  5,  5,   9, 13, 17, 21,  25, 25, 25, 25,  29, 33, 37, 41,
                      45, 45, 45, 45,  41, 37, 33, 29,  25, 25, 25, 25,  21, 17, 13,  9]
    random_trajectories: []       # To give out only some of those lists, name them here.
  timing:                         # How long each phase of a trial lasts, in seconds.
    drift_fixation_s: 2           # The cross, during which the drift is measured.
    drift_test_s: 1.5             # The cross and the dot, during which the correction is tested.
    long_rest_s: 20               # After a longer wait at "select partner", the drift is measured again.
    pairing_min_s: 2              # The search for a partner takes a random time, of at least this
    pairing_max_s: 4              # and at most this.
    choice_deadline_s: 4          # A trial with no choice by then counts as missed.
    missed_s: 1                   # The "MISSED TRIAL" screen.
    baseline_s: 1                 # The outcome with its amount hidden, which gives the pupil's baseline.
    feedback_s: 3                 # The outcome with its amount shown.
  drift:                          # The drift correction before each trial.
    skip_ms: 300                  # The fixation's start is ignored, while the eye finds the cross.
    max_error_px: 30              # An attempt fails if corrected gaze is further than this from the cross.
    max_offset_px: 120            # It also fails if the correction itself is larger than this.
    min_reliable_share: 0.5       # It also fails if less than this share of the samples is usable.
    attempts_before_menu: 2       # After this many failures, the operator decides what to do.
  keys:                           # A character, or a name such as left or return. P is taken: it pauses.
    low_stake: f                  # The key that invests the low stake.
    high_stake: j                 # The key that invests the high stake.
    confirm: space                # The key that starts a trial, gives a prediction and turns a page.
  layout:                         # How the screens look. Sizes are in pixels.
    background_grey: 128          # From 0 (black) to 255 (white). Calibration uses the same grey.
    bar_width_px: 925             # The width of the bar on which a return is predicted.
    bar_height_px: 231            # The height of that bar.
    bar_width_deg: 0              # Unless this is 0, the width in degrees of visual angle, in place of pixels.
    bar_height_deg: 0             # The same for the height. On the paper's rig, the bar is 22.48 by 5.97.
    dot_diameter_px: 20           # The size of the dot that follows gaze.
    font_file: ""                 # A .ttf file, for a language that the built-in DejaVu Sans cannot show.
  practice:                       # What comes before the real trials.
    partner: Practice             # The practice partner's name.
    gaze_lesson_pct: [75, 25, 60]  # Where the gaze lesson asks them to look, in % of the bar. [] skips it.
    gaze_lesson_max_error_pct: 7.5  # If they miss by more than this % of the bar, they try again.
    return_rates_pct: [40, 15, 30]  # There is one practice trial for each rate. [] skips the practice.
  break_every_trials: 32          # A break comes after this many trials. 0 gives no breaks.
  # Questionnaires are asked in the order given. A name is a file in the study's questionnaires
  # folder, or one that ships with trustgaze: demographics, gad7 or suspicion.
  questionnaires_before: [demographics]  # Asked before the game.
  questionnaires_after: [gad7, suspicion]  # Asked after the game.
  bonus:                          # The money that the participant is paid for the game.
    # A trial pays the high stake, minus the investment, plus what came back.
    # The rule random_payoff pays one trial, drawn at random. mean_payoff pays the mean of all
    # trials, and none pays no bonus.
    rule: random_payoff
    min_dollars: 0                # A smaller bonus is raised to this.
    max_dollars: 20               # A larger bonus is lowered to this.
  conditions: {}                  # What differs in each, as in {small: {game: {high_stake_dollars: 5}}, usual: {}}.
  counterbalance_sides: no        # yes puts the high stake and its key on the left for half of the people.
  visits: 1                       # How often each person comes. The debrief waits for the last visit.

# How raw data become scores. The raw data do not depend on these settings, so you can change
# them later and export again. A share is a number from 0 to 1.
scoring:
  samples:                        # Rules that apply to both gaze and the pupil.
    eye: left                     # Which eye is scored, left or right, if a file has both.
    max_dropout: 0.5              # A measure is excluded if more than this share of its samples is missing.
    blink_margin_before_ms: 60    # Samples are rejected from this long before a missing sample
    blink_margin_after_ms: 150    # until this long after it.
  cleaning:                       # Rejects half-blinks, false pupils and jumps in gaze. See docs/methods.md.
    blink_settling_ms: 50         # This is added to the margin after a blink, except in the _paper columns.
    max_change_pct: 5             # A change in pupil area counts as quick if it is over this in 20 ms.
    min_fault_pct: 12             # A quick change that goes this far and comes straight back is rejected.
    max_dip_ms: 300               # A gentle dip of that depth is rejected too, if it is shorter than this.
    margin_ms: 30                 # This much more is rejected on either side of each such fault.
    max_step_pct: 20              # A sudden, lasting change larger than this excludes the trial's pupil.
    min_jump_deg: 1               # Gaze that jumps further than this between two samples is rejected,
    max_jump_ms: 50               # if it comes back within this time.
    noise_multiple: 6             # In a noisy trial, each limit rises to this many times the noise.
  gaze:                           # How gaze on the bar becomes a prediction, H and EU.
    downsample_ms: 2              # Samples are first averaged over this time, to judge if they are on the bar.
    bin_ms: 40                    # Gaze on the bar is then averaged in bins of this length.
    bar_margin_px: 30             # Gaze this close to the bar or its labels still counts as on the bar.
    first_saccade_ms: 500         # If a saccade leaves this early, scoring starts when it lands.
    min_on_bar_share: 0.5         # Gaze is excluded if less than this share of it is on the bar.
    min_bins: 5                   # Gaze is excluded if it has fewer bins than this.
    trim_ms: 320                  # The _trimmed columns leave out this much of the prediction's start.
    min_trimmed_bins: 2           # Those columns are empty if fewer bins than this remain.
  pupil:                          # How the pupil's response to the outcome is measured.
    bin_ms: 10                    # Pupil area is averaged in bins of this length.
    baseline_ms: 500              # The baseline is the mean area over this much of the baseline phase's end.
    min_baseline_share: 0.1       # The pupil is excluded if less than this share of that time is usable.
    late_baseline_ms: 200         # A second, shorter baseline, which is exported as a check.
    min_reliable_share: 0.5       # The pupil is excluded if less than this share of the feedback is usable.
    max_gaze_away_deg: 5          # It is also excluded if gaze is mostly further than this from the outcome.
  participants:                   # Who is excluded, and who is in which anxiety group.
    max_excluded_share: 0.5       # A person is excluded if more of their trials lose gaze, or lose the pupil.
    anxiety_scales: both          # Which scales decide the group: both, gad7 or stai_trait.
    gad7_cutoff: 10               # A GAD-7 total of this or more means high anxiety.
    stai_trait_cutoff: 40         # A trait STAI total of this or more means high anxiety.
  models:                         # The models of choices. See docs/models.md.
    gamma_link: linear            # How decay follows uncertainty: linear, or logit as in the paper's Methods.
    kalman:                       # The exploration model, applied to the trust game.
      prior_mean_dollars: 0       # The net reward that the player first expects from either stake.
      prior_variance: 25          # How unsure they are of that at first, in dollars squared.
      noise_variance: 1           # How much they think that a single outcome varies, in dollars squared.
      process_variance: 4         # How much their uncertainty grows on each trial, in dollars squared.

# This lab's equipment.
rig:
  screen:                         # The participant's monitor.
    number: 0                     # Which monitor the participant sees. If 0 is the wrong one, try 1.
    width_px: 1280                # Its width in pixels. A lab session refuses a window of any other size.
    height_px: 1024               # Its height in pixels.
    width_cm: 44                  # The width of the picture, without the monitor's frame.
    height_cm: 37                 # The height of the picture.
    distance_cm: 80               # The distance from the eye to the screen.
    refresh_hz: 60                # How many frames it shows in a second.
    dot_margin_ms: 3              # Gaze is read this long before each frame. It grows if frames are late.
  tracker:                        # The eye tracker.
    address: 100.1.1.1            # The Host PC's network address.
    eye: left                     # Which eye is tracked: left or right.
    sample_rate_hz: 1000          # Samples in a second: 250, 500, 1000 or 2000.
    calibration: HV9              # HV5, HV9 or HV13, for a calibration with 5, 9 or 13 targets.
    heuristic_filter: 1           # The tracker's smoothing of link and file: 0 off, 1 standard, 2 extra.
    max_mean_error_deg: 1.0       # A validation with a larger mean error brings the operator's menu,
    max_error_deg: 1.5            # and so does one with a larger error at any point.
  mouse:                          # Errors to add when the mouse stands in for gaze, in pilots only.
    noise_px: 0                   # The standard deviation of the noise that is added to each sample.
    drift_px_per_trial: 0         # The standard deviation of the drift that is added on each trial.
  markers:                        # Event markers for an EEG: one byte at the start of each phase.
    port: ""                      # The serial port, such as COM3 or /dev/ttyUSB0. Empty for no markers.
    baud: 115200                  # The speed that the trigger box expects.
    send_zero: no                 # yes sends a 0 one frame after each marker, as some trigger boxes need.
    codes: {drift_fixation: 1, drift_test: 2, ready: 3, pairing: 4, choice: 5,   # From 1 to 255, or 0 for none.
            prediction: 6, missed: 7, baseline: 8, feedback: 9, end: 10}

# Running the lab.
lab:
  id_digits: 3                    # How many digits an offered ID has. 3 gives 001, 002 and so on.
  dealing_seed: 0                 # Fixes the order in which conditions and sides are dealt.
  backup_folder: ""               # Where `trustgaze backup` copies the study to. Use another disk.
  min_free_disk_mb: 500           # A session does not start with less free disk space than this.
  monitor_port: 8765              # The port on which `trustgaze monitor` serves its page.

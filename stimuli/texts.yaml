# Every word on the participant's screen, apart from the questionnaires. Edit or translate freely.
# These are filled in from the config: {low_stake} {high_stake} {low_key} {high_key} {multiplier}
# {high_received} {break_even_pct} {max_return_pct} {deadline_s} {trials} {bonus_rule}
# {min_bonus} {max_bonus} {high_less_low} {partners} {confirm_key} {answer_key}
# A text that begins with { or holds a colon must be in quotes.

trial:
  select_partner: select partner
  select_hint: Press {confirm_key} when you are ready
  searching: Finding a partner...
  paired: You are paired with
  you: "You: {username}"
  choose: How much will you invest?
  missed: MISSED TRIAL
  predict: How much will come back?   # This line and the next show only in the practice.
  predict_hint: Look at your prediction, then press {confirm_key}
  returned: "{partner} returned {amount}"
  no_investment: No investment was made on this turn   # In place of the result, after a missed choice.

prompts:
  next: Press {confirm_key} to go on
  next_or_back: "{confirm_key} to go on, BACKSPACE to go back"
  pick: Press a number, then {answer_key}
  pick_or_skip: Press a number, then {answer_key}. To leave this unanswered, press S.
  type_or_skip: Type a number, then press {answer_key}. To leave this unanswered, press S.
  right: That's right
  wrong: Not quite
  progress: You have played {played} of {trials} turns.
  quiz_title: "{number} / {questions}"
  range: ({low} - {high})
  not_in_range: Please type a number from {low} to {high}.
  not_a_username: Please type four letters, and then two digits.
  write: Type your answer, then press ENTER. You may leave it empty.
  too_long: An answer can have up to {most} characters.
  back: BACKSPACE goes back to the last question.
  reread: BACKSPACE shows the information again.

# What each key is called. Any other is called by its capital. For a button box, add such as  3: the green button
key_names: {space: SPACE, return: ENTER, left: ←, right: →, up: ↑, down: ↓}
numbers: {2: two, 3: three, 4: four}   # For {partners}.

# To ask for consent on the screen, put your ethics board's pages here, each with a title and a body as
# under debrief. The question below then follows them. With [], nothing is asked.
consent: []
consent_question:
  title: Your consent
  question: Do you agree to take part in this study?
  agree: Yes, I agree to take part
  decline: No, I do not want to take part
  declined:
    title: Thank you
    body: The study ends here, and no answers have been kept. Please tell the experimenter.

username:
  title: Choose your username
  body: >
    Type the first two letters of your first name, the first two letters of your last name,
    and any two digits. Then press {answer_key}.

instructions:   # A page's picture can be cross, choice, prediction or feedback.
  - title: Welcome
    body: |
      You will play an investment game with {partners} other people, who are online now.

      There are {trials} turns. On each turn you are paired with one of the {partners}.
  - title: Investing
    picture: choice
    body: |
      You invest {low_stake} (press {low_key}) or {high_stake} (press {high_key}). You have {deadline_s} seconds to decide.

      Your partner receives {multiplier} times your investment, and sends back between 0% and {max_return_pct}% of that. If they send back {break_even_pct}%, you break even. Above that you gain; below it you lose.
  - title: Predicting
    picture: prediction
    body: |
      After you invest, you will see a bar marked with amounts. A blue dot follows your eyes.

      Look at the amount that you expect to come back, and press {confirm_key}. Any point on the bar will do, between the marks too.
  - title: The result
    picture: feedback
    body: |
      Then you see what came back. Keep looking at that line until it goes.

      {bonus_rule}
  - title: The cross
    picture: cross
    body: |
      Each turn begins with a cross. Look straight at it until it goes, and try not to blink. A blue dot will appear near it: do not follow the dot.

      Keep your head still on the chin rest. You can rest your eyes whenever you see the "select partner" button.

bonus_rules:   # The config's rule is put in place of {bonus_rule}, which the instructions must have.
  random_payoff: >
    You start each turn with {high_stake}. A turn pays what you did not invest, plus what comes back.
    A missed turn pays {high_less_low}. At the end, one turn is drawn at random, and what it paid is your bonus.
  mean_payoff: >
    You start each turn with {high_stake}. A turn pays what you did not invest, plus what comes back.
    A missed turn pays {high_less_low}. Your bonus is the average of what all the turns paid.
  none: ""

quiz:
  - question: You invest {high_stake}. How much does your partner receive?
    options: ["{low_stake}", "{high_stake}", "{high_received}"]
    answer: 3
    explanation: Your partner receives {multiplier} times what you invest.
  - question: Your partner sends back less than {break_even_pct}% of what they received. What happens?
    options: [I lose money, I break even, I gain money]
    answer: 1
    explanation: You break even at {break_even_pct}%. Below that you get back less than you invested.
  - question: How do you give your prediction?
    options: [I type an amount, "I look at a point on the bar and press {confirm_key}", I say it aloud]
    answer: 2
    explanation: Rest your eyes on your prediction, then press {confirm_key}.

bonus_quiz:   # Asked after the quiz, unless there is no bonus.
  - question: You start a turn with {high_stake}. You invest {low_stake}, and nothing comes back. What does that turn pay?
    options: [Nothing, "{high_less_low}", "{high_stake}"]
    answer: 2
    explanation: A turn pays what you did not invest, plus what comes back. Here you kept {high_less_low}, and nothing came back.

camera:
  title: Setting up the camera
  body: Please call the experimenter, who will set up the camera. Then look at the centre of each dot until it moves.

gaze_lesson:
  introduction:
    title: Answering with your eyes
    body: You will be asked for a few amounts. Look at each one on the bar, keep your eyes there, and press {confirm_key}.
  request: Look at {amount} on the bar
  hint: Keep your eyes there, and press {confirm_key}
  again:
    title: Once more
    body: That was not quite on the amounts. Look at the place on the bar, not at the dot, and stay there as you press {confirm_key}.

practice:
  title: Practice
  body: First, a few practice turns with the computer. They do not count.

# The partners seem to connect, one by one. Delete this section to have no lobby.
lobby:
  title: Waiting for the other players
  connecting: Connecting...
  debrief:   # Shown after the debrief's first page.
    title: About this study
    body: The lobby, in which the other players seemed to connect one by one, was staged too. Nobody else was online.

start:
  title: The game begins
  body: Your {partners} partners are ready. From now on, every turn counts.

rest:
  title: Take a break
  body: Rest your eyes for a moment. If you move away from the chin rest, tell the experimenter before you go on.

debrief:
  - title: About this study
    body: |
      Your partners were not real people. They were computer programs, and what they sent back was set in advance to change slowly. Nothing you did affected it.

      We told you otherwise because people treat a person differently from a program. We are sorry for the deception.
  - title: About this study
    body: |
      We are studying how people learn whom to trust, how their eyes show uncertainty, and how this relates to anxiety. The questionnaires are not a diagnosis.

      Now that you know this, you may withdraw your data, and you will still be paid. Just tell the experimenter, who will also answer any questions.

      Please do not tell others who may take part.

bonus:
  title: "Your bonus: {amount}"

bonus_sums:   # How the amount came about.
  random_payoff: Turn {turn} was drawn. You started it with {high_stake}, invested {invested}, and got back {returned}.
  missed: Turn {turn} was drawn. You made no choice in time, which costs {low_stake} of the {high_stake} that you started with.
  mean_payoff: You started each turn with {high_stake}. On average you invested {invested} and got back {returned}, with a missed turn costing {low_stake}.
  limited: A bonus is never under {min_bonus} or over {max_bonus}.

goodbye:
  title: Thank you
  body: Please tell the experimenter that you have finished.

# What the experimenter reads on the participant's screen. {details} is a technical message in English,
# which the terminal shows too. The menus' keys are the same in every language.
operator:
  hint: For the experimenter
  at_break: "(Experimenter: C recalibrates)"
  badges: {pilot: PILOT, test: TEST, simulated: SIMULATED}
  shrunk: "{badge} (shown at {size_pct}% size)"
  menus:
    paused: {title: Paused, body: Every finished trial is saved.}
    ask_to_end: {title: "End the session?", body: Every finished trial is saved.}
    ask_to_stop_tracking:
      title: Give up tracking?
      body: The rest of this session will have choices, but no gaze or pupil data.
    drift_failed:
      title: The drift check failed
      body: Last time, {reason}.
    calibration_doubtful:
      title: No good calibration was reported
      body: "{reason} Press C here. Then calibrate (C), validate (V) and leave (O)."
    lesson_failed:
      title: Gaze did not land on the amounts
      body: "{reason} Explain the bar again. If they did look there, recalibrate."
    screen_doubtful: {title: The screen's timing cannot be trusted, body: "{details}"}
    tracker_stopped: {title: The tracker is not recording, body: "{details}"}
    link_lost: {title: The link to the tracker is lost, body: "{details} Every finished trial is saved."}
    cannot_save:
      title: The data cannot be saved
      body: "{details} Nothing is lost yet. Free some space on this computer's disk, then try again."
  choices:
    carry_on: Carry on
    try_again: Try again
    reconnect: Reconnect to the tracker
    recalibrate: Recalibrate
    accept: Go on all the same
    abandon: Quit, and lose what is not saved yet
    go_on: Go on with the last good offset; flag this trial
    ask_to_stop_tracking: Go on with choices only...
    choices_only: Yes, give up tracking
    back: No, go back
    ask_to_end: End the session...
    end: End for good, with the debrief and the bonus
    quit: Quit for now; it can be resumed
  drift_faults:
    no_eye: the eye was not in view
    no_eye_in_test: the eye was not in view in the test
    far_from_cross: gaze was {px} px from the cross (limit {limit})
    not_corrected: corrected gaze was {px} px from the cross (limit {limit})
  calibrations:
    poor: The calibration is poor.
    failed: The calibration failed.
    aborted: The calibration was broken off.
    skipped: The set-up was left without a calibration.
    not validated: The tracker was calibrated, but not validated.
    not understood: The validation's result could not be read. Look at it on the Host PC.
  calibration_error: Its error is {mean} degrees on average, and {most} at most.
  lesson_looked: For {asked}, gaze was at {looked}.
  lesson_off_bar: For {asked}, gaze was not on the bar.

# Every word that the participant reads, apart from the questionnaires. Edit or translate freely.
# These are filled in from the config: {low_stake} {high_stake} {low_key} {high_key} {multiplier}
# {high_received} {break_even_pct} {max_return_pct} {deadline_s} {trials} {bonus_rule}
# {min_bonus} {max_bonus} {high_less_low}

trial:
  select_partner: select partner
  select_hint: Press SPACE when you are ready
  searching: Finding a partner...
  paired: You are paired with
  you: You
  choose: How much will you invest?
  missed: MISSED TRIAL
  predict: How much will come back?   # This line and the next show only in the practice.
  predict_hint: Look at your prediction, then press SPACE
  returned: returned
  no_investment: No investment was made on this turn   # In place of the result, after a missed choice.

prompts:
  next: Press SPACE to go on
  next_or_back: SPACE to go on, BACKSPACE to go back
  pick: Press a number, then SPACE
  pick_or_skip: Press a number, then SPACE. To leave this unanswered, press S.
  type_or_skip: Type a number, then press SPACE. To leave this unanswered, press S.
  right: That's right
  wrong: Not quite
  progress: You have played {played} of {trials} turns.

username:
  title: Choose your username
  body: >
    Type the first two letters of your first name, the first two letters of your last name,
    and any two digits. Then press SPACE.

instructions:   # A page's picture can be cross, choice, prediction or feedback.
  - title: Welcome
    body: |
      You will play an investment game with three other people, who are online now.

      There are {trials} turns. On each turn you are paired with one of the three.
  - title: Investing
    picture: choice
    body: |
      You invest {low_stake} (press {low_key}) or {high_stake} (press {high_key}). You have {deadline_s} seconds to decide.

      Your partner receives {multiplier} times your investment, and sends back between 0% and {max_return_pct}% of that. If they send back {break_even_pct}%, you break even. Above that you gain; below it you lose.
  - title: Predicting
    picture: prediction
    body: |
      After you invest, you will see a bar marked with amounts. A blue dot follows your eyes.

      Look at the amount that you expect to come back, and press SPACE. Any point on the bar will do, between the marks too.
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
    options: [I type an amount, I look at a point on the bar and press SPACE, I say it aloud]
    answer: 2
    explanation: Rest your eyes on your prediction, then press SPACE.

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
    body: You will be asked for a few amounts. Look at each one on the bar, keep your eyes there, and press SPACE.
  request: Look at {amount} on the bar
  hint: Keep your eyes there, and press SPACE
  again:
    title: Once more
    body: That was not quite on the amounts. Look at the place on the bar, not at the dot, and stay there as you press SPACE.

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
  body: Your three partners are ready. From now on, every turn counts.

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
  title: Your bonus

bonus_sums:   # How the amount came about.
  random_payoff: Turn {turn} was drawn. You started it with {high_stake}, invested {invested}, and got back {returned}.
  missed: Turn {turn} was drawn. You made no choice in time, which costs {low_stake} of the {high_stake} that you started with.
  mean_payoff: You started each turn with {high_stake}. On average you invested {invested} and got back {returned}, with a missed turn costing {low_stake}.
  limited: A bonus is never under {min_bonus} or over {max_bonus}.

goodbye:
  title: Thank you
  body: Please tell the experimenter that you have finished.

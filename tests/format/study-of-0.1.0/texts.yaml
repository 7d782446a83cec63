# Every word that the participant reads, apart from the questionnaires. Edit or translate freely.
# These are filled in from the config: {low_stake} {high_stake} {low_key} {high_key} {multiplier}
# {high_received} {break_even_pct} {max_return_pct} {deadline_s} {trials} {bonus_rule}

trial:
  select_partner: select partner
  select_hint: Press SPACE when you are ready
  searching: Finding a partner...
  paired: You are paired with
  you: You
  choose: How much will you invest?
  missed: MISSED TRIAL
  predict: How much will come back?
  predict_hint: Look at your prediction, then press SPACE
  returned: returned

prompts:
  next: Press SPACE to go on
  next_or_back: SPACE to go on, BACKSPACE to go back
  pick: Press a number, then SPACE
  pick_or_skip: Press a number, then SPACE. To leave this unanswered, press S.
  type_or_skip: Type a number, then press SPACE. To leave this unanswered, press S.
  right: That's right
  wrong: Not quite

username:
  title: Choose your username
  body: >
    Type the first two letters of your first name, the first two letters of your last name,
    and any two digits. Then press SPACE.

instructions:
  - title: Welcome
    body: |
      You will play an investment game with three other people, who are online now.

      There are {trials} turns. On each turn you are paired with one of the three.
  - title: Investing
    body: |
      On each turn you invest {low_stake} (press {low_key}) or {high_stake} (press {high_key}). You have {deadline_s} seconds to decide.

      Your partner receives {multiplier} times your investment, and sends back between 0% and {max_return_pct}% of that.

      If they send back {break_even_pct}%, you break even. Above that you gain; below it you lose. {bonus_rule}
  - title: Predicting
    body: |
      After you invest, you will see a bar marked with amounts of money. A blue dot follows your eyes.

      Move the dot to the amount that you expect to come back. Any point on the bar will do, between the marks too. Then press SPACE.

      Keep looking at the screen while the result appears.
  - title: The cross
    body: |
      Each turn begins with a cross. Look straight at it until it goes, and try not to blink.

      Keep your head still on the chin rest. You can rest your eyes whenever you see the "select partner" button.

bonus_rules:
  random_trial: At the end, one turn is drawn at random, and what came back on it is your bonus.
  mean_return: Your bonus is the average amount that comes back to you.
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
    explanation: The blue dot follows your eyes. Rest it on your prediction, then press SPACE.

camera:
  title: Setting up the camera
  body: Please call the experimenter, who will set up the camera. Then look at the centre of each dot until it moves.

practice:
  title: Practice
  body: First, a few practice turns with the computer. They do not count.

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

goodbye:
  title: Thank you
  body: Please tell the experimenter that you have finished.

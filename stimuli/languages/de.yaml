# German texts, MODEL-TRANSLATED from the English. Have a native speaker check them before you run anyone.
# Von einem Sprachmodell übersetzt. Bitte vor der ersten Sitzung muttersprachlich prüfen lassen.
#
# Every word on the participant's screen, apart from the questionnaires. Edit freely.
# These are filled in from the config: {low_stake} {high_stake} {low_key} {high_key} {multiplier}
# {high_received} {break_even_pct} {max_return_pct} {deadline_s} {trials} {bonus_rule}
# {min_bonus} {max_bonus} {high_less_low} {partners} {confirm_key} {answer_key}
# A text that begins with { or holds a colon must be in quotes.

trial:
  select_partner: Partner wählen
  select_hint: Drücken Sie {confirm_key}, wenn Sie bereit sind
  searching: Partner wird gesucht …
  paired: Sie spielen mit
  you: "Sie: {username}"
  choose: Wie viel investieren Sie?
  missed: RUNDE VERPASST
  predict: Wie viel kommt zurück?   # This line and the next show only in the practice.
  predict_hint: Schauen Sie auf Ihre Vorhersage und drücken Sie dann {confirm_key}
  returned: "{partner} gab {amount} zurück"
  no_investment: Keine Investition in dieser Runde   # In place of the result, after a missed choice.

prompts:
  next: Weiter mit {confirm_key}
  next_or_back: Weiter mit {confirm_key}, zurück mit RÜCKTASTE
  pick: Drücken Sie eine Zahl, dann {answer_key}
  pick_or_skip: Drücken Sie eine Zahl, dann {answer_key}. Mit S überspringen Sie die Frage.
  type_or_skip: Tippen Sie eine Zahl, dann {answer_key}. Mit S überspringen Sie die Frage.
  right: Richtig
  wrong: Nicht ganz
  progress: Sie haben {played} von {trials} Runden gespielt.
  quiz_title: "{number} / {questions}"
  range: ({low} bis {high})
  not_in_range: Bitte geben Sie eine Zahl von {low} bis {high} ein.
  not_a_username: Bitte geben Sie vier Buchstaben und dann zwei Ziffern ein.
  write: Tippen Sie Ihre Antwort und drücken Sie EINGABE. Das Feld darf leer bleiben.
  too_long: Eine Antwort kann bis zu {most} Zeichen haben.
  back: Mit der RÜCKTASTE kommen Sie zur vorigen Frage.
  reread: Mit der RÜCKTASTE lesen Sie die Informationen noch einmal.

# What each key is called. Any other is called by its capital. For a button box, add such as  3: GRÜN
key_names: {space: LEERTASTE, return: EINGABE, left: ←, right: →, up: ↑, down: ↓}
numbers: {2: zwei, 3: drei, 4: vier}   # For {partners}.

# To ask for consent on the screen, put your ethics board's pages here, each with a title and a body as
# under debrief. The question below then follows them. With [], nothing is asked.
consent: []
consent_question:
  title: Ihre Einwilligung
  question: Willigen Sie ein, an dieser Studie teilzunehmen?
  agree: Ja, ich möchte teilnehmen
  decline: Nein, ich möchte nicht teilnehmen
  declined:
    title: Vielen Dank
    body: Die Studie endet hier. Es wurden keine Antworten gespeichert. Bitte sagen Sie der Versuchsleitung Bescheid.

username:
  title: Wählen Sie Ihren Benutzernamen
  body: >
    Tippen Sie die ersten zwei Buchstaben Ihres Vornamens, die ersten zwei Buchstaben Ihres Nachnamens
    und zwei beliebige Ziffern. Drücken Sie dann {answer_key}.

instructions:   # A page's picture can be cross, choice, prediction or feedback.
  - title: Willkommen
    body: |
      Sie spielen ein Investitionsspiel mit {partners} anderen Personen, die gerade online sind.

      Es gibt {trials} Runden. In jeder Runde spielen Sie mit einer dieser {partners} Personen.
  - title: Investieren
    picture: choice
    body: |
      Sie investieren {low_stake} (Taste {low_key}) oder {high_stake} (Taste {high_key}). Für die Entscheidung haben Sie {deadline_s} Sekunden.

      Ihr Partner erhält das {multiplier}-Fache Ihrer Investition und gibt davon zwischen 0 % und {max_return_pct} % zurück. Bei {break_even_pct} % erhalten Sie genau Ihren Einsatz zurück. Darüber machen Sie Gewinn, darunter Verlust.
  - title: Vorhersagen
    picture: prediction
    body: |
      Nach Ihrer Investition sehen Sie einen Balken mit Beträgen. Ein blauer Punkt folgt Ihrem Blick.

      Schauen Sie auf den Betrag, den Sie zurückerwarten, und drücken Sie {confirm_key}. Jede Stelle des Balkens ist möglich, auch zwischen den Markierungen.
  - title: Das Ergebnis
    picture: feedback
    body: |
      Dann sehen Sie, was zurückkam. Schauen Sie auf diese Zeile, bis sie verschwindet.

      {bonus_rule}
  - title: Das Kreuz
    picture: cross
    body: |
      Jede Runde beginnt mit einem Kreuz. Schauen Sie genau darauf, bis es verschwindet, und blinzeln Sie möglichst nicht. In seiner Nähe erscheint ein blauer Punkt: Folgen Sie ihm nicht.

      Halten Sie den Kopf ruhig auf der Kinnstütze. Immer wenn Sie die Schaltfläche „Partner wählen“ sehen, können Sie Ihre Augen ausruhen.

bonus_rules:   # The config's rule is put in place of {bonus_rule}, which the instructions must have.
  random_payoff: >
    Sie beginnen jede Runde mit {high_stake}. Eine Runde bringt ein, was Sie nicht investiert haben, plus das, was zurückkommt.
    Eine verpasste Runde bringt {high_less_low} ein. Am Ende wird eine Runde ausgelost. Ihr Ertrag aus dieser Runde ist Ihr Bonus.
  mean_payoff: >
    Sie beginnen jede Runde mit {high_stake}. Eine Runde bringt ein, was Sie nicht investiert haben, plus das, was zurückkommt.
    Eine verpasste Runde bringt {high_less_low} ein. Ihr Bonus ist der durchschnittliche Ertrag aller Runden.
  none: ""

quiz:
  - question: Sie investieren {high_stake}. Wie viel erhält Ihr Partner?
    options: ["{low_stake}", "{high_stake}", "{high_received}"]
    answer: 3
    explanation: Ihr Partner erhält das {multiplier}-Fache Ihrer Investition.
  - question: Ihr Partner gibt weniger als {break_even_pct} % des erhaltenen Betrags zurück. Was passiert?
    options: [Ich mache Verlust, Ich erhalte genau meinen Einsatz zurück, Ich mache Gewinn]
    answer: 1
    explanation: Bei {break_even_pct} % erhalten Sie genau Ihren Einsatz zurück. Darunter ist es weniger, als Sie investiert haben.
  - question: Wie geben Sie Ihre Vorhersage ab?
    options: [Ich tippe einen Betrag, "Ich schaue auf den Balken und drücke {confirm_key}", Ich sage sie laut]
    answer: 2
    explanation: Lassen Sie den Blick auf Ihrer Vorhersage ruhen und drücken Sie dann {confirm_key}.

bonus_quiz:   # Asked after the quiz, unless there is no bonus.
  - question: Sie beginnen eine Runde mit {high_stake}. Sie investieren {low_stake}, und nichts kommt zurück. Was bringt diese Runde ein?
    options: [Nichts, "{high_less_low}", "{high_stake}"]
    answer: 2
    explanation: Eine Runde bringt ein, was Sie nicht investiert haben, plus das, was zurückkommt. Hier haben Sie {high_less_low} behalten, und nichts kam zurück.

camera:
  title: Die Kamera wird eingerichtet
  body: Bitte rufen Sie die Versuchsleitung, die die Kamera einrichtet. Schauen Sie dann auf die Mitte jedes Punktes, bis er weiterspringt.

gaze_lesson:
  introduction:
    title: Mit den Augen antworten
    body: Ihnen werden einige Beträge genannt. Schauen Sie jeweils auf diese Stelle des Balkens, halten Sie den Blick dort und drücken Sie {confirm_key}.
  request: Schauen Sie auf dem Balken auf {amount}
  hint: Halten Sie den Blick dort und drücken Sie {confirm_key}
  again:
    title: Noch einmal
    body: Das lag nicht ganz auf den Beträgen. Schauen Sie auf die Stelle des Balkens, nicht auf den Punkt, und bleiben Sie dort, während Sie {confirm_key} drücken.

practice:
  title: Übung
  body: Zuerst spielen Sie einige Übungsrunden mit dem Computer. Sie zählen nicht.

# The partners seem to connect, one by one. Delete this section to have no lobby.
lobby:
  title: Warten auf die anderen Personen
  connecting: Verbindet …
  debrief:   # Shown after the debrief's first page.
    title: Über diese Studie
    body: Auch der Warteraum, in dem sich die anderen Personen scheinbar nacheinander verbunden haben, war gestellt. Niemand sonst war online.

start:
  title: Das Spiel beginnt
  body: Ihre {partners} Partner sind bereit. Ab jetzt zählt jede Runde.

rest:
  title: Machen Sie eine Pause
  body: Ruhen Sie Ihre Augen einen Moment aus. Wenn Sie die Kinnstütze verlassen, sagen Sie es der Versuchsleitung, bevor Sie weitermachen.

debrief:
  - title: Über diese Studie
    body: |
      Ihre Partner waren keine echten Personen, sondern Computerprogramme. Was sie zurückgaben, war vorab festgelegt und änderte sich langsam. Ihr Verhalten hatte darauf keinen Einfluss.

      Wir haben Ihnen etwas anderes gesagt, weil man sich gegenüber einer Person anders verhält als gegenüber einem Programm. Wir bitten Sie, diese Täuschung zu entschuldigen.
  - title: Über diese Studie
    body: |
      Wir untersuchen, wie Menschen lernen, wem sie vertrauen können, wie sich Unsicherheit in ihren Augen zeigt und wie dies mit Ängstlichkeit zusammenhängt. Die Fragebögen sind keine Diagnose.

      Jetzt, da Sie dies wissen, können Sie Ihre Daten zurückziehen. Sie werden trotzdem bezahlt. Sagen Sie es einfach der Versuchsleitung, die auch Ihre Fragen beantwortet.

      Bitte erzählen Sie niemandem davon, der noch teilnehmen könnte.

bonus:
  title: "Ihr Bonus: {amount}"

bonus_sums:   # How the amount came about.
  random_payoff: Runde {turn} wurde ausgelost. Sie haben sie mit {high_stake} begonnen, {invested} investiert und {returned} zurückerhalten.
  missed: Runde {turn} wurde ausgelost. Sie haben nicht rechtzeitig gewählt. Das kostet {low_stake} von den {high_stake}, mit denen Sie begonnen haben.
  mean_payoff: Sie haben jede Runde mit {high_stake} begonnen. Im Durchschnitt haben Sie {invested} investiert und {returned} zurückerhalten. Eine verpasste Runde kostete {low_stake}.
  limited: Der Bonus liegt nie unter {min_bonus} und nie über {max_bonus}.

goodbye:
  title: Vielen Dank
  body: Bitte sagen Sie der Versuchsleitung, dass Sie fertig sind.

# What the experimenter reads on the participant's screen. The last four menus can have {details}, a technical
# message in English, which the terminal shows too. The menus' keys are the same in every language.
operator:
  hint: Für die Versuchsleitung
  at_break: "(Versuchsleitung: C kalibriert neu)"
  badges: {pilot: PROBELAUF, test: TEST, simulated: SIMULIERT}
  shrunk: "{badge} (auf {size_pct} % verkleinert)"
  menus:
    paused: {title: Angehalten, body: Jede beendete Runde ist gespeichert.}
    ask_to_end: {title: "Sitzung beenden?", body: Jede beendete Runde ist gespeichert.}
    ask_to_stop_tracking:
      title: Blickmessung aufgeben?
      body: Der Rest dieser Sitzung enthält dann Entscheidungen, aber keine Blick- oder Pupillendaten.
    drift_failed:
      title: Die Driftprüfung ist fehlgeschlagen
      body: "Beim letzten Versuch: {reason}."
    calibration_doubtful:
      title: Keine gute Kalibrierung gemeldet
      body: "{reason} Drücken Sie hier C. Dann kalibrieren (C), validieren (V) und verlassen (O)."
    lesson_failed:
      title: Der Blick lag nicht auf den Beträgen
      body: "{reason} Erklären Sie den Balken noch einmal. Falls die Person dorthin geschaut hat, kalibrieren Sie neu."
    screen_doubtful:
      title: Das Timing des Bildschirms ist unzuverlässig
      body: Die Einzelheiten stehen im Terminal.
    tracker_stopped:
      title: Der Eyetracker zeichnet nicht auf
      body: Die Einzelheiten stehen im Terminal.
    link_lost:
      title: Keine Verbindung zum Eyetracker
      body: Jede beendete Runde ist gespeichert. Die Einzelheiten stehen im Terminal.
    cannot_save:
      title: Die Daten lassen sich nicht speichern
      body: Noch ist nichts verloren. Schaffen Sie Platz auf der Festplatte und versuchen Sie es erneut. Die Einzelheiten stehen im Terminal.
  choices:
    carry_on: Weitermachen
    try_again: Erneut versuchen
    reconnect: Neu mit dem Eyetracker verbinden
    recalibrate: Neu kalibrieren
    accept: Trotzdem fortfahren
    abandon: Abbrechen und Ungespeichertes verlieren
    go_on: Mit letzter guter Korrektur weiter; Runde markieren
    ask_to_stop_tracking: Nur mit Entscheidungen fortfahren …
    choices_only: Ja, Blickmessung aufgeben
    back: Nein, zurück
    ask_to_end: Sitzung beenden …
    end: Endgültig beenden, mit Aufklärung und Bonus
    quit: Unterbrechen; später fortsetzbar
  drift_faults:
    no_eye: Das Auge war nicht zu sehen
    no_eye_in_test: Das Auge war im Test nicht zu sehen
    far_from_cross: Der Blick lag {px} px vom Kreuz entfernt (Grenze {limit})
    not_corrected: Der korrigierte Blick lag {px} px vom Kreuz entfernt (Grenze {limit})
  calibrations:
    poor: Die Kalibrierung ist schlecht.
    failed: Die Kalibrierung ist fehlgeschlagen.
    aborted: Die Kalibrierung wurde abgebrochen.
    skipped: Die Einrichtung wurde ohne Kalibrierung verlassen.
    not validated: Der Eyetracker wurde kalibriert, aber nicht validiert.
    not understood: Das Ergebnis der Validierung war nicht lesbar. Sehen Sie am Host-PC nach.
  calibration_error: Der Fehler beträgt im Mittel {mean} Grad und höchstens {most}.
  lesson_looked: Bei {asked} lag der Blick auf {looked}.
  lesson_off_bar: Bei {asked} lag der Blick nicht auf dem Balken.

import json
import shutil

import pytest
import yaml

from analysis.errors import UserError
from analysis.session import events as log
from analysis.session.folder import open_session
from analysis.study import load_study
from analysis.task.schedule import make_schedule
from experiment.design.config import Bonus, load_config
from experiment.design.loading import load_design, stored_design
from experiment.lab.intake import confirm_protocol
from experiment.task.bonus import draw_bonus, explain_bonus, payoff
from tests.support import ROOT, trustgaze
from tests.task.virtual import VirtualSession, write_config

PROTOCOL = load_config(None).protocol
FORMAT_1 = ROOT / "tests" / "format" / "version-1" / "session-007"


def outcome(stake, returned_cents, trial=1):
    return log.Outcome(trial=trial, time_ms=0, stake_cents=100 * stake, returned_cents=returned_cents)


@pytest.mark.parametrize(
    ("stake", "returned", "paid"), [(10, 0, 0), (10, 2000, 2000), (1, 0, 900), (1, 180, 1080), (0, 0, 900)]
)
def test_a_trial_pays_the_endowment_minus_the_stake_plus_the_return(stake, returned, paid):
    assert payoff([outcome(stake, returned)], PROTOCOL.game).total == paid


def test_a_player_who_learns_earns_more_than_one_who_keeps_to_one_stake():
    game, means = PROTOCOL.game, {"learns": [], "low": [], "high": [], "misses": []}
    for seed in range(20):
        played = {player: [] for player in means}
        last_gain = dict.fromkeys(game.partners, True)
        for planned in make_schedule(game, seed=seed):
            stakes = {"learns": 10 if last_gain[planned.partner] else 1, "low": 1, "high": 10, "misses": 0}
            for player, stake in stakes.items():
                played[player].append(outcome(stake, game.returned_cents(stake, planned.return_rate)))
            last_gain[planned.partner] = planned.return_rate > game.break_even
        for player, outcomes in played.items():
            means[player].append(payoff(outcomes, game).total)
    assert min(means["learns"]) > 100 + max(means["low"] + means["high"] + means["misses"])


def test_each_rule_and_its_explanation(tmp_path):
    lab = VirtualSession(tmp_path / "study", trials=1)
    session, words = lab.session, lab.design.texts.bonus_sums

    def bonus(rule, *outcomes, least=0):
        session.events[:] = outcomes
        settings = Bonus(rule=rule, min_dollars=least, max_dollars=20)
        drawn = draw_bonus(session, PROTOCOL.model_copy(update={"bonus": settings}))
        return drawn.cents, explain_bonus(session, drawn, PROTOCOL, words)

    assert bonus("random_payoff", outcome(1, 142, trial=7)) == (
        1042,
        "Turn 7 was drawn. You started it with $10, invested $1.00, and got back $1.42.",
    )
    cents, text = bonus("random_payoff", outcome(0, 0))
    assert cents == 900 and "made no choice" in text
    cents, text = bonus("mean_payoff", outcome(10, 1700), outcome(1, 20), outcome(0, 0))
    assert cents == 1173 and "invested $4.00 and got back $5.73" in text
    cents, text = bonus("random_payoff", outcome(10, 100), least=3)
    assert cents == 300 and "never under" in text
    assert bonus("none", outcome(10, 1700))[0] == 0
    assert bonus("mean_return", outcome(10, 1700), outcome(1, 20)) == (860, "")


@pytest.fixture
def old_study(tmp_path):
    """A study as version 0.1.0 left it, with its own config, its own texts and one session."""
    study = tmp_path / "old"
    header = json.loads((shutil.copytree(FORMAT_1, study / FORMAT_1.name) / "session.json").read_bytes())
    write_config(study / "config.yaml", header["config"])
    header["texts"]["instructions"][1]["body"] += " {bonus_rule}"
    write_config(study / "texts.yaml", header["texts"])
    return study


def test_an_old_rule_stops_the_next_session_but_not_the_data_or_a_resume(old_study):
    said = trustgaze("pilot", "--out", old_study, status=1)
    assert "change 'rule: random_trial' to 'rule: random_payoff'" in said
    assert "bonus_quiz, gaze_lesson, bonus_sums" in said and "trial.no_investment" in said
    assert len(load_study(old_study).trials) == 5
    session = open_session(old_study / FORMAT_1.name)
    design = stored_design(session.header)
    assert draw_bonus(session, design.config.protocol).cents == session.last(log.BonusDrawn).cents
    assert (design.texts.lobby, design.texts.bonus_quiz, design.config.protocol.practice.gaze_lesson_pct) == (
        None,
        [],
        (),
    )


def test_an_old_study_is_told_of_the_new_screens_and_gets_the_lobby_only_by_asking(old_study, tmp_path):
    new_rule = write_config(tmp_path / "c.yaml", {"protocol": {"bonus": {"rule": "random_payoff"}}})
    design = load_design(old_study, new_rule)
    assert design.texts.lobby is None and "what you did not invest" in design.texts.instructions[1].body
    kind = open_session(old_study / FORMAT_1.name).header.kind
    assert "draws the screens differently" in confirm_protocol(old_study, kind, design)
    with (old_study / "texts.yaml").open("a", encoding="utf-8") as texts:
        texts.write("lobby:\n")
    assert "staged" in str(load_design(old_study, new_rule).texts.whole_debrief)


def test_a_study_with_no_texts_of_its_own_keeps_what_its_first_participant_had(tmp_path):
    (study := tmp_path / "study").mkdir()
    write_config(study / "texts.yaml", {})
    VirtualSession(study)
    (study / "texts.yaml").unlink()
    assert load_design(study).texts.lobby is None and load_design(tmp_path / "new").texts.lobby


def test_limits_that_cut_into_the_payoffs_are_shown_with_the_rule(tmp_path):
    capped = write_config(tmp_path / "c.yaml", {"protocol": {"bonus": {"max_dollars": 15}}})
    shown = [str(load_design(tmp_path, config).texts.instructions) for config in (None, capped)]
    assert ["or over $" in text for text in shown] == [False, True]


def test_instructions_that_do_not_show_the_rule_are_refused(tmp_path):
    pages = [{"title": "Pay", "body": "What came back on one turn is your bonus."}]
    (tmp_path / "texts.yaml").write_text(yaml.safe_dump({"instructions": pages}), encoding="utf-8")
    with pytest.raises(UserError, match="paid by a rule that they were not shown"):
        load_design(tmp_path)

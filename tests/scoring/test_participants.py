import pytest

from analysis.scoring.participant import anxiety_group, participant_row
from analysis.settings import resolve_game, resolve_scoring

SETTINGS = resolve_scoring().participants


def trial(stake=10, gaze=None, pupil=None):
    return {"investment": stake, "missed": int(not stake), "gaze_exclusion": gaze, "pupil_exclusion": pupil}


@pytest.mark.parametrize(
    ("trials", "facts", "reason"),
    [
        ([trial(1), trial(10, gaze="dropout", pupil="dropout")], {}, None),
        ([trial(10), trial(0, gaze="missed"), trial(10)], {}, "one_stake"),
        ([trial(1), trial(gaze="dropout"), trial(gaze="too_few_bins")], {}, "gaze"),
        ([trial(1, pupil="dropout"), trial(pupil="unreliable")], {"finished": 0}, "pupil+unfinished"),
        ([trial(1), trial(10)], {"operator_excluded": True}, "operator"),
    ],
)
def test_exclusions(trials, facts, reason):
    row = participant_row(
        {"participant": "1", "finished": 1} | facts, trials, game=resolve_game(), settings=SETTINGS
    )
    assert (row["exclusion_reason"], row["participant_excluded"]) == (reason, int(bool(reason)))


@pytest.mark.parametrize(
    ("gad7", "stai", "group"),
    [
        (10, None, "high"),
        (0, 40, "high"),
        (None, 40, "high"),
        (9, 39, "low"),
        (9, None, None),
        (None, None, None),
    ],
)
def test_anxiety_group(gad7, stai, group):
    assert anxiety_group(gad7, stai, SETTINGS) == group


def test_one_scale_alone_is_a_setting():
    assert anxiety_group(9, 70, SETTINGS.model_copy(update={"anxiety_scales": "gad7"})) == "low"

"""What the live page says of the calibration that the tracker is using."""

import pytest

from analysis.quality.trial_advice import trial_advice
from analysis.session import events as log
from tests.task.virtual import VirtualSession


def rules_after(session, *results):
    session.events.extend(log.Calibrated(result=result, message="") for result in results)
    return [advice.rule for advice in trial_advice(session)]


@pytest.mark.parametrize(
    ("results", "rules"),
    [
        (["skipped"], ["poor_calibration"]),
        (["aborted"], ["poor_calibration"]),
        (["poor", "aborted"], ["poor_calibration"]),
        (["good", "not validated"], ["unknown_accuracy"]),
        (["poor", "good", "aborted", "skipped"], []),
    ],
)
def test_a_set_up_that_gave_no_calibration_leaves_the_earlier_one_or_none(tmp_path, results, rules):
    assert rules_after(VirtualSession(tmp_path / "study").session, *results) == rules


def test_only_a_new_calibration_clears_a_warning(tmp_path):
    session = VirtualSession(tmp_path / "study", trials=3).on("choice", None, instead=True).run()
    assert "missed" in rules_after(session, "aborted") and "missed" not in rules_after(session, "good")

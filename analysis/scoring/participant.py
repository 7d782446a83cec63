"""A participant's row: exclusions, questionnaire scores and the anxiety group."""

from collections.abc import Sequence

from analysis.common.column import Row
from analysis.session import events as log
from analysis.session.folder import Session
from analysis.settings import ParticipantSettings
from analysis.task.game import Game

PROBE = "suspicion"
_ANXIETY_ITEMS = {"gad7": 7, "stai_trait": 20}


def session_facts(session: Session) -> Row:
    """What the log says of the participant, apart from their trials."""
    header, done = session.header, session.questionnaires
    bonus = session.last(log.BonusDrawn)
    notes = [note.text for note in session.all(log.Noted)]
    notes += [f"{mark.status}: {mark.reason}" for mark in session.all(log.Marked)]
    facts: Row = {
        "participant": header.participant,
        **header.assignment.columns,
        "session_kind": header.kind,
        "protocol": session.protocol_fingerprint,
        "finished": int(session.finished),
        "operator_excluded": session.status == "excluded",
        "doubted_partners": int(probe.score > 0)
        if (probe := done.get(PROBE)) and probe.score is not None
        else None,
        "bonus": bonus.cents / 100 if bonus else None,
        "started": header.started,
        "notes": " | ".join(notes) or None,
    }
    return _questionnaire_cells(session) | facts


def free_text_cells(session: Session) -> Row:
    """What the participant wrote in their own words. It could name someone, so it is given only when asked for."""
    columns = _column_names(session)
    return {columns[one.questionnaire, one.item]: one.text or None for one in session.all(log.TextAnswered)}


def _questionnaire_cells(session: Session) -> Row:
    done, columns = session.questionnaires, _column_names(session)
    scored = {name: result.score for name, result in done.items() if name != PROBE}
    return {columns[name, None]: score for name, score in scored.items() if score is not None} | {
        columns[name, item]: answer
        for name, result in done.items()
        for item, answer in result.answers.items()
    }


def _column_names(session: Session) -> dict[tuple[str, str | None], str]:
    """Each total goes under its questionnaire's name, and each answer under `name_item`.

    Two of these names can be the same, as item 2 of gad7 and the total of gad7_2 are. The anxiety scales then
    keep theirs, and so does the questionnaire whose name sorts first. The other takes a longer name. Items
    that were not answered count too, so that a column means the same for every participant.
    """
    items = {name: [str(number) for number in range(1, count + 1)] for name, count in _ANXIETY_ITEMS.items()}
    for name, form in session.header.questionnaires.items():
        items[name] = [*items.get(name, ()), *(item["id"] for item in form["items"])]
    for name, result in session.questionnaires.items():
        items[name] = [*items.get(name, ()), *result.answers]
    columns: dict[tuple[str, str | None], str] = {}
    for name in sorted(items, key=lambda name: (name not in _ANXIETY_ITEMS, name)):
        for item in (None, *dict.fromkeys(items[name])):
            column = name if item is None else f"{name}_{item}"
            while column in columns.values():
                column += "_total" if item is None else "_answer"
            columns[name, item] = column
    return columns


def participant_row(facts: Row, trials: Sequence[Row], *, game: Game, settings: ParticipantSettings) -> Row:
    """`facts` needs `participant` and `finished`, and may have anything else that `session_facts` gives."""
    stakes = [trial["investment"] for trial in trials if trial["investment"]]
    gaze, pupil = (
        _share([bool(trial[column]) for trial in trials]) for column in ("gaze_exclusion", "pupil_exclusion")
    )
    row = dict(facts)
    faults = {
        "one_stake": len(set(stakes)) == 1,
        "gaze": (gaze or 0) > settings.max_excluded_share,
        "pupil": (pupil or 0) > settings.max_excluded_share,
        "unfinished": not facts["finished"],
        "operator": row.pop("operator_excluded", False),
    }
    reasons = [reason for reason, holds in faults.items() if holds]
    return row | {
        "n_trials": len(trials),
        "n_missed": sum(trial["missed"] or 0 for trial in trials),
        "high_stake_share": _share([stake == game.high_stake_dollars for stake in stakes]),
        "gaze_excluded_share": gaze,
        "pupil_excluded_share": pupil,
        "participant_excluded": int(bool(reasons)),
        "exclusion_reason": "+".join(reasons) or None,
        "anxiety_group": anxiety_group(facts.get("gad7"), facts.get("stai_trait"), settings),
    }


def anxiety_group(gad7: float | None, stai_trait: float | None, settings: ParticipantSettings) -> str | None:
    """One score at its cut-off makes the group "high". "Low" needs every score, as a missing one may be high."""
    scales = {"gad7": (gad7, settings.gad7_cutoff), "stai_trait": (stai_trait, settings.stai_trait_cutoff)}
    used = [scale for name, scale in scales.items() if settings.anxiety_scales in ("both", name)]
    if any(score is not None and score >= cutoff for score, cutoff in used):
        return "high"
    return "low" if all(score is not None for score, _ in used) else None


def _share(flags: Sequence[bool]) -> float | None:
    return sum(flags) / len(flags) if flags else None

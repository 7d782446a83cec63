"""The lines that the operator's terminal shows while a session runs."""

from analysis.common.column import Row
from analysis.common.money import Money
from analysis.quality.remarks import remark_on
from analysis.scoring.reasons import reason_words
from analysis.session import events as log
from experiment.rig.protocols import MAX_CLOCK_ERROR_MS
from experiment.terminal import say, warn


def comment_on(event: log.Event, money: Money) -> None:
    match event:
        case log.Scored(row=row) | log.PracticeScored(row=row):
            say(score_line(row, money))
        case log.PartStarted(screen=screen):
            say(
                f"Part {event.part}, gaze source {event.gaze_source}. The screen is {screen.width_px} x "
                f"{screen.height_px} px at {screen.refresh_hz:g} Hz, {screen.px_per_degree:g} px to the degree; "
                f"the bar is {screen.bar_width_deg:g} x {screen.bar_height_deg:g} degrees."
            )
            if screen.scale < 1:
                warn(f"Note: the window is small, so everything is scaled to {screen.scale:.0%} of its size.")
            if not screen.vsync:
                warn("Note: flips here do not wait for a monitor, so frames are paced by the clock.")
        case log.ClockChecked() if event.disagreement_ms > MAX_CLOCK_ERROR_MS:
            warn(
                f"Note: the tracker's clock jumped by {event.disagreement_ms:.1f} ms in trial {event.trial}."
            )
        case _ if remark := remark_on(event, money.in_english):
            say(remark)


def score_line(row: Row, money: Money) -> str:
    def cell(name: str, form: str) -> str:
        return "-" if row[name] is None else form.format(row[name])

    faults = [
        f"{signal}: {reason_words(row[f'{signal}_exclusion'])}"
        for signal in ("gaze", "pupil")
        if row[f"{signal}_exclusion"]
    ]
    return "  ".join(
        [
            f"Trial {row['trial']:>2}" if row["trial"] else "Practice",
            f"H {cell('h_gaze', '{:.2f}'):>4}",
            f"EU {cell('eu_gaze', '{:.3f}'):>5}",
            f"predicted {'-' if row['predicted_return'] is None else money.exact(row['predicted_return']):>6}",
            f"pupil {cell('pupil_area_change_pct', '{:+z.1f}%'):>6}",
            f"dropout {cell('gaze_dropout', '{:.0%}')}/{cell('pupil_dropout', '{:.0%}')}",
            f"drift {cell('drift_dx_px', '{:+z.0f}')},{cell('drift_dy_px', '{:+z.0f}')} px",
            *(f"[{fault}]" for fault in faults),
        ]
    )

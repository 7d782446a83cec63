"""How conditions and measures look and are named. Colours suit colour-blind readers, and shapes repeat them."""

from typing import Any, NamedTuple

BLUE, VERMILION, GREEN, INDIGO, ORANGE = "#0072B2", "#D55E00", "#009E73", "#332288", "#E69F00"
INK, GREY, SHADE = "#30383F", "#7C858D", "#EEEEEE"

SETTINGS: dict[Any, Any] = {
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Arial", "Helvetica"],
    "font.size": 8.5,
    "axes.titlesize": 9,
    "axes.titley": 1.0,  # Working it out takes longer than drawing the panel.
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "svg.fonttype": "none",  # Text stays text, so that it can be edited for a journal.
    "svg.hashsalt": "trustgaze",  # The same data give the same file.
}


class SeriesStyle(NamedTuple):
    label: str
    colour: str = INK
    marker: str = "o"
    line: str = "solid"


EVERYONE = SeriesStyle("")
OTHER_LOOKS = (
    SeriesStyle("", BLUE),
    SeriesStyle("", VERMILION, "s", "dashed"),
    SeriesStyle("", GREEN, "D", "dotted"),
    SeriesStyle("", INDIGO, "^", "dashdot"),
    SeriesStyle("", ORANGE, "v"),
)

# A column's levels, in the order in which they are drawn. A participant with no group is given 0.
LEVELS: dict[str, dict[Any, SeriesStyle]] = {
    "anxiety": {
        -0.5: SeriesStyle("Low anxiety", BLUE),
        0.5: SeriesStyle("High anxiety", VERMILION, "s", "dashed"),
        0: SeriesStyle("No group", GREY, "D", "dotted"),
    },
    "adjust": {-0.5: SeriesStyle("Exploit", GREEN), 0.5: SeriesStyle("Adjust", INDIGO, "s", "dashed")},
    "loss": {-0.5: SeriesStyle("Gain", GREEN), 0.5: SeriesStyle("Loss", INDIGO, "s", "dashed")},
    "valence": {
        "gain": SeriesStyle("Gain", GREEN),
        "neutral": SeriesStyle("Neutral", ORANGE, "D", "dotted"),
        "loss": SeriesStyle("Loss", INDIGO, "s", "dashed"),
    },
    "optimal": {-0.5: SeriesStyle("Suboptimal"), 0.5: SeriesStyle("Optimal")},
    "neutral": {-0.5: SeriesStyle("Highest and lowest"), 0.5: SeriesStyle("Neutral")},
    "is_h": {0.5: SeriesStyle("H", INDIGO), -0.5: SeriesStyle("EU", GREEN, "s", "dashed")},
    "trajectory": {
        "trustworthy": SeriesStyle("Starts trustworthy", GREEN),
        "neutral": SeriesStyle("Starts neutral", ORANGE, "D", "dotted"),
        "untrustworthy": SeriesStyle("Starts untrustworthy", INDIGO, "s", "dashed"),
    },
    "source": {
        "played": SeriesStyle("Participants"),
        "model": SeriesStyle("Fitted model", ORANGE, "s", "dashed"),
    },
    "rates": {
        "paid": SeriesStyle("Returned"),
        "gaze": SeriesStyle("Predicted by gaze", ORANGE, "s", "dashed"),
    },
    "participant_excluded": {0: SeriesStyle("Included"), 1: SeriesStyle("Excluded")},
}

AXIS_LABELS = {
    "adjust": "Period",
    "anxiety": "",
    "beta_eu": "Pupil's slope on EU (% per SD)",
    "beta_h": "Pupil's slope on H (% per SD)",
    "block": "Block with the partner",
    "delta": "Δε = z(H) − z(EU)",
    "drift_error_px": "Drift error (px)",
    "eu": "EU (bar widths)",
    "log_evidence": "Relative log evidence",
    "gamma0": "γ0 (1 = nothing forgotten)",
    "gaze_share": "Share of gaze (%)",
    "h": "H (bits)",
    "investment": "Amount invested",
    "investment_sd": "SD of investment in a block",
    "model_kl_averaged": "KL from the ideal learner (bits)",
    "loss": "Partner's valence",
    "model_h_averaged": "Model's H (bits)",
    "neutral": "Blocks",
    "no_gaze": "Trials without gaze (%)",
    "no_pupil": "Trials without pupil (%)",
    "optimal": "Choice",
    "participant_excluded": "",
    "partner_round": "Round with the partner",
    "position": "Position on the bar (0 to 1)",
    "prediction_s": "Time from the bar's onset (s)",
    "feedback_s": "Time from the outcome (s)",
    "pupil": "Change in pupil area (%)",
    "rate_pct": "Return rate (%)",
    "z": "Uncertainty (z)",
}

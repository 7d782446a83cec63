"""Describes every figure of the report, in the order of the page."""

from analysis.models.definitions import MAIN_MODEL, MODELS
from analysis.report.catalogue import HIGH_ANXIETY, LOW_ANXIETY
from analysis.report.figures.canvas import DrawnFigure, FigurePlan, Panel, draw
from analysis.report.figures.data import PREDICTION_SHOWN_S, figure_tables
from analysis.report.figures.one_off_panels import (
    MOST_TRIALS_SHOWN,
    evidence,
    recovery,
    regression,
    trial_cloud,
)
from analysis.report.figures.plots import course, dots, slopes
from analysis.report.figures.style import LEVELS
from analysis.report.findings import Findings

_GROUPS = {"Low anxiety": LOW_ANXIETY, "High anxiety": HIGH_ANXIETY, "No anxiety group": "anxiety == 0"}
_PARTNERS = {look.label: f"trajectory == '{name}'" for name, look in LEVELS["trajectory"].items()}
_EXAMPLE = "Starts untrustworthy"  # By default it has both kinds of adjust period, each after an exploit.
_LOSSES = ("Loss blocks", "loss > 0")
_ADJUSTING = ("Adjust periods", "adjust > 0")
_BY_ROUND = "The rounds shown are those with one partner."
_BY_PERIOD = "The means of the periods are over all partners."

# fmt: off
QUALITY = FigurePlan(
    "quality", "Data quality by participant",
    "Each participant's mean over their trials.",
    [Panel(dots, "quality", "participant_excluded", y) for y in ("no_gaze", "no_pupil", "drift_error_px")],
)

SECTIONS = {
    "The task and the measures": [
        FigurePlan("1B", "What the partners returned",
              "The rates that participants were paid. Above the dotted line the high stake is the better choice.",
              [Panel(course, "rates", "partner_round", "rate_pct", "trajectory", "rates == 'paid'",
                     level="break_even_pct")]),
        FigurePlan("gaze", "Gaze along the bar",
              f"Where gaze fell, and its mean position in the first {PREDICTION_SHOWN_S} s, by the partner's "
              "valence. The bar's midpoint, 0.5, is break-even.",
              [Panel(course, "gaze_spread", "position", "gaze_share", "valence"),
               Panel(course, "gaze_course", "prediction_s", "position", "valence", level=0.5)]),
        FigurePlan("pupil", "The pupil's time course",
              "Pupil area against the end of the baseline. The outcome is unmasked at 0 s.",
              [Panel(course, "pupil_course", "feedback_s", "pupil", "adjust", where, title, level=0)
               for title, where in _GROUPS.items()]),
        FigurePlan("S1A", "Gaze predictions and returns",
              "The return rate that gaze pointed to before each outcome, and the rate then paid.",
              [Panel(course, "rates", "partner_round", "rate_pct", "rates", where, title, level="break_even_pct")
               for title, where in _PARTNERS.items()]),
        FigurePlan("S1B", "Uncertainty and optimal choices",
              "The optimal choice is the high stake with a partner in a gain, and the low stake in a loss.",
              [Panel(dots, "trials", "optimal", y) for y in ("h", "eu")]),
        FigurePlan("S1C", "H with ambiguous partners",
              "Blocks at break-even, against those with the highest and the lowest mean return.",
              [Panel(dots, "trials", "neutral", "h")]),
    ],
    "Two kinds of uncertainty": [
        FigurePlan("2A", "Policy and epistemic uncertainty",
              "Gaze on the bar gives one H and one EU for each trial.",
              [Panel(trial_cloud, "trials", "h", "eu",
                     caption=f"The cloud has up to {MOST_TRIALS_SHOWN:,} trials, drawn at random, by the sign of Δε."),
               Panel(slopes, "trials", "h", "eu")]),
        FigurePlan("no-learning", "Test 2A with no learning at all",
              "H and EU are computed from the same samples, which by itself gives a slope.",
              [Panel(slopes, "trials", "h", "eu", title="As recorded"),
               Panel(slopes, "shuffled", "h", "eu", title="With predictions shuffled",
                     caption="In the shuffle, each trial keeps its mean position but takes the shape of gaze from "
                     "one of that participant's trials at random, so its shape says nothing of the partner.")]),
        FigurePlan("2B", "H and EU as the task's demands change",
              "H and EU are each z-scored over all included trials.",
              [Panel(course, "stacked", "partner_round", "z", "is_h", _PARTNERS[_EXAMPLE], _EXAMPLE, _ADJUSTING,
                     caption=_BY_ROUND),
               Panel(dots, "stacked", "adjust", "z", "is_h", level=0, caption=_BY_PERIOD)]),
        FigurePlan("2C", "The balance of H and EU",
              "Above 0, H dominates.",
              [Panel(course, "trials", "partner_round", "delta", "", _PARTNERS[_EXAMPLE], _EXAMPLE, _ADJUSTING, 0,
                     _BY_ROUND),
               Panel(dots, "trials", "adjust", "delta", level=0, caption=_BY_PERIOD)]),
        FigurePlan("2D", "What the pupil follows",
              "Each participant's coefficients from a regression of the pupil's response on H and EU together.",
              [Panel(dots, "slopes", "optimal", y, level=0) for y in ("beta_h", "beta_eu")]),
    ],
    "Anxiety": [
        FigurePlan("3A", "Investments by anxiety group",
              "Mean investment in each block with each partner.",
              [Panel(course, "trials", "block", "investment", "anxiety", where, title, _LOSSES)
               for title, where in _PARTNERS.items()]),
        FigurePlan("3B", "The balance of H and EU by anxiety group",
              "Over all trials. Above 0, H dominates.",
              [Panel(dots, "trials", "anxiety", "delta", "anxiety", level=0)],
              min_people=2),  # Δε is z-scored, so one person's mean is always 0.
        FigurePlan("3C", "Uncertainty in gains and losses",
              "The tests are of H. EU is shown beside it.",
              [Panel(dots, "trials", "loss", y, "anxiety") for y in ("h", "eu")]),
        FigurePlan("3D", "The pupil and uncertainty by anxiety group",
              "The tests have H and EU in one model; each panel shows one alone.",
              [Panel(slopes, "trials", x, "pupil", "anxiety") for x in ("h", "eu")]),
        FigurePlan("3E", "The pupil in exploit and adjust periods",
              "The mean response to the outcome.",
              [Panel(dots, "trials", "adjust", "pupil", "anxiety")]),
        FigurePlan("3F", "The pupil in gains and losses",
              "Exploit and adjust periods only. Test 3F-b also has the gain and loss trials between them.",
              [Panel(dots, "trials", "adjust", "pupil", "loss", where, title) for title, where in _GROUPS.items()]),
        FigurePlan("S2", "H and the variability of choices",
              "One value for each block with each partner.",
              [Panel(slopes, "blocks", "h", "investment_sd", "anxiety", where, title)
               for title, where in {"All blocks": "", "Gain blocks": "loss < 0", "Loss blocks": "loss > 0"}.items()]),
    ],
    "Learning models": [
        FigurePlan("S3", "Model comparison",
              "Each participant's log evidence for each model, less their mean over the models. Higher is better.",
              [Panel(evidence, "fits", "model", "log_evidence", "anxiety", where, title, level=0)
               for title, where in _GROUPS.items()]),
        FigurePlan("4A", "Choices simulated from the fits",
              f"Each participant's fitted {MAIN_MODEL} plays their trials again.",
              [Panel(course, "choices", "block", "investment", "source", f"{in_group} and {with_partner}",
                     f"{group}: {partner.lower()}", _LOSSES)
               for group, in_group in _GROUPS.items() for partner, with_partner in _PARTNERS.items()]),
        FigurePlan("4B", "The model's H in exploit and adjust periods",
              f"The entropy of {MAIN_MODEL}'s choice, averaged over the posterior.",
              [Panel(course, "trials", "partner_round", "model_h_averaged", "", _PARTNERS[_EXAMPLE], _EXAMPLE,
                     _ADJUSTING, caption=_BY_ROUND),
               Panel(dots, "trials", "adjust", "model_h_averaged", caption=_BY_PERIOD)]),
        FigurePlan("4C", "The model's H in gains and losses",
              f"The entropy of {MAIN_MODEL}'s choice, averaged over the posterior.",
              [Panel(dots, "trials", "loss", "model_h_averaged", "anxiety")]),
        FigurePlan("4D", "Memory for gains and losses",
              f"{MAIN_MODEL}'s baseline decay for the count of gains and for the count of losses.",
              [Panel(dots, "decay", "loss", "gamma0", "anxiety")]),
        FigurePlan("4E", "EU before a partner turns, and learning after",
              "EU in a gain exploit period, and the divergence from the ideal learner in the loss adjust period "
              "after it. The figure has each participant's mean over such turns, and the test has each turn. "
              "The paper's text is ambiguous on the "
              "direction of this effect, so we follow its caption.",
              [Panel(regression, "reversals", "eu", "model_kl_averaged", "anxiety")]),
        FigurePlan("S4", "Parameter recovery",
              f"Choices simulated from each participant's fitted {MAIN_MODEL} are fitted again. Lines are 90% "
              "credible intervals. One participant's γ1 is poorly measured by a session of this length.",
              [Panel(recovery, "recovery", "true", "recovered", where=f"parameter == '{name}'")
               for name in MODELS[MAIN_MODEL].parameters]),
    ],
}
# fmt: on

CHARTS = (QUALITY, *(chart for charts in SECTIONS.values() for chart in charts))


def draw_figures(findings: Findings) -> dict[str, DrawnFigure]:
    """Draw each figure that has any data."""
    tables, stamp = figure_tables(findings), findings.sample.stamp
    return {chart.id: drawn for chart in CHARTS if (drawn := draw(chart, tables, stamp=stamp))}

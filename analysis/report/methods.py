"""A methods section, filled in from the study's own settings and counts."""

from collections.abc import Iterable
from importlib.metadata import version

from analysis.common.money import money_of
from analysis.common.version import trustgaze_version
from analysis.report.findings import Findings
from analysis.report.sample import first_parts
from analysis.report.templating import fill
from analysis.session.gaze_sources import GAZE_SOURCES
from analysis.settings import resolve_game
from analysis.task.game import PERIOD_ROUNDS


def methods_text(findings: Findings) -> str:
    """Write the methods section. If protocols were pooled, it describes the commonest one and says so."""
    sample = findings.sample
    protocols = list(sample.protocols.values())
    config = (protocols[0] if protocols else sample.study.people)[0].config or {}
    parts = first_parts(sample)
    text = fill(
        "methods.txt",
        sample=sample,
        protocols=protocols,
        game=resolve_game(config),
        money=money_of(config).in_english,
        period_rounds=PERIOD_ROUNDS,
        protocol=config["protocol"],
        rig=config["rig"],
        scoring=sample.study.scoring,
        sources=" or ".join(dict.fromkeys(GAZE_SOURCES[part.gaze_source].description for part in parts)),
        is_tracker=any(GAZE_SOURCES[part.gaze_source].is_tracker for part in parts),
        rates=_span(part.rate_hz for part in parts),
        bar_width=_span(round(part.screen.bar_width_deg, 1) for part in parts),
        bar_height=_span(round(part.screen.bar_height_deg, 1) for part in parts),
        trials=sample.trials,
        answered=findings.tables.answered,
        fitted=findings.results["t"].notna().sum(),
        versions={"trustgaze": trustgaze_version(), "mixedlm": version("mixedlm")},
    )
    paragraphs = [" ".join(paragraph.split()) for paragraph in text.split("\n\n")]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _span(values: Iterable[float]) -> str:
    """Put values into words: one number, or the range if the sessions differ."""
    found = sorted(set(values))
    return " to ".join(f"{value:g}" for value in dict.fromkeys(found[:1] + found[-1:]))

"""A methods section, filled in from the study's own settings and counts."""

from collections import Counter
from collections.abc import Sequence
from importlib.metadata import version

from analysis.common.documents import flattened
from analysis.common.money import money_of
from analysis.common.version import trustgaze_version
from analysis.errors import some
from analysis.report.findings import Findings
from analysis.report.recorded_with import Tally, drift_counts, recorded_with
from analysis.report.templating import counted, fill
from analysis.session.folder import open_session
from analysis.settings import resolve_game
from analysis.study.scored_people import Person
from analysis.task.game import PERIOD_ROUNDS


def methods_text(findings: Findings) -> str:
    """Write the methods section. If protocols were pooled, it describes the commonest one and says so."""
    sample = findings.sample
    protocols, people = list(sample.rival_protocols.values()), sample.people or sample.study.people
    described = (protocols[0] if protocols else people)[0]
    config = described.config or {}
    text = fill(
        "methods.txt",
        sample=sample,
        protocols=protocols,
        design=findings.design,
        condition=described.row["condition"],
        other_conditions=_other_conditions(described, people),
        game=resolve_game(config),
        money=money_of(config).in_english,
        period_rounds=PERIOD_ROUNDS,
        protocol=config["protocol"],
        other_protocols=[(len(others), _differing(protocols[0][0], others[0])) for others in protocols[1:]],
        shortened=Counter(
            len(one.trials) for one in sample.people if len(one.trials) < _full_length(one)
        ).most_common(),
        scoring=sample.study.scoring,
        recorded=recorded_with(people),
        drift=drift_counts(sample.trials),
        drift_limits=Counter(
            (one.config or config)["protocol"]["drift"]["max_error_px"] for one in people
        ).most_common(),
        span=_span,
        each=_each,
        lab_models=findings.learning.lab_models,
        trials=sample.trials,
        answered=findings.tables.answered,
        fitted=findings.results["t"].notna().sum(),
        versions={"trustgaze": trustgaze_version(), "mixedlm": version("mixedlm")},
    )
    paragraphs = [" ".join(paragraph.split()) for paragraph in text.split("\n\n")]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _full_length(person: Person) -> int:
    game = resolve_game(person.config or {})
    return game.rounds * len(game.partners)


def _differing(one: Person, other: Person) -> str:
    """Name the settings in which two people's protocols differ."""
    first, second = (
        flattened(open_session(each.folder).protocol) if each.folder else {} for each in (one, other)
    )
    keys = [key for key in first | second if first.get(key) != second.get(key)]
    # The wording of a screen or a questionnaire has a key for each line.
    names = [
        key.removeprefix("protocol.") if key.startswith("protocol.") else key.split(".")[0] for key in keys
    ]
    return some(list(dict.fromkeys(names)), most=20)


def _other_conditions(described: Person, people: Sequence[Person]) -> dict[str, str]:
    """Say how each other condition differs from the one that is described."""
    side, found = described.row["high_stake_side"], {}
    # Someone with the other side has other keys and texts too, so they are used only if nobody else can be.
    for person in sorted(people, key=lambda person: person.row["high_stake_side"] != side):
        if (name := person.row["condition"]) and name != described.row["condition"] and name not in found:
            theirs = flattened((person.config or {})["protocol"])
            values = {key: f"{key} = {value}" for key, value in theirs.items() if not isinstance(value, list)}
            found[name] = ", ".join(values.get(key, key) for key in _differing(described, person).split(", "))
    return found


def _span(tally: Tally) -> str:
    """Put numbers into words: one number, or the range if the sessions differ."""
    found = sorted({value for value, _ in tally})
    return " to ".join(f"{value:g}" for value in dict.fromkeys(found[:1] + found[-1:]))


def _each(tally: Tally, form: str = "{}") -> str:
    """Put values into words by `form`. If the sessions differ, say how many had each."""
    if len(tally) == 1:
        return form.format(tally[0][0])
    return " or ".join(f"{form.format(value)} ({counted(count, 'session')})" for value, count in tally)

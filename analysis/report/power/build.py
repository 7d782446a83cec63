"""Makes the files of `trustgaze power` from a pilot or an earlier study."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path

import pandas as pd

from analysis.common.output import output_folder, require_outside_sessions
from analysis.common.study_layout import PLAN_NAME
from analysis.common.tables import write_csv
from analysis.errors import UserError, some
from analysis.models.definitions import Model
from analysis.report.findings import make_tables
from analysis.report.learning import fit_learning
from analysis.report.plan.columns import Columns, check_before_fitting
from analysis.report.plan.document import find_plan
from analysis.report.power.curve import MAX_PARTICIPANTS
from analysis.report.power.figure import power_figure
from analysis.report.power.forecast import Forecast, forecast_all, power_table, sample_table
from analysis.report.sample import Sample, require_one_protocol
from analysis.session.finding import find_sessions
from analysis.study import load_study

DEFAULT_SHARE = 0.5
MAX_SHARE = 5
MAX_SIZES = 1000
MIN_PARTICIPANTS = 4
SMALL_PILOT = 20

_SIMULATE = (
    "With no data yet, run `trustgaze simulate --participants 40 --out simulated`, and give that folder, "
    f"with a size for each hypothesis in {PLAN_NAME}."
)


@dataclass(frozen=True)
class Power:
    """`power` and `sample_sizes` are the tables in power.csv and sample-sizes.csv.

    `basis` says what was assumed. `notices` are cautions, and `problems` name what could not be read.
    """

    power: pd.DataFrame
    sample_sizes: pd.DataFrame
    basis: str
    notices: list[str]
    problems: list[str]


def write_power(
    path: Path | str,
    out: Path | str,
    *,
    participants: Sequence[int],
    effect_share: float = DEFAULT_SHARE,
    plan: Path | str | None = None,
    config: Path | str | None = None,
    include_pilots: bool = False,
    pool_protocols: bool = False,
    lab_models: Sequence[Model] = (),
) -> Power:
    """Work out every test's power in a new study that is like the one in `path`, and write it into `out`.

    Args:
        path: The study folder of a pilot, an earlier study or a simulated one.
        out: Where to write power.csv, sample-sizes.csv and power.svg.
        participants: The numbers of included participants to give the power for.
        effect_share: The effect to assume, as a share of the one in `path`. A size in the plan overrides it.
        plan: A plan to use in place of the study's analysis.yaml.
        config: A YAML file with scoring settings to change.
        include_pilots: Whether to keep pilot, test and simulated sessions when there are lab sessions too.
        pool_protocols: Whether to analyse participants together although their protocols differ.
        lab_models: A lab's own learning models, from `load_models`, if the plan names their values.

    Raises:
        UserError: If an argument or the plan is wrong, or the study is too small for any test.
    """
    path, out, sizes = Path(path), Path(out), _checked_sizes(participants)
    if not 0 <= effect_share <= MAX_SHARE:
        raise UserError(
            f"--effect-share must be from 0 to {MAX_SHARE}, but is {effect_share:g}. "
            "Give 0.5 for half of the pilot's effect, or 1 for all of it."
        )
    require_outside_sessions(out)
    if not (path.is_dir() and find_sessions(path).folders):
        raise UserError(f"{path} is not a folder of sessions. Give the study folder of a pilot. {_SIMULATE}")
    planned = find_plan(path, plan)
    sample = Sample(study := load_study(path, config=config, include_pilots=include_pilots))
    if not pool_protocols:
        require_one_protocol(sample)
    people = _pilot_size(sample, path)
    check_before_fitting(planned, sample, lab_models)
    # No fit is saved: this folder goes into grants and preregistrations, and must hold nobody's own data.
    learning = fit_learning(
        sample.trials_by_game(),
        study.scoring.models,
        recover=False,
        lab_models=lab_models,
        main_only=not lab_models,
    )
    forecasts = forecast_all(Columns(sample, make_tables(sample, learning)), planned, effect_share)
    if not any(one.assumed for one in forecasts):
        raise UserError(
            f"No test can be fitted to {path}. {forecasts[0].note} Use a larger pilot. {_SIMULATE}"
        )

    basis = (
        f"The variances come from {people} included participants. "
        f"Each effect is taken as {effect_share:g} times theirs, unless the plan states its size.\n"
        "Power is for each test alone. Its controls and Holm's adjustment lower it."
    )
    provenance = {
        "data": sorted(set(study.participants["session_kind"])),
        "pilot_participants": people,
        "participants": sizes,
        "effect_share": effect_share,
        "plan_sha256": planned.sha256 if planned else None,
        "scoring": study.scoring.model_dump(),
    }
    with output_folder(out, command="power", provenance=provenance) as scratch:
        tables = write_forecasts(forecasts, sizes, scratch, basis=basis, stamp=sample.stamp)
    notices = [*study.notices, *_cautions(sample, people), *_gaps(forecasts, tables[0])]
    if against := [one.id for one in forecasts if one.is_reversed]:
        notices.append(
            f"In this pilot, {', '.join(against)} went against the prediction, so the power is for finding the "
            f"opposite. State a size in {PLAN_NAME}."
        )
    return Power(*tables, basis, notices, study.problems)


def write_forecasts(
    forecasts: Sequence[Forecast], sizes: Sequence[int], folder: Path, *, basis: str, stamp: str
) -> tuple[pd.DataFrame, pd.DataFrame]:
    power, needs = power_table(forecasts, sizes), sample_table(forecasts)
    write_csv(power, folder / "power.csv")
    write_csv(needs, folder / "sample-sizes.csv")
    figure = power_figure(forecasts, sizes, basis=basis, stamp=stamp)
    (folder / "power.svg").write_text(figure, encoding="utf-8", newline="\n")
    return power, needs


def _checked_sizes(participants: Sequence[int]) -> list[int]:
    if not 0 < len(participants) <= MAX_SIZES:
        raise UserError(f"--participants takes from 1 to {MAX_SIZES} numbers, as in 30,60,120.")
    for size in participants:
        if not (isinstance(size, Integral) and MIN_PARTICIPANTS <= size <= MAX_PARTICIPANTS):
            raise UserError(
                f"--participants takes whole numbers from {MIN_PARTICIPANTS} to {MAX_PARTICIPANTS}, but has {size}. "
                "Give the totals of the studies that you could run, as in 30,60,120."
            )
    return sorted(set(map(int, participants)))


def _pilot_size(sample: Sample, path: Path) -> int:
    if (people := sample.n_included) >= MIN_PARTICIPANTS:
        return people
    excluded = f" Others are excluded ({sample.exclusion_counts})." if sample.exclusions else ""
    left_out = (
        " Add --include-pilots to use its pilot sessions too." if sample.study.left_out["not_lab"] else ""
    )
    raise UserError(
        f"{path} has {people} included participant(s), too few to show how people differ.{excluded}{left_out} "
        f"A pilot needs at least {MIN_PARTICIPANTS}, and {SMALL_PILOT} or more are better. {_SIMULATE}"
    )


def _cautions(sample: Sample, people: int) -> list[str]:
    cautions = []
    if "simulated" in sample.study.participants["session_kind"].array:
        cautions.append(
            "These data are simulated, so their effects and variances are made up. Rely only on tests whose size "
            f"you state in {PLAN_NAME}, and run this again when you have a real pilot."
        )
    if (sample.trials["gaze_source"] == "mouse").any():
        cautions.append(
            "A mouse stood in for gaze in these data, so only the tests of choices can be relied on."
        )
    if people < SMALL_PILOT:
        cautions.append(f"A pilot of {people} leaves the answer very uncertain. Go by the intervals.")
    if (everyone := sample.n_people) > people:
        cautions.append(
            f"The numbers are of included participants. This pilot included {people} of {everyone}, "
            f"so recruit {everyone / people:.2f} times as many."
        )
    return cautions


def _gaps(forecasts: Sequence[Forecast], power: pd.DataFrame) -> list[str]:
    reasons: dict[str | None, list[str]] = {}
    for one in forecasts:
        if not one.assumed:
            reasons.setdefault(one.note, []).append(one.id)
    gaps = [f"No power for {', '.join(ids)}. {note}" for note, ids in reasons.items()]
    if gaps:
        gaps.append(
            "For those, use a pilot that has what they lack, or take out a covariate that this one lacks."
        )
    empty = power[power["power"].isna() & power["id"].isin([one.id for one in forecasts if one.assumed])]
    if len(empty):
        gaps.append(
            f"With {empty['participants'].max()} participants, {some(list(empty['id'].unique()))} could not be "
            "fitted at all. Ask for larger numbers."
        )
    return gaps

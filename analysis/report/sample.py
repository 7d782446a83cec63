"""Who is in a report, who is not, and how good their data are."""

import functools
from collections import Counter
from dataclasses import dataclass

import pandas as pd

from analysis.common.documents import differences
from analysis.errors import UserError, some
from analysis.report.reliability import Reliability, reliabilities
from analysis.report.tracking import Spread, tracking_spreads
from analysis.session.folder import open_session
from analysis.settings import resolve_game
from analysis.study import Study
from analysis.study.protocols import rival_protocols
from analysis.study.scored_people import Person
from analysis.study.visits import visit_labels
from analysis.task.game import Game

_ABOUT_PERSON = ["participant", "visit", "session_kind", "protocol", "anxiety_group", "doubted_partners"]
_KINDS = {"simulated": "simulated", "pilot": "pilot", "test": "rig test"}


@dataclass(frozen=True)
class Sample:
    study: Study

    @functools.cached_property
    def included(self) -> pd.DataFrame:
        return self.study.participants[self.study.participants["participant_excluded"] == 0]

    @property
    def n_people(self) -> int:
        """How many people have data. The tables have a row for each of their visits."""
        return len(set(self.study.participants["participant"]))

    @property
    def n_included(self) -> int:
        """How many people have at least one included visit."""
        return len(set(self.included["participant"]))

    @functools.cached_property
    def people(self) -> list[Person]:
        """The included participants, once for each included visit."""
        return [person for person in self.study.people if not person.row["participant_excluded"]]

    @functools.cached_property
    def trials(self) -> pd.DataFrame:
        """The included participants' trials, missed ones too."""
        return self.study.trials.merge(self.included[_ABOUT_PERSON], on=["participant", "visit"])

    @functools.cached_property
    def tracking(self) -> dict[str, Spread]:
        return tracking_spreads(self.included)

    @functools.cached_property
    def reliabilities(self) -> list[Reliability]:
        return reliabilities(self.trials[self.trials["visit"] == 1])  # Two visits would overstate one's.

    def trials_by_game(self) -> dict[Game, pd.DataFrame]:
        players: dict[Game, list[str]] = {}
        for person in self.people:
            players.setdefault(resolve_game(person.config or {}), []).append(person.label)
        games = players or {self.study.game: []}
        labels = pd.Series(visit_labels(self.trials), self.trials.index, dtype="str")
        return {game: self.trials[labels.isin(names)] for game, names in games.items()}

    @property
    def protocols(self) -> dict[str, list[Person]]:
        """The included participants by protocol, the commonest first."""
        found: dict[str, list[Person]] = {}
        for person in self.people:
            found.setdefault(person.row["protocol"], []).append(person)
        return dict(sorted(found.items(), key=lambda item: -len(item[1])))

    @property
    def rival_protocols(self) -> dict[str, list[Person]]:
        """The protocols that differ other than by condition and side. It is empty if there are none."""
        return rival_protocols(self.people)

    @property
    def stamp(self) -> str:
        """The warning, such as SIMULATED DATA, on the page and each figure. It is empty for lab sessions alone."""
        kinds = set(self.study.participants["session_kind"])
        words = " and ".join(word for kind, word in _KINDS.items() if kind in kinds)
        return words and f"{'includes ' if 'lab' in kinds else ''}{words} data".upper()

    def explain(self, reasons: str) -> str:
        """Put a value of the exclusion_reason column into words."""
        share = f"{self.study.scoring.participants.max_excluded_share:.0%}"
        words = {
            "one_stake": "chose one stake on every answered trial",
            "gaze": f"no usable gaze on over {share} of trials",
            "pupil": f"no usable pupil response on over {share} of trials",
            "unfinished": "session not finished",
            "operator": "excluded by the operator",
        }
        return "; ".join(words[reason] for reason in reasons.split("+"))

    @property
    def exclusions(self) -> Counter[str]:
        """How many participants were excluded for each reason. One participant can have several reasons."""
        everyone = self.study.participants
        lost = everyone[~everyone["participant"].isin(self.included["participant"])]
        people = lost.groupby("participant", sort=False)["exclusion_reason"]
        return Counter(reason for _, own in people for reason in dict.fromkeys("+".join(own).split("+")))

    @property
    def exclusion_counts(self) -> str:
        return "; ".join(f"{self.explain(reason)}: {count}" for reason, count in self.exclusions.items())

    @property
    def why_nobody(self) -> str:
        if self.people:
            return "no included participant answered a trial"
        return f"every participant is excluded ({self.exclusion_counts})"

    @property
    def groups(self) -> Counter[str]:
        """How many included participants are in the anxiety groups "low" and "high", and in "none"."""
        return Counter(self.included.drop_duplicates("participant")["anxiety_group"].fillna("none"))


def require_one_protocol(sample: Sample) -> None:
    if not (protocols := sample.rival_protocols):
        return
    first, second, *_ = (open_session(one.folder) for one, *_ in protocols.values() if one.folder)
    listed = [f"{name}: {some([person.label for person in people])}" for name, people in protocols.items()]
    raise UserError(
        f"These sessions ran under {len(protocols)} different protocols:\n  "
        + some(listed, separator="\n  ")
        + f"\nThe first two differ in {some(differences(first.protocol, second.protocol))}.\n"
        "Give each protocol a study folder of its own, or add --pool-protocols to analyse them together."
    )

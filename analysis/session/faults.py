"""What can be wrong with a session's files, and the words for it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from analysis.errors import UserError, some

FaultKind = Literal[
    "missing",
    "damaged",
    "edited",
    "foreign",
    "renamed_by_hand",
    "damaged_lines",
    "missing_lines",
    "ends_early",
    "conflict_copy",
    "cut_short",
    "disagrees",
]

_RESTORE = "Restore it from the backup."
_WORDS: dict[FaultKind, str] = {
    "missing": f"is missing. {_RESTORE}",
    "damaged": f"is damaged. {_RESTORE}",
    "edited": "was edited, or is damaged. Undo the edit, or restore it from the backup. "
    "To give a session another ID, use `trustgaze rename`.",
    "foreign": f"belongs to another session. {_RESTORE}",
    "renamed_by_hand": "names another participant than its log does ({detail}). Put that ID back in it, "
    "and then use `trustgaze rename`.",
    "damaged_lines": f"is damaged at line {{numbers}}. {_RESTORE}",
    "missing_lines": f"has lost {{detail}} line(s) after line {{numbers}}. {_RESTORE}",
    "ends_early": f"ends before {{detail}} does, so its end is lost. {_RESTORE}",
    "conflict_copy": "is another copy of the log, and holds events that the session's own log lacks ({detail}). "
    "If it is the whole log, put it in the place of events.jsonl. Otherwise repeat the commands that it "
    "records. Then move it out of the study.",
    "cut_short": "is cut short: it has {detail}. Run `trustgaze fetch-edf`, or restore it from the backup.",
    "disagrees": "holds files that disagree about {detail}, so one of them is damaged or was edited. "
    "Restore the folder from the backup.",
}


@dataclass(frozen=True)
class Fault:
    """One fault. `path` is the file, or the session's folder if the file is unknown. `numbers` are line numbers."""

    path: Path
    kind: FaultKind
    numbers: tuple[int, ...] = ()
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.path} " + _WORDS[self.kind].format(numbers=some(self.numbers), detail=self.detail)


class UnreadableSession(UserError):
    """A fault that leaves nothing of the session that can be trusted."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(fault)
        self.fault = fault

"""Reads a table from a CSV or Excel file, as people really save them."""

import csv
import io
import itertools
import math
import re
import sys
import warnings
import zipfile
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import charset_normalizer

from analysis.errors import UserError, require_file, some

MAX_MB = 200
MAX_ROWS = 4_000_000
MAX_EXCEL_UNPACKED_MB = 200
HEADER_WITHIN_ROWS = 30
BLANKS = frozenset({"", "na", "n/a", "nan", "null", "#n/a", "."})

_NUMBER = re.compile(r"[-+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)(e[-+]?[0-9]+)?", re.IGNORECASE)
_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}([.,])[0-9]{3}")


@dataclass(frozen=True)
class Sheet:
    """The rows under the header, as text. `row_numbers` are those that a spreadsheet shows.

    `header` has each column's `column_key`, and `headings` has its heading as the file spells it.
    """

    path: Path
    header: list[str]
    headings: list[str]
    rows: list[tuple[str, ...]]
    row_numbers: list[int]
    delimiter: str

    def texts(self, name: str) -> list[str]:
        if self.header.count(name) > 1:
            raise UserError(f"{self.path} has two columns called '{name}'. Remove or rename one.")
        return self.texts_at(self.header.index(name))

    def texts_at(self, position: int) -> list[str]:
        return [row[position] if position < len(row) else "" for row in self.rows]

    def heading(self, name: str) -> str:
        return self.headings[self.header.index(name)]

    def numbers(self, name: str) -> list[float]:
        """Read a column as numbers, with NaN for a blank cell. Decimal commas and a currency's sign are understood."""
        cells = [re.sub("[$€£¥₪₹]", "", text).replace("−", "-").strip() for text in self.texts(name)]
        # 1,234 may be a thousand or about one: only another cell or the file's form can tell.
        decimal_marks = {
            mark for cell in cells if not _GROUPED.fullmatch(cell) for mark in ".," if mark in cell
        }
        decimal_marks = decimal_marks or ({"."} if self.delimiter != ";" else set())
        numbers = []
        for index, cell in enumerate(cells):
            if cell.lower() in BLANKS:
                numbers.append(math.nan)
            elif not _NUMBER.fullmatch(cell) or not math.isfinite(number := float(cell.replace(",", "."))):
                raise self.fault(index, f"{name} is '{cell[:40]}'. Give a plain number, such as 1234.5.")
            elif (grouped := _GROUPED.fullmatch(cell)) and grouped[1] not in decimal_marks:
                raise self.fault(
                    index,
                    f"{name} is '{cell}', where the mark could be a decimal or a thousands separator. "
                    "Save the file with decimal points and no thousands separators, comma-separated.",
                )
            else:
                numbers.append(number)
        return numbers

    def fault(self, index: int, problem: str) -> UserError:
        return UserError(f"{self.path}, row {self.row_numbers[index]}: {problem}")

    def only(self, keep: Sequence[bool]) -> "Sheet":
        rows, numbers = (
            list(itertools.compress(self.rows, keep)),
            list(itertools.compress(self.row_numbers, keep)),
        )
        return replace(self, rows=rows, row_numbers=numbers)


def column_key(heading: str) -> str:
    """Simplify a heading's letter case, spacing and punctuation, so that 'Participant ID' becomes participant_id."""
    return re.sub(r"[\W_]+", "_", heading.casefold()).strip("_")


def read_sheet(
    path: Path,
    *,
    required: Sequence[Collection[str]],
    keep: Collection[str] | None = None,
    if_absent: str = "Add or rename it.",
) -> Sheet:
    """Read the table under the first row that has the required columns, each given as its accepted names.

    If `keep` names some columns, the others are dropped to save memory. `if_absent` is the remedy that the
    error gives for a missing column.
    """
    require_file(path, max_mb=MAX_MB)
    closest: tuple[list[Collection[str]], list[str]] = (list(required), [])
    try:
        for delimiter, read_rows in _readings(path):
            for index, row in enumerate(itertools.islice(read_rows(), HEADER_WITHIN_ROWS)):
                header = set(map(column_key, row))
                absent = [names for names in required if not set(names) & header]
                if not absent:
                    below = itertools.islice(enumerate(read_rows(), start=1), index + 1, None)
                    return _sheet(path, row, below, delimiter, keep)
                if (len(absent), -len(row)) < (len(closest[0]), -len(closest[1])):
                    closest = (absent, row)
    except csv.Error as error:
        raise UserError(f"{path} is not a readable table ({error}). Save it again as CSV or .xlsx.") from None
    wanted = " and no column ".join(" or ".join(f"'{name}'" for name in names) for names in closest[0])
    found = some([cell[:30] for cell in closest[1] if cell.isprintable()]) or "no headings"
    raise UserError(f"{path} has no column {wanted} in its header row (found: {found}). {if_absent}")


def _sheet(
    path: Path,
    headings: list[str],
    rows: Iterator[tuple[int, list[str]]],
    delimiter: str,
    keep: Collection[str] | None,
) -> Sheet:
    is_kept = [keep is None or column_key(heading) in keep for heading in headings]
    kept = [heading.strip() for heading in itertools.compress(headings, is_kept)]
    sheet = Sheet(path, list(map(column_key, kept)), kept, [], [], delimiter)
    for number, row in rows:
        if "".join(row).strip():
            # Most cells repeat others, and interning stores each text once.
            sheet.rows.append(tuple(map(sys.intern, map(str.strip, itertools.compress(row, is_kept)))))
            sheet.row_numbers.append(number)
            if delimiter and "".join(row[len(headings) :]).strip():
                raise sheet.fault(-1, f"it has more cells than the header. Look for a stray '{delimiter}'.")
    return sheet


def _readings(path: Path) -> Iterator[tuple[str, Callable[[], Iterator[list[str]]]]]:
    """Try each way to cut the file into rows: each worksheet of a workbook, or each delimiter of a text file."""
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        for rows in _worksheets(path):
            yield "", rows.__iter__
        return
    content = _as_utf8(path.read_bytes())
    if max(content.count(b"\n"), content.count(b"\r")) > MAX_ROWS:
        raise UserError(f"{path} is over the limit of {MAX_ROWS:,} rows. Split it into smaller files.")
    for delimiter in ",;\t|":

        def read_rows(delimiter: str = delimiter) -> Iterator[list[str]]:
            lines = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8", newline="")
            return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)

        yield delimiter, read_rows


def _as_utf8(content: bytes) -> bytes:
    decoded = charset_normalizer.from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1)
    return str(decoded.best() or "").encode()


def _worksheets(path: Path) -> list[list[list[str]]]:
    import openpyxl  # Slow to import, and seldom needed.

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_EXCEL_UNPACKED_MB * 1e6:
                raise UserError(
                    f"{path} unpacks to over {MAX_EXCEL_UNPACKED_MB} MB. Save the one sheet as CSV."
                )
        with (
            path.open("rb") as file,
            warnings.catch_warnings(action="ignore"),
        ):  # openpyxl warns only about styles.
            sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
            for sheet in sheets:
                sheet.reset_dimensions()  # Survey tools often declare a wrong size.
            return [
                [["" if cell is None else str(cell) for cell in row] for row in sheet.values]
                for sheet in sheets
            ]
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError):
        raise UserError(f"{path} is not a readable Excel file. Save it again as .xlsx or CSV.") from None

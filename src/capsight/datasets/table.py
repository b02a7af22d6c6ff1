"""Reading a CSV or Excel table as people save it."""

import csv
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from capsight.datasets.archives import is_archive, refuse_archives
from capsight.errors import InputError
from capsight.files import FORMULA_STARTS
from capsight.labels import plain

EXCEL_SUFFIXES = (".xlsx", ".xlsm")
SEPARATORS = ",;\t|"
HEADER_WITHIN = 50  # rows
MAX_ROWS = 1_000_000
MAX_COLUMNS = 1_000
MAX_BYTES = 256 * 2**20
MAX_FAULTS_LISTED = 200
FILE_NAME = re.compile(r"\w\)?\.[a-z][a-z0-9]{1,3}\b", re.IGNORECASE)
END = "\ufdd0"  # no character, so a cell that holds it ran on to the end of the file
UNCLOSED = 'a quote (") is not closed, and takes in the rows below. Close it, or delete it.'

Fault = tuple[int | None, str]  # a row, and what is wrong in it


class NoHeader(InputError):
    """No row of the file names the columns that were asked for."""


@dataclass(frozen=True)
class Row:
    number: int  # as a spreadsheet shows it
    cells: dict[str, str]  # by lower-case column name; every column is there
    fault: str | None = None


def read_rows(
    path: Path, required: Sequence[str], aliases: Mapping[str, Sequence[str]] | None = None
) -> list[Row]:
    """The rows below the first row that names the required columns. There is at least one.

    `aliases` gives other names that a column may go by, best first.
    """
    if is_archive(path):
        refuse_archives([path])
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than {MAX_BYTES >> 20} MB. Split the table.")
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise InputError(f"{path}: this format cannot be read. Save the table as .xlsx or CSV.")
    grids = _sheets if path.suffix.lower() in EXCEL_SUFFIXES else _splittings
    found: list[tuple[str, list[Row]]] = []
    best: list[str] = []
    for sheet, grid in grids(path):
        numbered = enumerate(grid, 1)
        for number, cells in islice(numbered, HEADER_WITHIN):
            header = _header(cells, aliases or {})
            if set(required) <= set(header):
                _check_header(path, number, header, [*required, *(aliases or ())])
                found.append((sheet, _rows(path, header, numbered)))
                break
            best = max(best, header, key=lambda names: len(set(names) & set(required)))
    if not found:
        missing = " and ".join(f"`{name}`" for name in required if name not in best)
        raise NoHeader(f"{path}: found no column named {missing}. Name it in a header row.")
    found = [(sheet, rows) for sheet, rows in found if rows]
    if not found:
        raise InputError(f"{path} has a header but no rows.")
    # A sheet of totals may repeat the header, but it names no files.
    found = [f for f in found if any(FILE_NAME.search(r.cells[required[0]]) for r in f[1])] or found
    if len(sheets := [sheet for sheet, _ in found if sheet]) > 1:
        raise InputError(
            f"{path}: the sheets {', '.join(sheets)} each hold a table. Save each as its own file."
        )
    return found[0][1]


def refuse_faults(path: Path, faults: Iterable[Fault]) -> None:
    """Stop with all of a file's faults, in the order of its rows, if it has any."""
    lines = [
        f"{path}, row {row}: {fault}" if row else f"{path}: {fault}"
        for row, fault in sorted(faults, key=lambda fault: fault[0] or 0)
    ]
    if len(lines) == 1:
        raise InputError(lines[0])
    if lines:
        rest = len(lines) - MAX_FAULTS_LISTED
        listed = [*lines[:MAX_FAULTS_LISTED], *([f"... and {rest:,} more."] if rest > 0 else [])]
        raise InputError("\n".join([f"{path} has {len(lines):,} faults:", *listed]))


def _splittings(path: Path) -> Iterator[tuple[str, Iterable[Sequence[str]]]]:
    """The file split at each separator. Only the right one shows the header."""
    for separator in SEPARATORS:
        yield "", _split(path, separator)


def _split(path: Path, separator: str) -> Iterator[Sequence[str]]:
    with path.open(newline="", encoding="utf-8-sig") as file:
        reader = csv.reader(chain(file, ["\n", END]), delimiter=separator, skipinitialspace=True)
        line = 1
        try:
            for row in reader:
                line = reader.line_num + 1
                yield [] if row == [END] else row
        except UnicodeDecodeError:
            raise InputError(f'{path} is not UTF-8 text. Save it as "CSV UTF-8".') from None
        except csv.Error as error:
            raise InputError(f"{path}, line {line}: {error}. Look for an unclosed quote.") from None


def _sheets(path: Path) -> Iterator[tuple[str, Iterable[Sequence[str]]]]:
    import openpyxl

    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            sheets = []
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # some writers state the size wrongly
                rows = islice(sheet.iter_rows(values_only=True), MAX_ROWS + HEADER_WITHIN + 1)
                grid = [["" if v is None else str(v) for v in row[:MAX_COLUMNS]] for row in rows]
                if sheet.sheet_state == "visible":
                    sheets.append((sheet.title, grid))
    except Exception as error:  # openpyxl passes on whatever zipfile and the XML parser raise
        raise InputError(
            f"{path} is not a readable Excel file ({error}). Save it again, with no password."
        ) from None
    yield from sheets


def _header(cells: Sequence[str], aliases: Mapping[str, Sequence[str]]) -> list[str]:
    names = [plain(_text(cell)) for cell in cells[:MAX_COLUMNS]]
    keys = [re.sub(r"[ _-]", "", name) for name in names]
    for column, others in aliases.items():
        for wanted in (column, *others):
            if (key := re.sub(r"[ _-]", "", wanted)) in keys:
                names = [column if k == key else name for name, k in zip(names, keys, strict=True)]
                break
    return names


def _check_header(path: Path, number: int, header: list[str], used: Sequence[str]) -> None:
    twice = sorted({name for name in used if header.count(name) > 1})
    refuse_faults(path, [(number, f"two columns are named `{n}`. Rename one.") for n in twice])


def _rows(path: Path, header: list[str], grid: Iterator[tuple[int, Sequence[str]]]) -> list[Row]:
    rows: list[Row] = []
    is_text = path.suffix.lower() not in EXCEL_SUFFIXES
    for number, raw in grid:
        whole = "".join(raw)  # One look at it spares most rows a look at each cell.
        cells = list(map(_text if "'" in whole else str.strip, raw))
        if not any(cells):
            continue
        if len(rows) == MAX_ROWS:
            raise InputError(f"{path} has more than {MAX_ROWS:,} rows. Split the table.")
        fault = None
        if is_text and not whole.isprintable() and any(map(_holds_rows, cells, range(len(cells)))):
            refuse_faults(path, [(number, UNCLOSED)])
        if is_text and any(cells[len(header) :]):
            fault = "it has more cells than the header. Put quotes around text with a separator."
        cells += [""] * (len(header) - len(cells))
        rows.append(Row(number, {n: c for n, c in zip(header, cells, strict=False) if n}, fault))
    return rows


def _holds_rows(cell: str, column: int) -> bool:
    """Whether a quote ran on to the file's end, or to a stray quote in a later row."""
    return END in cell or any(
        FILE_NAME.search(line) and max(map(line.count, SEPARATORS)) >= max(column, 1)
        for line in cell.splitlines()[1:]
    )


def _text(cell: str) -> str:
    """A cell's text, less its padding and the apostrophe that `as_text_cell` adds."""
    cell = cell.strip()
    return cell[1:] if cell[:1] == "'" and cell[1:].startswith(FORMULA_STARTS) else cell

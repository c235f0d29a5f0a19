"""Table rows as text that can be read alone: each cell follows its header."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest

MOST_COLUMNS = 2_000
MOST_CELLS = 2_000_000
OPENING_ROWS = 50
_FIGURE = re.compile(r"[-+(]?([$€£]?)\d[\d.,' ]*+(%?)\)?")
_YEAR = re.compile(r"(?:19|20)\d\d")


def row_text(headers: Sequence[str], cells: Sequence[str]) -> str:
    pairs = zip_longest(headers[: len(cells)], (" ".join(cell.split()) for cell in cells), fillvalue="")
    return "; ".join(f"{header}: {cell}" if header else cell for header, cell in pairs if cell)


def labelled_rows(
    rows: Iterable[tuple[int, list[str]]], *, header_rows: int | None = None
) -> Iterator[tuple[int, str, bool]]:
    """Each row's number, its text, and whether it is a title above the table.

    Where the format does not tell `header_rows`, the header is the first row that fills the table's width,
    unless that row holds figures as the others do.
    """
    filled = (row for row in rows if any(cell.strip() for cell in row[1]))
    opening = list(islice(filled, OPENING_ROWS))
    start = _first_full_row([cells for _, cells in opening]) if header_rows is None else 0
    for number, cells in opening[:start]:
        yield number, row_text([], list(dict.fromkeys(cells))), True
    table = opening[start:]
    if header_rows is None:
        header_rows = int(len(table) > 1 and _names_columns(table[0][1], table[1][1]))
    depth = min(header_rows, max(len(table) - 1, 0))
    columns = zip_longest(*(cells for _, cells in table[:depth]), fillvalue="")
    headers = [" ".join(" ".join(dict.fromkeys(column)).split()) for column in columns]
    for number, cells in chain(table[depth:], filled):
        yield number, row_text(headers, cells), False


def _first_full_row(rows: list[list[str]]) -> int:
    if not rows:
        return 0
    usual = sorted(sum(1 for cell in cells if cell.strip()) for cells in rows)[len(rows) // 2]
    # A title that is merged across the table repeats one text; a header may leave its corner empty.
    widths = [len({cell.strip() for cell in cells} - {""}) + (not cells[0].strip()) for cells in rows]
    full = next((position for position, width in enumerate(widths[:-1]) if width >= usual), None)
    if full is not None and not any(map(_shape, rows[full])) and any(map(_shape, rows[full + 1])):
        return full
    # The header may lack a name or two, so long as no fuller one stands between it and the figures.
    return next((position for position, width in enumerate(widths) if width >= min(usual, max(2, usual // 2 + 1))), 0)


def _names_columns(first: list[str], second: list[str]) -> bool:
    return not any(
        _shape(above) and _shape(above) == _shape(below) for above, below in zip(first, second, strict=False)
    )


def _shape(cell: str) -> str:
    """For a figure other than a year, its form without its value, such as `$9` or `9%`."""
    text = cell.strip()
    figure = None if _YEAR.fullmatch(text) else _FIGURE.fullmatch(text)
    return f"{figure[1]}9{figure[2]}" if figure else ""

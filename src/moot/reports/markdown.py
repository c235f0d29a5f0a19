"""A report as Markdown (CommonMark, with tables)."""

import textwrap
from collections.abc import Iterable

from moot.record.record import Record
from moot.reports.blocks import Block, Command, Item, Paragraph, Section, Table
from moot.reports.council import council_form
from moot.reports.escaping import bold, escaped, in_cell, in_heading
from moot.reports.outline import outline
from moot.reports.wording import one_line, sentence, title_and_rest


def render_markdown(record: Record) -> str:
    report = outline(record)
    sections = [*report.first_screen, *report.details]
    if record.protocol == "council":
        return document(draw_section(council_form(record), 2), *(draw_section(section, 3) for section in sections))
    title, whole = title_and_rest(report.title)
    return document(f"# {in_heading(title)}", escaped(whole), *(draw_section(section, 2) for section in sections))


def document(*parts: str) -> str:
    return "\n\n".join(filter(None, parts)) + "\n"


def draw_section(section: Section, level: int) -> str:
    """A section with nothing in it is drawn as nothing."""
    return f"{'#' * level} {in_heading(section.title)}\n\n{draw_blocks(section.blocks)}" if section.blocks else ""


def draw_blocks(blocks: Iterable[Block]) -> str:
    parts, after_short_item = [], False
    for block in blocks:
        drawn = _draw(block)
        parts += ["\n" if after_short_item and isinstance(block, Item) else "\n\n", drawn]
        after_short_item = isinstance(block, Item) and "\n\n" not in drawn
    return "".join(parts[1:])


def _draw(block: Block) -> str:
    match block:
        case Paragraph():
            return _labelled(block.label, block.text)
        case Item():
            return _item(block)
        case Table():
            rows = [block.header, ["---"] * len(block.header), *block.rows]
            return "\n".join(f"| {' | '.join(map(in_cell, row))} |" for row in rows)
        case Command():
            return f"```sh\n{one_line(block.text)}\n```"


def _labelled(label: str, text: str) -> str:
    return ": ".join(filter(None, (bold(label) if label.strip() else "", escaped(text))))


def _item(item: Item) -> str:
    # A member's words are set off by indentation alone: a `>` before each line would cut into them.
    words = "\n\n" + escaped(f"“{item.words}”") if item.words else ""
    flagged = [_labelled("Flagged", " ".join(map(sentence, item.flags)))] if item.flags else []
    below = [*map(escaped, item.notes), *flagged]
    return _bullet(_labelled(item.label, item.text) + words + "".join(f"\n{_bullet(note)}" for note in below))


def _bullet(text: str) -> str:
    return "- " + textwrap.indent(text, "  ").lstrip(" ")

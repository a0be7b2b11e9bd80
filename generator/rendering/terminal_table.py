"""Tables for standard output, in Markdown that reads well as plain text."""

from collections.abc import Sequence

from generator.text import one_line

_WIDEST_PADDING = 60


def markdown_table(rows: Sequence[Sequence[str]], *, padded: bool = True) -> str:
    """The rows, of which the first holds the headings. Their columns line up if it is `padded`."""
    cells = [[one_line(cell).replace("|", "\\|") for cell in row] for row in rows]
    widths = [min(max(3, *map(len, column)), _WIDEST_PADDING) if padded else 0 for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * max(3, width) for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in cells)

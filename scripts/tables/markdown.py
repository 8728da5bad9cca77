"""Markdown tables."""

from collections.abc import Iterable, Mapping

MISSING = "–"


def table(rows: Iterable[Mapping[str, object]], text_columns: int = 1) -> str:
    """Return the rows under their keys. Columns after the first `text_columns` hold numbers."""
    listed = list(rows)
    names = list(dict.fromkeys(name for row in listed for name in row))

    def line(cells: Iterable[object]) -> str:
        return "| " + " | ".join(str(cell).replace("|", r"\|") for cell in cells) + " |"

    ruler = "|" + "".join("---|" if n < text_columns else "--:|" for n in range(len(names)))
    body = (line(row.get(name, MISSING) for name in names) for row in listed)
    return "\n".join([line(names), ruler, *body])

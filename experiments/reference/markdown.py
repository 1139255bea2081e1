"""The little Markdown that the pages need."""

from collections.abc import Iterable, Sequence


def code(items: Iterable[object]) -> str:
    return ", ".join(f"`{item}`" for item in items)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Cells may hold bars and line breaks."""
    lines = (
        "| " + " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in row) + " |"
        for row in (header, ["---"] * len(header), *rows)
    )
    return "\n".join(lines)

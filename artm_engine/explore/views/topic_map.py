"""The topic map: a disc and a label for each topic, as near its point as they fit without overlapping."""

import unicodedata
from bisect import bisect
from functools import lru_cache
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Sizes are in pixels. A label's font is 12.5 high.
WIDTHS = 1200, 780, 340
CELL, GAP, LINE, LETTER = 4, 7, 15, 6.9
LETTERS_A_LINE = 19
FILL = 0.45
LONGEST_LINK = 230
NUDGES = 60


def lay_out(
    points: NDArray[np.float64], shares: NDArray[np.float64], names: list[str], width: int
) -> dict[str, Any]:
    """`marks` has, for each topic, its disc's centre and radius, and its label's width and lines."""
    n, narrow = len(names), width < 500
    largest = np.clip((150 if width > 1000 else 120) / np.sqrt(max(n, 1)), 12, 22 if narrow else 42)
    radii = np.maximum(3.5, largest * np.sqrt(shares / max(shares.max(initial=0), 1e-12)))
    labels = [wrap(name, 16 if narrow else LETTERS_A_LINE, 3 if n <= 60 else 2) for name in names]
    text_widths = np.array([LETTER * max(map(_letters, lines)) for lines in labels])
    sizes = np.stack([np.maximum(text_widths, 2 * radii), 2 * radii + [LINE * len(x) + 3 for x in labels]], 1)
    boxes = np.ceil((sizes + GAP) / CELL).astype(int)
    fill = FILL * (1.3 if narrow else 1.25 if n > 60 else 1)
    rows = max(boxes.prod(axis=1).sum() / fill / (width // CELL), min(90 * np.sqrt(n) + 60, 480) / CELL)
    rows = max(rows, boxes[:, 1].max(initial=0))
    # The long side of the cloud of points goes along the long side of the map.
    targets = points[:, ::-1] if rows * CELL > width else points
    while (
        corners := _place(targets, boxes, np.argsort(-shares, kind="stable"), (width // CELL, int(rows)))
    ) is None:
        rows *= 1.2
    x, y = (corners[:, 0] + boxes[:, 0] / 2) * CELL, corners[:, 1] * CELL + GAP / 2 + radii
    figures = np.stack([x, y, radii, text_widths], 1).round(1).tolist()
    marks = [
        {"x": x, "y": y, "r": r, "width": text_width, "lines": lines}
        for (x, y, r, text_width), lines in zip(figures, labels, strict=True)
    ]
    return {"width": width, "height": int(rows) * CELL, "marks": marks}


def links(alike: NDArray[np.float64], marks: list[dict[str, Any]]) -> list[tuple[int, int]]:
    """Each topic with its most similar, unless the line would cross much of the map."""
    found = set()
    for i, row in enumerate(alike * (1 - np.eye(len(alike)))):
        j = int(row.argmax())
        if row[j] > 0 and np.hypot(*(marks[i][key] - marks[j][key] for key in "xy")) < LONGEST_LINK:
            found.add((min(i, j), max(i, j)))
    return sorted(found)


def wrap(name: str, letters: int, most_lines: int) -> list[str]:
    """Lines of at most so many letters, broken at commas or spaces if possible, with an ellipsis if cut."""
    rest, lines = " ".join(name[:200].split()), list[str]()
    while rest and len(lines) < most_lines:
        fits = bisect(list(accumulate(map(_letters, rest[: 2 * letters]))), letters)
        if fits < len(rest):
            # A phrase stays whole if the lines that are left can still hold the rest.
            comma = rest.rfind(", ", 1, fits + 1) + 1
            spare = _letters(rest[comma + 1 :]) <= letters * (most_lines - len(lines) - 1)
            fits = next(n for n in (comma * spare, rest.rfind(" ", 1, fits + 1), fits) if n > 0)
        lines.append(rest[:fits])
        rest = rest[fits:].lstrip()
    if rest:
        lines[-1] = lines[-1].rstrip(",") + "…"
    return lines or [" "]


def _letters(text: str) -> float:
    """A text's width, in average small Latin letters."""
    return sum(map(_letter, text))


@lru_cache(maxsize=4096)
def _letter(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF":
        return 1.85
    if character in " ,.'-Ifijlrt":
        return 0.6
    if character.lower() in "mwжмфшщыю":
        return 1.8 if character.isupper() else 1.55
    return 1.3 if character.isupper() else 1.1


def _spread(corners: NDArray[np.float64], boxes: NDArray[np.int_], size: tuple[int, int]) -> Any:
    """Let overlapping boxes push each other apart, so that a crowd swells as one and keeps its shape."""
    half = (boxes.T / 2).astype(np.float32)
    centres, reach = corners.T.astype(np.float32) + half, half[:, :, None] + half[:, None]
    for _ in range(NUDGES):
        apart = (centres[:, :, None] - centres[:, None]) / reach
        distance = np.maximum(np.maximum(*np.abs(apart)), 1e-3)
        centres += 0.5 * (apart * reach * ((1.1 - distance).clip(0) / distance)).sum(axis=2)
        centres = centres.clip(half, np.array(size, np.float32)[:, None] - half)
    return (centres - half).T


def _place(
    targets: NDArray[np.float64], boxes: NDArray[np.int_], order: NDArray[np.intp], size: tuple[int, int]
) -> NDArray[np.int_] | None:
    """Each box's top left cell, at the free place nearest its target; None if one finds no place."""
    corners, targets = np.zeros_like(boxes), _spread(targets * (size - boxes), boxes, size)
    for k, i in enumerate(order):
        room = size - boxes[i]
        across, down = (
            (np.arange(n + 1, dtype=np.float32) - np.float32(t)) ** 2
            for n, t in zip(room, targets[i], strict=True)
        )
        cost = across[:, None] + down
        placed = order[:k]
        lows, highs = (corners[placed] - boxes[i] + 1).clip(0), corners[placed] + boxes[placed]
        for left, top, right, bottom in np.hstack([lows, highs]).tolist():
            cost[left:right, top:bottom] = np.inf
        corners[i] = np.unravel_index(cost.argmin(), cost.shape)
        if np.isinf(cost[tuple(corners[i])]):
            return None
    return corners

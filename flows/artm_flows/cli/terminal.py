"""Users' text on a terminal."""

import os
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

# Control characters, and those that turn the direction of the text around.
_ACTIVE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def plain(text: object) -> str:
    """The text with whatever a terminal would act on spelled out."""
    return _ACTIVE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def wide_console() -> "Console":
    """Standard output, with no markup. A pipe gets room for whole rows."""
    from rich.console import Console

    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal and "COLUMNS" not in os.environ:
        console.width = 160
    return console

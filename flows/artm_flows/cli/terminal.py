"""Users' text on a terminal."""

import re

# Control characters, and those that turn the direction of the text around.
_ACTIVE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def plain(text: object) -> str:
    """The text with whatever a terminal would act on spelled out."""
    return _ACTIVE.sub(lambda found: ascii(found[0])[1:-1], str(text))

"""Each page's text by the name of its file."""

from experiments.reference import api, commands, settings

NOTICE = "<!-- Written by `python -m experiments.reference`. Change the code's docstrings, not this file. -->"


def pages() -> dict[str, str]:
    parts = {"commands": commands.page(), "settings": settings.page(), "python": api.page()}
    return {f"reference-{name}.md": "\n\n".join([NOTICE, *part]) + "\n" for name, part in parts.items()}

"""Write the reference pages again."""

from pathlib import Path

from experiments.reference.pages import pages

for name, text in pages().items():
    (Path(__file__).parents[2] / "docs" / name).write_text(text, "utf-8", newline="\n")

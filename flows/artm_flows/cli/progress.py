"""A run's log as progress on standard error: one live line on a terminal, and sparse lines elsewhere."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

from rich.console import Console
from rich.status import Status
from rich.text import Text

from artm_flows.cli.terminal import plain

_SECONDS_BETWEEN_LINES = 5


@contextmanager
def shown() -> Iterator[None]:
    """Whatever a plug-in or a library prints meanwhile is no part of the result, so it goes there too."""
    console = Console(stderr=True, soft_wrap=True)
    logger = logging.getLogger("artm_flows")
    with console.status("") as status, redirect_stdout(sys.stderr):
        handler = _Progress(console, status)
        logger.setLevel(logging.DEBUG)
        logger.addHandler(handler)
        logger.propagate = False
        # Otherwise Prefect prints a complaint for every log line that its server misses.
        loud, logging.raiseExceptions = logging.raiseExceptions, False
        try:
            yield
        finally:
            logger.removeHandler(handler)
            logger.propagate, logging.raiseExceptions = True, loud


class _Progress(logging.Handler):
    def __init__(self, console: Console, status: Status) -> None:
        super().__init__()
        self.console, self.status = console, status
        self.scores: dict[str, float] = {}
        self.due = 0.0

    def emit(self, record: logging.LogRecord) -> None:
        if hasattr(record, "scores"):
            self.scores |= record.scores
            self._show_pass()
        elif record.levelno >= logging.INFO and not hasattr(record, "repeated"):
            self.console.print(Text(plain(record.getMessage())))
            self.status.update(" ")

    def _show_pass(self) -> None:
        if time.monotonic() < self.due:
            return
        line = f"pass {self.scores['pass']:.0f}"
        if "perplexity" in self.scores:
            line += f", perplexity {self.scores['perplexity']:,.0f}"
        live = self.console.is_terminal
        (self.status.update if live else self.console.print)(Text(line))
        self.due = time.monotonic() + (0.1 if live else _SECONDS_BETWEEN_LINES)

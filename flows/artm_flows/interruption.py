"""Ctrl-C that waits for a moment at which the fit can be saved."""

import logging
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

log = logging.getLogger(__name__)


@contextmanager
def deferred_interrupt() -> Iterator[Callable[[], None]]:
    """Yield a function that raises if Ctrl-C has been pressed. A second Ctrl-C acts at once."""
    pressed = False

    def remember(*_: object) -> None:
        nonlocal pressed
        pressed = True
        signal.signal(signal.SIGINT, signal.default_int_handler)

    def raise_if_pressed() -> None:
        if pressed:
            log.info("Stopping; the same command goes on from here")
            raise KeyboardInterrupt

    in_main = threading.current_thread() is threading.main_thread()
    if ours := in_main and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, remember)
    try:
        yield raise_if_pressed
    finally:
        if ours:
            signal.signal(signal.SIGINT, signal.default_int_handler)
    raise_if_pressed()

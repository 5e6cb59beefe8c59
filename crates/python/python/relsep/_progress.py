"""A progress bar, in a terminal or a notebook."""

import sys
import time

#: A job that is over sooner shows nothing.
_DELAY = 0.5
_PAUSE = 0.1
_WIDTH = 32


class Bar:
    """One line on standard error, which is wiped when the job ends."""

    def __init__(self) -> None:
        self._next = time.monotonic() + _DELAY
        self._length = 0

    def show(self, text: str, share: float) -> None:
        """Redraw the bar, unless that was just done or nobody watches."""
        is_watched = sys.stderr and ("ipykernel" in sys.modules or sys.stderr.isatty())
        if is_watched and time.monotonic() >= self._next:
            self._next = time.monotonic() + _PAUSE
            self._draw(f"[{'=' * round(share * _WIDTH):{_WIDTH}}] {share:4.0%}  {text}")

    def clear(self) -> None:
        """Take the bar off the screen."""
        if self._length:
            self._draw("")

    def _draw(self, line: str) -> None:
        print(f"\r{line:{self._length}}", end="" if line else "\r", file=sys.stderr, flush=True)
        self._length = len(line)

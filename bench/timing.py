"""Wall-clock timing."""

import time
from collections.abc import Callable, Iterable
from functools import partial
from statistics import median
from typing import Any


def timed(action: Callable[[], Any]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def median_ms(action: Callable[[Any], Any], items: Iterable[Any]) -> float:
    return 1000 * median(timed(partial(action, item)) for item in items)

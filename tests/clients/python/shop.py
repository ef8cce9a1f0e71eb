"""The workload that both Python clients profile. See ../README.md for what a workload does."""

import sys
import time
from collections.abc import Callable


def serve(handle: Callable[[], None]) -> None:
    for _ in sys.stdin:
        handle()


def checkout() -> None:
    cpu, wall = time.thread_time(), time.monotonic()
    checksum(until=cpu + 1)
    print(time.thread_time() - cpu, time.monotonic() - wall, flush=True)


def checksum(until: float) -> int:
    total = 0
    while time.thread_time() < until:
        for i in range(10_000):
            total = (total * 31 + i) % 65_521
    return total

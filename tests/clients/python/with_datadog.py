"""The shop, profiled by ddtrace."""

from ddtrace.profiling.profiler import Profiler
from ddtrace.trace import tracer

import shop

Profiler().start()


def handle() -> None:
    with tracer.trace("request", resource="checkout", span_type="web"):
        shop.checkout()


shop.serve(handle)

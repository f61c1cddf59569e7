"""wrk with one thread and 32 connections, and rounds of it."""

import json
import random
import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

from .processes import run
from .shorteners import BROWSER, Shortener, target_of

CONNECTIONS = 32
ROUNDS = 5
Contender = TypeVar("Contender")
Result = TypeVar("Result")


@dataclass
class Load:
    requests: int
    rate: float
    p99_ms: float


@dataclass
class Traffic:
    name: str
    links: int
    order: Literal["zipf", "even", "once"] = "zipf"
    # Each visit names another address, as a proxy would.
    is_forwarded: bool = False


ONE_LINK = Traffic("One link", 1)
ZIPF = Traffic("Zipf over 10,000 links", 10_000)
LONG_TAIL = Traffic("Evenly over 200,000 links", 200_000, "even")
# It ends after the last link.
EACH_ONCE = Traffic("A million links, each once", 1_000_000, "once")


def codes(count: int) -> list[str]:
    """Those that visits.lua asks for."""
    return [f"link-{rank}" for rank in range(1, count + 1)]


def visit(server: Shortener, traffic: Traffic, seconds: int, may_fail: bool = False) -> Load:
    arguments = [
        str(traffic.links),
        traffic.order,
        str(random.getrandbits(30)),
        "forwarded" if traffic.is_forwarded else "direct",
    ]
    return wrk(server, "visits.lua", seconds, *arguments, may_fail=may_fail)


def create(server: Shortener, seconds: int) -> Load:
    body = server.body.replace("TARGET", target_of("CODE"))
    prefix = f"n{random.getrandbits(24):x}"
    return wrk(server, "creates.lua", seconds, server.create_path, server.header, body, prefix)


def wrk(
    server: Shortener, script: str, seconds: int, *arguments: str, may_fail: bool = False
) -> Load:
    output = run(
        *f"wrk --threads 1 --connections {CONNECTIONS} --duration {seconds}s --timeout 30s".split(),
        *("--header", f"User-Agent: {BROWSER}", "--script", f"benches/wrk/{script}", server.url),
        *("--", *arguments),
    )
    result = json.loads(output.splitlines()[-1])
    if result["errors"] and not may_fail:
        raise SystemExit(f"{server.name} failed {result['errors']} requests")
    return Load(result["requests"], result["requests"] / result["seconds"], result["p99_ms"])


def interleave(
    contenders: Sequence[Contender], measure: Callable[[Contender], Result]
) -> list[list[Result]]:
    """Each contender's results. They take turns, so that a slow minute falls on all."""
    rounds = [[measure(contender) for contender in contenders] for _ in range(ROUNDS)]
    return [list(results) for results in zip(*rounds, strict=True)]


def seconds_for(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def ratio(these: Sequence[float], those: Sequence[float]) -> str:
    """The median of the rounds' ratios, and their range."""
    ratios = sorted(this / that for this, that in zip(these, those, strict=True))
    return f"{statistics.median(ratios):.2f} ({ratios[0]:.2f} to {ratios[-1]:.2f})"

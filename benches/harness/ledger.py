"""Holds a server to counting every redirect that it has sent."""

import time

from . import load
from .load import Load, Traffic
from .processes import cpu_seconds, wait_until
from .shorteners import Linnet


class Ledger:
    def __init__(self, server: Linnet) -> None:
        self.server, self.sent, self.unseen = server, 0, 0
        # For each load, the seconds from its end until all of it was counted.
        self.lags: list[float] = []

    def visit(self, traffic: Traffic, seconds: int) -> Load:
        """Returns when the server is idle again, so its counting takes nothing from the next round."""
        result = load.visit(self.server, traffic, seconds)
        self.sent += result.requests
        # wrk leaves out the requests that were in flight when it stopped.
        self.unseen += load.CONNECTIONS
        self.lags.append(wait_until(self.is_settled))
        assert self.server.clicks() <= self.sent + self.unseen, "clicks were counted twice"
        return result

    def is_settled(self) -> bool:
        before = cpu_seconds(self.server.pid)
        time.sleep(0.25)
        return cpu_seconds(self.server.pid) - before < 0.02 and self.server.clicks() >= self.sent

    def report(self) -> None:
        counted = self.server.clicks()
        assert sum(link["clicks"] for link in self.server.links()) == counted
        print(f"All {counted:,} clicks counted, at most {max(self.lags):.1f} s after a load's end")

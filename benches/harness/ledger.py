"""Holds a server to counting every redirect that it has sent, and notes what that takes."""

import time
from concurrent.futures import ThreadPoolExecutor, wait

from . import load
from .load import Load, Traffic
from .processes import cpu_seconds, megabytes, wait_until
from .shorteners import Linnet


class Ledger:
    def __init__(self, server: Linnet) -> None:
        self.server, self.sent, self.unseen = server, 0, 0
        # For each load, the seconds from its end until all of it was counted.
        self.lags: list[float] = []
        # And the server's CPU seconds for a redirect, until it was idle again.
        self.costs: list[float] = []
        # The most megabytes that it has had, apart from those that a file backs.
        self.peak = 0.0

    def visit(self, traffic: Traffic, seconds: int) -> Load:
        """Returns when the server is idle again, so its counting takes nothing from the next round."""
        with ThreadPoolExecutor() as pool:
            work = pool.submit(self.visit_and_settle, traffic, seconds)
            while not wait([work], 0.1).done:
                self.peak = max(self.peak, megabytes(self.server.pid, "RssAnon"))
            return work.result()

    def visit_and_settle(self, traffic: Traffic, seconds: int) -> Load:
        cpu_before = cpu_seconds(self.server.pid)
        result = load.visit(self.server, traffic, seconds)
        self.sent += result.requests
        # wrk leaves out the requests that were in flight when it stopped.
        self.unseen += load.CONNECTIONS
        self.lags.append(wait_until(self.is_counted))
        self.server.wait_until_idle()
        self.costs.append((cpu_seconds(self.server.pid) - cpu_before) / result.requests)
        assert self.server.clicks() <= self.sent + self.unseen, "clicks were counted twice"
        return result

    def is_counted(self) -> bool:
        time.sleep(0.2)
        return self.server.clicks() >= self.sent

    def report(self) -> None:
        counted = self.server.clicks()
        assert sum(link["clicks"] for link in self.server.links()) == counted
        print(f"All {counted:,} clicks counted, at most {max(self.lags):.1f} s after a load's end")

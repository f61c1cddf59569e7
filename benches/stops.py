"""What a stop takes, and what `kill -9` loses."""

import os
import signal
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

from harness import load
from harness.load import LONG_TAIL, ONE_LINK, Traffic, codes
from harness.shorteners import linnet

LOAD_SECONDS = 10


def stop_and_kill() -> None:
    with tempfile.TemporaryDirectory() as data:
        with linnet(data=data) as server:
            server.create(codes(LONG_TAIL.links))
            sent = load.visit(server, LONG_TAIL, 15).requests
            began = time.monotonic()
        seconds = time.monotonic() - began
        assert counted_at_next_start(data) >= sent, "a clean stop lost clicks"
        print(f"A stop right after the long tail takes {seconds:.1f} s, and loses no click")

        for traffic in [ONE_LINK, LONG_TAIL]:
            lost = max(seconds_lost_to_kill(data, traffic) for _ in range(load.ROUNDS))
            print(f"{traffic.name}: kill -9 loses at most {lost:.3f} s of clicks")


def seconds_lost_to_kill(data: str, traffic: Traffic) -> float:
    with linnet(data=data) as server, ThreadPoolExecutor() as pool:
        before = server.clicks()
        visits = pool.submit(load.visit, server, traffic, LOAD_SECONDS + 1, may_fail=True)
        time.sleep(LOAD_SECONDS)
        os.kill(server.pid, signal.SIGKILL)
        sent = visits.result().requests
    return max(0, sent - (counted_at_next_start(data) - before)) / (sent / LOAD_SECONDS)


def counted_at_next_start(data: str) -> int:
    with linnet(data=data) as server:
        server.wait_until_idle()
        return server.clicks()

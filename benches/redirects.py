"""`linnet serve` answering visitors."""

import contextlib
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from harness import load
from harness.ledger import Ledger
from harness.load import (
    EACH_ONCE,
    LONG_TAIL,
    ONE_LINK,
    ZIPF,
    Load,
    Traffic,
    codes,
    interleave,
    ratio,
)
from harness.processes import ROOT, megabytes, wait_until
from harness.shorteners import Linnet, Shortener, linnet, nginx

STORED = LONG_TAIL.links
ROUND_SECONDS, LONGEST_SECONDS = 15, 200
EDITS_A_SECOND = 5


def rates(results: list[Load]) -> list[float]:
    return [result.rate for result in results]


def against_nginx(peer: Shortener | None, before: Path | None) -> None:
    with nginx() as ceiling, linnet() as ours, contextlib.ExitStack() as running:
        builds = [
            ours,
            *([running.enter_context(linnet("before", binary=before))] if before else []),
        ]
        contenders = [ceiling, *builds, *filter(None, [peer])]
        ledgers = {server.name: Ledger(server) for server in builds}
        for server in contenders[1:]:
            server.create(codes(STORED))
        ours.wait_until_idle()

        def compare(traffic: Traffic) -> None:
            def measure(server: Shortener) -> Load:
                if server.name in ledgers:
                    return ledgers[server.name].visit(traffic, ROUND_SECONDS)
                return load.visit(server, traffic, 5)

            results = interleave(contenders, measure)
            print(traffic.name)
            for server, own in zip(contenders, results, strict=True):
                share, p99 = ratio(rates(own), rates(results[0])), median(r.p99_ms for r in own)
                print(
                    f"  {server.name:6} {median(rates(own)):7,.0f}/s  {share} of nginx  p99 {p99:.1f} ms"
                )
            costs = [ledger.costs[-load.ROUNDS :] for ledger in ledgers.values()]
            for (name, ledger), own_costs in zip(ledgers.items(), costs, strict=True):
                print(
                    f"  {name:6} counted within {max(ledger.lags[-load.ROUNDS :]):.1f} s,",
                    f"{median(own_costs) * 1e6:.1f} µs of CPU, peak so far {ledger.peak:.0f} MB",
                )
            if before:
                print(f"  CPU for a redirect, of the earlier build's: {ratio(costs[0], costs[1])}")

        for traffic in [ONE_LINK, ZIPF, LONG_TAIL]:
            compare(traffic)
        ledgers[ours.name].report()


def each_once(before: Path | None) -> None:
    """In one round. The server is started anew, so that its peak is that of the visits."""
    speeds = []
    for binary in [None, *filter(None, [before])]:
        with tempfile.TemporaryDirectory() as data:
            with linnet(data=data, binary=binary) as server:
                server.create(codes(EACH_ONCE.links))
                server.wait_until_idle()
            with nginx() as ceiling, linnet(data=data, binary=binary) as server:
                ledger, bare = Ledger(server), load.visit(ceiling, LONG_TAIL, 5)
                server.wait_until_idle()
                result = ledger.visit(EACH_ONCE, LONGEST_SECONDS)
            assert result.requests / result.rate < LONGEST_SECONDS - 1, "wrk did not stop"
            counted = result.requests / (result.requests / result.rate + ledger.lags[0])
            speeds.append((result.rate, counted))
            print(
                f"{binary or 'linnet'}: {result.rate:,.0f} a second, {result.rate / bare.rate:.2f} of nginx,",
                f"p99 {result.p99_ms:.1f} ms, counted within {ledger.lags[0]:.1f} s,",
                f"{ledger.costs[0] * 1e6:.0f} µs of CPU, peak {ledger.peak:.0f} MB",
            )
    if before:
        serving, counting = (now / then for now, then in zip(*speeds, strict=True))
        print(f"That is {serving:.2f} times the earlier build's, and {counting:.2f} until counted")


def with_countries() -> None:
    file = ROOT / "tests/server/node_modules/@ip-location-db/geo-whois-asn-country-mmdb"
    proxied = ["--trusted-proxies", "127.0.0.1"]
    placing = [*proxied, "--geoip", str(file / "geo-whois-asn-country.mmdb")]
    traffic = Traffic(f"{ZIPF.name}, from 100,000 addresses", ZIPF.links, is_forwarded=True)
    with linnet(more=proxied) as plain, linnet(more=placing) as placed:
        ledgers = [Ledger(plain), Ledger(placed)]
        for ledger in ledgers:
            ledger.server.create(codes(traffic.links))
        without, with_file = interleave(ledgers, lambda ledger: ledger.visit(traffic, 10).rate)
        assert len(placed.api("GET", "/v1/stats")["countries"]) > 20
        print(f"{traffic.name}, with --geoip against without: {ratio(with_file, without)}")


def during_edits() -> None:
    with linnet() as server, ThreadPoolExecutor() as pool:
        server.create(codes(STORED))
        ledger = Ledger(server)

        def measure(is_edited: bool) -> float:
            over = threading.Event()
            editor = pool.submit(edit_until, server, over) if is_edited else None
            rate = ledger.visit(ZIPF, 10).rate
            over.set()
            assert not editor or editor.result() > 9 * EDITS_A_SECOND, "the edits fell behind"
            return rate

        calm, edited = interleave([False, True], measure)
        print(f"{ZIPF.name}, while another link is edited, against calm: {ratio(edited, calm)}")


def edit_until(server: Linnet, over: threading.Event) -> int:
    edits, began = 0, time.monotonic()
    while not over.wait(max(0, began + edits / EDITS_A_SECOND - time.monotonic())):
        server.api("PATCH", f"/v1/links/link-{STORED}", {"title": f"Edit {time.time()}"})
        edits += 1
    return edits


def memory() -> None:
    with nginx() as ceiling, linnet() as server, ThreadPoolExecutor() as pool:
        server.create(codes(STORED))
        ledger, lags = Ledger(server), []
        for ledger.sent in range(1, 11):
            server.send("GET", "/link-1")
            lags.append(wait_until(lambda: server.clicks() == ledger.sent))
        print(f"On a quiet server, a click shows within {max(lags):.1f} s")

        ceiling_rates = [load.visit(ceiling, ZIPF, 5).rate]
        visits = pool.submit(ledger.visit, ZIPF, 300)
        for minute in range(1, 6):
            samples = []
            for _ in range(60):
                time.sleep(1)
                samples.append(megabytes(server.pid))
            print(f"Minute {minute}: {median(samples):.0f} MB resident, at most {max(samples):.0f}")
        result, peak = visits.result(), megabytes(server.pid, "VmHWM")
        ceiling_rates.append(load.visit(ceiling, ZIPF, 5).rate)
        print(f"Peak {peak:.0f} MB; {result.rate:,.0f} a second, p99 {result.p99_ms:.1f} ms")
        print(f"That is {result.rate / median(ceiling_rates):.2f} of nginx just before and after")
        ledger.report()


def million() -> None:
    with linnet() as small, linnet() as large:
        for server, stored in [(small, 100_000), (large, 1_000_000)]:
            # The visited links are strewn among the rest.
            others = [
                f"link-{rank}-{copy}"
                for rank in range(1, ZIPF.links + 1)
                for copy in range(1, stored // ZIPF.links)
            ]
            server.create(sorted(codes(ZIPF.links) + others))
        ledgers = [Ledger(small), Ledger(large)]
        few, many = interleave(ledgers, lambda ledger: ledger.visit(ZIPF, 10).rate)
        print(f"{ZIPF.name}, 1,000,000 stored against 100,000: {ratio(many, few)}")


def denylist() -> None:
    with linnet() as short, linnet() as long:
        for server, size in [(short, 1), (long, 100_000)]:
            server.create(codes(1))
            for first in range(0, size, 5000):
                hosts = [f"bad{number}.example" for number in range(first, min(size, first + 5000))]
                server.api("POST", "/v1/denylist", {"hosts": hosts})
        one, many = interleave(
            [Ledger(short), Ledger(long)], lambda ledger: ledger.visit(ONE_LINK, 3).rate
        )
        print(f"Redirects with 100,000 denied hosts against one: {ratio(many, one)}")

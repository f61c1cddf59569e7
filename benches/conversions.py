"""Reports with a million conversions, against the same reports with none."""

import tempfile
from statistics import median

from filters import DAYS, LINKS, count, make_links
from harness.load import interleave, ratio, seconds_for, wrk
from harness.shorteners import Linnet, linnet
from reports import day

CONVERSIONS, CLICKS, REPEATS = 1_000_000, 200_000, 20
REPORTS = {
    "The workspace": "/v1/stats",
    "A tag": "/v1/stats?tag=tag0",
    "A link": "/v1/links/link0/stats",
}


def a_million() -> None:
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as other:
        for data in (one, other):
            with linnet(data=data) as server:
                links = make_links(server)
            count(data, f"from={day(DAYS + 1)}&to={day(2)}", links, CLICKS)
        with linnet(data=one) as converted, linnet(data=other) as plain:
            convert(converted)
            for server in (converted, plain):
                server.wait_until_idle()
            for name, path in REPORTS.items():
                compare(name, path, [converted, plain])


def convert(server: Linnet) -> None:
    counted, rates = 0, list[float]()
    while counted < CONVERSIONS:
        load = wrk(server, "conversions.lua", 10, server.header, str(counted), str(LINKS))
        rates.append(load.rate)
        counted = sum(line["count"] for line in server.api("GET", "/v1/stats")["conversions"])
    print(f"{counted:,} conversions on {LINKS:,} links, at {median(rates):,.0f} a second")


def compare(name: str, path: str, servers: list[Linnet]) -> None:
    def seconds(server: Linnet) -> float:
        return median(seconds_for(lambda: server.api("GET", path)) for _ in range(REPEATS))

    converted, plain = interleave(servers, seconds)
    print(f"{name}: {1000 * median(converted):.1f} ms, {ratio(converted, plain)} of that with none")

"""Reports over ten million clicks in 30 days, beside DuckDB on the same files."""

import contextlib
import json
import re
import sqlite3
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

from functions import shipped
from harness.click_log import write_clicks
from harness.load import interleave, ratio, seconds_for
from harness.processes import ROOT, run, wait_until
from harness.runtime_api import api_event, function
from harness.shorteners import Linnet, emulator, linnet
from harness.slow_aws import slow_aws
from reports import DAY_SECONDS, DELAY_SECONDS, day

CLICKS, DAYS, LINKS = 10_000_000, 30, 5_000
FILTERS = {
    "country=DE&device=mobile": "country = 'DE' AND device = 'mobile'",
    "via=link": "via = 'link'",
}
PANELS = "country referrer device browser system via utm_source utm_medium utm_campaign domain tag_set link_id"


def ten_million_clicks(before: Path | None) -> None:
    days = f"from={day(DAYS + 1)}&to={day(2)}"
    with tempfile.TemporaryDirectory() as data:
        with linnet(data=data) as server:
            links = make_links(server)
        count(data, days, links, CLICKS)
        packs = list(Path(data).glob("clicks/**/*.parquet"))
        print(
            f"{len(packs)} files, {sum(each.stat().st_size for each in packs) / CLICKS:.0f} bytes a click"
        )
        on_one_machine(data, days)
        on_aws(data, days)
    if before:
        unfiltered(days, before)


def make_links(server: Linnet) -> list[Any]:
    """The busiest is first."""
    links = [
        {"url": "example.com", "alias": f"link{n}", "tags": [f"tag{n % 15}"]} for n in range(LINKS)
    ]
    batches = (links[start : start + 1000] for start in range(0, LINKS, 1000))
    replies = [server.api("POST", "/v1/batch", {"links": batch}) for batch in batches]
    return [result["link"] for reply in replies for result in reply["results"]]


def count(data: str, days: str, links: list[Any], clicks: int, before: Path | None = None) -> None:
    midnight = (int(time.time()) // DAY_SECONDS - DAYS - 1) * DAY_SECONDS
    write_clicks(Path(data, "click-log"), links, clicks, midnight, DAYS, has_campaigns=not before)
    with linnet(data=data, binary=before) as server:
        wait_until(lambda: len(list(Path(data, "click-log").iterdir())) < 2, 3600)
        wait_until(lambda: not any(Path(data).glob("clicks/*/[0-9]*/*")), 3600)
        report = server.api("GET", f"/v1/stats?{days}")
        assert report["clicks"] + report["bots"] == clicks


def on_one_machine(data: str, days: str) -> None:
    with linnet(data=data) as server:
        server.wait_until_idle()
        for query, condition in FILTERS.items():
            compare(server, data, f"{days}&{query}", condition)
        peak = re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{server.pid}/status").read_text())[0]
        print(f"The server's peak memory: {int(peak) / 1000:.0f} MB")


def compare(server: Linnet, data: str, query: str, condition: str) -> None:
    sets = ", ".join(f"({column})" for column in PANELS.split())
    sql = (
        "SELECT count(*) FILTER (NOT bot) AS clicks, count(*), approx_count_distinct(visitor) FILTER (NOT bot)"
        f" FROM '{data}/clicks/*/*/*.parquet' WHERE workspace = 'default' AND {condition}"
        f" GROUP BY GROUPING SETS ((), (day), {sets}) ORDER BY clicks DESC LIMIT 1"
    )

    def duckdb() -> float:
        """By its own timer, which leaves out its start."""
        command = [
            str(ROOT / ".tools/bin/duckdb"),
            "-csv",
            "-noheader",
            "-cmd",
            ".timer on",
            "-c",
            sql,
        ]
        output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        assert int(output.split(",")[0]) == server.api("GET", f"/v1/stats?{query}")["clicks"]
        return float(re.findall(r"real ([\d.]+)", output)[0])

    def timed(path: str) -> Callable[[], float]:
        return lambda: seconds_for(lambda: server.api("GET", f"{path}?{query}"))

    contenders = [timed("/v1/stats"), duckdb, timed("/v1/links/link100/stats")]
    ours, theirs, one_link = interleave(contenders, lambda measure: measure())
    print(
        f"{condition}: {median(ours):.2f} s, {ratio(ours, theirs)} of DuckDB's time;",
        f"one link takes {ratio(one_link, ours)} of that",
    )


def unfiltered(days: str, before: Path) -> None:
    """The earlier build counts the clicks, and both read its summaries. A fifth of the clicks fill those as well."""
    with tempfile.TemporaryDirectory() as data, tempfile.TemporaryDirectory() as copy:
        with linnet(data=copy, binary=before) as earlier:
            links = make_links(earlier)
        count(copy, days, links, CLICKS // 5, before)
        run("cp", "-r", *(each for each in Path(copy).iterdir() if each.name != "clicks"), data)
        with linnet(data=data) as ours, linnet("before", copy, binary=before) as earlier:
            ours.wait_until_idle()
            times = interleave(
                [ours, earlier],
                lambda server: seconds_for(
                    lambda: [server.api("GET", f"/v1/stats?{days}") for _ in range(10)]
                ),
            )
            print(
                f"Unfiltered: {median(times[0]) * 100:.0f} ms, {ratio(*times)} of the earlier build's time"
            )


def copy_what_is_read(data: str, copy: str) -> None:
    """The emulator would take long to load the summaries of all links. A report reads those of its top links."""
    run("cp", "-r", *(each for each in Path(data).iterdir() if each.name != "clicks"), copy)
    with linnet(data=copy) as server:
        busiest = server.api("GET", "/v1/links?sort=clicks&limit=20")["links"]
    with (
        contextlib.closing(sqlite3.connect(Path(copy, "summaries.sqlite"))) as summaries,
        summaries,
    ):
        kept = json.dumps([f"link#{link['id']}" for link in busiest])
        others = "pk LIKE 'link#%' AND pk NOT IN (SELECT value FROM json_each(?))"
        summaries.execute(f"DELETE FROM items WHERE {others}", [kept])


def on_aws(data: str, days: str) -> None:
    with contextlib.ExitStack() as running:
        tables = running.enter_context(tempfile.TemporaryDirectory())
        copy_what_is_read(data, tables)
        aws = running.enter_context(slow_aws(running.enter_context(emulator(tables)).aws))
        for pack in Path(data).glob("clicks/**/*.parquet"):
            name = str(pack.relative_to(data))
            aws.bucket.files[name] = pack.read_bytes()
            aws.bucket.versions[name] = aws.bucket.version_of(name)
        aws.delay_seconds = DELAY_SECONDS
        manage = running.enter_context(
            function(aws.url, shipped("linnet-manage"), LINNET_ARCHIVE="s3://archive")
        )

        def report(query: str) -> Any:
            reply = manage.invoke(api_event(f"/v1/stats?{days}&{query}"))
            assert reply["statusCode"] == 200 and json.loads(reply["body"])["clicks"], reply

        times = interleave(list(FILTERS), lambda query: seconds_for(lambda: report(query)))
        for query, seconds in zip(FILTERS, times, strict=True):
            print(f"On AWS, {query}: {median(seconds):.2f} s")

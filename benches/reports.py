"""Reports and exports at a great age and size. `manage` answers, with 30 ms added to its every call to AWS."""

import contextlib
import json
import math
import random
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from statistics import median
from typing import Any

from functions import shipped
from harness.load import interleave, ratio, seconds_for
from harness.processes import ROOT, run
from harness.runtime_api import Function, api_event, clicks_event, function
from harness.shorteners import emulator
from harness.slow_aws import SlowAws, ask_dynamodb, slow_aws

DELAY_SECONDS, DAY_SECONDS, BLOCK_BYTES = 0.03, 86_400, 4096
SHARDS, CLICKS_IN_A_SHARD = 300, 2000
QUIET_DAYS, QUIET_CLICKS = 90, 500


@dataclass
class Stack:
    """It has the link `menu`, made long ago."""

    emulator: str
    aws: SlowAws
    manage: Function
    aggregate: Function
    upkeep: Function

    def table(self, operation: str, table: str, **request: object) -> Any:
        return ask_dynamodb(self.emulator, operation, TableName=f"linnet-{table}", **request)

    def api(self, path: str, body: object = None) -> Any:
        self.aws.delay_seconds = DELAY_SECONDS
        reply = self.manage.invoke(api_event(path, body))
        self.aws.delay_seconds = 0
        assert reply["statusCode"] == 200, reply
        return json.loads(reply["body"])

    def count(
        self,
        days_ago: int,
        clicks: int,
        rng: random.Random,
        shard: int = 0,
        regulars: Sequence[str] = (),
    ) -> None:
        start = (time.time() // DAY_SECONDS - days_ago) * DAY_SECONDS
        span = (start, start + DAY_SECONDS - 1)
        self.aggregate.invoke(clicks_event(["menu"] * clicks, rng, shard, span, regulars))


@contextlib.contextmanager
def stack() -> Iterator[Stack]:
    """Only `manage` is timed, so debug builds of the others will do."""
    run("cargo", "build", "--quiet", "--locked")
    built = ROOT / "target/debug"
    binaries = [shipped("linnet-manage"), built / "linnet-aggregate", built / "linnet-upkeep"]
    with contextlib.ExitStack() as running:
        server = running.enter_context(emulator())
        aws = running.enter_context(slow_aws(server.aws))
        started = (function(aws.url, binary, LINNET_ARCHIVE="s3://archive") for binary in binaries)
        found = Stack(server.aws, aws, *map(running.enter_context, started))
        server.create(["menu"])
        key = {"pk": {"S": "link#@#menu"}, "sk": {"S": "link"}}
        link = found.table("GetItem", "links", Key=key)["Item"]
        found.table("PutItem", "links", Item=link | {"stored_at": {"N": "0"}})
        yield found


def day(days_ago: int) -> date:
    return datetime.now(UTC).date() - timedelta(days_ago)


def year_on_300_shards() -> None:
    """Today and one closed day are really counted. Once that is merged, it is copied to the year's other days."""
    with stack() as ours:
        rng, in_a_day = random.Random(1), SHARDS * CLICKS_IN_A_SHARD

        def report(first: int, last: int) -> None:
            reply = ours.api(f"/v1/links/menu/stats?from={day(first)}&to={day(last)}")
            assert reply["clicks"] == (first - last + 1) * in_a_day

        for shard in range(SHARDS):
            for days_ago in [2, 0]:
                ours.count(days_ago, CLICKS_IN_A_SHARD, rng, shard)
        ours.aws.bucket.files.clear()
        ours.upkeep.invoke(b"{}")
        partition = {"S": f"link#{ours.api('/v1/links/menu/info')['id']}"}
        key = {"pk": partition, "sk": {"S": f"day#{day(2)}#merged"}}
        merged = ours.table("GetItem", "summaries", Key=key)["Item"]
        for days_ago in range(1, 365):
            copy = merged | {"sk": {"S": f"day#{day(days_ago)}#merged"}}
            ours.table("PutItem", "summaries", Item=copy)

        year, today = interleave([364, 0], lambda first: seconds_for(lambda: report(first, 0)))
        print(f"A year: {median(year):.2f} s, {ratio(year, today)} of today's 300 shards alone")


def quiet_archive() -> None:
    with stack() as ours:
        rng, clicks = random.Random(1), QUIET_DAYS * QUIET_CLICKS
        # Each of them clicks every day, so erasing one rewrites every pack.
        regulars = ["203.0.113.1", "203.0.113.2"]
        for days_ago in reversed(range(QUIET_DAYS)):
            ours.count(days_ago, QUIET_CLICKS, rng, regulars=regulars)
        files = ours.aws.bucket.files

        def left() -> int:
            return clicks - QUIET_DAYS * (2 - len(regulars))

        def export() -> None:
            path = f"/v1/clicks?from={day(QUIET_DAYS - 1)}"
            pages = every_page(lambda cursor: ours.api(f"{path}&cursor={cursor or ''}"))
            assert len({click["id"] for page in pages for click in page["clicks"]}) == left()

        def erase() -> None:
            address = regulars.pop()
            pages = every_page(lambda at: ours.api("/v1/erasures", {"ip": address, "cursor": at}))
            assert sum(page["erased"] for page in pages) == QUIET_DAYS

        def measure(name: str) -> tuple[float, float]:
            folders = {key.rsplit("/", up)[0] for key in files for up in [1, 2]}
            blocks = len(folders) + sum(
                math.ceil(len(each) / BLOCK_BYTES) for each in files.values()
            )
            exporting, erasing = seconds_for(export), seconds_for(erase)
            print(
                f"{name}: {len(files):,} files, {blocks * BLOCK_BYTES / clicks:,.0f} bytes a click",
                f"on disk; export {exporting:.1f} s, erasure {erasing:.1f} s",
            )
            return exporting, erasing

        loose = measure("Loose")
        ours.upkeep.invoke(b"{}")
        packed = measure("Packed")
        print(f"Packed over loose: {packed[0] / loose[0]:.2f} and {packed[1] / loose[1]:.2f}")


def every_page(ask: Callable[[str | None], Any]) -> list[Any]:
    pages = [ask(None)]
    while pages[-1]["next_cursor"]:
        pages.append(ask(pages[-1]["next_cursor"]))
    return pages

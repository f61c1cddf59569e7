"""The capacity that the embedded DynamoDB reports for the real functions' calls."""

import gzip
import json
import random
import time
from dataclasses import dataclass

from harness.load import codes
from harness.meter import Units, meter
from harness.processes import ROOT, run
from harness.real_links import RealLinks
from harness.runtime_api import api_event, clicks_event, function, visit_event
from harness.shorteners import bare_aws, target_of
from harness.slow_aws import slow_aws

from .indexing import Indexer, Making, make_links

FILES, RUNS = 50, 10


@dataclass
class Usage:
    miss: Units
    # The summaries that a batch updates whatever its links, once they have grown to their ceiling.
    viral_batch: Units
    workspace_batch: Units
    # For a click on a link that no other in its batch has.
    lone_click: Units
    # What the index takes for a run that finds clicks, and then for each link that has had some.
    indexing_clicks: Units
    indexing_a_click: Units
    imported_link: Making
    lone_link: Making
    # For a log file, apart from its clicks.
    log_file: Units
    # Scheduled runs that find nothing to do.
    idle_counting: Units
    idle_upkeep: Units
    idle_deliver: Units
    idle_indexer: Units
    idle_listings: float


def measure(links: RealLinks) -> Usage:
    """Units do not depend on the optimiser, so debug builds will do."""
    run("cargo", "build", "--quiet", "--locked")
    built, rng, tail = ROOT / "target/debug", random.Random(1), codes(200)
    with (
        bare_aws() as emulator,
        meter(emulator) as used,
        slow_aws(used.url) as aws,
        function(aws.url, built / "linnet-create") as create,
        function(aws.url, built / "linnet-indexer") as indexing,
    ):
        indexer = Indexer(emulator, indexing)
        clicked = [{"alias": code, "url": target_of(code)} for code in ["viral", *tail]]
        create.invoke(api_event("/v1/batch", {"links": clicked}))
        indexer.take_stream()
        used.take()
        imported, alone = make_links(links, create, indexer, used)
        with function(aws.url, built / "linnet-redirect") as redirect:
            for code in tail:
                redirect.invoke(visit_event(code))
            miss = used.take() / len(tail)

        with (
            function(aws.url, built / "linnet-aggregate", LINNET_LOG_BUCKET="archive") as aggregate,
            function(aws.url, built / "linnet-upkeep", LINNET_ARCHIVE="s3://archive") as upkeep,
            function(aws.url, built / "linnet-deliver") as deliver,
        ):

            def count(clicked: list[str]) -> Units:
                aggregate.invoke(clicks_event(clicked, rng))
                return used.take()

            def index(clicked: list[str]) -> Units:
                count(clicked)
                indexer.run_schedule()
                return used.take()

            count(["viral"] * 10_000)
            viral = count(["viral"] * 10_000)
            index(tail)
            few, many = count(tail[:50]), count(tail)
            index(tail)
            one_indexed = sum((index(["viral"]) for _ in range(RUNS)), Units()) / RUNS
            all_indexed = sum((index(tail) for _ in range(RUNS)), Units()) / RUNS

            for number in range(FILES):
                aws.bucket.files[f"AWSLogs/{number}.gz"] = log_file(number)
            aggregate.invoke(b"{}")
            files = used.take()
            upkeep.invoke(b"{}")
            used.take()
            idle, aws.bucket.listings = [], 0
            for scheduled in [aggregate, upkeep, deliver, indexing]:
                scheduled.invoke(b"{}")
                idle.append(used.take())
    lone = (many - few) / (len(tail) - 50)
    counting, upkeeping, delivering, idle_indexer = idle
    return Usage(
        miss=miss,
        viral_batch=viral,
        workspace_batch=few - lone * 50,
        lone_click=lone,
        indexing_clicks=one_indexed - idle_indexer,
        indexing_a_click=(all_indexed - one_indexed) / (len(tail) - 1),
        imported_link=imported,
        lone_link=alone,
        log_file=files / FILES,
        idle_counting=counting,
        idle_upkeep=upkeeping,
        idle_deliver=delivering,
        idle_indexer=idle_indexer,
        idle_listings=aws.bucket.listings / 2,
    )


def log_file(number: int) -> bytes:
    """It has one request, which is no click."""
    line = {"timestamp(ms)": str(int(time.time() * 1000) + number), "sc-status": "200"}
    return gzip.compress(json.dumps(line).encode())

"""A month's use of each billed item."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from harness.meter import Units

from .resources import billed_by_the_month
from .usage import Usage

MONTH_SECONDS, GB = 30 * 86_400, 1e9
# From the template.
CDN_SECONDS, SCHEDULE_SECONDS, ARCHIVE_MONTHS = 15, 300, 3
REDIRECT_GB, UPKEEP_GB, AGGREGATE_GB, DELIVER_GB, DELIVER_SECONDS = 0.5, 0.5, 1, 0.25, 60
INDEXER_GB, INDEXER_SECONDS = 1, 60
# Each run of the aggregator reads the hashing secret.
SECRET_READ = {"DynamoDB read units": 1.0}

# Assumed.
EDGE_CACHES, PEAK_OVER_MEAN, LOG_FILES_A_RUN, API_COLD_STARTS = 50, 2, 10, 1000
MISS_SECONDS, PUT_SECONDS, SECONDS_A_RUN, SECONDS_A_LINK = 0.01, 0.01, 0.2, 0.001
# Lambda's own three lines for a call, and the access log's one.
CALL_LOG_BYTES, ACCESS_LOG_BYTES = 400, 200
REPLY_BYTES, ARCHIVED_BYTES = 700, 60
# A head with one click, and the 100 bytes that DynamoDB adds to each item.
HEAD_BYTES = 270


@dataclass
class Traffic:
    """Viral is one link all month. In the long tail no cache is ever hit, and no batch has a link twice."""

    redirects: int
    is_viral: bool = True

    def windows_hit(self, places: int, seconds: int) -> float:
        windows = places * MONTH_SECONDS / seconds
        return windows * -math.expm1(-self.redirects / windows)


class Amounts(defaultdict[str, float]):
    def __init__(self) -> None:
        super().__init__(float)

    def add(self, times: float, *parts: Mapping[str, float]) -> None:
        for part in parts:
            for item, amount in part.items():
                self[item] += times * amount


@dataclass
class Month:
    serving: Amounts = field(default_factory=Amounts)
    counting: Amounts = field(default_factory=Amounts)

    def total(self) -> Amounts:
        both = Amounts()
        both.add(1, self.serving, self.counting)
        return both


def month(usage: Usage, source: str, traffic: Traffic, batch_seconds: int = 5) -> Month:
    used, redirects, runs = Month(), traffic.redirects, MONTH_SECONDS / SCHEDULE_SECONDS
    serving, counting, listings = (
        used.serving,
        used.counting,
        {"S3 puts and listings": usage.idle_listings},
    )
    serving.add(1, billed_by_the_month(source), {"Secrets Manager calls": API_COLD_STARTS})
    serving.add(runs, call(SECONDS_A_RUN * UPKEEP_GB), units(usage.idle_upkeep), listings)
    serving.add(
        MONTH_SECONDS / DELIVER_SECONDS, call(SECONDS_A_RUN * DELIVER_GB), units(usage.idle_deliver)
    )

    serving.add(
        MONTH_SECONDS / INDEXER_SECONDS, call(SECONDS_A_RUN * INDEXER_GB), units(usage.idle_indexer)
    )

    is_cached = traffic.is_viral and source != "origin"
    misses = traffic.windows_hit(EDGE_CACHES, CDN_SECONDS) if is_cached else redirects
    serving.add(
        redirects,
        {"CloudFront requests": 1, "CloudFront GB": REPLY_BYTES / GB, "edge function runs": 1},
    )
    serving.add(misses, {"API Gateway requests": 1}, logged(ACCESS_LOG_BYTES))
    serving.add(misses, call(MISS_SECONDS * REDIRECT_GB), units(usage.miss))

    if source == "logs":
        batches = traffic.windows_hit(1, SCHEDULE_SECONDS)
        counting.add(1, {"custom metrics": 1})
        counting.add(runs, call(SECONDS_A_RUN * AGGREGATE_GB), units(usage.idle_counting), listings)
        counting.add(runs, SECRET_READ)
        counting.add(batches, listings)
        files = traffic.windows_hit(LOG_FILES_A_RUN, SCHEDULE_SECONDS)
        counting.add(files, {"S3 puts and listings": 1, "S3 gets": 1}, units(usage.log_file))
    else:
        shards = max(1, math.ceil(PEAK_OVER_MEAN * redirects / MONTH_SECONDS / 1000))
        batches = traffic.windows_hit(shards, batch_seconds)
        counting.add(1, {"Kinesis shards": shards, "Kinesis puts": redirects})
        counting.add(batches, call(SECONDS_A_RUN * AGGREGATE_GB), SECRET_READ)
    # A batch's file in the archive is written, and later read for packing.
    counting.add(batches, {"S3 puts and listings": 1, "S3 gets": 1})
    counting.add(batches, units(usage.viral_batch if traffic.is_viral else usage.workspace_batch))

    counting.add(
        min(batches, traffic.windows_hit(1, INDEXER_SECONDS)), units(usage.indexing_clicks)
    )

    by_source: dict[str, dict[str, float]] = {
        "edge": {"edge function runs": 1, "real-time log lines": 1},
        "logs": {"edge function runs": 1},
        "origin": {"Lambda GB-seconds": PUT_SECONDS * REDIRECT_GB},
    }
    counting.add(redirects, by_source[source], {"S3 GB": ARCHIVE_MONTHS * ARCHIVED_BYTES / GB})
    if not traffic.is_viral:
        counting.add(
            redirects, units(usage.lone_click), {"Lambda GB-seconds": SECONDS_A_LINK * AGGREGATE_GB}
        )
        counting.add(redirects, units(usage.indexing_a_click))
        # The month's own summaries. Earlier months' add to this.
        counting.add(redirects * HEAD_BYTES / GB, {"DynamoDB GB": 1, "DynamoDB backup GB": 1})
    return used


def call(gb_seconds: float) -> dict[str, float]:
    return {"Lambda calls": 1, "Lambda GB-seconds": gb_seconds, **logged(CALL_LOG_BYTES)}


def logged(size: int) -> dict[str, float]:
    return {"log GB taken in": size / GB, "log GB kept": size / GB}


def units(used: Units) -> dict[str, float]:
    return {"DynamoDB read units": used.reads, "DynamoDB write units": used.writes}

"""What it takes to keep the index of links, with the merging of its segments."""

import itertools
import json
from dataclasses import dataclass
from functools import partial

from harness.meter import Meter, Units
from harness.real_links import RealLinks
from harness.runtime_api import Function, api_event
from harness.slow_aws import ask_dynamodb

IMPORTED, ALONE, LINKS_A_RUN = 4000, 200, 1000
# The emulator takes too long for the API's largest batch.
LINKS_A_REQUEST = 100


@dataclass
class Making:
    """For one link."""

    storing: Units
    indexing: Units


class Indexer:
    """Hands the links table's stream to the function, as its trigger does."""

    def __init__(self, emulator: str, function: Function) -> None:
        self.ask, self.function = partial(ask_dynamodb, emulator), function
        arn = self.ask("DescribeTable", TableName="linnet-links")["Table"]["LatestStreamArn"]
        shard = self.ask("DescribeStream", StreamArn=arn)["StreamDescription"]["Shards"][0]
        start = {"StreamArn": arn, "ShardId": shard["ShardId"], "ShardIteratorType": "TRIM_HORIZON"}
        self.position = self.ask("GetShardIterator", **start)["ShardIterator"]
        self.run_schedule()

    def take_stream(self) -> None:
        while (page := self.ask("GetRecords", ShardIterator=self.position))["Records"]:
            self.position = page["NextShardIterator"]
            self.function.invoke(json.dumps(page).encode())

    def run_schedule(self) -> None:
        self.function.invoke(b"{}")


def make_links(links: RealLinks, create: Function, indexer: Indexer, used: Meter) -> list[Making]:
    """First in batches, as an import makes them, and then each in a run of the indexer of its own."""
    rows, costs = links.rows(IMPORTED + ALONE), []
    for count, size in [(IMPORTED, LINKS_A_RUN), (ALONE, 1)]:
        storing = indexing = Units()
        for _ in range(count // size):
            batch = [
                {"url": row.url, "title": row.title, "tags": row.tags.split(",")}
                for row in itertools.islice(rows, size)
            ]
            for start in range(0, size, LINKS_A_REQUEST):
                event = api_event("/v1/batch", {"links": batch[start : start + LINKS_A_REQUEST]})
                for result in json.loads(create.invoke(event)["body"])["results"]:
                    assert result["status"] == 201, result
            storing += used.take()
            indexer.take_stream()
            indexing += used.take()
        indexer.run_schedule()
        costs.append(Making(storing / count, (indexing + used.take()) / count))
    return costs

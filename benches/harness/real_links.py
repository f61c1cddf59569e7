"""Varied links, made from a list of real addresses that is kept outside the repository."""

import csv
import itertools
import json
import random
import re
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from .shorteners import ROOT_KEY, Linnet

TAGS = [f"team-{number}" for number in range(200)]
# Every link has this word.
COMMON_WORD = "newsletter"
# Five of the oldest links have this one.
RARE_WORD = "quetzal"


@dataclass
class Row:
    code: str
    url: str
    title: str
    tags: str
    created_at: str
    clicks: int


@dataclass
class RealLinks:
    # A line of JSON for each address, which has it as `href`.
    file: Path

    def rows(self, count: int) -> Iterator[Row]:
        """Oldest first. A smaller count gives the beginning of a larger one."""
        urls = [json.loads(line)["href"].split("#")[0] for line in self.file.open()]
        words = re.findall("[a-z]{3,}", " ".join(urls))
        weights = list(itertools.accumulate(1 / rank for rank in range(1, len(TAGS) + 1)))
        rng, start = random.Random(1), datetime(2022, 1, 1, tzinfo=UTC)
        for number in range(count):
            url, title = rng.choice(urls), " ".join(rng.choices(words, k=4)).capitalize()
            query = f"utm_source={COMMON_WORD}&ref={rng.getrandbits(40):x}"
            yield Row(
                code=f"{scattered(number):x}",
                url=f"{url}{'&' if '?' in url else '?'}{query}",
                title=f"{title} {RARE_WORD}" if number in range(100, 600, 100) else title,
                tags=",".join(set(rng.choices(TAGS, cum_weights=weights, k=2))),
                created_at=(start + timedelta(minutes=number)).isoformat(),
                clicks=int(rng.paretovariate(1)) - 1,
            )

    def write(self, path: Path, count: int, has_codes: bool = True) -> None:
        with path.open("w") as file:
            columns = [name for name in Row.__annotations__ if has_codes or name != "code"]
            writer = csv.DictWriter(file, columns, extrasaction="ignore")
            writer.writeheader()
            writer.writerows(map(vars, self.rows(count)))

    def put_on(self, server: Linnet, count: int) -> None:
        with tempfile.TemporaryDirectory() as folder:
            self.write(Path(folder, "links.csv"), count)
            subprocess.run(
                [server.client, "import", "links.csv"],
                cwd=folder,
                env={"LINNET_SERVER": server.url, "LINNET_KEY": ROOT_KEY},
                stdout=subprocess.DEVNULL,
                check=True,
            )


def scattered(number: int) -> int:
    """Real codes come in no order, which is harder on a database."""
    return (number + 1) * 2_654_435_761 % 2**32

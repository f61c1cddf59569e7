"""What a link, and its first click, take of a data folder."""

import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness.processes import wait_until
from harness.real_links import RealLinks
from harness.shorteners import linnet

LINKS = 100_000


def bytes_for_a_link(links: RealLinks, before: Path | None) -> None:
    for binary in [None, *filter(None, [before])]:
        with tempfile.TemporaryDirectory() as data:
            with linnet(data=data, binary=binary) as server:
                empty = sizes(Path(data))
                links.put_on(server, LINKS)
                server.wait_until_idle()
            stored = sizes(Path(data))
            with linnet(data=data, binary=binary) as server, ThreadPoolExecutor(4) as pool:
                paths = [f"/{row.code}" for row in links.rows(LINKS)]
                list(pool.map(lambda path: server.send("GET", path), paths))
                wait_until(lambda: server.clicks() == LINKS)
                server.api("GET", "/v1/links?sort=clicks")
                server.wait_until_idle()
            print(binary or "linnet")
            for name, now, then in [
                ("A link", stored, empty),
                ("Its first click", sizes(Path(data)), stored),
            ]:
                parts = {part: round((size - then[part]) / LINKS) for part, size in now.items()}
                print(f"  {name}: {sum(parts.values())} bytes, {parts}")


def sizes(data: Path) -> dict[str, int]:
    patterns = {name: f"{name}.sqlite" for name in ["links", "index", "summaries"]}
    patterns["archive"] = "clicks/**/*.parquet"
    return {
        name: sum(file.stat().st_size for file in data.glob(pattern))
        for name, pattern in patterns.items()
    }

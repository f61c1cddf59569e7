"""Making links: one by one, and by moving many in and out with the command line."""

import contextlib
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

from harness import load
from harness.load import interleave, ratio, seconds_for
from harness.processes import cpu_seconds, megabytes
from harness.real_links import RealLinks, scattered
from harness.shorteners import ROOT_KEY, Linnet, Shortener, linnet

SIZES = [100_000, 1_000_000]


def creates(peer: Shortener | None, before: Path | None) -> None:
    with contextlib.ExitStack() as running:
        contenders: list[Shortener] = [running.enter_context(linnet()), *filter(None, [peer])]
        if before:
            contenders.append(running.enter_context(linnet("before", binary=before)))

        def create(server: Shortener) -> float:
            rate = load.create(server, 4).rate
            if isinstance(server, Linnet):
                server.wait_until_idle()
            return rate

        results = interleave(contenders, create)
        print(f"{median(results[0]):,.0f} creates a second")
        for server, own in zip(contenders[1:], results[1:], strict=True):
            print(f"Over {server.name}: {ratio(results[0], own)}")


def move_links(links: RealLinks, before: Path | None) -> None:
    print("From a dump")
    import_dump(SIZES[-1])
    for has_codes in [True, False]:
        print("With codes" if has_codes else "Without codes")
        few, many = (count / import_rows(links, count, has_codes) for count in SIZES)
        print(f"  Ten times the rows go at {many / few:.2f} of the rate")
        if before:
            earlier = SIZES[-1] / import_rows(links, SIZES[-1], has_codes, before)
            print(f"  That is {many / earlier:.2f} times the earlier build's")


def import_rows(links: RealLinks, count: int, has_codes: bool, binary: Path | None = None) -> float:
    with linnet(binary=binary) as server, tempfile.NamedTemporaryFile(suffix=".csv") as file:
        links.write(Path(file.name), count, has_codes)
        seconds = measure(server, count, "import", file.name)
        # An import is not done until its links can be found.
        seconds += seconds_for(lambda: server.api("GET", "/v1/links"))
        if has_codes and count == SIZES[0]:
            measure(server, count, "verify", file.name)
            measure(server, count, "export")
        return seconds


def import_dump(count: int) -> None:
    """Shlink's is the hardest dump: each link's tags and visits are in other tables."""
    tables = {
        "short_url_visits_counts (short_url_id, potential_bot, count)": "{0}\tf\t7",
        "short_urls (id, short_code, original_url, date_created, forward_query)": (
            "{0}\t{1:x}\thttps://example.com/{0}\t2024-05-01 10:00:00\tt"
        ),
        "short_urls_in_tags (short_url_id, tag_id)": "{0}\t1",
    }
    with linnet() as server, tempfile.NamedTemporaryFile("w", suffix=".sql") as file:
        for table, form in tables.items():
            file.write(f"COPY {table} FROM stdin;\n")
            file.writelines(form.format(row, scattered(row)) + "\n" for row in range(count))
            file.write("\\.\n")
        file.write("COPY tags (id, name) FROM stdin;\n1\tprint\n\\.\n")
        file.flush()
        measure(server, count, "import", file.name)


def bulk_edits(links: RealLinks) -> None:
    """The same 10,000 links are changed, among 100,000 older ones and among a million."""
    count, hosts, times = 10_000, ["old.example", "new.example"], []
    commands = [
        ["bulk", "tag", "print", "--tag", "chosen"],
        ["bulk", "replace-host", *hosts, "--all", "--apply"],
        ["tags", "rename", "print", "paper"],
    ]
    for size in SIZES:
        with linnet() as server, tempfile.NamedTemporaryFile("w", suffix=".csv") as file:
            file.write("url,editable,tags\n")
            file.writelines(f"https://old.example/{row},true,chosen\n" for row in range(count))
            file.flush()
            links.put_on(server, size)
            measure(server, count, "import", file.name)
            server.wait_until_idle()
            times.append([measure(server, count, *command) for command in commands])
    for command, few, many in zip(commands, *times, strict=True):
        print(f"{command[1]}: {many:.1f} s among a million, {many / few:.2f} of that among 100,000")


def measure(server: Linnet, count: int, *command: str) -> float:
    settings = {"LINNET_SERVER": server.url, "LINNET_KEY": ROOT_KEY}
    began, cpu_before = time.monotonic(), cpu_seconds(server.pid)
    client = subprocess.Popen(
        [server.client, *command],
        env=settings,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    peak = 0.0
    while client.poll() is None:
        # A process that has just ended has no memory to report.
        with contextlib.suppress(IndexError):
            peak = megabytes(client.pid, "VmHWM")
        time.sleep(0.05)
    seconds = time.monotonic() - began
    assert client.returncode == 0, f"linnet {command[0]} failed"
    cpu = (cpu_seconds(server.pid) - cpu_before) / count * 10_000
    print(
        f"  {command[0]}, {count:,} links: {count / seconds:,.0f} a second, client {peak:.0f} MB,",
        f"server {megabytes(server.pid, 'VmHWM'):.0f} MB and {cpu:.2f} CPU s for 10,000",
    )
    return seconds

"""The command line moving many links in and out."""

import contextlib
import subprocess
import tempfile
import time
from pathlib import Path

from harness.processes import megabytes, release_binary
from harness.shorteners import ROOT_KEY, Linnet, linnet


def move_links() -> None:
    import_seconds = []
    for count in [20_000, 200_000]:
        with linnet() as server, tempfile.NamedTemporaryFile("w", suffix=".csv") as file:
            file.write("Link,Date created,Title,Destination URL,Engagements,Tags\n")
            for row in range(count):
                target = f"https://example.com/{row}?utm_source=print"
                file.write(
                    f'bit.ly/c{row},2024-05-01 10:00:00,"Page {row}, spring",{target},{row % 999},print\n'
                )
            file.flush()
            import_seconds.append(measure(server, count, "import", file.name))
            if count == 200_000:
                measure(server, count, "verify", file.name)
                measure(server, count, "export")
    print(f"Ten times the rows take {import_seconds[1] / import_seconds[0]:.1f} times as long")


def measure(server: Linnet, count: int, *command: str) -> float:
    binary: Path = release_binary()
    settings = {"LINNET_SERVER": server.url, "LINNET_KEY": ROOT_KEY}
    began = time.monotonic()
    client = subprocess.Popen(
        [binary, *command], env=settings, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    peak = 0.0
    while client.poll() is None:
        # A process that has just ended has no memory to report.
        with contextlib.suppress(IndexError):
            peak = megabytes(client.pid, "VmHWM")
        time.sleep(0.05)
    seconds = time.monotonic() - began
    assert client.returncode == 0, f"linnet {command[0]} failed"
    print(
        f"{command[0]}, {count:,} links: {seconds:.0f} s, {count / seconds:,.0f} a second, client {peak:.0f} MB"
    )
    return seconds

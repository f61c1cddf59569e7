"""The functions as they are shipped, driven through the Lambda Runtime API."""

import io
import random
import time
import zipfile
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from harness.load import interleave, ratio
from harness.processes import ROOT, cpu_seconds, megabytes, run
from harness.runtime_api import Function, clicks_event, function, visit_event
from harness.shorteners import emulator
from harness.tls import behind_tls

BUILT = ROOT / "target/lambda-benches"
WARM_CALLS = 10_000


def shipped(name: str) -> Path:
    """Built with Cargo Lambda, as the bundle is."""
    build = f"cargo lambda build --quiet --locked --profile lambda --x86-64 --lambda-dir {BUILT}"
    # One build of both large functions compiles their dependencies once.
    both = "--package linnet-aggregate --package linnet-manage"
    targets = {
        "linnet-redirect": "--package linnet-redirect",
        "bare-redirect": "--package linnet-redirect --example bare-redirect",
        "linnet-aggregate": both,
        "linnet-manage": both,
    }
    run(*build.split(), *targets[name].split())
    return BUILT / name / "bootstrap"


def redirect() -> None:
    ours, bare, event = shipped("linnet-redirect"), shipped("bare-redirect"), visit_event("menu")
    run("npm", "--prefix", "benches/lambda/node", "ci", "--silent", "--no-audit", "--no-fund")

    def call_warm(instance: Function) -> tuple[float, float]:
        """The microseconds of a call: the function's own CPU, and the whole round trip."""
        cpu, wall = cpu_seconds(instance.pid), time.perf_counter()
        for _ in range(WARM_CALLS):
            assert instance.invoke(event)["statusCode"] == 302
        scale = 1e6 / WARM_CALLS
        return (cpu_seconds(instance.pid) - cpu) * scale, (time.perf_counter() - wall) * scale

    def start(command: Sequence[str | Path]) -> float:
        began = time.perf_counter()
        with function(https, *command, **trust) as instance:
            assert instance.invoke(event)["statusCode"] == 302
            return (time.perf_counter() - began) * 1000

    with emulator() as server, behind_tls(server.aws) as (https, trust):
        server.create(["menu"])
        with function(server.aws, ours) as real, function(server.aws, bare) as least:
            calls = interleave([real, least], call_warm)
            print(f"Resident, at its peak: {megabytes(real.pid, 'VmHWM'):.0f} MB")
        for index, kind in enumerate(["CPU", "round trip"]):
            these, those = ([call[index] for call in rounds] for rounds in calls)
            print(
                f"A warm call's {kind}: {median(these):.0f} µs, {ratio(these, those)} of a bare handler's"
            )
        in_node: Sequence[str | Path] = ["node", ROOT / "benches/lambda/node/handler.js"]
        rust, node = interleave([[ours], in_node], start)
        print(
            f"Start to first redirect, with TLS: {median(rust):.0f} ms, {ratio(rust, node)} of Node's"
        )

    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=9) as bundle:
        bundle.write(ours, "bootstrap")
    print(f"Zipped: {len(archive.getvalue()) / 1e6:.2f} MB")


def aggregator() -> None:
    binary, rng = shipped("linnet-aggregate"), random.Random(1)
    with emulator() as server, function(server.aws, binary) as instance:
        server.create(["viral"])
        for _ in range(100):
            instance.invoke(clicks_event(["viral"] * 10_000, rng))
        seconds, peak = cpu_seconds(instance.pid), megabytes(instance.pid, "VmHWM")
        report = server.api("GET", "/v1/links/viral/stats")
        assert report["clicks"] == server.clicks() == 1_000_000
        print(f"A million clicks, counted exactly: {seconds:.1f} CPU seconds, {peak:.0f} MB")
        print(f"They were estimated to be {report['uniques']:,} visitors")

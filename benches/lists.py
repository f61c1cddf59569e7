"""The first page of searches, filters, orders and tag lists, in a small workspace and in a large one."""

import contextlib
import http.client
import json
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

from functions import shipped
from harness.load import interleave, ratio, seconds_for
from harness.meter import meter
from harness.processes import megabytes, wait_until
from harness.real_links import COMMON_WORD, RARE_WORD, TAGS, RealLinks
from harness.runtime_api import api_event, function
from harness.shorteners import ROOT_KEY, Linnet, Shortener, emulator, linnet
from harness.slow_aws import slow_aws

SIZES = [100_000, 1_000_000]
COMPAT = ["--compat", "shlink,yourls"]
PAGE, DELAY_SECONDS = 50, 0.03
SELECTIVE = Shortener.search_path.replace("WORD", RARE_WORD)
QUESTIONS = [
    "/v1/links",
    SELECTIVE,
    "/v1/links?q=nothinghasthis",
    f"/v1/links?q={COMMON_WORD}",
    "/v1/links?q=python+tutorial",
    "/v1/links?q=py",
    "/v1/links?q=a",
    f"/v1/links?q={COMMON_WORD}&sort=clicks",
    "/v1/links?q=python&sort=code",
    f"/v1/links?tag={TAGS[-1]}",
    f"/v1/links?tag={TAGS[-1]}&sort=clicks",
    f"/v1/links?tag={TAGS[0]}&tag={TAGS[-1]}",
    "/v1/links?status=expired",
    "/v1/links?status=active&clicked=false",
    "/v1/links?host=github.com&created_before=2022-02-01T00:00:00Z",
    "/v1/links?sort=oldest",
    "/v1/links?sort=clicks",
    "/v1/links?sort=code",
    "/v1/tags",
    "/rest/v3/short-urls?orderBy=visits-DESC",
    f"/rest/v3/short-urls?searchTerm={RARE_WORD}",
    "/rest/v3/tags/stats",
    f"/yourls-api.php?signature={ROOT_KEY}&action=stats&filter=top&limit=10&format=json",
]
PAGES = [f"/app/links?q={RARE_WORD}", "/app/links?sort=clicks", "/app/tags", "/app/overview"]
COMMANDS = [f"list --search {RARE_WORD}", "list --sort clicks", "tags list"]


class Refused(Exception):
    """An earlier build does not know every question."""


class Client:
    """It is signed in, and keeps its connection."""

    def __init__(self, server: Shortener) -> None:
        name, _, value = server.header.partition(": ")
        self.url, self.headers = server.url, {"X-Api-Key": ROOT_KEY, name: value}
        self.connection = http.client.HTTPConnection(urlsplit(server.url).netloc, timeout=120)

    def sign_in(self) -> "Client":
        form = {"Content-Type": "application/x-www-form-urlencoded", "Origin": self.url}
        self.connection.request("POST", "/app/sign-in", f"key={ROOT_KEY}", form)
        reply = self.connection.getresponse()
        reply.read()
        self.headers["Cookie"] = reply.headers["Set-Cookie"].split(";")[0]
        return self

    def get(self, path: str) -> bytes:
        self.connection.request("GET", path, headers=self.headers)
        reply = self.connection.getresponse()
        body = reply.read()
        if reply.status != 200:
            raise Refused(f"{path}: {reply.status}")
        return body

    def first_page(self, path: str) -> None:
        """A build that walks gives short pages, which are followed until a whole one is there."""
        body, found = self.get(path), 0
        while path.startswith("/v1/links?"):
            page = json.loads(body)
            found += len(page["links"])
            if found >= PAGE or not page["next_cursor"]:
                return
            body = self.get(f"{path}&cursor={page['next_cursor']}")

    def run(self, command: Sequence[str]) -> None:
        settings = {"LINNET_SERVER": self.url, "LINNET_KEY": ROOT_KEY}
        subprocess.run(command, env=settings, capture_output=True, check=True)

    def milliseconds(self, ask: Callable[["Client"], object]) -> float:
        """The median of as many tries as fit in a tenth of a second."""
        self.connection.close()
        times = [seconds_for(lambda: ask(self))]
        while sum(times) < 0.1:
            times.append(seconds_for(lambda: ask(self)))
        return median(times) * 1000


def on_one_machine(links: RealLinks, before: Path | None, peer: Shortener | None) -> None:
    builds = [(None, size) for size in SIZES] + [(before, SIZES[-1])] * bool(before)
    with contextlib.ExitStack() as running:
        servers = [running.enter_context(linnet(more=COMPAT, binary=each)) for each, _ in builds]
        for server, (_, size) in zip(servers, builds, strict=True):
            links.put_on(server, size)
            server.wait_until_idle()
        clients = [Client(server).sign_in() for server in servers]
        for path in QUESTIONS + PAGES:
            compare(path, clients, partial(Client.first_page, path=path))
        for command in COMMANDS:
            line = [str(servers[0].client), *command.split()]
            compare(f"linnet {command}", clients[:2], partial(Client.run, command=line))
        print(f"Peak memory with {SIZES[-1]:,}: {megabytes(servers[1].pid, 'VmHWM'):.0f} MB")
        if peer:
            against_peer(links, servers[1], peer)


def compare(name: str, clients: Sequence[Client], ask: Callable[[Client], object]) -> None:
    small, large = interleave(clients[:2], lambda client: client.milliseconds(ask))
    line = f"{name[:62]:62} {median(large):7.2f} ms, {ratio(large, small)} of the small one"
    # It may take many seconds, so it is asked once.
    for earlier in clients[2:]:
        try:
            line += f"; before: {earlier.milliseconds(ask) / median(large):,.1f} times as long"
        except Refused:
            line += "; before: refused"
    print(line, flush=True)


def against_peer(links: RealLinks, ours: Linnet, peer: Shortener) -> None:
    rows = links.rows(SIZES[0])
    peer.create_all((row.code, f"{row.url}&t={row.title.split()[-1]}") for row in rows)
    theirs, path = Client(peer), peer.search_path.replace("WORD", RARE_WORD)
    paths = {Client(ours): SELECTIVE, theirs: path}
    assert all(RARE_WORD.encode() in client.get(paths[client]) for client in paths)
    times = interleave([*paths], lambda each: each.milliseconds(lambda at: at.get(paths[at])))
    print(
        f"A selective search: {median(times[0]):.2f} ms, {ratio(*times)} of the peer's",
        f"among {SIZES[0]:,}",
    )


def on_aws(links: RealLinks) -> None:
    """`manage` answers, with 30 ms added to its every call."""
    with tempfile.TemporaryDirectory() as data:
        with linnet(data=data) as server:
            links.put_on(server, SIZES[-1])
            server.wait_until_idle()
        with emulator(data) as server:
            ask_manage(server, shipped("linnet-manage"))


def ask_manage(server: Linnet, binary: Path) -> None:
    with meter(server.aws) as used, slow_aws(used.url) as aws:
        aws.delay_seconds = DELAY_SECONDS
        for path in QUESTIONS:
            # An instance of its own, so that it has read nothing before.
            with function(aws.url, binary, LINNET_COMPAT=COMPAT[1]) as manage:
                manage.invoke(api_event("/v1/health"))
                used.take()
                began = time.perf_counter()
                reply = manage.invoke(api_event(path))
                seconds = time.perf_counter() - began
                assert reply["statusCode"] == 200, reply
                print(f"{path[:62]:62} {seconds:.2f} s, {used.take().reads:.0f} read units")

        server.api("POST", "/v1/links", {"url": "https://example.com/justmade"})
        shown = wait_until(lambda: server.api("GET", "/v1/links?q=justmade")["count"] == 1)
        print(f"A new link is found after {shown:.2f} s, without the wait in Lambda's trigger")

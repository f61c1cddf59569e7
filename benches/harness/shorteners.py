"""The servers that are compared."""

import contextlib
import http.client
import json
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from .processes import (
    ROOT,
    cpu_seconds,
    free_port,
    nginx_server,
    release_binary,
    run,
    running,
    wait_for_port,
    wait_until,
)

ROOT_KEY = "benchmark-root-key"
BROWSER = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"


def target_of(code: str) -> str:
    return f"https://example.com/articles/{code}?utm_source=print"


@dataclass
class Shortener:
    name: str
    url: str
    create_path: str = "/v1/links"
    body: str = '{"alias": "CODE", "url": "TARGET"}'
    header: str = f"Authorization: Bearer {ROOT_KEY}"
    search_path: str = "/v1/links?q=WORD"

    def is_on_loopback(self) -> bool:
        return urlsplit(self.url).hostname in ("127.0.0.1", "localhost", "::1")

    def send(self, method: str, path: str, body: str | None = None) -> bytes:
        """Follows no redirect."""
        name, _, value = self.header.partition(":")
        headers = {name: value.strip(), "Content-Type": "application/json", "User-Agent": BROWSER}
        connection = http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=120)
        with contextlib.closing(connection):
            connection.request(method, path, body, headers)
            reply = connection.getresponse()
            if reply.status >= 400:
                raise SystemExit(f"{self.name}: {method} {path} answered {reply.status}")
            return reply.read()

    def create(self, codes: list[str]) -> None:
        self.create_all((code, target_of(code)) for code in codes)

    def create_all(self, links: Iterable[tuple[str, str]]) -> None:
        bodies = (self.body.replace("CODE", code).replace("TARGET", url) for code, url in links)
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda body: self.send("POST", self.create_path, body), bodies))


@dataclass
class Linnet(Shortener):
    pid: int = 0
    aws: str = ""
    # The command line that goes with it.
    client: Path = Path()

    def api(self, method: str, path: str, body: object = None) -> Any:
        return json.loads(self.send(method, path, None if body is None else json.dumps(body)))

    def create(self, codes: list[str]) -> None:
        for start in range(0, len(codes), 1000):
            links = [
                {"alias": code, "url": target_of(code)} for code in codes[start : start + 1000]
            ]
            results = self.api("POST", "/v1/batch", {"links": links})["results"]
            assert all(result["status"] == 201 for result in results)

    def wait_until_idle(self) -> None:
        def is_idle() -> bool:
            before = cpu_seconds(self.pid)
            time.sleep(2)
            return cpu_seconds(self.pid) - before < 0.1

        wait_until(is_idle, 3600)

    def clicks(self) -> int:
        """The workspace's."""
        return int(self.api("GET", "/v1/stats")["clicks"])

    def links(self) -> Iterator[Any]:
        cursor = ""
        while cursor is not None:
            page = self.api("GET", f"/v1/links?limit=1000&cursor={cursor}")
            yield from page["links"]
            cursor = page["next_cursor"]


@contextlib.contextmanager
def linnet(
    name: str = "linnet",
    data: str | None = None,
    more: Sequence[str] = (),
    binary: Path | None = None,
) -> Iterator[Linnet]:
    """`linnet serve` with its default settings. Without `data`, it is empty."""
    binary = binary or release_binary()
    with serving([binary, "serve", *more], name, data) as server:
        server.client = binary
        yield server


@contextlib.contextmanager
def emulator(data: str | None = None) -> Iterator[Linnet]:
    """Its tables and its stream are at `aws`. They begin as a copy of the data folder, if there is one."""
    run("cargo", "build", "--quiet", "--locked", "--release", "--package", "linnet-emulator")
    port = free_port()
    command: list[str | Path] = [ROOT / "target/release/linnet-emulator", "--aws-port", str(port)]
    with serving(command + ["--copy-folder"] * bool(data), "emulator", data) as server:
        server.aws = f"http://127.0.0.1:{port}"
        yield server


@contextlib.contextmanager
def bare_aws() -> Iterator[str]:
    """A debug build of the emulator, with no Linnet beside it. Gives its address."""
    port = free_port()
    with tempfile.TemporaryDirectory() as data:
        flags = ["--only-aws", "--aws-port", str(port), "--data", data]
        with running(ROOT / "target/debug/linnet-emulator", *flags):
            wait_for_port(port)
            yield f"http://127.0.0.1:{port}"


@contextlib.contextmanager
def serving(command: Sequence[str | Path], name: str, data: str | None) -> Iterator[Linnet]:
    port = free_port()
    with tempfile.TemporaryDirectory() as empty:
        flags = ["--listen", f"127.0.0.1:{port}", "--data", data or empty]
        with running(*command, *flags, env={"LINNET_ADMIN_KEY": ROOT_KEY}) as pid:
            wait_for_port(port)
            yield Linnet(name, f"http://127.0.0.1:{port}", pid=pid)


@contextlib.contextmanager
def nginx() -> Iterator[Shortener]:
    """The ceiling: a fixed redirect, with no look-up and no log."""
    port = free_port()
    server = f"listen 127.0.0.1:{port}; return 302 {target_of('hot')};"
    with tempfile.TemporaryDirectory() as folder, nginx_server(Path(folder), port, server):
        yield Shortener("nginx", f"http://127.0.0.1:{port}")

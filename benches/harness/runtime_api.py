"""Stands in for Lambda: starts a function, and hands it events through the Runtime API."""

import base64
import contextlib
import itertools
import json
import random
import re
import socket
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from .processes import ROOT, running
from .shorteners import BROWSER, ROOT_KEY

ORIGIN_SECRET = "development-origin-secret"
SEQUENCES = itertools.count(10**55)


class Function:
    """It keeps one connection, and asks for the next event when it has answered the last."""

    def __init__(self, listener: socket.socket, pid: int) -> None:
        self.listener, self.pid = listener, pid
        self.connection: socket.socket | None = None

    def invoke(self, event: bytes) -> Any:
        self.receive()
        self.send(
            b"200 OK\r\nLambda-Runtime-Aws-Request-Id: 1\r\nContent-Type: application/json\r\n"
            b"Lambda-Runtime-Deadline-Ms: 99999999999999\r\nLambda-Runtime-Trace-Id: Root=1",
            event,
        )
        head, answer = self.receive()
        self.send(b"202 Accepted", b"")
        assert b"/response " in head, answer
        return json.loads(answer)

    def send(self, head: bytes, body: bytes) -> None:
        assert self.connection
        self.connection.sendall(
            b"HTTP/1.1 %s\r\nContent-Length: %d\r\n\r\n%s" % (head, len(body), body)
        )

    def receive(self) -> tuple[bytes, bytes]:
        if not self.connection:
            self.connection, _ = self.listener.accept()
            self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self.connection.settimeout(300)
        received = b""
        while True:
            more = self.connection.recv(65536)
            assert more, "the function has stopped"
            received += more
            head, gap, body = received.partition(b"\r\n\r\n")
            length = head.lower().partition(b"content-length:")[2].split(b"\r\n")[0]
            if gap and len(body) >= int(length or 0):
                return head, body


@contextlib.contextmanager
def function(endpoint: str, *command: str | Path, **variables: str) -> Iterator[Function]:
    """Set up as the template sets it up, with its tables at `endpoint`."""
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        tempfile.TemporaryDirectory() as archive,
    ):
        listener.settimeout(120)
        settings = dict(re.findall(r"^(\w+)=(.*)", (ROOT / "dev.env").read_text(), re.MULTILINE))
        settings |= {
            "AWS_ENDPOINT_URL": endpoint,
            "NODE_NO_WARNINGS": "1",
            "AWS_LAMBDA_RUNTIME_API": f"127.0.0.1:{listener.getsockname()[1]}",
            "AWS_LAMBDA_FUNCTION_NAME": "benchmark",
            "AWS_LAMBDA_FUNCTION_VERSION": "1",
            "AWS_LAMBDA_FUNCTION_MEMORY_SIZE": "512",
            "LINNET_ADMIN_KEY": ROOT_KEY,
            "LINNET_ARCHIVE": archive,
            "LINNET_BASE_URL": "https://short.example",
            "LINNET_CLICK_SOURCE": "edge",
            "LINNET_FRONT": "cloudfront",
            "LINNET_ORIGIN_SECRET_A": ORIGIN_SECRET,
            "LINNET_ORIGIN_SECRET_B": ORIGIN_SECRET,
        }
        with running(*command, env=settings | variables) as pid:
            yield Function(listener, pid)


def visit_event(code: str) -> bytes:
    return (ROOT / "events/redirect/visit.json").read_bytes().replace(b"/menu", f"/{code}".encode())


def api_event(path: str, body: object = None) -> bytes:
    """A call with the root key. With a body, it is a POST."""
    event = json.loads((ROOT / "events/manage/claim-domain.json").read_text())
    event["rawPath"], _, event["rawQueryString"] = path.partition("?")
    method = "GET" if body is None else "POST"
    event["requestContext"]["http"] |= {"method": method, "path": event["rawPath"]}
    event["headers"] |= {"authorization": f"Bearer {ROOT_KEY}", "x-api-key": ROOT_KEY}
    return json.dumps(event | {"body": "" if body is None else json.dumps(body)}).encode()


def clicks_event(
    codes: list[str],
    rng: random.Random,
    shard: int = 0,
    span: tuple[float, float] | None = None,
    regulars: Sequence[str] = (),
) -> bytes:
    """A record for each click, as CloudFront writes them, from visitors who are all different.

    They are spread over the span of epoch seconds, or else happen now. The first come from
    the regulars' addresses.
    """
    (start, end), records = span or (time.time(), time.time()), []
    addresses = iter(regulars)
    times = sorted(round(rng.uniform(start, end), 3) for _ in codes)
    for code, now, sequence in zip(codes, times, SEQUENCES, strict=False):
        address = next(addresses, None) or ".".join(map(str, rng.randbytes(4)))
        agent = quote(BROWSER.replace("140", str(rng.randrange(100, 150))), safe="/(;:)")
        referrer = f"https://site{int(rng.paretovariate(1))}.example/"
        country = rng.choice(["US", "DE", "GB", "FR", "JP", "BR", "IN", "CA", "ES", "AU"])
        request_id = base64.urlsafe_b64encode(rng.randbytes(40)).decode()
        columns = [f"{now:.3f}", address, "302", "GET", "short.example", f"/{code}", request_id]
        line = "\t".join([*columns, agent, referrer, "Hit", country, "-"]) + "\n"
        kinesis = {
            "kinesisSchemaVersion": "1.0",
            "partitionKey": "key",
            "sequenceNumber": str(sequence),
            "data": base64.b64encode(line.encode()).decode(),
            "approximateArrivalTimestamp": now,
        }
        source = "arn:aws:kinesis:us-east-1:123456789012:stream/clicks"
        records.append(
            {
                "kinesis": kinesis,
                "eventID": f"shardId-{shard:012}:{sequence}",
                "eventSourceARN": source,
            }
        )
    return json.dumps({"Records": records}).encode()

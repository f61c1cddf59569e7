"""Stands between a function and the embedded DynamoDB, and adds up the capacity that its calls take."""

import contextlib
import json
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler

from .http_server import serving
from .slow_aws import dynamodb


@dataclass
class Units:
    reads: float = 0
    writes: float = 0

    def __add__(self, other: "Units") -> "Units":
        return Units(self.reads + other.reads, self.writes + other.writes)

    def __sub__(self, other: "Units") -> "Units":
        return Units(self.reads - other.reads, self.writes - other.writes)

    def __mul__(self, count: float) -> "Units":
        return Units(self.reads * count, self.writes * count)

    def __truediv__(self, count: float) -> "Units":
        return Units(self.reads / count, self.writes / count)


@dataclass
class Meter:
    url: str = ""
    units: Units = field(default_factory=Units)

    def take(self) -> Units:
        """What was used since this was last asked."""
        used, self.units = self.units, Units()
        return used


@contextlib.contextmanager
def meter(emulator: str) -> Iterator[Meter]:
    found, lock = Meter(), threading.Lock()

    class Relay(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            target = self.headers["X-Amz-Target"]
            call = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            body = json.dumps(call | {"ReturnConsumedCapacity": "TOTAL"}).encode()
            status, answer = dynamodb(emulator, target, body)

            consumed = json.loads(answer).get("ConsumedCapacity", [])
            units = sum(
                each["CapacityUnits"]
                for each in (consumed if isinstance(consumed, list) else [consumed])
            )
            # A write whose condition fails is billed, though not reported.
            units += b"ConditionalCheckFailed" in answer
            with lock:
                if "Get" in target or "Query" in target:
                    found.units.reads += units
                else:
                    found.units.writes += units
            self.send_response_only(status)
            self.send_header("Content-Length", str(len(answer)))
            self.end_headers()
            self.wfile.write(answer)

    with serving(Relay) as found.url:
        yield found

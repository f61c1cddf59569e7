"""One endpoint for a function's DynamoDB and S3 calls, which can add a delay to each.

DynamoDB's calls go on to the embedded engine. S3 is one bucket in memory, with the few calls that the archive makes.
"""

import bisect
import contextlib
import hashlib
import http.client
import json
import re
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from .http_server import serving

Answer = tuple[int, bytes]
MAX_KEYS = 1000


def version(contents: bytes) -> str:
    return f'"{hashlib.md5(contents).hexdigest()}"'


@dataclass
class Bucket:
    files: dict[str, bytes] = field(default_factory=dict)
    listings: int = 0
    # Large files that never change are hashed once.
    versions: dict[str, str] = field(default_factory=dict)
    lock: threading.Lock = field(default_factory=threading.Lock)

    def put(self, key: str, contents: bytes, if_match: str | None, if_absent: bool) -> Answer:
        old = self.files.get(key)
        if (if_absent and old is not None) or (if_match and if_match != version(old or b"")):
            return 412, b""
        self.files[key] = contents
        return 200, b""

    def version_of(self, key: str) -> str:
        return self.versions.get(key) or version(self.files.get(key, b""))

    def list(self, query: dict[str, str]) -> Answer:
        self.listings += 1
        keys = sorted(key for key in self.files if key.startswith(query.get("prefix", "")))
        start = bisect.bisect(keys, query.get("continuation-token", query.get("start-after", "")))
        page = keys[start : start + MAX_KEYS]
        # Packing leaves alone a file that has only just been written.
        earlier = time.strftime("%FT%TZ", time.gmtime(time.time() - 60))
        entries = [
            f"<Contents><Key>{key}</Key><Size>{len(self.files[key])}</Size>"
            f"<ETag>{self.version_of(key)}</ETag><LastModified>{earlier}</LastModified></Contents>"
            for key in page
        ]
        if start + MAX_KEYS < len(keys):
            entries.append(f"<NextContinuationToken>{page[-1]}</NextContinuationToken>")
        return 200, f"<ListBucketResult>{''.join(entries)}</ListBucketResult>".encode()

    def delete(self, request: bytes) -> Answer:
        keys = re.findall("<Key>(.*?)</Key>", request.decode())
        for key in keys:
            self.files.pop(key, None)
        deleted = "".join(f"<Deleted><Key>{key}</Key></Deleted>" for key in keys)
        return 200, f"<DeleteResult>{deleted}</DeleteResult>".encode()


@dataclass
class SlowAws:
    url: str = ""
    delay_seconds: float = 0
    bucket: Bucket = field(default_factory=Bucket)


@contextlib.contextmanager
def slow_aws(emulator: str) -> Iterator[SlowAws]:
    aws = SlowAws()

    class Endpoint(BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

        def answer(self) -> None:
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            time.sleep(aws.delay_seconds)
            if target := self.headers.get("X-Amz-Target"):
                status, body = dynamodb(emulator, target, sent)
            else:
                with aws.bucket.lock:
                    status, body = self.s3(sent)
            part = ""
            if status == 200 and (asked := self.headers.get("Range")):
                first, _, last = asked.removeprefix("bytes=").partition("-")
                size = len(body)
                start, end = (int(first), int(last) + 1) if first else (size - int(last), size)
                status, body, part = 206, body[start:end], f"bytes {start}-{end - 1}/{size}"
            self.send_response_only(status)
            self.send_header("Content-Length", str(len(body)))
            if part:
                self.send_header("Content-Range", part)
            if not target:
                self.send_header("ETag", aws.bucket.version_of(self.key()))
                self.send_header("Last-Modified", formatdate(usegmt=True))
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_PUT = do_POST = answer

        def key(self) -> str:
            return unquote(urlsplit(self.path).path).removeprefix("/archive").removeprefix("/")

        def s3(self, sent: bytes) -> Answer:
            url, headers, key = urlsplit(self.path), self.headers, self.key()
            if self.command == "POST":
                return aws.bucket.delete(sent)
            if self.command == "PUT":
                return aws.bucket.put(key, sent, headers["If-Match"], "If-None-Match" in headers)
            if not key:
                return aws.bucket.list(dict(parse_qsl(url.query)))
            return (200, aws.bucket.files[key]) if key in aws.bucket.files else (404, b"")

    with serving(Endpoint) as aws.url:
        yield aws


def ask_dynamodb(emulator: str, operation: str, **request: object) -> Any:
    status, reply = dynamodb(
        emulator, f"DynamoDB_20120810.{operation}", json.dumps(request).encode()
    )
    assert status == 200, reply
    return json.loads(reply)


def dynamodb(emulator: str, target: str, body: bytes) -> Answer:
    with contextlib.closing(http.client.HTTPConnection(urlsplit(emulator).netloc)) as connection:
        connection.request("POST", "/", body, {"X-Amz-Target": target})
        reply = connection.getresponse()
        return reply.status, reply.read()

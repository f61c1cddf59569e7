"""Writes made-up clicks of the past into a stopped server's click log, for it to count when it starts."""

import itertools
import random
import struct
import zlib
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

QUARTER_SECONDS = 900
COUNTRIES = ["US", "GB", "DE"] + [a + b for a in "ACFIKMPT" for b in "ABCDFGHIJK"]
SOFTWARE = [
    ("mobile", "Safari", "iOS"),
    ("mobile", "Chrome", "Android"),
    ("desktop", "Chrome", "Windows"),
    ("desktop", "Safari", "macOS"),
    ("mobile", "Instagram", "iOS"),
    ("desktop", "Firefox", "Linux"),
    ("tablet", "Safari", "iOS"),
]
NIL, FALSE, TRUE = b"\xc0", b"\xc2", b"\xc3"


def text(value: str) -> bytes:
    return b"\xd9" + bytes([len(value)]) + value.encode()


def array(items: list[bytes]) -> bytes:
    return b"\xdd" + struct.pack(">I", len(items)) + b"".join(items)


class Zipf:
    """Picks the first of its choices most often."""

    def __init__(self, choices: list[Any], rng: random.Random) -> None:
        self.choices, self.rng = choices, rng
        self.weights = list(itertools.accumulate(1 / rank for rank in range(1, len(choices) + 1)))

    def pick(self, count: int) -> list[Any]:
        return self.rng.choices(self.choices, cum_weights=self.weights, k=count)


def write_clicks(
    folder: Path, links: list[Any], clicks: int, start: int, days: int, has_campaigns: bool
) -> None:
    """The links are as the API gives them. There is one file for each quarter hour. 0.2.0 reads no campaigns."""
    rng, quarters = random.Random(1), days * 96
    stored = [
        array(
            [
                text(link["id"]),
                NIL,
                text(link["code"]),
                text("default"),
                array([*map(text, link["tags"])]),
            ]
        )
        for link in links
    ]
    campaigns = [
        array([text(f"source{n % 5}"), text(f"medium{n % 3}"), text(f"campaign{n}")])
        for n in range(12)
    ]
    referrers = ["direct"] + [f"site{number}.example" for number in range(500)]
    picks = [
        Zipf(list(range(len(links))), rng),
        Zipf([b"\x92" + code.encode() for code in COUNTRIES], rng),
        Zipf([*map(text, referrers)], rng),
        Zipf([b"".join(map(text, names)) for names in SOFTWARE], rng),
    ]
    visitors = [
        b"\xcf" + rng.randbytes(8) + b"\xc4\x10" + rng.randbytes(16) for _ in range(clicks // 3)
    ]
    for old in folder.iterdir():
        old.unlink()
    for number in range(quarters):
        begins = start + number * QUARTER_SECONDS
        count = clicks * (number + 1) // quarters - clicks * number // quarters
        when = NIL + text(str(datetime.fromtimestamp(begins, UTC).date())) + bytes([number % 96])
        places: dict[int, int] = {}
        traits, rows = [], []
        for index, (link, country, referrer, software) in enumerate(
            zip(*(each.pick(count) for each in picks), strict=True)
        ):
            bot, scan = (TRUE if rng.random() < share else FALSE for share in (0.05, 0.2))
            known = bot + when + country + referrer + software + NIL
            traits.append(
                b"\x9c" + known + scan + campaigns[link % 12] if has_campaigns else b"\x9a" + known
            )
            at = begins * 1000 + index * QUARTER_SECONDS * 1000 // count
            place = places.setdefault(link, len(places))
            rows.append(
                struct.pack(">BBQBHBH", 0x95, 0xCF, at, 0xCD, place, 0xCD, index)
                + rng.choice(visitors)
            )
        body = b"\x93" + array([stored[link] for link in places]) + array(traits) + array(rows)
        frame = struct.pack("<II", len(body), zlib.crc32(body)) + body
        (folder / f"{'0' * 16}-{number + 1}.clicks").write_bytes(frame)

"""Linnet's benchmarks. Each builds what it needs, and loads only servers on this machine."""

import argparse
from collections.abc import Callable
from pathlib import Path

import backups
import conversions
import cost
import disk
import filters
import functions
import lists
import redirects
import reports
import stops
import writes
from harness.real_links import RealLinks
from harness.shorteners import Shortener


def main() -> None:
    parser = argparse.ArgumentParser(prog="benches/run", description=__doc__)
    benchmarks: dict[str, Callable[[], None]] = {
        "redirects": lambda: redirects.against_nginx(peer, options.before),
        "once": lambda: redirects.each_once(options.before),
        "disk": lambda: disk.bytes_for_a_link(links, options.before),
        "edits": redirects.during_edits,
        "countries": redirects.with_countries,
        "stops": stops.stop_and_kill,
        "creates": lambda: writes.creates(peer, options.before),
        "memory": redirects.memory,
        "million": redirects.million,
        "denylist": redirects.denylist,
        "lambda": functions.redirect,
        "aggregator": functions.aggregator,
        "import": lambda: writes.move_links(links, options.before),
        "bulk": lambda: writes.bulk_edits(links),
        "backup": backups.back_up_and_restore,
        "year": reports.year_on_300_shards,
        "filters": lambda: filters.ten_million_clicks(options.before),
        "conversions": conversions.a_million,
        "archive": reports.quiet_archive,
        "lists": lambda: lists.on_one_machine(links, options.before, peer),
        "aws-lists": lambda: lists.on_aws(links),
        "cost": lambda: cost.monthly_bills(links),
    }
    names = ", ".join(benchmarks)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{names}; by default all")
    parser.add_argument(
        "--urls",
        metavar="FILE",
        type=Path,
        default="../shared/data/real_urls.jsonl",
        help='real addresses, as lines of {"href": "…"}',
    )
    parser.add_argument("--before", metavar="PATH", type=Path, help="an earlier build of linnet")
    parser.add_argument("--peer", metavar="URL", help="another shortener, empty and on loopback")
    parser.add_argument("--peer-create", metavar="PATH", default=Shortener.create_path)
    parser.add_argument(
        "--peer-body",
        metavar="TEXT",
        default=Shortener.body,
        help="what makes a link there, with CODE and TARGET in it",
    )
    parser.add_argument("--peer-header", metavar="'NAME: VALUE'", default=Shortener.header)
    parser.add_argument("--peer-search", metavar="PATH", default=Shortener.search_path)
    options = parser.parse_args()
    if unknown := set(options.names) - set(benchmarks):
        parser.error(f"no benchmark is called {unknown.pop()}; choose from {names}")
    links, peer = RealLinks(options.urls), None
    if options.peer:
        url = options.peer.rstrip("/")
        peer = Shortener("peer", url, options.peer_create, options.peer_body, options.peer_header)
        peer.search_path = options.peer_search
        if not peer.is_on_loopback():
            parser.error("--peer must be on loopback, since it is about to be flooded")

    for name in options.names or benchmarks:
        print(f"\n== {name}", flush=True)
        benchmarks[name]()


main()

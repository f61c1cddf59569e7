"""The real redirect function in edge mode, behind a cache whose log feeds the click stream."""

import collections
import contextlib
import json
import time

import boto3
import pytest
from nginx import caching_proxy
from processes import BROWSER, ROOT, request, run, server, wait_until

API, ORIGIN, EDGE = 8185, 9000, 8186
ROOT_KEY, ORIGIN_SECRET = "development-root-key", "development-origin-secret"
BUDGET_SECONDS = 60


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The emulator supplies the API, the tables, the stream and the aggregator."""
    folder = tmp_path_factory.mktemp("edge")
    run("cargo", "build", "--quiet", "--locked")
    serve = [ROOT / "target/debug/linnet-emulator", "--listen", f"127.0.0.1:{API}"]
    key = {"LINNET_ADMIN_KEY": ROOT_KEY}
    with (
        server(*serve, port=API, log=folder / "linnet.log", cwd=folder, env=key),
        caching_proxy(folder, EDGE, ORIGIN, ORIGIN_SECRET),
    ):
        yield folder


@pytest.fixture
def origin(folder):
    """Closing it takes the origin down."""
    settings = (ROOT / "dev.env").read_text()
    settings = settings.replace("SOURCE=origin", "SOURCE=edge").replace(
        "FRONT=none", "FRONT=cloudfront"
    )
    settings += "".join(f"LINNET_ORIGIN_SECRET_{slot}={ORIGIN_SECRET}\n" for slot in "AB")
    (folder / "edge.env").write_text(settings)
    watch = [
        "cargo",
        "lambda",
        "watch",
        "-A",
        "127.0.0.1",
        "--ignore-changes",
        "--env-file",
        folder / "edge.env",
    ]
    with contextlib.ExitStack() as running:
        running.enter_context(server(*watch, port=ORIGIN, log=folder / "origin.log"))
        yield running


def api(method, path, body=None):
    reply = request(API, method, path, {"Authorization": f"Bearer {ROOT_KEY}"}, json.dumps(body))
    assert reply.status < 300, reply.text
    return reply.text and json.loads(reply.text)


def shorten(alias):
    api("POST", "/v1/links", {"url": f"https://example.com/{alias}", "alias": alias})


def visit(path, host="short.example", method="GET"):
    reply = request(EDGE, method, path, {"Host": host})
    return reply.status, reply.getheader("X-Cache")


def test_1000_visits_reach_the_origin_a_handful_of_times_and_count_as_1000(folder, origin):
    shorten("viral")
    answers = [visit(f"/viral?fbclid={number}") for number in range(1000)]
    assert {status for status, _ in answers} == {302}
    assert 1 <= sum(cache != "HIT" for _, cache in answers) <= 5
    assert visit("/viral", method="HEAD")[0] == 302

    # One more click at the very end shows when all before it have been counted.
    shorten("last")
    visit("/last")
    wait_until(lambda: "/last" in (folder / "clicks.log").read_text(), 10)
    lines = (folder / "clicks.log").read_bytes().splitlines(keepends=True)
    for start in range(0, len(lines), 500):
        records = [{"Data": line, "PartitionKey": "edge"} for line in lines[start : start + 500]]
        boto3.client("kinesis").put_records(StreamName="linnet-clicks", Records=records)

    wait_until(lambda: api("GET", "/v1/links/last/info")["clicks"] == 1, 120)
    wait_until(lambda: api("GET", "/v1/links/viral/stats")["clicks"] >= 1000, 10)
    assert api("GET", "/v1/links/viral/stats")["clicks"] == 1000


def test_no_visitor_gets_anothers_answer_and_variants_are_counted_from_the_log(folder, origin):
    variants = [{"name": name, "url": f"https://example.com/{name}", "weight": 1} for name in "ab"]
    rules = [{"languages": ["de"], "url": "https://example.com/de"}]
    link = {"url": "example.com", "alias": "split", "forward_query": True}
    api("POST", "/v1/links", link | {"rules": rules, "variants": variants})

    served = collections.Counter()
    for visitor in range(60):
        headers = {
            "User-Agent": f"{BROWSER} n{visitor}",
            "Accept-Language": ["en", "de"][visitor % 2],
        }
        reply = request(EDGE, "GET", f"/split?n={visitor}", headers)
        direct = request(API, "GET", f"/v1/links/split?n={visitor}", headers)
        assert reply.getheader("Location") == direct.getheader("Location")
        assert reply.getheader("X-Cache") == "MISS"
        served[reply.getheader("X-Linnet-Variant")] += 1
    assert len(served) == 3

    wait_until(lambda: "/split?n=59" in (folder / "clicks.log").read_text(), 10)
    lines = [line for line in (folder / "clicks.log").read_text().splitlines() if "/split" in line]
    boto3.client("kinesis").put_record(
        StreamName="linnet-clicks", Data="\n".join(lines), PartitionKey="edge"
    )
    wait_until(lambda: api("GET", "/v1/links/split/stats")["clicks"] == 60, 60)
    report = api("GET", "/v1/links/split/stats")
    by_variant, by_rule = (
        {share["name"]: share["clicks"] for share in report[name]} for name in ["variants", "rules"]
    )
    assert by_variant == {"a": served["a"], "b": served["b"], "other": served["#de"]}
    assert by_rule == {"de": 30, "other": 30}


def test_two_hosts_never_share_an_entry(origin):
    shorten("both")
    hosts = ["one.example", "two.example", "one.example", "two.example"]
    assert [visit("/both", host)[1] for host in hosts] == ["MISS", "MISS", "HIT", "HIT"]


def test_a_miss_is_not_kept(origin):
    assert visit("/new")[0] == 404
    shorten("new")
    assert visit("/new")[0] == 302


@pytest.mark.parametrize("origin_goes_down", [False, True])
def test_a_disabled_link_stops_within_the_budget(origin, origin_goes_down):
    alias = f"stop-{origin_goes_down}".lower()
    shorten(alias)
    assert visit(f"/{alias}") == (302, "MISS")
    api("DELETE", f"/v1/links/{alias}")
    disabled_at = time.monotonic()
    if origin_goes_down:
        origin.close()

    cached = set()
    while (answer := visit(f"/{alias}"))[0] == 302:
        assert time.monotonic() - disabled_at < BUDGET_SECONDS
        cached.add(answer[1])
        time.sleep(0.25)
    assert (answer[0], cached) == ((502, {"HIT", "STALE"}) if origin_goes_down else (410, {"HIT"}))

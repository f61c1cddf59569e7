"""A stack of 0.1.0 is upgraded, gains a redirect-only region, and loses it again."""

import contextlib
import json
import re
import sqlite3

import boto3
import pytest
from emulator import ELSEWHERE, PORT, Stack, deploy, sam_deploy, shorten
from processes import ROOT, request, wait_until

pytestmark = pytest.mark.usefixtures("emulator")
TABLES = ["LinksTable", "SummariesTable", "LimitsTable"]


def change_replica(table, action):
    """The emulator ignores `Replicas` in a template, so this does what CloudFormation would."""
    update = {action: {"RegionName": ELSEWHERE}}
    boto3.client("dynamodb").update_table(TableName=table, ReplicaUpdates=[update])


def with_named_tables(template, copy):
    """The emulator gives an unnamed global table a new name at any update. A named one it keeps, and refuses to replace."""
    table = r"^  (\w+):\n    Type: AWS::DynamoDB::GlobalTable\n(?:    \w+: .*\n)*    Properties:\n"
    text, count = re.subn(
        table, r"\g<0>      TableName: home-\1\n", template.read_text(), flags=re.MULTILINE
    )
    assert count == 2
    copy.write_text(text)
    return copy.name


def store_old_link(table):
    """The stack has today's functions, which its roles are too narrow for. So the item comes from the fixture."""
    fixture = ROOT / "tests/fixtures/0.1.0/data/tables.sqlite"
    with contextlib.closing(sqlite3.connect(f"file:{fixture}?immutable=1", uri=True)) as database:
        for (item,) in database.execute(
            """SELECT item_json FROM "linnet-links" WHERE pk = 'S:link#@#menu'"""
        ):
            boto3.client("dynamodb").put_item(TableName=table, Item=json.loads(item))


def test_upgrade_then_add_and_remove_a_region(bundle):
    old = with_named_tables(ROOT / "tests/deploy/template-0.1.0.yaml", bundle / "old.yaml")
    new = with_named_tables(bundle / "template.yaml", bundle / "new.yaml")
    home = deploy(bundle, "home", old)
    tables = [home.resource(name) for name in TABLES]
    store_old_link(tables[0])
    link = {"url": "https://menu.example/"}

    deploy(bundle, "home", new)
    links = boto3.client("dynamodb").describe_table(TableName=tables[0])["Table"]
    assert links["StreamSpecification"]["StreamViewType"] == "NEW_AND_OLD_IMAGES"
    home.invoke("IndexerFunction")
    home.wait_until_listed("q=menu", 1)
    deploy(bundle, "home", new, ReplicaRegions=ELSEWHERE)
    change_replica(tables[0], "Create")
    assert home.resource("FirstReplicaLagAlarm")
    parameters = dict(pair.split("=") for pair in home.output("ReplicaParameters").split())
    sam_deploy(bundle, "replica", "region.yaml", parameters, ELSEWHERE)
    replica = Stack("replica", ELSEWHERE)
    headers = home.gateway_headers() | {"Host": replica.gateway_host()}

    def visit(path):
        reply = request(PORT, "GET", path, headers)
        return reply.getheader("Location") or reply.status

    assert replica.output("Origin").startswith(
        f"{replica.resource('Api')}.execute-api.{ELSEWHERE}."
    )
    assert request(PORT, "GET", "/menu", {"Host": replica.gateway_host()}).status == 403
    assert [visit("/menu"), visit("/never-made")] == [link["url"], 404]

    # The replica's role reaches home's tables for a click limit.
    limited = {"url": "https://example.com/", "alias": "once", "max_clicks": 1}
    assert json.loads(home.call("POST", "/v1/links", limited).text)["clicks_left"] == 1
    assert [visit("/once"), visit("/once")] == [limited["url"], 410]
    shorten(home, "stopped")
    assert visit("/stopped") != 404
    home.call("DELETE", "/v1/links/stopped")
    wait_until(lambda: visit("/stopped") == 410, 60)

    replica.cloudformation.delete_stack(StackName="replica")
    deploy(bundle, "home", new, ReplicaRegions="")
    change_replica(tables[0], "Delete")
    assert [home.resource(name) for name in TABLES] == tables
    assert home.call("GET", "/menu").getheader("Location") == link["url"]

"""A whole deployment moves from one machine to a stack, and back."""

import json

import pytest
from emulator import deploy
from processes import request, run, server, wait_until

PORT, ROOT_KEY = 8193, "root-key-of-the-machine"
READS = ["links", "links/menu/history", "clicks", "domains", "webhooks", "members"]


@pytest.mark.usefixtures("emulator")
def test_keys_reports_and_secrets_survive_the_way_there_and_back(bundle, tmp_path):
    linnet, stack = bundle / "linnet", deploy(bundle, "moved")

    def serve(folder, **variables):
        flags = ["--data", tmp_path / folder, "--listen", f"127.0.0.1:{PORT}"]
        return server(linnet, "serve", *flags, port=PORT, log=tmp_path / "log", env=variables)

    def on_machine(method, path, body=None, headers=None):
        return request(PORT, method, path, headers, body and json.dumps(body))

    def contents(call):
        found = {path: json.loads(call("GET", f"/v1/{path}", None, admin).text) for path in READS}
        report = json.loads(call("GET", "/v1/links/menu/stats", None, admin).text)
        return {
            "links": [
                (link["id"], link["url"], link["clicks"]) for link in found["links"]["links"]
            ],
            "history": found["links/menu/history"],
            "clicks": found["clicks"]["clicks"],
            "domains": [(each["host"], each["status"]) for each in found["domains"]["domains"]],
            "others": [found["webhooks"], found["members"]],
            "report": [report[part] for part in ["clicks", "uniques", "days", "browsers"]],
        }

    root = {"Authorization": f"Bearer {ROOT_KEY}"}
    with serve("first", LINNET_ADMIN_KEY=ROOT_KEY, LINNET_WEBHOOK_NETWORKS="127.0.0.1"):
        for method, path, body in [
            ("POST", "links", {"url": "example.com/menu", "alias": "Menu"}),
            ("POST", "links", {"url": "example.com/lower", "alias": "menu", "max_clicks": 4}),
            ("PATCH", "links/menu", {"title": "Menu"}),
            ("POST", "domains", {"host": "go.example", "skip_verification": True}),
            ("PUT", "members/a@example.com", {"role": "read"}),
            ("POST", "webhooks", {"url": "http://127.0.0.1:9/", "events": ["link.erased"]}),
            ("POST", "keys", {"role": "admin"}),
        ]:
            reply = on_machine(method, f"/v1/{path}", body, root)
            assert reply.status < 300, reply.text
        admin = {"Authorization": f"Bearer {json.loads(reply.text)['key']}"}
        for _ in range(3):
            assert on_machine("GET", "/menu").status == 302
        wait_until(lambda: contents(on_machine)["report"][0] == 3, 30)
        before = contents(on_machine)
        run(linnet, "backup", "--data", tmp_path / "first", "--output", tmp_path / "there")

    # The function that answers this has a hashing secret of its own by now.
    assert stack.call("GET", "/v1/ready").status == 200
    run(linnet, "restore", tmp_path / "there", "--stack", stack.name, "--resume-webhooks")
    stack.invoke("IndexerFunction")
    stack.wait_until_listed("", 2)
    assert contents(stack.call) == before
    again = run(linnet, "restore", tmp_path / "there", "--stack", stack.name, check=False)
    assert again.returncode == 1 and "overwrites nothing" in again.stdout
    assert [stack.call("GET", "/menu").status for _ in range(2)] == [302, 410]
    wait_until(lambda: contents(stack.call)["report"][0] == 4, 120)
    on_aws = contents(stack.call)

    run(linnet, "backup", "--stack", stack.name, "--output", tmp_path / "back")
    assert json.loads(stack.call("POST", "/v1/erasures", {"ip": "127.0.0.1"}).text)["erased"] >= 3
    run(linnet, "restore", tmp_path / "back", "--data", tmp_path / "second", "--resume-webhooks")
    with serve("second"):
        assert contents(on_machine) == on_aws
        stacks_root = {"Authorization": f"Bearer {stack.secret('RootKey')}"}
        erasure = on_machine("POST", "/v1/erasures", {"ip": "127.0.0.1"}, stacks_root)
        assert json.loads(erasure.text)["erased"] >= 3

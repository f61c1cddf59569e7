"""Sign-on's secret, webhooks, and other clients, on a stack with IAM enforced."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import boto3
import pytest
from emulator import deploy, shorten
from processes import wait_until

pytestmark = pytest.mark.usefixtures("emulator")


@pytest.fixture(scope="module")
def stack(bundle):
    secret = boto3.client("secretsmanager").create_secret(Name="client", SecretString="short")
    # No Lambda function should be able to call loopback, so the template has no parameter for it.
    line = "          LINNET_LIMITS_TABLE: !Ref LimitsTable\n"
    opened = f"{line}          LINNET_WEBHOOK_NETWORKS: 127.0.0.1\n"
    template = (bundle / "template.yaml").read_text().replace(line, opened)
    (bundle / "loopback.yaml").write_text(template)
    return deploy(
        bundle,
        "people",
        "loopback.yaml",
        OidcIssuer="https://127.0.0.1:9",
        OidcClientId="linnet",
        CompatibleApis="shlink,yourls",
        CorsOrigins="https://intranet.example,https://other.example",
        OidcClientSecretArn=secret["ARN"],
    )


@pytest.fixture
def receiver():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            server.events.append(json.loads(body)["type"])
            self.send_response(204)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.events = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_manage_starts_with_its_client_secret_and_a_provider_that_is_down(stack):
    assert "single sign-on" in stack.call("GET", "/app/sign-in").text
    reply = stack.call("GET", "/app/sso")
    assert reply.status == 503 and "keys still work" in reply.text
    assert stack.call("PUT", "/v1/members/a+b@example.com", {"role": "read"}).status == 200
    entries = json.loads(stack.call("GET", "/v1/audit").text)["entries"]
    assert entries[-1]["subject"] == "a+b@example.com"


def test_each_function_queues_its_events_and_deliver_sends_them(stack, receiver):
    events = ["link.clicked", "link.created", "link.erased", "link.updated"]
    webhook = {"url": f"http://127.0.0.1:{receiver.server_port}/", "events": events}
    assert stack.call("POST", "/v1/webhooks", webhook).status == 201
    shorten(stack, "told")
    assert stack.call("GET", "/told").status == 302
    assert stack.call("DELETE", "/v1/links/told").status == 204
    assert stack.call("POST", "/v1/links/told/erase").status == 204

    def all_have_come():
        stack.invoke("DeliverFunction")
        return sorted(set(receiver.events)) == events

    wait_until(all_have_come, 120)


def test_old_clients_and_listed_origins_reach_their_functions(stack):
    # The emulator puts punctuation in the root key, and then garbles that in a query.
    made = stack.call("POST", "/v1/keys", {"workspace": "default", "role": "write"})
    key = json.loads(made.text)["key"]
    link = {"longUrl": "https://example.com/", "customSlug": "moved", "tags": ["a/b"]}
    assert stack.call("POST", "/rest/v3/short-urls", link, {"X-Api-Key": key}).status == 200
    expand = f"/yourls-api.php?action=expand&shorturl=moved&format=simple&signature={key}"
    assert stack.call("GET", expand).text == "https://example.com/"
    assert json.loads(stack.call("GET", "/rest/health").text)["status"] == "pass"
    stack.wait_until_listed("tag=a/b", 1)
    assert json.loads(stack.call("DELETE", "/v1/tags/-?tag=a/b").text)["changed"] == 1

    origin = {"Origin": "https://other.example"}
    for method, path, body in [
        ("POST", "/v1/links", {"url": "example.com"}),
        ("PATCH", "/v1/batch", {"links": [{"code": "moved", "title": "Moved"}]}),
        ("DELETE", "/v1/links/moved", None),
    ]:
        reply = stack.call(method, path, body, origin)
        assert reply.status < 300
        assert reply.headers["Access-Control-Allow-Origin"] == origin["Origin"]

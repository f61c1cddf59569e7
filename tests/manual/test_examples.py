"""The manual's commands do what it says."""

import http.server
import os
import re
import shlex
import socket
import threading

import pytest
from pages import PAGES, blocks, name
from processes import ROOT, run

BINARIES = ROOT / "target/debug"
# tests/server runs that page, as root in a container.
RUN_HERE = [page for page in PAGES if blocks(page, "sh") and page.name != "server.md"]


class Receiver(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(204)
        self.end_headers()


@pytest.fixture(scope="module")
def receiver():
    """The address of a webhook receiver."""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return f"127.0.0.1:{probe.getsockname()[1]}"


def with_checks(script):
    """Turns a command that is followed by `# prints: TEXT` into a call of `expect`."""
    return re.sub(
        r"(?m)^((?:.+\\\n)*.+)\n# prints: (.+)$",
        lambda found: shlex.join(["expect", found[2], found[1]]),
        script,
    )


@pytest.mark.parametrize("page", RUN_HERE, ids=name)
def test_a_page_works_from_top_to_bottom(page, receiver, tmp_path):
    address = free_address()
    script = with_checks("".join(blocks(page, "sh")))
    script = script.replace("127.0.0.1:8080", address).replace("127.0.0.1:9000", receiver)
    environment = {
        "PATH": f"{BINARIES}:{ROOT / '.tools/manual/bin'}:{os.environ['PATH']}",
        "npm_config_offline": "true",
        "npm_config_update_notifier": "false",
        "LINNET_LISTEN": address,
        "LINNET_SERVER": f"http://{address}",
    }
    # What a page tells its reader to install.
    (tmp_path / "node_modules").symlink_to(ROOT / "tests/manual/node_modules")
    reader = shlex.quote(str(ROOT / "tests/manual/reader.sh"))
    run("bash", "-c", f"source {reader}\n{script}", cwd=tmp_path, env=environment)


def test_the_commands_that_cannot_run_here_exist_with_their_flags():
    code = "".join(block for page in PAGES for block in blocks(page, "bash"))
    lines = re.findall(r"(?m)(?:^| )linnet ((?:[a-z-]+ ?){1,2})([^#\n]*)", code)
    assert len(lines) > 10
    commands = run(BINARIES / "linnet", "--help").stdout
    for words, rest in lines:
        command, *more = words.split()
        assert f"\n  {command} " in commands
        usage = run(BINARIES / "linnet", command, "--help").stdout
        if "Commands:" in usage:
            usage = run(BINARIES / "linnet", command, *more, "--help").stdout
        for flag in re.findall(r"--[a-z-]+", words + rest):
            assert re.search(rf"{flag}\b(?!-)", usage), f"linnet {words}has no {flag}"

"""A disk that really is full. It uses the binary that test_manual.py has installed."""

import json

from processes import BROWSER, wait_until

URL, KEY = "http://127.0.0.1:8090", "root-key-of-the-small-disk"
START = f"systemd-run --unit small -E LINNET_ADMIN_KEY={KEY} linnet serve --data /small/data --listen 127.0.0.1:8090 --metrics 127.0.0.1:8091"
FILL = "cat /dev/zero >>/small/filler || true"
BLOCKED = [f"bad-{number}" for number in range(30)]


def test_links_work_and_writes_are_refused_until_there_is_room(machine):
    def linnet(command):
        return machine.run(f"linnet --server {URL} --key {KEY} {command}", check=False)

    def status(path):
        return machine.run(
            f"curl -so /dev/null -A '{BROWSER}' -w '%{{http_code}}' {URL}{path}", check=False
        ).stdout

    machine.run(f"mkdir /small; mount -t tmpfs -o size=16m tmpfs /small; {START}")
    wait_until(
        lambda: status("/v1/ready") == "200" and machine.succeeds("test -s /small/data/reserve"), 60
    )
    for alias in ["before", *BLOCKED]:
        assert linnet(f"shorten example.com --alias {alias}").returncode == 0
    machine.run(FILL)
    refusal = linnet("shorten example.com --alias during")
    assert refusal.returncode == 1 and "disk is full" in refusal.stdout
    assert [status("/before"), status("/during")] == ["302", "404"]
    wait_until(lambda: "disk is full" in machine.output(f"curl -s {URL}/v1/ready"), 10)
    wait_until(
        lambda: machine.succeeds(
            "curl -s 127.0.0.1:8091/metrics | grep -x 'linnet_clicks_dropped_total 1'"
        ),
        10,
    )

    for alias in BLOCKED:
        machine.run(FILL)
        assert linnet(f"edit {alias} --block").returncode == 0
        assert status(f"/{alias}") != "302"

    for signal in ["KILL", "TERM"]:
        for _ in range(5):
            machine.run(
                f"systemctl kill --signal {signal} small; systemctl stop small; systemctl reset-failed; {FILL}; {START}"
            )
            wait_until(lambda: status("/before") == "302", 60)
            machine.run(FILL)
        machine.run("rm /small/filler")
        wait_until(
            lambda: (
                status("/v1/ready") == "200" and machine.succeeds("test -s /small/data/reserve")
            ),
            60,
        )
        assert linnet(f"shorten example.com --alias after-{signal}").returncode == 0
        machine.run(FILL)

    machine.run("rm /small/filler")
    assert [status("/after-KILL"), status("/after-TERM")] == ["302", "302"]
    wait_until(lambda: json.loads(linnet("info after-TERM --json").stdout)["clicks"] == 1, 60)
    assert "is whole: 33 links" in machine.output("linnet check --data /small/data")

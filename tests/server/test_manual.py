"""docs/running/server.md from top to bottom. Each test goes on from the one before."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

from processes import BROWSER, ROOT, run, wait_until

TARGET = "https://example.com/menu.pdf"
ANSWER = "curl --silent --output /dev/null --write-out '%{http_code} %{redirect_url}'"


def report(machine):
    return json.loads(machine.output("linnet stats menu --json"))


def test_the_page_has_no_commands_that_are_not_run_here(manual):
    assert list(manual) == [
        "Install",
        "Turn on https",
        "Show countries",
        "Back up",
        "Restore",
        "Watch it",
        "Upgrade",
    ]


def test_it_installs_without_rust_under_a_hardened_unit(machine, manual):
    assert not machine.succeeds("command -v cargo || command -v rustc")
    assert '"status":"ok"' in machine.output(manual["Install"])
    assert ".symtab" not in machine.output("readelf --sections /usr/local/bin/linnet")
    assert machine.output("systemd-analyze verify /etc/systemd/system/linnet*") == ""
    # Of 10, which is a unit with no limits.
    machine.run("systemd-analyze security --threshold 15 linnet")
    machine.variables["LINNET_KEY"] = machine.output(
        "sed -n 's/^LINNET_ADMIN_KEY=//p' /etc/linnet/linnet.env"
    )


def test_only_verified_names_get_certificates(machine, manual):
    assert f"location: {TARGET}" in machine.output(manual["Turn on https"])
    assert (
        machine.output(f"{ANSWER} http://go.example.com/menu") == "308 https://go.example.com/menu"
    )
    machine.run(f"""
        linnet domains add pending.example.com
        linnet domains add brand.example.com --skip-verification
        linnet shorten {TARGET} --alias menu --domain brand.example.com
    """)
    assert machine.output(f"{ANSWER} https://brand.example.com/menu") == f"302 {TARGET}"
    for name in ["pending", "stranger"]:
        assert not machine.succeeds(f"curl --insecure https://{name}.example.com/menu")
    issued = machine.output("find /var/lib/caddy -name '*.crt' -printf '%f\\n' | sort")
    assert issued.split() == ["brand.example.com.crt", "go.example.com.crt"]


def test_countries_come_from_the_file_and_a_visitor_cannot_name_one(machine, manual):
    machine.run(manual["Show countries"])
    visit = f"curl --fail --user-agent '{BROWSER}'"
    machine.run(
        f"{visit} -H 'CloudFront-Viewer-Country: NZ' -H 'X-Forwarded-For: 8.8.8.8' https://go.example.com/menu"
    )
    # As Caddy would pass on a visitor from the RIPE NCC's network.
    machine.run(f"{visit} -H 'X-Forwarded-For: 193.0.0.1' http://127.0.0.1:8080/menu")
    wait_until(lambda: report(machine)["clicks"] == 2, 30)
    assert {country["name"] for country in report(machine)["countries"]} == {"NL", "unknown"}


def test_a_backup_is_restored(machine, manual):
    assert re.search(r"Z-\w+\.linnet$", machine.output(manual["Back up"]))
    machine.run(f"linnet shorten {TARGET} --alias later")
    machine.run(manual["Restore"])
    assert machine.output(f"{ANSWER} https://go.example.com/later") == "404"
    assert machine.output(f"{ANSWER} https://brand.example.com/menu") == f"302 {TARGET}"
    assert report(machine)["clicks"] == 2


def test_prometheus_takes_the_metrics_and_the_alerts(machine, manual):
    assert machine.output(manual["Watch it"]).endswith("linnet_ready 1")
    assert (
        machine.output("curl --silent http://127.0.0.1:9464/metrics | promtool check metrics") == ""
    )
    served = set(
        re.findall(r"# TYPE (\w+)", machine.output("curl --silent http://127.0.0.1:9464/metrics"))
    )
    assert set(re.findall(r"linnet_\w+", (ROOT / "infra/server/alerts.yml").read_text())) <= served
    assert (
        set(re.findall(r"`(linnet_\w+)`", (ROOT / "docs/reference/monitoring.md").read_text()))
        == served
    )
    run("promtool", "test", "rules", "tests/server/alerts.test.yml")
    wait_until(
        lambda: machine.succeeds(
            "promtool query instant http://127.0.0.1:9090 linnet_ready | grep '=> 1'"
        ),
        90,
    )
    assert "LinnetDiskFilling" in machine.output("curl --silent http://127.0.0.1:9090/api/v1/rules")


def test_no_visitor_gets_an_error_during_an_upgrade(machine, manual):
    visits = f"until [ -e upgraded ]; do {ANSWER} https://go.example.com/menu; echo; done"
    with ThreadPoolExecutor() as pool:
        answers = pool.submit(machine.output, visits)
        try:
            assert '"status":"ok"' in machine.output(manual["Upgrade"])
        finally:
            machine.run("touch upgraded")
    assert set(answers.result().splitlines()) == {f"302 {TARGET}"}


def test_linnets_log_is_json_and_no_log_has_a_key(machine):
    key = machine.variables["LINNET_KEY"]
    machine.run("systemctl stop linnet")
    # Caddy logs an error once it has given up waiting for Linnet.
    machine.run(f"curl 'https://go.example.com/yourls-api.php?signature={key}'")
    wait_until(lambda: machine.succeeds("journalctl -u caddy | grep http.log.error"), 60)
    assert key not in machine.output("journalctl --no-pager --all")
    lines = machine.output(
        "journalctl --output cat _COMM=linnet _SYSTEMD_UNIT=linnet.service"
    ).splitlines()
    assert "stopping" in [json.loads(line)["message"] for line in lines]

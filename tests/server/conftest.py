import json
import re
import shutil

import pytest
from container import booted
from processes import ROOT, run, wait_until

COUNTRIES = "@ip-location-db/geo-whois-asn-country-mmdb/geo-whois-asn-country.mmdb"
NAMES = "go.example.com brand.example.com pending.example.com stranger.example.com"


@pytest.fixture(scope="session")
def machine(tmp_path_factory):
    """With the release archive and a file of countries in /root, and Pebble in the place of Let's Encrypt."""
    archive = run("infra/server/release", "--debug").stdout.split()[-1]
    with booted(tmp_path_factory.mktemp("container")) as container:
        shutil.copy(archive, container.path("/root"))
        shutil.copy(
            ROOT / "tests/server/node_modules" / COUNTRIES, container.path("/root/countries.mmdb")
        )
        container.run(f"echo 127.0.0.1 localhost {NAMES} >/etc/hosts")
        # The packages are there already, and the container can reach no mirror.
        container.run("rm -rf /etc/apt/sources.list* /var/lib/apt/lists/*")
        start_pebble(container)
        yield container


@pytest.fixture(scope="session")
def manual():
    """The commands of the page, by the heading that they stand under."""
    sections = re.split(r"(?m)^## ", (ROOT / "docs/running/server.md").read_text())
    commands = {
        section.splitlines()[0]: "".join(re.findall(r"(?ms)^```sh\n(.*?)^```", section))
        for section in sections
    }
    return {heading: script for heading, script in commands.items() if script}


def start_pebble(container):
    settings = {
        "listenAddress": "127.0.0.1:14000",
        "managementListenAddress": "127.0.0.1:15000",
        "certificate": "/etc/pebble.pem",
        "privateKey": "/etc/pebble.key",
        "httpPort": 80,
        "tlsPort": 443,
    }
    container.path("/etc/pebble.json").write_text(json.dumps({"pebble": settings}))
    container.run("""
        openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost \\
            -keyout /etc/pebble.key -out /etc/pebble.pem
        systemd-run --unit pebble -E PEBBLE_VA_NOSLEEP=1 -E PEBBLE_WFE_NONCEREJECT=0 pebble -config /etc/pebble.json
        mkdir -p /etc/systemd/system/caddy.service.d
        printf '[Service]\\nEnvironment=ACME_CA=https://localhost:14000/dir SSL_CERT_FILE=/etc/pebble.pem' \\
            >/etc/systemd/system/caddy.service.d/pebble.conf
        systemctl daemon-reload
    """)
    trust = "curl --fail --cacert /etc/pebble.pem https://localhost:15000/roots/0 >/etc/ssl/certs/ca-certificates.crt"
    wait_until(lambda: container.succeeds(trust), 60)

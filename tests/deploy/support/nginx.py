"""nginx as a stand-in for CloudFront, with its cache key and log columns taken from the template."""

from cfnlint.decode import cfn_yaml
from processes import ROOT, server

# What the viewer-request function would set.
EDGE_HEADERS = {"x-linnet-host": "$host", "x-linnet-address": "$remote_addr"}

LOG_FIELDS = {
    "timestamp": "$msec",
    "c-ip": "$remote_addr",
    "sc-status": "$status",
    "cs-method": "$request_method",
    "cs-host": "$host",
    "cs-uri-stem": "$request_uri",
    "x-edge-request-id": "$request_id",
    "cs-user-agent": "$http_user_agent",
    "cs-referer": "$http_referer",
    "x-edge-result-type": "$upstream_cache_status",
    "c-country": "-",
    "viewer-response-log-data": "$upstream_http_x_linnet_variant",
}


def caching_proxy(folder, port, origin_port, origin_secret):
    resources = cfn_yaml.load(ROOT / "infra/template.yaml")["Resources"]
    policy = resources["RedirectCachePolicy"]["Properties"]["CachePolicyConfig"]
    keyed = policy["ParametersInCacheKeyAndForwardedToOrigin"]
    key = "".join(EDGE_HEADERS[name] for name in keyed["HeadersConfig"].get("Headers", []))
    key += (
        "$uri" if keyed["QueryStringsConfig"]["QueryStringBehavior"] == "none" else "$request_uri"
    )
    columns = r"\t".join(LOG_FIELDS[name] for name in resources["ClickLog"]["Properties"]["Fields"])
    headers = EDGE_HEADERS | {"x-linnet-origin": origin_secret}

    (folder / "nginx.conf").write_text(f"""
        daemon off;
        master_process off;
        pid nginx.pid;
        events {{}}
        http {{
            {" ".join(f"{kind}_temp_path temp;" for kind in ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"])}
            proxy_cache_path cache keys_zone=edge:1m;
            log_format clicks "{columns}";
            access_log clicks.log clicks;
            server {{
                listen 127.0.0.1:{port};
                location / {{
                    proxy_pass http://127.0.0.1:{origin_port};
                    proxy_cache edge;
                    proxy_cache_key {key};
                    {" ".join(f"proxy_set_header {name} {value};" for name, value in headers.items())}
                    add_header X-Cache $upstream_cache_status always;
                }}
            }}
        }}
    """)
    return server(
        "nginx",
        "-p",
        folder,
        "-c",
        "nginx.conf",
        "-e",
        "stderr",
        port=port,
        log=folder / "nginx.log",
    )

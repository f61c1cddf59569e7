//! Every route of the API against every kind of caller.

use std::collections::BTreeSet;

use linnet_server::routes::Function;
use linnet_store::backend::Table;
use serde_json::json;

use crate::support::{
    App, Browser, Platform, ROOT_KEY, Receiver, apply, fill, on_both_platforms, post, request,
    routes_of,
};

/// The columns of `ROWS`. Everything that a row names belongs to the workspace `ours`, except the
/// link `anonymous`, whose manage token is `token`.
const CALLERS: [&str; 12] = [
    "nobody",
    "bad key",
    "revoked key",
    "token",
    "other token",
    "our read",
    "our write",
    "our admin",
    "their read",
    "their write",
    "their admin",
    "root",
];

/// A route, a request to it, its body, and the status that each caller gets.
#[rustfmt::skip]
const ROWS: &[(&str, &str, &str, &str)] = &[
    //                                                                         -   bad rev tok oth  r   w   a   r   w   a  root
    ("GET /v1/health", "", "",                                                "200 200 200 200 200 200 200 200 200 200 200 200"),
    ("GET /v1/ready", "", "",                                                 "200 200 200 200 200 200 200 200 200 200 200 200"),
    ("GET /v1/tls-check", "?domain=go.example", "",                           "200 200 200 200 200 200 200 200 200 200 200 200"),
    ("POST /v1/links", "", r#"{"url": "example.com"}"#,                       "201 401 401 401 401 403 201 201 403 201 201 201"),
    ("POST /v1/links", "?workspace=ours", r#"{"url": "example.com"}"#,        "401 401 401 401 401 403 201 201 403 403 403 201"),
    ("POST /v1/links", "", r#"{"url": "a.example", "domain": "go.example"}"#, "401 401 401 401 401 403 201 201 403 404 404 201"),
    ("POST /v1/links", "", r#"{"url": "a.example", "imported": {"anonymous": true}}"#,
                                                                              "401 401 401 401 401 403 403 403 403 403 403 201"),
    ("POST /v1/links", "", r#"{"url": "a.example", "imported": {"blocked": true}}"#,
                                                                              "401 401 401 401 401 403 403 403 403 403 403 201"),
    ("POST /api/shorten", "", r#"{"url": "example.com"}"#,                    "201 401 401 401 401 403 201 201 403 201 201 201"),
    ("GET /v1/links/{code}", "ours", "",                                      "302 302 302 302 302 302 302 302 302 302 302 302"),
    ("GET /v1/links/{code}/info", "ours", "",                                 "401 401 401 404 404 200 200 200 404 404 404 200"),
    ("GET /v1/links/{code}/info", "anonymous", "",                            "401 401 401 200 404 404 404 404 404 404 404 200"),
    ("GET /v1/links/{code}/stats", "ours", "",                                "401 401 401 404 404 200 200 200 404 404 404 200"),
    ("GET /v1/links/{code}/stats", "anonymous", "",                           "401 401 401 200 404 404 404 404 404 404 404 200"),
    ("GET /api/info/{code}", "ours", "",                                      "401 401 401 404 404 200 200 200 404 404 404 200"),
    ("GET /api/info/{code}", "anonymous", "",                                 "200 401 401 200 200 200 200 200 200 200 200 200"),
    ("GET /v1/openapi.json", "", "",                                          "200 200 200 200 200 200 200 200 200 200 200 200"),
    ("POST /v1/batch", "?workspace=ours", r#"{"links": []}"#,                 "401 401 401 401 401 403 200 200 403 403 403 200"),
    ("PATCH /v1/batch", "?workspace=ours", r#"{"links": []}"#,                "401 401 401 401 401 403 200 200 403 403 403 200"),
    ("POST /v1/batch/erase", "?workspace=ours", r#"{"links": []}"#,           "401 401 401 401 401 403 200 200 403 403 403 200"),
    ("POST /v1/conversions", "", r#"{"code": "ours", "name": "a", "id": "1"}"#,
                                                                              "401 401 401 401 401 403 201 200 403 404 404 200"),
    ("POST /v1/links/{code}/winner", "ours", r#"{"variant": "none"}"#,        "401 401 401 401 401 403 400 400 404 404 404 400"),
    // It is let in, and then lacks the protocol's headers.
    ("POST /v1/mcp", "", "{}",                                                "401 401 401 401 401 406 406 406 406 406 406 406"),
    ("GET /v1/tags", "?workspace=ours", "",                                   "401 401 401 401 401 200 200 200 403 403 403 200"),
    ("PATCH /v1/tags/{tag}", "a?workspace=ours", r#"{"name": "b"}"#,          "401 401 401 401 401 403 200 200 403 403 403 200"),
    ("DELETE /v1/tags/{tag}", "a?workspace=ours", "",                         "401 401 401 401 401 403 200 200 403 403 403 200"),
    ("GET /v1/links", "?workspace=ours", "",                                  "401 401 401 401 401 200 200 200 403 403 403 200"),
    ("GET /v1/links", "?anonymous=true", "",                                  "401 401 401 401 401 403 403 403 403 403 403 200"),
    ("GET /v1/links", "?all_workspaces=true", "",                             "401 401 401 401 401 403 403 403 403 403 403 200"),
    ("GET /v1/links/{code}/password-hash", "ours", "",                        "401 401 401 404 404 403 403 200 404 404 404 200"),
    ("GET /v1/links/{code}/history", "ours", "",                              "401 401 401 404 404 200 200 200 404 404 404 200"),
    ("GET /v1/links/{code}/qr", "ours", "",                                   "401 401 401 404 404 200 200 200 404 404 404 200"),
    ("POST /v1/qr-codes", "", r#"{"codes": ["ours"]}"#,                       "401 401 401 401 401 200 200 200 404 404 404 200"),
    // Checks are off, since this link's target is no server of the test's.
    ("POST /v1/links/{code}/check", "ours", "",                               "401 401 401 401 401 403 409 409 404 404 404 409"),
    ("PATCH /v1/workspaces/{name}", "ours", r#"{"check_targets": false}"#,    "401 401 401 401 401 403 403 200 403 403 403 200"),
    ("GET /v1/links/{code}/qr", "anonymous", "",                              "401 401 401 200 404 404 404 404 404 404 404 200"),
    ("GET /v1/stats", "?workspace=ours", "",                                  "401 401 401 401 401 200 200 200 403 403 403 200"),
    ("GET /v1/clicks", "?workspace=ours", "",                                 "401 401 401 401 401 200 200 200 403 403 403 200"),
    ("GET /v1/clicks", "?code=ours", "",                                      "401 401 401 401 401 200 200 200 404 404 404 200"),
    ("POST /v1/shares", "", r#"{"code": "ours"}"#,                            "401 401 401 401 401 403 201 201 403 404 404 201"),
    ("GET /v1/shares", "?workspace=ours", "",                                 "401 401 401 401 401 200 200 200 403 403 403 200"),
    ("DELETE /v1/shares/{id}", "1", "",                                       "401 401 401 401 401 403 404 404 403 404 404 404"),
    ("GET /v1/utm-presets", "?workspace=ours", "",                            "401 401 401 401 401 200 200 200 403 403 403 200"),
    ("PUT /v1/utm-presets", "?workspace=ours", r#"{"name": "a", "utm_term": "b"}"#,
                                                                              "401 401 401 401 401 403 200 200 403 403 403 200"),
    ("DELETE /v1/utm-presets", "?workspace=ours&name=none", "",               "401 401 401 401 401 403 404 404 403 403 403 404"),
    ("GET /v1/misses", "", "",                                                "401 401 401 401 401 403 403 403 403 403 403 200"),
    ("POST /v1/erasures", "", r#"{"ip": "192.0.2.1"}"#,                       "401 401 401 401 401 403 403 403 403 403 403 200"),
    ("PATCH /v1/links/{code}", "ours", r#"{"disabled": false}"#,              "401 401 401 401 401 403 200 200 404 404 404 200"),
    ("PATCH /v1/links/{code}", "ours", r#"{"blocked": false}"#,               "401 401 401 401 401 403 403 403 404 404 404 200"),
    ("PATCH /v1/links/{code}", "anonymous", r#"{"disabled": false}"#,         "401 401 401 401 401 404 404 404 404 404 404 200"),
    ("PATCH /v1/links/{code}", "ours", r#"{"workspace": "ours"}"#,            "401 401 401 401 401 403 403 403 404 404 404 200"),
    ("POST /v1/imports", "?workspace=ours", "",                               "401 401 401 401 401 403 201 201 403 403 403 201"),
    ("GET /v1/imports", "?workspace=ours", "",                                "401 401 401 401 401 403 200 200 403 403 403 200"),
    ("POST /v1/imports/{run}/undo", "RUN", "",                                "401 401 401 401 401 403 200 200 403 404 404 200"),
    ("POST /v1/links/{code}/past-visits", "ours", r#"{"visits": []}"#,        "401 401 401 401 401 403 409 409 403 404 404 409"),
    ("POST /v1/abuse-reports", "", r#"{"short_url": "short.example/ours", "reason": "x"}"#,
                                                                              "202 202 202 202 202 202 202 202 202 202 202 202"),
    ("GET /v1/abuse-reports", "", "",                                         "401 401 401 401 401 403 403 403 403 403 403 200"),
    ("DELETE /v1/abuse-reports/{id}", "any", "",                              "401 401 401 401 401 403 403 403 403 403 403 204"),
    ("POST /v1/keys", "", r#"{"workspace": "ours", "role": "admin"}"#,        "401 401 401 401 401 403 403 201 403 403 403 201"),
    ("GET /v1/keys", "?workspace=ours", "",                                   "401 401 401 401 401 403 403 200 403 403 403 200"),
    ("GET /v1/workspaces", "", "",                                            "401 401 401 401 401 403 403 403 403 403 403 200"),
    ("GET /v1/workspaces/{name}", "ours", "",                                 "401 401 401 401 401 200 200 200 403 403 403 200"),
    ("PATCH /v1/workspaces/{name}", "ours", r#"{"time_zone": "Asia/Tokyo"}"#, "401 401 401 401 401 403 403 200 403 403 403 200"),
    ("DELETE /v1/keys/{id}", "REVOKED", "",                                   "401 401 401 401 401 403 403 204 403 403 404 204"),
    ("POST /v1/workspaces", "", r#"{"name": "new"}"#,                         "401 401 401 401 401 403 403 403 403 403 403 201"),
    ("GET /v1/audit", "?workspace=ours", "",                                  "401 401 401 401 401 403 403 200 403 403 403 200"),
    ("GET /v1/members", "?workspace=ours", "",                                "401 401 401 401 401 403 403 200 403 403 403 200"),
    ("PUT /v1/members/{email}", "a@example.com?workspace=ours", r#"{"role": "admin"}"#,
                                                                              "401 401 401 401 401 403 403 200 403 403 403 200"),
    ("DELETE /v1/members/{email}", "a@example.com?workspace=ours", "",        "401 401 401 401 401 403 403 204 403 403 403 204"),
    ("GET /v1/grants", "?workspace=ours", "",                                 "401 401 401 401 401 403 403 200 403 403 403 200"),
    ("PUT /v1/grants", "?workspace=ours", r#"{"group": "a", "role": "admin"}"#,
                                                                              "401 401 401 401 401 403 403 200 403 403 403 200"),
    ("DELETE /v1/grants", "?workspace=ours&group=a", "",                      "401 401 401 401 401 403 403 204 403 403 403 404"),
    ("GET /v1/webhooks", "?workspace=ours", "",                               "401 401 401 401 401 403 403 200 403 403 403 200"),
    ("POST /v1/webhooks", "?workspace=ours", r#"{"url": "RECEIVER", "events": ["link.erased"]}"#,
                                                                              "401 401 401 401 401 403 403 201 403 403 403 201"),
    ("GET /v1/webhooks/{id}", "HOOK", "",                                     "401 401 401 401 401 403 403 200 403 403 404 200"),
    ("PATCH /v1/webhooks/{id}", "HOOK", r#"{"paused": true}"#,                "401 401 401 401 401 403 403 200 403 403 404 200"),
    ("GET /v1/webhooks/{id}/deliveries", "HOOK", "",                          "401 401 401 401 401 403 403 200 403 403 404 200"),
    ("POST /v1/webhooks/{id}/test", "HOOK", "",                               "401 401 401 401 401 403 403 200 403 403 404 200"),
    ("DELETE /v1/webhooks/{id}", "HOOK", "",                                  "401 401 401 401 401 403 403 204 403 403 404 404"),
    ("POST /v1/domains", "", r#"{"host": "new.example", "workspace": "ours"}"#,
                                                                              "401 401 401 401 401 403 403 201 403 403 403 201"),
    ("POST /v1/domains", "", r#"{"host": "skip.example", "skip_verification": true}"#,
                                                                              "401 401 401 401 401 403 403 403 403 403 403 201"),
    ("GET /v1/domains", "?workspace=ours", "",                                "401 401 401 401 401 200 200 200 403 403 403 200"),
    ("POST /v1/domains/{host}/verify", "go.example", "",                      "401 401 401 401 401 403 403 200 403 403 404 200"),
    ("GET /v1/domains/{host}", "go.example", "",                              "401 401 401 401 401 403 403 200 403 403 404 200"),
    ("GET /v1/domains/{host}", "default", "",                                 "401 401 401 401 401 403 403 403 403 403 403 200"),
    ("PATCH /v1/domains/{host}", "default", "{}",                             "401 401 401 401 401 403 403 403 403 403 403 200"),
    ("PATCH /v1/domains/{host}", "go.example", "{}",                          "401 401 401 401 401 403 403 200 403 403 404 200"),
    ("DELETE /v1/domains/{host}", "go.example", "",                           "401 401 401 401 401 403 403 204 403 403 404 204"),
    ("POST /v1/domains/{host}/release", "skip.example", "",                   "401 401 401 401 401 403 403 403 403 403 403 204"),
    ("PUT /v1/denylist/{host}", "bad.example", "",                            "401 401 401 401 401 403 403 403 403 403 403 204"),
    ("POST /v1/denylist", "", r#"{"hosts": ["bad.example"]}"#,                "401 401 401 401 401 403 403 403 403 403 403 200"),
    ("GET /v1/denylist", "", "",                                              "401 401 401 401 401 403 403 403 403 403 403 200"),
    ("DELETE /v1/denylist/{host}", "bad.example", "",                         "401 401 401 401 401 403 403 403 403 403 403 204"),
    ("DELETE /v1/links/{code}", "ours", "",                                   "401 401 401 404 404 403 204 204 404 404 404 204"),
    ("DELETE /v1/links/{code}", "anonymous", "",                              "401 401 401 204 404 404 404 404 404 404 404 204"),
    ("POST /v1/links/{code}/erase", "ours", "",                               "401 401 401 404 404 403 204 204 404 404 404 204"),
    ("POST /v1/links/{code}/erase", "anonymous", "",                          "401 401 401 204 404 404 404 404 404 404 404 204"),
];

/// Each must fare as a bad key does.
async fn things_that_are_no_key(app: &App) -> [(&'static str, String); 3] {
    let make = async |key| app.send(post("/v1/keys?workspace=ours", key).by_root()).await.json(201);
    let expired = make(json!({"role": "admin", "expires_at": "2030-01-01T00:00:01Z"})).await;
    let handed = make(json!({"role": "admin", "handover": true})).await;
    app.set_time("2030-01-01T00:00:01Z");
    [
        ("expired key", expired["key"].as_str().unwrap().to_owned()),
        (
            "handover ticket",
            handed["handover_url"].as_str().unwrap().split_once('=').unwrap().1.to_owned(),
        ),
        ("session", Browser::signed_in(app, ROOT_KEY).await.cookies["linnet_session"].clone()),
    ]
}

#[apply(on_both_platforms)]
async fn each_caller_gets_its_status_and_a_refusal_writes_nothing(platform: Platform) {
    let app = App::start(platform).await;
    app.domain("ours", "go.example").await;
    app.send(
        post("/v1/links?workspace=ours", json!({"url": "example.com", "alias": "ours"})).by_root(),
    )
    .await;
    let revoked = app
        .send(post("/v1/keys", json!({"workspace": "ours", "role": "admin"})).by_root())
        .await
        .json(201);
    let revoked_id = revoked["id"].as_str().unwrap();
    app.send(request("DELETE", &format!("/v1/keys/{revoked_id}")).by_root()).await;

    let run = app.send(request("POST", "/v1/imports?workspace=ours").by_root()).await.json(201);
    let receiver = Receiver::start().await;
    let webhook = json!({"url": receiver.url, "events": ["link.erased"]});
    let webhook = app.send(post("/v1/webhooks?workspace=ours", webhook).by_root()).await.json(201);
    let no_keys = things_that_are_no_key(&app).await;
    let mut members = Vec::new();
    for workspace in ["ours", "theirs"] {
        for role in ["read", "write", "admin"] {
            members.push(app.key(workspace, role).await);
        }
    }
    // The right id with the wrong secret.
    let bad = format!("{}0", &members[2][..members[2].len() - 1]);
    let mut secrets = vec![String::new(), bad, revoked["key"].as_str().unwrap().to_owned()];
    for alias in ["anonymous", "other"] {
        let link = app
            .send(post("/v1/links", json!({"url": "example.com", "alias": alias})))
            .await
            .json(201);
        secrets.push(link["manage_token"].as_str().unwrap().to_owned());
    }
    secrets.extend(members.into_iter().chain([ROOT_KEY.to_owned()]));

    for &(route, argument, body, statuses) in ROWS {
        let (method, pattern) = route.split_once(' ').unwrap();
        let path = fill(
            pattern,
            &argument
                .replace("HOOK", webhook["id"].as_str().unwrap())
                .replace("REVOKED", revoked_id)
                .replace("RUN", run["run"].as_str().unwrap()),
        );
        let statuses: Vec<u16> =
            statuses.split(' ').map(|status| status.parse().unwrap()).collect();
        assert_eq!([statuses.len(), secrets.len()], [CALLERS.len(); 2]);
        let as_bad_keys = no_keys.iter().map(|(name, secret)| ((name, secret), statuses[1]));
        for ((caller, secret), expected) in
            as_bad_keys.chain(CALLERS.iter().zip(&secrets).zip(statuses.clone()))
        {
            // On AWS, what is let through is also held to the function's role. A refusal is the same on both.
            if platform == Platform::Aws && expected >= 400 {
                continue;
            }
            let call = request(method, &path).body(body.replace("RECEIVER", &receiver.url));
            let before = if expected >= 400 { Some(app.items(Table::Links).await) } else { None };
            let reply = app.send(if secret.is_empty() { call } else { call.bearer(secret) }).await;
            assert_eq!(
                reply.status, expected,
                "{method} {path} {body} by {caller}: {}",
                reply.text
            );
            if let Some(before) = before {
                assert!(
                    app.items(Table::Links).await == before,
                    "{method} {path} by {caller} wrote"
                );
            }
        }
    }
}

#[apply(on_both_platforms)]
async fn every_route_has_a_row_and_is_documented(platform: Platform) {
    let app = App::start(platform).await;
    let mut routes = BTreeSet::new();
    for function in [Function::Create, Function::Redirect, Function::Disable, Function::Manage] {
        routes.extend(routes_of(app.functions.router(function).clone()).await);
    }
    routes.retain(|route| !route.contains(" /app/"));
    assert_eq!(routes, ROWS.iter().map(|row| row.0.to_owned()).collect());

    let document = crate::openapi::generated();
    for (method, path) in routes.iter().filter_map(|route| route.split_once(' ')) {
        assert!(
            document["paths"][path][method.to_lowercase()].is_object(),
            "{method} {path} is not in the OpenAPI document"
        );
    }
}

#[apply(on_both_platforms)]
async fn a_wrong_method_is_told_every_right_one(platform: Platform) {
    let app = App::start(platform).await;
    for (pattern, operations) in crate::openapi::generated()["paths"].as_object().unwrap() {
        if pattern.starts_with("/{") {
            continue;
        }
        let reply = app
            .send(request("TRACE", &fill(pattern, if pattern.contains('{') { "x" } else { "" })))
            .await;
        let allowed: BTreeSet<_> = reply
            .header("allow")
            .split(',')
            .filter(|each| *each != "HEAD")
            .map(str::to_lowercase)
            .collect();
        assert_eq!(reply.status, 405, "{pattern}");
        assert_eq!(allowed, operations.as_object().unwrap().keys().cloned().collect(), "{pattern}");
    }
}

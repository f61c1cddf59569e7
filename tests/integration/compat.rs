//! Other shorteners' APIs. `tests/browser` and `tests/clients` call them with their own libraries.

mod shlink;
mod yourls;

use linnet_domain::CompatibleApis;
use linnet_server::routes::Function;
use serde_json::json;
use tempfile::tempdir;

use crate::support::{
    App, BROWSER, Platform, ROOT_KEY, Server, apply, files_in, get, on_both_platforms, post,
    request, routes_of, text_of,
};

async fn start(platform: Platform) -> App {
    App::start_with(platform, |policy| policy.settings.compatible_apis = CompatibleApis::ALL).await
}

/// A route, a request to it, its body, and the status that each caller gets.
#[rustfmt::skip]
const ROWS: &[(&str, &str, &str, &str)] = &[
    //                                                                                      -   bad tok  r   w   a  theirs root
    ("GET /rest/health", "", "",                                                           "200 200 200 200 200 200 200 200"),
    ("GET health", "", "",                                                                 "200 200 200 200 200 200 200 200"),
    ("GET short-urls", "", "",                                                             "401 401 401 200 200 200 200 200"),
    ("POST short-urls", "", r#"{"longUrl": "example.com"}"#,                               "401 401 401 403 200 200 200 200"),
    ("POST short-urls", "", r#"{"longUrl": "example.com", "domain": "go.example"}"#,       "401 401 401 403 200 200 404 200"),
    ("GET short-urls/shorten", "?longUrl=example.com", "",                                 "401 401 401 403 200 200 200 200"),
    ("GET short-urls/{code}", "ours", "",                                                  "401 401 401 200 200 200 404 200"),
    ("PATCH short-urls/{code}", "ours", "{}",                                              "401 401 401 403 200 200 404 200"),
    ("PUT short-urls/{code}", "ours", "{}",                                                "401 401 401 403 200 200 404 200"),
    ("GET short-urls/{code}/redirect-rules", "ours", "",                                   "401 401 401 200 200 200 404 200"),
    ("POST short-urls/{code}/redirect-rules", "ours", "{}",                                "401 401 401 403 200 200 404 200"),
    ("GET short-urls/{code}/visits", "ours", "",                                           "401 401 401 200 200 200 404 200"),
    ("DELETE short-urls/{code}/visits", "ours", "",                                        "501 501 501 501 501 501 501 501"),
    ("GET visits", "", "",                                                                 "401 401 401 200 200 200 200 200"),
    ("GET visits/non-orphan", "", "",                                                      "401 401 401 200 200 200 200 200"),
    ("GET visits/orphan", "", "",                                                          "501 501 501 501 501 501 501 501"),
    ("DELETE visits/orphan", "", "",                                                       "501 501 501 501 501 501 501 501"),
    ("GET mercure-info", "", "",                                                           "501 501 501 501 501 501 501 501"),
    ("GET tags", "", "",                                                                   "401 401 401 200 200 200 200 200"),
    ("GET tags/stats", "", "",                                                             "401 401 401 200 200 200 200 200"),
    ("GET tags/{tag}/visits", "print", "",                                                 "401 401 401 200 200 200 404 404"),
    ("PUT tags", "", r#"{"oldName": "print", "newName": "print"}"#,                        "401 401 401 403 204 204 404 404"),
    ("DELETE tags", "?tags[]=print", "",                                                   "401 401 401 403 204 204 204 204"),
    ("GET domains", "", "",                                                                "401 401 401 200 200 200 200 200"),
    ("GET domains/{domain}/visits", "go.example", "",                                      "401 401 401 200 200 200 404 200"),
    ("PATCH domains/redirects", "", r#"{"domain": "go.example"}"#,                         "401 401 401 403 403 200 404 200"),
    ("PATCH domains/redirects", "", r#"{"domain": "short.example"}"#,                      "401 401 401 403 403 403 403 200"),
    ("GET /yourls-api.php", "?action=expand&shorturl=ours&signature=KEY", "",              "403 403 403 200 200 200 404 200"),
    ("GET /yourls-api.php", "?action=url-stats&shorturl=ours&signature=KEY", "",           "403 403 403 200 200 200 404 200"),
    ("GET /yourls-api.php", "?action=stats&limit=9&signature=KEY", "",                     "403 403 403 200 200 200 200 200"),
    ("POST /yourls-api.php", "", "action=shorturl&url=example.net&signature=KEY",          "403 403 403 403 200 400 200 200"),
    ("DELETE short-urls/{code}", "ours", "",                                               "401 401 401 403 204 404 404 404"),
];

fn route_of(row: &str) -> (&str, String) {
    let (method, path) = row.split_once(' ').unwrap();
    (method, if path.starts_with('/') { path.to_owned() } else { format!("/rest/v3/{path}") })
}

#[apply(on_both_platforms)]
async fn each_caller_gets_its_status_on_every_route(platform: Platform) {
    let app = start(platform).await;
    app.domain("ours", "go.example").await;
    let link = json!({"url": "example.com", "alias": "ours", "editable": true, "tags": ["print"]});
    app.send(post("/v1/links?workspace=ours", link).by_root()).await;
    let token =
        app.send(post("/v1/links", json!({"url": "example.com"}))).await.json(201)["manage_token"]
            .take();
    let mut keys = vec![String::new(), "wrong".to_owned(), token.as_str().unwrap().to_owned()];
    for (workspace, role) in
        [("ours", "read"), ("ours", "write"), ("ours", "admin"), ("theirs", "admin")]
    {
        keys.push(app.key(workspace, role).await);
    }
    keys.push(ROOT_KEY.to_owned());

    for &(route, argument, body, expected) in ROWS {
        let (method, pattern) = route_of(route);
        let mut statuses = Vec::new();
        for key in &keys {
            let path = crate::support::fill(&pattern, &argument.replace("KEY", key));
            let call =
                request(method, &path).header("x-api-key", key).body(body.replace("KEY", key));
            statuses.push(app.send(call).await.status.to_string());
        }
        assert_eq!(statuses.join(" "), expected, "{route} {argument} {body}");
    }
    let mut routes = routes_of(app.functions.router(Function::Manage).clone()).await;
    routes.retain(|route| {
        [" /rest/v3", " /rest/health", " /yourls"].iter().any(|path| route.contains(path))
    });
    assert_eq!(
        routes,
        ROWS.iter()
            .map(|row| route_of(row.0))
            .map(|(method, path)| format!("{method} {path}"))
            .collect()
    );
}

#[tokio::test]
async fn their_paths_are_links_until_an_api_is_served_and_then_cannot_be_taken() {
    let app = App::start_with(Platform::Machine, |policy| {
        policy.settings.compatible_apis = "YOURLS".parse().unwrap()
    })
    .await;
    app.create(json!({"url": "example.com/spa", "alias": "rest/health"})).await;
    assert_eq!(app.outcome(get("/rest/health")).await, "https://example.com/spa");

    let app = start(Platform::Machine).await;
    for alias in ["rest/health", "rest/v2/tags", "yourls-api.php"] {
        let reply = app
            .send(post("/v1/links", json!({"url": "example.com", "alias": alias})).by_root())
            .await;
        reply.assert_problem(400, "invalid_alias", "reserved");
    }
    for alias in ["rest", "rest/v1", "rest/v4/tags", "rest/healthy"] {
        app.create(json!({"url": "example.com/spa", "alias": alias})).await;
        assert_eq!(app.outcome(get(&format!("/{alias}"))).await, "https://example.com/spa");
    }
}

#[tokio::test]
async fn a_key_in_a_query_reaches_no_log_and_no_file() {
    let folder = tempdir().unwrap();
    let log = tempfile::NamedTempFile::new().unwrap();
    let mut command = Server::command(folder.path());
    let server =
        Server::spawn(command.args(["--compat", "shlink,yourls"]).stderr(log.reopen().unwrap()))
            .await;
    let key = server
        .request(reqwest::Method::POST, "/v1/keys")
        .bearer_auth(ROOT_KEY)
        .json(&json!({"role": "write"}))
        .send();
    let key = key.await.unwrap().json::<serde_json::Value>().await.unwrap()["key"]
        .as_str()
        .unwrap()
        .to_owned();
    for (path, status) in [
        ("/yourls-api.php?action=shorturl&url=example.com&signature=", 200),
        ("/yourls-api.php?action=expand&shorturl=nothing&signature=", 404),
        ("/yourls-api.php?timestamp=1&signature=", 403),
        ("/rest/v3/short-urls/shorten?longUrl=example.net&apiKey=", 200),
        ("/old/yourls-api.php?action=version&signature=", 404),
    ] {
        let reply = server
            .request(reqwest::Method::GET, &format!("{path}{key}"))
            .header("user-agent", BROWSER)
            .send()
            .await
            .unwrap();
        assert_eq!(reply.status(), status, "{path}");
    }
    server.stop().await;
    assert!(text_of(log.path()).contains("stopping"));
    for file in files_in(folder.path()).into_iter().chain([log.path().to_owned()]) {
        assert!(!text_of(&file).contains(&key), "{file:?}");
    }
}

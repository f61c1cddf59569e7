//! `--from`, against servers that answer as each service's source or specification says.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use axum::Json;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};
use tokio::net::TcpListener;

use super::states::summary;
use crate::support::{ROOT_KEY, SOURCE_KEY, Terminal, files_in, text_of};

/// A request's query or form.
type Asked = HashMap<String, String>;

/// Serves `answer` to whoever has the key, and asks the first caller to slow down.
async fn service(
    answer: impl Fn(&str, &Asked) -> Response + Clone + Send + Sync + 'static,
) -> String {
    let is_first = Arc::new(Mutex::new(true));
    let handle = async move |uri: Uri, headers: HeaderMap, body: String| {
        assert!(!uri.to_string().contains(SOURCE_KEY), "the key would be in the service's log");
        let asked: Asked = serde_html_form::from_str(uri.query().unwrap_or(&body)).unwrap();
        let mut given = headers
            .values()
            .filter_map(|value| value.to_str().ok())
            .chain(asked.values().map(String::as_str));
        if !given.any(|value| value.trim_start_matches("Bearer ") == SOURCE_KEY) {
            StatusCode::UNAUTHORIZED.into_response()
        } else if std::mem::take(&mut *is_first.lock().unwrap()) {
            (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "0")]).into_response()
        } else {
            answer(uri.path(), &asked)
        }
    };
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(async { axum::serve(listener, axum::Router::new().fallback(handle)).await });
    address
}

fn number(asked: &Asked, name: &str) -> usize {
    asked.get(name).map_or(0, |text| text.parse().unwrap())
}

/// Two at a time, whatever is asked for.
fn shlink_page(rows: &[Value], asked: &Asked) -> Value {
    let data = rows.chunks(2).nth(number(asked, "page") - 1).unwrap_or_default();
    json!({"data": data, "pagination": {"pagesCount": rows.len().div_ceil(2), "totalItems": rows.len()}})
}

fn shlink_link(code: &str, visits: usize, has_rules: bool) -> Value {
    json!({"shortCode": code, "shortUrl": format!("https://old.example/{code}"), "longUrl": format!("https://example.com/{code}?a=own"),
        "dateCreated": "2021-01-10T12:00:00+01:00", "meta": {"validSince": null, "validUntil": null, "maxVisits": null},
        "tags": ["print"], "domain": null, "title": null, "forwardQuery": true, "hasRedirectRules": has_rules,
        "visitsSummary": {"total": visits, "nonBots": visits, "bots": 0}})
}

#[tokio::test]
async fn shlinks_rules_come_whole_or_not_at_all() {
    let rule = |name: &str, priority, conditions: &[(&str, &str)]| {
        let conditions = conditions
            .iter()
            .map(|(kind, value)| json!({"type": kind, "matchKey": null, "matchValue": value}));
        json!({"longUrl": format!("https://example.com/{name}"), "priority": priority, "conditions": conditions.into_iter().collect::<Value>()})
    };
    let address = service(move |path, asked| {
        let links = [
            shlink_link("app1", 0, true),
            shlink_link("plain", 0, false),
            shlink_link("timed", 0, true),
        ];
        Json(match path {
            "/rest/v3/short-urls" => json!({"shortUrls": shlink_page(&links, asked)}),
            "/rest/v3/short-urls/app1/redirect-rules" => json!({"redirectRules": [
                rule("de", 3, &[("geolocation-country-code", "DE")]),
                rule("phone", 1, &[("device", "mobile"), ("language", "fr-CA")]),
                rule("office", 2, &[("device", "desktop"), ("ip-address", "192.0.2.0/24")]),
            ]}),
            "/rest/v3/short-urls/timed/redirect-rules" => {
                json!({"redirectRules": [rule("over", 1, &[("after-date", "2020-01-01")])]})
            }
            _ => panic!("{path}"),
        })
        .into_response()
    })
    .await;
    let terminal = Terminal::start().await;
    (terminal
        .run(&["import", "--from", "shlink", &format!("{address}/rest/v3")])
        .await
        .succeeded())
    .remarked("429 Too Many Requests; trying again")
    .remarked("/app1: warning: its rule for https://example.com/office is left out")
    .remarked("/timed: note: it is disabled, because it has a rule by date");
    assert_eq!(
        terminal.json(&["info", "app1"]).await["rules"],
        json!([
            {"devices": ["ios", "android"], "languages": ["fr-ca"], "url": "https://example.com/phone"},
            {"countries": ["DE"], "url": "https://example.com/de"}
        ])
    );
    assert_eq!(terminal.visit("/plain?a=visit").await, "https://example.com/plain?a=visit");
    terminal
        .run(&["verify", "--from", "shlink", &address])
        .await
        .succeeded()
        .remarked("3 the same");
}

#[tokio::test]
async fn shlinks_visits_enter_the_reports_once_however_often_it_runs() {
    let visit = |date: &str, bot| {
        json!({"date": date, "referer": "https://news.example/secret-page", "userAgent": crate::support::BROWSER, "potentialBot": bot,
            "visitLocation": {"countryCode": "DE", "cityName": "Kleinstadt"}})
    };
    let newest_first =
        ["2024-03-02T23:30:00-01:00", "2024-03-01T12:00:00Z", "2024-03-01T11:00:00Z"]
            .map(|date| visit(date, false));
    let visits = Arc::new(Mutex::new(Vec::from(newest_first)));
    let served = visits.clone();
    let address = service(move |path, asked| {
        let visits = served.lock().unwrap();
        Json(match path {
            "/rest/v3/short-urls" => json!({"shortUrls": shlink_page(&[shlink_link("menu", visits.len(), false)], asked)}),
            _ => json!({"visits": shlink_page(&visits, asked)}),
        })
        .into_response()
    })
    .await;
    let terminal = Terminal::start().await;
    let import = async || {
        terminal.json(&["import", "--from", "shlink", &address, "--visits"]).await["visits"].clone()
    };
    assert_eq!([import().await, import().await], [3, 0]);
    visits
        .lock()
        .unwrap()
        .splice(..0, [visit("2024-03-03T09:00:00Z", false), visit("2024-03-03T08:00:00Z", true)]);
    assert_eq!(import().await, 2);

    for path in ["/v1/links/menu/stats?", "/v1/stats?", "/v1/stats?tag=print&"] {
        let report = terminal
            .server
            .read(&format!("{path}from=2024-03-01&to=2024-03-03"), ROOT_KEY)
            .await
            .unwrap();
        let days: Vec<_> =
            report["days"].as_array().unwrap().iter().map(|day| &day["clicks"]).collect();
        assert_eq!(
            json!([days, report["bots"], report["countries"][0]["name"]]),
            json!([[2, 0, 2], 1, "DE"]),
            "{path}"
        );
    }
    assert_eq!(
        terminal.json(&["info", "menu"]).await["clicks"],
        5,
        "its old total has them already"
    );
    terminal.server.stop().await;
    let stored: String =
        files_in(terminal.folder.path()).iter().map(|file| text_of(file)).collect();
    assert!(
        stored.contains("news.example")
            && !stored.contains("secret-page")
            && !stored.contains("Kleinstadt")
    );
}

#[tokio::test]
async fn yourls_is_asked_for_everything_at_once_when_its_pages_leave_a_gap() {
    let address = service(|path, asked| {
        assert_eq!((path, &*asked["action"], &*asked["format"]), ("/go/yourls-api.php", "stats", "json"));
        let codes = match (number(asked, "start"), number(asked, "limit")) {
            (0, 1_000) => &["a", "b"][..],
            (2, _) => &["b"],
            _ => &["a", "b", "c"],
        };
        let link = |code| json!({"shorturl": format!("https://old.example/{code}"), "url": "https://example.com/", "title": "A &amp; B",
            "timestamp": "2020-01-02 03:04:05", "ip": "192.0.2.1", "clicks": "7"});
        let links: HashMap<_, _> = codes.iter().zip(1..).map(|(code, place)| (format!("link_{place}"), link(code))).collect();
        Json(json!({"links": links, "stats": {"total_links": "3"}})).into_response()
    })
    .await;
    let terminal = Terminal::start().await;
    terminal
        .run(&["import", "--from", "yourls", &format!("{address}/go/")])
        .await
        .succeeded()
        .remarked("3 created, 0 unchanged");
    assert_eq!(
        summary(&terminal, &["title", "clicks"]).await,
        json!([["a", "A & B", 7], ["b", "A & B", 7], ["c", "A & B", 7]])
    );
}

#[tokio::test]
async fn a_kutt_import_that_breaks_off_goes_on_from_its_place() {
    let is_broken = Arc::new(Mutex::new(true));
    let address = service(move |path, asked| {
        let skip = number(asked, "skip");
        if path != "/api/v2/links" {
            return StatusCode::UNAUTHORIZED.into_response();
        } else if skip == 50 && std::mem::take(&mut *is_broken.lock().unwrap()) {
            return StatusCode::INTERNAL_SERVER_ERROR.into_response();
        }
        let link = |id| json!({"id": format!("{id}"), "address": format!("c{id}"), "target": "https://example.com/", "banned": id == 60,
            "password": false, "domain": null, "link": format!("https://old.example/c{id}")});
        Json(json!({"total": 70, "data": (skip..70).take(50).map(link).collect::<Value>()})).into_response()
    })
    .await;
    let terminal = Terminal::start().await;
    let import = ["import", "--from", "kutt", &address];
    terminal
        .run(&import)
        .await
        .failed(1, "go on with --resume '50'")
        .remarked("50 created")
        .remarked("Kutt answered 500");
    terminal
        .run(&[&import[..], &["--resume", "50"]].concat())
        .await
        .succeeded()
        .remarked("20 created, 0 unchanged");
    assert_eq!(terminal.json(&["info", "c60"]).await["status"], "blocked");

    let output =
        terminal.command(&import).env("LINNET_SOURCE_KEY", "wrong").output().await.unwrap();
    assert!(String::from_utf8(output.stderr).unwrap().contains("check LINNET_SOURCE_KEY"));
    assert_eq!(terminal.command(&import).output().await.unwrap().status.code(), Some(2));
}

#[tokio::test]
async fn every_bitly_group_is_read_with_its_archived_links() {
    let address = service(|path, asked| {
        let link = |code: &str, custom: &[&str]| json!({"id": format!("bit.ly/{code}"), "link": format!("https://bit.ly/{code}"),
            "long_url": "https://example.com/", "archived": true, "is_deleted": code == "gone", "custom_bitlinks": custom,
            "created_at": "2020-01-02T03:04:05+0000", "tags": [], "deeplinks": [], "references": {"group": "x"}});
        assert!(!path.ends_with("/bitlinks") || asked["archived"] == "both");
        Json(match (path, asked.get("search_after").map(String::as_str)) {
            ("/v4/groups", _) => json!({"groups": [{"guid": "Bb"}, {"guid": "Ba"}]}),
            ("/v4/groups/Ba/bitlinks", None) => json!({"links": [link("one", &["https://bit.ly/nice"])],
                "pagination": {"next": "https://elsewhere.invalid/v4/groups/Ba/bitlinks?size=1&search_after=x%3D"}}),
            ("/v4/groups/Ba/bitlinks", Some("x=")) => json!({"links": [link("two", &[])], "pagination": {"next": "", "search_after": ""}}),
            ("/v4/groups/Bb/bitlinks", None) => json!({"links": [link("gone", &[])], "pagination": {}}),
            _ if path.ends_with("/clicks/summary") => json!({"total_clicks": 12}),
            _ => panic!("{path}"),
        })
        .into_response()
    })
    .await;
    let terminal = Terminal::start().await;
    terminal.run(&["import", "--from", "bitly", &address]).await.succeeded();
    assert_eq!(
        summary(&terminal, &["status", "clicks"]).await,
        json!([
            ["gone", "disabled", 12],
            ["nice", "active", 12],
            ["one", "active", 0],
            ["two", "active", 12]
        ])
    );
}

/// As Dub does, it orders a first page by date and the others by id, and hides folders and archived links unless asked.
fn dub_page(all: &[Value], asked: &Asked) -> Vec<Value> {
    let is_shown = |link: &&Value| {
        link["folderId"] == json!(asked.get("folderId"))
            && (link["archived"] == false || asked["showArchived"] == "true")
    };
    let mut links: Vec<_> = all.iter().filter(is_shown).cloned().collect();
    let size = number(asked, "pageSize").min(100);
    let order = if asked.contains_key("startingAfter") || asked.contains_key("endingBefore") {
        "id"
    } else {
        "createdAt"
    };
    links.sort_by_key(|link| std::cmp::Reverse(link[order].to_string()));
    let place =
        |name| asked.get(name).map(|id| links.iter().position(|link| link["id"] == **id).unwrap());
    match (place("startingAfter"), place("endingBefore")) {
        (_, Some(end)) => links[end.saturating_sub(size)..end].to_vec(),
        (start, _) => {
            links.into_iter().skip(start.map_or(0, |start| start + 1)).take(size).collect()
        }
    }
}

#[tokio::test]
async fn dubs_links_come_from_every_folder_and_behave_as_they_did() {
    let link = |number: usize, key: &str, more: Value| {
        let mut link = json!({
            "id": format!("link_{number:04}"), "domain": "go.example", "key": key, "url": "https://example.com/?gclid=own",
            "shortLink": format!("https://go.example/{key}"), "archived": false, "expiresAt": null, "expiredUrl": null,
            "disabledAt": null, "password": null, "trackConversion": true, "proxy": false, "title": null, "rewrite": false,
            "doIndex": true, "linkRetentionCleanupDisabledAt": "2025-01-01T00:00:00.000Z", "ios": null, "android": null,
            "geo": null, "testVariants": null, "testStartedAt": null, "testCompletedAt": null, "folderId": null,
            "publicStats": true, "clicks": 3, "tags": [], "workspaceId": "ws_1", "externalId": null,
            "createdAt": format!("2025-01-01T00:00:00.{:03}Z", number * 37 % 400),
        });
        link.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        link
    };
    let test = json!([{"url": "https://a.example/", "percentage": 70}, {"url": "https://b.example/", "percentage": 30}]);
    let special = [
        ("_root", json!({"shortLink": "https://go.example", "url": "https://example.com/home"})),
        ("locked", json!({"password": "hunter2", "folderId": "fold_b"})),
        (
            "over",
            json!({"expiresAt": "2025-02-01T00:00:00.000Z", "expiredUrl": "https://example.com/late", "folderId": "fold_a"}),
        ),
        ("off", json!({"disabledAt": "2025-02-01T00:00:00.000Z"})),
        (
            "app",
            json!({"ios": "https://example.com/ios", "geo": {"DE": "https://example.de/"}, "archived": true, "tags": [{"id": "t", "name": "print"}]}),
        ),
        (
            "testing",
            json!({"testVariants": test, "testCompletedAt": "2099-01-01T00:00:00.000Z", "proxy": true, "title": "Try"}),
        ),
        ("tested", json!({"testVariants": test, "testCompletedAt": "2025-02-01T00:00:00.000Z"})),
        ("xn--caf-dma", json!({})),
    ];
    let special =
        special.into_iter().enumerate().map(|(number, (key, more))| link(300 + number, key, more));
    let all: Vec<_> = (0..260)
        .map(|number| link(number, &format!("n{number}"), json!({})))
        .chain(special)
        .collect();
    let address = service(move |path, asked| match path {
        "/links" => Json(dub_page(&all, asked)).into_response(),
        _ if asked["page"] == "1" => {
            Json(json!([{"id": "fold_b"}, {"id": "fold_a"}])).into_response()
        }
        _ => Json(json!([])).into_response(),
    })
    .await;
    let terminal = Terminal::start().await;
    terminal.ok(&["domains", "add", "go.example", "--skip-verification"]).await;
    terminal
        .run(&["import", "--from", "dub", &address])
        .await
        .succeeded()
        .remarked("268 created, 1 updated");
    terminal.run(&["verify", "--from", "dub", &address]).await.succeeded();

    for (path, expected) in [
        ("/", "https://example.com/home"),
        ("/n0?gclid=visitor", "https://example.com/?gclid=visitor"),
        ("/caf%C3%A9", "https://example.com/?gclid=own"),
        ("/tested", "https://example.com/?gclid=own"),
        ("/over", "https://example.com/late"),
        ("/locked", "200"),
        ("/off", "410"),
    ] {
        let reply = terminal
            .server
            .request(reqwest::Method::GET, path)
            .header("host", "go.example")
            .send()
            .await
            .unwrap();
        assert_eq!(
            reply
                .headers()
                .get("location")
                .map_or(reply.status().as_str(), |to| to.to_str().unwrap()),
            expected,
            "{path}"
        );
    }
    let links = terminal.links().await;
    let named = |code| links.iter().find(|link| link["code"] == code).unwrap();
    let (app, testing) = (named("app"), named("testing"));
    assert_eq!(
        json!([app["archived"], app["tags"], app["rules"][1]["countries"]]),
        json!([true, ["print"], ["DE"]])
    );
    assert_eq!(
        json!([testing["variants"][0]["weight"], testing["card"]["title"]]),
        json!([70, "Try"])
    );
}

#[tokio::test]
async fn dubs_csv_forwards_the_query_too_and_verify_misses_that() {
    let terminal = Terminal::start().await;
    let file = |header| format!("{header}\nhttps://dub.sh/menu,https://example.com/menu\n");
    let dub = file("Short link,Destination URL");
    terminal.import(file("short_url,url"), &[]).await.succeeded();
    terminal.feed(&["verify", "-"], &dub).await.failed(1, "").printed("forward_query");
    terminal.import(&dub, &["--unrestricted", "--update"]).await.succeeded();
    assert_eq!(terminal.visit("/menu?gclid=1").await, "https://example.com/menu?gclid=1");
}

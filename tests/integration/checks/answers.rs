//! What each kind of answer means, and how a site is asked.

use futures_util::future::join_all;
use serde_json::json;

use super::{check, checking};
use crate::support::{Platform, Site, untrusted_site};

/// Its status, its detail and its title.
async fn verdict(url: String) -> String {
    let app = checking(Platform::Machine).await;
    app.create(json!({"url": url, "alias": "menu"})).await;
    let link = check(&app, "menu").await.json(200);
    let parts = [&link["health"]["status"], &link["health"]["detail"], &link["title"]];
    parts.into_iter().filter_map(|part| part.as_str()).collect::<Vec<_>>().join(": ")
}

#[tokio::test]
async fn only_a_definite_failure_is_broken() {
    let site = Site::start().await;
    // It has its port, and does not listen.
    let closed = tokio::net::TcpSocket::new_v4().unwrap();
    closed.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let cases = [
        (site.at("/page"), "ok: Tea & cake"),
        (site.at("/cookie?/page"), "ok: Tea & cake"),
        (site.at("/cookie?myapp://menu"), "ok"),
        (site.at("/endless"), "ok: Long"),
        (site.at("/stalling"), "ok: Long"),
        (site.at("/status?404"), "broken: it answered 404"),
        (site.at("/cookie?/status?410"), "broken: it answered 410"),
        (site.at("/loop"), "broken: it redirects in a loop"),
        ("http://gone.example/".to_owned(), "broken: its host name does not exist"),
        (format!("http://{}/", closed.local_addr().unwrap()), "broken: the connection was refused"),
        (untrusted_site().await, "broken: its certificate is not valid"),
        (site.at("/status?403"), "unknown: it answered 403"),
        (site.at("/status?429"), "unknown: it answered 429"),
        (site.at("/status?503"), "unknown: it answered 503"),
        (site.at("/slow"), "unknown: it did not answer in time"),
        (site.at("/cookie-loop"), "unknown: it keeps redirecting a program that takes no cookies"),
        ("http://dns.broken.example/".to_owned(), "unknown: the connection failed"),
    ];
    // A busy machine may run out of time before it runs out of redirects.
    assert!(verdict(site.at("/further")).await.starts_with("unknown"));
    assert!(site.take_paths().len() <= 11);
    let (urls, expected): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
    assert_eq!(join_all(urls.into_iter().map(verdict)).await, expected);
    for (_, headers, _) in site.take_requests() {
        assert!(
            headers["user-agent"].to_str().unwrap().contains("Linnet/")
                && !headers.contains_key("cookie")
        );
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn no_hop_goes_to_a_private_address_that_is_not_listed() {
    let listed = Site::start().await;
    let private = Site::on("127.0.0.2").await;
    for url in [private.at("/page"), listed.at(&format!("/cookie?{}", private.at("/page")))] {
        assert_eq!(
            verdict(url).await,
            "unknown: it is not on the public internet, so it was not requested"
        );
    }
    let mut app = checking(Platform::Machine).await;
    app.redeploy(|policy| policy.settings.target_networks = Default::default());
    app.create(
        json!({"url": listed.at("/named").replace("127.0.0.1", "localhost"), "alias": "named"}),
    )
    .await;
    assert_eq!(check(&app, "named").await.json(200)["health"]["status"], "unknown");
    assert_eq!((listed.take_paths(), private.take_paths()), (vec!["/cookie".to_owned()], vec![]));
}

#[tokio::test]
async fn a_host_is_asked_once_a_second_by_all_together() {
    let app = checking(Platform::Machine).await;
    let site = Site::start().await;
    for alias in ["a", "b"] {
        app.create(json!({"url": site.at(&format!("/cookie?/{alias}")), "alias": alias})).await;
    }
    tokio::join!(check(&app, "a"), check(&app, "b"));
    let times: Vec<_> = site.take_requests().into_iter().map(|(.., time)| time).collect();
    // On a busy machine, one request can arrive late.
    assert!(times.len() == 4 && (times[3] - times[0]).as_millis() > 2_000, "{times:?}");
}

#[tokio::test]
async fn a_host_that_asks_for_a_rest_gets_it() {
    let app = checking(Platform::Machine).await;
    let site = Site::start().await;
    for alias in ["busy", "other"] {
        app.create(json!({"url": site.at(&format!("/{alias}")), "alias": alias})).await;
    }
    app.check_due().await;
    app.check_due().await;
    assert_eq!(check(&app, "other").await.json(200)["health"]["status"], "unknown");
    assert_eq!(site.take_paths(), ["/busy"]);
}

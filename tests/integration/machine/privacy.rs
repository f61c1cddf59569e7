//! Whose word is taken for a visitor's address, and that it is then not kept.

use std::fs::File;

use axum::http::{HeaderMap, HeaderValue};
use linnet_server::TrustedProxies;
use reqwest::Method;
use serde_json::json;
use tempfile::tempdir;

use crate::support::{ROOT_KEY, Server, files_in, linnet, text_of};

#[test]
fn forwarding_headers_are_believed_only_as_far_as_trusted_proxies_wrote_them() {
    let proxies: TrustedProxies = "10.0.0.0/8, ::1".parse().unwrap();
    for (peer, lines, address, country) in [
        ("192.0.2.9", &["203.0.113.7"][..], "192.0.2.9", ""),
        ("10.0.0.1", &[], "10.0.0.1", "DE"),
        ("10.0.0.1", &["203.0.113.7"], "203.0.113.7", "DE"),
        ("10.0.0.1", &["198.51.100.1, 203.0.113.7, 10.2.2.2"], "203.0.113.7", "DE"),
        ("10.0.0.1", &["198.51.100.1", "203.0.113.7:50412"], "203.0.113.7", "DE"),
        ("10.0.0.1", &["é forged, 203.0.113.7"], "203.0.113.7", "DE"),
        ("10.0.0.1", &["198.51.100.1, unknown"], "10.0.0.1", "DE"),
        ("::1", &["[2001:db8::7]:443"], "2001:db8::7", "DE"),
        ("::1", &["[2001:db8::7]"], "2001:db8::7", "DE"),
    ] {
        let mut headers = HeaderMap::new();
        headers.insert("cloudfront-viewer-country", "DE".parse().unwrap());
        for line in lines {
            headers.append("x-forwarded-for", HeaderValue::from_bytes(line.as_bytes()).unwrap());
        }
        let viewer = proxies.viewer(peer.parse().unwrap(), &headers);
        assert_eq!(
            (viewer.address, viewer.country.as_str()),
            (address.parse().ok(), country),
            "{lines:?}"
        );
    }
}

#[tokio::test]
async fn after_a_run_no_address_is_in_the_data_folder_or_the_log_yet_one_can_be_erased() {
    let folder = tempdir().unwrap();
    let data = folder.path().join("data");
    let addresses = ["203.0.113.77", "2001:db8::77"];
    let mut command = linnet(&["serve", "--trusted-proxies", "127.0.0.0/8"], &data);
    let server =
        Server::spawn(command.stderr(File::create(folder.path().join("log")).unwrap())).await;
    server.create(&json!({"url": "example.com", "alias": "menu"})).await.unwrap();
    for (address, path) in
        addresses.into_iter().flat_map(|address| [(address, "/menu"), (address, "/missing")])
    {
        let visit = server.request(Method::GET, path).header("x-forwarded-for", address);
        let visit = visit
            .header("cloudfront-viewer-country", "NZ")
            .header("referer", format!("http://{address}/"));
        visit.send().await.unwrap();
    }
    server.stop().await;

    let everything: String = files_in(folder.path()).iter().map(|file| text_of(file)).collect();
    assert!(everything.contains(r#"country: "NZ""#));
    assert!(addresses.iter().all(|address| !everything.contains(address)));

    let server = Server::start(&data).await;
    let countries = &server.read("/v1/links/menu/stats", ROOT_KEY).await.unwrap()["countries"];
    assert_eq!(countries, &json!([{"name": "NZ", "clicks": 2, "uniques": 2}]));
    let erasure = server
        .request(Method::POST, "/v1/erasures")
        .bearer_auth(ROOT_KEY)
        .json(&json!({"ip": "2001:DB8:0::77"}));
    assert_eq!(
        erasure.send().await.unwrap().json::<serde_json::Value>().await.unwrap()["erased"],
        1
    );
    assert_eq!(
        server.read("/v1/clicks?code=menu", ROOT_KEY).await.unwrap()["clicks"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
}

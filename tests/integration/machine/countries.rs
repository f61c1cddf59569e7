//! Countries from a file and from a proxy. `tests/server` uses a real file.

use std::fs;

use reqwest::Method;
use serde_json::json;
use tempfile::tempdir;

use crate::support::{Server, eventually, failure, text_of};

/// A file in MaxMind's format that has `record` for the lower half of IPv4, and nothing for the upper.
fn database(record: &[u8]) -> Vec<u8> {
    let number = |value: u8| vec![0xa1, value];
    let metadata = [
        ("binary_format_major_version", number(2)),
        ("binary_format_minor_version", number(0)),
        ("build_epoch", vec![0x01, 0x02, 1]),
        ("database_type", text("Test")),
        ("description", map(&[])),
        ("ip_version", number(4)),
        ("languages", vec![0x00, 0x04]),
        ("node_count", vec![0xc1, 1]),
        ("record_size", number(24)),
    ];
    let only_node = [0, 0, 17, 0, 0, 1];
    let gap = [0; 16];
    [&only_node[..], &gap, record, b"\xab\xcd\xefMaxMind.com", &map(&metadata)].concat()
}

fn text(text: &str) -> Vec<u8> {
    [&[0x40 + text.len() as u8], text.as_bytes()].concat()
}

fn map(entries: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let pairs = entries.iter().flat_map(|(name, value)| [text(name), value.clone()].concat());
    std::iter::once(0xe0 + entries.len() as u8).chain(pairs).collect()
}

#[tokio::test]
async fn a_proxys_header_wins_over_the_file_which_is_read_again_when_it_changes() {
    let folder = tempdir().unwrap();
    let [file, log, data] = ["countries.mmdb", "log", "data"].map(|name| folder.path().join(name));
    let mut command = Server::command(&data);
    command
        .args(["--trusted-proxies", "127.0.0.1", "--country-header", "CF-IPCountry", "--geoip"])
        .arg(&file);
    for (bytes, cause) in [
        (b"text".to_vec(), "cannot read countries"),
        (database(&map(&[("asn", text("1"))])), "no country"),
    ] {
        fs::write(&file, bytes).unwrap();
        assert!(failure(&mut command).await.1.contains(cause), "{cause}");
    }
    fs::write(&file, database(&map(&[("country", map(&[("iso_code", text("DE"))]))]))).unwrap();
    let server = Server::spawn(command.stderr(fs::File::create(&log).unwrap())).await;
    let rules = ["DE", "FR", "NZ"]
        .map(|country| json!({"countries": [country], "url": format!("example.com/{country}")}));
    server
        .create_as_root(&json!({"url": "example.com/none", "alias": "menu", "rules": rules}))
        .await;
    let country = async |address: &str, (name, value): (&str, &str)| {
        let visit = server
            .request(Method::GET, "/menu")
            .header("x-forwarded-for", address)
            .header(name, value);
        visit.send().await.unwrap().headers()["location"]
            .to_str()
            .unwrap()
            .replace("https://example.com/", "")
    };

    let placed = "100.64.0.1";
    let unnamed = ("cf-ipcountry", "");
    for (address, header, expected) in [
        (placed, unnamed, "DE"),
        (placed, ("cf-ipcountry", "NZ"), "NZ"),
        (placed, ("cf-ipcountry", "XX"), "DE"),
        (placed, ("cloudfront-viewer-country", "NZ"), "DE"),
        ("192.0.2.1", unnamed, "none"),
        ("2001:db8::1", unnamed, "none"),
    ] {
        assert_eq!(country(address, header).await, expected, "{address} {header:?}");
    }

    fs::write(&file, "half a download").unwrap();
    eventually("the bad file is noticed", async || text_of(&log).contains("stays in use")).await;
    assert_eq!(country(placed, unnamed).await, "DE");
    fs::write(&file, database(&map(&[("country_code", text("FR"))]))).unwrap();
    eventually("the new file is used", async || country(placed, unnamed).await == "FR").await;
}

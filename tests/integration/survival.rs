//! Flipped bits, lost files, a lost machine, a full disk and floods.

mod damaged_links;
mod flips;
mod floods;
mod hourly_backups;
mod lost_files;
mod repair;
mod small_disk;

use std::fs;
use std::path::Path;

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{ROOT_KEY, Server, linnet};

fn target(number: usize) -> String {
    format!("https://bank.example/{number}/")
}

/// Their aliases are `n0`, `n1` and so on.
async fn add_links(server: &Server, numbers: std::ops::Range<usize>) {
    let links: Vec<_> = numbers
        .map(|number| json!({"url": target(number), "alias": format!("n{number}")}))
        .collect();
    for links in links.chunks(1_000) {
        let batch = server.request(Method::POST, "/v1/batch").bearer_auth(ROOT_KEY);
        assert_eq!(batch.json(&json!({"links": links})).send().await.unwrap().status(), 200);
    }
}

/// Where a visitor is sent, or else the status.
async fn outcome(server: &Server, number: usize) -> String {
    let reply = server.visit(&format!("/n{number}")).await;
    let location = reply.headers().get("location").map(|location| location.to_str().unwrap());
    location.unwrap_or(reply.status().as_str()).to_owned()
}

/// What `linnet check` says, unless that is "whole".
async fn faults(data: &Path) -> Option<String> {
    let output = linnet(&["check"], data).output().await.unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(matches!(output.status.code(), Some(0 | 1)), "{said}");
    (!output.status.success()).then_some(said)
}

/// Why the server is not ready, or nothing.
async fn complaint(server: &Server) -> String {
    let reply: Value = server.visit("/v1/ready").await.json().await.unwrap();
    reply["detail"].as_str().unwrap_or_default().to_owned()
}

async fn metric(server: &Server, name: &str) -> f64 {
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let text = client
        .get(server.announced("Metrics").unwrap())
        .send()
        .await
        .unwrap()
        .text()
        .await
        .unwrap();
    text.lines().find_map(|line| line.strip_prefix(name)?.trim().parse().ok()).unwrap()
}

fn flip(file: &Path, bit: usize) {
    let mut bytes = fs::read(file).unwrap();
    bytes[bit / 8] ^= 1 << (bit % 8);
    fs::write(file, bytes).unwrap();
}

/// Changes one bit of each place that has the text.
fn flip_text(file: &Path, text: &str) {
    let bytes = fs::read(file).unwrap();
    let places = (0..bytes.len()).filter(|&at| bytes[at..].starts_with(text.as_bytes()));
    assert_ne!(places.map(|at| flip(file, 8 * (at + 1) + 2)).count(), 0);
}

async fn kill(server: Server) {
    server.signal("KILL").await;
    server.exit_status().await;
}

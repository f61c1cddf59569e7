//! Checks against public data sets, which are not part of this repository.
//! Run them with `LINNET_DATA_SETS=FOLDER cargo test -- --ignored`.
//!
//! Each file is JSON Lines:
//! - `real_urls.jsonl`: 3,000 links from EbookFoundation/free-programming-books (CC BY 4.0), each as
//!   `input`, with its WHATWG serialisation as `href`.
//! - `bots.jsonl`: as `ua`, the bots of monperrus/crawler-user-agents (MIT) and omrilotan/isbot (Unlicense).
//! - `browsers.jsonl`: as `ua`, the browsers of omrilotan/isbot.

use serde_json::{Value, json};

use crate::support::{App, Platform, apply, get, on_both_platforms};

fn rows(file: &str) -> Vec<Value> {
    let folder =
        std::env::var("LINNET_DATA_SETS").expect("LINNET_DATA_SETS names the folder of data sets");
    let text = std::fs::read_to_string(format!("{folder}/{file}")).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[apply(on_both_platforms)]
#[ignore = "needs the public data sets"]
async fn real_urls_come_back_byte_for_byte(platform: Platform) {
    let app = App::start(platform).await;
    let rows = rows("real_urls.jsonl");
    assert_eq!(rows.len(), 3_000);
    for row in rows {
        let link = app.create(json!({"url": row["input"]})).await;
        let visit = app.send(get(&format!("/{}", link["code"].as_str().unwrap()))).await;
        visit.assert_redirects_to(row["href"].as_str().unwrap());
    }
}

/// The share of a list's user agents that are taken for bots, in percent.
fn flagged(file: &str) -> f64 {
    let rows = rows(file);
    let bots = rows.iter().filter(|row| linnet_clicks::is_bot(row["ua"].as_str().unwrap())).count();
    let percent = 100.0 * bots as f64 / rows.len() as f64;
    println!("{file}: {bots} of {} are taken for bots ({percent:.1}%)", rows.len());
    percent
}

#[test]
#[ignore = "needs the public data sets"]
fn bots_are_found_and_browsers_are_not() {
    assert!(flagged("bots.jsonl") >= 97.0);
    assert!(flagged("browsers.jsonl") <= 5.0);
}

//! Merging the summaries of days that are over, packing their files, and reading on from a saved place.

mod faults;
mod merging;
mod packing;
mod resume;

use linnet_domain::LogLine;
use serde_json::{Value, json};

use crate::support::{App, Shard, address, click_line, files_in, post, text_of};

const NOON: &str = "2030-01-01T12:00:00Z";
const DAY_AFTER: &str = "2030-01-02T03:00:00Z";
const FIRST_DAY: &str = "from=2030-01-01&to=2030-01-01";
const LINES_IN_A_RECORD: usize = 12;

/// Shards whose workspace summaries share a partition.
fn shards(count: u32) -> Vec<Shard> {
    (0..count).map(|number| Shard::new("clicks", 8 * number)).collect()
}

/// Clicks on `/menu` in three hours of the first day. Their referrers make a shard's summary over 1 KB.
fn put_record(shard: &mut Shard) {
    let lines = (0..LINES_IN_A_RECORD as u32).map(|number| LogLine {
        address: address(number),
        referrer: format!("https://{}.{number}.example/", "long".repeat(12)).into(),
        country: ["DE", "JP"][number as usize % 2].into(),
        ..click_line("/menu", &format!("2030-01-01T1{}:30:00Z", number % 3))
    });
    shard.put(lines.map(|line| line.to_string()).collect::<String>());
}

async fn count_a_record(app: &App, shard: &mut Shard) {
    put_record(shard);
    app.line_counter().count_records(&shard.batch(shard.records.len() - 1..)).await.unwrap();
}

async fn erase(app: &App, visitor: u32) -> bool {
    let request = post("/v1/erasures", json!({"ip": address(visitor)}));
    app.send(request.by_root()).await.status == 200
}

fn is_on_disk(app: &App, visitor: u32) -> bool {
    let hash = app.hasher.address(address(visitor).unwrap()).to_string();
    files_in(app.folder.path()).iter().any(|file| text_of(file).contains(&hash))
}

fn ids(rows: &[Value]) -> Vec<String> {
    rows.iter().map(|row| row["id"].as_str().unwrap().to_owned()).collect()
}

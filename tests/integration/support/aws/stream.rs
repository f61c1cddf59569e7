//! Makes what Lambda hands to the aggregator.

use std::net::{IpAddr, Ipv4Addr};

use linnet_aggregator::{KinesisEvent, KinesisRecord};
use linnet_domain::LogLine;

use crate::support::BROWSER;

pub fn click_line<'a>(path: &'a str, at: &str) -> LogLine<'a> {
    let (path, query) = path.split_once('?').unwrap_or((path, ""));
    LogLine {
        at: at.parse().unwrap(),
        address: "203.0.113.7".parse().ok(),
        status: 302,
        method: "GET",
        host: "short.example".into(),
        path,
        query: query.into(),
        user_agent: BROWSER.into(),
        referrer: "".into(),
        result_type: "Hit",
        country: "DE".into(),
        variant: "".into(),
        remark: None,
    }
}

/// A different address for each number.
pub fn address(visitor: u32) -> Option<IpAddr> {
    Some(Ipv4Addr::from_bits(0x0A00_0000 + visitor).into())
}

pub struct Shard {
    stream: String,
    number: u32,
    pub records: Vec<KinesisRecord>,
}

impl Shard {
    pub fn new(stream: &str, number: u32) -> Self {
        Self { stream: stream.to_owned(), number, records: Vec::new() }
    }

    pub fn put(&mut self, data: impl Into<Vec<u8>>) {
        // Too long for `u128`, and it gains a digit on the way, so it sorts wrongly as text.
        let sequence = format!("{}{}", self.records.len() + 5, "0".repeat(55));
        let arn = format!("arn:aws:kinesis:us-east-1:123456789012:stream/{}", self.stream);
        let shard = format!("shardId-{:012}", self.number);
        self.records.push(KinesisRecord::new(arn, &shard, sequence, data.into()));
    }

    pub fn batch(
        &self,
        range: impl std::slice::SliceIndex<[KinesisRecord], Output = [KinesisRecord]>,
    ) -> KinesisEvent {
        KinesisEvent { records: self.records[range].to_vec() }
    }
}

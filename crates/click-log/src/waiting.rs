//! Clicks in memory, between the redirect and the disk. Only here do they have an address.

use std::borrow::Cow;
use std::net::IpAddr;
use std::sync::Arc;

use jiff::Timestamp;
use linnet_clicks::{ClickReader, ClickedLink, Miss};
use linnet_domain::log_line::shortened;
use linnet_domain::{CountryLookup, Link, LogLine, Remark};

use crate::Visits;

/// About 50,000 clicks.
const MAX_BYTES: usize = 16 * 1024 * 1024;
/// In one write. They have a limit of their own, so that a flood of them displaces no click.
const MAX_MISSES: usize = 200;

#[derive(Default)]
pub struct Waiting {
    visits: Vec<Visit>,
    /// Those of all visits, one after the other, so that a visitor waits for no allocation.
    texts: String,
    misses: Vec<Miss>,
}

struct Visit {
    link: ClickedLink,
    at: Timestamp,
    address: Option<IpAddr>,
    remark: Option<Remark>,
    /// Of its user agent, referrer, country and variant.
    lengths: [u16; 4],
}

impl Waiting {
    /// Returns whether there was room.
    pub fn push(&mut self, link: &Link, line: &LogLine<'_>) -> bool {
        if size_of_val(self.visits.as_slice()) + self.texts.len() >= MAX_BYTES {
            return false;
        }
        let lengths =
            [&line.user_agent, &line.referrer, &line.country, &line.variant].map(|text| {
                let text = shortened(text);
                self.texts.push_str(text);
                text.len() as u16
            });
        let &LogLine { at, address, remark, .. } = line;
        self.visits.push(Visit { link: link.into(), at, address, remark, lengths });
        true
    }

    pub fn push_miss(&mut self, miss: Miss) {
        if self.misses.len() < MAX_MISSES {
            self.misses.push(miss);
        }
    }

    /// Leaves it empty, with the room that it had.
    pub fn drain(&mut self, reader: &mut ClickReader, countries: Option<&CountryLookup>) -> Visits {
        let mut texts = self.texts.as_str();
        let mut clicks = Vec::with_capacity(self.visits.len());
        for Visit { link, at, address, remark, lengths } in self.visits.drain(..) {
            let [user_agent, referrer, mut country, variant] = lengths.map(|length| {
                let text;
                (text, texts) = texts.split_at(length.into());
                Cow::Borrowed(text)
            });
            if let Some(lookup) = countries.filter(|_| country.is_empty()) {
                country = address.and_then(&**lookup).unwrap_or_default().into();
            }
            let line = LogLine {
                at,
                address,
                remark,
                user_agent,
                referrer,
                country,
                variant,
                ..LogLine::default()
            };
            clicks.push(reader.read(&line, Arc::new(link)));
        }
        self.texts.clear();
        Visits { clicks, misses: std::mem::take(&mut self.misses) }
    }
}

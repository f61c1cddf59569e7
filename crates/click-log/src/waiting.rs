//! Clicks in memory, between the redirect and the disk. Only here do they have an address.

use std::net::IpAddr;
use std::sync::Arc;

use jiff::Timestamp;
use linnet_clicks::{ClickReader, ClickedLink, Miss, Visit};
use linnet_domain::log_line::shortened;
use linnet_domain::{CountryLookup, Link, LogLine};

use crate::Visits;

/// About 50,000 clicks.
const MAX_BYTES: usize = 16 * 1024 * 1024;
/// In one write. They have a limit of their own, so that a flood of them displaces no click.
const MAX_MISSES: usize = 200;

#[derive(Default)]
pub struct Waiting {
    visits: Vec<Held>,
    /// Those of all visits, one after the other, so that a visitor waits for no allocation.
    texts: String,
    misses: Vec<Miss>,
}

struct Held {
    link: ClickedLink,
    at: Timestamp,
    address: Option<IpAddr>,
    is_prefetch: bool,
    is_scan: bool,
    /// Of the visit's texts.
    lengths: [u16; 5],
}

impl Waiting {
    /// Returns whether there was room.
    pub fn push(&mut self, link: &Link, line: &LogLine<'_>) -> bool {
        if size_of_val(self.visits.as_slice()) + self.texts.len() >= MAX_BYTES {
            return false;
        }
        let Visit {
            at,
            address,
            is_prefetch,
            is_scan,
            user_agent,
            referrer,
            country,
            note,
            sent_query,
        } = Visit::of(line, link);
        let lengths = [user_agent, &referrer, country, note, &sent_query].map(|text| {
            let text = shortened(text);
            self.texts.push_str(text);
            text.len() as u16
        });
        self.visits.push(Held { link: link.into(), at, address, is_prefetch, is_scan, lengths });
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
        for Held { link, at, address, is_prefetch, is_scan, lengths } in self.visits.drain(..) {
            let [user_agent, referrer, country, note, sent_query] = lengths.map(|length| {
                let text;
                (text, texts) = texts.split_at(length.into());
                text
            });
            let lookup = countries.filter(|_| country.is_empty());
            let looked_up = lookup.zip(address).and_then(|(lookup, address)| lookup(address));
            let visit = Visit {
                at,
                address,
                is_prefetch,
                is_scan,
                user_agent,
                referrer: referrer.into(),
                country: looked_up.as_deref().unwrap_or(country),
                note,
                sent_query: sent_query.into(),
            };
            clicks.push(reader.read(&visit, Arc::new(link)));
        }
        self.texts.clear();
        Visits { clicks, misses: std::mem::take(&mut self.misses) }
    }
}

//! Clicks in memory, between the redirect and the disk. Only here do they have an address.

use std::sync::Arc;

use foldhash::HashMap;
use linnet_clicks::{ClickReader, ClickedLink, Miss};
use linnet_domain::log_line::shortened;
use linnet_domain::{CountryLookup, Link, LogLine, VisitorHasher};

use crate::Visits;

/// About 50,000 clicks.
const MAX_BYTES: usize = 16 * 1024 * 1024;
/// In one write. They have a limit of their own, so that a flood of them displaces no click.
const MAX_MISSES: usize = 200;

#[derive(Default)]
pub struct Waiting {
    visits: Vec<(Arc<Link>, LogLine<'static>)>,
    text_bytes: usize,
    misses: Vec<Miss>,
}

impl Waiting {
    /// Returns whether there was room.
    pub fn push(&mut self, link: &Arc<Link>, line: &LogLine<'_>) -> bool {
        if size_of_val(self.visits.as_slice()) + self.text_bytes >= MAX_BYTES {
            return false;
        }
        let mut keep = |text| {
            let text = shortened(text);
            self.text_bytes += text.len();
            text.to_owned().into()
        };
        let line = LogLine {
            user_agent: keep(&line.user_agent),
            referrer: keep(&line.referrer),
            country: keep(&line.country),
            variant: keep(&line.variant),
            at: line.at,
            address: line.address,
            status: line.status,
            remark: line.remark,
            // These only serve to find the link.
            method: "",
            host: "".into(),
            path: "",
            result_type: "",
        };
        self.visits.push((link.clone(), line));
        true
    }

    pub fn push_miss(&mut self, miss: Miss) {
        if self.misses.len() < MAX_MISSES {
            self.misses.push(miss);
        }
    }

    /// Leaves room for as many again.
    pub fn take(&mut self) -> Self {
        let visits = Vec::with_capacity(self.visits.len());
        std::mem::replace(self, Self { visits, ..Self::default() })
    }

    pub fn add_countries(&mut self, lookup: &CountryLookup) {
        for (_, line) in self.visits.iter_mut().filter(|(_, line)| line.country.is_empty()) {
            line.country = line.address.and_then(&**lookup).unwrap_or_default().into();
        }
    }

    pub fn into_visits(self, hasher: &VisitorHasher) -> Visits {
        let mut reader = ClickReader::new(hasher);
        let mut links = HashMap::default();
        let clicks = self.visits.iter().map(|(link, line)| {
            let clicked = links.entry(Arc::as_ptr(link));
            reader
                .read(line, clicked.or_insert_with(|| Arc::new(ClickedLink::from(&**link))).clone())
        });
        Visits { clicks: clicks.collect(), misses: self.misses }
    }
}

//! Which old hosts' links are where now.

use std::collections::BTreeMap;

use linnet_domain::Host;
use serde_json::{Value, json};

use crate::output::{self, counted};

/// A file with more hosts than this has its columns mixed up, and the rest would say nothing new.
const MAX_HOSTS: usize = 100;

/// The old host is `None` for rows that name none.
#[derive(Default)]
pub struct HostCounts(BTreeMap<(Option<Host>, Host), u64>);

impl HostCounts {
    pub fn count(&mut self, old: Option<Host>, new: Host) {
        let hosts = (old, new);
        if self.0.len() < MAX_HOSTS || self.0.contains_key(&hosts) {
            *self.0.entry(hosts).or_default() += 1;
        }
    }

    pub fn to_json(&self) -> Value {
        let entries = self.0.iter().map(
            |((old, new), links)| json!({"from": old.as_ref().map(Host::as_str), "to": new.as_str(), "links": links}),
        );
        entries.collect()
    }

    pub fn remark(&self) {
        for ((old, new), &links) in &self.0 {
            let links = counted(links, "link");
            output::remark(match old {
                Some(old) => format!("{old} → {new}: {links}"),
                None => format!("No host in the file → {new}: {links} (--domain chooses where)"),
            });
        }
        if self.0.keys().any(|(old, new)| old.as_ref().is_some_and(|old| old != new)) {
            output::remark(
                "Addresses on a host that you do not own stay with their service. \
                 For a host that you own, run `linnet domains add HOST` before you import.",
            );
        }
    }
}

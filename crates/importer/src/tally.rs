//! What an import has come to so far.

use std::collections::BTreeSet;

use linnet_domain::Host;
use serde::{Deserialize, Serialize};
use strum::VariantArray;

use crate::{Answered, Outcome, Verdict, host_of};

/// A file with more hosts than this has its columns mixed up, and the rest would say nothing new.
const MAX_HOSTS: usize = 100;

const FAILURES_BEFORE_GIVING_UP: u64 = 10_000;
pub const HOPELESS: &str = "nearly every row so far has failed, 10,000 in all";

#[derive(Default, Serialize, Deserialize)]
pub struct Tally {
    counts: [u64; Verdict::VARIANTS.len()],
    /// The numbers of the rows that did not go in.
    pub failed: BTreeSet<u64>,
    pub hosts: HostCounts,
}

/// Which old hosts' links are where now.
#[derive(Default, Serialize, Deserialize)]
pub struct HostCounts(pub Vec<HostCount>);

#[derive(Serialize, Deserialize)]
pub struct HostCount {
    /// `None` for rows that name none.
    pub from: Option<String>,
    pub to: String,
    pub links: u64,
}

impl Tally {
    /// Takes entries in the order of their rows.
    pub fn add(&mut self, answered: Answered, dry_run: bool) -> Outcome {
        let outcome = answered.judge(&self.failed, dry_run);
        self.counts[outcome.verdict as usize] += 1;
        if !outcome.verdict.went_in() {
            self.failed.insert(outcome.position.number());
        }
        let new_host = outcome.short_url.as_deref().and_then(host_of);
        if let Some(new_host) = new_host.filter(|_| outcome.had_code) {
            self.hosts.count(outcome.old_host.as_ref(), &new_host);
        }
        outcome
    }

    /// Whether the server refuses so nearly every row that the rest would say nothing new.
    pub fn is_hopeless(&self) -> bool {
        let failed = self.of(Verdict::Rejected);
        failed >= FAILURES_BEFORE_GIVING_UP && 100 * failed >= 99 * self.total()
    }

    pub fn of(&self, verdict: Verdict) -> u64 {
        self.counts[verdict as usize]
    }

    pub fn total(&self) -> u64 {
        self.counts.iter().sum()
    }
}

impl HostCounts {
    pub fn count(&mut self, old: Option<&Host>, new: &Host) {
        let from = old.map(Host::as_str);
        let to = new.as_str();
        match self.0.binary_search_by_key(&(from, to), |each| (each.from.as_deref(), &each.to)) {
            Ok(place) => self.0[place].links += 1,
            Err(place) if self.0.len() < MAX_HOSTS => {
                self.0.insert(
                    place,
                    HostCount { from: from.map(str::to_owned), to: to.to_owned(), links: 1 },
                );
            }
            Err(_) => {}
        }
    }

    /// Whether some links now have another host than the one that is printed.
    pub fn has_moves(&self) -> bool {
        self.0.iter().any(|each| each.from.as_ref().is_some_and(|from| *from != each.to))
    }
}

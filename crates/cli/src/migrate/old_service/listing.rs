//! All of a service's links, page after page.

use std::collections::{BTreeSet, VecDeque};
use std::hash::{BuildHasher, RandomState};

use anyhow::{Result, bail, ensure};
use linnet_link_files::{Findings, ObjectReader, ReadOptions, Row};
use serde_json::Value;

use super::{Kind, Object, OldService, Page, yourls};

/// Together, these tell a link from the others at any of the services.
const NAMING_FIELDS: [&str; 5] = ["id", "shortCode", "address", "domain", "shorturl"];

pub struct Listing {
    pub service: OldService,
    /// As the first page gave it.
    pub total: Option<u64>,
    reader: ObjectReader,
    waiting: VecDeque<Object>,
    next: Next,
    is_resumed: bool,
    /// Pages shift when links are made meanwhile, so one can come twice.
    seen: BTreeSet<u64>,
    hasher: RandomState,
    /// How many links came before each page that was asked for, and its place.
    pages: Vec<(u64, Option<String>)>,
}

enum Next {
    Page(Option<String>),
    End,
}

impl Listing {
    pub fn new(service: OldService, options: ReadOptions, resume: Option<String>) -> Self {
        Self {
            service,
            total: None,
            reader: ObjectReader::new(options),
            waiting: VecDeque::new(),
            is_resumed: resume.is_some(),
            next: Next::Page(resume),
            seen: BTreeSet::new(),
            hasher: RandomState::new(),
            pages: Vec::new(),
        }
    }

    pub async fn next_row(&mut self) -> Result<Option<Row>> {
        loop {
            if let Some(link) = self.waiting.pop_front() {
                return Ok(Some(self.reader.read(link)));
            }
            match std::mem::replace(&mut self.next, Next::End) {
                Next::Page(place) => self.read_page(place).await?,
                Next::End if self.missing() == 0 => return Ok(None),
                Next::End => self.look_again()?,
            }
        }
    }

    pub fn findings(&self) -> &Findings {
        self.reader.findings()
    }

    /// Where to go on, if only the first `done` rows were dealt with. `None` is the start.
    pub fn place_after(&self, done: u64) -> Option<&str> {
        self.pages.iter().rfind(|(before, _)| *before <= done)?.1.as_deref()
    }

    async fn read_page(&mut self, place: Option<String>) -> Result<()> {
        self.pages.push((self.seen.len() as u64, place.clone()));
        let Page { links, total, next } = self.service.page(place.as_deref()).await?;
        ensure!(
            next.is_none() || next != place,
            "{} gives the same page again and again",
            self.service.kind
        );
        self.total = self.total.or(total);
        for link in links {
            let name = NAMING_FIELDS.map(|field| link.get(field).map(Value::to_string));
            if self.seen.insert(self.hasher.hash_one(name)) {
                self.waiting.push_back(link);
            }
        }
        self.next = next.map_or(Next::End, |next| Next::Page(Some(next)));
        Ok(())
    }

    fn missing(&self) -> u64 {
        let total = self.total.filter(|_| !self.is_resumed);
        total.unwrap_or(0).saturating_sub(self.seen.len() as u64)
    }

    /// A link that is silently missing would break where it is printed.
    fn look_again(&mut self) -> Result<()> {
        let service = self.service.kind;
        let missing = self.missing();
        let has_asked_for_all =
            self.pages.last().is_some_and(|(_, place)| place.as_deref() == Some(yourls::ALL));
        if service == Kind::Yourls && !has_asked_for_all {
            self.next = Next::Page(Some(yourls::ALL.to_owned()));
            return Ok(());
        }
        self.pages.clear();
        bail!(
            "{service} listed {missing} fewer links than it says it has; if links were deleted meanwhile, run this again, and otherwise import a dump of its database"
        )
    }
}

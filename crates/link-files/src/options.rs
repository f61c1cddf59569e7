//! What a person can say about a file, where the file itself leaves it open.

use std::collections::BTreeMap;
use std::str::FromStr;

use encoding_rs::Encoding;
use linnet_domain::Host;

use crate::{DateOrder, Dates, Field, Mapping};

#[derive(Clone, Default)]
pub struct ReadOptions {
    /// UTF-8 by default. A byte-order mark overrules it.
    pub encoding: Option<&'static Encoding>,
    pub dates: Dates,
    pub mappings: Vec<Mapping>,
    /// Columns that are not read, and that restrict no link whatever they are called.
    pub ignored: Vec<String>,
    /// In a file without a header, each line is one URL.
    pub whole_lines: bool,
    /// Which of several tables or sheets holds the links.
    pub table: Option<String>,
    pub domain_ids: Vec<DomainId>,
    /// Every row goes to one domain, so its own need not be known.
    pub has_one_domain: bool,
    /// Every link passes a visit's query on.
    pub forward_query: bool,
    /// If the file cannot show passwords, expiries or limits, none of its links has any.
    pub unrestricted: bool,
    /// What the file itself has shown of each column's dates.
    pub date_orders: BTreeMap<Field, DateOrder>,
    /// For showing a file to a person, who will then say what its columns are.
    pub takes_any_layout: bool,
}

/// `ID=HOST`: the host behind a number in a `domain_id` column.
#[derive(Clone, Debug)]
pub struct DomainId {
    pub(crate) id: String,
    pub(crate) host: Host,
}

impl FromStr for DomainId {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts = text.split_once('=').and_then(|(id, host)| Some((id, host.parse().ok()?)));
        let (id, host) = parts.ok_or("must be ID=HOST, such as 3=go.example.com")?;
        Ok(Self { id: id.trim().to_owned(), host })
    }
}

//! Which links a listing asks for.

use jiff::Timestamp;
use linnet_domain::{
    Domain, Host, LabelError, Link, LinkKey, Status, Tag, Target, Title, parse_time,
};
use linnet_wire::LinksQuery;
use percent_encoding::percent_decode_str;

use crate::{ErrorKind, Policy, Result, parse_tag};

const MAX_SEARCH_CHARS: usize = 200;

pub struct Filter<'a> {
    tag: Option<Tag>,
    /// In lower case.
    words: Vec<String>,
    pub status: Option<Status>,
    domain: Option<Domain>,
    expires_before: Option<Timestamp>,
    created_by: Option<&'a str>,
}

impl<'a> Filter<'a> {
    pub fn new(policy: &Policy, asked: &'a LinksQuery) -> Result<Self> {
        let LinksQuery { tag, q: search, status, domain, expires_before, created_by, .. } = asked;
        let search = search.as_deref().unwrap_or_default();
        if search.chars().count() > MAX_SEARCH_CHARS {
            return Err(ErrorKind::InvalidText.on("q", LabelError::TooLong(MAX_SEARCH_CHARS)));
        }

        let domain = domain.as_deref().map(|host| policy.domain_named(Some(host)));
        let end = expires_before.as_deref().map(|text| parse_time("expires_before", text));
        Ok(Self {
            tag: parse_tag(tag.as_deref())?,
            words: search.split_whitespace().map(str::to_lowercase).collect(),
            status: status.as_deref().map(str::parse).transpose().map_err(|_| {
                ErrorKind::InvalidQuery.on(
                    "status",
                    "must be active, scheduled, expired, used_up, disabled, blocked or retired",
                )
            })?,
            domain: domain.transpose()?,
            expires_before: end.transpose()?,
            created_by: created_by.as_deref(),
        })
    }

    pub fn is_search(&self) -> bool {
        !self.words.is_empty()
    }

    /// All but the status, which needs the store.
    pub fn admits(&self, link: &Link) -> bool {
        self.tag.as_ref().is_none_or(|tag| link.labels.tags.contains(tag))
            && self.domain.as_ref().is_none_or(|domain| *domain == link.key.domain)
            && self
                .expires_before
                .is_none_or(|time| link.access.expires_at.is_some_and(|end| end < time))
            && self.created_by.is_none_or(|id| {
                link.origin.created_by.as_ref().is_some_and(|key| key.as_str() == id)
            })
            && self.has_words(link)
    }

    /// A target is searched as it is stored, and as a browser shows it.
    fn has_words(&self, link: &Link) -> bool {
        if self.words.is_empty() {
            return true;
        }
        let LinkKey { domain, code } = &link.key;
        let mut text = [domain.host().map_or("", Host::as_str), "/", code.as_str()].concat();
        for label in link
            .labels
            .title
            .iter()
            .map(Title::as_str)
            .chain(link.labels.tags.iter().map(Tag::as_str))
        {
            text.extend([" ", label]);
        }
        for target in link.targets().map(Target::as_str) {
            text.extend([" ", target]);
            if target.contains('%') {
                text.extend([" ", &percent_decode_str(target).decode_utf8_lossy()]);
            }
        }
        let text = text.to_lowercase();
        self.words.iter().all(|word| text.contains(word))
    }
}

//! A link's options as fields of the form, and back.

use jiff::Timestamp;
use linnet_domain::{Link, QueryPrecedence};
use linnet_wire::{CardBody, LinkPatch, Patch};

use serde_json::{Map, Value};

use super::{CARD, LinkForm, RULE, VARIANT};
use crate::forms::merge::Part;
use crate::forms::pasted;
use crate::request::{Fields, LocalTime};

pub const PARTS: &[Part] = &[
    Part { label: "Title", names: &["title"] },
    Part { label: "Starts", names: &["starts_at"] },
    Part { label: "Expires", names: &["expires_at"] },
    Part { label: "Click limit", names: &["max_clicks"] },
    Part { label: "Permanent", names: &["permanent"] },
    Part { label: "Social card", names: &CARD },
    Part { label: "Never checked", names: &["no_check"] },
    Part { label: "Conversions", names: &["track_conversions"] },
    Part { label: "Metadata", names: &["metadata"] },
    Part { label: "Destination", names: &["url"] },
    Part { label: "Rules", names: &RULE },
    Part { label: "Variants", names: &VARIANT },
    Part { label: "Fallback", names: &["expired_url"] },
    Part { label: "Query", names: &["forward_query"] },
    Part { label: "Query that wins", names: &["visit_wins"] },
    Part { label: "Extra path", names: &["forward_path"] },
];
/// The form of a link that is not editable has only this many of them.
pub const PARTS_WITHOUT_ROUTING: usize = 9;

/// Adds all but the addresses that take UTM parameters.
pub fn with_options(fields: Fields, link: &Link, time: &LocalTime) -> Fields {
    let Link { routing, access, labels, .. } = link;
    let tick = |is_on: bool| is_on.then_some("on");
    let to_input = |at: Option<Timestamp>| at.map(|at| time.to_input(at));
    let card = labels.card.as_deref();
    fields
        .with_all("title", &labels.title)
        .with_all("starts_at", to_input(access.starts_at))
        .with_all("expires_at", to_input(access.expires_at))
        .with_all("max_clicks", access.click_limit.map(|limit| limit.max))
        .with_all("permanent", tick(link.permanent))
        .with_all("no_check", tick(labels.no_check))
        .with_all("track_conversions", tick(labels.track_conversions))
        .with_all("metadata", &labels.metadata)
        .with_all(CARD[0], card.map(|card| &card.title))
        .with_all(CARD[1], card.and_then(|card| card.description.as_ref()))
        .with_all(CARD[2], card.and_then(|card| card.image.as_ref()))
        .with_all("expired_url", &routing.fallback)
        .with_all("forward_query", tick(routing.forward_query))
        .with_all("visit_wins", tick(routing.query_precedence == QueryPrecedence::Visit))
        .with_all("forward_path", tick(routing.forward_path))
}

impl LinkForm<'_> {
    /// Of the parts for whose first field `is_wanted` holds.
    pub(super) fn patch(&self, is_wanted: impl Fn(&str) -> bool) -> LinkPatch {
        let switch = |name| is_wanted(name).then(|| self.is_ticked(name));
        let time = |name| {
            Patch::when(is_wanted(name), self.fields.given(name).map(|at| self.time.read_input(at)))
        };
        let precedence =
            |visit| if visit { QueryPrecedence::Visit } else { QueryPrecedence::Target };
        LinkPatch {
            title: is_wanted("title").then(|| self.fields.text("title").to_owned()),
            starts_at: time("starts_at"),
            expires_at: time("expires_at"),
            max_clicks: Patch::when(is_wanted("max_clicks"), self.max_clicks()),
            permanent: switch("permanent"),
            check: switch("no_check").map(|is_off| !is_off),
            track_conversions: switch("track_conversions"),
            metadata: Patch::when(is_wanted("metadata"), self.metadata().and_then(Result::ok)),
            card: Patch::when(is_wanted(CARD[0]), self.card()),
            url: is_wanted("url").then(|| self.url()),
            rules: is_wanted(RULE[0]).then(|| self.rules()),
            variants: is_wanted(VARIANT[0]).then(|| self.variants()),
            expired_url: Patch::when(is_wanted("expired_url"), self.fields.given("expired_url")),
            forward_query: switch("forward_query"),
            query_precedence: switch("visit_wins").map(|visit| precedence(visit).to_string()),
            forward_path: switch("forward_path"),
            ..LinkPatch::default()
        }
    }

    /// The use case refuses 0, and says what a limit must be.
    fn max_clicks(&self) -> Option<u64> {
        let text = self.fields.given("max_clicks")?;
        Some(pasted::whole_number(&text).unwrap_or(0))
    }

    pub(super) fn metadata(&self) -> Option<serde_json::Result<Map<String, Value>>> {
        self.fields.given("metadata").map(|text| serde_json::from_str(&text))
    }

    fn card(&self) -> Option<CardBody> {
        let [title, description, image_url] = CARD.map(|name| self.fields.given(name));
        let card = CardBody { title: title.unwrap_or_default(), description, image_url };
        Some(card).filter(|card| *card != CardBody::default())
    }
}

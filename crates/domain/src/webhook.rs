//! Webhooks: addresses that are told what happens in a workspace.

pub mod delivery;

use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use rand::{CryptoRng, RngExt};
use strum::{Display, EnumString, IntoStaticStr};
use url::Url;

use crate::text::random_text::random_text;
use crate::{Actor, Secret, Workspace};

const ID_CHARS: usize = 12;
const SECRET_PREFIX: &str = "whsec_";

#[derive(Clone, Debug)]
pub struct Webhook {
    pub id: WebhookId,
    pub workspace: Workspace,
    pub url: Url,
    pub events: BTreeSet<EventType>,
    /// It signs each message, so it cannot be stored hashed.
    pub secret: Secret,
    pub created_at: Timestamp,
    pub created_by: Actor,
    /// Who last set its address. 0.2.0 did not note that.
    pub pointed_by: Option<Actor>,
    /// While it is paused, its events wait.
    pub pause: Option<Pause>,
    /// 0 until it is stored.
    pub revision: u64,
}

text_type! {
    WebhookId
}

/// As much of a webhook as is needed to queue its events.
#[derive(Clone, Debug)]
pub struct Subscription {
    pub webhook: WebhookId,
    pub events: BTreeSet<EventType>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, EnumString, IntoStaticStr,
)]
#[strum(const_into_str)]
pub enum EventType {
    #[strum(serialize = "link.created")]
    LinkCreated,
    #[strum(serialize = "link.updated")]
    LinkUpdated,
    #[strum(serialize = "link.erased")]
    LinkErased,
    #[strum(serialize = "link.clicked")]
    LinkClicked,
    #[strum(serialize = "link.broken")]
    LinkBroken,
    #[strum(serialize = "link.recovered")]
    LinkRecovered,
    /// Sent only when someone asks for it.
    #[strum(serialize = "webhook.test")]
    Test,
}

/// Why a webhook is paused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Pause {
    Requested,
    Failing,
    Gone,
    MakerLeft,
    Restored,
}

impl Pause {
    pub fn explanation(self) -> &'static str {
        match self {
            Self::Requested => "an admin paused it",
            Self::Failing => "its receiver took nothing for a day",
            Self::Gone => "its receiver answered 410 Gone",
            Self::MakerLeft => "whoever made it or set its address is no longer an admin here",
            Self::Restored => "it was restored from a backup",
        }
    }
}

impl Webhook {
    pub fn new(
        workspace: Workspace,
        url: Url,
        events: BTreeSet<EventType>,
        created_by: Actor,
        now: Timestamp,
        rng: &mut impl CryptoRng,
    ) -> Self {
        let key = BASE64_STANDARD.encode(rng.random::<[u8; 32]>());
        Self {
            id: WebhookId(random_text(rng, ID_CHARS).into()),
            workspace,
            url,
            events,
            secret: Secret::offered(&format!("{SECRET_PREFIX}{key}")),
            created_at: now,
            pointed_by: Some(created_by.clone()),
            created_by,
            pause: None,
            revision: 0,
        }
    }

    /// The bytes that the secret stands for.
    pub fn signing_key(&self) -> Option<Vec<u8>> {
        BASE64_STANDARD.decode(self.secret.reveal().strip_prefix(SECRET_PREFIX)?).ok()
    }
}

impl WebhookId {
    /// `None` if no webhook can have this id.
    pub fn parse(text: &str) -> Option<Self> {
        (text.len() == ID_CHARS).then(|| Self(text.into()))
    }
}

impl EventType {
    /// Those that a webhook can ask for.
    pub const OFFERED: [Self; 6] = [
        Self::LinkCreated,
        Self::LinkUpdated,
        Self::LinkErased,
        Self::LinkClicked,
        Self::LinkBroken,
        Self::LinkRecovered,
    ];
}

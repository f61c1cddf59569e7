//! The stored form of a link.

pub mod shorthand;

use jiff::Timestamp;
use linnet_domain::{
    Actor, Card, ClickLimit, Code, Country, Device, Domain, ExternalId, Hold, Host, Labels,
    Language, Link, LinkAccess, LinkId, LinkKey, LinkOrigin, LinkState, Metadata, PasswordHash,
    QueryPrecedence, Routing, Rule, RunId, Tag, Target, Title, Variant, VariantName, Workspace,
};
use serde::{Deserialize, Serialize};

use crate::backend::item::{RESTRICTED_FORMAT, bucket_of, is_default, time};
use crate::backend::{Item, Key};
use crate::checks::checkup_item::CheckupItem;
use crate::{Result, StoreError};

/// A partition takes 1,000 writes a second, and one workspace may make 3,000 links in one.
pub const LISTING_BUCKETS: usize = 8;
pub const TIME_DIGITS: usize = 15;
pub const SORT_KEY: &str = "link";

/// Stands for the default domain in keys. No host contains it.
const DEFAULT_DOMAIN: &str = "@";
/// Stands for the workspace of anonymous links. No workspace's name contains it.
pub const NOBODY: &str = "@";

/// Times are epoch milliseconds, except `ttl`, which DynamoDB wants in seconds.
#[serde_with::skip_serializing_none]
#[serde_with::apply(bool => #[serde(default, skip_serializing_if = "is_default")])]
#[serde_with::apply(Vec => #[serde(default, skip_serializing_if = "Vec::is_empty")])]
#[derive(Serialize, Deserialize)]
struct LinkItem<'a> {
    rev: u64,
    id: &'a str,
    domain: &'a str,
    code: &'a str,
    url: &'a str,
    created_at: i64,
    stored_at: i64,
    list_pk: &'a str,
    list_sk: &'a str,
    alias: bool,
    disabled: bool,
    blocked: bool,
    erased: bool,
    archived: bool,
    permanent: bool,
    forward_query: bool,
    editable: bool,
    rules: Vec<RuleItem>,
    variants: Vec<VariantItem>,
    tags: Vec<&'a str>,
    title: Option<&'a str>,
    external_id: Option<&'a str>,
    workspace: Option<&'a str>,
    created_by: Option<&'a str>,
    token_hash: Option<String>,
    imported_clicks: Option<u64>,
    import_run: Option<&'a str>,
    held_for: Vec<String>,
    old_hosts: Vec<&'a str>,
    starts_at: Option<i64>,
    expires_at: Option<i64>,
    ttl: Option<i64>,
    expired_url: Option<&'a str>,
    forward_path: bool,
    visit_query_wins: bool,
    password_hash: Option<&'a str>,
    max_clicks: Option<u64>,
    #[serde(default, skip_serializing_if = "is_default")]
    used_elsewhere: u64,
    card: Option<CardItem>,
    no_check: bool,
    metadata: Option<&'a str>,
    track_conversions: bool,
    checkup: Option<CheckupItem>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct CardItem {
    title: String,
    description: Option<String>,
    image_url: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct RuleItem {
    countries: Vec<String>,
    devices: Vec<String>,
    languages: Vec<String>,
    url: String,
}

#[derive(Serialize, Deserialize)]
struct VariantItem {
    name: String,
    url: String,
    weight: u32,
}

pub fn key(link: &LinkKey) -> Key {
    Key::new(["link#", domain_name(&link.domain), "#", link.code.as_str()].concat(), SORT_KEY)
}

pub fn listing_partition(owner: &str, bucket: usize) -> String {
    format!("{owner}#{bucket}")
}

/// Its partition and its position in the listing index. `owner` is a workspace, or [`NOBODY`].
pub fn listing_keys(owner: &str, created_at: i64, id: &str) -> [String; 2] {
    [
        listing_partition(owner, bucket_of(id, LISTING_BUCKETS)),
        format!("{created_at:0TIME_DIGITS$}{id}"),
    ]
}

pub fn encode(link: &Link, revision: u64) -> Result<Item> {
    let variants = link.routing.variants.iter().map(|variant| VariantItem {
        name: variant.name.to_string(),
        url: variant.target.to_string(),
        weight: variant.weight,
    });
    let owner = link.workspace.as_ref().map_or(NOBODY, Workspace::as_str);
    let created_at = link.origin.created_at.as_millisecond();
    let [list_pk, list_sk] = &listing_keys(owner, created_at, link.id.as_str());
    let fields = LinkItem {
        rev: revision,
        id: link.id.as_str(),
        domain: domain_name(&link.key.domain),
        code: link.key.code.as_str(),
        url: link.routing.target.as_str(),
        created_at,
        stored_at: link.origin.stored_at.as_millisecond(),
        list_pk,
        list_sk,
        alias: link.is_alias,
        disabled: link.state.disabled,
        blocked: link.state.blocked,
        erased: link.state.erased,
        archived: link.labels.archived,
        permanent: link.permanent,
        forward_query: link.routing.forward_query,
        editable: link.editable,
        rules: link.routing.rules.iter().map(RuleItem::from).collect(),
        variants: variants.collect(),
        title: link.labels.title.as_ref().map(Title::as_str),
        tags: link.labels.tags.iter().map(Tag::as_str).collect(),
        external_id: link.labels.external_id.as_ref().map(ExternalId::as_str),
        workspace: link.workspace.as_ref().map(Workspace::as_str),
        created_by: link.origin.created_by.as_ref().map(Actor::as_str),
        token_hash: link.origin.manage_token.map(|hash| hash.to_string()),
        imported_clicks: link.origin.imported_clicks,
        import_run: link.origin.import_run.as_ref().map(RunId::as_str),
        held_for: link.state.held_for.iter().map(Hold::to_string).collect(),
        old_hosts: link.origin.old_hosts.iter().map(Host::as_str).collect(),
        starts_at: link.access.starts_at.map(Timestamp::as_millisecond),
        expires_at: link.access.expires_at.map(Timestamp::as_millisecond),
        ttl: link.access.reclaim_at.map(Timestamp::as_second),
        expired_url: link.routing.fallback.as_ref().map(Target::as_str),
        forward_path: link.routing.forward_path,
        visit_query_wins: link.routing.query_precedence == QueryPrecedence::Visit,
        password_hash: link.access.password.as_ref().map(PasswordHash::as_str),
        max_clicks: link.access.click_limit.map(|limit| limit.max),
        used_elsewhere: link.access.click_limit.map_or(0, |limit| limit.used_elsewhere),
        card: link.labels.card.as_deref().map(CardItem::from),
        no_check: link.labels.no_check,
        metadata: link.labels.metadata.as_ref().map(Metadata::as_str),
        track_conversions: link.labels.track_conversions,
        checkup: link.state.checkup.as_deref().map(CheckupItem::from),
    };
    let item = Item::new(key(&link.key), &fields)?;
    // An older Linnet must refuse such a link, and not ignore what protects it.
    Ok(if link.is_protected() { Item { format: RESTRICTED_FORMAT, ..item } } else { item })
}

pub fn decode(item: &Item) -> Result<Link> {
    let item: LinkItem<'_> = item.decode()?;
    let variants = item.variants.into_iter().map(|VariantItem { name, url, weight }| Variant {
        name: VariantName::from_stored(name),
        target: Target::from_stored(url),
        weight,
    });
    let holds = item.held_for.iter().map(|hold| hold.parse().unwrap_or(Hold::Restriction));
    let manage_token = item.token_hash.map(|hash| hash.parse().map_err(StoreError::malformed));
    let limit = |max| ClickLimit { max, used_elsewhere: item.used_elsewhere };
    let precedence = item.visit_query_wins.then_some(QueryPrecedence::Visit);
    Ok(Link {
        key: link_key(item.domain, item.code),
        id: LinkId::from_stored(item.id),
        is_alias: item.alias,
        workspace: item.workspace.map(Workspace::from_stored),
        revision: item.rev,
        editable: item.editable,
        permanent: item.permanent,
        routing: Routing {
            target: Target::from_stored(item.url),
            rules: item.rules.into_iter().map(Rule::try_from).collect::<Result<_, _>>()?,
            variants: variants.collect(),
            fallback: item.expired_url.map(Target::from_stored),
            forward_query: item.forward_query,
            query_precedence: precedence.unwrap_or(QueryPrecedence::Target),
            forward_path: item.forward_path,
        },
        access: LinkAccess {
            password: item.password_hash.map(PasswordHash::from_stored),
            click_limit: item.max_clicks.map(limit),
            starts_at: item.starts_at.map(time).transpose()?,
            expires_at: item.expires_at.map(time).transpose()?,
            reclaim_at: item.ttl.map(|seconds| time(seconds.saturating_mul(1000))).transpose()?,
        },
        labels: Labels {
            title: item.title.map(Title::from_stored),
            tags: item.tags.into_iter().map(Tag::from_stored).collect(),
            card: item.card.map(|card| Box::new(card.into())),
            external_id: item.external_id.map(ExternalId::from_stored),
            archived: item.archived,
            no_check: item.no_check,
            metadata: item.metadata.map(Metadata::from_stored),
            track_conversions: item.track_conversions,
        },
        origin: LinkOrigin {
            created_by: item.created_by.map(Actor::from_stored),
            manage_token: manage_token.transpose()?,
            created_at: time(item.created_at)?,
            stored_at: time(item.stored_at)?,
            imported_clicks: item.imported_clicks,
            import_run: item.import_run.map(RunId::from_stored),
            old_hosts: item.old_hosts.into_iter().map(Host::from_stored).collect(),
        },
        state: LinkState {
            disabled: item.disabled,
            held_for: holds.collect(),
            blocked: item.blocked,
            erased: item.erased,
            checkup: item.checkup.map(TryInto::try_into).transpose()?.map(Box::new),
        },
    })
}

impl From<&Rule> for RuleItem {
    fn from(rule: &Rule) -> Self {
        Self {
            countries: rule.countries.iter().map(Country::to_string).collect(),
            devices: rule.devices.iter().map(Device::to_string).collect(),
            languages: rule.languages.iter().map(Language::to_string).collect(),
            url: rule.target.to_string(),
        }
    }
}

impl TryFrom<RuleItem> for Rule {
    type Error = StoreError;

    fn try_from(item: RuleItem) -> Result<Self> {
        let devices =
            item.devices.iter().map(|device| device.parse().map_err(StoreError::malformed));
        Ok(Self {
            countries: item.countries.into_iter().map(Country::from_stored).collect(),
            devices: devices.collect::<Result<_, _>>()?,
            languages: item.languages.into_iter().map(Language::from_stored).collect(),
            target: Target::from_stored(item.url),
        })
    }
}

impl From<&Card> for CardItem {
    fn from(Card { title, description, image }: &Card) -> Self {
        Self {
            title: title.to_string(),
            description: description.as_ref().map(Title::to_string),
            image_url: image.as_ref().map(Target::to_string),
        }
    }
}

impl From<CardItem> for Card {
    fn from(CardItem { title, description, image_url }: CardItem) -> Self {
        Self {
            title: Title::from_stored(title),
            description: description.map(Title::from_stored),
            image: image_url.map(Target::from_stored),
        }
    }
}

pub fn domain_name(domain: &Domain) -> &str {
    domain.host().map_or(DEFAULT_DOMAIN, Host::as_str)
}

/// A link's key from the two attributes that name it in any item.
pub fn link_key(domain: &str, code: &str) -> LinkKey {
    let domain = if domain == DEFAULT_DOMAIN {
        Domain::Default
    } else {
        Domain::Branded(Host::from_stored(domain))
    };
    LinkKey { domain, code: Code::from_stored(code) }
}

//! The stored form of a link.

use jiff::Timestamp;
use linnet_domain::{
    Actor, Card, ClickLimit, Code, Country, Cursor, Device, Domain, ExternalId, Hold, Host,
    Language, Link, LinkId, LinkKey, PasswordHash, QueryPrecedence, Rule, RunId, Tag, Target,
    Title, Variant, VariantName, Workspace,
};
use serde::{Deserialize, Serialize};

use crate::StoreError;
use crate::backend::item::{RESTRICTED_FORMAT, bucket_of, is_default, time};
use crate::backend::{Item, Key};

/// A partition takes 1,000 writes a second, and one workspace may make 3,000 links in one.
pub const LISTING_BUCKETS: usize = 8;
pub const TIME_DIGITS: usize = 15;

/// Stands for the default domain in keys. No host contains it.
const DEFAULT_DOMAIN: &str = "@";
/// Stands for the workspace of anonymous links. No workspace's name contains it.
pub const NOBODY: &str = "@";

/// Times are epoch milliseconds, except `ttl`, which DynamoDB wants in seconds.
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
    #[serde(default, skip_serializing_if = "is_default")]
    alias: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    disabled: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    blocked: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    erased: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    permanent: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    forward_query: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    editable: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    rules: Vec<RuleItem>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    variants: Vec<VariantItem>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    tags: Vec<&'a str>,
    #[serde(default, skip_serializing_if = "is_default")]
    title: Option<&'a str>,
    #[serde(default, skip_serializing_if = "is_default")]
    external_id: Option<&'a str>,
    #[serde(default, skip_serializing_if = "is_default")]
    workspace: Option<&'a str>,
    #[serde(default, skip_serializing_if = "is_default")]
    created_by: Option<&'a str>,
    #[serde(default, skip_serializing_if = "is_default")]
    token_hash: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    imported_clicks: Option<u64>,
    #[serde(default, skip_serializing_if = "is_default")]
    import_run: Option<&'a str>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    held_for: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    old_hosts: Vec<&'a str>,
    #[serde(default, skip_serializing_if = "is_default")]
    starts_at: Option<i64>,
    #[serde(default, skip_serializing_if = "is_default")]
    expires_at: Option<i64>,
    #[serde(default, skip_serializing_if = "is_default")]
    ttl: Option<i64>,
    #[serde(default, skip_serializing_if = "is_default")]
    expired_url: Option<&'a str>,
    #[serde(default, skip_serializing_if = "is_default")]
    forward_path: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    visit_query_wins: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    password_hash: Option<&'a str>,
    #[serde(default, skip_serializing_if = "is_default")]
    max_clicks: Option<u64>,
    #[serde(default, skip_serializing_if = "is_default")]
    used_elsewhere: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    card: Option<CardItem>,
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
    Key::new(["link#", domain_name(&link.domain), "#", link.code.as_str()].concat(), "link")
}

/// Where a link stands in its list. It never changes, so paging meets each link once.
pub fn position_of(link: &Link) -> Cursor {
    Cursor(format!("{:0TIME_DIGITS$}{}", link.created_at.as_millisecond(), link.id))
}

pub fn listing_partition(workspace: Option<&Workspace>, bucket: usize) -> String {
    format!("{}#{bucket}", workspace.map_or(NOBODY, Workspace::as_str))
}

pub fn encode(link: &Link, revision: u64) -> Result<Item, StoreError> {
    let variants = link.variants.iter().map(|variant| VariantItem {
        name: variant.name.to_string(),
        url: variant.target.to_string(),
        weight: variant.weight,
    });
    let bucket = bucket_of(link.id.as_str(), LISTING_BUCKETS);
    let fields = LinkItem {
        rev: revision,
        id: link.id.as_str(),
        domain: domain_name(&link.key.domain),
        code: link.key.code.as_str(),
        url: link.target.as_str(),
        created_at: link.created_at.as_millisecond(),
        stored_at: link.stored_at.as_millisecond(),
        list_pk: &listing_partition(link.workspace.as_ref(), bucket),
        list_sk: &position_of(link).0,
        alias: link.is_alias,
        disabled: link.disabled,
        blocked: link.blocked,
        erased: link.erased,
        permanent: link.permanent,
        forward_query: link.forward_query,
        editable: link.editable,
        rules: link.rules.iter().map(RuleItem::from).collect(),
        variants: variants.collect(),
        title: link.title.as_ref().map(Title::as_str),
        tags: link.tags.iter().map(Tag::as_str).collect(),
        external_id: link.external_id.as_ref().map(ExternalId::as_str),
        workspace: link.workspace.as_ref().map(Workspace::as_str),
        created_by: link.created_by.as_ref().map(Actor::as_str),
        token_hash: link.manage_token.map(|hash| hash.to_string()),
        imported_clicks: link.imported_clicks,
        import_run: link.import_run.as_ref().map(RunId::as_str),
        held_for: link.held_for.iter().map(Hold::to_string).collect(),
        old_hosts: link.old_hosts.iter().map(Host::as_str).collect(),
        starts_at: link.starts_at.map(Timestamp::as_millisecond),
        expires_at: link.expires_at.map(Timestamp::as_millisecond),
        ttl: link.reclaim_at.map(Timestamp::as_second),
        expired_url: link.fallback.as_ref().map(Target::as_str),
        forward_path: link.forward_path,
        visit_query_wins: link.query_precedence == QueryPrecedence::Visit,
        password_hash: link.password.as_ref().map(PasswordHash::as_str),
        max_clicks: link.click_limit.map(|limit| limit.max),
        used_elsewhere: link.click_limit.map_or(0, |limit| limit.used_elsewhere),
        card: link.card.as_deref().map(CardItem::from),
    };
    let item = Item::new(key(&link.key), &fields)?;
    Ok(if link.is_protected() { Item { format: RESTRICTED_FORMAT, ..item } } else { item })
}

pub fn decode(item: &Item) -> Result<Link, StoreError> {
    let item: LinkItem<'_> = item.decode()?;
    let variants = item.variants.into_iter().map(|VariantItem { name, url, weight }| Variant {
        name: VariantName::from_stored(name),
        target: Target::from_stored(url),
        weight,
    });
    Ok(Link {
        key: link_key(item.domain, item.code),
        id: LinkId::from_stored(item.id),
        is_alias: item.alias,
        target: Target::from_stored(item.url),
        rules: item.rules.into_iter().map(Rule::try_from).collect::<Result<_, _>>()?,
        variants: variants.collect(),
        permanent: item.permanent,
        forward_query: item.forward_query,
        query_precedence: if item.visit_query_wins {
            QueryPrecedence::Visit
        } else {
            QueryPrecedence::Target
        },
        forward_path: item.forward_path,
        fallback: item.expired_url.map(Target::from_stored),
        password: item.password_hash.map(PasswordHash::from_stored),
        click_limit: item
            .max_clicks
            .map(|max| ClickLimit { max, used_elsewhere: item.used_elsewhere }),
        card: item.card.map(|card| Box::new(card.into())),
        editable: item.editable,
        title: item.title.map(Title::from_stored),
        tags: item.tags.into_iter().map(Tag::from_stored).collect(),
        external_id: item.external_id.map(ExternalId::from_stored),
        workspace: item.workspace.map(Workspace::from_stored),
        created_by: item.created_by.map(Actor::from_stored),
        manage_token: item
            .token_hash
            .map(|hash| hash.parse().map_err(StoreError::malformed))
            .transpose()?,
        created_at: time(item.created_at)?,
        stored_at: time(item.stored_at)?,
        imported_clicks: item.imported_clicks,
        import_run: item.import_run.map(RunId::from_stored),
        old_hosts: item.old_hosts.into_iter().map(Host::from_stored).collect(),
        held_for: item
            .held_for
            .iter()
            .map(|hold| hold.parse().unwrap_or(Hold::Restriction))
            .collect(),
        starts_at: item.starts_at.map(time).transpose()?,
        expires_at: item.expires_at.map(time).transpose()?,
        reclaim_at: item.ttl.map(|seconds| time(seconds.saturating_mul(1000))).transpose()?,
        disabled: item.disabled,
        blocked: item.blocked,
        erased: item.erased,
        revision: item.rev,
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

    fn try_from(item: RuleItem) -> Result<Self, StoreError> {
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

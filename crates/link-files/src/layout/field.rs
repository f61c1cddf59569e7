//! What a column can hold, and the names that shorteners give it.

use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Field {
    Url,
    Code,
    ShortUrl,
    CustomUrl,
    Domain,
    Title,
    Tags,
    CreatedAt,
    StartsAt,
    ExpiresAt,
    Clicks,
    Status,
    Disabled,
    Enabled,
    Blocked,
    Erased,
    Permanent,
    ForwardQuery,
    Editable,
    Rules,
    Variants,
    ExternalId,
    Workspace,
    ExpiredUrl,
    QueryPrecedence,
    ForwardPath,
    MaxClicks,
    ClicksLeft,
    Card,
    HasPassword,
    PasswordHash,
    Password,
    UtmSource,
    UtmMedium,
    UtmCampaign,
    UtmTerm,
    UtmContent,
    HeldFor,
    OldHosts,
    Archived,
    Check,
    Metadata,
    TrackConversions,
}

/// Each field's own name, then its other names from the surest down. Fields choose columns in this
/// order, so `Link` is the target only where no better name is, and otherwise the short link.
#[rustfmt::skip]
pub const NAMES: &[(Field, &str, &[&str])] = &[
    (Field::Url, "url", &[
        "long url", "destination url", "original url", "target url", "destination", "target", "long link",
        "original link", "destination link", "full url", "redirect url", "landing page",
        "landing page url", "final url", "long", "url", "link", "urls", "links",
    ]),
    (Field::Code, "code", &[
        "short code", "keyword", "slashtag", "alias", "custom alias", "slug", "custom slug", "back half",
        "custom back half", "code", "key", "path", "short",
    ]),
    (Field::ShortUrl, "short_url", &["short url", "short link", "bitlink", "shortened url", "link", "url"]),
    (Field::CustomUrl, "custom_url", &["custom link", "custom bitlink", "custom links", "custom bitlinks", "custom url"]),
    (Field::Domain, "domain", &["domain", "short domain"]),
    (Field::Title, "title", &["title", "link title", "name"]),
    (Field::Tags, "tags", &["tags", "tag"]),
    (Field::CreatedAt, "created_at", &[
        "created at", "date created", "created", "created on", "created date", "creation date", "timestamp", "date",
    ]),
    (Field::StartsAt, "starts_at", &["starts at", "starts", "valid since", "valid from", "start date", "active from"]),
    (Field::ExpiresAt, "expires_at", &[
        "expires at", "valid until", "expires", "expires on", "expire at", "expired at", "expiry", "expiry date",
        "expiration", "expiration date", "expire in", "expiry time", "expiration at", "end date",
    ]),
    (Field::Clicks, "clicks", &[
        "total clicks", "clicks", "visits", "engagements", "total engagements", "click count", "hits", "visit count",
        "visits count",
    ]),
    (Field::Status, "status", &["status"]),
    (Field::Disabled, "disabled", &["disabled", "is disabled", "disabled at", "deleted", "is deleted", "deleted at"]),
    (Field::Enabled, "enabled", &["enabled", "is enabled", "active", "is active"]),
    (Field::Blocked, "blocked", &["blocked", "is blocked", "banned", "is banned"]),
    (Field::Erased, "erased", &["erased"]),
    (Field::Permanent, "permanent", &["permanent"]),
    (Field::ForwardQuery, "forward_query", &["forward query", "redirect with query"]),
    (Field::Editable, "editable", &["editable"]),
    (Field::Rules, "rules", &["rules"]),
    (Field::Variants, "variants", &["variants"]),
    (Field::ExternalId, "external_id", &["external id"]),
    (Field::Workspace, "workspace", &["workspace"]),
    (Field::ExpiredUrl, "expired_url", &["expired url", "fallback url", "expiration url"]),
    (Field::QueryPrecedence, "query_precedence", &["query precedence"]),
    (Field::ForwardPath, "forward_path", &["forward path"]),
    (Field::MaxClicks, "max_clicks", &["max clicks", "max visits", "click limit", "clicks limit"]),
    (Field::ClicksLeft, "clicks_left", &["clicks left"]),
    (Field::Card, "card", &["card"]),
    (Field::HasPassword, "has_password", &["has password", "password protected", "password enabled at"]),
    (Field::PasswordHash, "password_hash", &["password hash"]),
    (Field::Password, "password", &["password"]),
    (Field::UtmSource, "utm_source", &["utm source"]),
    (Field::UtmMedium, "utm_medium", &["utm medium"]),
    (Field::UtmCampaign, "utm_campaign", &["utm campaign"]),
    (Field::UtmTerm, "utm_term", &["utm term"]),
    (Field::UtmContent, "utm_content", &["utm content"]),
    (Field::HeldFor, "held_for", &["held for"]),
    (Field::OldHosts, "old_hosts", &["old hosts"]),
    (Field::Archived, "archived", &["archived", "is archived"]),
    (Field::Check, "check", &["check"]),
    (Field::Metadata, "metadata", &["metadata"]),
    (Field::TrackConversions, "track_conversions", &["track conversions"]),
];

/// The columns of Linnet's own exports. More may be added at the end. None will move, or change its meaning.
#[rustfmt::skip]
pub const EXPORTED: &[&str] = &[
    "short_url", "url", "code", "domain", "workspace", "title", "tags", "clicks", "status", "created_at",
    "starts_at", "expires_at", "disabled", "blocked", "erased", "permanent", "forward_query", "editable",
    "rules", "variants", "external_id", "expired_url", "query_precedence", "forward_path", "max_clicks",
    "clicks_left", "card", "has_password", "password_hash", "held_for", "old_hosts", "archived", "id", "check",
    "metadata", "track_conversions",
];

/// `FIELD=COLUMN`, as given to `--map`. With no column, the field is not read.
#[derive(Clone, Debug)]
pub struct Mapping {
    pub(crate) field: Field,
    pub(crate) column: String,
}

impl Field {
    pub fn all() -> impl Iterator<Item = Self> {
        NAMES.iter().map(|&(field, ..)| field)
    }
    pub fn name(self) -> &'static str {
        NAMES[self as usize].1
    }
}

impl Mapping {
    pub fn new(field: Field, column: &str) -> Self {
        Self { field, column: column.trim().to_owned() }
    }
    pub(crate) fn names_a_column(&self) -> bool {
        !self.column.is_empty()
    }

    /// Counted from 0. A file without a header has only numbers to name its columns by.
    pub(crate) fn position(&self) -> Option<usize> {
        usize::from(self.column.parse::<u8>().ok()?).checked_sub(1)
    }
}

impl FromStr for Mapping {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, column) = text.split_once('=').unwrap_or_default();
        let name = if name == "alias" { "code" } else { name };
        match NAMES.iter().find(|(_, own, _)| plain(own) == plain(name)) {
            Some(&(field, ..)) => Ok(Self::new(field, column)),
            None => Err(format!(
                "must be FIELD=COLUMN, where FIELD is one of {}",
                NAMES.iter().map(|&(_, own, _)| own).collect::<Vec<_>>().join(", ")
            )),
        }
    }
}

/// `name` is in its plain form. `Link` and `URL` say too little.
pub fn names_a_code(name: &str) -> bool {
    let mut known =
        [Field::Code, Field::ShortUrl].into_iter().flat_map(|field| NAMES[field as usize].2);
    !matches!(name, "link" | "url") && known.any(|known| plain(known) == name)
}

/// A name without what people vary: case, spaces, punctuation and a final `(UTC)`.
pub fn plain(name: &str) -> String {
    let letters: String =
        name.chars().filter(|each| each.is_alphanumeric()).flat_map(char::to_lowercase).collect();
    letters.trim_end_matches("utc").to_owned()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_table_is_in_the_order_of_the_fields() {
        assert!(
            super::NAMES.iter().enumerate().all(|(index, &(field, ..))| field as usize == index)
        );
    }
}

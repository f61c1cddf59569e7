//! The tools whose files can be told by their columns, and the names that mean something special in each.

use crate::Field;
use crate::layout::field::names_a_code;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tool {
    Linnet,
    Shlink,
    Kutt,
    Polr,
    Chhoto,
    Yourls,
    Golink,
    Sink,
    Dub,
    Bitly,
    /// A marketer's plan, whose UTM columns lack that word.
    Campaign,
    /// A web server's rules.
    Redirects,
    #[default]
    Other,
}

/// A file is the first tool's whose names it all has. All names here are in their plain form.
const SIGNATURES: &[(Tool, &[&str])] = &[
    (Tool::Linnet, &["url", "erased"]),
    (Tool::Shlink, &["shortcode", "longurl"]),
    (Tool::Shlink, &["shortcode", "originalurl", "datecreated"]),
    (Tool::Kutt, &["address", "target"]),
    (Tool::Polr, &["shorturl", "longurl", "secretkey"]),
    (Tool::Chhoto, &["shorturl", "longurl", "hits"]),
    (Tool::Chhoto, &["shortlink", "longlink", "hits"]),
    (Tool::Yourls, &["keyword", "url"]),
    (Tool::Golink, &["short", "long", "lastedit"]),
    (Tool::Golink, &["short", "long", "owner"]),
    (Tool::Sink, &["id", "slug", "url", "createdat", "updatedat"]),
    (Tool::Dub, &["domain", "key", "url"]),
    (Tool::Dub, &["shortlink", "destinationurl"]),
    (Tool::Bitly, &["link", "longurl", "archived"]),
    (Tool::Campaign, &["source", "medium"]),
    (Tool::Campaign, &["source", "campaign"]),
    (Tool::Campaign, &["medium", "campaign"]),
    (Tool::Redirects, &["source", "destination"]),
    (Tool::Redirects, &["source", "target"]),
    (Tool::Redirects, &["sourceurl", "targeturl"]),
    (Tool::Redirects, &["oldurl", "newurl"]),
    (Tool::Redirects, &["from", "to"]),
];

impl Tool {
    pub fn of(names: &[String]) -> Self {
        let has = |wanted: &&str| names.iter().any(|name| name == wanted);
        let found = SIGNATURES.iter().find(|(_, signature)| signature.iter().all(has));
        // Beside a code, a source is where visitors come from.
        let has_codes = names.iter().any(|name| names_a_code(name));
        found
            .map(|&(tool, _)| tool)
            .filter(|&tool| tool != Self::Redirects || !has_codes)
            .unwrap_or_default()
    }

    /// These come before the usual names.
    pub fn names(self) -> &'static [(Field, &'static str)] {
        match self {
            Self::Shlink => &[
                (Field::StartsAt, "metavalidsince"),
                (Field::ExpiresAt, "metavaliduntil"),
                (Field::MaxClicks, "metamaxvisits"),
                (Field::Clicks, "visitssummarynonbots"),
            ],
            Self::Kutt => &[(Field::Code, "address"), (Field::Title, "description")],
            Self::Polr => &[(Field::Code, "shorturl"), (Field::Password, "secretkey")],
            Self::Chhoto => &[(Field::Title, "notes")],
            Self::Sink => &[
                (Field::Title, "title"),
                (Field::Title, "comment"),
                (Field::ExpiresAt, "effectiveexpiresat"),
            ],
            Self::Campaign => &[
                (Field::UtmSource, "source"),
                (Field::UtmMedium, "medium"),
                (Field::UtmCampaign, "campaign"),
                (Field::UtmTerm, "term"),
                (Field::UtmContent, "content"),
            ],
            Self::Redirects => &[
                (Field::ShortUrl, "source"),
                (Field::ShortUrl, "sourceurl"),
                (Field::ShortUrl, "oldurl"),
                (Field::ShortUrl, "from"),
                (Field::Url, "newurl"),
                (Field::Url, "to"),
                (Field::Status, "statuscode"),
                (Field::Status, "type"),
                (Field::ForwardQuery, "preservequerystring"),
            ],
            _ => &[],
        }
    }

    /// Columns that hold no one field, and are read by their names.
    pub fn own_columns(self) -> &'static [&'static str] {
        match self {
            Self::Shlink => &[
                "domainid",
                "visitssummarytotal",
                "visitssummarybots",
                "hasredirectrules",
                "redirectrules",
                "devicelongurlsios",
                "devicelongurlsandroid",
                "devicelongurlsdesktop",
            ],
            // An imported link gets a new one.
            Self::Linnet => &["id"],
            Self::Kutt => &["domainid"],
            Self::Sink => &["apple", "google", "geo", "expiration"],
            Self::Dub => &[
                "ios",
                "android",
                "geo",
                "testvariants",
                "teststartedat",
                "testcompletedat",
                "proxy",
                "description",
                "image",
                "rewrite",
                "linkretentioncleanupdisabledat",
            ],
            Self::Redirects => {
                &["has", "missing", "subpathmatching", "preservepathsuffix", "includesubdomains"]
            }
            Self::Bitly => &["deeplinks", "dynamicrouting"],
            _ => &[],
        }
    }

    /// Whether a column called "short URL" holds the bare code, which may be any word.
    pub fn has_bare_codes(self) -> bool {
        self == Self::Chhoto
    }
}

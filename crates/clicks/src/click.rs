use std::borrow::Cow;
use std::hash::{Hash, Hasher};
use std::net::IpAddr;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use jiff::civil::Date;
use linnet_domain::{
    AddressHash, Campaign, Dimension, Host, Link, LinkId, LinkKey, LogLine, Remark, RuleName, Tag,
    VariantName, VisitorHasher, VisitorId, Workspace, pass, scan,
};

use crate::visitor::referrer;
use crate::visitor::software::Software;
use crate::{UNKNOWN, is_bot, quarter_hours};

/// A reader forgets everything once it has so much.
const MAX_REMEMBERED_BYTES: usize = 1024 * 1024;
/// About what it takes to remember something, besides its text.
const ENTRY_BYTES: usize = 200;

/// All that is kept of one redirect.
#[derive(Clone, Debug, PartialEq)]
pub struct Click {
    pub at: Timestamp,
    pub link: Arc<ClickedLink>,
    pub traits: Arc<Traits>,
    pub visitor: VisitorId,
    pub address: Option<AddressHash>,
}

/// As much of a link as says where its clicks are counted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClickedLink {
    pub id: LinkId,
    pub key: LinkKey,
    pub workspace: Option<Workspace>,
    pub tags: Vec<Tag>,
    /// With its key, this finds it in the index.
    pub created_at: Timestamp,
}

/// The country, referrer, browser and so on of a click, which many clicks share. It holds no address,
/// user agent or referring page.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Traits {
    pub is_bot: bool,
    pub variant: Option<VariantName>,
    pub rule: Option<RuleName>,
    /// In UTC, as is the quarter hour of it.
    pub date: Date,
    pub quarter: u8,
    pub country: Option<[u8; 2]>,
    pub referrer: Arc<str>,
    pub software: Software,
    pub is_scan: bool,
    pub campaign: Option<Arc<Campaign>>,
}

/// What a click is made from. Text that is absent is empty.
pub struct Visit<'a> {
    pub at: Timestamp,
    pub address: Option<IpAddr>,
    pub is_prefetch: bool,
    pub is_scan: bool,
    pub user_agent: &'a str,
    pub referrer: Cow<'a, str>,
    pub country: &'a str,
    /// The variant or the rule, as a log line has it.
    pub note: &'a str,
    /// Of the address that the visitor was sent to, if that names a campaign.
    pub sent_query: Cow<'a, str>,
}

/// Reads a run of visits. They repeat a few user agents and referrers, which it works out once.
pub struct ClickReader {
    hasher: VisitorHasher,
    /// Clicks that are alike share their traits.
    known: HashSet<Arc<Traits>>,
    user_agents: HashMap<String, (bool, Software)>,
    referrers: HashMap<String, Arc<str>>,
    campaigns: HashMap<String, Arc<Campaign>>,
    remembered_bytes: usize,
}

impl<'a> Visit<'a> {
    pub fn of(line: &'a LogLine<'_>, link: &'a Link) -> Self {
        Self {
            at: line.at,
            address: line.address,
            is_prefetch: line.remark == Some(Remark::Prefetch),
            is_scan: scan::is_in(&line.query),
            user_agent: &line.user_agent,
            referrer: pass::referrer(&line.query, &line.referrer),
            country: &line.country,
            note: &line.variant,
            sent_query: match link.logged_location(line) {
                Cow::Borrowed(location) => Campaign::query_of(location).into(),
                Cow::Owned(location) => Campaign::query_of(&location).to_owned().into(),
            },
        }
    }
}

impl ClickReader {
    pub fn new(hasher: VisitorHasher) -> Self {
        let (known, user_agents, referrers, campaigns) = Default::default();
        Self { hasher, known, user_agents, referrers, campaigns, remembered_bytes: 0 }
    }

    pub fn read(&mut self, visit: &Visit<'_>, link: Arc<ClickedLink>) -> Click {
        if self.remembered_bytes > MAX_REMEMBERED_BYTES {
            *self = Self::new(self.hasher.clone());
        }
        let (date, quarter) = quarter_hours::containing(visit.at);
        let bytes = &mut self.remembered_bytes;
        let (is_bot, software) =
            remembered(&mut self.user_agents, bytes, visit.user_agent, |text| {
                (is_bot(text), Software::of(text))
            });
        let referrer = remembered(&mut self.referrers, bytes, &visit.referrer, |text| {
            referrer::name(text).into()
        });
        let campaign = (!visit.sent_query.is_empty()).then(|| {
            remembered(&mut self.campaigns, bytes, &visit.sent_query, |text| {
                Campaign::from_query(text).into()
            })
        });

        let traits = Traits {
            is_bot: is_bot || visit.is_prefetch,
            variant: visit.note.parse().ok(),
            rule: RuleName::from_note(visit.note),
            date,
            quarter,
            country: country_code(visit.country),
            referrer,
            software,
            is_scan: visit.is_scan,
            campaign,
        };
        Click {
            at: visit.at,
            link,
            address: visit.address.map(|address| self.hasher.address(address)),
            visitor: self.hasher.visitor(visit.address, visit.user_agent),
            traits: self.share(traits),
        }
    }

    fn share(&mut self, traits: Traits) -> Arc<Traits> {
        self.known.get(&traits).cloned().unwrap_or_else(|| {
            let shared = Arc::new(traits);
            self.known.insert(shared.clone());
            self.remembered_bytes += ENTRY_BYTES;
            shared
        })
    }
}

impl From<&Link> for ClickedLink {
    fn from(Link { id, key, workspace, labels, origin, .. }: &Link) -> Self {
        Self {
            id: id.clone(),
            key: key.clone(),
            workspace: workspace.clone(),
            tags: labels.tags.clone(),
            created_at: origin.created_at,
        }
    }
}

/// Two with one id are rare: the link must have changed between their clicks.
impl Hash for ClickedLink {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.id.hash(hasher);
    }
}

impl Traits {
    /// For a visit that another service recorded, and may have taken for a bot's.
    pub fn of_past_visit(
        at: Timestamp,
        user_agent: &str,
        referrer: &str,
        country: &str,
        was_bot: bool,
        campaign: Arc<Campaign>,
    ) -> Self {
        let (date, quarter) = quarter_hours::containing(at);
        Self {
            is_bot: was_bot || (!user_agent.is_empty() && is_bot(user_agent)),
            variant: None,
            rule: None,
            date,
            quarter,
            country: country_code(country),
            referrer: referrer::name(referrer).into(),
            software: Software::of(user_agent),
            is_scan: false,
            campaign: Some(campaign),
        }
    }

    /// The name in a breakdown of such a click on `link`.
    pub fn name<'a>(&'a self, dimension: Dimension, link: &'a ClickedLink) -> &'a str {
        self.value(dimension, link).unwrap_or(dimension.default_name())
    }

    /// `None` where its name is the default one.
    pub fn value<'a>(&'a self, dimension: Dimension, link: &'a ClickedLink) -> Option<&'a str> {
        let Self { country, referrer, software, variant, rule, campaign, .. } = self;
        match dimension {
            Dimension::Country => {
                country.as_ref().and_then(|code| str::from_utf8(code).ok()).or(Some(UNKNOWN))
            }
            Dimension::Referrer => Some(referrer),
            Dimension::Device => Some(&software.device),
            Dimension::Browser => Some(&software.browser),
            Dimension::System => Some(&software.system),
            Dimension::Via => self.is_scan.then_some(Dimension::SCAN),
            Dimension::UtmSource | Dimension::UtmMedium | Dimension::UtmCampaign => {
                campaign.as_ref()?.value(dimension)
            }
            Dimension::Variant => variant.as_ref().map(VariantName::as_str),
            Dimension::Rule => rule.as_ref().map(RuleName::as_str),
            Dimension::Link => Some(link.id.as_str()),
            Dimension::Domain => link.key.domain.host().map(Host::as_str),
            // These two are not counted here: a click has any number of tags, and only a miss has a code.
            Dimension::Tag | Dimension::Code => None,
        }
    }
}

fn remembered<T: Clone>(
    known: &mut HashMap<String, T>,
    bytes: &mut usize,
    text: &str,
    work_out: impl FnOnce(&str) -> T,
) -> T {
    known.get(text).cloned().unwrap_or_else(|| {
        *bytes += text.len() + ENTRY_BYTES;
        known.entry(text.to_owned()).or_insert(work_out(text)).clone()
    })
}

fn country_code(text: &str) -> Option<[u8; 2]> {
    let code = <[u8; 2]>::try_from(text.as_bytes()).ok()?;
    code.iter().all(u8::is_ascii_alphabetic).then(|| code.map(|letter| letter.to_ascii_uppercase()))
}

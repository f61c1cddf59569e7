use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use jiff::civil::Date;
use linnet_domain::{Dimension, Link, LogLine, VariantName, VisitorHasher, VisitorId};

use crate::software::Software;
use crate::{OTHER, UNKNOWN, is_bot, quarter_hours, referrer};

/// What a summary needs of one redirect. It is small, since a batch may hold half a million.
#[derive(Clone, Debug)]
pub struct Click {
    pub visitor: VisitorId,
    pub traits: Arc<Traits>,
}

/// What many clicks have in common. It holds no address, user agent or referring page.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Traits {
    pub is_bot: bool,
    pub variant: Option<VariantName>,
    pub date: Date,
    pub(crate) quarter: u8,
    country: Option<[u8; 2]>,
    referrer: Arc<str>,
    software: Software,
}

/// Lets clicks that are alike share their traits.
#[derive(Default)]
pub struct KnownTraits(HashSet<Arc<Traits>>);

/// Reads a run of lines. They repeat a few user agents and referrers, which it works out once.
pub struct ClickReader<'a> {
    hasher: &'a VisitorHasher,
    known: &'a mut KnownTraits,
    user_agents: HashMap<&'a str, (bool, Software)>,
    referrers: HashMap<&'a str, Arc<str>>,
}

impl<'a> ClickReader<'a> {
    pub fn new(hasher: &'a VisitorHasher, known: &'a mut KnownTraits) -> Self {
        Self { hasher, known, user_agents: HashMap::default(), referrers: HashMap::default() }
    }

    pub fn read(&mut self, line: &'a LogLine<'_>) -> Click {
        let (date, quarter) = quarter_hours::containing(line.at);
        let &mut (is_bot, software) = self
            .user_agents
            .entry(&line.user_agent)
            .or_insert_with_key(|text| (is_bot(text), Software::of(text)));
        let referrer = self
            .referrers
            .entry(&line.referrer)
            .or_insert_with_key(|text| referrer::name(text).into());
        let country = <[u8; 2]>::try_from(line.country.as_bytes()).ok();
        let traits = Traits {
            is_bot,
            variant: line.variant.parse().ok(),
            date,
            quarter,
            country: country
                .filter(|code| code.iter().all(u8::is_ascii_alphabetic))
                .map(|code| code.map(|letter| letter.to_ascii_uppercase())),
            referrer: referrer.clone(),
            software,
        };
        Click {
            visitor: self.hasher.visitor(line.address, &line.user_agent),
            traits: self.known.share(traits),
        }
    }
}

impl KnownTraits {
    fn share(&mut self, traits: Traits) -> Arc<Traits> {
        self.0.get(&traits).cloned().unwrap_or_else(|| {
            let shared = Arc::new(traits);
            self.0.insert(shared.clone());
            shared
        })
    }
}

impl Click {
    /// The name in a breakdown of this click on `link`.
    pub fn name<'a>(&'a self, dimension: Dimension, link: &'a Link) -> &'a str {
        let Traits { country, referrer, software, variant, .. } = &*self.traits;
        match dimension {
            Dimension::Countries => {
                country.as_ref().and_then(|code| str::from_utf8(code).ok()).unwrap_or(UNKNOWN)
            }
            Dimension::Referrers => referrer,
            Dimension::Devices => software.device,
            Dimension::Browsers => software.browser,
            Dimension::Systems => software.system,
            Dimension::Variants => variant.as_ref().map_or(OTHER, VariantName::as_str),
            Dimension::Links => link.id.as_str(),
        }
    }
}

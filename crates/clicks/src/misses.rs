//! Codes that people asked for and did not find.

use std::cmp::Reverse;

use foldhash::HashMap;
use jiff::Timestamp;
use linnet_domain::{Code, CompatibleApis, Dimension, Domain, LogLine, Lookup, Remark, Summary};

use crate::{DamagedSketch, breakdown, is_bot};

/// This bounds a summary, and only a long code in another script is longer.
const MAX_CODE_BYTES: usize = 128;
/// Safari asks every site for icons of such names.
const ASKED_FOR_BY_BROWSERS: &str = "apple-touch-icon";

#[derive(Clone, Debug, PartialEq)]
pub struct Miss {
    pub at: Timestamp,
    pub domain: Domain,
    pub code: Code,
}

/// Adds up the summaries of some time.
#[derive(Default)]
pub struct MissedCodes(HashMap<String, u64>);

impl Miss {
    /// `None` for a bot, and for a path that no link could have.
    pub fn read(line: &LogLine<'_>, domain: Domain) -> Option<Self> {
        let code = Lookup::from_path(line.path)?.into_code()?;
        let is_kept = code.as_str().len() <= MAX_CODE_BYTES
            && code.check_on(&domain).is_ok()
            && !code.as_str().starts_with(ASKED_FOR_BY_BROWSERS)
            && !CompatibleApis::ALL.serves(line.path)
            && line.remark != Some(Remark::Prefetch)
            && !is_bot(&line.user_agent);
        is_kept.then_some(Self { at: line.at, domain, code })
    }
}

/// Codes are stored with a `/`, since one may be "other".
pub fn fold_misses<'a>(
    summary: &mut Summary,
    codes: impl Iterator<Item = &'a Code>,
) -> Result<(), DamagedSketch> {
    let names: Vec<_> = codes.map(|code| format!("/{code}")).collect();
    let by_code = summary.breakdowns.entry(Dimension::Code).or_default();
    breakdown::add(by_code, Dimension::Code, names.iter().map(|name| (name.as_str(), 1, [])))
}

impl MissedCodes {
    pub fn add(&mut self, mut summary: Summary) {
        for (name, tally) in summary.breakdowns.remove(&Dimension::Code).into_iter().flatten() {
            *self.0.entry(name.into()).or_default() += tally.clicks;
        }
    }

    pub fn most_visited_first(&self) -> Vec<(Code, u64)> {
        let named =
            self.0.iter().filter_map(|(name, &visits)| Some((name.strip_prefix('/')?, visits)));
        let mut codes: Vec<_> = named.collect();
        codes.sort_unstable_by_key(|&(code, visits)| (Reverse(visits), code));
        codes.into_iter().map(|(code, visits)| (Code::from_stored(code), visits)).collect()
    }
}

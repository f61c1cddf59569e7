//! Where a link sends its visitors.

pub mod rule;
pub mod schemes;
pub mod target;
pub mod variant;

use std::iter::once;

use crate::{QueryPrecedence, Rule, Target, Variant};

/// Only an editable link lets any of it change.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Routing {
    pub target: Target,
    pub rules: Vec<Rule>,
    pub variants: Vec<Variant>,
    /// Where visitors go once the link has expired or is used up.
    pub fallback: Option<Target>,
    pub forward_query: bool,
    pub query_precedence: QueryPrecedence,
    pub forward_path: bool,
}

impl Routing {
    /// Whether two visits to one path can be sent to different places.
    pub fn depends_on_visit(&self) -> bool {
        !self.rules.is_empty() || !self.variants.is_empty() || self.forward_query
    }

    /// Where visitors are sent. With variants, nobody is sent to the link's own target.
    pub fn served_targets(&self) -> impl Iterator<Item = &Target> {
        let own = self.variants.is_empty().then_some(&self.target);
        let running = self.variants.iter().filter(|variant| variant.weight > 0);
        (own.into_iter().chain(self.rules.iter().map(|rule| &rule.target)))
            .chain(running.map(|variant| &variant.target))
            .chain(&self.fallback)
    }

    pub fn targets_mut(&mut self) -> impl Iterator<Item = &mut Target> {
        once(&mut self.target)
            .chain(self.rules.iter_mut().map(|rule| &mut rule.target))
            .chain(self.variants.iter_mut().map(|variant| &mut variant.target))
            .chain(&mut self.fallback)
    }

    pub fn targets(&self) -> impl Iterator<Item = &Target> {
        once(&self.target)
            .chain(self.rules.iter().map(|rule| &rule.target))
            .chain(self.variants.iter().map(|variant| &variant.target))
            .chain(&self.fallback)
    }

    pub(super) fn target_names(&self) -> impl Iterator<Item = String> {
        once("url".to_owned())
            .chain((0..self.rules.len()).map(|index| format!("rules[{index}].url")))
            .chain((0..self.variants.len()).map(|index| format!("variants[{index}].url")))
            .chain(self.fallback.iter().map(|_| "expired_url".to_owned()))
    }
}

impl Default for Target {
    fn default() -> Self {
        Self::none()
    }
}

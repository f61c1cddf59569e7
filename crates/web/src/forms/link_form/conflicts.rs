//! Conflicts with a colleague's edit that no single field shows.

use linnet_domain::Link;

use super::{LinkForm, PARTS};
use crate::forms::merge::{self, Conflict, Part};
use crate::request::Fields;

/// Tells one password from another, and nothing about either.
pub fn password_version(link: &Link) -> String {
    merge::fingerprint(&link.access.password)
}

impl LinkForm<'_> {
    /// The parts that must be saved.
    pub(super) fn changes(&self, parts: &[Part], link: &Link) -> Result<Fields, Vec<Conflict>> {
        let ours = self.resolved();
        let theirs = LinkForm::read(&Self::filled(link, &self.time), &self.time).resolved();
        let merged = merge::changes(parts, &ours, &theirs)
            .and_then(|changes| self.with_one_campaign(changes, &ours, &theirs));
        match (merged, self.password_conflict(link)) {
            (merged, None) => merged,
            (merged, Some(conflict)) => {
                Err(merged.err().into_iter().flatten().chain([conflict]).collect())
            }
        }
    }

    fn password_conflict(&self, link: &Link) -> Option<Conflict> {
        let version = password_version(link);
        let is_ours = self.is_ticked("password")
            || (self.is_ticked("remove_password") && link.access.password.is_some());
        let is_theirs = self.fields.given("seen_password").is_some_and(|seen| seen != version);
        let theirs = link.access.password.iter().map(|_| "A new password".to_owned()).collect();
        Some(Conflict::new("Password", theirs, version))
            .filter(|conflict| is_ours && is_theirs && !conflict.is_overruled_by(self.fields))
    }

    /// The UTM builder writes to all of a link's addresses. Once either side has used it, taking some
    /// addresses from each would leave two campaigns, so they are one side's or the other's.
    fn with_one_campaign(
        &self,
        changes: Fields,
        ours: &Fields,
        theirs: &Fields,
    ) -> Result<Fields, Vec<Conflict>> {
        let parts = || {
            PARTS
                .iter()
                .filter(|part| part.names.iter().any(|name| super::ADDRESSES.contains(name)))
        };
        let shown = self.fields.text("shown_utm");
        let is_in_use = self.utm.encoded() != shown || theirs.text("shown_utm") != shown;
        let has_ours = parts().any(|part| changes.has(part.names[0]));
        let has_theirs = parts().any(|part| {
            let merged = if changes.has(part.names[0]) { &changes } else { theirs };
            merged.table(part.names) != ours.table(part.names)
        });
        if !(is_in_use && has_ours && has_theirs) {
            return Ok(changes);
        }
        let rows: Vec<_> = parts().flat_map(|part| theirs.table(part.names)).collect();
        let conflict = Conflict::of_rows("Addresses and their UTM parameters", &rows);
        if !conflict.is_overruled_by(self.fields) {
            return Err(vec![conflict]);
        }
        Ok(parts().fold(changes, |all, part| merge::with_part(all, part, &ours.table(part.names))))
    }
}

//! What a caller may believe about a link. A 503 leaves a write open: it may land, even later.

use std::collections::BTreeMap;

use jiff::Timestamp;

use crate::support::Reply;

#[derive(Debug, Default)]
pub struct ModelLink {
    is_certain: bool,
    /// Each target that it may have had, with when an acknowledged edit replaced it.
    targets: BTreeMap<String, Option<Timestamp>>,
    may_be_disabled: bool,
    disabled_at: Option<Timestamp>,
}

impl ModelLink {
    pub fn created(&mut self, url: String, status: u16) {
        match status {
            201 => {
                assert!(!self.is_certain, "an alias was given out twice: {self:?}");
                (self.is_certain, self.targets) = (true, [(url, None)].into());
            }
            409 => assert!(!self.targets.is_empty(), "a free alias was refused"),
            503 if self.is_certain => {}
            503 => drop(self.targets.insert(url, None)),
            other => panic!("a create answered {other}"),
        }
    }

    pub fn edited(&mut self, url: String, status: u16, now: Timestamp) {
        if !self.may_have_changed(status, 200) {
            return;
        }
        if status == 200 {
            self.targets.values_mut().for_each(|replaced| *replaced = replaced.or(Some(now)));
        }
        self.targets.insert(url, None);
    }

    pub fn disabled(&mut self, status: u16, now: Timestamp) {
        self.may_be_disabled |= self.may_have_changed(status, 204);
        self.disabled_at = self.disabled_at.or((status == 204).then_some(now));
    }

    /// The answer must show every change that was acknowledged by `known_until`.
    #[track_caller]
    pub fn check_visit(&self, reply: &Reply, known_until: Timestamp) {
        let is_unknown = |change: Option<Timestamp>| change.is_none_or(|at| at > known_until);
        let is_allowed = match reply.status {
            302 => {
                let replaced = self.targets.get(reply.header("location"));
                is_unknown(self.disabled_at) && replaced.is_some_and(|&at| is_unknown(at))
            }
            404 => !self.is_certain,
            410 => self.may_be_disabled,
            status => status == 503,
        };
        assert!(is_allowed, "{} {} for {self:?}", reply.status, reply.header("location"));
    }

    fn may_have_changed(&mut self, status: u16, success: u16) -> bool {
        let is_missing = status == 404 && !self.is_certain;
        assert!(is_missing || [success, 503].contains(&status), "{status} for {self:?}");
        self.is_certain |= status == success;
        !is_missing
    }
}

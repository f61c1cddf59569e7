//! Gathers what replies name as damaged, so that a command can do the rest of its work and then say so.

use std::cell::RefCell;
use std::collections::BTreeSet;

use anyhow::{Result, ensure};

use crate::output;

#[derive(Default)]
pub struct Damage(RefCell<BTreeSet<String>>);

impl Damage {
    pub fn note(&self, names: &[String]) {
        self.0.borrow_mut().extend(names.iter().cloned());
    }

    /// Fails if there was any. `what_became` ends a sentence about each.
    pub fn report(&self, what_became: &str) -> Result<()> {
        let names = self.0.borrow();
        names
            .iter()
            .for_each(|name| output::remark(format_args!("{name} is damaged, and {what_became}")));
        ensure!(names.is_empty(), "all else is done, but some stored data is damaged");
        Ok(())
    }
}

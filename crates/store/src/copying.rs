//! Moving whole tables, for conversions and backups.

pub mod backups;
pub mod copier;

//! A workspace's domains, time zone and webhooks.

pub mod default_domain;
pub mod domain_switches;
pub mod domains;
pub mod expired_links;
pub mod logo;
pub mod target_checks;
pub mod time_zone;
pub mod utm_presets;
pub mod webhooks;

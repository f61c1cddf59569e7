//! What a visitor gets.

mod caching;
mod domain_release;
mod domains;
mod routing;
mod visits;

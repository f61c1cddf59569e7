//! What a visitor gets.

mod caching;
mod domains;
mod routing;
mod visits;

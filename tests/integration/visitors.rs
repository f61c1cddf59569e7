//! What a visitor gets.

mod caching;
mod click_limits;
mod domains;
mod languages;
mod passwords;
mod paths;
mod printed;
mod programs;
mod routing;
mod spellings;
mod visits;

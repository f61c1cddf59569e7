//! Answers visitors. Everything here is on the hot path, and must work when little else does.

mod cache;
mod click_buffer;
mod click_source;
mod click_stream;
mod denylist;
mod directory;
mod expand;
mod pages;
mod resolve;
mod visit;

use std::sync::Arc;

use axum::Router;
use axum::routing::get;
use linnet_domain::{BaseUrl, Clock};
use linnet_runtime::{Metrics, Problem};
use linnet_store::Store;

pub use cache::Lifetime;
pub use click_buffer::ClickBuffer;
pub use click_source::ClickSource;
pub use click_stream::ClickStream;

use cache::Surroundings;
use directory::Directory;

pub struct Config {
    pub store: Store,
    pub clock: Clock,
    pub metrics: Metrics,
    pub base_url: BaseUrl,
    pub click_source: ClickSource,
    pub cache_lifetime: Lifetime,
}

struct Redirector {
    directory: Directory,
    clock: Clock,
    base_url: BaseUrl,
    click_source: ClickSource,
}

pub fn router(config: Config) -> Router {
    let Config { store, clock, metrics, base_url, click_source, cache_lifetime } = config;
    let directory =
        Directory::new(Surroundings { store, clock: clock.clone(), metrics }, cache_lifetime);
    Router::new()
        .route("/v1/links/{code}", get(expand::expand))
        .method_not_allowed_fallback(Problem::wrong_method)
        .fallback(get(visit::visit).fallback(Problem::wrong_method))
        .with_state(Arc::new(Redirector { directory, clock, base_url, click_source }))
}

//! Answers visitors. Everything here is on the hot path, and must work when little else does.

mod admission;
mod cache;
mod click_source;
mod click_stream;
mod denylist;
mod directory;
mod expand;
mod resolve;
mod visit;
mod without_link;

use std::sync::Arc;

use axum::extract::State;
use axum::http::request::Parts;
use axum::routing::get;
use axum::{Extension, Router};
use linnet_domain::{BaseUrl, Clock};
use linnet_runtime::{Metrics, Problem};
use linnet_store::Store;

pub use cache::Lifetime;
pub use click_source::{ClickSink, ClickSource};
pub use click_stream::ClickStream;

use cache::CacheContext;
use directory::Directory;

pub struct Config {
    pub store: Store,
    pub clock: Clock,
    pub metrics: Metrics,
    pub base_url: BaseUrl,
    pub click_source: ClickSource,
    pub cache_lifetime: Lifetime,
}

pub struct Redirector {
    store: Store,
    directory: Directory,
    clock: Clock,
    base_url: BaseUrl,
    click_source: ClickSource,
}

impl Redirector {
    pub fn new(config: Config) -> Arc<Self> {
        let Config { store, clock, metrics, base_url, click_source, cache_lifetime } = config;
        let directory = Directory::new(
            CacheContext { store: store.clone(), clock: clock.clone(), metrics },
            cache_lifetime,
        );
        Arc::new(Self { store, directory, clock, base_url, click_source })
    }

    pub fn router(self: Arc<Self>) -> Router {
        let visit = async |State(this): State<Arc<Self>>, Extension(viewer), request: Parts| {
            this.visit(&viewer, &request).await
        };
        Router::new()
            .route("/v1/links/{code}", get(expand::expand))
            .method_not_allowed_fallback(Problem::wrong_method)
            .fallback(get(visit).fallback(Problem::wrong_method))
            .with_state(self)
    }
}

use std::sync::Arc;

use axum::Router;
use axum::extract::Request;
use axum::response::Response;
use linnet_api::Readiness;
use linnet_api::routers::{self, ManageConfig};
use linnet_archive::Archive;
use linnet_domain::{Clock, CountryLookup, VisitorHasher, staleness};
use linnet_redirector::{ClickSource, Lifetime, Redirector};
use linnet_runtime::{Metrics, Viewer};
use linnet_service::{Dns, Policy, Service};
use linnet_store::Store;

use crate::routes::Function;

/// The four functions that answer requests, in one process.
pub struct Functions {
    pub service: Service,
    pub redirector: Arc<Redirector>,
    create: Router,
    redirect: Router,
    disable: Router,
    manage: Router,
}

/// What the functions are built from.
pub struct Wiring {
    pub store: Store,
    pub click_source: ClickSource,
    pub clock: Clock,
    pub metrics: Metrics,
    pub policy: Policy,
    pub archive: Archive,
    pub hasher: VisitorHasher,
    pub readiness: Readiness,
    pub countries: Option<CountryLookup>,
}

impl Functions {
    pub fn new(wiring: Wiring) -> Self {
        let Wiring { store, clock, policy, archive, hasher, readiness, .. } = wiring;
        let is_sole_writer = store.backend().change_log().is_some();
        let redirector = Redirector::new(linnet_redirector::Config {
            primary_region: None,
            store: store.clone(),
            clock: clock.clone(),
            metrics: wiring.metrics,
            base_url: policy.base_url.clone(),
            click_source: wiring.click_source,
            countries: wiring.countries,
            cache_lifetime: Lifetime {
                fresh: staleness::SERVER_CACHE,
                lasting: if is_sole_writer {
                    staleness::SOLE_WRITER_CACHE
                } else {
                    staleness::SERVER_CACHE
                },
                grace: staleness::OUTAGE_GRACE,
            },
        });
        let dns = Dns(policy.settings.dns_server);
        let service = Service::new(store, clock, policy);
        let pages = linnet_web::routes(service.clone());
        let apis = service.policy().settings.compatible_apis;
        let compatible_apis =
            linnet_compat_shlink::routes(apis).merge(linnet_compat_yourls::routes(apis));
        let redirect = redirector.clone().router();
        let visits = redirect.clone();
        let config = ManageConfig {
            archive,
            hasher: hasher.clone(),
            dns,
            readiness,
            compatible_apis,
            visits,
        };
        Self {
            create: routers::create(service.clone(), hasher),
            disable: routers::disable(service.clone()),
            manage: routers::manage(service.clone(), pages, config),
            redirect,
            redirector,
            service,
        }
    }

    pub fn router(&self, function: Function) -> &Router {
        match function {
            Function::Create => &self.create,
            Function::Redirect => &self.redirect,
            Function::Disable => &self.disable,
            Function::Manage => &self.manage,
        }
    }

    pub async fn answer(&self, function: Function, viewer: Viewer, request: Request) -> Response {
        if function == Function::Redirect {
            return self.redirector.answer(&self.redirect, viewer, request).await;
        }
        viewer.ask(self.router(function), request).await
    }
}

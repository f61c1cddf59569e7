//! What a domain answers where it has no link. None of it is a click.

use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS};
use axum::http::request::Parts;
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use linnet_domain::{Answer, Domain, Lookup, Remark};
use linnet_runtime::Viewer;
use linnet_visitor_pages::Notice;
use percent_encoding::percent_decode_str;

use crate::Redirector;
use crate::resolve::{NOT_STORED, Site};
use crate::visit::log_line;

const APPLE_FILE: &str = "/.well-known/apple-app-site-association";
const ANDROID_FILE: &str = "/.well-known/assetlinks.json";

impl Redirector {
    pub(crate) async fn without_link(
        &self,
        site: &Site,
        viewer: &Viewer,
        request: &Parts,
    ) -> Result<Response, Notice> {
        let path = request.uri.path();
        match (site, path) {
            (None, "/app") => return Ok(self.uncounted("/app/")),
            // AWS does not say whether `/app/{rest+}` takes an empty rest.
            (None, "/app/") => return Ok(self.uncounted("/app/shorten")),
            _ => {}
        }
        let settings = self.finder.settings(site).await?;
        match (path, &settings.root_url) {
            (APPLE_FILE, _) => app_file(settings.apple_app_site_association.clone()),
            (ANDROID_FILE, _) => app_file(settings.assetlinks.clone()),
            ("/", Some(root)) => Ok(self.uncounted(root.as_str())),
            ("/", None) if site.is_none() => Ok(self.uncounted("/app/")),
            ("/", None) => Err(Notice::Home),
            _ => {
                self.record_miss(site, viewer, request).await;
                let target = settings.not_found_url.as_ref().ok_or(Notice::Unknown)?;
                let code = percent_decode_str(path.trim_start_matches('/')).decode_utf8_lossy();
                Ok(self.remarked(Remark::Missed, &target.with_code(&code)))
            }
        }
    }

    async fn record_miss(&self, site: &Site, viewer: &Viewer, request: &Parts) {
        if request.method == Method::GET && Lookup::from_path(request.uri.path()).is_some() {
            let domain = Domain::from(site.as_ref().map(|site| site.host.clone()));
            let line = || log_line(request, viewer, self.clock.now(), StatusCode::NOT_FOUND, None);
            self.click_source.record(Answer::NoLink(domain), line).await;
        }
    }
}

/// Apple and Google refuse a file that redirects, so a missing one is a plain 404.
fn app_file(json: Option<String>) -> Result<Response, Notice> {
    let headers = [(CONTENT_TYPE, "application/json"), (X_CONTENT_TYPE_OPTIONS, "nosniff")];
    Ok((headers, [(CACHE_CONTROL, NOT_STORED)], json.ok_or(Notice::Unknown)?).into_response())
}

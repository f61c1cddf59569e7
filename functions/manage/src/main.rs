//! Serves the dashboard, and the rest of the API.

use linnet_api::routers::{self, ManageConfig};
use linnet_api::{Readiness, covered_links};
use linnet_archive::Archive;
use linnet_lambda::Error;
use linnet_lambda_api::ApiFunction;
use linnet_service::Dns;
use linnet_settings::variables;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Error> {
    let function = ApiFunction::start().await?;
    let apis = function.policy().settings.compatible_apis;
    let config = ManageConfig {
        archive: Archive::at(&variables::ARCHIVE.required()?)?,
        hasher: function.visitor_hasher().await?,
        dns: Dns(function.policy().settings.dns_server),
        readiness: Readiness::of_store_only(),
        visits: covered_links::detour(),
        compatible_apis: linnet_compat_shlink::routes(apis)
            .merge(linnet_compat_yourls::routes(apis)),
    };
    function
        .run(|service| routers::manage(service.clone(), linnet_web::routes(service), config))
        .await
}

//! Disables links.

use linnet_api::routers;
use linnet_lambda_api::ApiFunction;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), linnet_lambda::Error> {
    ApiFunction::start().await?.run(routers::disable).await
}

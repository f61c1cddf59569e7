//! Disables links.

use linnet_api::{ApiFunction, routers};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), linnet_runtime::Error> {
    ApiFunction::start().await?.run(routers::disable).await
}

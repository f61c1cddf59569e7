//! Makes links.

use linnet_api::{ApiFunction, routers};
use linnet_runtime::{Error, secrets};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Error> {
    let function = ApiFunction::start().await?;
    let hasher = secrets::visitor_hasher(&function.sdk).await?;
    function.run(|service| routers::create(service, hasher)).await
}

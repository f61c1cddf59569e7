//! Makes links.

use linnet_api::routers;
use linnet_lambda::Error;
use linnet_lambda_api::ApiFunction;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Error> {
    let function = ApiFunction::start().await?;
    let hasher = function.visitor_hasher().await?;
    function.run(|service| routers::create(service, hasher)).await
}

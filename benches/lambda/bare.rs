//! The least that a Rust function can do to redirect, to measure the real one against.

use lambda_http::{Body, Error, Request, Response, service_fn};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Error> {
    lambda_http::run(service_fn(async |_: Request| {
        let redirect = Response::builder().status(302).header("location", "https://example.com/");
        redirect.body(Body::Empty).map_err(Error::from)
    }))
    .await
}

//! Carries the library's requests to the provider.

use std::pin::Pin;
use std::time::Duration;

use linnet_domain::is_https_or_loopback;
use openidconnect::{AsyncHttpClient, HttpRequest, HttpResponse};
use reqwest::redirect::Policy;
use url::Url;

/// A sign-in makes up to four calls, and a function has 29 s.
const TIMEOUT: Duration = Duration::from_secs(6);
const MAX_ANSWER_BYTES: usize = 1024 * 1024;

pub struct Transport(reqwest::Client);

#[derive(Debug, thiserror::Error)]
pub enum TransportError {
    #[error(transparent)]
    Http(#[from] reqwest::Error),
    #[error("the provider names an address that is not https")]
    NotHttps,
    #[error("the provider's answer is larger than {MAX_ANSWER_BYTES} bytes")]
    TooLarge,
}

impl Transport {
    pub fn to(issuer: &Url) -> Result<Self, reqwest::Error> {
        let mut builder = reqwest::Client::builder()
            .user_agent(concat!("linnet/", env!("CARGO_PKG_VERSION")))
            .redirect(Policy::none())
            .timeout(TIMEOUT);
        if issuer.scheme() == "http" {
            builder = builder.no_proxy().tls_certs_only([]);
        }
        builder.build().map(Self)
    }

    async fn send(&self, request: HttpRequest) -> Result<HttpResponse, TransportError> {
        let request = reqwest::Request::try_from(request)?;
        if !is_https_or_loopback(request.url()) {
            return Err(TransportError::NotHttps);
        }
        let mut answer = self.0.execute(request).await?;
        let mut response = HttpResponse::default();
        (*response.status_mut(), *response.headers_mut()) =
            (answer.status(), answer.headers().clone());
        while let Some(chunk) = answer.chunk().await? {
            response.body_mut().extend(chunk);
            if response.body().len() > MAX_ANSWER_BYTES {
                return Err(TransportError::TooLarge);
            }
        }
        Ok(response)
    }
}

impl<'a> AsyncHttpClient<'a> for Transport {
    type Error = TransportError;
    type Future = Pin<Box<dyn Future<Output = Result<HttpResponse, TransportError>> + Send + 'a>>;

    fn call(&'a self, request: HttpRequest) -> Self::Future {
        Box::pin(self.send(request))
    }
}

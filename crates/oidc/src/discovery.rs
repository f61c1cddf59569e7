//! Reads the provider's description of itself, and its keys.

use openidconnect::core::{CoreJsonWebKeySet, CoreProviderMetadata};
use openidconnect::http::header::ACCEPT;
use openidconnect::{AsyncHttpClient, http};
use url::Url;

use crate::transport::Transport;
use crate::{OidcError, Provider};

/// The provider chooses it, and it is shown.
const MAX_NAME_BYTES: usize = 200;

impl Provider {
    /// Fails as a sign-in would, if the provider cannot be reached or the issuer is wrong.
    pub async fn check(&self) -> Result<(), OidcError> {
        self.discover().await.map(drop)
    }

    /// The library's own way refuses an issuer that differs by a final slash.
    pub(crate) async fn discover(&self) -> Result<(CoreProviderMetadata, Transport), OidcError> {
        let address = Url::parse(&self.issuer.discovery_url()).map_err(OidcError::unavailable)?;
        let transport = Transport::to(&address).map_err(OidcError::unavailable)?;
        let request = http::Request::get(address.as_str()).header(ACCEPT, "application/json");
        let request = request.body(Vec::new()).map_err(OidcError::unavailable)?;
        let answer = transport.call(request).await.map_err(OidcError::unavailable)?;
        if answer.status().is_server_error() || answer.status().as_u16() == 429 {
            return Err(OidcError::unavailable(format!("{address} answers {}", answer.status())));
        }
        let metadata: CoreProviderMetadata =
            serde_json::from_slice(answer.body()).map_err(|source| OidcError::NoProvider {
                address: address.into(),
                status: answer.status().as_u16(),
                source,
            })?;

        let name = metadata.issuer().as_str();
        if !self.issuer.is_named(name) {
            let name = name[..name.floor_char_boundary(MAX_NAME_BYTES)].to_owned();
            return Err(OidcError::WrongIssuer { given: self.issuer.clone(), name });
        }
        let keys = CoreJsonWebKeySet::fetch_async(metadata.jwks_uri(), &transport).await;
        Ok((metadata.set_jwks(keys.map_err(OidcError::unavailable)?), transport))
    }
}

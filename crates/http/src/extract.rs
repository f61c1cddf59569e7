use axum::Extension;
use axum::extract::rejection::ExtensionRejection;
use axum::extract::{FromRequestParts, Path};
use axum::http::request::Parts;
use linnet_domain::{AddressHash, VisitorHasher};
use linnet_runtime::{Problem, Viewer};

/// The path's one parameter.
pub struct Segment(pub String);

/// Where the request came from, for rate limits. The router must have been given a hasher.
pub struct Network(pub AddressHash);

impl<S: Send + Sync> FromRequestParts<S> for Segment {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Problem> {
        let path = Path::from_request_parts(parts, state).await;
        path.map(|Path(text)| Self(text))
            .map_err(|error| Problem::bad_request("invalid_uri", error))
    }
}

impl<S: Send + Sync> FromRequestParts<S> for Network {
    type Rejection = ExtensionRejection;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, ExtensionRejection> {
        let Extension::<Viewer>(viewer) = Extension::from_request_parts(parts, state).await?;
        let Extension::<VisitorHasher>(hasher) =
            Extension::from_request_parts(parts, state).await?;
        Ok(Self(hasher.network(viewer.address)))
    }
}

//! A sign-on provider that says whatever a test wants, and takes a code as often as it comes.
//! The browser tests use a real one.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use axum::http::{HeaderMap, StatusCode};
use axum::routing::{get, post};
use axum::{Json, Router};
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use linnet_domain::Secret;
use linnet_service::Policy;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use url::{Url, form_urlencoded};

use crate::support::{self, App, Browser, Page, Platform};

const CLIENT_SECRET: &str = "the-client-secret";

#[derive(Clone, Default)]
pub struct FakeProvider {
    pub url: String,
    pub is_down: Arc<AtomicBool>,
    /// For each code, its PKCE challenge and its ID token.
    codes: Arc<Mutex<Vec<(String, String)>>>,
}

/// The claims of someone whose subject is their first address.
pub fn account(email: &str) -> Value {
    json!({"sub": email, "email": email, "email_verified": true})
}

impl FakeProvider {
    pub async fn with_app(platform: Platform) -> (Self, App) {
        let provider = Self::start().await;
        let app = App::start_with(platform, |policy| provider.register(policy)).await;
        (provider, app)
    }

    pub async fn start() -> Self {
        Self::start_named("").await
    }

    /// It calls itself by its address with this after it.
    pub async fn start_named(ending: &str) -> Self {
        let provider = Self::default();
        let named = |url: &str| Self { url: format!("{url}{ending}"), ..provider.clone() };
        named(&super::serve(|url| named(url).routes()).await)
    }

    pub fn register(&self, policy: &mut Policy) {
        policy.settings.oidc_issuer = Some(self.url.parse().unwrap());
        policy.settings.oidc_client_id = Some("linnet".to_owned());
        policy.oidc_client_secret = Some(Secret::offered(CLIENT_SECRET));
    }

    /// A new browser, and the page where it ends up.
    pub async fn sign_in<'a>(&self, app: &'a App, claims: Value) -> (Browser<'a>, Page) {
        let mut browser = Browser::new(app);
        let callback = self.approve(&mut browser, "/app/sso", claims).await;
        let page = browser.open(&callback).await;
        (browser, page)
    }

    /// Starts a sign-in, and returns the address that the browser is sent back to. `claims` overrule
    /// the right ones. `signed_with` among them is the key to sign with.
    pub async fn approve(&self, browser: &mut Browser<'_>, start: &str, claims: Value) -> String {
        let asked = Url::parse(browser.send(support::get(start)).await.header("location")).unwrap();
        let asked: HashMap<_, _> = asked.query_pairs().into_owned().collect();
        assert_eq!([&asked["response_type"], &asked["code_challenge_method"]], ["code", "S256"]);
        assert_eq!(asked["redirect_uri"], "https://short.example/app/sso/callback");

        let now = jiff::Timestamp::now().as_second();
        let mut all = json!({"iss": self.url, "aud": "linnet", "iat": now, "exp": now + 600, "nonce": asked["nonce"]});
        all.as_object_mut().unwrap().extend(claims.as_object().unwrap().clone());
        let token = signed(&all, claims["signed_with"].as_str().unwrap_or(CLIENT_SECRET));
        let mut codes = self.codes.lock().unwrap();
        codes.push((asked["code_challenge"].clone(), token));
        format!("/app/sso/callback?code={}&state={}", codes.len() - 1, asked["state"])
    }

    fn routes(self) -> Router {
        let Self { url, is_down, codes } = self;
        let at = |path| Url::parse(&url).unwrap().join(path).unwrap().to_string();
        let metadata = json!({
            "issuer": url,
            "authorization_endpoint": at("/authorize"),
            "token_endpoint": at("/token"),
            "jwks_uri": at("/keys"),
            "scopes_supported": ["openid", "email", "profile", "groups"],
            "response_types_supported": ["code"],
            "subject_types_supported": ["public"],
            "id_token_signing_alg_values_supported": ["HS256"],
        });
        let discovery = async move || {
            if is_down.load(Ordering::Relaxed) {
                Err(StatusCode::BAD_GATEWAY)
            } else {
                Ok(Json(metadata.clone()))
            }
        };
        let token = async move |headers: HeaderMap, body: String| {
            let sent: HashMap<_, _> = form_urlencoded::parse(body.as_bytes()).collect();
            let client =
                format!("Basic {}", BASE64_STANDARD.encode(format!("linnet:{CLIENT_SECRET}")));
            let proof = BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(&*sent["code_verifier"]));
            let found = sent["code"]
                .parse()
                .ok()
                .and_then(|code: usize| codes.lock().unwrap().get(code).cloned());
            match found
                .filter(|(challenge, _)| *challenge == proof && headers["authorization"] == client)
            {
                Some((_, token)) => Ok(Json(
                    json!({"id_token": token, "access_token": "a", "token_type": "Bearer"}),
                )),
                None => Err((StatusCode::BAD_REQUEST, Json(json!({"error": "invalid_grant"})))),
            }
        };
        Router::new()
            .route("/.well-known/openid-configuration", get(discovery))
            .route("/keys", get(async || Json(json!({"keys": []}))))
            .route("/token", post(token))
    }
}

/// With an empty key, it is a token that says it needs no signature.
fn signed(claims: &Value, key: &str) -> String {
    let header = json!({"alg": if key.is_empty() { "none" } else { "HS256" }});
    let text =
        [&header, claims].map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
    let mac = Hmac::<Sha256>::new_from_slice(key.as_bytes()).unwrap().chain_update(&text);
    let signature = if key.is_empty() { Vec::new() } else { mac.finalize().into_bytes().to_vec() };
    format!("{text}.{}", BASE64_URL_SAFE_NO_PAD.encode(signature))
}

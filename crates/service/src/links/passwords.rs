//! Hashing and checking links' passwords. Both are slow on purpose, so they run on threads of their own.

use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use argon2::{Algorithm, Argon2, Params};
use linnet_domain::PasswordHash;
use tokio::sync::Semaphore;
use unicode_normalization::UnicodeNormalization;

use crate::{ErrorKind, Result, ServiceError};

const MAX_CHARS: usize = 256;
const MAX_HASH_BYTES: usize = 256;
/// An imported hash may cost about a second to check, and no more. PHP's and Kutt's are within these.
const MAX_KIB: u32 = 65_536;
const MAX_PASSES: u32 = 10;
const MAX_LANES: u32 = 8;
const MAX_BCRYPT_COST: u32 = PasswordHash::MAX_BCRYPT_COST;

/// Bounds the memory and the cores that a flood of guesses can take.
static AT_ONCE: Semaphore = Semaphore::const_new(2);

pub(crate) async fn hash(password: &str) -> Result<PasswordHash> {
    let unusable = || {
        let reason = format!("must have 1 to {MAX_CHARS} characters, and no control character");
        ErrorKind::InvalidField.on("password", reason)
    };
    if !is_usable(password) {
        return Err(unusable());
    }
    let password = normalized(password);
    let hashed = run_blocking(move || Argon2::default().hash_password(password.as_bytes())).await?;
    Ok(PasswordHash::from_stored(hashed.map_err(|_| unusable())?.to_string()))
}

pub(crate) async fn matches(hash: &PasswordHash, guess: &str) -> Result<bool> {
    // An imported hash, or one of 0.2.0, may be of a password that was not normalised.
    let mut forms = vec![normalized(guess), guess.to_owned()];
    forms.dedup();
    forms.retain(|form| is_usable(form));
    let hash = hash.to_string();
    let is_right = move |guess: &String| match argon2::PasswordHash::new(&hash) {
        Ok(parsed) if is_argon2id(&parsed) => {
            Argon2::default().verify_password(guess.as_bytes(), &parsed).is_ok()
        }
        _ => bcrypt::verify(guess, &hash).unwrap_or(false),
    };
    run_blocking(move || forms.iter().any(is_right)).await
}

/// Without the spaces that pasting and phones' keyboards add, and with its accents in one form.
fn normalized(password: &str) -> String {
    Some(password.trim()).filter(|trimmed| !trimmed.is_empty()).unwrap_or(password).nfc().collect()
}

pub(crate) fn parse_imported(text: &str) -> Result<PasswordHash> {
    let is_bounded = |params: Params| {
        params.m_cost() <= MAX_KIB && params.t_cost() <= MAX_PASSES && params.p_cost() <= MAX_LANES
    };
    let is_argon2 = argon2::PasswordHash::new(text).is_ok_and(|hash| {
        is_argon2id(&hash) && hash.hash.is_some() && Params::try_from(&hash).is_ok_and(is_bounded)
    });
    let is_bcrypt = (text.parse::<bcrypt::HashParts>())
        .is_ok_and(|parts| (4..=MAX_BCRYPT_COST).contains(&parts.get_cost()));
    let is_good = text.len() <= MAX_HASH_BYTES && (is_argon2 || is_bcrypt);
    is_good.then(|| PasswordHash::from_stored(text)).ok_or_else(|| {
        let reason = format!(
            "must be an argon2id hash with at most m={MAX_KIB},t={MAX_PASSES},p={MAX_LANES}, \
            or a bcrypt hash with a cost of at most {MAX_BCRYPT_COST}"
        );
        ErrorKind::InvalidField.on("imported.password_hash", reason)
    })
}

/// A password field cannot hold a control character.
fn is_usable(password: &str) -> bool {
    (1..=MAX_CHARS).contains(&password.chars().count()) && !password.contains(char::is_control)
}

fn is_argon2id(hash: &argon2::PasswordHash) -> bool {
    hash.algorithm == Algorithm::Argon2id.ident()
}

async fn run_blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let turn = AT_ONCE.acquire().await;
    let work = move || {
        let _turn = turn;
        work()
    };
    tokio::task::spawn_blocking(work).await.map_err(|_| ServiceError::contended())
}

//! Hashing and checking links' passwords. Both are slow on purpose, so they run on threads of their own.

use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use argon2::{Algorithm, Argon2, Params};
use linnet_domain::PasswordHash;
use tokio::sync::Semaphore;

use crate::ServiceError;

const MAX_CHARS: usize = 256;
const MAX_HASH_BYTES: usize = 256;
/// An imported hash may cost about a second to check, and no more. PHP's and Kutt's are within these.
const MAX_KIB: u32 = 65_536;
const MAX_PASSES: u32 = 10;
const MAX_LANES: u32 = 8;
const MAX_BCRYPT_COST: u32 = PasswordHash::MAX_BCRYPT_COST;

/// Bounds the memory and the cores that a flood of guesses can take.
static AT_ONCE: Semaphore = Semaphore::const_new(2);

#[derive(Debug, thiserror::Error)]
pub enum PasswordError {
    #[error("password must have 1 to {MAX_CHARS} characters, and no control character")]
    Unusable,
    #[error("give password or imported.password_hash, not both")]
    Both,
    #[error(
        "imported.password_hash must be an argon2id hash with at most m={MAX_KIB},t={MAX_PASSES},p={MAX_LANES}, \
        or a bcrypt hash with a cost of at most {MAX_BCRYPT_COST}"
    )]
    Hash,
}

pub(crate) async fn hash(password: &str) -> Result<PasswordHash, ServiceError> {
    if !is_usable(password) {
        return Err(PasswordError::Unusable.into());
    }
    let password = password.to_owned();
    let hashed = slowly(move || Argon2::default().hash_password(password.as_bytes())).await?;
    Ok(PasswordHash::from_stored(hashed.map_err(|_| PasswordError::Unusable)?.to_string()))
}

pub(crate) async fn matches(hash: &PasswordHash, guess: &str) -> Result<bool, ServiceError> {
    if !is_usable(guess) {
        return Ok(false);
    }
    let (hash, guess) = (hash.to_string(), guess.to_owned());
    slowly(move || match argon2::PasswordHash::new(&hash) {
        Ok(parsed) if is_argon2id(&parsed) => {
            Argon2::default().verify_password(guess.as_bytes(), &parsed).is_ok()
        }
        _ => bcrypt::verify(guess, &hash).unwrap_or(false),
    })
    .await
}

pub(crate) fn parse_imported(text: &str) -> Result<PasswordHash, PasswordError> {
    let is_bounded = |params: Params| {
        params.m_cost() <= MAX_KIB && params.t_cost() <= MAX_PASSES && params.p_cost() <= MAX_LANES
    };
    let is_argon2 = argon2::PasswordHash::new(text).is_ok_and(|hash| {
        is_argon2id(&hash) && hash.hash.is_some() && Params::try_from(&hash).is_ok_and(is_bounded)
    });
    let is_bcrypt = (text.parse::<bcrypt::HashParts>())
        .is_ok_and(|parts| (4..=MAX_BCRYPT_COST).contains(&parts.get_cost()));
    let is_good = text.len() <= MAX_HASH_BYTES && (is_argon2 || is_bcrypt);
    is_good.then(|| PasswordHash::from_stored(text)).ok_or(PasswordError::Hash)
}

/// A password field cannot hold a control character.
fn is_usable(password: &str) -> bool {
    (1..=MAX_CHARS).contains(&password.chars().count()) && !password.contains(char::is_control)
}

fn is_argon2id(hash: &argon2::PasswordHash) -> bool {
    hash.algorithm == Algorithm::Argon2id.ident()
}

async fn slowly<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, ServiceError> {
    let turn = AT_ONCE.acquire().await;
    let work = move || {
        let _turn = turn;
        work()
    };
    tokio::task::spawn_blocking(work).await.map_err(|_| ServiceError::Contended)
}

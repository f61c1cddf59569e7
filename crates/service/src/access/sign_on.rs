//! Single sign-on: people sign in as themselves, at the operator's OpenID Connect provider.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use linnet_domain::{Action, AddressHash, Holder, Person, Secret, SecretKind, Workspace};
use linnet_oidc::{Account, Provider, SignOnAttempt, SignOnOptions};
use linnet_store::Write;
use tracing::instrument;

use crate::{Access, Caller, ErrorKind, Result, ServiceError, boxed};

const STALE: &str =
    "this sign-in took too long, was used before or began in another browser; start again";
pub const SIGN_ON_RETURN_PATH: &str = "/app/sso/callback";
/// How long someone may take at the provider.
pub const SIGN_ON_LIFE: SignedDuration = SignedDuration::from_mins(15);
/// Linnet does not hear when the provider closes an account or changes a group, so it asks again each working day.
const PERSON_SESSION_LIFE: SignedDuration = SignedDuration::from_hours(12);
const MAX_FORMER_EMAILS: usize = 10;

/// Nothing is stored yet, so a stranger who starts a million sign-ins fills no table.
pub struct SignOnStart {
    /// The provider's page.
    pub url: String,
    /// The provider sends this back unchanged.
    pub state: String,
    /// For the browser to keep until then. It ends in the time of the start.
    pub secret: Secret,
}

impl Access {
    /// Fails if there is a provider, and nobody could sign in there.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn check_sign_on(&self) -> Result<()> {
        let Some(provider) = self.policy.sign_on() else { return Ok(()) };
        Ok(provider.check().await?)
    }

    #[instrument(skip_all)]
    #[boxed]
    pub async fn start_sign_on(
        &self,
        network: AddressHash,
        options: SignOnOptions,
    ) -> Result<SignOnStart> {
        let provider = self.provider(network).await?;
        let random = Secret::random(&mut rand::rng(), SecretKind::SignOn);
        let secret =
            Secret::offered(&format!("{}.{}", random.reveal(), self.clock.now().as_second()));
        let attempt = self.attempt(&secret);
        let url = provider.sign_in_url(&attempt, options).await?.into();
        let state = attempt.state();
        Ok(SignOnStart { url, state, secret })
    }

    /// Returns the new session's token.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn finish_sign_on(
        &self,
        network: AddressHash,
        secret: &Secret,
        state: &str,
        code: &str,
    ) -> Result<Secret> {
        let provider = self.provider(network).await?;
        let attempt = self.attempt(secret);
        let is_own = Secret::offered(state).hash() == Secret::offered(&attempt.state()).hash();
        let ends_at = end_of(secret).filter(|&end| is_own && self.clock.now() < end);
        let ends_at = ends_at.ok_or_else(|| ErrorKind::SignOnRefused.because(STALE))?;
        let account = provider.account(&attempt, code).await?;
        // A provider should refuse a code that it has seen. This does not rely on that.
        if self.store.spend_sign_on(secret.hash(), ends_at).await? == Write::Lost {
            return Err(ErrorKind::SignOnRefused.because(STALE));
        }

        let known = self.store.person(&account.id).await?;
        let is_known = known.is_some();
        let before = match &known {
            Some(known) => self.memberships(known).await?,
            None => BTreeMap::new(),
        };
        let person = self.updated(known, account);
        self.take_places(&person).await?;
        let memberships = self.memberships(&person).await?;
        self.stop_what_was_lost(&person, &before, &memberships).await?;
        // Nothing is kept of a stranger. Someone who has lost their last group loses their other sessions too.
        if is_known || !self.places_of(&person).await?.is_empty() {
            self.store.save_person(&person).await?;
        }
        if memberships.is_empty() {
            return Err(self.refusal(person).await?);
        }
        let signed_in = |(workspace, caller): (&Workspace, &Caller)| {
            caller.did(Action::PersonSignedIn, &person.email, Some(workspace), person.signed_in_at)
        };
        let entries: Vec<_> = memberships.iter().map(signed_in).collect();
        let (holder, basis) = (Holder::Person(person.id), provider.fingerprint());
        self.issue(SecretKind::Session, PERSON_SESSION_LIFE, holder, basis, &entries).await
    }

    /// The provider may have taken them out of a group.
    async fn stop_what_was_lost(
        &self,
        person: &Person,
        before: &BTreeMap<Workspace, Caller>,
        after: &BTreeMap<Workspace, Caller>,
    ) -> Result<()> {
        let role = |callers: &BTreeMap<_, Caller>, workspace: &Workspace| {
            Some(callers.get(workspace)?.membership()?.2)
        };
        for (workspace, member) in self.places_of(person).await? {
            let left = role(after, &workspace);
            if left < role(before, &workspace) {
                let losses = self.losses_of(&member, Some(person), left).await?;
                self.stop_fallout(&Caller::system(workspace.clone()), &workspace, &losses).await?;
            }
        }
        Ok(())
    }

    async fn provider(&self, network: AddressHash) -> Result<Provider> {
        let provider = self
            .policy
            .sign_on()
            .ok_or_else(|| ErrorKind::RouteNotFound.because("single sign-on is not set up here"))?;
        self.rate_limits.admit_sign_on(network).await?;
        Ok(provider)
    }

    fn attempt<'a>(&self, secret: &'a Secret) -> SignOnAttempt<'a> {
        SignOnAttempt {
            secret,
            return_url: format!("{}{SIGN_ON_RETURN_PATH}", self.policy.base_url),
        }
    }

    fn updated(
        &self,
        known: Option<Person>,
        Account { id, email, name, domain, groups }: Account,
    ) -> Person {
        let former = known.iter().flat_map(Person::emails).filter(|&former| *former != email);
        let former_emails = former.take(MAX_FORMER_EMAILS).cloned().collect();
        Person { id, email, former_emails, name, domain, groups, signed_in_at: self.clock.now() }
    }

    async fn refusal(&self, Person { id, email, .. }: Person) -> Result<ServiceError> {
        let members = self.store.memberships(&email).await?;
        let is_anothers =
            members.iter().filter_map(|member| member.person.as_ref()).any(|holder| *holder != id);
        Ok(if is_anothers {
            ErrorKind::SignOnRefused.because(format!("{email} first signed in with another account; ask an admin to remove it and add it again"))
        } else {
            ErrorKind::SignOnRefused
                .because(format!("{email} has no role in any workspace; ask an admin to add you"))
        })
    }
}

/// A browser that changes the time in its secret also changes the state, the nonce and the verifier.
fn end_of(secret: &Secret) -> Option<Timestamp> {
    let second = secret.reveal().rsplit_once('.')?.1.parse().ok()?;
    Timestamp::from_second(second).ok()?.checked_add(SIGN_ON_LIFE).ok()
}

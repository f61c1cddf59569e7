//! Reads what a provider says of a person, with the habits of the large providers.

use std::collections::BTreeSet;

use linnet_domain::{Email, GroupName, Host, PersonId, Title};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{OidcError, Provider};

pub const GOOGLE: &str = "https://accounts.google.com";
/// `xms_edov` is Entra's word that the address's domain is verified. It never sends the standard one.
const VERIFIED: [&str; 2] = ["email_verified", "xms_edov"];

/// A person whose mail address the provider has verified.
#[derive(Debug, PartialEq)]
pub struct Account {
    pub id: PersonId,
    pub email: Email,
    pub name: Option<Title>,
    /// The organisation that they belong to.
    pub domain: Option<Host>,
    pub groups: BTreeSet<GroupName>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OtherClaims {
    #[serde(flatten)]
    by_name: Map<String, Value>,
}

impl openidconnect::AdditionalClaims for OtherClaims {}

/// The standard claims and the others together.
pub struct Claims(Map<String, Value>);

impl Claims {
    pub fn of(checked: &impl Serialize) -> Result<Self, OidcError> {
        serde_json::to_value(checked)
            .and_then(serde_json::from_value)
            .map(Self)
            .map_err(OidcError::rejected)
    }

    pub fn is_complete(&self, groups_claim: &str) -> bool {
        self.has_verified_email() && self.0.contains_key(groups_claim)
    }

    pub fn has_verified_email(&self) -> bool {
        let verdict = VERIFIED.iter().find_map(|&name| self.0.get(name));
        self.text("email").is_some()
            && verdict
                .is_some_and(|value| *value == true || matches!(value.as_str(), Some("true" | "1")))
    }

    /// Fills the gaps. A word that one address is verified never vouches for another.
    pub fn add(&mut self, mut more: Self) {
        if self.text("email").is_none() {
            self.0.retain(|name, _| !VERIFIED.contains(&name.as_str()));
        } else if self.text("email") != more.text("email") {
            more.0.retain(|name, _| !VERIFIED.contains(&name.as_str()));
        }
        more.0.append(&mut self.0);
        *self = more;
    }

    /// `issuer` is as the provider spells it, so that a person stays the same however it was set.
    pub fn into_account(
        self,
        provider: &Provider,
        issuer: &str,
        subject: &str,
    ) -> Result<Account, OidcError> {
        let email: Email =
            self.text("email").and_then(|text| text.parse().ok()).ok_or(OidcError::NoEmail)?;
        if !self.has_verified_email() {
            return Err(OidcError::Unverified);
        }
        // Anyone can make a private Google account with an address at work, and keep it when they leave.
        let is_of_organisation = issuer != GOOGLE || self.text("hd").is_some();
        let groups =
            self.0.get(&provider.groups_claim).into_iter().flat_map(|value| {
                value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
            });
        Ok(Account {
            id: PersonId::of(issuer, subject),
            name: self.text("name").and_then(|name| Title::parse(name).ok()?),
            domain: is_of_organisation.then(|| email.domain()),
            groups: groups.filter_map(|name| name.as_str()?.parse().ok()).collect(),
            email,
        })
    }

    fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name)?.as_str()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn account(issuer: &str, in_token: Value, asked_for: Value) -> Result<Account, OidcError> {
        let provider = Provider {
            issuer: issuer.parse().unwrap(),
            client_id: "linnet".to_owned(),
            client_secret: None,
            groups_claim: "cognito:groups".to_owned(),
        };
        let mut claims = Claims::of(&in_token)?;
        claims.add(Claims::of(&asked_for)?);
        claims.into_account(&provider, issuer, "subject")
    }

    #[test]
    fn only_a_word_on_that_same_address_verifies_it() {
        let one = "one@example.com";
        let other = "other@example.com";
        for (in_token, asked_for, is_verified) in [
            (json!({"email": one, "email_verified": true}), json!({}), true),
            (json!({"email": one, "xms_edov": true}), json!({"email": one}), true),
            (json!({"email": one}), json!({"email": one, "email_verified": true}), true),
            (json!({}), json!({"email": one, "email_verified": true}), true),
            (json!({"email": one}), json!({"email": one}), false),
            (json!({"email": one, "xms_edov": "0"}), json!({}), false),
            (
                json!({"email": one, "email_verified": false}),
                json!({"email": one, "email_verified": true}),
                false,
            ),
            (json!({"email": one}), json!({"email": other, "email_verified": true}), false),
            (json!({"email_verified": true}), json!({"email": one}), false),
        ] {
            let case = format!("{in_token} {asked_for}");
            assert_eq!(
                account("https://id.example", in_token, asked_for).is_ok(),
                is_verified,
                "{case}"
            );
        }
    }

    #[test]
    fn a_private_google_account_belongs_to_no_domain() {
        let domain = |issuer, more| {
            let claims = json!({"email": "one@example.com", "email_verified": true});
            account(issuer, claims, more).unwrap().domain.map(|host| host.to_string())
        };
        assert_eq!(domain(GOOGLE, json!({})), None);
        assert_eq!(domain(GOOGLE, json!({"hd": "example.com"})).as_deref(), Some("example.com"));
        assert_eq!(domain("https://id.example", json!({})).as_deref(), Some("example.com"));
    }

    #[test]
    fn groups_come_from_the_named_claim_as_a_list_or_as_one_text() {
        for groups in [json!(["sales", 7, ""]), json!("sales")] {
            let claims =
                json!({"email": "one@example.com", "email_verified": true, "groups": ["other"]});
            let account = account("https://id.example", claims, json!({"cognito:groups": groups}));
            assert_eq!(account.unwrap().groups, [GroupName::from_stored("sales")].into());
        }
    }
}

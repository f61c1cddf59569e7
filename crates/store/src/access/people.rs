//! The people who have signed in.

use std::collections::HashMap;

use linnet_domain::{Email, GroupName, Host, Person, PersonId, Title};
use serde::{Deserialize, Serialize};

use crate::backend::item::time;
use crate::backend::{Change, Item, Key, Read, Table};
use crate::{Result, Store, StoreError};

#[derive(Serialize, Deserialize)]
struct PersonItem {
    id: String,
    email: String,
    former_emails: Vec<String>,
    name: Option<String>,
    domain: Option<String>,
    groups: Vec<String>,
    signed_in_at: i64,
}

#[derive(Serialize, Deserialize)]
struct AddressItem {
    person: String,
}

impl Store {
    /// Whoever last signed in with the address, if it is still theirs.
    pub async fn person_at(&self, email: &Email) -> Result<Option<Person>> {
        let item: Option<AddressItem> = self.get(address_key(email), Read::Consistent).await?;
        let Some(item) = item else { return Ok(None) };
        Ok(self
            .person(&PersonId::from_stored(item.person))
            .await?
            .filter(|person| person.email == *email))
    }

    pub async fn person(&self, id: &PersonId) -> Result<Option<Person>> {
        self.get::<PersonItem>(key(id), Read::Consistent).await?.map(Person::try_from).transpose()
    }

    pub async fn people(&self, ids: &[&PersonId]) -> Result<HashMap<PersonId, Person>> {
        let keys = ids.iter().copied().map(key).collect();
        let items = self.backend.get_many(Table::Links, keys, Read::Consistent).await?;
        let people = items.iter().map(|item| Person::try_from(item.decode::<PersonItem>()?));
        people.map(|person| person.map(|person| (person.id.clone(), person))).collect()
    }

    /// Each sign-in brings the whole truth, so the last one wins.
    pub async fn save_person(&self, person: &Person) -> Result<()> {
        let fields = PersonItem {
            id: person.id.to_string(),
            email: person.email.to_string(),
            former_emails: person.former_emails.iter().map(Email::to_string).collect(),
            name: person.name.as_ref().map(Title::to_string),
            domain: person.domain.as_ref().map(Host::to_string),
            groups: person.groups.iter().map(GroupName::to_string).collect(),
            signed_in_at: person.signed_in_at.as_millisecond(),
        };
        let address =
            Item::new(address_key(&person.email), &AddressItem { person: fields.id.clone() })?;
        let items = [Item::new(key(&person.id), &fields)?, address];
        self.commit(items.map(Change::put).into()).await.map(drop)
    }
}

fn address_key(email: &Email) -> Key {
    Key::new(format!("address#{email}"), "person")
}

fn key(id: &PersonId) -> Key {
    Key::new(format!("person#{id}"), "person")
}

impl TryFrom<PersonItem> for Person {
    type Error = StoreError;

    fn try_from(item: PersonItem) -> Result<Self> {
        Ok(Self {
            id: PersonId::from_stored(item.id),
            email: Email::from_stored(item.email),
            former_emails: item.former_emails.into_iter().map(Email::from_stored).collect(),
            name: item.name.map(Title::from_stored),
            domain: item.domain.map(Host::from_stored),
            groups: item.groups.into_iter().map(GroupName::from_stored).collect(),
            signed_in_at: time(item.signed_in_at)?,
        })
    }
}

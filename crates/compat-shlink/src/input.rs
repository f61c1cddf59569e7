//! The fields of a query or a body. Each is taken out as it is read, and whatever is left is refused.

use std::str::FromStr;

use axum::extract::{FromRequest, Request};
use axum::http::header::CONTENT_TYPE;
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use linnet_http::{JsonBody, read_body, read_form};
use linnet_runtime::header_text;
use linnet_wire::Patch;
use serde_json::{Map, Value};

use crate::error::Error;

#[derive(Default)]
pub struct Input(Map<String, Value>);

impl Input {
    /// As in PHP, `tags[]` and `tags[0]` add to the list `tags`.
    pub fn of_pairs(pairs: impl IntoIterator<Item = (String, String)>) -> Self {
        let mut fields = Map::new();
        for (name, value) in pairs {
            match name.split_once('[') {
                Some((list, _)) => match fields.entry(list).or_insert(Value::Null) {
                    Value::Array(values) => values.push(value.into()),
                    other => *other = vec![value].into(),
                },
                None => drop(fields.insert(name, value.into())),
            }
        }
        Self(fields)
    }

    /// `None` if it is absent, null or empty.
    pub fn text(&mut self, name: &str) -> Result<Option<String>, Error> {
        match self.0.remove(name) {
            None | Some(Value::Null) => Ok(None),
            Some(Value::String(text)) => Ok(Some(text).filter(|text| !text.trim().is_empty())),
            Some(Value::Array(_) | Value::Object(_)) => {
                Err(Error::invalid(name, "must be a single value"))
            }
            Some(scalar) => Ok(Some(scalar.to_string())),
        }
    }

    pub fn required(&mut self, name: &str) -> Result<String, Error> {
        self.text(name)?.ok_or_else(|| Error::invalid(name, "is required"))
    }

    pub fn number<T: FromStr>(&mut self, name: &str) -> Result<Option<T>, Error> {
        self.parsed(name, "must be a whole number", |text| text.parse().ok())
    }

    /// In a query, its name alone turns it on.
    pub fn flag(&mut self, name: &str) -> Result<Option<bool>, Error> {
        let is_bare = self.0.get(name).is_some_and(|value| value == "");
        let value = self.parsed(name, "must be true or false", |text| match text {
            "true" | "1" => Some(true),
            "false" | "0" => Some(false),
            _ => None,
        })?;
        Ok(value.or(is_bare.then_some(true)))
    }

    /// Without an offset it is in UTC. In a query, the `+` of an offset often arrives as a space.
    pub fn time(&mut self, name: &str) -> Result<Option<Timestamp>, Error> {
        self.parsed(name, "must be a time such as 2030-01-31T12:00:00+00:00", |text| {
            let with_offset = text.parse().or_else(|_| text.replace(' ', "+").parse());
            with_offset.or_else(|_| TimeZone::UTC.to_timestamp(text.parse::<DateTime>()?)).ok()
        })
    }

    pub fn texts(&mut self, name: &str) -> Result<Option<Vec<String>>, Error> {
        let text = |value: Value| match value {
            Value::String(text) => Ok(text),
            Value::Number(number) => Ok(number.to_string()),
            _ => Err(Error::invalid(name, "must be a list of texts")),
        };
        self.list(name)?.map(|values| values.into_iter().map(text).collect()).transpose()
    }

    pub fn objects(&mut self, name: &str) -> Result<Vec<Self>, Error> {
        let object = |value: Value| match value {
            Value::Object(fields) => Ok(Self(fields)),
            _ => Err(Error::invalid(name, "must be a list of objects")),
        };
        self.list(name)?.into_iter().flatten().map(object).collect()
    }

    /// For an edit, in which an empty field clears and an absent one keeps.
    pub fn patch<T>(
        &mut self,
        name: &str,
        read: impl Fn(&mut Self, &str) -> Result<Option<T>, Error>,
    ) -> Result<Patch<T>, Error> {
        if self.0.contains_key(name) { read(self, name).map(Patch::from) } else { Ok(Patch::Keep) }
    }

    /// Refuses any field that was not read, unless it asks for nothing.
    pub fn finish(self) -> Result<(), Error> {
        match self.0.iter().find(|(name, value)| *name != "_" && !is_blank(value)) {
            Some((name, _)) => {
                Err(Error::invalid(&format!("{name:.64}"), "is not supported by Linnet"))
            }
            None => Ok(()),
        }
    }

    fn parsed<T>(
        &mut self,
        name: &str,
        complaint: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>, Error> {
        let parse =
            |text: String| parse(text.trim()).ok_or_else(|| Error::invalid(name, complaint));
        self.text(name)?.map(parse).transpose()
    }

    fn list(&mut self, name: &str) -> Result<Option<Vec<Value>>, Error> {
        match self.0.remove(name) {
            Some(Value::Array(values)) => Ok(Some(values)),
            Some(other) if !is_blank(&other) => Err(Error::invalid(name, "must be a list")),
            _ => Ok(None),
        }
    }
}

/// JSON, or a form. `curl -d` calls JSON a form too.
impl<S: Send + Sync> FromRequest<S> for Input {
    type Rejection = Error;

    async fn from_request(request: Request, state: &S) -> Result<Self, Error> {
        let is_said_to_be_form = header_text(request.headers(), CONTENT_TYPE).contains("form");
        let (head, body) = request.into_parts();
        let bytes = read_body(body).await?;
        let is_form = is_said_to_be_form && !bytes.trim_ascii_start().starts_with(b"{");
        let request = Request::from_parts(head, bytes.into());
        if is_form {
            return Ok(Self::of_pairs(read_form(request).await?));
        }
        Ok(Self(JsonBody::from_request(request, state).await?.0))
    }
}

fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(values) => values.is_empty(),
        Value::Object(fields) => fields.values().all(is_blank),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

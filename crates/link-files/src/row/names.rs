//! The addresses that a link had at its old service.

use linnet_domain::{Code, Host};

use crate::error::start_of;
use crate::layout::tool::Tool;
use crate::row::redirect::is_bare;
use crate::values::is_nothing;
use crate::{Field, ReadOptions, Record, RowError};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OldName {
    pub host: Option<Host>,
    /// `None` if the row has no code, and needs a new one.
    pub code: Option<Code>,
}

/// At least one, with the one that people know first: Bitly's custom link before its random one.
pub fn read(record: &Record, options: &ReadOptions) -> Result<Vec<OldName>, RowError> {
    let is_code = |field| field == Field::ShortUrl && record.columns.tool.has_bare_codes();
    let address = |field| record.text(field).filter(|text| is_code(field) || !is_nothing(text));
    // Shlink writes DEFAULT for its own default domain.
    let domain = address(Field::Domain)
        .filter(|text| *text != "DEFAULT")
        .map(|text| host_of(without_scheme(text).trim_end_matches('/'), Field::Domain, text));
    let domain = domain.or_else(|| domain_by_id(record, options)).transpose()?;

    let mut names = custom_names(address(Field::CustomUrl).unwrap_or_default())?;
    names.extend(match (record.text(Field::Code), address(Field::ShortUrl)) {
        (Some(code), Some(address)) => Some(from_both(code, address)?),
        (Some(code), None) => {
            Some(OldName { host: None, code: Some(code_of(code, Field::Code, code)?) })
        }
        (None, Some(address)) => Some(from_address(Field::ShortUrl, address)?),
        (None, None) => names.is_empty().then_some(OldName { host: None, code: None }),
    });
    let usual_host = domain.or_else(|| names.last().and_then(|name| name.host.clone()));
    for name in &mut names {
        name.host = name.host.take().or_else(|| usual_host.clone());
    }
    Ok(names)
}

pub fn is_root(record: &Record) -> bool {
    let is_bare = record
        .text(Field::ShortUrl)
        .is_some_and(|address| is_bare(address) || address.ends_with("/_root"));
    matches!(record.columns.tool, Tool::Dub | Tool::Redirects)
        && (is_bare || record.text(Field::Code) == Some("_root"))
}

pub fn of_root(record: &Record) -> Vec<OldName> {
    let address = record.text(Field::Domain).or(record.text(Field::ShortUrl)).unwrap_or_default();
    let host = without_scheme(address).split('/').next().and_then(Host::from_header);
    vec![OldName { host, code: None }]
}

/// A table that was exported alone has only a number, and the default domain would be the wrong place.
fn domain_by_id(record: &Record, options: &ReadOptions) -> Option<Result<Host, RowError>> {
    let is_read =
        record.columns.tool.own_columns().contains(&"domainid") && !options.has_one_domain;
    let id = record.named("domainid").filter(|id| is_read && !is_nothing(id))?;
    let named = options.domain_ids.iter().find(|domain| domain.id == id);
    Some(
        named
            .map(|domain| domain.host.clone())
            .ok_or_else(|| RowError::UnknownDomain(start_of(id))),
    )
}

/// With any separator, or as a JSON list.
fn custom_names(cell: &str) -> Result<Vec<OldName>, RowError> {
    let parts = cell.split([',', '|', ';', ' ', '[', ']', '"']);
    let parts: Vec<_> = parts.filter(|part| !part.is_empty()).collect();
    if parts.len() > 1 && !parts.iter().all(|part| part.contains('/')) {
        return Err(RowError::value(Field::CustomUrl.name(), cell, "is not a list of short links"));
    }
    parts.into_iter().map(|part| from_address(Field::CustomUrl, part)).collect()
}

/// A spreadsheet turns `007` into `7`, and leaves the short link alone.
fn from_both(code: &str, address: &str) -> Result<OldName, RowError> {
    let (host, path) = split_address(Field::ShortUrl, address)?;
    let code = code_of(code, Field::Code, code)?;
    let printed = code_of(path, Field::ShortUrl, address)?;
    // A service that lived in a folder leaves that out of its codes. What was printed has it.
    if printed != code && !printed.as_str().ends_with(&format!("/{code}")) {
        return Err(RowError::TwoCodes { code: code.to_string(), short_url: address.to_owned() });
    }
    Ok(OldName { host, code: Some(printed) })
}

fn from_address(field: Field, address: &str) -> Result<OldName, RowError> {
    let (host, path) = split_address(field, address)?;
    Ok(OldName { host, code: Some(code_of(path, field, address)?) })
}

fn split_address(field: Field, address: &str) -> Result<(Option<Host>, &str), RowError> {
    match without_scheme(address).split_once('/') {
        Some(("", path)) => Ok((None, path)),
        Some((host, path)) if !path.is_empty() => Ok((Some(host_of(host, field, address)?), path)),
        None if !address.contains(['.', ':']) => Ok((None, address)),
        _ => Err(RowError::value(
            field.name(),
            address,
            "has no code; a domain's bare address is its root_url",
        )),
    }
}

fn without_scheme(address: &str) -> &str {
    address.split_once("://").map_or(address, |(_, rest)| rest)
}

fn host_of(text: &str, field: Field, cell: &str) -> Result<Host, RowError> {
    Host::from_header(text).ok_or_else(|| RowError::value(field.name(), cell, "has no valid host"))
}

fn code_of(path: &str, field: Field, cell: &str) -> Result<Code, RowError> {
    Code::from_path(path).map_err(|error| {
        RowError::value(field.name(), cell, format_args!("cannot be kept: the code {error}"))
    })
}

//! The addresses that a link had at its old service.

use linnet_domain::{Code, Host};

use crate::RowError;
use crate::layout::columns::Cells;
use crate::layout::field::Field;
use crate::row::values::is_nothing;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OldName {
    pub host: Option<Host>,
    /// `None` if the row has no code, and needs a new one.
    pub code: Option<Code>,
}

/// At least one, with the one that people know first: Bitly's custom link before its random one.
pub fn read(cells: &Cells) -> Result<Vec<OldName>, RowError> {
    let cell = |field| cells.get(&field).map(|text| text.trim());
    let address = |field| cell(field).filter(|text| !is_nothing(text));
    // Shlink writes DEFAULT for its own default domain.
    let domain = address(Field::Domain)
        .filter(|text| *text != "DEFAULT")
        .map(|text| host_of(without_scheme(text).trim_end_matches('/'), Field::Domain, text));
    let domain = domain.transpose()?;

    let mut names = custom_names(address(Field::CustomUrl).unwrap_or_default())?;
    names.extend(match (cell(Field::Code), address(Field::ShortUrl)) {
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

fn custom_names(cell: &str) -> Result<Vec<OldName>, RowError> {
    let parts: Vec<_> = cell.split([',', '|', ';', ' ']).filter(|part| !part.is_empty()).collect();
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

//! Where a row's link leads.

use std::sync::LazyLock;

use linnet_domain::{Target, path_segment};
use regex::Regex;
use url::Url;

use crate::layout::tool::Tool;
use crate::values::{is_nothing, tidy};
use crate::{Field, Record, RowError};

const UTM_FIELDS: [Field; 5] =
    [Field::UtmSource, Field::UtmMedium, Field::UtmCampaign, Field::UtmTerm, Field::UtmContent];

/// Go's templates. An advertiser's `{{campaign.name}}` is served as it stands, and is no template here.
static TEMPLATE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\{\{-?\s*(?:\.|(?:if|with|range)\s|\w+\s+\.)").expect("the pattern is valid")
});

/// What a web server fills in with the rest of a visit's path.
static WILDCARD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"/(?::splat\b|:\w+[*+]|\$[1-9]$)|\$request_uri").expect("the pattern is valid")
});

pub fn read(record: &Record) -> Result<Target, RowError> {
    let mut text = record.text(Field::Url).ok_or(RowError::NoTarget)?;
    let tool = record.columns.tool;
    // That is what golink does with any link, and `forward_path` does the same.
    if let Some(folder) = text.strip_suffix("{{.Path}}").filter(|_| tool == Tool::Golink)
        && folder.ends_with('/')
        && !folder.contains(['?', '#'])
    {
        text = folder;
    }
    if (tool == Tool::Golink && text.contains("{{"))
        || (tool != Tool::Linnet && TEMPLATE.is_match(text))
    {
        return Err(RowError::not_literal(text, "template"));
    }
    if tool != Tool::Linnet && WILDCARD.is_match(text) {
        return Err(RowError::not_literal(text, "pattern"));
    }
    let target = parse(text).and_then(|target| with_utm(target, record));
    target.map_err(|cause| RowError::value(Field::Url.name(), text, cause))
}

pub fn fallback(record: &Record) -> Result<Option<Target>, RowError> {
    let read = |text: &str| (!is_nothing(text)).then(|| parse(text)).transpose();
    Ok(record.parse(Field::ExpiredUrl, read)?.flatten())
}

/// A URL parser drops line breaks, which would join two addresses into one.
fn parse(text: &str) -> Result<Target, String> {
    if text.contains(['\n', '\t']) {
        return Err("has a line break or a tab".to_owned());
    }
    Target::parse_with_any_scheme(text).map_err(|error| error.to_string())
}

/// Adds the UTM columns that the target lacks.
fn with_utm(target: Target, record: &Record) -> Result<Target, String> {
    let given =
        |field: Field| Some((field.name(), record.text(field).filter(|text| !is_nothing(text))?));
    let given: Vec<_> = UTM_FIELDS.into_iter().filter_map(given).collect();
    if given.is_empty() || !target.is_web() {
        return Ok(target);
    }
    let mut url = Url::parse(target.as_str()).map_err(|error| error.to_string())?;
    for (name, value) in given {
        if url.query_pairs().all(|(own, _)| own != name) {
            let before =
                url.query().filter(|query| !query.is_empty()).map(|query| format!("{query}&"));
            url.set_query(Some(&format!(
                "{}{name}={}",
                before.unwrap_or_default(),
                path_segment(&tidy(value))
            )));
        }
    }
    parse(url.as_str())
}

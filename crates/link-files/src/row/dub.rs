//! What Dub says of a link in a form of its own.

use jiff::Timestamp;
use linnet_wire::{CardBody, Patch, VariantBody};
use serde::Deserialize;

use crate::values::json_list;
use crate::{Dates, Field, OldLink, Record, RowError};

#[derive(Deserialize)]
struct TestVariant {
    url: String,
    percentage: f64,
}

pub fn apply(record: &Record, link: &mut OldLink) -> Result<(), RowError> {
    // A test sends visitors to its variants only until its end.
    let end = record.own("testcompletedat").and_then(|text| Dates::default().parse(text).ok()?);
    if let Some((text, end)) =
        record.own("testvariants").zip(end.filter(|&end| end > Timestamp::now()))
    {
        let theirs: Vec<TestVariant> = json_list(text)
            .map_err(|cause| RowError::value(Field::Variants.name(), text, cause))?;
        let variant = |(name, TestVariant { url, percentage }): (char, _)| VariantBody {
            name: name.to_string(),
            url,
            weight: percentage.round() as _,
        };
        link.options.variants = Some(('a'..='z').zip(theirs).map(variant).collect());
        link.notes.push(format!(
            "its test was to end on {}; here it runs until you end it",
            end.strftime("%F")
        ));
    }
    if let Some(title) = link
        .options
        .title
        .clone()
        .filter(|title| !title.is_empty() && record.own("proxy").is_some())
    {
        let [description, image_url] =
            ["description", "image"].map(|name| record.own(name).map(str::to_owned));
        link.options.card = Patch::Set(CardBody { title, description, image_url });
    }
    if record.own("rewrite").is_some() {
        link.notes
            .push("warning: Dub showed its target in a frame, and here it redirects".to_owned());
    }
    Ok(())
}

//! The QR codes of the selected links, as one ZIP.

use askama::Template;
use axum::body::Body;
use axum::response::Response;
use linnet_http::qr::{self, MAX_FILES, QrZip};
use linnet_service::{Filter, Flag, Matches, ServiceError};
use linnet_wire::{QrFormat, QrQuery};
use serde::{Deserialize, Serialize};

use super::export::{Contents, Count};
use super::selection::Selection;
use crate::filters;
use crate::reply::{Failure, Outcome, render};
use crate::request::{Fields, PageContext};

/// With a logo in each, they still take little memory.
const LINKS_A_READ: usize = 100;

#[derive(Template)]
#[template(path = "bulk/qr_codes.html")]
struct CodesPage<'a> {
    context: &'a PageContext,
    selection: Selection<'a>,
    count: u64,
    /// Whether the first link's domain has one.
    has_logo: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Codes {
    zip: QrZip,
    cursor: Option<String>,
    count: Count,
}

pub async fn ask(context: PageContext) -> Outcome {
    let selection = Selection::read(&context)?;
    let Matches { page, count, .. } = selection.page(!Filter::flag(Flag::Erased), None, 1).await?;
    let has_logo = match page.items.first() {
        Some(link) => context.service.domains().brand_of(link).await?.0.logo.is_some(),
        None => false,
    };
    render(&CodesPage { context: &context, selection, count, has_logo })
}

pub fn options(query: &Fields, format: &str) -> QrQuery {
    // The drawing refuses a number this large, and says what is allowed.
    let number = |name| query.given(name).map(|text| text.parse().unwrap_or(u32::MAX));
    QrQuery {
        format: if format == "png" { QrFormat::Png } else { QrFormat::Svg },
        size: number("size"),
        margin: number("margin"),
        color: query.given("color"),
        background: query.given("background"),
        level: query.given("level"),
        marker: query.given("marker").map(|marker| marker != "false"),
        logo: query.given("logo").map(|logo| logo != "false"),
        ..QrQuery::default()
    }
}

impl Contents for Codes {
    const FILE: &str = "qr-codes.zip";
    /// As base64, it fills one of Lambda's answers.
    const MAX_BYTES_AT_ONCE: usize = 4_000_000;

    fn count(&self) -> &Count {
        &self.count
    }

    fn respond(body: Body) -> Response {
        qr::zip_response(body)
    }

    async fn next_part(
        &mut self,
        context: &PageContext,
        min_bytes: usize,
    ) -> Result<Vec<u8>, Failure> {
        let selection = Selection::read(context)?;
        let options = options(&context.query, context.query.text("format"));
        let mut bytes = Vec::new();
        while !self.count.is_done && bytes.len() < min_bytes {
            let Matches { mut page, count, damaged } = selection
                .page(!Filter::flag(Flag::Erased), self.cursor.take(), LINKS_A_READ)
                .await?;
            if count > MAX_FILES as u64 {
                return Err(ServiceError::too_many("the selection", MAX_FILES).into());
            } else if let Some(short_url) = damaged.first() {
                return Err(ServiceError::link_damaged(short_url).into());
            }
            self.count.add(page.items.len(), count, page.next.is_none());
            self.cursor = page.next.map(|cursor| cursor.to_string());
            bytes.extend(
                self.zip
                    .add(&context.service, &mut page.items, &options, u64::MAX)
                    .await
                    .map_err(|error| error.0)?,
            );
        }
        if self.count.is_done {
            bytes.extend(self.zip.end());
        }
        Ok(bytes)
    }
}

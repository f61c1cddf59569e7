//! The selected links as a file that an import can read, in the order that the list shows them.
//!
//! One machine sends it as it is written. On AWS, a file that does not fit into one answer is written to the
//! bucket in steps.

use askama::Template;
use axum::Extension;
use axum::body::Body;
use futures_util::{StreamExt, stream};
use linnet_archive::Archive;
use linnet_archive::exports::{ADDRESS_LIFE, Export, Exports, MIN_PART_BYTES};
use linnet_domain::Role;
use linnet_link_files::{ExportedLink, SheetWriter};
use linnet_runtime::Problem;
use linnet_service::{Matches, Progress, ServiceError};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::selection::Selection;
use crate::filters;
use crate::reply::download::{MAX_BYTES, attachment, csv, unwritable};
use crate::reply::{Failure, Outcome, render};
use crate::request::PageContext;

const FILE: &str = "links.csv";

#[derive(Template)]
#[template(path = "bulk/export.html")]
struct ExportPage<'a> {
    context: &'a PageContext,
    export: Export<Sheet>,
    /// Where to get the file, once it is whole.
    address: Option<String>,
    back: String,
}

/// A file that is being written.
#[derive(Default, Serialize, Deserialize)]
struct Sheet {
    progress: Progress,
    written: u64,
    total: u64,
}

pub async fn download(Extension(archive): Extension<Archive>, context: PageContext) -> Outcome {
    context.caller.require_role(Role::Read, "listing links")?;
    let workspace = context.named_workspace().to_owned();
    let mut sheet = Sheet::default();
    let Some(exports) = archive.exports else {
        // An error in the first part can still be shown as a page.
        let first = sheet.next_part(&context, 1).await?;
        return Ok(attachment(&workspace, FILE, csv(streamed(context, sheet, first))));
    };
    let bytes = sheet.next_part(&context, MIN_PART_BYTES).await?;
    if sheet.progress.is_done && bytes.len() as u64 <= MAX_BYTES {
        return Ok(attachment(&workspace, FILE, csv(bytes)));
    }
    let name = format!("{}-{FILE}", context.workspace());
    let export = exports.begin(&name, sheet).await.map_err(ServiceError::from)?;
    show(&context, &exports, export, Some(bytes)).await
}

pub async fn step(Extension(archive): Extension<Archive>, context: PageContext) -> Outcome {
    context.caller.require_role(Role::Read, "listing links")?;
    let exports = archive.exports.ok_or_else(Failure::not_found)?;
    let export =
        exports.resume::<Sheet>(context.sent.text("export")).await.map_err(ServiceError::from)?;
    let detail = "this export is more than a day old; go back to the list, and export again";
    let mut export = export.ok_or_else(|| Problem::bad_request("invalid_field", detail))?;
    let part = if export.note.progress.is_done {
        None
    } else {
        Some(export.note.next_part(&context, MIN_PART_BYTES).await?)
    };
    show(&context, &exports, export, part).await
}

async fn show(
    context: &PageContext,
    exports: &Exports,
    mut export: Export<Sheet>,
    part: Option<Vec<u8>>,
) -> Outcome {
    if let Some(bytes) = part {
        let is_last = export.note.progress.is_done;
        exports.add_part(&mut export, bytes, is_last).await.map_err(ServiceError::from)?;
    }
    let address = exports.address(&export).await.map_err(ServiceError::from)?;
    let back = Selection::read(context)?.list_address();
    render(&ExportPage { context, export, address, back })
}

/// After a failure the connection is broken off, so that no browser takes the file for whole.
fn streamed(context: PageContext, sheet: Sheet, first: Vec<u8>) -> Body {
    let rest = stream::try_unfold((context, sheet), async |(context, mut sheet)| {
        if sheet.progress.is_done {
            return Ok(None);
        }
        tokio::task::yield_now().await;
        let bytes = sheet.next_part(&context, 1).await.map_err(|_| "the export failed")?;
        Ok::<_, &str>(Some((bytes, (context, sheet))))
    });
    Body::from_stream(stream::iter([Ok(first)]).chain(rest))
}

impl Sheet {
    /// At least so many bytes of rows, unless they are the last.
    async fn next_part(
        &mut self,
        context: &PageContext,
        min_bytes: usize,
    ) -> Result<Vec<u8>, Failure> {
        let selection = Selection::read(context)?;
        let mut writer = match self.written {
            0 => SheetWriter::new(Vec::new(), ExportedLink::FIELDS).map_err(unwritable)?,
            _ => SheetWriter::continuing(Vec::new(), ExportedLink::FIELDS),
        };
        loop {
            let Matches { page, count, damaged } =
                selection.export_part(&mut self.progress).await?;
            self.written += (page.items.len() + damaged.len()) as u64;
            self.total = count.max(self.written);
            for short_url in damaged {
                writer
                    .write(&json!({"short_url": short_url, "status": "damaged"}))
                    .map_err(unwritable)?;
            }
            for details in page.items {
                let hash =
                    details.link.access.password.as_ref().filter(|_| context.may_administer());
                let hash = hash.map(ToString::to_string);
                ExportedLink::new(details.into(), hash)
                    .write_to(&mut writer)
                    .map_err(unwritable)?;
            }
            if self.progress.is_done || writer.written().len() >= min_bytes {
                return Ok(writer.into_output().map_err(unwritable)?);
            }
        }
    }
}

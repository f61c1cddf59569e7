//! A file of the selected links, of any size.
//!
//! One machine sends it as it is written. On AWS, a file that does not fit into one answer is written to the
//! bucket in steps.

use askama::Template;
use axum::Extension;
use axum::body::Body;
use axum::response::Response;
use futures_util::{StreamExt, stream};
use linnet_archive::Archive;
use linnet_archive::exports::{ADDRESS_LIFE, Export, Exports, MIN_PART_BYTES};
use linnet_domain::Role;
use linnet_runtime::Problem;
use linnet_service::ServiceError;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::selection::Selection;
use crate::filters;
use crate::reply::download::attachment;
use crate::reply::{Failure, Outcome, render};
use crate::request::PageContext;

/// A file that is being written.
pub trait Contents: Default + Serialize + DeserializeOwned + Send + Sync + 'static {
    const FILE: &str;
    /// As much as fits into one of Lambda's answers.
    const MAX_BYTES_AT_ONCE: usize;

    fn count(&self) -> &Count;

    fn respond(body: Body) -> Response;

    /// At least so many bytes, unless they are the last.
    fn next_part(
        &mut self,
        context: &PageContext,
        min_bytes: usize,
    ) -> impl Future<Output = Result<Vec<u8>, Failure>> + Send;
}

/// Of links.
#[derive(Default, Serialize, Deserialize)]
pub struct Count {
    pub written: u64,
    total: u64,
    pub is_done: bool,
}

#[derive(Template)]
#[template(path = "bulk/export.html")]
struct ExportPage<'a> {
    context: &'a PageContext,
    count: &'a Count,
    token: &'a str,
    /// Where to get the file, once it is whole.
    address: Option<String>,
    back: String,
}

impl Count {
    pub fn add(&mut self, links: usize, total: u64, is_done: bool) {
        let written = self.written + links as u64;
        *self = Self { written, total: total.max(written), is_done };
    }
}

pub async fn download<File: Contents>(
    Extension(archive): Extension<Archive>,
    context: PageContext,
) -> Outcome {
    context.caller.require_role(Role::Read, "listing links")?;
    let workspace = context.named_workspace().to_owned();
    let mut file = File::default();
    let Some(exports) = archive.exports else {
        // An error in the first part can still be shown as a page.
        let first = file.next_part(&context, 1).await?;
        return Ok(attachment(
            &workspace,
            File::FILE,
            File::respond(streamed(context, file, first)),
        ));
    };
    let bytes = file.next_part(&context, MIN_PART_BYTES).await?;
    if file.count().is_done && bytes.len() <= File::MAX_BYTES_AT_ONCE {
        return Ok(attachment(&workspace, File::FILE, File::respond(bytes.into())));
    }
    let name = format!("{}-{}", context.workspace(), File::FILE);
    let export = exports.begin(&name, file).await.map_err(ServiceError::from)?;
    show(&context, &exports, export, Some(bytes)).await
}

pub async fn step<File: Contents>(
    Extension(archive): Extension<Archive>,
    context: PageContext,
) -> Outcome {
    context.caller.require_role(Role::Read, "listing links")?;
    let exports = archive.exports.ok_or_else(Failure::not_found)?;
    let export =
        exports.resume::<File>(context.sent.text("export")).await.map_err(ServiceError::from)?;
    let detail = "this export is more than a day old; go back to the list, and export again";
    let mut export = export.ok_or_else(|| Problem::bad_request("invalid_field", detail))?;
    let part = if export.note.count().is_done {
        None
    } else {
        Some(export.note.next_part(&context, MIN_PART_BYTES).await?)
    };
    show(&context, &exports, export, part).await
}

async fn show(
    context: &PageContext,
    exports: &Exports,
    mut export: Export<impl Contents>,
    part: Option<Vec<u8>>,
) -> Outcome {
    if let Some(bytes) = part {
        let is_last = export.note.count().is_done;
        exports.add_part(&mut export, bytes, is_last).await.map_err(ServiceError::from)?;
    }
    let address = exports.address(&export).await.map_err(ServiceError::from)?;
    let back = Selection::read(context)?.list_address();
    render(&ExportPage { context, count: export.note.count(), token: &export.token, address, back })
}

/// After a failure the connection is broken off, so that no browser takes the file for whole.
fn streamed(context: PageContext, file: impl Contents, first: Vec<u8>) -> Body {
    let rest = stream::try_unfold((context, file), async |(context, mut file)| {
        if file.count().is_done {
            return Ok(None);
        }
        tokio::task::yield_now().await;
        let bytes = file.next_part(&context, 1).await.map_err(|_| "the export failed")?;
        Ok::<_, &str>(Some((bytes, (context, file))))
    });
    Body::from_stream(stream::iter([Ok(first)]).chain(rest))
}

//! The selected links as a file that an import can read, in the order that the list shows them.

use axum::body::Body;
use axum::response::Response;
use linnet_link_files::{ExportedLink, SheetWriter};
use linnet_service::{Matches, Progress};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::export::{Contents, Count};
use super::selection::Selection;
use crate::reply::Failure;
use crate::reply::download::{MAX_BYTES, csv, unwritable};
use crate::request::PageContext;

#[derive(Default, Serialize, Deserialize)]
pub struct Sheet {
    progress: Progress,
    count: Count,
}

impl Contents for Sheet {
    const FILE: &str = "links.csv";
    const MAX_BYTES_AT_ONCE: usize = MAX_BYTES as usize;

    fn count(&self) -> &Count {
        &self.count
    }

    fn respond(body: Body) -> Response {
        csv(body)
    }

    async fn next_part(
        &mut self,
        context: &PageContext,
        min_bytes: usize,
    ) -> Result<Vec<u8>, Failure> {
        let selection = Selection::read(context)?;
        let mut writer = match self.count.written {
            0 => SheetWriter::new(Vec::new(), ExportedLink::FIELDS).map_err(unwritable)?,
            _ => SheetWriter::continuing(Vec::new(), ExportedLink::FIELDS),
        };
        loop {
            let Matches { page, count, damaged } =
                selection.export_part(&mut self.progress).await?;
            self.count.add(page.items.len() + damaged.len(), count, self.progress.is_done);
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

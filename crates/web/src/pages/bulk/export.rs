//! The selected links as a file that an import can read.

use jiff::SignedDuration;
use linnet_domain::Role;
use linnet_link_files::{ExportedLink, SheetWriter};
use linnet_service::ServiceError;

use super::selection::Selection;
use crate::reply::Outcome;
use crate::reply::download::{MAX_BYTES, attachment, csv, unwritable};
use crate::request::PageContext;

/// API Gateway gives up at 30 s.
const MAX_TIME: SignedDuration = SignedDuration::from_secs(20);

/// All of them or an error, since a file that is cut short looks whole.
pub async fn download(context: PageContext) -> Outcome {
    context.caller.require_role(Role::Read, "listing links")?;
    let selection = Selection::read(&context)?;
    let deadline = context.service.deadline_in(MAX_TIME);
    let bytes = Vec::new();
    let mut cursor = None;
    let mut sheet = SheetWriter::new(bytes, ExportedLink::FIELDS).map_err(unwritable)?;
    loop {
        let page = selection.page_with_clicks(cursor).await?;
        for details in page.items {
            let hash = details
                .link
                .access
                .password
                .as_ref()
                .filter(|_| context.may_administer())
                .map(ToString::to_string);
            ExportedLink::new(details.into(), hash).write_to(&mut sheet).map_err(unwritable)?;
        }
        cursor = page.next.map(|next| next.to_string());
        if sheet.written().len() as u64 > MAX_BYTES || (cursor.is_some() && deadline.has_passed()) {
            return Err(ServiceError::too_much(
                "these links",
                "use a filter, or the `linnet export` command",
            )
            .into());
        } else if cursor.is_none() {
            return Ok(attachment(
                context.named_workspace(),
                "links.csv",
                csv(sheet.into_output().map_err(unwritable)?),
            ));
        }
    }
}

//! Copies a link's past visits from Shlink into the dated reports.

use anyhow::Result;
use linnet_importer::Outcome;
use linnet_wire::{OnDomain, PastVisitsReply, PastVisitsRequest};

use crate::client::Client;
use crate::migrate::old_service::OldService;
use crate::migrate::old_service::shlink::Visits;

/// Returns how many were new.
pub async fn copy(
    shlink: &OldService,
    client: &Client,
    Outcome { record, link, .. }: &Outcome,
) -> Result<u64> {
    let was_visited = record.named("visitssummarytotal") != Some("0");
    let link = link.as_ref().filter(|link| was_visited && link.imported.is_some());
    let Some((link, old_code)) = link.zip(record.named("shortcode")) else { return Ok(0) };
    let name = OnDomain { domain: link.domain.clone(), code: Some(link.code.clone()) };
    let mut old = Visits::of(shlink, old_code, record.named("domain"));
    let mut total = 0;
    while let Some(visits) = old.next_page().await? {
        let call = client.post(&["links", "-", "past-visits"], &PastVisitsRequest { visits });
        let PastVisitsReply { added } = call.query(&name).repeatable().json().await?;
        total += added;
    }
    Ok(total)
}

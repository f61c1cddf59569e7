use axum::Json;
use linnet_service::{Misses, RangeRequest};
use linnet_wire::{MissReply, MissesQuery, MissesReply};

use crate::{Call, Query, Result};

/// List the codes that people asked for and did not find
#[utoipa::path(
    get, path = "/v1/misses", operation_id = "list_misses", tag = "reports", params(MissesQuery),
    responses((status = 200, description = "The codes", body = MissesReply))
)]
pub async fn list(
    Call(service, caller): Call,
    Query(MissesQuery { domain, from, to, period, tz, workspace }): Query<MissesQuery>,
) -> Result<Json<MissesReply>> {
    let Misses { range, codes, .. } = service
        .analytics()
        .misses(
            &caller,
            workspace.as_deref(),
            domain.as_deref(),
            &RangeRequest { from, to, period, tz },
        )
        .await?;
    let misses =
        codes.into_iter().map(|(code, visits)| MissReply { code: code.to_string(), visits });
    Ok(Json(MissesReply {
        from: range.from(),
        to: range.to(),
        tz: range.zone_name().to_owned(),
        misses: misses.collect(),
    }))
}

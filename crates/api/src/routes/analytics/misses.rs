use axum::Json;
use linnet_service::Misses;
use linnet_wire::{MissReply, MissesQuery, MissesReply};

use crate::{Call, Query, Result};

/// List the codes that people asked for and did not find
#[utoipa::path(
    get, path = "/v1/misses", operation_id = "list_misses", tag = "reports", params(MissesQuery),
    responses((status = 200, description = "The codes", body = MissesReply))
)]
pub async fn list(
    Call(service, caller): Call,
    Query(MissesQuery { domain, from, to }): Query<MissesQuery>,
) -> Result<Json<MissesReply>> {
    let Misses { range, codes, .. } = service
        .analytics()
        .misses(&caller, domain.as_deref(), from.as_deref(), to.as_deref())
        .await?;
    let misses =
        codes.into_iter().map(|(code, visits)| MissReply { code: code.to_string(), visits });
    Ok(Json(MissesReply { from: range.from(), to: range.to(), misses: misses.collect() }))
}

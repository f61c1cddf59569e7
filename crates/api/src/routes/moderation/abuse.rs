//! Abuse reports.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use linnet_service::{ReviewedReport, Service};
use linnet_wire::{
    AbuseReportReply, AbuseReportRequest, AbuseReportsReply, FromCursor, ReasonReply,
    ReportedTargetReply,
};

use crate::routes::paged;
use crate::{Call, JsonBody, Network, Query, Result, Segment};

/// Report a link
#[utoipa::path(
    post, path = "/v1/abuse-reports", operation_id = "report_abuse", tag = "abuse", security(()),
    request_body = AbuseReportRequest,
    responses((status = 202, description = "Root will see it"))
)]
pub async fn report(
    State(service): State<Service>,
    Network(network): Network,
    JsonBody(AbuseReportRequest { short_url, reason }): JsonBody<AbuseReportRequest>,
) -> Result<StatusCode> {
    service.moderation().report_abuse(network, &short_url, &reason).await?;
    Ok(StatusCode::ACCEPTED)
}

/// List abuse reports, one for each link, newest first
#[utoipa::path(
    get, path = "/v1/abuse-reports", operation_id = "list_abuse_reports", tag = "abuse",
    params(FromCursor),
    responses((status = 200, description = "A page of reports", body = AbuseReportsReply))
)]
pub async fn list(
    Call(service, caller): Call,
    Query(FromCursor { cursor }): Query<FromCursor>,
) -> Result<Json<AbuseReportsReply>> {
    Ok(Json(paged(service.moderation().abuse_reports(&caller, cursor.as_deref()).await?, reply)))
}

/// Close an abuse report
#[utoipa::path(
    delete, path = "/v1/abuse-reports/{id}", operation_id = "close_abuse_report", tag = "abuse",
    params(("id" = String, Path)),
    responses((status = 204, description = "It is off the list"))
)]
pub async fn close(Call(service, caller): Call, Segment(id): Segment) -> Result<StatusCode> {
    service.moderation().close_abuse_report(&caller, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}

fn reply(ReviewedReport { report, short_url, link, status }: ReviewedReport) -> AbuseReportReply {
    let reasons = (report.reasons())
        .map(|reason| ReasonReply { reason: reason.text.clone(), created_at: reason.at });
    let targets = report.evidence.iter().map(|evidence| ReportedTargetReply {
        field: evidence.field.clone(),
        url: evidence.target.to_string(),
        changed: evidence.has_changed(link.as_ref()),
    });
    AbuseReportReply {
        reasons: reasons.collect(),
        targets: targets.collect(),
        id: report.id,
        short_url,
        code: report.link.code.to_string(),
        domain: report.link.domain.host().map(ToString::to_string),
        status: status.map(|status| status.to_string()),
        created_at: report.first.at,
        count: report.count,
    }
}

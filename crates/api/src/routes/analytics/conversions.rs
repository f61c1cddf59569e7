//! Conversions, and their part of a report.

use axum::Json;
use axum::http::StatusCode;
use linnet_clicks::{Rate, Report, Trial};
use linnet_domain::{Conversion, ConversionKind};
use linnet_service::{ConversionTotal, Conversions};
use linnet_wire::{
    ConversionReply, ConversionRequest, ConversionsReply, TestReply, VariantRateReply,
};

use crate::{Call, JsonBody, Result};

/// Report a sign-up, a sale or another conversion
#[utoipa::path(
    post, path = "/v1/conversions", operation_id = "report_conversion", tag = "reports",
    request_body = ConversionRequest,
    responses(
        (status = 201, description = "It is counted", body = ConversionReply),
        (status = 200, description = "This id was counted before", body = ConversionReply),
    )
)]
pub async fn report(
    Call(service, caller): Call,
    JsonBody(request): JsonBody<ConversionRequest>,
) -> Result<(StatusCode, Json<ConversionReply>)> {
    let (conversion, is_new) = service.analytics().convert(&caller, &request).await?;
    let Conversion { link, kind, variant, value, at } = conversion;
    let reply = ConversionReply {
        id: request.id,
        name: kind.name.to_string(),
        code: link.code.to_string(),
        domain: link.domain.host().map(ToString::to_string),
        variant: variant.map(|name| name.to_string()),
        value,
        currency: kind.currency.map(|code| code.to_string()),
        counted_at: at,
    };
    Ok((if is_new { StatusCode::CREATED } else { StatusCode::OK }, Json(reply)))
}

pub(super) fn totals(conversions: &Conversions, report: &Report) -> Vec<ConversionsReply> {
    let clicks = report.timeline.clicks();
    let line = |(kind, &ConversionTotal { count, value }): (&ConversionKind, _)| ConversionsReply {
        name: kind.name.to_string(),
        count,
        value: (value > 0 || kind.currency.is_some()).then_some(value),
        currency: kind.currency.as_ref().map(ToString::to_string),
        rate: Rate { conversions: count, clicks }.value(),
    };
    conversions.totals.iter().map(line).collect()
}

pub(super) fn test(trial: Trial) -> TestReply {
    let variant = |(name, rate): &(String, Rate)| VariantRateReply {
        name: name.clone(),
        clicks: rate.clicks,
        conversions: rate.conversions,
        rate: rate.value(),
        low: rate.interval().map(|[low, _]| low),
        high: rate.interval().map(|[_, high]| high),
    };
    TestReply {
        variants: trial.variants.iter().map(variant).collect(),
        leader: trial.leader().map(str::to_owned),
        clear: trial.is_clear(),
        conversion: trial.conversion,
    }
}

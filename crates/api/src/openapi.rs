//! Puts the functions' own route descriptions together into one OpenAPI document.

mod visitor_routes;

use linnet_wire::{ArchivedLinks, Comparison, Interval, LinkOrder, ProblemReply};
use serde_json::{Value, json};
use utoipa::OpenApi;

use crate::{mcp, routers};

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Linnet",
        description = "A URL shortener. Times are RFC 3339, and an unknown field is a 400."
    ),
    paths(visitor_routes::visit, visitor_routes::expand, mcp::serve),
    components(schemas(ProblemReply, Interval, Comparison, LinkOrder, ArchivedLinks))
)]
struct Shared;

/// Each error: its status, its meaning, and an example's code and detail.
const ERRORS: [(u16, &str, &str, &str); 9] = [
    (
        400,
        "Bad input",
        "invalid_alias",
        "alias contains '?'; use letters, digits, '-', '_' and inner dots",
    ),
    (
        401,
        "No credential, or a bad one",
        "invalid_credential",
        "the key that was sent is wrong, or has been revoked",
    ),
    (403, "The key's role is too weak", "forbidden", "creating a link needs the write role"),
    (
        404,
        "Unknown, or someone else's",
        "link_not_found",
        "no link has this code, or it is not yours",
    ),
    (409, "A conflict", "alias_taken", "alias \"menu\" is taken"),
    (413, "The body is over 1 MB", "body_too_large", "the body is larger than 1 MB"),
    (
        429,
        "Too many requests; see Retry-After",
        "rate_limited",
        "the limit is 30 links from one address a minute; try again in 12 s",
    ),
    (500, "Stored data is damaged", "damaged_data", "a stored summary is damaged"),
    (503, "Unavailable; see Retry-After", "unavailable", "the database is unavailable; try again"),
];

pub fn document() -> Value {
    let functions = routers::all_routes().map(|routes| routes.into_openapi());
    let mut document =
        json!(functions.into_iter().fold(Shared::openapi(), |whole, part| whole.merge_from(part)));
    document["info"]["license"] = json!({"name": "MIT OR Apache-2.0"});
    let description = "A key, or for its own link a manage token";
    document["components"]["securitySchemes"] = json!({
        "bearer": {"type": "http", "scheme": "bearer", "description": description},
        "api_key": {"type": "apiKey", "in": "header", "name": "X-Api-Key", "description": description},
    });
    document["security"] = json!([{"bearer": []}, {"api_key": []}]);
    for (status, meaning, code, detail) in ERRORS {
        let title = axum::http::StatusCode::from_u16(status)
            .ok()
            .and_then(|status| status.canonical_reason());
        let example = json!({"type": "about:blank", "title": title, "status": status, "code": code, "detail": detail});
        let content =
            json!({"schema": {"$ref": "#/components/schemas/ProblemReply"}, "example": example});
        document["components"]["responses"][status.to_string()] =
            json!({"description": meaning, "content": {"application/problem+json": content}});
    }
    let paths = document["paths"]
        .as_object_mut()
        .into_iter()
        .flatten()
        .filter(|(path, _)| *path != "/{code}");
    for (method, operation) in paths.filter_map(|(_, item)| item.as_object_mut()).flatten() {
        add_errors(method, operation);
    }
    document.sort_all_objects();
    document
}

fn add_errors(method: &str, operation: &mut Value) {
    let is_open = operation["security"] == json!([{}]);
    let has_body = operation.get("requestBody").is_some();
    for (status, ..) in ERRORS {
        let applies = match status {
            401 | 403 => !is_open,
            409 | 429 => method != "get",
            413 => has_body,
            _ => true,
        };
        if applies {
            operation["responses"][status.to_string()] =
                json!({"$ref": format!("#/components/responses/{status}")});
        }
    }
}

//! Which function takes which request. Tests hold the template and `cargo lambda watch` to this.

use axum::http::Method;
use linnet_domain::CompatibleApis;
use strum::{IntoStaticStr, VariantArray};

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Function {
    Create,
    Redirect,
    Disable,
    Manage,
}

/// API Gateway route keys, the most specific first. Everything else goes to the redirect.
pub const ROUTES: [(&str, Function); 10] = [
    ("POST /v1/links", Function::Create),
    ("POST /v1/batch", Function::Create),
    ("POST /api/shorten", Function::Create),
    ("GET /v1/links/{code}", Function::Redirect),
    ("HEAD /v1/links/{code}", Function::Redirect),
    ("DELETE /v1/links/{code}", Function::Disable),
    ("ANY /v1/{rest+}", Function::Manage),
    ("ANY /api/{rest+}", Function::Manage),
    ("ANY /app/{rest+}", Function::Manage),
    // It is a route of its own for the sake of its throttle.
    ("GET /{code}", Function::Redirect),
];

pub fn function_for(method: &Method, path: &str, compatible_apis: CompatibleApis) -> Function {
    if compatible_apis.serves(path) {
        return Function::Manage;
    }
    // Nearly every request is a visit, and need not be compared with each route.
    if !["/v1/", "/api/", "/app/"].iter().any(|start| path.starts_with(start)) {
        return Function::Redirect;
    }
    let route = ROUTES.iter().find(|(key, _)| {
        key.split_once(' ').is_some_and(|(verb, pattern)| {
            (verb == "ANY" || verb == method) && matches(pattern, path)
        })
    });
    route.map_or(Function::Redirect, |&(_, function)| function)
}

/// A pattern has at most one parameter, at its end.
fn matches(pattern: &str, path: &str) -> bool {
    let Some((prefix, parameter)) = pattern.split_once('{') else { return pattern == path };
    let is_segment = |value: &str| !value.is_empty() && !value.contains('/');
    path.strip_prefix(prefix).is_some_and(|value| parameter.ends_with("+}") || is_segment(value))
}

//! Webhooks: what is sent, to whom, and what happens when they do not take it.

mod clicks;
mod erasure;
mod events;
mod order;
mod receivers;
mod retries;
mod server;

use serde_json::Value;

fn path_of(webhook: &Value, rest: &str) -> String {
    format!("/v1/webhooks/{}{rest}", webhook["id"].as_str().unwrap())
}

//! Checking links' targets. A host is asked once a second by the real clock, so these wait more than they work.

mod answers;
mod interfaces;
mod schedule;

use serde_json::{Value, json};

use crate::support::{App, Platform, Reply, patch, request};

async fn checking(platform: Platform) -> App {
    let app = App::start(platform).await;
    turn(&app, true).await;
    app
}

async fn turn(app: &App, is_on: bool) {
    let reply =
        app.send(patch("/v1/workspaces/default", json!({"check_targets": is_on})).by_root()).await;
    assert_eq!(reply.json(200)["check_targets"], is_on);
}

async fn check(app: &App, code: &str) -> Reply {
    app.send(request("POST", &format!("/v1/links/{code}/check")).by_root()).await
}

async fn link(app: &App, code: &str) -> Value {
    app.read(&format!("/v1/links/{code}/info")).await
}

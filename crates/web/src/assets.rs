//! The files that pages load. They are in the binary, so nothing comes from another host.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::http::{StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use linnet_http::Segment;

const STYLES: &str = concat!(
    include_str!("../assets/styles/base.css"),
    include_str!("../assets/styles/controls.css"),
    include_str!("../assets/styles/layout.css"),
    include_str!("../assets/styles/links.css"),
);
const STYLE: &str = "text/css; charset=utf-8";
const SCRIPT: &str = "text/javascript; charset=utf-8";
const FILES: [(&str, &str, &str); 12] = [
    ("app.css", STYLE, STYLES),
    ("analytics.css", STYLE, include_str!("../assets/styles/analytics.css")),
    ("link-form.css", STYLE, include_str!("../assets/styles/link-form.css")),
    ("page.js", SCRIPT, include_str!("../assets/scripts/page.js")),
    ("chart.js", SCRIPT, include_str!("../assets/scripts/chart.js")),
    ("link-form.js", SCRIPT, include_str!("../assets/scripts/link-form.js")),
    ("link-preview.js", SCRIPT, include_str!("../assets/scripts/link-preview.js")),
    ("keep-form.js", SCRIPT, include_str!("../assets/scripts/keep-form.js")),
    ("lists.js", SCRIPT, include_str!("../assets/scripts/lists.js")),
    ("import.css", STYLE, include_str!("../assets/styles/import.css")),
    ("upload.js", SCRIPT, include_str!("../assets/scripts/upload.js")),
    ("logo.svg", "image/svg+xml", include_str!("../assets/logo.svg")),
];

static VERSION: LazyLock<String> = LazyLock::new(|| {
    let mut hasher = DefaultHasher::new();
    FILES.hash(&mut hasher);
    format!("v={:x}", hasher.finish())
});

pub fn url(file: &str) -> String {
    format!("/app/assets/{file}?{}", *VERSION)
}

pub async fn serve(Segment(file): Segment, uri: Uri) -> Response {
    let Some((_, media_type, text)) = FILES.into_iter().find(|(name, ..)| *name == file) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    // During a deployment, an old function may be asked for the new version.
    let lifetime = (uri.query() == Some(&VERSION))
        .then_some([(CACHE_CONTROL, "public, max-age=31536000, immutable")]);
    // Indentation, comments and most line ends are for the reader of the source, and need not be sent.
    let is_comment = |line: &&str| match media_type {
        SCRIPT => ["//", "/**", "* ", "*/"].iter().any(|start| line.starts_with(start)),
        _ => line.starts_with("/*") && line.ends_with("*/"),
    };
    let lines: Vec<_> =
        text.lines().map(str::trim_start).filter(|line| !is_comment(line)).collect();
    let mut text = lines.join("\n").replace(";\n", ";").replace("{\n", "{");
    if media_type == STYLE {
        for mark in [": ", "; ", ", ", " {", "{ ", " }", "}\n"] {
            text = text.replace(mark, mark.trim());
        }
    }
    (lifetime, [(CONTENT_TYPE, media_type)], text).into_response()
}

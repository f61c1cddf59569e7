use serde_json::Value;

use crate::support::{App, Platform, get, repository_file};

pub fn generated() -> Value {
    linnet_api::openapi::document()
}

#[tokio::test]
async fn the_served_document_is_the_one_that_the_code_generates() {
    let generated = generated();
    if std::env::var_os("UPDATE_OPENAPI").is_some() {
        std::fs::write(repository_file("docs/openapi.json"), format!("{generated:#}\n")).unwrap();
        return;
    }
    let served = App::start(Platform::Machine).await.send(get("/v1/openapi.json")).await.json(200);
    assert!(
        served == generated,
        "docs/openapi.json is out of date; run UPDATE_OPENAPI=1 cargo test openapi"
    );
    assert!(served["openapi"].as_str().unwrap().starts_with("3.1."));

    let text = served.to_string();
    for reference in text.split(r##""$ref":"#"##).skip(1).filter_map(|rest| rest.split('"').next())
    {
        assert!(served.pointer(reference).is_some(), "{reference} leads nowhere");
    }
}

//! Listing tags, and changing one on every link.

use serde_json::{Value, json};

use crate::support::{App, Fault, Platform, apply, get, on_both_platforms, patch, post, request};

async fn counts(app: &App) -> Value {
    let reply = app.read("/v1/tags").await;
    assert_eq!(reply["next_cursor"], Value::Null);
    reply["tags"].as_array().unwrap().iter().map(|tag| json!([tag["name"], tag["links"]])).collect()
}

#[apply(on_both_platforms)]
async fn a_tag_is_counted_renamed_merged_and_removed_within_its_workspace(platform: Platform) {
    let app = App::start(platform).await;
    app.create(json!({"url": "example.com", "alias": "one", "tags": ["a/b 100%", "web"]})).await;
    app.create(json!({"url": "example.com", "alias": "two", "tags": ["web", "print", "a/b 100%"], "disabled": true})).await;
    let theirs = app.key("theirs", "write").await;
    app.send(post("/v1/links", json!({"url": "example.com", "tags": ["web"]})).bearer(&theirs))
        .await;
    assert_eq!(counts(&app).await, json!([["a/b 100%", 2], ["print", 1], ["web", 2]]));

    let merge = || patch("/v1/tags/-?tag=a%2Fb+100%25", json!({"name": "print"})).by_root();
    assert_eq!(
        app.send(merge()).await.json(200),
        json!({"changed": 2, "failed": [], "next_cursor": null})
    );
    assert_eq!(app.send(merge()).await.json(200)["changed"], 0);
    assert_eq!(app.read("/v1/links/one/info").await["tags"], json!(["print", "web"]));
    assert_eq!(app.read("/v1/links/two/info").await["tags"], json!(["web", "print"]));
    assert_eq!(
        app.read("/v1/links/one/history").await["changes"][0]["from"],
        json!({"tags": ["a/b 100%", "web"]})
    );

    assert_eq!(app.send(request("DELETE", "/v1/tags/web").by_root()).await.json(200)["changed"], 2);
    assert_eq!(counts(&app).await, json!([["print", 2]]));
    assert_eq!(
        app.send(get("/v1/tags").bearer(&theirs)).await.json(200)["tags"],
        json!([{"name": "web", "links": 1}])
    );
    app.send(patch("/v1/tags/print", json!({"name": " "})).by_root()).await.assert_problem(
        400,
        "invalid_text",
        "name",
    );
    app.send(request("DELETE", "/v1/tags/-?tag=").by_root()).await.assert_problem(
        400,
        "invalid_query",
        "?tag=",
    );
    app.send(get("/v1/tags?cursor=x").by_root()).await.assert_problem(
        400,
        "invalid_cursor",
        "cursor",
    );
}

#[tokio::test]
async fn many_links_take_several_steps_and_many_tags_several_pages() {
    let app = App::start(Platform::Machine).await;
    for thousand in 0..4 {
        let link = |number| json!({"url": "example.com", "tags": ["all", format!("a{thousand}-{number}"), format!("b{thousand}-{number}"), format!("c{thousand}-{number}")]});
        app.send(
            post("/v1/batch", json!({"links": (0..900).map(link).collect::<Vec<_>>()})).by_root(),
        )
        .await
        .json(200);
    }
    let follow = async |call: &dyn Fn(&str) -> crate::support::Call| {
        let mut replies = vec![app.send(call("").by_root()).await.json(200)];
        while let Some(cursor) = replies.last().unwrap()["next_cursor"].as_str() {
            replies.push(app.send(call(cursor).by_root()).await.json(200));
        }
        replies
    };
    let steps =
        follow(&|cursor| patch(&format!("/v1/tags/all?cursor={cursor}"), json!({"name": "every"})))
            .await;
    assert_eq!(
        steps.iter().map(|step| &step["changed"]).collect::<Vec<_>>(),
        [1000, 1000, 1000, 600]
    );

    let pages = follow(&|cursor| get(&format!("/v1/tags?cursor={cursor}"))).await;
    let tags: Vec<_> = pages.iter().flat_map(|page| page["tags"].as_array().unwrap()).collect();
    let links_with = |name| {
        tags.iter()
            .filter(|tag| tag["name"] == name)
            .map(|tag| tag["links"].as_u64().unwrap())
            .sum::<u64>()
    };
    assert_eq!([links_with("every"), links_with("all"), links_with("a0-0")], [3600, 0, 1]);
    assert_eq!((pages.len(), tags.len()), (3, 1 + 3 * 3600));
}

#[tokio::test]
async fn a_link_that_could_not_be_changed_is_named() {
    let app = App::on_aws().await;
    for alias in ["first", "second"] {
        app.create(json!({"url": "example.com", "alias": alias, "tags": ["print"]})).await;
    }
    app.network().inject(|call| {
        (call.operation == "TransactWriteItems" && call.body.to_string().contains("second"))
            .then_some(Fault::Unreachable)
    });
    let reply = app.send(request("DELETE", "/v1/tags/print").by_root()).await.json(200);
    assert_eq!(
        [&reply["changed"], &reply["failed"][0]["code"], &reply["failed"][0]["error"]["status"]],
        [&json!(1), &json!("second"), &json!(503)]
    );
    app.network().heal();
    assert_eq!(counts(&app).await, json!([["print", 1]]));
}

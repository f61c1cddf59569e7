use std::collections::HashSet;

use futures_util::future::join_all;
use jiff::SignedDuration;
use linnet_domain::Clock;
use serde_json::{Value, json};

use crate::support::{App, Fault, Platform, apply, get, on_both_platforms, post, repository_file};

#[apply(on_both_platforms)]
async fn a_new_link_is_described_in_full(platform: Platform) {
    let app = App::start(platform).await;
    let link = app.create(json!({"url": "https://example.com/a", "ttl_days": 2})).await;

    let code = link["code"].as_str().unwrap();
    assert_eq!(code.len(), 7);
    assert_eq!(link["short_url"], format!("https://short.example/{code}"));
    assert_eq!(
        (&link["status"], &link["clicks"], &link["domain"]),
        (&json!("active"), &json!(0), &Value::Null)
    );
    assert_eq!((&link["workspace"], &link["created_by"]), (&json!("default"), &json!("root")));
    assert_eq!(link["created_at"], "2030-01-01T00:00:00Z");
    assert_eq!(link["expires_at"], "2030-01-03T00:00:00Z");
    assert_eq!(app.read(&format!("/v1/links/{code}/info")).await, link);
}

#[apply(on_both_platforms)]
async fn each_target_case_redirects_exactly_or_is_refused(platform: Platform) {
    let app = App::start(platform).await;
    let cases: Vec<Value> = serde_json::from_slice(
        &std::fs::read(repository_file("tests/cases/targets.json")).unwrap(),
    )
    .unwrap();
    assert!(!cases.is_empty());
    for case in cases {
        let reply = app.send(post("/v1/links", json!({"url": case["input"]}))).await;
        match case["location"].as_str() {
            Some(location) => {
                let path = format!("/{}", reply.json(201)["code"].as_str().unwrap());
                app.send(get(&path)).await.assert_redirects_to(location);
            }
            None => reply.assert_problem(400, "invalid_url", "url "),
        }
    }
}

#[apply(on_both_platforms)]
async fn the_classic_routes_use_the_classic_names(platform: Platform) {
    let app = App::start(platform).await;
    let link = app
        .send(post("/api/shorten", json!({"url": "example.com", "alias": "old"})))
        .await
        .json(201);
    assert_eq!(
        (&link["shortUrl"], &link["code"]),
        (&json!("https://short.example/old"), &json!("old"))
    );

    app.send(get("/old")).await;
    app.settle().await.unwrap();
    let info = app.send(get("/api/info/old")).await.json(200);
    assert_eq!(
        info,
        json!({"originalUrl": "https://example.com/", "created": "2030-01-01T00:00:00Z", "clicks": 1})
    );
}

#[apply(on_both_platforms)]
async fn code_length_is_a_setting(platform: Platform) {
    let app =
        App::start_with(platform, |policy| policy.settings.code_length = "12".parse().unwrap())
            .await;
    assert_eq!(app.create(json!({"url": "example.com"})).await["code"].as_str().unwrap().len(), 12);
}

/// Past what only a function's first link has to do.
async fn started_on_aws() -> App {
    let app = App::on_aws().await;
    app.functions.service.links().adopt_names().await.unwrap();
    app.network().take_calls();
    app
}

#[tokio::test]
async fn a_random_code_costs_one_put_after_one_read_that_screens_the_target() {
    let app = started_on_aws().await;
    // The first also finds out that the workspace has no webhooks.
    for operations in [&["BatchGetItem", "GetItem", "PutItem"][..], &["BatchGetItem", "PutItem"]] {
        app.create(json!({"url": "example.com"})).await;
        assert_eq!(app.network().take_operations(), operations);
    }
}

#[apply(on_both_platforms)]
async fn of_64_callers_racing_for_an_alias_exactly_one_wins(platform: Platform) {
    let app = App::start(platform).await;
    let link = |caller| json!({"url": format!("https://example.com/{caller}"), "alias": "Prize"});
    let replies = join_all((0..64).map(|caller| app.send(post("/v1/links", link(caller))))).await;

    let (won, lost): (Vec<_>, Vec<_>) = replies.iter().partition(|reply| reply.status == 201);
    assert_eq!(won.len(), 1);
    lost.iter().for_each(|reply| reply.assert_problem(409, "alias_taken", "Prize"));
    app.send(get("/Prize")).await.assert_redirects_to(won[0].json(201)["url"].as_str().unwrap());
}

/// Has a rival take each drawn code just before it is put.
fn force_collisions(app: &App, mut times: usize) {
    app.network().inject(move |call| {
        (call.operation == "PutItem" && times > 0).then(|| {
            times -= 1;
            let mut rival = call.body.clone();
            rival["Item"]["id"]["S"] = "rival".into();
            rival["Item"]["url"]["S"] = "https://example.com/rival".into();
            Fault::Preceded(rival)
        })
    });
}

async fn rows_leading_to(app: &App, url: &str) -> usize {
    app.link_rows().await.iter().filter(|row| row["url"] == url).count()
}

#[tokio::test]
async fn collisions_draw_again_then_longer_and_overwrite_nothing() {
    let app = started_on_aws().await;
    force_collisions(&app, 4);
    let link = app.create(json!({"url": "https://example.com/mine"})).await;

    let code = link["code"].as_str().unwrap();
    assert_eq!(code.len(), 8);
    app.send(get(&format!("/{code}"))).await.assert_redirects_to("https://example.com/mine");
    assert_eq!(rows_leading_to(&app, "https://example.com/mine").await, 1);
    assert_eq!(rows_leading_to(&app, "https://example.com/rival").await, 4);
}

#[tokio::test]
async fn endless_collisions_end_in_503_and_no_link() {
    let app = started_on_aws().await;
    force_collisions(&app, usize::MAX);
    let reply = app.send(post("/v1/links", json!({"url": "https://example.com/mine"}))).await;
    reply.assert_problem(503, "unavailable", "try again");
    assert_eq!(rows_leading_to(&app, "https://example.com/mine").await, 0);
}

#[tokio::test]
async fn a_put_whose_reply_was_lost_makes_exactly_one_link() {
    for (alias, write) in [(None, "PutItem"), (Some("Once"), "TransactWriteItems")] {
        let app = started_on_aws().await;
        app.store()
            .backfill(&Clock::system().deadline_in(SignedDuration::from_mins(1)))
            .await
            .unwrap();
        app.network().take_operations();
        app.network().fail(write, 1, Fault::LoseReply);
        let link = app.create(json!({"url": "example.com", "alias": alias})).await;

        let mut writes = app.network().take_operations();
        writes.retain(|operation| !operation.contains("Get"));
        assert_eq!(writes, [write; 2]);
        let rows = app.link_rows().await;
        assert_eq!(rows.iter().filter_map(|row| row.get("id")).collect::<Vec<_>>(), [&link["id"]]);
    }
}

#[apply(on_both_platforms)]
async fn an_alias_may_not_shadow_its_lower_case_form(platform: Platform) {
    let app = App::start(platform).await;
    app.alias("menu").await;
    let reply = app.send(post("/v1/links", json!({"url": "example.com", "alias": "MENU"}))).await;
    reply.assert_problem(409, "alias_shadows", "\"menu\"");

    // The other order takes nobody's visitors: `/sale` led nowhere before.
    app.alias("SALE").await;
    app.alias("sale").await;
    app.send(get("/SALE")).await.assert_redirects_to("https://example.com/SALE");
}

#[apply(on_both_platforms)]
async fn only_an_expiring_random_code_gets_a_ttl(platform: Platform) {
    let app = App::start(platform).await;
    app.create(json!({"url": "example.com", "expires_at": "2030-06-01T00:00:00Z"})).await;
    app.create(
        json!({"url": "example.com", "expires_at": "2030-06-01T00:00:00Z", "alias": "printed"}),
    )
    .await;
    app.create(json!({"url": "example.com"})).await;

    let rows = app.link_rows().await;
    let ttls: Vec<_> = rows.iter().filter_map(|row| Some(row.get("ttl")?.to_string())).collect();
    let a_year_after: jiff::Timestamp = "2031-06-01T00:00:00Z".parse().unwrap();
    assert_eq!(ttls, [a_year_after.as_second().to_string()]);
}

#[apply(on_both_platforms)]
async fn the_sweep_reclaims_a_long_expired_code_but_never_an_alias(platform: Platform) {
    let app = App::start(platform).await;
    // The engine sweeps by the real clock, so these links are made in the past.
    app.set_time("2020-01-01T00:00:00Z");
    app.create(json!({"url": "example.com", "ttl_days": 1})).await;
    app.create(json!({"url": "example.com", "ttl_days": 1, "alias": "printed"})).await;

    assert_eq!(app.database.sweep().await, 1);
    let codes: HashSet<_> =
        app.link_rows().await.iter().map(|row| row["code"].as_str().unwrap().to_owned()).collect();
    assert_eq!(codes, HashSet::from(["printed".to_owned()]));
}

#[apply(on_both_platforms)]
async fn a_title_and_tags_are_tidied_kept_and_need_a_key(platform: Platform) {
    let app = App::start(platform).await;
    let asked = json!({"url": "example.com", "alias": "menu", "title": " <Menu> ", "tags": ["print ", "Q1 #2", "print"]});
    app.send(post("/v1/links", asked.clone())).await.assert_problem(
        401,
        "credential_needed",
        "tags needs a key",
    );
    app.create(asked).await;
    let link = app.read("/v1/links/menu/info").await;
    assert_eq!((&link["title"], &link["tags"]), (&json!("<Menu>"), &json!(["print", "Q1 #2"])));
}

#[apply(on_both_platforms)]
async fn the_life_of_anonymous_links_can_be_capped(platform: Platform) {
    let app =
        App::start_with(platform, |policy| policy.settings.anonymous_life = "7".parse().ok()).await;
    let create =
        |days: Option<u32>| post("/v1/links", json!({"url": "example.com", "ttl_days": days}));
    assert_eq!(app.send(create(None)).await.json(201)["expires_at"], "2030-01-08T00:00:00Z");
    assert_eq!(app.send(create(Some(2))).await.json(201)["expires_at"], "2030-01-03T00:00:00Z");
    app.send(create(Some(8))).await.assert_problem(400, "invalid_time", "at most 7 days");
    assert_eq!(app.send(create(None).by_root()).await.json(201)["expires_at"], Value::Null);
}

//! A link is found however its address was typed or pasted.

use futures_util::future::join_all;
use jiff::SignedDuration;
use linnet_domain::{Clock, Domain, Link, LinkKey, Target};
use linnet_store::Inserted;
use serde_json::json;

use crate::storage::fixtures::Fixture;
use crate::support::{
    App, Call, Fault, Platform, Server, Shard, apply, click_line, get, on_both_platforms, post,
};

fn claim(alias: &str) -> Call {
    post("/v1/links", json!({"url": format!("example.com/{alias}"), "alias": alias}))
}

async fn import(app: &App, alias: &str) {
    app.create(json!({"url": format!("example.com/{alias}"), "alias": alias, "imported": {}}))
        .await;
}

/// As 0.1.0 did: with no pointer.
async fn store_bare(app: &App, alias: &str) {
    let key = LinkKey { domain: Domain::Default, code: alias.parse().unwrap() };
    let target = Target::from_stored(format!("https://example.com/{alias}"));
    let link = Link::new(key, target, app.functions.service.now(), &mut rand::rng());
    let inserted =
        app.store().insert_link(&Link { is_alias: true, ..link }, &[], &Default::default()).await;
    assert_eq!(inserted.unwrap(), Inserted::Done);
}

#[apply(on_both_platforms)]
async fn an_alias_is_found_in_any_case_and_with_invisible_marks_and_counts_for_it(
    platform: Platform,
) {
    let app = App::start(platform).await;
    app.alias("SummerSale").await;
    let marks = ["%E2%80%8B", "%E2%80%8E", "%E2%80%8F", "%E2%80%AC", "%E2%81%A9", "%EF%BB%BF"];
    let others = ["/summersale", "/SUMMERSALE.", "//SummerSale"].map(str::to_owned);
    for path in marks.map(|mark| format!("/SummerSale{mark}")).into_iter().chain(others) {
        assert_eq!(app.outcome(get(&path)).await, "https://example.com/SummerSale", "{path}");
    }
    assert_eq!(app.clicks("SummerSale").await, 9);

    app.create(json!({"url": "example.com/love", "alias": "❤\u{fe0f}"})).await;
    assert_eq!(app.outcome(get("/%E2%9D%A4")).await, "https://example.com/love");
}

#[apply(on_both_platforms)]
async fn an_alias_holds_its_other_spellings_against_other_owners_even_in_a_race(
    platform: Platform,
) {
    let app = App::start(platform).await;
    let owner = app.key("shop", "write").await;
    let colleague = app.key("zoo", "write").await;
    app.send(claim("SummerSale").bearer(&owner)).await.json(201);
    app.send(claim("Public")).await.json(201);
    for call in [
        claim("summersale"),
        claim("SUMMERSALE").bearer(&colleague),
        claim("summersale").by_root(),
        claim("public"),
    ] {
        app.send(call).await.assert_problem(409, "alias_shadows", "existing link");
    }
    app.send(claim("summersale").bearer(&owner)).await.json(201);

    for round in 0..10 {
        let mut aliases = ["race", "Race", "RACE"].map(|alias| format!("{alias}{round}"));
        aliases.rotate_left(round % 3);
        let replies = join_all(aliases.iter().map(|alias| app.send(claim(alias)))).await;
        let mut statuses: Vec<_> = replies.iter().map(|reply| reply.status).collect();
        statuses.sort_unstable();
        assert_eq!(statuses, [201, 409, 409]);
    }
}

#[apply(on_both_platforms)]
async fn a_spelling_that_could_mean_two_links_means_neither_unless_one_is_in_lower_case(
    platform: Platform,
) {
    let app = App::start(platform).await;
    import(&app, "Ab3").await;
    import(&app, "aB3").await;
    let outcomes =
        async || join_all(["/Ab3", "/aB3", "/AB3"].map(|path| app.outcome(get(path)))).await;
    assert_eq!(outcomes().await, ["https://example.com/Ab3", "https://example.com/aB3", "404"]);
    import(&app, "ab3").await;
    assert_eq!(
        outcomes().await,
        ["Ab3", "aB3", "ab3"].map(|code| format!("https://example.com/{code}"))
    );
}

#[tokio::test]
async fn a_click_counts_for_the_link_that_its_spelling_meant_at_the_time() {
    let app = App::on_aws().await;
    import(&app, "Ab3").await;
    app.wait(SignedDuration::from_hours(1));
    import(&app, "aB3").await;
    let lines = ["2030-01-01T00:30:00Z", "2030-01-01T01:30:00Z"].map(|at| click_line("/ab3", at));
    app.count(&mut Shard::new("edge", 0), lines).await;
    assert_eq!([app.clicks("Ab3").await, app.clicks("aB3").await], [1, 0]);
}

#[apply(on_both_platforms)]
async fn the_first_releases_aliases_hold_their_spellings_from_the_first_request(
    platform: Platform,
) {
    let app = App::on_data_folder(platform, Fixture::first().data()).await;
    app.send(claim("old1")).await.assert_problem(409, "alias_shadows", "Old1");
    assert_eq!(app.outcome(get("/OLD1")).await, "https://old1.example/");
}

#[tokio::test]
async fn a_server_on_the_first_releases_folder_finds_them_as_soon_as_it_runs() {
    let data = Fixture::first().data();
    let server = Server::start(data.path()).await;
    assert_eq!(server.visit("/old1").await.headers()["location"], "https://old1.example/");
}

#[tokio::test]
async fn a_backfill_that_is_cut_off_resumes_and_sends_nobody_astray_meanwhile() {
    let app = App::on_aws().await;
    for alias in ["Ab3", "aB3", "SummerSale"] {
        store_bare(&app, alias).await;
    }
    let store = app.store();
    let clock = Clock::system();
    let time = SignedDuration::from_secs(60);
    let mut pointers = 0;
    app.network().inject(move |call| {
        pointers += u32::from(call.operation == "PutItem");
        (call.operation == "PutItem" && pointers > 1).then_some(Fault::Unreachable)
    });
    store.backfill(&clock.deadline_in(time)).await.unwrap_err();
    app.network().heal();
    assert_eq!([app.outcome(get("/ab3")).await, app.outcome(get("/summersale")).await], ["404"; 2]);

    assert!(
        crate::support::roles::run_as("UpkeepFunction", store.backfill(&clock.deadline_in(time)))
            .await
            .unwrap()
    );
    assert_eq!(app.outcome(get("/ab3")).await, "404");
    assert_eq!(app.outcome(get("/summersale")).await, "https://example.com/SummerSale");
}

#[apply(on_both_platforms)]
async fn www_before_one_of_our_hosts_means_that_host(platform: Platform) {
    let app = App::start(platform).await;
    app.domain("default", "go.example").await;
    app.create(json!({"url": "example.com/branded", "alias": "menu", "domain": "go.example"}))
        .await;
    app.alias("menu").await;
    app.alias("only").await;
    assert_eq!(app.outcome(get("/menu").on("www.go.example")).await, "https://example.com/branded");
    assert_eq!(app.outcome(get("/only").on("www.go.example")).await, "404");
    assert_eq!(app.outcome(get("/only").on("www.short.example")).await, "https://example.com/only");
    assert_eq!(app.read("/v1/links/menu/info?domain=go.example").await["clicks"], 1);
    for host in ["www.go.example", "www.short.example", "www.alias.example"] {
        let reply = app.send(post("/v1/links", json!({"url": format!("{host}/x")}))).await;
        reply.assert_problem(400, "invalid_url", "own domain");
    }
}

//! Runs and taking them back, updates, past visits, and moving a link to another workspace.

use jiff::SignedDuration;
use serde_json::{Value, json};

use crate::support::{
    App, BROWSER, Platform, ROOT_KEY, apply, get, on_both_platforms, patch, post, request,
};

async fn start_run(app: &App, key: &str) -> String {
    let reply = app.send(request("POST", "/v1/imports").bearer(key)).await.json(201);
    reply["run"].as_str().unwrap().to_owned()
}

/// `imported` is added to each link's own.
async fn import(app: &App, key: &str, imported: Value, mut links: Vec<Value>) -> Vec<Value> {
    for link in &mut links {
        link["url"] = link.get("url").cloned().unwrap_or(json!("example.com"));
        imported
            .as_object()
            .unwrap()
            .iter()
            .for_each(|(name, value)| link["imported"][name] = value.clone());
    }
    let reply = app.send(post("/v1/batch", json!({"links": links})).bearer(key)).await.json(200);
    reply["results"].as_array().unwrap().clone()
}

/// How many links went, and each that stayed with its reason.
async fn undo(app: &App, key: &str, run: &str) -> Value {
    let mut removed = 0;
    let mut kept = Vec::new();
    let mut query = String::new();
    loop {
        let step = app
            .send(request("POST", &format!("/v1/imports/{run}/undo{query}")).bearer(key))
            .await
            .json(200);
        removed += step["removed"].as_u64().unwrap();
        kept.extend(
            step["kept"]
                .as_array()
                .unwrap()
                .iter()
                .map(|link| format!("{} {}", link["code"], link["reason"]).replace('"', "")),
        );
        kept.sort();
        let Some(cursor) = step["next_cursor"].as_str() else { return json!([removed, kept]) };
        app.wait(SignedDuration::from_secs(step["wait_seconds"].as_i64().unwrap()));
        query = format!("?cursor={cursor}");
    }
}

#[apply(on_both_platforms)]
async fn an_undo_leaves_what_may_be_in_use_and_no_trace_of_the_rest(platform: Platform) {
    let app = App::start(platform).await;
    let key = app.key("shop", "write").await;
    import(&app, &key, json!({"clicks": 0}), vec![json!({"alias": "Ab3"})]).await;
    let run = start_run(&app, &key).await;
    let before = app.link_rows().await.len();
    let links = vec![
        json!({"alias": "aB3", "external_id": "x"}),
        json!({"alias": "Menu"}),
        json!({"alias": "clicked"}),
        json!({"alias": "edited"}),
        json!({"alias": "limited", "max_clicks": 99}),
    ];
    import(&app, &key, json!({"run": run, "clicks": 5}), links.clone()).await;
    // A fresher total is nobody's edit.
    import(&app, &key, json!({"clicks": 6}), links[..2].to_vec()).await;
    assert_eq!(app.outcome(get("/ab3")).await, "404");
    app.send(get("/clicked")).await;
    assert_eq!(app.clicks("clicked").await, 6);
    app.send(get("/limited")).await;
    app.send(patch("/v1/links/edited", json!({"title": "Mine"})).bearer(&key)).await.json(200);

    let kept = json!(["clicked clicked", "edited edited", "limited clicked"]);
    assert_eq!(undo(&app, &key, &run).await, json!([2, kept]));
    assert_eq!(undo(&app, &key, &run).await, json!([0, kept]));
    // Each kept link, one edit, one count of clicks, and the audit entry of each undo.
    assert_eq!(app.link_rows().await.len(), before + 3 + 1 + 1 + 2);
    assert_eq!(
        app.outcome(get("/AB3")).await,
        "https://example.com/",
        "the earlier alias has its spellings back"
    );
    app.send(post("/v1/links", json!({"url": "example.org", "alias": "menu"}))).await.json(201);
    app.send(post("/v1/links", json!({"url": "example.org", "external_id": "x"})).bearer(&key))
        .await
        .json(201);
}

#[apply(on_both_platforms)]
async fn an_undo_waits_for_the_latest_clicks_and_is_refused_after_a_week(platform: Platform) {
    let app = App::start(platform).await;
    let run = start_run(&app, ROOT_KEY).await;
    import(&app, ROOT_KEY, json!({"run": run}), vec![json!({"alias": "menu"})]).await;
    let step = async |query: &str| {
        app.send(request("POST", &format!("/v1/imports/{run}/undo{query}")).by_root()).await
    };
    let first = step("").await.json(200);
    let too_soon =
        step(&format!("?cursor={}", first["next_cursor"].as_str().unwrap())).await.json(200);
    assert!(
        too_soon == first && first["wait_seconds"].as_u64() >= Some(3) && first["removed"] == 0
    );

    app.wait(SignedDuration::from_hours(7 * 24 + 1));
    step("").await.assert_problem(409, "run_too_old", "more than 7 days old");
    assert_eq!(app.outcome(get("/menu")).await, "https://example.com/");
}

#[tokio::test]
async fn an_undo_of_many_links_takes_several_steps() {
    let app = App::start(Platform::Machine).await;
    let run = start_run(&app, ROOT_KEY).await;
    import(&app, ROOT_KEY, json!({"run": run}), vec![json!({}); 620]).await;
    assert_eq!(undo(&app, ROOT_KEY, &run).await, json!([620, []]));
    assert_eq!(app.read("/v1/links").await["links"], json!([]));
}

#[apply(on_both_platforms)]
async fn an_update_passes_the_checks_of_an_edit(platform: Platform) {
    let app = App::start(platform).await;
    let ours = app.key("ours", "write").await;
    let theirs = app.key("theirs", "write").await;
    import(&app, &ours, json!({"clicks": 0}), vec![json!({"alias": "menu", "editable": true})])
        .await;
    app.send(request("PUT", "/v1/denylist/bad.example").by_root()).await;
    app.send(patch("/v1/links/menu", json!({"blocked": true})).by_root()).await.json(200);
    let update = async |key, url| {
        let link = json!({"alias": "menu", "url": url, "expires_at": "2001-01-01T00:00:00Z"});
        import(&app, key, json!({"update": ["url", "blocked", "expires_at"]}), vec![link])
            .await
            .remove(0)
    };
    assert_eq!(update(&theirs, "example.org").await["error"]["code"], "alias_taken");
    assert_eq!(update(&ours, "bad.example").await["error"]["code"], "host_denied");
    let row = update(&ours, "example.org").await;
    assert_eq!(
        json!([row["status"], row["changed"], row["link"]["blocked"]]),
        json!([200, ["expires_at", "url"], true])
    );
}

#[apply(on_both_platforms)]
async fn past_visits_count_once_even_after_an_undo(platform: Platform) {
    let app = App::start(platform).await;
    let visit =
        |number| json!({"at": "2020-01-31T12:00:00Z", "number": number, "user_agent": BROWSER});
    let send = async |numbers: &[u32]| {
        let body =
            json!({"visits": numbers.iter().map(|&number| visit(number)).collect::<Value>()});
        app.send(post("/v1/links/menu/past-visits", body).by_root()).await.json(200)["added"]
            .clone()
    };
    for _ in 0..2 {
        let run = start_run(&app, ROOT_KEY).await;
        import(
            &app,
            ROOT_KEY,
            json!({"run": run, "clicks": 3}),
            vec![json!({"alias": "menu", "tags": ["print"]})],
        )
        .await;
        let (one, other) = tokio::join!(send(&[1, 2]), send(&[2, 1]));
        assert_eq!(one.as_u64().unwrap() + other.as_u64().unwrap(), 2);
        assert_eq!(send(&[1, 2, 3]).await, 1);
        for path in ["/v1/links/menu/stats?", "/v1/stats?", "/v1/stats?tag=print&"] {
            let report = app.read(&format!("{path}from=2020-01-31&to=2020-01-31")).await;
            assert_eq!(json!([report["clicks"], report["uniques"]]), json!([3, 0]), "{path}");
        }
        assert_eq!(undo(&app, ROOT_KEY, &run).await, json!([1, []]));
    }
}

#[apply(on_both_platforms)]
async fn a_moved_link_takes_its_external_id_along_and_leaves_its_past_clicks(platform: Platform) {
    let app = App::start(platform).await;
    let old = app.key("old", "write").await;
    let new = app.key("new", "write").await;
    let create = async |key, link| app.send(post("/v1/links", link).bearer(key)).await;
    let link = json!({"url": "example.com", "alias": "menu", "external_id": "x"});
    create(&old, link.clone()).await.json(201);
    app.send(get("/menu")).await;
    assert_eq!(app.clicks("menu").await, 1);

    let move_to = async |path: &str, workspace| {
        app.send(patch(path, json!({"workspace": workspace})).by_root()).await
    };
    assert_eq!(move_to("/v1/links/menu", "new").await.json(200)["workspace"], "new");
    app.wait(SignedDuration::from_mins(2));
    app.send(get("/menu")).await;
    assert_eq!(app.clicks("menu").await, 2);
    for (key, links) in [(&old, 0), (&new, 1)] {
        assert_eq!(app.send(get("/v1/stats").bearer(key)).await.json(200)["clicks"], 1);
        assert_eq!(
            app.send(get("/v1/links").bearer(key)).await.json(200)["links"]
                .as_array()
                .unwrap()
                .len(),
            links
        );
    }
    assert_eq!(
        app.read("/v1/links/menu/history").await["changes"][0]["from"],
        json!({"workspace": "old"})
    );
    create(&new, link).await.json(200);
    create(&old, json!({"url": "example.org", "external_id": "x"})).await.json(201);
    move_to("/v1/links/menu", "old").await.assert_problem(409, "external_id_used", "external_id");

    app.domain("old", "go.example").await;
    create(&old, json!({"url": "example.com", "alias": "branded", "domain": "go.example"}))
        .await
        .json(201);
    move_to("/v1/links/branded?domain=go.example", "new").await.assert_problem(
        409,
        "domain_of_other_workspace",
        "go.example",
    );
}

#[apply(on_both_platforms)]
async fn an_undo_gives_back_what_was_overwritten_unless_it_has_changed_since(platform: Platform) {
    let app = App::start(platform).await;
    let links = |url: &str, title: &str| {
        ["menu", "edited"]
            .map(|alias| json!({"alias": alias, "url": url, "title": title, "editable": true}))
            .to_vec()
    };
    import(&app, ROOT_KEY, json!({"clicks": 340}), links("example.com/old", "Old")).await;
    let started = app.send(request("POST", "/v1/imports?source=links.csv").by_root()).await;
    let run = started.json(201)["run"].as_str().unwrap().to_owned();
    let imported = json!({"run": run, "clicks": 5, "update": ["url", "title"]});
    import(&app, ROOT_KEY, imported, links("example.com/new", "New")).await;
    app.send(patch("/v1/links/edited", json!({"url": "example.com/mine"})).by_root())
        .await
        .json(200);
    let listed = async || {
        let listed = &app.read("/v1/imports").await["imports"][0];
        json!([listed["run"], listed["source"], listed["links"], listed["has_changes"]])
    };
    assert_eq!(listed().await, json!([run, "links.csv", 0, true]));

    undo(&app, ROOT_KEY, &run).await;
    for (code, url) in [("menu", "https://example.com/old"), ("edited", "https://example.com/mine")]
    {
        let link = app.read(&format!("/v1/links/{code}/info")).await;
        assert_eq!(json!([link["url"], link["title"], link["clicks"]]), json!([url, "Old", 340]));
    }
    assert_eq!(listed().await, json!([run, "links.csv", 0, false]));
}

#[tokio::test]
async fn a_row_that_lowers_a_total_is_an_update() {
    let app = App::start(Platform::Machine).await;
    let mut outcomes = Vec::new();
    for clicks in [340, 340, 5] {
        let rows =
            import(&app, ROOT_KEY, json!({"clicks": clicks}), vec![json!({"alias": "menu"})]).await;
        outcomes.push(json!([rows[0]["status"], rows[0]["changed"]]));
    }
    assert_eq!(json!(outcomes), json!([[201, null], [200, null], [200, ["imported_clicks"]]]));
}

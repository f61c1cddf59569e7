use serde_json::{Value, json};

use crate::support::{App, Browser, Fault, Platform, ROOT_KEY, patch};

fn assert_holds(link: &Value, expected: &Value) {
    for (name, value) in expected.as_object().unwrap() {
        assert_eq!(&link[name], value, "{name}");
    }
}

#[tokio::test]
async fn every_option_reaches_the_link() {
    let app = App::start(Platform::Machine).await;
    app.domain("shop", "go.example").await;
    let mut browser =
        Browser::signed_in(&app, &app.key("shop", "write").await).await.in_zone("Asia/Kolkata");
    #[rustfmt::skip]
    let typed = [
        ("url", "example.com/?a=%7e#top"), ("domain", "go.example"), ("alias", "new"), ("title", "Sale"),
        ("tags", "print、summer sale,,print"), ("starts_at", "2030-02-01T09:00"), ("expires_at", "2030-03-01T00:00"),
        ("utm_source", "post & mail"), ("permanent", "on"), ("forward_query", "on"), ("disabled", "on"), ("external_id", "7"),
        ("rules.countries", ""), ("rules.devices", ""), ("rules.languages", ""), ("rules.url", ""),
        ("rules.countries", "de; at"), ("rules.devices", "ios, android"), ("rules.languages", "de_AT"), ("rules.url", "example.com/de"),
        ("variants.name", ""), ("variants.url", "example.com/a"), ("variants.weight", ""),
        ("variants.name", "A"), ("variants.url", "example.com/b?utm_source=old"), ("variants.weight", "25"),
    ];
    let page = browser.fill_in("/app/new", &typed).await;
    assert_eq!(page.address, "/app/links/new?domain=go.example&done=reserved");
    let utm = "utm_source=post+%26+mail";
    let expected = json!({
        "url": format!("https://example.com/?a=%7e&{utm}#top"), "workspace": "shop", "title": "Sale",
        "tags": ["print", "summer sale"], "starts_at": "2030-02-01T03:30:00Z", "expires_at": "2030-02-28T18:30:00Z",
        "permanent": true, "forward_query": true, "disabled": true, "editable": true, "external_id": "7",
        "rules": [{"countries": ["DE", "AT"], "devices": ["ios", "android"], "languages": ["de-at"], "url": format!("https://example.com/de?{utm}")}],
        "variants": [
            {"name": "B", "url": format!("https://example.com/a?{utm}"), "weight": 50},
            {"name": "A", "url": "https://example.com/b?utm_source=old", "weight": 25},
        ],
    });
    assert_holds(&app.read("/v1/links/new/info?domain=go.example").await, &expected);
}

#[tokio::test]
async fn an_error_stands_beside_its_field_and_the_input_is_kept() {
    let app = App::start(Platform::Machine).await;
    app.create(json!({"url": "example.com/menu", "alias": "menu", "external_id": "7"})).await;
    let mut browser = Browser::signed_in(&app, ROOT_KEY).await;
    let rows = app.link_rows().await;
    #[rustfmt::skip]
    let cases: &[(&[(&str, &str)], &str)] = &[
        (&[("alias", "menu")], "alias=menu: The name “menu” is taken"),
        (&[("external_id", "7")], "external_id=7: Another link has this ID."),
        (&[("alias", "a b")], "alias=a b: A name cannot have spaces"),
        (&[("rules.countries", "DE, XX"), ("rules.url", "a.example")], "rules.countries=DE, XX: Each must be a two-letter"),
        (&[("tags", "a,b,c,d,e,f,g,h,i,j,k")], "tags=a,b,c,d,e,f,g,h,i,j,k: Tags may have at most 10"),
        (&[("expires_at", "2029-12-31T23:59")], "expires_at=2029-12-31T23:59: Choose a time in the future."),
        (&[("expires_at", "soon")], "expires_at=soon: Enter a date and a time."),
        (&[("starts_at", "2030-06-01T00:00"), ("expires_at", "2030-05-01T00:00")], "starts_at=2030-06-01T00:00: The start"),
        (&[("rules.url", "example.com")], "rules.countries=: Give a country, a device or a language."),
        (&[("rules.countries", "DE")], "rules.url=: Enter a web address."),
        (
            &[("rules.countries", ""), ("rules.url", ""), ("rules.countries", "DE"), ("rules.url", "a.example"),
              ("rules.countries", "FR, Spain"), ("rules.url", "b.example")],
            "rules.countries=FR, Spain: Each must be a two-letter",
        ),
        (&[("variants.url", "a.example")], "variants.url=a.example: An A/B test needs 2 to 10 variants."),
        (&[("variants.url", "a.example"), ("variants.url", "ftp://b.example")], "variants.url=ftp://b.example: Only addresses that begin"),
        (&[("variants.url", "a.example"), ("variants.url", "b.example"), ("variants.weight", "half")], "variants.weight=half: This must be a whole"),
    ];
    for (typed, error) in cases {
        let page = browser
            .fill_in("/app/new", &[&[("url", "example.com"), ("title", "Kept")], *typed].concat())
            .await;
        assert!(page.error().starts_with(error), "{}", page.error());
        assert!(
            matches!(page.reply.status, 400 | 409) && page.attribute("#title", "value") == "Kept"
        );
    }
    assert_eq!(app.link_rows().await, rows);
}

#[tokio::test]
async fn a_form_sent_again_makes_one_link_even_after_a_lost_reply() {
    let app = App::on_aws().await;
    let mut browser = Browser::signed_in(&app, ROOT_KEY).await;
    let form = browser.open("/app/new").await;
    let typed = [("url", "example.com")];
    app.network()
        .inject(|call| (call.operation == "TransactWriteItems").then_some(Fault::LoseReply));
    let failed = browser.submit(&form, "main form", &typed).await;
    assert_eq!((failed.reply.status, failed.attribute("#url", "value")), (503, "example.com"));
    app.network().heal();
    let first = browser.submit(&failed, "main form", &[]).await.address;
    assert!(first.ends_with("done=existed"));
    assert_eq!(app.read("/v1/links").await["links"].as_array().unwrap().len(), 1);

    assert!(browser.fill_in("/app/new", &typed).await.address.ends_with("done=created"));
}

#[tokio::test]
async fn an_edit_changes_only_what_was_touched() {
    let app = App::start(Platform::Machine).await;
    let mut browser = Browser::signed_in(&app, ROOT_KEY).await.in_zone("America/New_York");
    let urls =
        ["utm_source=a+b", "utm_source=a%20b", "utm_medium=m&utm_source=s&x", "utm_term=%0A"];
    for (index, query) in urls.into_iter().enumerate() {
        let url = format!("https://example.com/?{query}");
        let link = json!({
            "url": url, "alias": format!("l{index}"), "editable": index > 0, "tags": ["a, b"], "expires_at": "2030-11-03T06:30:45.5Z",
            "rules": [{"devices": ["desktop", "ios"], "url": url}],
        });
        app.create(link).await;
        let form = browser.open(&format!("/app/links/l{index}/edit")).await;
        let meanwhile = patch(
            &format!("/v1/links/l{index}"),
            json!({"starts_at": "2030-01-02T00:00:00Z", "tags": ["a, b", "theirs"]}),
        );
        let mut expected = app.send(meanwhile.by_root()).await.json(200);

        let page = browser.submit(&form, "main form", &[("title", "New"), ("tags", "c")]).await;
        assert_eq!(
            page.text(".history li:first-child p"),
            "Tags from a, b, theirs to a, b, theirs, c Title set to New"
        );
        (expected["title"], expected["tags"]) = (json!("New"), json!(["a, b", "theirs", "c"]));
        assert_eq!(app.read(&format!("/v1/links/l{index}/info")).await, expected);
    }
}

#[tokio::test]
async fn an_edit_can_change_and_clear_everything() {
    let app = App::start(Platform::Machine).await;
    let variant = |name| json!({"name": name, "url": "example.com/v?utm_source=mail", "weight": 1});
    app.create(json!({
        "url": "example.com/?utm_source=mail", "alias": "menu", "editable": true, "title": "Old", "tags": ["old"], "ttl_days": 3,
        "variants": [variant("a"), variant("b")],
    }))
    .await;
    let mut browser = Browser::signed_in(&app, ROOT_KEY).await;
    let form = browser.open("/app/links/menu/edit").await;
    assert_eq!(
        [form.attribute("#url", "value"), form.attribute("#utm_source", "value")],
        ["https://example.com/", "mail"]
    );

    browser.submit(&form, "main form", &[("utm_source", "print")]).await;
    let link = app.read("/v1/links/menu/info").await;
    assert_eq!(
        [&link["url"], &link["variants"][1]["url"]],
        ["https://example.com/?utm_source=print", "https://example.com/v?utm_source=print"]
    );

    let blanks = [
        "utm_source",
        "title",
        "tag",
        "expires_at",
        "variants.name",
        "variants.url",
        "variants.weight",
    ];
    browser.fill_in("/app/links/menu/edit", &blanks.map(|name| (name, ""))).await;
    let expected = json!({"url": "https://example.com/", "title": null, "tags": [], "expires_at": null, "variants": []});
    assert_holds(&app.read("/v1/links/menu/info").await, &expected);
}

#[tokio::test]
async fn the_utm_builder_loses_nothing_that_was_typed() {
    let app = App::start(Platform::Machine).await;
    let mut browser = Browser::signed_in(&app, ROOT_KEY).await;
    let typed =
        [("url", "example.com/?utm_content=own"), ("alias", "menu"), ("utm_content", "built")];
    let refused = browser.fill_in("/app/new", &typed).await;
    assert!(refused.error().starts_with("utm_content=built: The address has its own utm_content"));

    let variants =
        [("variants.url", "example.com/a"), ("variants.url", "example.com/b?utm_content=own")];
    browser
        .submit(&refused, "main form", &[&[("url", "example.com")], &variants[..]].concat())
        .await;
    browser.fill_in("/app/links/menu/edit", &[("utm_content", "new")]).await;
    let link = app.read("/v1/links/menu/info").await;
    assert_eq!(
        [&link["variants"][0]["url"], &link["variants"][1]["url"]],
        ["https://example.com/a?utm_content=new", "https://example.com/b?utm_content=own"]
    );
}

#[tokio::test]
async fn protection_forwarding_and_the_card_are_set_kept_and_cleared() {
    let app = App::start(Platform::Machine).await;
    let mut browser = Browser::signed_in(&app, ROOT_KEY).await;
    #[rustfmt::skip]
    let typed = [
        ("password", "sesame"), ("max_clicks", "1,000"), ("expired_url", "example.com/over"), ("card.title", "Menu"),
        ("card.image_url", "example.com/a.png"), ("forward_query", "on"), ("visit_wins", "on"), ("forward_path", "on"), ("permanent", "on"),
    ];
    browser
        .fill_in("/app/new", &[&[("url", "tel:+1555"), ("alias", "menu")], &typed[..]].concat())
        .await;
    browser.fill_in("/app/links/menu/edit", &[("card.description", "Lunch")]).await;
    let expected = json!({
        "url": "tel:+1555", "has_password": true, "max_clicks": 1000, "expired_url": "https://example.com/over",
        "card": {"title": "Menu", "description": "Lunch", "image_url": "https://example.com/a.png"},
        "forward_query": true, "query_precedence": "visit", "forward_path": true, "permanent": true,
    });
    assert_holds(&app.read("/v1/links/menu/info").await, &expected);

    let cleared = [
        &typed.map(|(name, _)| (name, ""))[..],
        &[("card.description", ""), ("remove_password", "on")],
    ]
    .concat();
    let page = browser.fill_in("/app/links/menu/edit", &cleared).await;
    assert!(page.text(".history").contains("Password removed"));
    let expected = json!({
        "has_password": false, "max_clicks": null, "expired_url": null, "card": null,
        "forward_query": false, "query_precedence": "target", "forward_path": false, "permanent": false,
    });
    assert_holds(&app.read("/v1/links/menu/info").await, &expected);
}

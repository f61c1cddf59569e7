//! Importing a file from the dashboard.

use jiff::SignedDuration;

use crate::support::{App, Browser, Page, Platform, get};

async fn press(browser: &mut Browser<'_>, page: &Page, step: &str) -> Page {
    assert!(!page.all(&format!("button[value={step}]")).is_empty(), "{}", page.text("main"));
    browser.submit(page, "main form", &[("step", step)]).await
}

#[tokio::test]
async fn a_file_is_rehearsed_imported_mended_and_taken_back() {
    let app = App::start(Platform::Machine).await;
    let mut browser = Browser::signed_in(&app, &app.key("shop", "write").await).await;
    let file = "address;target;locked;description\nmenu;example.com;f;\nshut;example.com;t;\nbad;nope;t;=1+1";
    let dry = browser.fill_in("/app/import", &[("file", file)]).await;
    assert_eq!(dry.text("button[value=import]"), "Import 2 links");
    assert!(dry.text("main").contains("it is disabled, because it is marked \"locked\""));
    assert_eq!(app.outcome(get("/menu")).await, "404");

    let done = press(&mut browser, &dry, "import").await;
    assert_eq!(
        [app.outcome(get("/shut")).await, app.outcome(get("/menu")).await],
        ["410", "https://example.com/"]
    );
    let failed = press(&mut browser, &done, "failed").await.reply;
    assert!(failed.header("content-disposition").ends_with("import-failed.csv"));
    assert!(
        failed.text.starts_with(
            "address,target,locked,description,import_problem\nbad,nope,t,'=1+1,\"line 4: url"
        ),
        "{}",
        failed.text
    );
    let mended = browser
        .fill_in("/app/import", &[("file", &failed.text.replacen("nope", "example.org", 1))])
        .await;
    press(&mut browser, &mended, "import").await;
    let link = app.read("/v1/links/bad/info").await;
    assert_eq!([&link["status"], &link["title"], &link["workspace"]], ["disabled", "=1+1", "shop"]);

    assert_eq!(app.clicks("menu").await, 1);
    let waiting = browser.fill_in(done.attribute("a[href*=undo]", "href"), &[]).await;
    app.wait(SignedDuration::from_mins(1));
    let undone = browser.submit(&waiting, "main form", &[]).await;
    assert_eq!(
        [undone.text("main [role=status]"), undone.text("main li")],
        ["1 removed, 1 kept.", "short.example/menuClicked"]
    );
}

#[tokio::test]
async fn a_file_that_needs_an_option_is_kept_while_it_is_given() {
    let app = App::start(Platform::Machine).await;
    let mut browser = Browser::signed_in(&app, &app.key("shop", "write").await).await;
    let refused = browser.fill_in("/app/import", &[("file", "url,Handle\nexample.com,menu")]).await;
    assert!(refused.text("[role=alert]").contains("--map code=\"Handle\""));
    let wrong = browser.submit(&refused, "main form", &[("tz", "Berlin")]).await;
    assert!(wrong.error().starts_with("tz=Berlin"));
    let dry = browser.submit(&refused, "main form", &[("map", "code=\"Handle\"")]).await;

    // With other options than the dry run had, the button gives another dry run.
    let again =
        browser.submit(&dry, "main form", &[("step", "import"), ("forward_query", "on")]).await;
    assert_eq!(app.outcome(get("/menu")).await, "404");
    press(&mut browser, &again, "import").await;
    assert_eq!(app.outcome(get("/menu?a=1")).await, "https://example.com/?a=1");

    for (file, cause) in [
        ("x".repeat(3_200_000), "larger than 3 MB"),
        ("a.example\n".repeat(50_001), "more than 50000 rows"),
    ] {
        assert!(
            browser.fill_in("/app/import", &[("file", &file)]).await.text("main").contains(cause)
        );
    }
}

#[tokio::test]
async fn an_import_that_is_held_up_goes_on_where_it_was() {
    let app = App::start_with(Platform::Machine, |policy| policy.settings.key_rate_limit = 2).await;
    let mut browser = Browser::signed_in(&app, &app.key("shop", "write").await).await;
    let rows = (0..250).chain([0]).map(|number| format!("example.com/{number},c{number}\n"));
    let dry =
        browser.fill_in("/app/import", &[("file", &rows.into_iter().collect::<String>())]).await;
    let held = press(&mut browser, &dry, "import").await;
    assert!(
        held.reply.status == 429 && held.text("main [role=status]").starts_with("200 of about 251")
    );
    app.wait(SignedDuration::from_mins(1));
    let done = press(&mut browser, &held, "continue").await;
    assert_eq!(done.texts(".facts dd")[..3], ["250", "1", "0"]);
}

#[tokio::test]
async fn enabling_a_link_that_lost_its_password_asks_for_one() {
    let app = App::start(Platform::Machine).await;
    let mut browser = Browser::signed_in(&app, &app.key("shop", "write").await).await;
    let file = "url,code,password\nexample.com,pay,true\nexample.com,open,true";
    let dry = browser.fill_in("/app/import", &[("file", file)]).await;
    press(&mut browser, &dry, "import").await;
    let done = browser.fill_in("/app/bulk?action=enable&which=matching", &[]).await;
    assert_eq!(done.text("main [role=status]"), "0 changed, 2 failed.");

    for (code, answer, outcome) in [
        ("pay", ("password", "sesame"), "200"),
        ("open", ("remove_password", "on"), "https://example.com/"),
    ] {
        let page = browser.open(&format!("/app/links/{code}")).await;
        assert!(page.text(".notice").contains("had a password"));
        let question = browser.submit(&page, "[action*='/enable']", &[]).await;
        let question = browser.submit(&question, "main form", &[]).await;
        assert!(question.error().contains("choose to do without"));
        assert_eq!(app.outcome(get(&format!("/{code}"))).await, "410");
        browser.submit(&question, "main form", &[answer]).await;
        assert_eq!(app.outcome(get(&format!("/{code}"))).await, outcome);
    }
}

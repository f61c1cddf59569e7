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
    assert!(refused.text("[role=alert]").contains("check what is picked for it below"));
    let wrong = browser.submit(&refused, "main form", &[("tz", "Berlin")]).await;
    assert!(wrong.error().starts_with("tz=Berlin"));
    let dry = browser.submit(&refused, "main form", &[("column_2", "code")]).await;

    // With other options than the dry run had, the button gives another dry run.
    let again =
        browser.submit(&dry, "main form", &[("step", "import"), ("forward_query", "on")]).await;
    assert_eq!(app.outcome(get("/menu")).await, "404");
    press(&mut browser, &again, "import").await;
    assert_eq!(app.outcome(get("/menu?a=1")).await, "https://example.com/?a=1");

    let long = browser.fill_in("/app/import", &[("file", &"a.example\n".repeat(100_001))]).await;
    assert!(long.text("main").contains("more than 100,000 rows"), "{}", long.text("main"));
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

#[tokio::test]
async fn a_marketers_sheet_gets_pickers_that_are_guessed_and_no_flag_is_named() {
    let app = App::start(Platform::Machine).await;
    let mut browser = Browser::signed_in(&app, &app.key("shop", "write").await).await;
    let file = "Spring plan\nHandle,Goes to,Locked,Note\nmenu,https://example.com/menu,,Lunch\nwine,https://example.com/wine,yes,\n";
    let asked = browser.fill_in("/app/import", &[("file", file)]).await;
    assert_eq!(
        asked.texts(".sample option[selected]"),
        ["Short name", "Destination", "Not picked", "Not picked"]
    );
    assert_eq!(asked.texts(".sample tbody td:first-child"), ["menu", "wine"]);
    let dry =
        browser.submit(&asked, "main form", &[("step", "check"), ("column_4", "title")]).await;
    assert!(dry.text("main").contains("pick Leave out for that column"));
    assert!([&asked, &dry].iter().all(|page| !page.text("main").contains("--")));
    let dry = browser.submit(&dry, "main form", &[("step", "check"), ("column_3", "ignore")]).await;
    press(&mut browser, &dry, "import").await;
    assert_eq!(app.outcome(get("/wine")).await, "https://example.com/wine");
    assert_eq!(app.read("/v1/links/menu/info").await["title"], "Lunch");

    let bare = browser
        .fill_in(
            "/app/import",
            &[("file", "a1,x,https://example.com/1,5\na2,y,https://example.com/2,6\n")],
        )
        .await;
    let dry = browser.submit(&bare, "main form", &[("step", "check"), ("column_1", "code")]).await;
    press(&mut browser, &dry, "import").await;
    assert_eq!(app.outcome(get("/a2")).await, "https://example.com/2");
}

#[tokio::test]
async fn a_reload_makes_no_second_run_and_recent_imports_each_have_their_undo() {
    let app = App::start(Platform::Machine).await;
    let mut browser = Browser::signed_in(&app, &app.key("shop", "write").await).await;
    let dry = browser
        .fill_in(
            "/app/import",
            &[("file", "code,url,password\nmenu,example.com,\nplan,example.com,hunter2\n")],
        )
        .await;
    assert_eq!(dry.texts(".badge.password").len(), 1);
    assert!(!dry.reply.text.contains("hunter2"));
    assert_eq!(
        dry.attribute("main form button", "value"),
        "check",
        "Enter presses the first button"
    );
    let [first, again] =
        [press(&mut browser, &dry, "import").await, press(&mut browser, &dry, "import").await];
    assert_eq!(first.text("main .facts"), again.text("main .facts"));

    let recent = browser.open("/app/import").await;
    assert!(matches!(&recent.texts("#recent li")[..], [only] if only.contains("2 links")));
    let undo = recent.attribute("#recent a[href*=undo]", "href");
    assert_eq!(undo, again.attribute("a[href*=undo]", "href"));
    for heading in ["The import is undone", "Nothing was undone"] {
        let waiting = browser.fill_in(undo, &[]).await;
        app.wait(SignedDuration::from_mins(1));
        assert_eq!(browser.submit(&waiting, "main form", &[]).await.text("h1"), heading);
    }
}

#[tokio::test]
async fn an_import_that_is_cut_off_by_a_sign_out_says_that_links_are_saved() {
    let app = App::start(Platform::Machine).await;
    let mut browser = Browser::signed_in(&app, &app.key("shop", "write").await).await;
    let dry = browser.fill_in("/app/import", &[("file", "example.com")]).await;
    let page = Browser::new(&app).submit(&dry, "main form", &[("step", "continue")]).await;
    assert!(page.text("[role=alert]").contains("the links so far are saved"));
}

#[tokio::test]
async fn an_upload_is_its_senders_alone() {
    let app = App::start(Platform::Machine).await;
    let mut owner = Browser::signed_in(&app, &app.key("shop", "write").await).await;
    let mut other = Browser::signed_in(&app, &app.key("cafe", "write").await).await;
    let dry = owner.fill_in("/app/import", &[("file", "example.com")]).await;
    let page =
        other.fill_in("/app/import", &[("upload", dry.attribute("[name=upload]", "value"))]).await;
    assert!(page.text("main").contains("no longer here"));
}

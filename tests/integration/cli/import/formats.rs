//! JSON, `_redirects`, and sheets with odd cells.

use linnet_link_files::{FileError, OldLink, OldPassword, ReadOptions, Reader, Spool};
use serde_json::json;

use super::states::{imported, summary};
use crate::cli::case;
use crate::support::{Terminal, repository_file};

pub fn open(file: impl AsRef<[u8]>, options: ReadOptions) -> Result<Reader, FileError> {
    Reader::open(&Spool::of(file.as_ref(), 1 << 30)?, options)
}

pub fn read_with(file: &str, options: ReadOptions) -> Result<Vec<Result<OldLink, String>>, String> {
    let reader = open(file, options).map_err(|error| error.to_string())?;
    Ok(reader.map(|row| row.unwrap().link.map_err(|error| error.to_string())).collect())
}

#[track_caller]
pub fn links(file: &str) -> Vec<OldLink> {
    let options = ReadOptions { unrestricted: true, ..ReadOptions::default() };
    read_with(file, options).unwrap().into_iter().map(Result::unwrap).collect()
}

/// The message about the file, or about its first bad row.
#[track_caller]
pub fn refusal(file: &str) -> String {
    let rows = read_with(file, ReadOptions::default());
    rows.and_then(|rows| rows.into_iter().collect::<Result<Vec<_>, _>>()).unwrap_err()
}

pub fn codes_and_targets(links: &[OldLink]) -> Vec<String> {
    let line = |link: &OldLink| format!("{} {}", link.names[0].code.as_ref().unwrap(), link.target);
    links.iter().map(line).collect()
}

#[test]
fn how_json_is_wrapped_makes_no_difference() {
    let list = case("json/shlink-list.json");
    let rows: Vec<serde_json::Value> = serde_json::from_str(&list).unwrap();
    let page = |rows: &[_]| json!({"shortUrls": {"data": rows, "pagination": {"totalItems": 5}}});
    let pretty = |value| serde_json::to_string_pretty(value).unwrap();
    for file in [
        json!(rows).to_string(),
        page(&rows).to_string(),
        pretty(&page(&rows)),
        json!([page(&rows[..2]), page(&rows[2..])]).to_string(),
        format!("{}\n{}", page(&rows[..2]), page(&rows[2..])),
        json!({"exported": "today", "our_backup": {"all": rows}, "users": [{"name": "root"}]})
            .to_string(),
        rows.iter().map(|row| format!("{row}\n")).collect(),
        rows.iter().map(pretty).collect(),
    ] {
        assert_eq!(links(&file), links(&list), "{file}");
    }
    let partial = open(page(&rows[..2]).to_string(), ReadOptions::default());
    assert!(
        partial.unwrap().findings().warnings.first().unwrap().contains("one page of a longer list")
    );
}

#[test]
fn json_that_is_cut_off_or_beyond_a_limit_gives_no_rows() {
    let list = case("json/shlink-list.json");
    assert!(refusal(&list[..900]).starts_with("it is not valid JSON"));
    assert!(refusal(&"[".repeat(100)).starts_with("it is not valid JSON"));
    let long = json!([{"url": "example.com", "title": "x".repeat(300_000)}]).to_string();
    assert!(refusal(&long).contains("longer than 256 KB"));
}

#[test]
fn other_tools_files_keep_their_codes_dates_and_clicks() {
    let facts = |name| {
        let fact = |link: &OldLink| {
            json!([link.names[0].code.as_ref().unwrap().as_str(), link.clicks, link.expires_at])
        };
        serde_json::Value::from_iter(links(&case(name)).iter().map(fact))
    };
    assert_eq!(
        facts("json/chhoto-url.json"),
        json!([
            ["warm-bun", 14, null],
            ["long-prove", 2, "2043-01-01T00:00:00Z"],
            ["day-old", 5, "2025-01-01T00:00:00Z"]
        ])
    );
    assert_eq!(
        facts("tables/chhoto-url.csv"),
        json!([["soft-roll", 6, null], ["stale-loaf", 3, "2025-01-01T00:00:00Z"]])
    );
    assert_eq!(
        facts("json/yourls-phpmyadmin.json"),
        json!([["scones", 71, null], ["09", 0, null]])
    );
    assert_eq!(
        facts("sheets/counts.csv"),
        json!([["baguette", 1200, null], ["brioche", 45, null], ["1e3", 2, null]])
    );
}

#[test]
fn titles_lose_their_entities_and_targets_gain_their_utm_columns() {
    let [tea] = &links(&case("sheets/yourls-entities.csv"))[..] else { panic!() };
    assert_eq!(tea.options.title.as_deref(), Some("Tea & cake – the baker's choice"));
    assert_eq!(tea.target.as_str(), "https://example.com/tea?a=1&copy=2");
    assert_eq!(
        codes_and_targets(&links(&case("sheets/utm.csv"))),
        [
            "hampers https://example.com/hampers?utm_source=poster&utm_medium=print&utm_campaign=winter%20sale#large",
            "gifts https://example.com/gifts?utm_source=shop&utm_medium=print"
        ]
    );
}

#[test]
fn a_third_column_without_a_header_is_a_title_unless_it_could_stop_the_link() {
    let titles: Vec<_> =
        links(&case("sheets/no-header.csv")).into_iter().map(|link| link.options.title).collect();
    assert_eq!(json!(titles), json!(["Our eclairs", "Tarts, sweet and savoury", ""]));
    for third in ["2020-01-01", "disabled", "true"] {
        assert!(refusal(&format!("https://example.com/a,a,{third}")).contains("--map"), "{third}");
    }
}

#[test]
fn codes_under_an_unknown_name_never_go_in_as_new_codes() {
    for (file, column) in [
        ("id,Handle,url\n1,menu,example.com/a\n2,Tq5,example.com/b", "Handle"),
        ("Name,url\nMenu,example.com/a", "Name"),
        (r#"[{"hash": "Tq5", "url": "example.com"}]"#, "hash"),
        (r#"{"menu": {"url": "example.com"}}"#, "json_key"),
    ] {
        assert!(refusal(file).contains(&format!("--map code={column:?}")), "{file}");
        let anew =
            ReadOptions { mappings: vec!["code=".parse().unwrap()], ..ReadOptions::default() };
        assert!(read_with(file, anew).unwrap().iter().all(Result::is_ok));
    }
    let no_codes = "url,notes,campaign\nexample.com/a,On the poster,spring\nexample.com/b,,spring";
    assert_eq!(links(no_codes).len(), 2);
}

#[test]
fn targets_by_device_and_country_become_rules() {
    let sink = json!([{"id": "a", "slug": "app", "url": "example.com", "createdAt": 1_704_103_200, "updatedAt": 0,
        "apple": "https://example.com/ios", "geo": {"DE": "https://example.com/de"}}]);
    assert_eq!(
        json!(links(&sink.to_string())[0].options.rules),
        json!([{"devices": ["ios"], "url": "https://example.com/ios"}, {"countries": ["DE"], "url": "https://example.com/de"}])
    );
}

#[tokio::test]
async fn too_many_tags_or_a_long_title_is_cut_and_the_link_goes_in() {
    let (terminal, printed) = imported("sheets/too-much.csv").await;
    (printed.succeeded())
        .remarked("line 2: warning: its tags were cut to the first 10 of 12")
        .remarked("line 3: warning: its title was cut to 500 characters");
    let tags: Vec<_> = (1..=10).map(|number| format!("t{number:02}")).collect();
    assert_eq!(
        summary(&terminal, &["tags", "title"]).await,
        json!([["every-bread", tags, null], ["history", [], "é".repeat(500)]])
    );
}

#[tokio::test]
async fn golinks_templates_are_left_out_and_its_paths_go_on() {
    let (terminal, printed) = imported("tables/golink-sqlite.csv").await;
    printed.failed(1, "see line 3, 4").remarked("is a template, which Linnet does not support");
    assert_eq!(
        summary(&terminal, &["created_at"]).await,
        json!([["Dough-Log", "2023-01-02T10:00:00Z"]])
    );
    let backup = r#"{"Short":"wiki","Long":"https://example.com/w/{{.Path}}","Created":"2023-01-02T10:00:00Z","Owner":""}"#;
    terminal.import(backup, &[]).await.succeeded();
    assert_eq!(terminal.visit("/wiki/rye?a=1").await, "https://example.com/w/rye?a=1");
}

#[tokio::test]
async fn redirects_that_are_no_plain_redirect_are_left_out() {
    let (terminal, printed) = imported("_redirects").await;
    (printed.failed(1, "see line 6, 7, 8, 9, 10, 11, 12"))
        .remarked("line 6: conflict")
        .remarked("line 7: rejected: \"/blog/*\" is a pattern")
        .remarked("line 10: rejected: \"Role=staff\" is a condition")
        .remarked("line 11: rejected: its status 200 is not a redirect");
    assert_eq!(
        summary(&terminal, &["url", "permanent"]).await,
        json!([
            ["bread", "https://example.com/bread?cut=thin,thick#top", true],
            ["cafe", "https://example.com/cafe", false],
            ["rolls", "https://example.com/rolls", false]
        ])
    );
    let folder = "/docs/* https://example.com/manual/:splat\n/docs/old https://example.com/never";
    terminal
        .import(folder, &[])
        .await
        .failed(1, "line 2: rejected: line 1 takes all of its visitors");
    assert_eq!(terminal.visit("/docs/old").await, "https://example.com/manual/old");
}

#[tokio::test]
async fn a_denylist_denies_only_the_hosts_that_it_means() {
    let terminal = Terminal::start().await;
    for name in ["mastodon.csv", "line-break.csv", "adblock.txt"] {
        let file = repository_file("tests/cases/denylists").join(name);
        terminal.ok(&["denylist", "load", file.to_str().unwrap()]).await;
    }
    let limited = "#domain,#severity\nloud.example,silence\nworse.example,suspend";
    terminal
        .feed(&["denylist", "load", "-"], limited)
        .await
        .succeeded()
        .remarked("severity suspend are denied; passed over: 1");
    let no_header = "forged.example,\"Copies\nhonest.example\nand others\"\nworse.example";
    terminal.feed(&["denylist", "load", "-"], no_header).await.failed(1, "line 1: rejected");
    let mut denied: Vec<_> =
        terminal.ok(&["denylist", "list"]).await.lines().map(str::to_owned).collect();
    denied.sort();
    assert_eq!(
        denied,
        [
            "ads.example",
            "bad.example",
            "forged.example",
            "malware.example",
            "phish.example",
            "spam.example",
            "worse.example"
        ]
    );
}

#[test]
fn what_stands_around_the_links_makes_no_difference() {
    let sheet = case("dub.csv");
    let dump = case("dumps/polr-mysqldump.sql");
    let tables = case("json/yourls-phpmyadmin.json");
    let (header, rows) = sheet.split_once('\n').unwrap();
    let data_first = serde_json::from_str::<serde_json::Value>(&tables).unwrap().to_string();
    let pairs = case("sheets/no-header.csv");
    for (file, clean) in [
        (format!("Our links,,\n\n{pairs}"), &pairs),
        (format!("{header}\n,,(count),-\n{rows}Total,,310,\n"), &sheet),
        (format!("```csv\n{sheet}```\n"), &sheet),
        (format!("```sql\n{dump}```\n"), &dump),
        (format!("// Our links\n{tables}"), &tables),
        (data_first, &tables),
    ] {
        assert_eq!(links(&file), links(clean), "{file}");
    }
}

#[test]
fn a_total_that_cannot_be_read_costs_the_link_only_if_it_has_a_limit() {
    let [link] = &links("url,clicks\nexample.com,#DIV/0!")[..] else { panic!() };
    assert!(link.clicks.is_none() && link.notes[0].contains("comes without its total"));
    assert!(
        refusal("url,clicks,max clicks\nexample.com,#DIV/0!,5").contains("is not a whole number")
    );
}

#[test]
fn a_redirect_that_an_earlier_line_takes_the_visitors_of_is_left_out() {
    for earlier in [
        "/members/* /login 401",
        "/members/doc/ https://example.com 410",
        "/:area/doc https://example.com",
        "/mem* /x 404",
    ] {
        let file = format!(
            "{earlier}\n/members/doc https://example.com/doc 302\n/other https://example.com/:w:/x"
        );
        let rows = read_with(&file, ReadOptions::default()).unwrap();
        assert!(
            rows[1].as_ref().unwrap_err().starts_with("line 1 takes all") && rows[2].is_ok(),
            "{earlier}"
        );
    }
    assert!(refusal("/p https://example.com/:slug").contains("is a pattern"));
}

#[test]
fn a_password_may_be_a_word_that_elsewhere_means_nothing() {
    let sink = json!([{"id": "a", "slug": "a", "url": "example.com", "createdAt": 0, "updatedAt": 0, "password": "none"}]);
    for (file, password) in
        [(sink.to_string(), "none"), ("url,password\nexample.com,never".to_owned(), "never")]
    {
        assert_eq!(links(&file)[0].password, Some(OldPassword::Plain(password.to_owned())));
    }
}

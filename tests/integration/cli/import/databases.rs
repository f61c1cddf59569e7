//! SQL dumps.

use linnet_link_files::ReadOptions;
use proptest::prelude::*;
use serde_json::json;

use super::formats::{codes_and_targets, links, read_with, refusal};
use super::states::{imported, opens_with, summary};
use crate::cli::case;

#[tokio::test]
async fn a_kutt_link_goes_to_the_domain_that_another_table_names() {
    let (terminal, _) = imported("dumps/kutt-phpmyadmin.sql").await;
    assert_eq!(
        summary(&terminal, &["domain", "url", "status", "title"]).await,
        json!([
            ["hours", "go.example.com", "https://example.com/cafe/hours", "active", null],
            [
                "hours",
                null,
                "https://example.com/hours",
                "active",
                "Baker's hours (winter), (summer); -- ask"
            ],
            ["lottery", null, "https://example.net/winner", "blocked", null]
        ])
    );
}

#[tokio::test]
async fn columns_take_their_names_from_create_table() {
    let (terminal, _) = imported("dumps/polr-mysqldump.sql").await;
    assert_eq!(
        summary(&terminal, &["status", "clicks"]).await,
        json!([["a", "active", 63], ["b", "disabled", 1], ["c", "active", 9]])
    );
    assert_eq!(terminal.visit("/a").await, "https://example.com/buns?size=(6),(12)");
    assert!(opens_with(&terminal, "c", "09fa").await);
}

#[test]
fn shlinks_tags_visits_and_domains_are_joined_wherever_their_tables_stand() {
    let dump = case("dumps/shlink-pgdump.sql");
    let [cakes, stollen, centenary] = &links(&dump)[..] else { panic!() };
    assert_eq!(
        json!([
            cakes.options.title,
            cakes.options.forward_query,
            stollen.expires_at,
            centenary.starts_at
        ]),
        json!(["Cakes \\ tarts", true, "2022-12-27T00:00:00Z", "2042-09-01T08:00:00Z"])
    );

    let limited = dump.replacen("1\t\\N\t1\t", "1\t7\t1\t", 1).replacen(
        "\\N\t\\N\t\\N\t\\N\t\\N\tCakes",
        "\\N\t\\N\t5\t\\N\t\\N\tCakes",
        1,
    );
    assert!(refusal(&limited).contains("--domain-id 7=HOST"));
    let named =
        ReadOptions { domain_ids: vec!["7=go.example".parse().unwrap()], ..ReadOptions::default() };
    assert!(
        read_with(&limited, named).unwrap()[0].as_ref().unwrap().is_stopped(),
        "its use is not known"
    );

    let others = "COPY public.domains (id, authority) FROM stdin;\n7\tgo.example\n\\.\n\
        COPY public.short_urls_in_tags (short_url_id, tag_id) FROM stdin;\n1\t4\n\\.\n\
        COPY public.tags (id, name) FROM stdin;\n4\tsweet\n\\.\n\
        COPY public.visits (id, short_url_id, potential_bot, redirect_url) FROM stdin;\n1\t1\tf\t\\N\n2\t1\tt\t\\N\n\\.\n";
    for whole in [format!("{limited}{others}"), format!("{others}{limited}")] {
        let cakes = links(&whole).remove(0);
        let host = cakes.names[0].host.as_ref().unwrap().as_str();
        assert_eq!(
            json!([host, cakes.options.tags, cakes.clicks, cakes.clicks_left, cakes.is_stopped()]),
            json!(["go.example", ["sweet"], 1, 3, false])
        );
    }
}

#[test]
fn what_only_looks_like_rows_makes_no_link() {
    let wrong = "INSERT INTO urls VALUES (2, 'no', 'example.com/no', 0, 0, '');";
    let table = "CREATE TABLE urls (id INTEGER PRIMARY KEY, short_url TEXT, long_url TEXT, hits INTEGER, expiry_time INTEGER, notes TEXT);";
    let right = "INSERT INTO urls VALUES (1, 'yes', 'example.com/yes', 0, NULL, 'a; b');";
    for around in [
        format!(
            "PRAGMA foreign_keys=OFF;\nCREATE TRIGGER t AFTER INSERT ON urls BEGIN SELECT 1; {wrong} END;"
        ),
        format!(
            "-- PostgreSQL database dump\n\\restrict k\nSET a = b;\nCREATE FUNCTION f() AS $x$ it's; {wrong} $x$;"
        ),
        format!(
            "-- MySQL dump\n/*!40101 SET NAMES utf8 */;\nDELIMITER ;;\nCREATE PROCEDURE p() BEGIN SELECT 1; {wrong} END ;;\nDELIMITER ;"
        ),
        format!("/* it's {wrong} */\n-- {wrong}\nSET a = b;"),
    ] {
        let (start, rest) = around.split_once(";\n").unwrap();
        let dump = format!("{start};\n{table}\n{rest}\n{right}");
        assert_eq!(codes_and_targets(&links(&dump)), ["yes https://example.com/yes"], "{dump}");
    }
}

#[test]
fn a_dump_that_could_lose_links_is_refused_whole() {
    let dump = case("dumps/polr-mysqldump.sql");
    let insert = dump.find("INSERT").unwrap();
    for end in [insert + 60, dump.find("),(2,").unwrap() + 1] {
        assert!(refusal(&dump[..end]).contains("it ends in the middle"));
    }
    assert!(
        refusal(case("dumps/shlink-pgdump.sql").split_once("\\.").unwrap().0)
            .contains("it ends in the middle")
    );
    assert!(refusal(&dump[insert..]).contains("does not name the columns of the table links"));
    assert!(
        refusal(&dump.replace("'09fa'", "load_file('x')")).contains("nothing in a dump is run")
    );

    let two = format!("{dump}{}", dump.replace("`links`", "`old_links`"));
    assert!(refusal(&two).contains("any of the tables or sheets links, old_links"));
    let chosen = ReadOptions { table: Some("old_links".to_owned()), ..ReadOptions::default() };
    assert_eq!(read_with(&two, chosen).unwrap().len(), 3);
}

#[test]
fn a_shlink_dump_brings_its_rules_and_its_binary_column_does_no_harm() {
    let mut dump = b"-- MySQL dump\nINSERT INTO short_urls (id, short_code, original_url, date_created, max_visits, title, long_url_hash) VALUES \
        (1,'app1','example.com',NULL,NULL,'Caf\xc3\xa9',_binary '\xff\\'\xc3'),(2,'soon','example.com',NULL,NULL,NULL,''),(3,'none','example.com',NULL,0,NULL,''),(4,'bad','example.com',NULL,NULL,'Caf\xe9','');".to_vec();
    dump.extend(b"INSERT INTO short_url_redirect_rules (id, priority, long_url, short_url_id) VALUES (5,1,'example.com/ios',1),(6,1,'example.com/wait',2);\
        INSERT INTO redirect_conditions (id, type, match_key, match_value) VALUES (7,'device',NULL,'ios'),(8,'before-date',NULL,'2040-01-01');\
        INSERT INTO redirect_conditions_in_short_url_redirect_rules (redirect_condition_id, short_url_redirect_rule_id) VALUES (7,5),(8,6);");
    let reader = super::formats::open(dump, ReadOptions::default()).unwrap();
    let [Ok(app), Ok(soon), Ok(none), Err(bad)] =
        &reader.map(|row| row.unwrap().link).collect::<Vec<_>>()[..]
    else {
        panic!()
    };
    assert_eq!(
        json!([app.options.title, app.options.rules]),
        json!(["Café", [{"devices": ["ios"], "url": "example.com/ios"}]])
    );
    assert!(
        soon.is_stopped()
            && none.clicks_allowed() == Some(0)
            && bad.to_string().contains("--encoding")
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, cases: 64, ..ProptestConfig::default() })]

    #[test]
    fn any_text_comes_through_each_kind_of_dump(texts in prop::collection::vec(r#"x([é'"`\\;,()$#\t\n]|--|/\*|\*/|VALUES){0,8}x"#, 1..4)) {
        let rows = |write: &dyn Fn(usize, &str) -> String, between| {
            texts.iter().enumerate().map(|(number, text)| write(number, text)).collect::<Vec<_>>().join(between)
        };
        let tuples = |escape: fn(&str) -> String| rows(&|number, text| format!("('c{number}','example.com','{}')", escape(text)), ",\n");
        let copied = |number, text: &str| format!("c{number}\texample.com\t{}", text.replace('\\', "\\\\").replace('\t', "\\t").replace('\n', "\\n"));
        let table = "links (code, url, external_id)";
        for dump in [
            format!("-- MySQL dump\nINSERT INTO {table} VALUES {};", tuples(|text| text.replace('\\', "\\\\").replace('\'', "\\'"))),
            format!("PRAGMA foreign_keys=OFF;\nINSERT INTO {table} VALUES{};", tuples(|text| text.replace('\'', "''"))),
            format!("-- PostgreSQL\nINSERT INTO {table} VALUES {};", tuples(|text| text.replace('\'', "''"))),
            format!("COPY {table} FROM stdin;\n{}\n\\.\n", rows(&copied, "\n")),
        ] {
            let read: Vec<_> = links(&dump).into_iter().filter_map(|link| link.external_id).collect();
            prop_assert_eq!(&read, &texts, "{}", dump);
        }
    }
}

//! Workbooks. LibreOffice wrote those in `tests/cases`.

use std::io::{Cursor, Write};

use linnet_link_files::ReadOptions;
use serde_json::json;

use super::formats::open;
use crate::support::repository_file;

fn workbook(name: &str) -> Vec<u8> {
    std::fs::read(repository_file("tests/cases/imports/workbooks").join(name)).unwrap()
}

fn zipped(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn refusal(file: Vec<u8>) -> String {
    open(file, ReadOptions::default()).err().unwrap().to_string()
}

/// Each has a sheet of notes first, and a title and an empty column before its links.
#[test]
fn dates_numbers_and_formulas_are_read_as_their_values() {
    for name in ["links.xlsx", "links.ods"] {
        let fact = |row: linnet_link_files::Row| {
            let link = row.link.unwrap();
            let code = link.names[0].code.as_ref().unwrap().to_string();
            json!([
                row.position.line,
                code,
                link.target.as_str(),
                link.options.title,
                link.created_at,
                link.expires_at,
                link.clicks,
                link.disabled
            ])
        };
        let facts: Vec<_> = open(workbook(name), ReadOptions::default())
            .unwrap()
            .map(|row| fact(row.unwrap()))
            .collect();
        assert_eq!(
            json!(facts),
            json!([
                [
                    4,
                    "menu",
                    "https://example.com/menu?a=1,2",
                    "Crème \"brûlée\" 🍮",
                    "2026-02-03T14:30:00Z",
                    "2040-01-02T00:00:00Z",
                    1204,
                    false
                ],
                [5, "2026", "https://example.com/2026", "", null, null, 0, true],
                [7, "007", "https://example.com/bond", "Two lines", null, null, 12_000_000, false],
            ]),
            "{name}"
        );
    }
}

#[test]
fn of_two_sheets_of_links_one_must_be_named() {
    assert!(refusal(workbook("two-sheets.xlsx")).contains("Spring, Autumn; name one with --table"));
    let options = ReadOptions { table: Some("Autumn".to_owned()), ..ReadOptions::default() };
    let row = open(workbook("two-sheets.xlsx"), options).unwrap().next().unwrap().unwrap();
    assert_eq!(row.link.unwrap().target.as_str(), "https://example.com/autumn");
}

#[test]
fn an_archive_a_cut_workbook_and_one_that_would_fill_the_memory_are_refused() {
    assert!(refusal(zipped(&[("links.csv", "url\nexample.com")])).contains("unpack it"));
    assert!(
        refusal(workbook("links.xlsx")[..3_000].to_vec()).contains("cannot be read as an .xlsx")
    );
    let content = r#"<table:table table:name="a"><table:table-row table:number-rows-repeated="900000">
        <table:table-cell office:value-type="float" office:value="1" table:number-columns-repeated="100"/></table:table-row></table:table>"#;
    assert!(refusal(zipped(&[("content.xml", content)])).contains("too large"));
}

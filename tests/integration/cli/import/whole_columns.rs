//! What only a whole column, or a whole file, can settle.

use std::io::Write;

use jiff::Timestamp;
use linnet_link_files::ReadOptions;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::json;

use super::formats::{codes_and_targets, links, open, read_with, refusal};
use crate::cli::case;
use crate::support::Terminal;

#[test]
fn one_clear_date_settles_its_column_and_rows_of_empty_tick_boxes_are_blank() {
    let links = links(&case("sheets/google-sheets.csv"));
    let days: Vec<_> =
        links.iter().map(|link| link.created_at.unwrap().strftime("%F").to_string()).collect();
    assert_eq!(days, ["2026-01-15", "2026-02-03", "2026-03-04"]);
    assert_eq!((links[0].clicks, links[2].disabled), (Some(1_204), true));
}

#[test]
fn unclear_dates_refuse_the_file_unless_they_only_say_when_a_link_was_made() {
    let file = |column, last| {
        format!(
            "url,{column}\nexample.com,2040-01-01\n{}example.com,{last}\n",
            "example.com,01/02/2040\n".repeat(500)
        )
    };
    assert!(
        read_with(&file("expires", ""), ReadOptions::default())
            .unwrap_err()
            .starts_with("line 3: expires_at \"01/02/2040\" could be")
    );
    assert_eq!(
        links(&file("expires", "25/11/2040"))[1].expires_at.unwrap().to_string(),
        "2040-02-01T00:00:00Z"
    );
    assert!(
        refusal(&file("expires", "25/11/2040\nexample.com,11/25/2040"))
            .contains("could be day-first")
    );
    let undated = &links(&file("created", ""))[1];
    assert!(undated.created_at.is_none() && undated.notes[0].contains("it comes as made now"));
}

#[test]
fn dates_in_any_one_spelling_are_read_rightly_or_refused_in_any_kind_of_file() {
    let mut rng = StdRng::seed_from_u64(1);
    let forms = [
        "%d/%m/%Y",
        "%-m/%-d/%Y",
        "%d.%m.%Y",
        "%m-%d-%y",
        "%d/%m/%y",
        "%y/%m/%d",
        "%b %-d, %Y",
        "%-d %B %Y",
        "%F",
    ];
    let mut read = 0;
    for round in 0..270 {
        let days: Vec<_> = (0..rng.random_range(1..5))
            .map(|_| Timestamp::from_second(86_400 * rng.random_range(21_000..26_000)).unwrap())
            .collect();
        let cells = days.iter().map(|day| day.strftime(forms[round % forms.len()]).to_string());
        let file = match round / forms.len() % 3 {
            0 => cells.fold("URL;Expires\r\n".to_owned(), |file, day| {
                file + &format!("example.com;{day}\r\n")
            }),
            1 => cells.fold("url\texpiry\r".to_owned(), |file, day| {
                file + &format!("example.com\t{day}\r")
            }),
            _ => json!(
                cells
                    .map(|day| json!({"url": "example.com", "expiresAt": day}))
                    .collect::<Vec<_>>()
            )
            .to_string(),
        };
        match read_with(&file, ReadOptions::default()) {
            Err(cause) => assert!(cause.contains("could be day-first"), "{cause}"),
            Ok(rows) => {
                let found: Vec<_> =
                    rows.into_iter().map(|link| link.unwrap().expires_at.unwrap()).collect();
                assert_eq!(found, days, "{file}");
                read += 1;
            }
        }
    }
    assert!(read > 170, "{read}");
}

#[tokio::test]
async fn a_file_whose_rows_mostly_fail_alike_is_refused_once_with_nothing_written() {
    let terminal = Terminal::start().await;
    let file = format!("name,url\nfirst,example.com\n{}", "-x y-,\n".repeat(1_000));
    let looks = r#"it looks like a sheet with the columns "name", "url", but 1000 of 1001 rows fail alike, such as line 3: url is empty"#;
    assert_eq!(terminal.import(file, &[]).await.failed(1, looks).stderr.lines().count(), 1);
    assert!(terminal.links().await.is_empty());
}

#[test]
fn a_limit_whose_used_part_is_unknown_holds_the_link() {
    assert!(
        links(&case("sheets/limit-unknown-clicks.csv"))[0].holds[0]
            .1
            .contains("how many clicks are used up")
    );
    assert!(links("url,max_clicks\nexample.com,5\n")[0].holds.is_empty());
}

#[test]
fn a_campaign_plan_keeps_its_utm_values_titles_and_tags() {
    let links = links(&case("sheets/campaign.csv"));
    assert_eq!(
        codes_and_targets(&links),
        [
            "spring https://example.com/spring?utm_source=poster&utm_medium=print&utm_campaign=spring-27&utm_content=a2",
            "spring-mail https://example.com/spring?utm_content=top&utm_source=newsletter&utm_medium=email&utm_campaign=spring-27",
        ]
    );
    assert_eq!(
        json!([links[0].options.title, links[0].options.tags]),
        json!(["Spring poster", ["print", "spring"]])
    );
}

#[test]
fn a_third_cell_in_a_few_rows_is_a_title_unless_it_could_be_the_alias() {
    let links = links(&case("sheets/ragged.csv"));
    assert_eq!(
        (links.len(), &links[1].names[0].code, links[2].options.title.as_deref()),
        (3, &None, Some("Third!!"))
    );
    assert!(refusal(&case("sheets/ragged.csv").replace("!!", "")).contains("more than a URL"));
}

#[test]
fn noise_before_a_dump_and_gzip_around_any_file_make_no_difference() {
    let dump = case("dumps/yourls-warning-line.sql");
    for file in [
        dump.clone(),
        format!("Enter password: \nWelcome to db1, see https://example.com/help\n{dump}"),
    ] {
        assert_eq!(codes_and_targets(&links(&file)), ["rye https://example.com/rye"]);
    }
    assert_eq!(links("url,title\nhttps://example.com/,\"SQL:\nDROP TABLE links\"\n").len(), 1);
    for name in ["dumps/yourls-warning-line.sql", "sheets/campaign.csv", "json/shlink-list.json"] {
        let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        packer.write_all(case(name).as_bytes()).unwrap();
        let packed = packer.finish().unwrap();
        let unpacked: Vec<_> = open(&packed, ReadOptions::default())
            .unwrap()
            .map(|row| row.unwrap().link.unwrap())
            .collect();
        assert_eq!(unpacked, links(&case(name)));
        assert!(open(&packed[..packed.len() - 20], ReadOptions::default()).is_err());
    }
}

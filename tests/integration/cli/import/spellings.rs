//! The services' files, as people really save them.

use linnet_link_files::{OldLink, ReadOptions, RowError};

use crate::cli::case;
use crate::support::Terminal;

fn read(file: impl Into<Vec<u8>>) -> Vec<Result<OldLink, RowError>> {
    let options = ReadOptions { unrestricted: true, ..ReadOptions::default() };
    let reader = super::formats::open(file.into(), options).unwrap();
    reader.map(|row| row.unwrap().link).collect()
}

fn saved_with(rows: &[csv::StringRecord], settings: &mut csv::WriterBuilder) -> String {
    let mut writer = settings.from_writer(Vec::new());
    rows.iter().for_each(|row| writer.write_record(row).unwrap());
    String::from_utf8(writer.into_inner().unwrap()).unwrap()
}

/// The ways to save any text file.
fn resaved(text: &str) -> Vec<Vec<u8>> {
    let with_mark = format!("\u{feff}{text}");
    vec![
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        text.trim_end().into(),
        format!("\n\n{}", text.replace('\n', "\n \n")).into(),
        with_mark.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        with_mark.into(),
    ]
}

#[test]
fn how_a_table_was_saved_makes_no_difference() {
    for (name, own, count) in [
        ("bitly.csv", b',', 2),
        ("dub.csv", b',', 1),
        ("shlink.csv", b',', 2),
        ("yourls.csv", b';', 3),
    ] {
        let clean = case(name);
        let expected = read(clean.as_str());
        assert_eq!(expected.len(), count);
        let mut table = csv::ReaderBuilder::new();
        let table = table.has_headers(false).delimiter(own).from_reader(clean.as_bytes());
        let rows: Vec<_> = table.into_records().map(Result::unwrap).collect();

        for delimiter in [',', ';', '\t'] {
            let mut settings = csv::WriterBuilder::new();
            let text = saved_with(&rows, settings.delimiter(delimiter as u8));
            let (header, body) = text.split_once('\n').unwrap();
            let padding = delimiter.to_string().repeat(rows[0].len() - 1);
            let spellings = [
                saved_with(&rows, settings.quote_style(csv::QuoteStyle::Always)),
                format!("{}\n{body}", header.to_uppercase().replace(' ', "_")),
                format!("{}\n{body}", header.replace(delimiter, &format!(" {delimiter} "))),
                format!("Links\n\n{text}"),
                format!("Our links, as of 1 May{padding}\n{padding}\n{text}{padding}\n"),
                format!("sep={delimiter}\n{text}"),
                text.replace('\n', &format!("{delimiter}\n")),
            ];
            for file in spellings.into_iter().map(Vec::from).chain(resaved(&text)) {
                assert_eq!(read(file.clone()), expected, "{}", String::from_utf8_lossy(&file));
            }
        }
    }
}

#[test]
fn how_a_list_was_saved_makes_no_difference() {
    let clean = case("plain.txt");
    let quoted =
        clean.replace("https://example.com/third?a=1,2", "\"https://example.com/third?a=1,2\"");
    let expected = read(clean.as_str());
    assert_eq!(expected.iter().flatten().count(), 3);
    for file in resaved(&clean).into_iter().chain([format!("URL\n{clean}").into(), quoted.into()]) {
        assert_eq!(read(file.clone()), expected, "{}", String::from_utf8_lossy(&file));
    }
}

#[test]
fn a_stray_quote_costs_only_its_own_row() {
    let rows = read("url,title\na.example,\"5 inch\nb.example,B\nc.example,\"C, too\"\n");
    let titles: Vec<_> =
        rows.into_iter().map(|row| row.map(|link| link.options.title.unwrap())).collect();
    assert_eq!(titles, [Err(RowError::OpenQuote), Ok("B".into()), Ok("C, too".into())]);
}

#[test]
fn two_stray_quotes_do_not_swallow_the_rows_between_them() {
    let rows = read(
        "url,title\na.example/,\"Big\nb.example/,B\nc.example/,55\"\nd.example/,\"Two\nlines\"",
    );
    let titles: Vec<_> =
        rows.into_iter().map(|row| row.map(|link| link.options.title.unwrap())).collect();
    assert_eq!(
        titles,
        [Err(RowError::OpenQuote), Ok("B".into()), Ok("55\"".into()), Ok("Two lines".into())]
    );
}

#[test]
fn a_target_that_a_broken_download_cut_short_is_not_taken() {
    let file = case("shlink.csv");
    let rows = read(file.split_once("mple.com/b").unwrap().0);
    assert_eq!((rows[0].is_ok(), &rows[1]), (true, &Err(RowError::CutOff)));
}

#[tokio::test]
async fn a_header_that_says_utc_outranks_the_flag() {
    let terminal = Terminal::start().await;
    let file = "url,code,Created (UTC)\nexample.com,a,2024-01-01 12:00";
    terminal.import(file, &["--tz", "America/New_York"]).await.succeeded();
    assert_eq!(terminal.json(&["info", "a"]).await["created_at"], "2024-01-01T12:00:00Z");
}

#[tokio::test]
async fn what_would_lose_or_invent_an_address_is_refused() {
    let terminal = Terminal::start().await;
    for (file, cause) in [
        ("keyword,url,shorturl\na,example.com,s.example/go/b", "s.example/go/b"),
        ("example.com/a,a\nurl,alias\nexample.com/b,b", "line 1 looks like a link"),
        (
            "Link,Custom Link,Long URL\nbit.ly/a,No custom link,example.com",
            "not a list of short links",
        ),
        ("https://bit.ly/a,https://example.com/a", "both hold addresses"),
    ] {
        terminal.import(file, &[]).await.failed(1, cause);
    }
    assert_eq!(terminal.links().await.len(), 0);
}

#[tokio::test]
async fn columns_without_a_header_are_mapped_by_number() {
    let terminal = Terminal::start().await;
    let flags = ["--map", "code=1", "--map", "url=2"];
    terminal
        .import("a,example.com/a,Title,5", &flags)
        .await
        .succeeded()
        .remarked("Unused columns: 3, 4");
    assert_eq!(terminal.visit("/a").await, "https://example.com/a");
}

#[tokio::test]
async fn what_is_ambiguous_names_the_flag_that_settles_it() {
    let terminal = Terminal::start().await;
    let dated = "url,code,created\nexample.com,dated,01/02/2024 10:00";
    let unclear = dated.replace("created", "starts_at");
    terminal.import(unclear, &[]).await.failed(1, "line 2: starts_at").remarked("--dates");
    let legacy = b"url,code,title\nexample.com,legacy,\xdcber uns";
    terminal
        .import(legacy, &[])
        .await
        .failed(1, "line 2: rejected: its bytes")
        .remarked("--encoding");
    let odd = "Goes to,Handle\nexample.com/odd,odd";
    terminal
        .import("Goes to,Handle,Notes\nexample.com/odd,odd,x", &[])
        .await
        .failed(1, "--map url=");
    let pair = "https://example.com/?a=1,two";
    terminal.import(pair, &[]).await.failed(1, "--whole-lines");
    let mangled = "Short URL,Path,Original URL\ns.example/007,7,example.com";
    terminal.import(mangled, &[]).await.failed(1, "a spreadsheet may have changed the code");
    assert_eq!(terminal.links().await.len(), 0);

    terminal.import(dated, &["--dates", "day-first", "--tz", "Europe/Berlin"]).await.succeeded();
    assert_eq!(terminal.json(&["info", "dated"]).await["created_at"], "2024-02-01T09:00:00Z");
    terminal.import(legacy, &["--encoding", "windows-1252"]).await.succeeded();
    assert_eq!(terminal.json(&["info", "legacy"]).await["title"], "Über uns");
    terminal.import(odd, &["--map", "url=Goes to", "--map", "code=handle"]).await.succeeded();
    assert_eq!(terminal.visit("/odd").await, "https://example.com/odd");
    terminal.import(pair, &["--whole-lines"]).await.succeeded().printed(pair);
    terminal.import(mangled, &["--map", "code="]).await.succeeded().printed("/007 ");
}

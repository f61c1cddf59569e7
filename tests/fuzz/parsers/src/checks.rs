//! What must hold of each parser, whatever its input. The integration tests replay `inputs/` through these.

use std::io::Cursor;

use linnet_domain::{Domain, Host, LinkKey, LogLine, Lookup, Slot, Target};
use linnet_link_files::{HostList, ReadOptions, Reader, Spool};

type Check = fn(&[u8]);

pub const ALL: [(&str, Check); 3] =
    [("click-line", click_line), ("target", target), ("import", import)];

/// A line that is read is written as one line, which then reads and writes the same.
fn click_line(input: &[u8]) {
    for line in String::from_utf8_lossy(input).lines().filter_map(|text| LogLine::parse(text).ok())
    {
        let lookup = Lookup::from_path(line.path);
        assert!(lookup.is_none_or(|each| each.candidates(Domain::Default).count() <= 3 * 8));
        let written = line.to_string();
        let [text] = written.lines().collect::<Vec<_>>()[..] else { panic!("{written:?}") };
        let again = LogLine::parse(text).expect("a written line can be read");
        assert_eq!(
            (again.at, again.address, again.is_click()),
            (line.at, line.address, line.is_click())
        );
    }
}

/// An accepted target is fit for a `Location` header, and means the same when it is given again.
fn target(input: &[u8]) {
    let Ok(target) = String::from_utf8_lossy(input).parse::<Target>() else { return };
    let text = target.as_str();
    assert!(text.starts_with("http://") || text.starts_with("https://"), "{text}");
    assert!(text.len() <= 8_000 && text.bytes().all(|byte| byte.is_ascii_graphic()), "{text:?}");
    assert!(target.host().is_some(), "{text}");
    assert_eq!(text.parse(), Ok(target.clone()));
}

/// Rows come in the file's order, each with a name that a visitor can ask for.
fn import(input: &[u8]) {
    drop(HostList::read(Cursor::new(input.to_vec())));
    let Ok(rows) =
        Spool::of(input, 1 << 24).and_then(|file| Reader::open(&file, ReadOptions::default()))
    else {
        return;
    };
    let mut last_number = 0;
    for row in rows.map_while(Result::ok) {
        assert!(row.position.number() > last_number && row.position.line <= input.len() as u64);
        last_number = row.position.number();
        let Ok(link) = row.link else { continue };
        assert!(!link.names.is_empty() && (!link.target.is_web() || link.target.host().is_some()));
        for code in link.names.iter().filter_map(|name| name.code.as_ref()) {
            let domain = Domain::Branded(Host::from_stored("go.example"));
            let lookup = Lookup::from_path(&format!("/{code}")).expect("a code is a path");
            let first = lookup
                .candidates(domain.clone())
                .next()
                .map(|first| (first.slot, first.is_inexact_match));
            assert_eq!(first, Some((Slot::Code(LinkKey { domain, code: code.clone() }), false)));
        }
    }
}

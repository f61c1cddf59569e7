//! Lists of hosts, as blocklists and spreadsheets have them.

use std::collections::BTreeSet;
use std::io::Read;
use std::net::IpAddr;
use std::sync::LazyLock;

use linnet_domain::Host;
use regex::Regex;
use url::Url;

use crate::layout::field::plain;
use crate::text::cells::{self, DELIMITERS, is_blank, is_gap, split};
use crate::text::decoded::Decoded;
use crate::text::lines::{Line, Lines};
use crate::text::preview::{LINES_EXAMINED, preview};
use crate::{FileError, RowError, Spool};

/// Every hosts file has these, and none of them means to deny anything.
const OWN_NAMES: [&str; 5] =
    ["localhost", "localhost.localdomain", "local", "broadcasthost", "0.0.0.0"];
const HEADINGS: [&str; 5] = ["host", "hosts", "hostname", "domain", "domains"];
/// These count only where none of those does.
const URL_HEADINGS: [&str; 2] = ["url", "urls"];
const MAX_BYTES: u64 = 1 << 30;

static PAGE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"://[^/\s]+/[^\s,;]").expect("the pattern is valid"));

#[derive(Debug, Default)]
pub struct HostList {
    pub hosts: BTreeSet<Host>,
    /// By line number.
    pub rejected: Vec<(u64, RowError)>,
    /// Rows of a Mastodon list that only limit a host, and so do not deny it.
    pub not_suspended: u64,
    /// Rules of an ad blocker that are about less than a whole host.
    pub narrow_rules: u64,
    /// Addresses of single pages, for each of which the whole host is denied.
    pub pages: u64,
}

/// Where a table has its hosts.
struct Column {
    delimiter: char,
    place: usize,
    among: usize,
    severity: Option<usize>,
}

impl HostList {
    pub fn read(source: impl Read) -> Result<Self, FileError> {
        let source = Spool::of(source, MAX_BYTES)?;
        let mut list = Self::default();
        let mut column = None::<Column>;
        let mut lines = Lines::new(preview(Decoded::new(source, None))?.1);
        let mut has_open_quote = false;
        let is_adblock =
            |line: &Line| line.text.starts_with("||") || line.text.starts_with("[Adblock");
        if lines.peek(LINES_EXAMINED)?.iter().any(|line| is_adblock(line) && !is_blank(&line.text))
        {
            return Self::of_adblock(lines);
        }
        while let Some(line) = lines.next().transpose()? {
            let named = Column::named_in(&line.text);
            if let Some(named) = named.filter(|named| list.hosts.is_empty() || named.among > 1) {
                // What stood above the first header was a title.
                list.rejected.retain(|_| column.is_some() || !list.hosts.is_empty());
                column = Some(named).filter(|column| column.among > 1);
                continue;
            }
            if is_blank(&line.text) || line.text.trim_start().starts_with('#') {
                continue;
            }
            let number = line.number;
            let text = line.text.clone();
            let opened = DELIMITERS.into_iter().find(|&each| split(&text, each).is_none());
            let delimiter = column.as_ref().map(|column| column.delimiter).or(opened);
            // Hosts are ASCII or are refused, so odd bytes in a comment do no harm.
            let line = Line { flaw: line.flaw.filter(|flaw| *flaw == RowError::TooLong), ..line };
            let hosts = match (
                cells::read(line, &mut lines, delimiter.unwrap_or('\n'), |_| false)?,
                &column,
            ) {
                (Err(cause), _) => Err(cause),
                // It may be the rest of that cell.
                (Ok(row), Some(column)) if has_open_quote && row.len() < column.among => {
                    Err(RowError::OpenQuote)
                }
                (Ok(row), Some(column)) if !column.denies(&row) => {
                    list.not_suspended += 1;
                    continue;
                }
                (Ok(row), Some(column)) => column.hosts(&row),
                (Ok(_), None) => hosts_on(&text),
            };
            has_open_quote |= hosts == Err(RowError::OpenQuote);
            match hosts {
                Ok(hosts) => {
                    list.pages += u64::from(!hosts.is_empty() && PAGE.is_match(&text));
                    list.hosts.extend(hosts);
                }
                Err(cause) => list.rejected.push((number, cause)),
            }
        }
        Ok(list)
    }

    /// Only a rule that blocks all of a host, for everyone, denies it.
    fn of_adblock(lines: Lines) -> Result<Self, FileError> {
        static WHOLE_HOST: LazyLock<Regex> = LazyLock::new(|| {
            let pattern = r"^\|\|([\w.-]+\.\w+)(?:\^\|?|/)?(?:\$(?:,?(?:all|doc|document|important|popup|third-party|3p))+)?$";
            Regex::new(pattern).expect("the pattern is valid")
        });
        let mut list = Self::default();
        for line in lines {
            let Line { number, text, .. } = line?;
            let rule = text.trim();
            match WHOLE_HOST.captures(rule).map(|parts| parse_host(&parts[1])) {
                Some(Ok(host)) => _ = list.hosts.insert(host),
                Some(Err(cause)) => list.rejected.push((number, cause)),
                None if rule.is_empty()
                    || rule.starts_with(['!', '['])
                    || rule.starts_with("# ") => {}
                None => list.narrow_rules += 1,
            }
        }
        Ok(list)
    }

    /// What a person should know about the rows that were not taken as they stand.
    pub fn remark(&self) -> Option<String> {
        let remarks = [
            ("Only rows with the severity suspend are denied; passed over", self.not_suspended),
            ("Only rules that block a whole host are denied; passed over", self.narrow_rules),
            ("A page's address denies its whole host; such addresses", self.pages),
        ];
        let remarks: Vec<_> = remarks
            .iter()
            .filter(|(_, count)| *count > 0)
            .map(|(text, count)| format!("{text}: {count}"))
            .collect();
        (!remarks.is_empty()).then(|| remarks.join(". "))
    }
}

impl Column {
    fn named_in(header: &str) -> Option<Self> {
        let readings = DELIMITERS.into_iter().filter_map(|delimiter| {
            let names = split(header, delimiter).filter(|_| !header.contains('.'))?;
            let headings: &[_] = if names.iter().any(|name| is_heading(name, &HEADINGS)) {
                &HEADINGS
            } else {
                &URL_HEADINGS
            };
            let places = (0..names.len()).filter(|&place| is_heading(&names[place], headings));
            let [place] = places.into_iter().collect::<Vec<_>>()[..] else { return None };
            let severity = names.iter().position(|name| plain(name) == "severity");
            // Mastodon puts a # before each name. Any other such line is a comment.
            let is_comment = header.trim_start().starts_with('#') && severity.is_none();
            (!is_comment).then_some(Self { delimiter, place, among: names.len(), severity })
        });
        readings.max_by_key(|column| column.among)
    }

    /// Other lists have a severity too, such as "high", and deny every row.
    fn denies(&self, row: &[String]) -> bool {
        let severity = self.severity.and_then(|place| row.get(place)).map(|cell| plain(cell));
        !matches!(severity.as_deref(), Some("silence" | "limit" | "noop" | "none"))
    }

    fn hosts(&self, row: &[String]) -> Result<Vec<Host>, RowError> {
        let ends_early =
            || RowError::value("row", &row.join(" "), "ends before the column of hosts");
        hosts_on(row.get(self.place).ok_or_else(ends_early)?)
    }
}

fn is_heading(word: &str, headings: &[&str]) -> bool {
    !word.contains('.') && headings.contains(&plain(word).as_str())
}

/// All of a line's hosts or none: a line with other words may name a host that is innocent.
fn hosts_on(line: &str) -> Result<Vec<Host>, RowError> {
    // A URL may have any of the characters that stand between hosts.
    if let Some(url) = Url::parse(line.trim().trim_matches('"'))
        .ok()
        .filter(|url| url.has_host() && !line.trim().contains(' '))
    {
        return Ok(vec![parse_host(url.host_str().unwrap_or_default())?]);
    }
    let content = line.split('#').next().unwrap_or_default();
    let mut words: Vec<_> = content.split(is_gap).filter(|word| !word.is_empty()).collect();
    match words[..] {
        // Files that were joined repeat it.
        [word] if is_heading(word, &HEADINGS) => words.clear(),
        [address, _, ..] if address.split('%').next().is_some_and(is_sink) => {
            words.remove(0);
            words.retain(|name| !OWN_NAMES.contains(name) && !name.starts_with("ip6-"));
        }
        _ => {}
    }
    words.into_iter().map(parse_host).collect()
}

/// An address that a hosts file points names at, and that is not itself on the list.
fn is_sink(word: &str) -> bool {
    word.parse().is_ok_and(|address: IpAddr| match address {
        IpAddr::V4(address) => {
            address.is_unspecified() || address.is_loopback() || address.is_broadcast()
        }
        IpAddr::V6(address) => {
            address.is_unspecified() || address.is_loopback() || address.segments()[0] >= 0xfe00
        }
    })
}

fn parse_host(word: &str) -> Result<Host, RowError> {
    let url = Url::parse(word).ok();
    let word = url.as_ref().and_then(Url::host_str).unwrap_or(word);
    // A URL parser reads a bare number as an address, but in a file it is a count or a year.
    let host = Host::parse_listed(word).ok().filter(|_| word.contains(['.', ':']));
    host.ok_or_else(|| RowError::value("host", word, "is not a host name such as bad.example"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &'static str) -> (Vec<String>, Vec<u64>) {
        let list = HostList::read(text.as_bytes()).unwrap();
        let lines = list.rejected.iter().map(|(line, _)| *line).collect();
        (list.hosts.iter().map(Host::to_string).collect(), lines)
    }

    #[test]
    fn a_list_is_read_in_each_usual_form() {
        for text in [
            "a.example\nb.example",
            "[Adblock Plus 2.0]\n! ads.example\n||a.example^\n||b.example^$all\n@@||c.example^\nd.example##.ad\n||e.example/ads\n||f.example^$domain=g.example\nbanner.gif",
            "https://a.example/x,y.example#z\nhttp://user@B.example:8080",
            "id,url,tags\n1,\"https://a.example/x?a,b\",c.example\n2,http://b.example/,",
            "\u{feff}Domain\r\n\"A.example\"\r\n\r\n*.b.example.,\r\n",
            "Seen in May\n\nSource;Host name;Note\nlists.example;a.example;#1\n# x;lists.example\n;b.example",
            "# Ads\n127.0.0.1 localhost\nfe80::1%lo0 localhost\nff02::1 ip6-allnodes\n0.0.0.0 0.0.0.0\n0.0.0.0\ta.example b.example # two",
        ] {
            assert_eq!(
                read(text),
                (vec!["a.example".into(), "b.example".into()], vec![]),
                "{text}"
            );
        }
    }

    #[test]
    fn a_line_with_anything_else_denies_nothing() {
        let text = "Taken from lists.example\nsee https://docs.example/bad-page\nb.example,2030\na.example";
        assert_eq!(read(text), (vec!["a.example".into()], vec![1, 2, 3]));
        assert_eq!(read("Source,Host\n\nlists.example"), (vec![], vec![3]));
    }
}

//! The lists of redirects that nginx, Apache, Netlify and Cloudflare keep as text. Each becomes a record under the
//! names that Cloudflare and Vercel use in JSON, and is judged like theirs.

use std::io;
use std::sync::{Arc, LazyLock};

use regex::{Captures, Regex};

use crate::layout::columns::Columns;
use crate::record::Found;
use crate::text::lines::{Line, Lines};
use crate::{ReadOptions, Record, RowError};

pub const KIND: &str = "a list of redirects";
const HEADER: [&str; 6] =
    ["source_url", "target_url", "status_code", "preserve_query_string", "subpath_matching", "has"];

/// What becomes of a visit's query, unless the line says.
#[derive(Clone, Copy, PartialEq)]
enum Query {
    Kept,
    Dropped,
    /// It is kept if the target has none.
    Replaced,
}

struct Shape {
    pattern: Regex,
    status: &'static str,
    query: Query,
}

/// The first that fits counts. A statement's words have one space between them, and no quotes.
#[rustfmt::skip]
static SHAPES: LazyLock<[Shape; 8]> = LazyLock::new(|| [
    // nginx
    (r"rewrite (?<regex>\S+) (?<to>\S+?)(?: (?<status>\w+))? ?;", "302", Query::Kept),
    (r"return (?<status>\d+) (?<to>\S+?) ?;", "302", Query::Dropped),
    (r"(?<from>~\S+|[\w.-]*/\S*) (?<to>\S+?) ?;", "302", Query::Dropped),
    // Apache
    (r"(?i)RedirectMatch(?: (?<status>\w+))? (?<regex>\S+) (?<to>\S+)", "302", Query::Replaced),
    (r"(?i)(?<subpaths>Redirect) ?(?<status>\w+)? (?<from>/\S*) (?<to>\S+)", "302", Query::Replaced),
    (r"(?i)RewriteRule (?<regex>\S+) (?<to>\S+)(?: \[(?<flags>.*)\])?", "302", Query::Replaced),
    // Cloudflare's bulk redirects
    (r"(?i)(?<from>[^\s,]+[./][^\s,]*),(?<to>\w+://\S+),(?<status>30\d)(?:,(?<query>true|false|)(?:,\w*(?:,(?<subpaths>true)?\w*(?:,(?<suffix>\w*))?)?)?)?", "301", Query::Dropped),
    // Netlify and Cloudflare Pages
    (r"(?<from>\S*/\S*) (?<to>\S+)(?: (?<status>[2-5]\d\d)!?)?(?: (?<conditions>.*))?", "301", Query::Kept),
].map(|(pattern, status, query)| Shape { pattern: regex(&format!("^(?:{pattern})$")), status, query }));

/// A statement that fits no shape is some other setting, unless it begins so.
static MEANT_AS_REDIRECT: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"(?i)^(?:rewrite(?:rule)? |return 3|redirect\w* |[^\s<]*/|\w+ \w+://\S+[^;]$)")
});

/// What the statements so far say about the next.
#[derive(Default)]
struct Context {
    host: String,
    /// The first statement of each block that is open.
    blocks: Vec<String>,
    /// Apache's, for its next rule.
    condition: Option<String>,
}

pub fn begins_with(lines: &[&str]) -> bool {
    static OF_A_SERVER: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"^(?:rewrite \S+ \S+.*;|(?:location|map|server) .*\{|(?i:Redirect(?:Match|Permanent|Temp)?(?: \w+)? [/^]\S* \S+|Rewrite(?:Rule \S+ \S+.*|Engine on)))$",
        )
    });
    // Two whole addresses alone could be in either order.
    static OF_A_LIST: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"(?i)^(?:[/~]\S*[^\s,;|]? (?:/|\S*://|\S+=:)|\S+://\S+ (?:/|\S*://)\S* [2-5]\d\d|[^\s,]+[./][^\s,]*,\w+://\S+,30\d(?:,(?:true|false|))*$)",
        )
    });
    let mut all = lines.iter().flat_map(|line| statements(line));
    let is_pair = |text: &String| {
        text.split(' ')
            .next()
            .is_some_and(|word| word.contains('/') && !word.ends_with([',', ';', '|']))
    };
    all.clone().take_while(is_pair).any(|text| OF_A_LIST.is_match(&text))
        || all.any(|text| OF_A_SERVER.is_match(&text))
}

pub fn rows(
    lines: Lines,
    options: &ReadOptions,
) -> impl Iterator<Item = io::Result<Found>> + use<> {
    let columns = Arc::new(Columns::by_name(HEADER.map(str::to_owned).into(), options));
    let mut context = Context::default();
    lines.flat_map(move |line| {
        let Line { number, text, flaw, .. } = match line {
            Ok(line) => line,
            Err(error) => return vec![Err(error)],
        };
        let found = statements(&text).into_iter().filter_map(|statement| {
            Some(Ok(match flaw.clone().map_or(context.read(&statement)?, Err) {
                Ok(cells) => Found::on_line(
                    number,
                    Record { columns: columns.clone(), cells: cells.map(Some).into() },
                ),
                Err(flaw) => Found::unread(number, text.clone(), flaw),
            }))
        });
        found.collect()
    })
}

impl Context {
    /// One cell for each name of [`HEADER`]. `None` if the statement is no redirect.
    fn read(&mut self, statement: &str) -> Option<Result<[String; 6], RowError>> {
        let (keyword, rest) = statement.split_once(' ').unwrap_or((statement, ""));
        match keyword.to_lowercase().as_str() {
            "server_name" | "servername" => self.host = host_in(rest),
            "rewritecond" => self.condition = Some(statement.to_owned()),
            "server" | "<virtualhost" => *self = Self::default(),
            "}" | "</if>" => _ = self.blocks.pop(),
            _ if keyword == "<If" || statement.ends_with('{') => {
                self.blocks.push(statement.to_owned())
            }
            _ => {
                let fit = SHAPES
                    .iter()
                    .find_map(|shape| Some((shape, shape.pattern.captures(statement)?)));
                let unknown = || Err(RowError::left_out("it is no redirect in a known form"));
                return match fit {
                    Some((shape, parts)) => Some(self.cells(shape, &parts)),
                    None => MEANT_AS_REDIRECT.is_match(statement).then(unknown),
                };
            }
        }
        None
    }

    fn cells(&mut self, shape: &Shape, parts: &Captures<'_>) -> Result<[String; 6], RowError> {
        static VARIABLE: LazyLock<Regex> = LazyLock::new(|| regex(r"\$[a-z_]"));
        let part = |name| parts.name(name).map(|part| part.as_str());
        let flags: Vec<_> = part("flags")
            .unwrap_or_default()
            .split(',')
            .map(|flag| flag.trim().to_lowercase())
            .collect();
        let has_flag = |names: [&str; 2]| flags.iter().any(|flag| names.contains(&flag.as_str()));
        let block = |keywords: &[&str]| {
            self.blocks.iter().rfind(|block| keywords.iter().any(|word| block.starts_with(word)))
        };
        let condition = block(&["if ", "if(", "<If "]).cloned().or(self.condition.take());

        let mut to = part("to").unwrap_or_default();
        let mut keeps_query =
            shape.query == Query::Kept || (shape.query == Query::Replaced && !to.contains('?'));
        if let Some(bare) = ["$is_args$args", "?$args", "?$query_string"]
            .iter()
            .find_map(|end| to.strip_suffix(end))
        {
            (to, keeps_query) = (bare, true);
        } else if let Some(bare) = to.strip_suffix('?') {
            (to, keeps_query) = (bare, false);
        }
        keeps_query =
            (keeps_query || has_flag(["qsa", "qsappend"])) && !has_flag(["qsd", "qsdiscard"]);
        if parts[0].ends_with(';') && VARIABLE.is_match(to) {
            return Err(RowError::not_literal(to, "pattern"));
        }

        let location = block(&["location "])
            .map(|block| block["location ".len()..].trim_end_matches(['{', ' ']));
        let from = part("from")
            .or(location)
            .unwrap_or("/*")
            .trim_start_matches(['=', ' '])
            .trim_start_matches("^~ ");
        let written_regex =
            from.strip_prefix('~').map(|regex| regex.trim_start_matches(['*', ' ']));
        let from = match part("regex").or(written_regex).map(|regex| (regex, path_of(regex))) {
            // nginx asks these only after the exact ones, so they take no other line's visitors.
            Some((_, None)) if part("regex").is_none() => {
                return Err(RowError::not_literal(from, "pattern"));
            }
            Some((regex, None)) => format!("~{regex}"),
            Some((_, Some(path))) => path,
            None => from.to_owned(),
        };
        let to = if from.ends_with("/*") { to.replace("$1", ":splat") } else { to.to_owned() };

        let flagged = flags
            .iter()
            .find_map(|flag| flag.strip_prefix("r=").or(flag.strip_prefix("redirect=")));
        let status =
            match part("status").or(flagged).unwrap_or(shape.status).to_lowercase().as_str() {
                _ if has_flag(["p", "proxy"]) => "200".to_owned(),
                "permanent" => "301".to_owned(),
                "temp" | "seeother" | "redirect" | "last" | "break" => "302".to_owned(),
                other => other.to_owned(),
            };
        let keeps_query =
            part("query").map_or(keeps_query, |flag| flag.eq_ignore_ascii_case("true"));
        let keeps_path = part("subpaths").is_some()
            && !part("suffix").is_some_and(|flag| flag.eq_ignore_ascii_case("false"));
        let from = if from.starts_with('/') { format!("{}{from}", self.host) } else { from };
        let condition = condition.or(part("conditions").map(str::to_owned)).unwrap_or_default();
        Ok([from, to, status, keeps_query.to_string(), keeps_path.to_string(), condition])
    }
}

/// The one path that a regular expression stands for, or `/folder/*` if it takes the rest of a folder's paths.
fn path_of(expression: &str) -> Option<String> {
    static PLAIN: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"^\^(?:/\??)?(?<path>(?:[^\\^$*+?()\[\]{}|]|\\\W)*?)(?:(?:/\?)?\$|(?<rest>/\??\(\.\*\)\$?))$",
        )
    });
    let parts = PLAIN.captures(expression)?;
    Some(format!("/{}{}", parts["path"].replace('\\', ""), parts.name("rest").map_or("", |_| "/*")))
}

/// nginx's `_` and names with wildcards stand for no one host.
fn host_in(names: &str) -> String {
    let first = names.split([' ', ';']).next().unwrap_or_default();
    if first.contains('.') && !first.contains(['*', '~']) {
        first.trim_start_matches('.').to_owned()
    } else {
        String::new()
    }
}

/// nginx can have several on a line.
fn statements(line: &str) -> Vec<String> {
    let words: Vec<_> = line.split_whitespace().take_while(|word| !word.starts_with('#')).collect();
    let statements = words.split_inclusive(|word| word.ends_with([';', '{']) || *word == "}");
    statements
        .map(|words| words.join(" ").replace('"', "").replace(" '", " ").replace("';", ";"))
        .collect()
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

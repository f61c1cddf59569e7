//! Messages about a file advise the command's flags. On a page, they must advise the form's controls.

use std::sync::LazyLock;

use regex::Regex;

/// In order. `Q` stands for a quoted name.
#[rustfmt::skip]
const ADVICE: [(&str, &str); 21] = [
    ("say so with --map code=Q, or give every link a new code with --map code=", "check what is picked for it below, or pick Leave out to give every link a new short name"),
    (r"name it with --map url=COLUMN, and the codes' with --map code=COLUMN", "check what is picked for each column below, and check the file again"),
    ("add a header, or number the columns, as with --map url=1 --map code=2", "pick what each column holds below"),
    ("say which is which with --map url=COLUMN and --map short_url=COLUMN", "check below which is the destination and which the short link"),
    ("settle it with --whole-lines, or with --map url=1 --map code=2", "tick \"Each line is one address\", or pick the columns below"),
    ("use --whole-lines", "tick \"Each line is one address\""),
    ("take the short link with --map code=", "pick Leave out for the column of short names"),
    (r"(?:add|leave the column out with) --(?:ignore Q|map \w+=)", "pick Leave out for that column"),
    (", which --(?:map|table) names", ""),
    ("name one with --table", "name one under \"Table or sheet\""),
    ("settle it with --dates day-first or --dates month-first", "choose a \"Date order\""),
    ("encoding with --encoding", "encoding under \"Encoding\""),
    (r"with --domain-id (\S+)", "under \"Domain ids\", as $1"),
    ("add --tz", "give a \"Time zone\""),
    ("add --unrestricted", "tick \"No link has a password, an expiry or a limit\""),
    ("Add --forward-query, or import with --from shlink", "Tick \"Pass each visit's query on\", or import a dump of its database"),
    (r"Import with --from dub\. |with --from shlink, or |, or use --from(?: shlink)?|, or with --complete-insert", ""),
    ("import with --from shlink --update", "import a dump of its database as an update"),
    ("give it a password with `linnet edit --password`, then --enable", "edit it to give it a password, and then enable it"),
    ("--lift-restrictions allows", "\"Let an update open links\" allows"),
    ("--update changes", "\"Update links that are here already\" changes"),
];

pub fn for_page(message: &str) -> String {
    static PATTERNS: LazyLock<[Regex; ADVICE.len()]> = LazyLock::new(|| {
        ADVICE.map(|(pattern, _)| {
            Regex::new(&pattern.replace('Q', r#""(?:[^"\\]|\\.)*""#)).expect("the pattern is valid")
        })
    });
    let pairs = PATTERNS.iter().zip(ADVICE).filter(|_| message.contains("--"));
    pairs.fold(message.to_owned(), |message, (pattern, (_, advice))| {
        pattern.replace_all(&message, advice).into_owned()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_message_of_the_readers_or_the_importer_keeps_a_flag() {
        let [literal, flag, gap] =
            [r#""((?:[^"\\]|\\(?s:.))*)""#, r"(?:^|\s)--[a-z]|`linnet ", r"\\\n\s*"]
                .map(|pattern| Regex::new(pattern).unwrap());
        let mut folders =
            vec!["../link-files/src".into(), std::path::PathBuf::from("../importer/src")];
        let mut with_flags = 0;
        while let Some(path) = folders.pop() {
            if path.is_dir() {
                folders.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
                continue;
            }
            let source = std::fs::read_to_string(&path).unwrap().replace("'\"'", "");
            let code: Vec<_> =
                source.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
            for text in
                literal.captures_iter(&code.join("\n")).filter(|text| flag.is_match(&text[1]))
            {
                let message = gap
                    .replace_all(&text[1], "")
                    .replace("{0:?}", "\"a\"")
                    .replace("{name:?}", "\"a\"");
                assert!(!flag.is_match(&for_page(&message)), "{}", for_page(&message));
                with_flags += 1;
            }
        }
        assert!(with_flags > 25, "{with_flags}");
    }
}

//! What a check found: link by link, and in sum.

use std::io::{self, Write};

use anyhow::{Result, ensure};
use linnet_domain::Host;
use linnet_importer::HostCounts;
use linnet_link_files::Position;
use serde::Serialize;
use serde_json::json;

use crate::migrate::places;
use crate::output::{self, JsonList, PipeTolerantStdout, counted, escape};

/// What one of a row's addresses, or a row that could not be read, came to.
pub enum Finding {
    Same { old_host: Option<Host>, asked: Option<Host> },
    Different(Difference),
    NoCode,
}

#[derive(Serialize)]
pub struct Difference {
    #[serde(flatten)]
    pub position: Position,
    pub link: Option<String>,
    pub detail: String,
}

pub struct Totals {
    same: u64,
    different: u64,
    without_code: u64,
    /// `None` without a key, since it is then not known which hosts are the caller's.
    hosts: Option<HostCounts>,
}

impl Totals {
    pub fn new(has_key: bool) -> Self {
        Self { same: 0, different: 0, without_code: 0, hosts: has_key.then(HostCounts::default) }
    }

    pub fn checked(&self) -> u64 {
        self.same + self.different
    }

    pub fn count(&mut self, finding: Finding) -> Option<Difference> {
        match finding {
            Finding::Same { old_host, asked } => {
                self.same += 1;
                if let Some((hosts, asked)) = self.hosts.as_mut().zip(asked) {
                    hosts.count(old_host.as_ref(), &asked);
                }
            }
            Finding::NoCode => self.without_code += 1,
            Finding::Different(difference) => {
                self.different += 1;
                return Some(difference);
            }
        }
        None
    }

    pub fn finish(self, list: Option<JsonList<PipeTolerantStdout>>) -> Result<()> {
        let Self { same, different, without_code, hosts } = self;
        let hosts = hosts.unwrap_or_else(|| {
            output::remark("Without a key, only what a visitor gets today was compared, and it is not known which of the file's hosts are yours.");
            HostCounts::default()
        });
        if let Some(list) = list {
            list.finish(&json!({"same": same, "different": different, "without_code": without_code, "hosts": hosts}))?;
        } else {
            output::remark(format_args!("{same} the same, {different} different"));
            if without_code > 0 {
                let rows = counted(without_code, "row");
                output::remark(format_args!("Skipped {rows} with no code"));
            }
            places::remark_on(&hosts);
        }
        ensure!(different == 0, "{} would not work as before", counted(different, "link"));
        ensure!(
            same > 0,
            "the file has no short links to check; name their column with --map code=COLUMN"
        );
        Ok(())
    }
}

impl Difference {
    pub fn describe(&self) -> io::Result<()> {
        let Self { position, link, detail } = self;
        let link = link.as_deref().unwrap_or("the row");
        writeln!(PipeTolerantStdout, "{}", escape(format_args!("{position}: {link} {detail}")))
    }
}

//! Tells what an import did: link by link, then in sum.

use std::collections::BTreeSet;
use std::io::{self, Write};

use anyhow::{Result, ensure};
use indicatif::ProgressBar;
use linnet_link_files::Reader;
use serde_json::json;
use strum::VariantArray;

use super::outcome::{Answered, Outcome, Verdict, host_of};
use crate::migrate::host_counts::HostCounts;
use crate::output::{self, JsonList, PipeTolerantStdout, counted, harmless};

/// Enough to find the trouble again after it has scrolled away.
const FAILED_LINES_NAMED: usize = 20;

pub struct Report {
    json: Option<JsonList<PipeTolerantStdout>>,
    dry_run: bool,
    progress: ProgressBar,
    counts: [u64; Verdict::VARIANTS.len()],
    failed_lines: BTreeSet<u64>,
    hosts: HostCounts,
}

impl Report {
    pub fn begin(json: bool, dry_run: bool, progress: ProgressBar) -> io::Result<Self> {
        let json = json.then(|| JsonList::begin(PipeTolerantStdout, "rows")).transpose()?;
        let (counts, failed_lines, hosts) = Default::default();
        Ok(Self { json, dry_run, progress, counts, failed_lines, hosts })
    }

    pub fn add(&mut self, batch: Vec<Answered>) -> io::Result<()> {
        let progress = self.progress.clone();
        progress.suspend(|| batch.into_iter().try_for_each(|answered| self.add_one(answered)))?;
        progress.set_message(counted(self.counts.iter().sum(), "link"));
        Ok(())
    }

    /// Fails if any row did not go in.
    pub fn finish(self, reader: &Reader, is_complete: bool) -> Result<()> {
        self.progress.finish_and_clear();
        let failed = counted(self.failed_lines.len() as u64, "row");
        let mut lines: Vec<_> =
            self.failed_lines.iter().take(FAILED_LINES_NAMED).map(u64::to_string).collect();
        lines.extend((self.failed_lines.len() > FAILED_LINES_NAMED).then(|| "…".to_owned()));
        let tense = if self.dry_run { "would" } else { "did" };

        match self.json {
            Some(list) => {
                let mut summary = json!({
                    "dry_run": self.dry_run,
                    "complete": is_complete,
                    "hosts": self.hosts.to_json(),
                    "unused_columns": reader.unused_columns(),
                    "lines_above_header": reader.lines_above_header(),
                });
                for &verdict in Verdict::VARIANTS {
                    summary[verdict.to_string()] = self.counts[verdict as usize].into();
                }
                list.finish(&summary)?;
            }
            None => self.sum_up(reader),
        }
        let lines = lines.join(", ");
        ensure!(self.failed_lines.is_empty(), "{failed} {tense} not go in: see line {lines}");
        ensure!(self.counts.iter().any(|&count| count > 0), "the file has no links");
        Ok(())
    }

    fn add_one(&mut self, answered: Answered) -> io::Result<()> {
        let outcome = answered.judge(&self.failed_lines, self.dry_run);
        self.counts[outcome.verdict as usize] += 1;
        if !outcome.verdict.went_in() {
            self.failed_lines.insert(outcome.line);
        }
        let new_host = outcome.short_url.as_deref().and_then(host_of);
        if let Some(new_host) = new_host.filter(|_| outcome.had_code) {
            self.hosts.count(outcome.old_host.clone(), new_host);
        }
        match &mut self.json {
            Some(list) => list.push(&outcome),
            None => describe(&outcome),
        }
    }

    fn sum_up(&self, reader: &Reader) {
        let counts = self.counts.iter().zip(Verdict::VARIANTS);
        let counts: Vec<_> = counts.map(|(count, verdict)| format!("{count} {verdict}")).collect();
        let mode = if self.dry_run { "Dry run, with nothing written: " } else { "" };
        output::remark(format_args!("{mode}{}", counts.join(", ")));
        if let lines @ 1.. = reader.lines_above_header() {
            let lines = counted(lines as u64, "line");
            output::remark(format_args!("Passed over {lines} above the header"));
        }
        if !reader.unused_columns().is_empty() {
            let names = Vec::from_iter(reader.unused_columns().iter().cloned()).join(", ");
            output::remark(format_args!("Unused columns: {names} (to use one, see --map)"));
        }
        self.hosts.remark();
    }
}

fn describe(outcome: &Outcome) -> io::Result<()> {
    let (line, verdict) = (outcome.line, outcome.verdict);
    match &outcome.detail {
        Some(detail) => output::remark(format_args!("line {line}: {verdict}: {detail}")),
        None => {
            let name =
                outcome.short_url.as_deref().or(outcome.code.as_deref()).unwrap_or("(new code)");
            let target = outcome.url.as_deref().unwrap_or("(erased)");
            writeln!(
                PipeTolerantStdout,
                "{}",
                harmless(format_args!("{verdict:9}  {name}  {target}"))
            )?;
        }
    }
    outcome.notes.iter().for_each(|note| output::remark(format_args!("line {line}: note: {note}")));
    Ok(())
}

//! Tells how a change to many links is going, and how it went.

use std::io::{self, Write};

use anyhow::{Result, ensure};
use indicatif::ProgressBar;
use linnet_wire::{LinkPatch, LinkReply, RowName, RowReply};
use serde_json::json;

use crate::output::{self, JsonList, PipeTolerantStdout, counted, escape};

pub struct Report {
    json: Option<JsonList<PipeTolerantStdout>>,
    progress: ProgressBar,
    dry_run: bool,
    /// The command is a dry run unless it has `--apply`.
    needs_apply: bool,
    /// Where targets are being moved to.
    new_host: Option<String>,
    changed: u64,
    unchanged: u64,
    failed: u64,
}

impl Report {
    pub fn begin(
        json: bool,
        edit: &LinkPatch,
        dry_run: bool,
        needs_apply: bool,
    ) -> io::Result<Self> {
        Ok(Self {
            json: json.then(|| JsonList::begin(PipeTolerantStdout, "links")).transpose()?,
            progress: ProgressBar::new_spinner(),
            dry_run,
            needs_apply,
            new_host: edit.replace_host.as_ref().map(|hosts| hosts.to.clone()),
            changed: 0,
            unchanged: 0,
            failed: 0,
        })
    }

    /// Failures are listed, and in a dry run so are the changes.
    pub fn add(&mut self, RowName { code, domain, .. }: &RowName, result: RowReply) -> Result<()> {
        let line = match (&result.link, &result.error) {
            (Some(_), _) if result.changed.is_empty() => {
                self.unchanged += 1;
                None
            }
            (Some(link), _) => {
                self.changed += 1;
                self.dry_run.then(|| self.planned(link))
            }
            (None, error) => {
                self.failed += 1;
                let name =
                    domain.iter().chain(code).map(String::as_str).collect::<Vec<_>>().join("/");
                Some(format!(
                    "failed  {name}  {}",
                    output::or_blank(error.as_ref().map(|error| &error.detail))
                ))
            }
        };
        match (line, &mut self.json) {
            (None, _) => {}
            (Some(_), Some(list)) => list.push(&json!({"code": code, "domain": domain, "link": result.link, "error": result.error}))?,
            (Some(line), None) => self.progress.suspend(|| writeln!(PipeTolerantStdout, "{}", escape(line)))?,
        }
        self.progress.set_message(counted(self.changed + self.unchanged + self.failed, "link"));
        Ok(())
    }

    /// What was done is told even if `outcome` says that the work broke off.
    pub fn finish(self, outcome: Result<()>) -> Result<()> {
        let Self { json, progress, dry_run, needs_apply, changed, unchanged, failed, .. } = self;
        progress.finish_and_clear();
        match json {
            Some(list) => list.finish(&json!({"dry_run": dry_run, "changed": changed, "unchanged": unchanged, "failed": failed}))?,
            None if outcome.is_err() && changed + unchanged + failed == 0 => {}
            None if dry_run => {
                let advice = if needs_apply && changed > 0 { ". Add --apply to make these changes" } else { "" };
                output::remark(format_args!("Nothing was changed: {changed} to change, {unchanged} to leave, {failed} that would fail{advice}"));
            }
            None => output::remark(format_args!("{changed} changed, {unchanged} unchanged, {failed} failed")),
        }
        outcome?;
        ensure!(failed == 0, "{} cannot be changed", counted(failed, "link"));
        Ok(())
    }

    fn planned(&self, link: &LinkReply) -> String {
        let moved = destinations(link)
            .filter(|url| self.new_host.as_ref().is_some_and(|host| url.contains(host)));
        let verb = if link.erased { "erase" } else { "change" };
        moved.fold(format!("{verb}  {}", link.short_url), |line, url| format!("{line}  → {url}"))
    }
}

pub fn destinations(link: &LinkReply) -> impl Iterator<Item = &String> {
    (link.url.iter().chain(link.rules.iter().map(|rule| &rule.url)))
        .chain(link.variants.iter().map(|variant| &variant.url))
        .chain(&link.expired_url)
}

//! Tells what an import did: link by link, then in sum.

use std::io::{self, BufWriter, Write};

use anyhow::{Result, ensure};
use indicatif::ProgressBar;
use linnet_domain::ImportRun;
use linnet_importer::{Answered, Outcome, Settings, Tally, Verdict};
use linnet_link_files::{Findings, Position};
use serde_json::json;
use strum::VariantArray;

use crate::migrate::places;
use crate::output::{self, JsonList, PipeTolerantStdout, counted, escape};

/// Enough to find the trouble again after it has scrolled away.
const FAILED_ROWS_NAMED: usize = 20;

pub struct Report {
    pub dry_run: bool,
    json: Option<JsonList<PipeTolerantStdout>>,
    run: Option<String>,
    is_update: bool,
    progress: ProgressBar,
    tally: Tally,
    /// `None` unless they were asked for.
    visits: Option<u64>,
    last_done: Option<Position>,
}

impl Report {
    pub fn begin(
        json: bool,
        dry_run: bool,
        settings: &Settings,
        progress: ProgressBar,
    ) -> io::Result<Self> {
        let json = json.then(|| JsonList::begin(PipeTolerantStdout, "rows")).transpose()?;
        let run = settings.run.clone();
        let is_update = settings.update;
        // An import that is interrupted has no summary, and may be the one to undo.
        if let Some(run) = &run {
            progress.suspend(|| output::remark(format_args!("Importing as run {run}")));
        }
        Ok(Self {
            dry_run,
            json,
            run,
            is_update,
            progress,
            tally: Tally::default(),
            visits: None,
            last_done: None,
        })
    }

    pub fn add(&mut self, batch: Vec<Answered>) -> io::Result<Vec<Outcome>> {
        let outcomes: Vec<_> =
            batch.into_iter().map(|answered| self.tally.add(answered, self.dry_run)).collect();
        self.progress.suspend(|| {
            let mut stdout = BufWriter::new(PipeTolerantStdout);
            for outcome in &outcomes {
                match &mut self.json {
                    Some(list) => list.push(outcome)?,
                    None => describe(outcome, &mut stdout)?,
                }
            }
            stdout.flush()
        })?;
        self.show_progress();
        Ok(outcomes)
    }

    pub fn add_visits(&mut self, count: u64) {
        *self.visits.get_or_insert(0) += count;
        self.show_progress();
    }

    pub fn mark_done(&mut self, position: Position) {
        self.last_done = Some(position);
    }

    pub fn is_hopeless(&self) -> bool {
        self.tally.is_hopeless()
    }

    pub fn rows_done(&self) -> u64 {
        self.last_done.map_or(0, Position::number)
    }

    /// Fails if any row did not go in.
    pub fn finish(mut self, findings: &Findings, is_complete: bool) -> Result<()> {
        self.progress.finish_and_clear();
        match self.json.take() {
            Some(list) => {
                let mut summary = json!({
                    "run": self.run,
                    "dry_run": self.dry_run,
                    "complete": is_complete,
                    "hosts": self.tally.hosts,
                    "unused_columns": findings.unused_columns,
                    "lines_above_header": findings.lines_above_header,
                    "warnings": findings.warnings,
                    "visits": self.visits,
                });
                for &verdict in Verdict::VARIANTS {
                    summary[verdict.to_string()] = self.tally.of(verdict).into();
                }
                list.finish(&summary)?;
            }
            None => self.sum_up(findings),
        }
        findings
            .warnings
            .iter()
            .for_each(|warning| output::remark(format_args!("warning: {warning}")));

        let failed = &self.tally.failed;
        let mut numbers: Vec<_> =
            failed.iter().take(FAILED_ROWS_NAMED).map(u64::to_string).collect();
        numbers.extend((failed.len() > FAILED_ROWS_NAMED).then(|| "…".to_owned()));
        let rows = counted(failed.len() as u64, "row");
        let tense = if self.dry_run { "would" } else { "did" };
        let unit = self.last_done.map_or("row", Position::unit);
        ensure!(failed.is_empty(), "{rows} {tense} not go in: see {unit} {}", numbers.join(", "));
        ensure!(self.tally.total() > 0, "the file has no links");
        Ok(())
    }

    fn show_progress(&self) {
        let visits = self.visits.map(|count| format!(", {}", counted(count, "visit")));
        self.progress
            .set_message(counted(self.tally.total(), "link") + &visits.unwrap_or_default());
    }

    fn sum_up(&self, findings: &Findings) {
        let shown = Verdict::VARIANTS.iter().filter(|&&verdict| {
            self.is_update || verdict != Verdict::Updated || self.tally.of(verdict) > 0
        });
        let counts: Vec<_> =
            shown.map(|&verdict| format!("{} {verdict}", self.tally.of(verdict))).collect();
        let mode = if self.dry_run { "Dry run, with nothing written: " } else { "" };
        output::remark(format_args!("{mode}{}", counts.join(", ")));
        if let Some(count) = self.visits {
            output::remark(format_args!("Added {} to the reports", counted(count, "past visit")));
        }
        if let lines @ 1.. = findings.lines_above_header {
            let lines = counted(lines as u64, "line");
            output::remark(format_args!("Skipped {lines} above the header"));
        }
        if !findings.unused_columns.is_empty() {
            let names = findings.unused_columns.iter().cloned().collect::<Vec<_>>().join(", ");
            output::remark(format_args!("Unused columns: {names} (to use one, see --map)"));
        }
        places::remark_on(&self.tally.hosts);
        if let Some(run) = self
            .run
            .as_ref()
            .filter(|_| self.tally.of(Verdict::Created) + self.tally.of(Verdict::Updated) > 0)
        {
            let days = ImportRun::UNDO_DAYS;
            output::remark(format_args!(
                "For {days} days, you can take this run back: linnet import --undo {run}"
            ));
        }
    }
}

fn describe(outcome: &Outcome, stdout: &mut impl Write) -> io::Result<()> {
    let Outcome { position, verdict, detail, notes, .. } = outcome;
    if detail.is_none() {
        let name = outcome.short_url.as_deref().or(outcome.code.as_deref()).unwrap_or("(new code)");
        let target = outcome.url.as_deref().unwrap_or("(erased)");
        writeln!(stdout, "{}", escape(format_args!("{verdict:9}  {name}  {target}")))?;
    }
    // Remarks go to standard error, and must not overtake the lines before them.
    if detail.is_some() || !notes.is_empty() {
        stdout.flush()?;
    }
    if let Some(detail) = detail {
        output::remark(format_args!("{position}: {verdict}: {detail}"));
    }
    // Nobody can find a dump's or a service's row by its number alone.
    let code = outcome.code.as_ref().filter(|_| position.row.is_some());
    let code = code.map(|code| format!(" /{code}")).unwrap_or_default();
    for note in notes {
        let kind = if note.starts_with("warning: ") { "" } else { "note: " };
        output::remark(format_args!("{position}{code}: {kind}{note}"));
    }
    Ok(())
}

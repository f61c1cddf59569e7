//! The import page, and its buttons.

use std::panic::resume_unwind;

use askama::Template;
use axum::body::Bytes;
use linnet_domain::{BrandedDomain, Role};
use linnet_importer::{HOPELESS, Verdict, is_hopeless};
use linnet_link_files::{FileError, Reader};
use serde_json::{Map, Value};
use tokio::runtime::Handle;
use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;

use super::choices::{self, Choices, Fault};
use super::job::{self, Job};
use super::packed::{pack, unpack};
use crate::filters;
use crate::forms::Form;
use crate::reply::Outcome;
use crate::reply::download::{attachment, sheet};
use crate::request::upload::TOO_LARGE;
use crate::request::{Fields, PageContext};

const MAX_FILE_BYTES: usize = 3 * 1024 * 1024;
const MAX_ROWS: u64 = 50_000;
/// Room for a cause for every row.
const MAX_PROGRESS_BYTES: usize = 16 * 1024 * 1024;
const MAX_FAILED_COLUMNS: usize = 200;
/// The column that a file of failed rows gains.
const CAUSE_COLUMN: &str = "import_problem";

/// Bounds the memory and the cores that uploads take.
static AT_ONCE: Semaphore = Semaphore::const_new(2);

#[derive(Template)]
#[template(path = "import/upload.html")]
struct ImportPage<'a> {
    context: &'a PageContext,
    form: &'a Form,
    domains: Vec<BrandedDomain>,
    kept_file: Option<String>,
    job: Option<&'a Job>,
    progress: String,
}

pub async fn show(context: PageContext) -> Outcome {
    page(&context, &Form::opened(&context, Fields::default()), None, None).await
}

/// Reading a file can take a second with no pause, so it has a thread of its own.
pub async fn submit(context: PageContext) -> Outcome {
    context.caller.require_role(Role::Write, "an import")?;
    let turn = AT_ONCE.acquire().await;
    let work = spawn_blocking(move || {
        let _turn = turn;
        Handle::current().block_on(take_step(context))
    });
    work.await.unwrap_or_else(|error| resume_unwind(error.into_panic()))
}

async fn take_step(context: PageContext) -> Outcome {
    let PageContext { service, caller, sent, chosen_workspace, .. } = &context;
    let faulted = |(field, cause): Fault| Form::faulted(sent.clone(), field, cause);
    let file = match file_of(&context) {
        Ok(file) => file,
        Err(cause) => {
            return page(&context, &faulted(("file", cause.to_owned())), None, None).await;
        }
    };
    let (choices, rows, mut job) = match prepare(&context, &file) {
        Ok(prepared) => prepared,
        Err(fault) => return page(&context, &faulted(fault), Some(&file), None).await,
    };
    match sent.text("step") {
        "failed" if job.is_complete => return failed_rows(rows, &job),
        // Only what a dry run has shown is imported.
        "import" if job.is_complete && job.run.is_none() => {
            let run = service.links().start_import(caller, chosen_workspace.as_deref()).await?;
            job = Job::new(job.terms, job.total_rows, Some(run.to_string()));
        }
        _ => {}
    }
    let form = match job.advance(&context, rows, &choices).await {
        Ok(()) => Form::of(sent.clone()),
        Err(error) => Form::refused(sent.clone(), error)?,
    };
    page(&context, &form, Some(&file), Some(&job)).await
}

fn file_of(PageContext { attachments, .. }: &PageContext) -> Result<Bytes, &'static str> {
    let kept = || Some(unpack(attachments.get("kept_file")?, MAX_FILE_BYTES)?.into());
    match attachments.get("file").cloned().or_else(kept) {
        Some(file) if file.len() > MAX_FILE_BYTES => Err(TOO_LARGE),
        Some(file) if !file.is_empty() => Ok(file),
        _ => Err("choose a file that has links"),
    }
}

/// The job that the page carried, or a new dry run if that was for other options.
fn prepare(context: &PageContext, file: &Bytes) -> Result<(Choices, Reader, Job), Fault> {
    let choices = Choices::read(&context.sent)?;
    let unreadable = |error: FileError| ("", format!("this file cannot be read: {error}"));
    let terms = context.sent.only(&choices::NAMES).with("workspace", context.workspace()).encoded();
    let progress =
        context.attachments.get("progress").and_then(|text| unpack(text, MAX_PROGRESS_BYTES));
    let carried = progress.and_then(|json| serde_json::from_slice::<Job>(&json).ok());
    let job = match carried.filter(|job| job.terms == terms && context.sent.text("step") != "check")
    {
        Some(job) => job,
        None => {
            let rows = count_rows(job::open(file, &choices).map_err(unreadable)?);
            Job::new(terms, rows.map_err(|cause| ("", cause))?, None)
        }
    };
    let rows = job::open(file, &choices).map_err(unreadable)?;
    Ok((choices, rows, job))
}

fn count_rows(rows: Reader) -> Result<u64, String> {
    let (mut all, mut failed) = (0, 0);
    for row in rows.map_while(Result::ok) {
        all += 1;
        failed += u64::from(row.link.is_err());
        if let Err(cause) = row.link
            && is_hopeless(failed, all)
        {
            return Err(format!("{HOPELESS}, such as {}: {cause}", row.position));
        } else if all > MAX_ROWS {
            return Err(format!(
                "this file has more than {MAX_ROWS} rows; split it, or use the `linnet import` command"
            ));
        }
    }
    Some(all).filter(|&all| all > 0).ok_or_else(|| "this file has no links".to_owned())
}

/// With their own columns, so that they can be mended and imported again.
fn failed_rows(rows: Reader, job: &Job) -> Outcome {
    let mut columns = Vec::new();
    let mut failed = Vec::new();
    for row in rows.map_while(Result::ok) {
        let Some(cause) = job.causes.get(&row.position.number()) else { continue };
        let mut cells = Map::new();
        for (column, cell) in row.record.pairs().filter(|&(column, _)| column != CAUSE_COLUMN) {
            if columns.len() < MAX_FAILED_COLUMNS && !columns.iter().any(|known| known == column) {
                columns.push(column.to_owned());
            }
            cells.entry(column).or_insert_with(|| cell.into());
        }
        cells.insert(CAUSE_COLUMN.to_owned(), format!("{}: {cause}", row.position).into());
        failed.push(Value::Object(cells));
    }
    let columns: Vec<_> = columns.iter().map(String::as_str).chain([CAUSE_COLUMN]).collect();
    Ok(attachment("import", "failed.csv", sheet(&columns, failed.into_iter())?))
}

async fn page(
    context: &PageContext,
    form: &Form,
    file: Option<&Bytes>,
    job: Option<&Job>,
) -> Outcome {
    let PageContext { service, caller, chosen_workspace, .. } = context;
    caller.require_role(Role::Write, "an import")?;
    let domains = service.domains().list(caller, chosen_workspace.as_deref()).await?;
    let progress = job
        .and_then(|job| serde_json::to_vec(job).ok())
        .map(|json| pack(&json))
        .unwrap_or_default();
    form.send(&ImportPage {
        context,
        form,
        domains,
        kept_file: file.map(|file| pack(file)),
        job,
        progress,
    })
}

impl ImportPage<'_> {
    /// How many links the import would make or change.
    fn changes(job: &Job) -> u64 {
        job.tally.of(Verdict::Created) + job.tally.of(Verdict::Updated)
    }

    fn options(&self) -> Fields {
        self.form.fields.only(&choices::NAMES)
    }

    /// Whether the rarer options have something to show.
    fn needs_more_options(&self) -> bool {
        self.form.is_refused()
            || !self
                .options()
                .without_all(&[
                    "domain",
                    "update",
                    "lift_restrictions",
                    "unrestricted",
                    "forward_query",
                ])
                .is_empty()
    }
}

//! A dry run or an import, done a few seconds at a time.

use jiff::{SignedDuration, Timestamp};
use linnet_domain::{DomainState, ImportRun, Status};
use linnet_http::row_reply;
use linnet_importer::{
    Answered, Batch, Batcher, Claim, HOPELESS, Outcome, Places, Planner, Settings, Tally, Verdict,
};
use linnet_link_files::Reader;
use linnet_service::{BatchOptions, Created, DomainName, NewLink, Result};
use linnet_wire::CreateRequest;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::convert::Infallible;

use super::choices::Choices;
use super::wording::for_page;
use crate::request::PageContext;

/// No batch is begun after this, so a step ends well within API Gateway's 30 s.
const TIME_TO_BEGIN: SignedDuration = SignedDuration::from_secs(5);
const LINKS_A_BATCH: usize = 200;
/// For each of the page's lists.
const ROWS_SHOWN: usize = 50;

#[derive(Default, Serialize, Deserialize)]
pub struct Job {
    /// The options and the workspace of the dry run. If they change, the dry run starts again.
    pub terms: String,
    /// `None` in a dry run.
    pub run: Option<String>,
    /// The id that the import of a dry run will have, so that sending its form twice makes one run.
    pub next_run: String,
    pub total_rows: u64,
    pub is_complete: bool,
    batches_done: usize,
    pub tally: Tally,
    /// Why each row that failed did, by its number.
    pub causes: BTreeMap<u64, String>,
    pub failures: Excerpt,
    pub noted: Excerpt,
    pub plain: Excerpt,
    pub unused_columns: BTreeSet<String>,
    pub warnings: BTreeSet<String>,
}

/// The first links of a kind, and how many there are.
#[derive(Default, Serialize, Deserialize)]
pub struct Excerpt {
    pub rows: Vec<ShownRow>,
    pub count: u64,
}

#[derive(Serialize, Deserialize)]
pub struct ShownRow {
    pub position: String,
    /// What the import does with it, and its status if it will not simply redirect.
    pub badges: Vec<String>,
    pub name: Option<String>,
    pub url: Option<String>,
    pub remarks: Vec<String>,
}

impl Job {
    pub fn new(terms: String, total_rows: u64, run: Option<String>) -> Self {
        let next_run = ImportRun::new(None, Timestamp::now(), &mut rand::rng()).id.to_string();
        Self { terms, total_rows, run, next_run, ..Self::default() }
    }

    /// Goes on for a few seconds. After an error, it still holds all that was done.
    pub async fn advance(
        &mut self,
        context: &PageContext,
        mut rows: Reader,
        choices: &Choices,
    ) -> Result<()> {
        let deadline = context.service.deadline_in(TIME_TO_BEGIN);
        let mut batcher = Batcher::new(self.planner(context, choices).await?, LINKS_A_BATCH);
        // The rows that are done are planned again, since a later row may repeat one of them.
        for number in 0.. {
            let batch = rows.by_ref().map_while(Result::ok).find_map(|row| batcher.add(row));
            let Some(batch) = batch.or_else(|| batcher.close()) else { break };
            if number >= self.batches_done {
                self.send(context, batch).await?;
                self.batches_done += 1;
                if self.tally.is_hopeless() {
                    self.warnings.insert(format!("It was given up, because {HOPELESS}"));
                    break;
                } else if deadline.has_passed() {
                    return Ok(());
                }
            }
        }
        let findings = rows.findings().clone();
        self.unused_columns = findings.unused_columns;
        self.warnings.extend(findings.warnings.iter().map(|warning| for_page(warning)));
        self.is_complete = true;
        Ok(())
    }

    async fn planner(&self, context: &PageContext, choices: &Choices) -> Result<Planner> {
        let PageContext { service, caller, chosen_workspace, .. } = context;
        let domains = service.domains().list(caller, chosen_workspace.as_deref()).await?;
        let claims = domains.into_iter().map(|domain| Claim {
            host: domain.host.to_string(),
            workspace: domain.workspace.to_string(),
            is_pending: domain.state == DomainState::Pending,
            root_url: domain.settings.root_url.as_ref().map(ToString::to_string),
        });
        let places = Places {
            chosen: choices.domain.clone(),
            claims: claims.collect(),
            is_root: caller.is_root(),
        };
        let workspace = chosen_workspace.as_deref().map(str::parse).transpose()?;
        Ok(Planner::new(
            places,
            Settings {
                workspace,
                run: self.run.clone(),
                update: choices.update,
                lift_restrictions: choices.lift_restrictions,
                now: service.now(),
            },
        ))
    }

    async fn send(&mut self, context: &PageContext, mut batch: Batch) -> Result<()> {
        let workspace = batch.workspace.map(|name| name.to_string());
        let dry_run = self.run.is_none();
        for entry in batch.entries.iter_mut().filter(|_| !dry_run) {
            let Some((claim, edit)) = entry.root_to_set() else { continue };
            let name = DomainName {
                host: claim.host.clone(),
                workspace: Some(claim.workspace.clone()),
                revision: None,
            };
            if let Err(refusal) =
                context.service.domains().change(&context.caller, &name, &edit).await
            {
                entry.reject(refusal);
            }
        }
        let requests = batch.entries.iter().filter_map(|entry| entry.request().cloned());
        let rows = requests
            .map(|request| Ok::<_, Infallible>(NewLink::new(request, workspace.clone(), None)));
        let options = BatchOptions { workspace: workspace.clone(), idempotency: None, dry_run };
        let replies =
            context.service.links().create_many(&context.caller, options, rows.collect()).await?;
        let mut replies = replies.into_iter().map(|Ok(outcome)| outcome);
        for entry in batch.entries {
            let result = entry.request().and_then(|request| {
                let outcome = replies.next()?.map(|created| as_first_answered(request, created));
                Some(row_reply(Ok(outcome)))
            });
            let outcome = self.tally.add(Answered { entry, result }, dry_run);
            self.note(outcome);
        }
        Ok(())
    }

    fn note(
        &mut self,
        Outcome { position, verdict, code, short_url, url, detail, notes, link, .. }: Outcome,
    ) {
        let detail = detail.as_deref().map(for_page);
        let excerpt = match &detail {
            Some(cause) => {
                self.causes.insert(position.number(), cause.clone());
                &mut self.failures
            }
            // So that it is seen among thousands.
            None if notes.is_empty() && link.as_ref().is_none_or(|link| !link.has_password) => {
                &mut self.plain
            }
            None => &mut self.noted,
        };
        excerpt.count += 1;
        if excerpt.rows.len() < ROWS_SHOWN {
            let verdict =
                if verdict == Verdict::Created { "new".to_owned() } else { verdict.to_string() };
            let password =
                link.as_ref().filter(|link| link.has_password).map(|_| "password".to_owned());
            let status =
                link.map(|link| link.status).filter(|status| status != Status::Active.into_str());
            let position = position.to_string();
            let badges = [verdict].into_iter().chain(status).chain(password).collect();
            let remarks =
                detail.into_iter().chain(notes.iter().map(|note| for_page(note))).collect();
            excerpt.rows.push(ShownRow {
                position,
                badges,
                name: short_url.or(code),
                url,
                remarks,
            });
        }
    }
}

/// A reload sends a step again, which then finds the links that its own run has made.
fn as_first_answered(request: &CreateRequest, mut created: Created) -> Created {
    let run = request
        .imported
        .as_ref()
        .filter(|imported| imported.repeated.is_none())
        .and_then(|imported| imported.run.as_deref());
    let own = created.details.link.origin.import_run.as_ref().map(|run| run.as_str());
    created.is_repeat &= run.is_none() || run != own;
    created
}

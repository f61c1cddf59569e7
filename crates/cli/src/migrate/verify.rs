//! Visits each old link at this deployment, and lists those that would not behave as they did.

mod expectation;
mod findings;
mod probe;
mod stored;

use std::pin::pin;
use std::sync::Arc;

use anyhow::Result;
use futures_util::future::OptionFuture;
use futures_util::{StreamExt, stream};
use jiff::Timestamp;
use linnet_domain::{Code, Host, Workspace};
use linnet_importer::{Claim, Places};
use linnet_link_files::{OldLink, OldName, Owner, Row};

use self::expectation::Expectation;
use self::findings::{Difference, Finding, Totals};
use self::probe::Probe;
use super::places;
use super::source::SourceOptions;
use crate::client::{Client, Failure};
use crate::context::Context;
use crate::output::{self, JsonList, PipeTolerantStdout, counted};

const ROWS_AT_ONCE: usize = 16;

#[derive(clap::Args)]
#[command(after_help = "It sends HEAD to your deployment alone, so it counts no clicks and never \
    asks a target. With a key, it also compares each link's workspace, dates, limit and password.\n\n\
    Example:\n  linnet verify bitly.csv --via d111111abcdef8.cloudfront.net")]
pub struct Options {
    #[command(flatten)]
    source: SourceOptions,
    /// Where to send the test visits before DNS has moved, such as the CloudFront name [default:
    /// --server]
    #[arg(long, value_name = "HOST")]
    via: Option<String>,
}

struct Checker {
    probe: Probe,
    client: Client,
    /// `None` without a key.
    places: Option<Places>,
    chosen_domain: Option<Host>,
}

pub async fn run(context: &Context, Options { mut source, via }: Options) -> Result<()> {
    // Comparing opens no link.
    source.unrestricted = true;
    let client = context.client.clone();
    let probe = Probe::new(&client.server, via.as_deref())?;
    let chosen_domain = source.domain.clone();
    let mut source = source.open()?;
    let places = if client.has_key() {
        Some(places::ask(&client, chosen_domain.clone()).await?)
    } else {
        None
    };
    let progress = source.progress.clone();
    let mut totals = Totals::new(client.has_key());
    let checker = Arc::new(Checker { probe, client, places, chosen_domain });
    let mut list =
        context.json.then(|| JsonList::begin(PipeTolerantStdout, "differences")).transpose()?;
    {
        let rows = stream::try_unfold(&mut source, async |source| {
            anyhow::Ok(source.next_row().await?.map(|row| (row, source)))
        });
        let checks = rows.map(|row| {
            let task = row.map(|row| tokio::spawn(checker.clone().check(row)));
            async { anyhow::Ok(task?.await??) }
        });
        let mut checks = pin!(checks.buffered(ROWS_AT_ONCE));
        while let Some(findings) = checks.next().await {
            for difference in findings?.into_iter().filter_map(|finding| totals.count(finding)) {
                progress.suspend(|| match &mut list {
                    Some(list) => list.push(&difference),
                    None => difference.describe(),
                })?;
            }
            progress.set_message(counted(totals.checked(), "link"));
        }
    }
    progress.finish_and_clear();
    source
        .findings()
        .warnings
        .iter()
        .for_each(|warning| output::remark(format_args!("warning: {warning}")));
    totals.finish(list)
}

impl Checker {
    async fn check(
        self: Arc<Self>,
        Row { position, link, .. }: Row,
    ) -> Result<Vec<Finding>, Failure> {
        let different = |link, detail| Finding::Different(Difference { position, link, detail });
        let link = match link {
            Ok(link) => link,
            Err(cause) => return Ok(vec![different(None, format!("cannot be read: {cause}"))]),
        };
        if link.is_root
            && let Some(places) = &self.places
        {
            let old_host = link.names[0].host.clone();
            let claim = places.claim_for(old_host.as_ref(), self.workspace_of(&link));
            let is_same = |claim: &&Claim| claim.root_url.as_deref() == Some(link.target.as_str());
            return Ok(vec![match claim.filter(is_same) {
                Some(claim) => Finding::Same { asked: claim.host.parse().ok(), old_host },
                None => different(
                    old_host.map(|host| format!("{host}/")),
                    format!("does not lead to {}", link.target),
                ),
            }]);
        }
        let mut findings = Vec::new();
        for OldName { host, code } in &link.names {
            let Some(code) = code else {
                findings.push(Finding::NoCode);
                continue;
            };
            let domain = match &self.places {
                Some(places) => places.domain_for(host.as_ref(), self.workspace_of(&link)),
                // The deployment takes a host that it does not know for its default domain.
                None => self.chosen_domain.clone().or(host.clone()),
            };
            findings.push(match self.fault(&link, domain.as_ref(), code).await? {
                None => Finding::Same {
                    old_host: host.clone(),
                    asked: domain.or_else(|| self.probe.default_host()),
                },
                Some(detail) => different(
                    Some(format!("{}/{code}", host.as_ref().map_or("", Host::as_str))),
                    detail,
                ),
            });
        }
        Ok(findings)
    }

    async fn fault(
        &self,
        link: &OldLink,
        domain: Option<&Host>,
        code: &Code,
    ) -> Result<Option<String>, Failure> {
        let expectation = Expectation::of(link, Timestamp::now());
        let read = self.places.as_ref().map(|_| stored::read(&self.client, domain, code));
        let (answer, stored) =
            tokio::join!(self.probe.visit(domain, code), OptionFuture::from(read));
        if let Some(fault) = expectation.unmet_by(&answer?) {
            return Ok(Some(fault));
        }
        let Some(places) = &self.places else {
            let fault = "is protected, so checking its target takes a key of its workspace";
            return Ok(matches!(expectation, Expectation::Protected).then(|| fault.to_owned()));
        };
        let Some(stored) = stored.transpose()?.flatten() else {
            return Ok(Some("is missing, or belongs to another workspace".to_owned()));
        };
        // Where root's import would have put it. Any other key sees only its own links, and anonymous ones.
        let is_in_place = match (self.workspace_of(link), &link.owner) {
            _ if !places.is_root => stored.workspace.is_some(),
            (Some(workspace), _) => stored.workspace.as_deref() == Some(workspace.as_str()),
            (None, Some(Owner::Anonymous)) => stored.workspace.is_none(),
            (None, _) => {
                stored.domain.is_some()
                    || stored.workspace == Some(Workspace::default().to_string())
            }
        };
        Ok(match &stored.workspace {
            _ if is_in_place => stored::difference(link, &stored, places.is_root),
            Some(other) => Some(format!(
                "belongs to another workspace; if {other} is the right one, add --workspace {other}"
            )),
            None => Some("belongs to no workspace: someone made it without a key".to_owned()),
        })
    }

    fn workspace_of<'a>(&'a self, link: &'a OldLink) -> Option<&'a Workspace> {
        match (&self.client.workspace, &link.owner) {
            (None, Some(Owner::Workspace(own))) => Some(own),
            (named, _) => named.as_ref(),
        }
    }
}

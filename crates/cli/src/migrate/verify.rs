//! Visits each old link at this deployment, and lists those that would not lead where they did.

mod expectation;
mod findings;
mod probe;
mod protected;

use anyhow::Result;
use futures_util::{StreamExt, stream};
use jiff::Timestamp;
use linnet_domain::Host;
use linnet_link_files::{OldName, Owner, Row};

use self::expectation::Expectation;
use self::findings::{Difference, Finding, Totals};
use self::probe::Probe;
use super::places::Places;
use super::source::FileOptions;
use crate::client::{Client, Failure};
use crate::context::Context;
use crate::output::{JsonList, PipeTolerantStdout, counted};

const ROWS_AT_ONCE: usize = 16;

#[derive(clap::Args)]
#[command(after_help = "It sends HEAD to your deployment alone, so it counts no clicks and never \
    asks the old service or a target.\n\n\
    Example:\n  linnet verify bitly.csv --via d111111abcdef8.cloudfront.net")]
pub struct Options {
    #[command(flatten)]
    file: FileOptions,
    /// The edge to ask before DNS has moved [default: --server]
    #[arg(long, value_name = "HOST")]
    via: Option<String>,
}

pub async fn run(context: &Context, Options { file, via }: Options) -> Result<()> {
    let client = &context.client;
    let probe = Probe::new(&client.server, via.as_deref())?;
    let (rows, progress) = file.open()?;
    let places =
        if client.has_key() { Some(Places::ask(client, file.domain.clone()).await?) } else { None };
    let domain_for = |old: Option<&Host>, owner: &Option<Owner>| match (&places, owner) {
        (Some(places), Some(Owner::Workspace(own))) => places.domain_for(old, Some(own)),
        (Some(places), _) => places.domain_for(old, client.workspace.as_ref()),
        // The deployment takes a host that it does not know for its default domain.
        (None, _) => file.domain.as_ref().or(old).cloned(),
    };
    let checks = stream::iter(rows).map(|row| {
        let task = row.map(|row| {
            let names =
                row.link.iter().flat_map(|link| link.names.iter().map(move |name| (link, name)));
            let domains =
                names.map(|(link, name)| domain_for(name.host.as_ref(), &link.owner)).collect();
            tokio::spawn(check(probe.clone(), client.clone(), row, domains))
        });
        async { anyhow::Ok(task?.await??) }
    });

    let (mut checks, mut totals) = (checks.buffered(ROWS_AT_ONCE), Totals::new(client.has_key()));
    let mut list =
        context.json.then(|| JsonList::begin(PipeTolerantStdout, "differences")).transpose()?;
    while let Some(findings) = checks.next().await {
        for difference in findings?.into_iter().filter_map(|finding| totals.count(finding)) {
            progress.suspend(|| match &mut list {
                Some(list) => list.push(&difference),
                None => difference.describe(),
            })?;
        }
        progress.set_message(counted(totals.checked(), "link"));
    }
    progress.finish_and_clear();
    totals.finish(list)
}

/// `domains` has the place of each of the row's addresses.
async fn check(
    probe: Probe,
    client: Client,
    row: Row,
    domains: Vec<Option<Host>>,
) -> Result<Vec<Finding>, Failure> {
    let different = |link, detail| Finding::Different(Difference { line: row.line, link, detail });
    let link = match &row.link {
        Ok(link) => link,
        Err(cause) => return Ok(vec![different(None, format!("cannot be read: {cause}"))]),
    };
    let mut findings = Vec::new();
    for (OldName { host, code }, domain) in link.names.iter().zip(domains) {
        let Some(code) = code else {
            findings.push(Finding::NoCode);
            continue;
        };
        let answer = probe.visit(domain.as_ref(), code).await?;
        let expectation = Expectation::of(link, Timestamp::now());
        let fault = match (expectation.unmet_by(&answer), expectation) {
            (None, Expectation::Protected(target)) => {
                protected::differs(&client, domain.as_ref(), code, target).await?
            }
            (fault, _) => fault,
        };
        let asked = domain.or_else(|| probe.default_host());
        findings.push(match fault {
            None => Finding::Same { old_host: host.clone(), asked },
            Some(detail) => different(
                Some(format!("{}/{code}", host.as_ref().map_or("", Host::as_str))),
                detail,
            ),
        });
    }
    Ok(findings)
}

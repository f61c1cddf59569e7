//! The question before sites go on the denylist, with how many links that stops.

use askama::Template;
use linnet_service::{DenialReach, Result};

use crate::filters;
use crate::pages::confirm::Question;
use crate::request::{Fields, PageContext};

const HOSTS_NAMED: usize = 3;

#[derive(Template)]
#[template(path = "moderation/deny.html")]
pub struct DenialPage<'a> {
    context: &'a PageContext,
    question: Question,
    reach: DenialReach,
    /// The form that led here. A yes sends it again, with `confirmed`.
    fields: Fields,
}

impl<'a> DenialPage<'a> {
    pub async fn about(context: &'a PageContext, hosts: &[String]) -> Result<Self> {
        let reach = context.service.moderation().reach_of_denying(&context.caller, hosts).await?;
        let question = Question {
            verb: "Deny",
            kind: if hosts.len() == 1 { "site" } else { "list of sites" },
            subject: in_short(hosts),
            consequence:
                "Links that lead there, or to a subdomain, stop working within a minute, in \
                          every workspace. Taking an entry off the list brings them back."
                    .to_owned(),
            action: context.path.clone(),
            cancel: context.path.clone(),
        };
        let fields = context.input().unwrap_or_default().with("confirmed", "on");
        Ok(Self { context, question, reach, fields })
    }
}

fn in_short(hosts: &[impl ToString]) -> String {
    let named =
        hosts.iter().take(HOSTS_NAMED).map(ToString::to_string).collect::<Vec<_>>().join(", ");
    match hosts.len().saturating_sub(HOSTS_NAMED) {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}

//! Naming one link, showing it and stopping it.

use std::io;
use std::str::FromStr;

use anyhow::Result;
use linnet_domain::{AliasError, Code, Host, Lookup};
use linnet_wire::{LinkHealthReply, LinkReply, RuleBody, VariantBody, WhichLink, WinnerRequest};
use reqwest::Method;
use serde_json::json;

use crate::client::{Call, Client, Failure};
use crate::context::Context;
use crate::output::{self, Table, or_blank};

#[derive(clap::Args)]
pub struct LinkArgument {
    /// The link's code, or the whole short link
    #[arg(value_name = "CODE")]
    pub name: LinkName,
    /// The link's domain, if it is not the default one
    #[arg(long, value_name = "HOST")]
    pub domain: Option<Host>,
}

#[derive(Clone)]
pub struct LinkName {
    pub code: Code,
    host: Option<Host>,
}

pub async fn info(context: &Context, link: &LinkArgument) -> Result<()> {
    let reply = link.info(&context.client).await?;
    context.show(&reply, || describe(&reply))
}

pub async fn check(context: &Context, link: &LinkArgument) -> Result<()> {
    let reply: LinkReply = link.call(&context.client, Method::POST, Some("check")).json().await?;
    context.show(&reply, || describe(&reply))
}

pub async fn choose_winner(context: &Context, link: &LinkArgument, variant: String) -> Result<()> {
    let call = link.call(&context.client, Method::POST, Some("winner"));
    let reply: LinkReply = call.body(&WinnerRequest { variant }).json().await?;
    context.show(&reply, || describe(&reply))
}

pub async fn disable(context: &Context, link: &LinkArgument) -> Result<()> {
    link.call(&context.client, Method::DELETE, None).repeatable().done().await?;
    let reply = link.info(&context.client).await?;
    context.show(&reply, || output::line(format_args!("Disabled {}", reply.short_url)))
}

pub fn describe(link: &LinkReply) -> io::Result<()> {
    // Every switch that is on, by its name in the API. The status tells of two.
    let json = json!(link);
    let switches = json.as_object().into_iter().flatten().filter(|(_, value)| **value == true);
    let options = switches
        .map(|(name, _)| name.trim_start_matches("has_"))
        .filter(|name| !["disabled", "blocked", "check"].contains(name))
        .chain((!link.check).then_some("never checked"))
        .chain((link.query_precedence == "visit").then_some("the visit's query wins"));
    let limit = link.max_clicks.zip(link.clicks_left);
    let health = link.health.as_ref().map(|LinkHealthReply { status, checked_at, detail, url }| {
        let cause =
            detail.as_ref().zip(url.as_ref()).map(|(detail, url)| format!(": {detail} ({url})"));
        format!("{status} at {checked_at:.0}{}", cause.unwrap_or_default())
    });
    let fields = [
        ("Short link", link.short_url.clone()),
        ("Target", or_blank(link.url.as_ref())),
        ("Status", link.status.clone()),
        ("Health", or_blank(health)),
        ("Held for", link.held_for.join(", ")),
        ("Clicks", link.clicks.to_string()),
        ("Title", or_blank(link.title.as_ref())),
        ("Tags", link.tags.join(", ")),
        ("Workspace", or_blank(link.workspace.as_ref())),
        ("External id", or_blank(link.external_id.as_ref())),
        ("Metadata", or_blank(link.metadata.as_ref().map(|object| json!(object)))),
        ("Old hosts", link.old_hosts.join(", ")),
        ("Created", link.created_at.to_string()),
        ("Created by", or_blank(link.created_by.as_ref())),
        ("Starts", or_blank(link.starts_at)),
        ("Expires", or_blank(link.expires_at)),
        ("Click limit", or_blank(limit.map(|(max, left)| format!("{max}, with {left} left")))),
        ("Afterwards", or_blank(link.expired_url.as_ref())),
        ("Card", or_blank(link.card.as_ref().map(|card| &card.title))),
        ("Options", options.collect::<Vec<_>>().join(", ")),
    ];
    let rules = link.rules.iter().map(|RuleBody { countries, devices, languages, url }| {
        let conditions = [countries, devices, languages].into_iter().flatten();
        let conditions: Vec<_> = conditions.map(|values| values.join(", ")).collect();
        ("Rule", format!("{} → {url}", conditions.join(" and ")))
    });
    let variants = link.variants.iter().map(|VariantBody { name, url, weight }| {
        ("Variant", format!("{name} (weight {weight}) → {url}"))
    });

    let mut table = Table::new();
    let rows = fields.into_iter().chain(rules).chain(variants);
    for (label, value) in rows.filter(|(_, value)| !value.is_empty()) {
        table.row([label, &value])?;
    }
    table.finish()
}

impl LinkArgument {
    pub fn of(link: &LinkReply) -> Result<Self> {
        let domain = link.domain.as_deref().map(str::parse).transpose()?;
        Ok(Self { name: LinkName { code: link.code.parse()?, host: None }, domain })
    }
    pub async fn info(&self, client: &Client) -> Result<LinkReply, Failure> {
        self.read(client, "info").json().await
    }

    pub fn read(&self, client: &Client, part: &str) -> Call {
        self.call(client, Method::GET, Some(part)).repeatable()
    }

    pub fn call(&self, client: &Client, method: Method, part: Option<&str>) -> Call {
        // API Gateway would take a slash in the path for the end of the code.
        let code = self.name.code.as_str();
        let in_query = code.contains('/').then(|| code.to_owned());
        let in_path = if in_query.is_some() { "-" } else { code };
        let path: Vec<_> = ["links", in_path].into_iter().chain(part).collect();
        client.call(method, &path).query(&WhichLink {
            domain: self.host(),
            code: in_query,
            ..WhichLink::default()
        })
    }

    pub fn host(&self) -> Option<String> {
        self.domain.as_ref().or(self.name.host.as_ref()).map(Host::to_string)
    }
}

impl FromStr for LinkName {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if let Some((host, lookup)) = Lookup::from_short_url(text)
            && let Some(code) = lookup.into_code()
        {
            return Ok(Self { code, host: Some(host) });
        }
        match Code::from_path(text.trim()) {
            Ok(code) => Ok(Self { code, host: None }),
            Err(AliasError::Empty | AliasError::Character(':')) => {
                Err("it is not a short link (HOST/CODE) or a code".to_owned())
            }
            Err(error) => Err(format!("the code {error}")),
        }
    }
}

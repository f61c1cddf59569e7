//! Naming one link, showing it and stopping it.

use std::io;
use std::str::FromStr;

use anyhow::Result;
use linnet_domain::{AliasError, Code, Host, Lookup};
use linnet_wire::{LinkReply, OnDomain, RuleBody, VariantBody};
use reqwest::Method;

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

pub async fn disable(context: &Context, link: &LinkArgument) -> Result<()> {
    link.call(&context.client, Method::DELETE, None).repeatable().done().await?;
    let reply = link.info(&context.client).await?;
    context.show(&reply, || output::line(format_args!("Disabled {}", reply.short_url)))
}

pub fn describe(link: &LinkReply) -> io::Result<()> {
    #[rustfmt::skip]
    let LinkReply {
        short_url, url, status, clicks, title, tags, workspace, external_id, created_at, created_by,
        starts_at, expires_at, editable, permanent, forward_query, erased, rules, variants, expired_url,
        query_precedence, forward_path, has_password, max_clicks, clicks_left, card, held_for, old_hosts,
        // The short link and the status tell these.
        code: _, alias: _, domain: _, disabled: _, blocked: _,
        id: _, imported: _, manage_token: _,
    } = link;
    let options = [
        (editable, "editable"),
        (permanent, "permanent"),
        (forward_query, "forward_query"),
        (&(query_precedence == "visit"), "the visit's query wins"),
        (forward_path, "forward_path"),
        (has_password, "password"),
        (erased, "erased"),
    ];
    let options = options.into_iter().filter_map(|(is_on, name)| is_on.then_some(name));
    let fields = [
        ("Short link", short_url.clone()),
        ("Target", or_blank(url.as_ref())),
        ("Status", status.clone()),
        ("Held for", held_for.join(", ")),
        ("Clicks", clicks.to_string()),
        ("Title", or_blank(title.as_ref())),
        ("Tags", tags.join(", ")),
        ("Workspace", or_blank(workspace.as_ref())),
        ("External id", or_blank(external_id.as_ref())),
        ("Old hosts", old_hosts.join(", ")),
        ("Created", created_at.to_string()),
        ("Created by", or_blank(created_by.as_ref())),
        ("Starts", or_blank(*starts_at)),
        ("Expires", or_blank(*expires_at)),
        (
            "Click limit",
            or_blank(
                max_clicks.zip(*clicks_left).map(|(max, left)| format!("{max}, with {left} left")),
            ),
        ),
        ("Afterwards", or_blank(expired_url.as_ref())),
        ("Card", or_blank(card.as_ref().map(|card| &card.title))),
        ("Options", Vec::from_iter(options).join(", ")),
    ];
    let rules = rules.iter().map(|RuleBody { countries, devices, languages, url }| {
        let conditions = [countries, devices, languages].into_iter().flatten();
        let conditions: Vec<_> = conditions.map(|values| values.join(", ")).collect();
        ("Rule", format!("{} → {url}", conditions.join(" and ")))
    });
    let variants = variants.iter().map(|VariantBody { name, url, weight }| {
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
        client.call(method, &path).query(&OnDomain { domain: self.host(), code: in_query })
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

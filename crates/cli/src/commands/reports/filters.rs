//! Which clicks a command is about.

use linnet_domain::Host;

use crate::commands::links::link::{LinkArgument, LinkName};

#[derive(clap::Args)]
pub struct Clicks {
    /// The link's code, or the whole short link [default: the workspace]
    code: Option<LinkName>,
    /// The link's domain, if it is not the default one. With no code, only clicks on this domain
    #[arg(long, value_name = "HOST")]
    domain: Option<Host>,
    #[command(flatten)]
    filters: Filters,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Filters (all must match; repeat one for alternatives)")]
struct Filters {
    /// The link had this tag at the time
    #[arg(long)]
    tag: Vec<String>,
    /// Two letters, such as DE
    #[arg(long)]
    country: Vec<String>,
    /// A host, or direct
    #[arg(long, value_name = "HOST")]
    referrer: Vec<String>,
    /// desktop, mobile, tablet or other
    #[arg(long)]
    device: Vec<String>,
    /// Such as Safari
    #[arg(long)]
    browser: Vec<String>,
    /// Such as Android
    #[arg(long)]
    system: Vec<String>,
    /// qr for scans of a QR code, or link
    #[arg(long)]
    via: Vec<String>,
    /// The target's utm_source, or none
    #[arg(long, value_name = "NAME")]
    utm_source: Vec<String>,
    /// The target's utm_medium, or none
    #[arg(long, value_name = "NAME")]
    utm_medium: Vec<String>,
    /// The target's utm_campaign, or none
    #[arg(long, value_name = "NAME")]
    utm_campaign: Vec<String>,
    /// The variant of an A/B test that was served
    #[arg(long, value_name = "NAME")]
    variant: Vec<String>,
    /// The rule that took the visitor, as the link's report names it
    #[arg(long, value_name = "NAME")]
    rule: Vec<String>,
}

impl Clicks {
    /// The link, if there is one, and the filters as the API names them.
    pub fn into_parts(self) -> (Option<LinkArgument>, Vec<(String, String)>) {
        let Self { code, mut domain, filters } = self;
        let link = code.map(|name| LinkArgument { name, domain: domain.take() });
        let all = [
            ("domain", domain.iter().map(Host::to_string).collect()),
            ("tag", filters.tag),
            ("country", filters.country),
            ("referrer", filters.referrer),
            ("device", filters.device),
            ("browser", filters.browser),
            ("system", filters.system),
            ("via", filters.via),
            ("utm_source", filters.utm_source),
            ("utm_medium", filters.utm_medium),
            ("utm_campaign", filters.utm_campaign),
            ("variant", filters.variant),
            ("rule", filters.rule),
        ];
        let pairs = all.into_iter().flat_map(|(name, values)| {
            values.into_iter().map(move |value| (name.to_owned(), value))
        });
        (link, pairs.collect())
    }
}

//! The six actions.

mod shorten;

use axum::http::StatusCode;
use jiff::Timestamp;
use linnet_domain::{AddressHash, Domain, Link, Lookup, Title};
use linnet_service::{
    Caller, CountedLink, Filter, LinkName, Result, Service, ServiceError, Sort, SortKey,
    WorkspaceTotals,
};

use crate::parameters::Parameters;
use crate::reply::{Fields, Reply};

/// The release whose API this is. Clients decide by it what they may ask for.
const VERSION: &str = "1.10.5";
const DATABASE_VERSION: &str = "507";
const NOT_FOUND: &str = "Error: short URL not found";
const NEEDS_STRUCTURE: &str = "Need either XML or JSON format for stats";
/// With the longest targets, a reply stays inside Lambda's 6 MB.
const MAX_LIMIT: usize = 500;

pub struct Call<'a> {
    pub service: &'a Service,
    pub caller: Caller,
    /// The domain that the client called. A keyword means a link on it.
    pub domain: Domain,
    pub network: AddressHash,
    pub parameters: &'a Parameters,
}

impl Call<'_> {
    pub async fn run(self) -> Result<Reply> {
        match self.parameters.get("action") {
            Some("shorturl") => self.shorten().await,
            Some("expand") => self.expand().await,
            Some("url-stats") => self.link_stats().await,
            Some("stats") => self.stats().await,
            Some("db-stats") => {
                Ok(statistics(Fields::default().group("db-stats", self.totals().await?)))
            }
            Some("version") => Ok(self.version()),
            _ => Ok(Reply::error(
                StatusCode::BAD_REQUEST,
                r#"Unknown or missing "action" parameter"#,
            )),
        }
    }

    async fn expand(&self) -> Result<Reply> {
        let name = self.named_link();
        let fields = Fields::default().text("keyword", &name.code);
        let Some(CountedLink { link, .. }) = self.find(&name).await? else {
            let fields = fields.text("message", NOT_FOUND).text("errorCode", "404");
            return Ok(Reply {
                status: StatusCode::NOT_FOUND,
                fields,
                simple: "not found".to_owned(),
            });
        };
        let fields = (fields.text("shorturl", self.short_url(&link)))
            .text("longurl", &link.routing.target)
            .text("title", title(&link))
            .text("message", "success")
            .text("statusCode", "200");
        Ok(Reply { status: StatusCode::OK, fields, simple: link.routing.target.to_string() })
    }

    async fn link_stats(&self) -> Result<Reply> {
        Ok(match self.find(&self.named_link()).await? {
            Some(link) => {
                let reply = statistics(Fields::default());
                Reply { fields: reply.fields.group("link", self.described(&link)), ..reply }
            }
            None => Reply {
                status: StatusCode::NOT_FOUND,
                fields: Fields::default().text("statusCode", "404").text("message", NOT_FOUND),
                simple: NEEDS_STRUCTURE.to_owned(),
            },
        })
    }

    async fn stats(&self) -> Result<Reply> {
        let mut fields = Fields::default();
        let links = self.listed().await?;
        if !links.is_empty() {
            let add = |list: Fields, (link, number)| {
                list.group(&format!("link_{number}"), self.described(link))
            };
            fields = fields.group("links", links.iter().zip(1..).fold(Fields::default(), add));
        }
        Ok(statistics(fields.group("stats", self.totals().await?)))
    }

    async fn listed(&self) -> Result<Vec<CountedLink>> {
        let [start, limit] = ["start", "limit"].map(|name| self.parameters.number(name));
        if limit == 0 {
            return Ok(Vec::new());
        } else if limit > MAX_LIMIT {
            return Err(ServiceError::invalid_limit(MAX_LIMIT));
        }
        let sort = match self.parameters.get("filter") {
            Some("last") => Some(Sort::NEWEST_FIRST),
            Some("rand" | "random") => None,
            Some("bottom") => Some(Sort::ascending(SortKey::Clicks)),
            _ => Some(Sort::descending(SortKey::Clicks)),
        };
        let places = start..start.saturating_add(limit);
        let page =
            self.service.links().numbered_page(&self.caller, Filter::everything(), sort, places);
        Ok(page.await?.0)
    }

    fn version(&self) -> Reply {
        let mut fields = Fields::default().text("version", VERSION);
        if self.parameters.number("db") == 1 {
            fields = fields.text("db_version", DATABASE_VERSION);
        }
        Reply { status: StatusCode::OK, fields, simple: VERSION.to_owned() }
    }

    async fn totals(&self) -> Result<Fields> {
        let WorkspaceTotals { links, clicks } =
            self.service.links().workspace_totals(&self.caller).await?;
        Ok(Fields::default().number("total_links", links).number("total_clicks", clicks.people))
    }

    /// By its keyword, or by the whole short link.
    fn named_link(&self) -> LinkName {
        let text = self.parameters.get("shorturl").unwrap_or_default();
        let whole = Lookup::from_short_url(text).filter(|_| text.contains("://")).and_then(
            |(host, lookup)| {
                Some(LinkName {
                    code: lookup.into_code()?.to_string(),
                    domain: Some(host.to_string()),
                })
            },
        );
        whole.unwrap_or_else(|| LinkName { code: text.to_owned(), domain: self.host() })
    }

    async fn find(&self, name: &LinkName) -> Result<Option<CountedLink>> {
        self.service.links().in_use(&self.caller, name).await
    }

    /// Linnet keeps no addresses, but clients need the field.
    fn described(&self, CountedLink { link, clicks }: &CountedLink) -> Fields {
        (Fields::default().text("shorturl", self.short_url(link)))
            .text("url", &link.routing.target)
            .text("title", title(link))
            .text("timestamp", date(link.origin.created_at))
            .text("ip", "")
            .number("clicks", clicks.people)
    }

    fn host(&self) -> Option<String> {
        self.domain.host().map(ToString::to_string)
    }

    fn short_url(&self, link: &Link) -> String {
        self.service.policy().base_url.short_url(&link.key)
    }
}

fn statistics(fields: Fields) -> Reply {
    let fields = fields.text("statusCode", "200").text("message", "success");
    Reply { status: StatusCode::OK, fields, simple: NEEDS_STRUCTURE.to_owned() }
}

/// YOURLS, too, gives the address where it could fetch no title.
fn title(link: &Link) -> &str {
    link.labels.title.as_ref().map_or(link.routing.target.as_str(), Title::as_str)
}

fn date(time: Timestamp) -> String {
    jiff::tz::TimeZone::UTC.to_datetime(time).strftime("%Y-%m-%d %H:%M:%S").to_string()
}

//! The action `shorturl`.

use axum::http::StatusCode;
use linnet_domain::{Link, Target, TargetError};
use linnet_http::ApiError;
use linnet_service::{
    CountedLink, ErrorKind, Filter, Flag, LinkName, NewLink, Result, ServiceError,
};
use linnet_wire::CreateRequest;

use super::{Call, date, title};
use crate::reply::{Fields, Reply};

const MAX_QUOTED_CHARS: usize = 60;

impl Call<'_> {
    pub(super) async fn shorten(&self) -> Result<Reply> {
        let given = |name| self.parameters.get(name).map(str::to_owned);
        let request = CreateRequest {
            url: given("url").unwrap_or_default(),
            alias: given("keyword"),
            title: given("title"),
            domain: self.host(),
            editable: Some(true),
            ..CreateRequest::default()
        };
        if let Some(existing) = self.existing(&request).await? {
            return Ok(self.exists_already(&existing));
        }
        let new = NewLink::new(request, None, None);
        Ok(match self.service.links().create(&self.caller, self.network, &new).await {
            Ok(created) => self.added(&created.details.link),
            Err(error) => refused(error),
        })
    }

    /// With a keyword, only that link will do, since the caller may be about to print it.
    async fn existing(&self, request: &CreateRequest) -> Result<Option<CountedLink>> {
        let Ok(target) = Target::parse_with_any_scheme(&request.url) else { return Ok(None) };
        let is_same = |link: &Link| link.routing.target == target && link.key.domain == self.domain;
        if let Some(code) = request.alias.clone() {
            let holder = self.find(&LinkName { code, domain: self.host() }).await?;
            return Ok(holder.filter(|holder| is_same(&holder.link)));
        }
        let same =
            [Filter::url(&target), Filter::domain(&self.domain), !Filter::flag(Flag::Restricted)];
        self.service
            .links()
            .existing(&self.caller, Filter::all(same), &Link::is_unconditional)
            .await
    }

    fn added(&self, link: &Link) -> Reply {
        let message = format!("{} added to database", quoted(&link.routing.target));
        self.about(outcome(StatusCode::OK, "", message), link, summary(link))
    }

    /// YOURLS answers this with an error that still holds the existing link. Many clients read only
    /// `shorturl`.
    fn exists_already(&self, CountedLink { link, clicks }: &CountedLink) -> Reply {
        let short_url = self.short_url(link);
        let name = short_url.split_once("://").map_or("", |(_, name)| name);
        let message = format!(
            "{} already exists in database (short URL: {name})",
            quoted(&link.routing.target)
        );
        self.about(
            outcome(StatusCode::BAD_REQUEST, "error:url", message),
            link,
            summary(link).number("clicks", clicks.people),
        )
    }

    fn about(&self, Reply { status, fields, .. }: Reply, link: &Link, summary: Fields) -> Reply {
        let simple = self.short_url(link);
        let fields =
            fields.group("url", summary).text("title", title(link)).text("shorturl", &simple);
        Reply { status, fields, simple }
    }
}

fn refused(error: ServiceError) -> Reply {
    let invalid = |code, message: &str| outcome(StatusCode::BAD_REQUEST, code, message.to_owned());
    match (error.kind(), error.reason().downcast_ref()) {
        (_, Some(TargetError::Empty)) => invalid("error:nourl", "Missing or malformed URL"),
        (_, Some(TargetError::OwnDomain)) => invalid("error:noloop", "URL is a short URL"),
        (_, Some(_)) => invalid("error:nourl", &error.to_string()),
        (ErrorKind::AliasTaken, _) => invalid(
            "error:keyword",
            &format!("Short URL {} already exists in database or is reserved", error.value()),
        ),
        (ErrorKind::InvalidAlias | ErrorKind::AliasShadows, _) => {
            invalid("error:keyword", &error.to_string())
        }
        _ => {
            let ApiError(problem) = error.into();
            outcome(problem.status(), "error:refused", problem.detail().to_owned())
        }
    }
}

fn outcome(status: StatusCode, code: &str, message: String) -> Reply {
    let (word, error_code) =
        if status.is_success() { ("success", "") } else { ("fail", status.as_str()) };
    let fields =
        (Fields::default().text("status", word).text("code", code).text("message", message))
            .text("errorCode", error_code)
            .text("statusCode", status.as_str());
    Reply { status, fields, simple: String::new() }
}

fn summary(link: &Link) -> Fields {
    (Fields::default().text("keyword", &link.key.code).text("url", &link.routing.target))
        .text("title", title(link))
        .text("date", date(link.origin.created_at))
        .text("ip", "")
}

fn quoted(target: &Target) -> String {
    match target.as_str() {
        long if long.len() > MAX_QUOTED_CHARS => format!("{long:.*}[...]", MAX_QUOTED_CHARS - 5),
        short => short.to_owned(),
    }
}

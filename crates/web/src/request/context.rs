use axum::extract::FromRequestParts;
use axum::http::Method;
use axum::http::request::Parts;
use linnet_domain::{LinkKey, Role, Secret, SecretKind, Workspace};
use linnet_runtime::Viewer;
use linnet_service::{Caller, Result, Service, ServiceError};

use crate::reply::{Done, Failure};
use crate::request::cookies;
use crate::request::fields::Fields;
use crate::request::local_time::LocalTime;
use crate::request::upload::Attachments;

/// The field in which a draft names the workspace that its form was opened in.
const DRAFT_WORKSPACE: &str = "draft_workspace";

/// Input that was sent after its session had ended.
#[derive(Clone)]
pub struct Draft {
    /// Where the form was posted, which is also where it is shown.
    pub address: String,
    pub fields: Fields,
    /// The browser may not have this session's cookie yet.
    pub session: Secret,
}

/// One request for a page: who is asking, and what they sent. The gate makes it.
#[derive(Clone)]
pub struct PageContext {
    pub service: Service,
    pub caller: Caller,
    /// Who they would be without a session.
    pub stranger: Caller,
    /// The token of a session that is still good.
    pub session: Option<Secret>,
    /// The workspace that root has chosen. Anyone else is in one already.
    pub chosen_workspace: Option<String>,
    /// Whether this page has taken a person to another of their workspaces.
    pub has_switched: bool,
    pub time: LocalTime,
    pub path: String,
    /// The path with the query.
    pub address: String,
    /// Whether asking for that address again would give the same page, and do nothing else.
    pub is_repeatable: bool,
    pub query: Fields,
    /// The form that was posted.
    pub sent: Fields,
    pub attachments: Attachments,
    /// What was typed into this page's form before the session ended.
    pub draft: Option<Fields>,
}

impl PageContext {
    pub fn new(service: Service, head: &Parts) -> Self {
        let zone = cookies::read(&head.headers, cookies::ZONE).unwrap_or_default();
        let draft = head.extensions.get::<Draft>().map(|draft| draft.fields.clone());
        let stranger = Caller::anonymous(
            head.extensions.get::<Viewer>().is_some_and(|viewer| viewer.is_local),
        );
        Self {
            caller: stranger.clone(),
            stranger,
            session: None,
            chosen_workspace: None,
            has_switched: false,
            time: LocalTime::new(&zone, service.now()),
            path: head.uri.path().to_owned(),
            address: head.uri.path_and_query().map(ToString::to_string).unwrap_or_default(),
            is_repeatable: head.method != Method::POST && draft.is_none(),
            query: Fields::parse(head.uri.query().unwrap_or_default().as_bytes()),
            sent: Fields::default(),
            attachments: Attachments::new(),
            draft,
            service,
        }
    }

    /// A private link shows the same to everyone who has it, signed in or not.
    pub async fn identify(&mut self, head: &Parts) -> Result<()> {
        let cookie = |name| cookies::read(&head.headers, name);
        let session = (head.extensions.get::<Draft>().map(|draft| draft.session.clone()))
            .or_else(|| cookie(cookies::SESSION).as_deref().map(Secret::offered));
        let wanted = cookie(cookies::WORKSPACE).and_then(|name| name.parse::<Workspace>().ok());
        if let Some(token) = self.query.given("token").as_deref().map(Secret::offered) {
            // A key must never work from an address, or people would put it there.
            if !token.looks_like(SecretKind::ManageToken) {
                return Err(ServiceError::link_not_found());
            }
            self.caller = self.service.access().authenticate(&token).await?;
        } else if let Some(token) = session
            && let Some(caller) =
                self.service.access().resume_session(&token, wanted.as_ref()).await?
        {
            self.chosen_workspace =
                caller.is_root().then(|| wanted.unwrap_or_default().to_string());
            (self.caller, self.session) = (caller, Some(token));
        }
        Ok(())
    }

    /// The workspace that the posted form, or the draft, was opened in.
    pub fn form_workspace(&self) -> Option<Workspace> {
        let name = match &self.draft {
            Some(draft) => draft.text(DRAFT_WORKSPACE),
            None => self.sent.text("form_token").split_once('.')?.0,
        };
        name.parse().ok()
    }

    /// Acts in this workspace from here on, if the session may. Returns whether it may.
    pub async fn enter(&mut self, workspace: &Workspace) -> Result<bool> {
        if self.caller.is_root() {
            self.chosen_workspace = Some(workspace.to_string());
        } else if let Some(token) = &self.session
            && let Some(caller) =
                self.service.access().resume_session(token, Some(workspace)).await?
            && caller.membership().is_some_and(|(_, own, _)| own == workspace)
        {
            self.caller = caller;
        }
        Ok(self.workspace() == workspace.as_str())
    }

    /// It names the page's workspace, since another tab can switch to another before the form is sent.
    pub fn form_token(&self) -> String {
        self.session_proof()
            .map(|proof| format!("{}.{proof}", self.workspace()))
            .unwrap_or_default()
    }

    /// Whether the posted form comes from a page of this session.
    pub fn has_own_form_token(&self) -> bool {
        let hash = |text: &str| Secret::offered(text).hash();
        let sent = self.sent.text("form_token").split_once('.');
        sent.zip(self.session_proof()).is_some_and(|((_, sent), own)| hash(sent) == hash(&own))
    }

    /// Another site cannot read the session's cookie, so it cannot work this out.
    fn session_proof(&self) -> Option<String> {
        Some(
            Secret::offered(&format!("form {}", self.session.as_ref()?.reveal()))
                .hash()
                .to_string(),
        )
    }

    /// What the person typed or chose in the form that was posted, as a draft. A plain button has nothing.
    pub fn input(&self) -> Option<Fields> {
        let input =
            Some(self.sent.clone().without("form_token")).filter(|input| !input.is_empty())?;
        Some(input.with_all(DRAFT_WORKSPACE, self.form_workspace()))
    }

    pub fn is_person(&self) -> bool {
        self.caller.person().is_some()
    }

    pub fn has_sign_on(&self) -> bool {
        self.service.policy().sign_on().is_some()
    }

    pub fn may_write(&self) -> bool {
        self.caller.require_role(Role::Write, "").is_ok()
    }

    pub fn may_administer(&self) -> bool {
        self.caller.require_role(Role::Admin, "").is_ok()
    }

    pub fn workspace(&self) -> &str {
        let own = self.caller.membership().map(|(_, workspace, _)| workspace.as_str());
        own.or(self.chosen_workspace.as_deref()).unwrap_or_default()
    }

    /// The workspace that the form or the address names, and otherwise the present one.
    pub fn named_workspace(&self) -> &str {
        let named = [&self.sent, &self.query].map(|fields| fields.text("workspace"));
        named.into_iter().find(|name| !name.is_empty()).unwrap_or(self.workspace())
    }

    /// The public forms have no time on them, so they need not wait for the browser's zone.
    pub fn shows_times(&self) -> bool {
        self.session.is_some() || self.query.has("token")
    }

    pub fn done(&self) -> Option<Done> {
        self.query.text("done").parse().ok()
    }

    pub fn default_host(&self) -> &str {
        self.service.policy().base_url.authority()
    }

    /// A short link as people say it: with no scheme, and its code in its own script.
    pub fn short_name(&self, link: &LinkKey) -> String {
        format!("{}/{}", self.host_of(link), link.code)
    }

    pub fn host_of<'a>(&'a self, link: &'a LinkKey) -> &'a str {
        link.domain.host().map_or(self.default_host(), |host| host.as_str())
    }
}

impl<S: Sync> FromRequestParts<S> for PageContext {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Failure> {
        parts.extensions.remove().ok_or_else(Failure::not_found)
    }
}

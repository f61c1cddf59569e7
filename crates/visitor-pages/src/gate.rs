//! The page before a link: it asks for the password, or else for the press of a button.

use axum::http::StatusCode;
use linnet_domain::pass::Attempt;
use linnet_domain::{BaseUrl, Card, Link, Target, Title};

use url::form_urlencoded;

use crate::Notice;
use crate::page::{Icon, Markup, Page};
use crate::words::Words;

/// On the link's own host. CloudFront takes a POST only under `/app/`.
pub const UNLOCK_PATH: &str = "/app/unlock";

/// Encoded, it still fits in an address that CloudFront takes.
const MAX_VISIT_IN_ADDRESS: usize = 2_000;
const FORM: &str = r#"<form method="post" action="{}"><input type="hidden" name="visit" value="{}"><input type="hidden" name="attempt" value="{}">"#;
const PASSWORD: &str = r#"<label for="password">{}</label>
<input type="password" id="password" name="password" required autofocus autocomplete="off""#;

#[derive(Clone, Copy)]
pub enum Refusal {
    WrongPassword,
    TooManyGuesses { seconds: u32 },
}

/// It holds nothing of the target.
pub struct Gate {
    has_password: bool,
    has_limit: bool,
    card: Option<Box<Card>>,
    short_url: String,
    visit: String,
    attempt: Attempt,
    refusal: Option<Refusal>,
}

impl Notice {
    /// `visit` is the path and query that were asked for.
    pub fn gate(
        link: &Link,
        base_url: &BaseUrl,
        visit: String,
        attempt: Attempt,
        refusal: Option<Refusal>,
    ) -> Self {
        Self::Gate(Box::new(Gate {
            has_password: link.access.password.is_some(),
            has_limit: link.access.click_limit.is_some(),
            card: link.labels.card.clone(),
            short_url: base_url.short_url(&link.key),
            visit,
            attempt,
            refusal,
        }))
    }
}

impl Gate {
    pub(crate) fn page(&self, words: &Words) -> Page {
        let (status, complaint) = match self.refusal {
            None => (StatusCode::OK, None),
            Some(Refusal::WrongPassword) => {
                (StatusCode::FORBIDDEN, Some(words.wrong_password.to_owned()))
            }
            Some(Refusal::TooManyGuesses { seconds }) => {
                let advice = words.too_many_guesses.replace("{}", &seconds.to_string());
                (StatusCode::TOO_MANY_REQUESTS, Some(advice))
            }
        };
        let mut page = match (self.has_password, self.has_limit) {
            (true, _) => Page::new(status, Icon::Lock, words.password),
            (false, true) => Page::new(status, Icon::Link, words.limited),
            (false, false) => Page::new(status, Icon::Link, words.confirm),
        };
        if let Some(card) = &self.card {
            add_card(&mut page.head, card, &self.short_url);
        }

        page.body.add(FORM, &[&self.action(), &self.visit, &self.attempt.to_string()]);
        if self.has_password {
            page.body.add(PASSWORD, &[words.password_label]);
            match &complaint {
                Some(text) => page
                    .body
                    .add(r#" aria-describedby="error"><p id="error" role="alert">{}</p>"#, &[text]),
                None => page.body.add(">", &[]),
            }
        }
        page.body.add("<button>{}</button></form>", &[words.open]);
        match self.refusal {
            Some(Refusal::TooManyGuesses { seconds }) => page.retry_after(seconds),
            _ => page,
        }
    }

    /// A refusal is shown at this address, so it names the link for whoever opens it again.
    fn action(&self) -> String {
        if self.visit.len() > MAX_VISIT_IN_ADDRESS {
            return UNLOCK_PATH.to_owned();
        }
        let encoded: String = form_urlencoded::byte_serialize(self.visit.as_bytes()).collect();
        format!("{UNLOCK_PATH}?visit={encoded}")
    }
}

fn add_card(head: &mut Markup, Card { title, description, image }: &Card, short_url: &str) {
    let tags = [
        ("og:type", Some("website")),
        ("og:url", Some(short_url)),
        ("og:title", Some(title.as_str())),
        ("og:description", description.as_ref().map(Title::as_str)),
        ("og:image", image.as_ref().map(Target::as_str)),
    ];
    for (property, content) in tags.into_iter().filter_map(|(name, text)| Some((name, text?))) {
        head.add("<meta property=\"{}\" content=\"{}\">\n", &[property, content]);
    }
    let size = if image.is_some() { "summary_large_image" } else { "summary" };
    head.add("<meta name=\"twitter:card\" content=\"{}\">\n", &[size]);
}

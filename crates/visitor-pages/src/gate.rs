//! The page before a link: it asks for the password, or else for the press of a button.

use axum::http::StatusCode;
use linnet_domain::pass::Attempt;
use linnet_domain::{BaseUrl, Card, Link, Target, Title};

use crate::notice::{Icon, Markup, Notice};

/// On the link's own host. CloudFront takes a POST only under `/app/`.
pub const UNLOCK_PATH: &str = "/app/unlock";

const FORM: &str = r#"<form method="post" action="{}"><input type="hidden" name="visit" value="{}"><input type="hidden" name="attempt" value="{}">"#;
const PASSWORD: &str = r#"<label for="password">Password</label>
<input type="password" id="password" name="password" required autofocus autocomplete="off""#;

#[derive(Clone, Copy)]
pub enum Refusal {
    WrongPassword,
    TooManyGuesses { seconds: u32 },
}

/// It never shows the target. `visit` is the path and query that were asked for.
pub fn gate(
    link: &Link,
    base_url: &BaseUrl,
    visit: &str,
    attempt: Attempt,
    refusal: Option<Refusal>,
) -> Notice {
    let (status, complaint) = match refusal {
        None => (StatusCode::OK, None),
        Some(Refusal::WrongPassword) => {
            (StatusCode::FORBIDDEN, Some("That is not the password.".to_owned()))
        }
        Some(Refusal::TooManyGuesses { seconds }) => {
            let advice = format!("That was too many tries. Wait {seconds} seconds, and try again.");
            (StatusCode::TOO_MANY_REQUESTS, Some(advice))
        }
    };
    let (icon, title, text) = match (&link.access.password, &link.access.click_limit) {
        (Some(_), _) => (
            Icon::Lock,
            "This link needs a password",
            "Whoever shared it can tell you the password.",
        ),
        (_, Some(_)) => {
            (Icon::Link, "Open this link?", "It can be opened only a limited number of times.")
        }
        (None, None) => (Icon::Link, "Open this link?", "Press the button to go on."),
    };
    let mut notice = Notice::new(status, icon, title, text);
    if let Some(card) = &link.labels.card {
        add_card(&mut notice.head, card, &base_url.short_url(&link.key));
    }

    notice.body.add(FORM, &[UNLOCK_PATH, visit, &attempt.to_string()]);
    if link.access.password.is_some() {
        notice.body.add(PASSWORD, &[]);
        match &complaint {
            Some(text) => notice
                .body
                .add(r#" aria-describedby="error"><p id="error" role="alert">{}</p>"#, &[text]),
            None => notice.body.add(">", &[]),
        }
    }
    notice.body.add("<button>Open the link</button></form>", &[]);
    match refusal {
        Some(Refusal::TooManyGuesses { seconds }) => notice.retry_after(seconds),
        _ => notice,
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

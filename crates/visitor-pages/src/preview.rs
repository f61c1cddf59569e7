//! `/{code}+`: where a link goes, before one follows it.

use std::collections::BTreeSet;

use axum::http::StatusCode;
use linnet_domain::{BaseUrl, Link, Target};

use crate::Notice;
use crate::page::{Icon, Page};
use crate::words::Words;

const TARGET: &str = r#"<p class="target" dir="ltr"><a href="{}" rel="nofollow">{}</a></p>"#;
const REPORT_FORM: &str = r#"<details><summary>{}</summary>
<form method="post" action="{}/app/report"><input type="hidden" name="short_url" value="{}"><input type="hidden" name="from_preview">
<label for="reason">{}</label>
<textarea id="reason" name="reason" rows="4" maxlength="2000" dir="auto" required></textarea>
<button>{}</button></form></details>"#;

pub struct Preview {
    base_url: String,
    short_url: String,
    targets: BTreeSet<Target>,
    is_editable: bool,
    has_fallback: bool,
}

impl Notice {
    /// `targets` are those that this visitor may know of. A protected link has none.
    pub fn preview(link: &Link, targets: BTreeSet<Target>, base_url: &BaseUrl) -> Self {
        Self::Preview(Box::new(Preview {
            base_url: base_url.to_string(),
            short_url: base_url.short_url(&link.key),
            targets,
            is_editable: link.editable,
            has_fallback: link.routing.fallback.is_some(),
        }))
    }
}

impl Preview {
    pub(crate) fn page(&self, words: &Words) -> Page {
        let (icon, title, text) = match self.targets.len() {
            0 => (Icon::Lock, words.protected.title.to_owned(), words.protected.text),
            1 => (Icon::Link, self.heading(words), words.goes_to),
            _ => (Icon::Link, self.heading(words), words.goes_to_one_of),
        };
        let text = text.replace("{}", &self.short_url);
        let mut page = Page::with_text(StatusCode::OK, icon, &title, &text);
        for target in &self.targets {
            page.body.add(TARGET, &[target.as_str(); 2]);
        }
        let fixedness = match (self.is_editable, self.has_fallback) {
            (true, _) => words.editable,
            (false, true) => words.fixed_with_fallback,
            (false, false) => words.fixed,
        };
        page.body.add("<p>{}</p>", &[fixedness]);
        page.body.add(
            REPORT_FORM,
            &[
                words.report,
                &self.base_url,
                &self.short_url,
                words.report_question,
                words.send_report,
            ],
        );
        page
    }

    fn heading(&self, words: &Words) -> String {
        let sites: BTreeSet<_> =
            self.targets.iter().map(|target| target.host().filter(|_| target.is_web())).collect();
        match sites.first() {
            Some(Some(host)) if sites.len() == 1 => words.leads_to.replace("{}", host.as_str()),
            _ if sites.len() == 1 => words.opens_app.to_owned(),
            _ => words.several_sites.to_owned(),
        }
    }
}

//! As much of a browser as the dashboard needs without scripts: cookies, redirects and forms.

use std::collections::BTreeMap;

use scraper::{ElementRef, Html, Selector};

use super::{App, Call, Reply, get, request};

pub struct Browser<'a> {
    app: &'a App,
    pub cookies: BTreeMap<String, String>,
}

pub struct Page {
    pub address: String,
    pub reply: Reply,
    html: Html,
}

impl<'a> Browser<'a> {
    pub fn new(app: &'a App) -> Self {
        Self { app, cookies: BTreeMap::new() }
    }

    pub async fn signed_in(app: &'a App, key: &str) -> Self {
        let mut browser = Self::new(app);
        let page = browser.fill_in("/app/sign-in", &[("key", key)]).await;
        assert_eq!(page.address, "/app/links", "{}", page.text("main"));
        browser
    }

    pub fn in_zone(mut self, zone: &str) -> Self {
        self.cookies.insert("linnet_zone".to_owned(), zone.to_owned());
        self
    }

    pub fn with_cookies(&self, call: Call) -> Call {
        let cookies: Vec<_> =
            self.cookies.iter().map(|(name, value)| format!("{name}={value}")).collect();
        call.header("cookie", cookies.join("; "))
    }

    /// Follows no redirect.
    pub async fn send(&mut self, call: Call) -> Reply {
        let reply = self.app.send(self.with_cookies(call)).await;
        for line in reply.headers.get_all("set-cookie") {
            let (name, value) =
                line.to_str().unwrap().split(';').next().unwrap().split_once('=').unwrap();
            self.cookies.insert(name.to_owned(), value.to_owned());
        }
        reply
    }

    pub async fn open(&mut self, address: &str) -> Page {
        self.arrive(get(address)).await
    }

    /// Opens a page and sends its first form.
    pub async fn fill_in(&mut self, address: &str, typed: &[(&str, &str)]) -> Page {
        let page = self.open(address).await;
        self.submit(&page, "main form", typed).await
    }

    pub async fn open_workspace(&mut self, name: &str) -> Page {
        let list = self.open("/app/workspaces").await;
        self.submit(&list, "[action='/app/workspaces']", &[("workspace", name)]).await
    }

    /// What is typed takes the place of all the form's fields of that name.
    pub async fn submit(&mut self, page: &Page, form: &str, typed: &[(&str, &str)]) -> Page {
        let form = page.all(form).into_iter().next().expect(form);
        let mut fields = values_of(form);
        fields.retain(|(name, _)| typed.iter().all(|(other, _)| other != name));
        fields.extend(typed.iter().map(|&(name, value)| (name, value.to_owned())));
        let post = request("POST", form.attr("action").unwrap_or(&page.address))
            .header("sec-fetch-site", "same-origin");
        self.arrive(match form.attr("enctype") {
            Some(kind) => {
                post.header("content-type", format!("{kind}; boundary=cut")).body(in_parts(&fields))
            }
            None => post.body(
                url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish(),
            ),
        })
        .await
    }

    async fn arrive(&mut self, mut call: Call) -> Page {
        for _ in 0..5 {
            let address = call.0.uri().to_string();
            let reply = self.send(call).await;
            match reply.header("location") {
                "" => return Page { address, html: Html::parse_document(&reply.text), reply },
                next => call = get(next),
            }
        }
        panic!("too many redirects");
    }
}

impl Page {
    pub fn all(&self, selector: &str) -> Vec<ElementRef<'_>> {
        self.html.select(&Selector::parse(selector).unwrap()).collect()
    }

    /// The text of each match, with its spaces collapsed.
    pub fn texts(&self, selector: &str) -> Vec<String> {
        let text = |each: ElementRef<'_>| {
            each.text().collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ")
        };
        self.all(selector).into_iter().map(text).collect()
    }

    pub fn text(&self, selector: &str) -> String {
        self.texts(selector).join(" ")
    }

    #[track_caller]
    pub fn attribute(&self, selector: &str, name: &str) -> &str {
        self.all(selector).first().expect(selector).attr(name).unwrap()
    }

    /// The one field that is marked as wrong, as `NAME=VALUE: MESSAGE`.
    #[track_caller]
    pub fn error(&self) -> String {
        let [field] = self.all("[aria-invalid]")[..] else { panic!("{}", self.text("main")) };
        assert!(self.all("details:not([open]) [aria-invalid]").is_empty(), "the error is hidden");
        let value = field.attr("value").map_or_else(|| field.text().collect(), str::to_owned);
        format!(
            "{}={value}: {}",
            field.attr("name").unwrap(),
            self.text(".field:has([aria-invalid]) #error")
        )
    }
}

fn in_parts(fields: &[(&str, String)]) -> String {
    let parts = fields.iter().map(|(name, value)| {
        let file = if *name == "file" { "; filename=\"links.csv\"" } else { "" };
        format!("--cut\r\nContent-Disposition: form-data; name=\"{name}\"{file}\r\n\r\n{value}\r\n")
    });
    parts.chain(["--cut--\r\n".to_owned()]).collect()
}

fn values_of(form: ElementRef<'_>) -> Vec<(&str, String)> {
    let first = |within: ElementRef<'_>, selector| {
        Some(within.select(&Selector::parse(selector).unwrap()).next()?.attr("value")?.to_owned())
    };
    let controls = Selector::parse(":is(input, select, textarea)[name]").unwrap();
    let value_of = |control: ElementRef<'_>| match (control.value().name(), control.attr("type")) {
        ("select", _) => first(control, "[selected]").or_else(|| first(control, "option")),
        ("textarea", _) => Some(control.text().collect()),
        (_, Some("checkbox")) => {
            control.attr("checked").map(|_| control.attr("value").unwrap_or("on").to_owned())
        }
        _ => Some(control.attr("value").unwrap_or_default().to_owned()),
    };
    form.select(&controls)
        .filter_map(|control| Some((control.attr("name")?, value_of(control)?)))
        .collect()
}

/// Where a link's password page sends its form, and what.
pub fn password_form(page: &str, password: &str) -> (String, String) {
    let html = scraper::Html::parse_document(page);
    let attribute = |selector, name| {
        html.select(&scraper::Selector::parse(selector).unwrap())
            .next()
            .expect(selector)
            .attr(name)
            .unwrap()
    };
    let fields = [
        ("visit", attribute("[name=visit]", "value")),
        ("attempt", attribute("[name=attempt]", "value")),
        ("password", password),
    ];
    let body = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
    (attribute("form", "action").to_owned(), body)
}

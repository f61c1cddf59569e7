//! Says what was wrong in a person's words, beside the field that it is about.

use linnet_clicks::RangeError;
use linnet_domain::{AliasError, ExpiryError, LabelError, RuleError, TargetError};
use linnet_service::{ErrorKind, ServiceError};

pub const UNAVAILABLE: &str = "something went wrong on our side; try again in a moment";

pub struct Complaint {
    /// Empty if no field is at fault.
    pub field: String,
    /// Which of the fields of that name.
    pub row: usize,
    pub message: String,
}

impl Complaint {
    /// `path` is a field as the API names it. `rules[2].countries[0]` is `rules.countries` in row 2.
    pub fn on(path: &str, message: impl ToString) -> Self {
        let (field, row) = match path.split(['[', ']']).collect::<Vec<_>>()[..] {
            [list, row, column, ..] => (format!("{list}{column}"), row.parse().unwrap_or(0)),
            _ => (path.to_owned(), 0),
        };
        Self { field, row, message: sentence(&message.to_string()) }
    }

    pub fn about(error: &ServiceError) -> Self {
        let field = error.field().unwrap_or_default();
        let reason = error.reason();
        if let Some(cause) = reason.downcast_ref() {
            return about_routing(field, cause);
        }
        let words = (reason.downcast_ref().map(about_address))
            .or_else(|| reason.downcast_ref().map(about_name))
            .or_else(|| reason.downcast_ref().and_then(|cause| about_label(field, cause)))
            .or_else(|| reason.downcast_ref().and_then(about_time).map(str::to_owned))
            .or_else(|| reason.downcast_ref().and_then(about_range).map(str::to_owned));
        Self::on(field, words.unwrap_or_else(|| by_kind(error)))
    }
}

/// In the words of the form's labels.
pub fn about_qr(problem: &linnet_runtime::Problem) -> String {
    sentence(
        &problem
            .detail()
            .replace("color", "the dark colour")
            .replace("than background", "than the background"),
    )
}

/// Gives a message a capital and a full stop, unless it begins with a host or the like.
pub fn sentence(message: &str) -> String {
    let mut sentence = format!("{}.", message.trim_end_matches('.'));
    let first_word = message.split(' ').next().unwrap_or_default();
    if !first_word.contains('.')
        && let Some(initial) = sentence.get_mut(..1)
    {
        initial.make_ascii_uppercase();
    }
    sentence
}

fn by_kind(error: &ServiceError) -> String {
    let words = match (error.kind(), error.field()) {
        (ErrorKind::AliasTaken, _) => {
            &format!("the name “{}” is taken; try another", error.value())
        }
        (ErrorKind::AliasShadows, _) => {
            &format!("{}; try another", error.message_with_subject("the name"))
        }
        (ErrorKind::InvalidWorkspace | ErrorKind::InvalidRole, _)
        | (_, Some("password" | "reason")) => &error.to_string(),
        (ErrorKind::InvalidUrl, Some("url")) => &error.message_with_subject("this address"),
        (ErrorKind::InvalidField, Some("events")) => "choose at least one kind of event",
        (ErrorKind::InvalidField, Some("max_clicks")) => "enter a whole number, 1 or more",
        (ErrorKind::ExternalIdUsed, _) => "another link has this ID",
        (ErrorKind::IdempotencyKeyUsed, _) => {
            "this form has made its link already; open a new one to make another"
        }
        (ErrorKind::RateLimited { seconds }, _) => {
            &format!("that was a lot in a short time; wait {seconds} seconds and try again")
        }
        (ErrorKind::TryAgain, _) => UNAVAILABLE,
        _ => &error.message_with_subject("this"),
    };
    words.to_owned()
}

fn about_label(field: &str, cause: &LabelError) -> Option<String> {
    match (field, cause) {
        ("card.title", LabelError::Empty) => Some("a card needs a headline".to_owned()),
        ("tags", LabelError::TooManyTags) => Some(format!("tags {cause}")),
        ("tags", _) => Some(format!("a tag {cause}")),
        _ => None,
    }
}

fn about_address(cause: &TargetError) -> String {
    let words = match cause {
        TargetError::Empty => "enter a web address",
        TargetError::InText(found) => return format!("enter only the address, {found}"),
        TargetError::Several => "this is more than one address; enter only one",
        TargetError::TooLong => "this address is too long",
        TargetError::NoScheme | TargetError::Malformed(_) | TargetError::ImpossibleHost => {
            "this does not look like a web address, such as https://example.com/page"
        }
        TargetError::Scheme(_) => "only addresses that begin with https:// or http:// can be used",
        TargetError::SchemeTwice => "this address begins with https:// or http:// twice",
        TargetError::Credentials => {
            "this address has a user name or password in it, which can hide where it leads"
        }
        TargetError::OwnDomain => {
            "this is one of our own short links; enter the address that it should lead to"
        }
        TargetError::Denied(host) => return format!("links to {host} are not allowed here"),
        TargetError::PlaceholderInHost => return format!("this address {cause}"),
    };
    words.to_owned()
}

fn about_name(cause: &AliasError) -> String {
    match cause {
        AliasError::Character(' ') => "a name cannot have spaces; try a hyphen".to_owned(),
        AliasError::Character(other) => {
            format!("a name cannot have {other:?} in it; use letters, digits, hyphens and emoji")
        }
        AliasError::Reserved(_) => "this name is kept for our own pages; try another".to_owned(),
        AliasError::Empty
        | AliasError::TooLong
        | AliasError::OuterDot
        | AliasError::Segments
        | AliasError::FinalPlus => {
            format!("this name {cause}")
        }
    }
}

fn about_routing(path: &str, cause: &RuleError) -> Complaint {
    match (path, cause) {
        (_, RuleError::NoCondition) => {
            Complaint::on(&format!("{path}.countries"), "give a country, a device or a language")
        }
        ("variants", RuleError::Count(fewest, most)) => {
            Complaint::on("variants.url", format!("an A/B test needs {fewest} to {most} variants"))
        }
        (_, RuleError::AllPaused) => {
            Complaint::on("variants.weight", "at least one variant must have a weight above 0")
        }
        (_, RuleError::Count(..)) => Complaint::on("", format!("{path} {cause}")),
        (_, RuleError::Country | RuleError::Language) => {
            Complaint::on(path, format!("each {cause}"))
        }
        _ => Complaint::on(path, format!("this {cause}")),
    }
}

fn about_time(cause: &ExpiryError) -> Option<&'static str> {
    match cause {
        ExpiryError::Malformed(_) => Some("enter a date and a time"),
        ExpiryError::Past(_) => Some("choose a time in the future"),
        ExpiryError::StartsAfterEnd => Some("the start must come before the expiry"),
        _ => None,
    }
}

fn about_range(cause: &RangeError) -> Option<&'static str> {
    match cause {
        RangeError::Date { .. } => Some("enter a date from 1970 on"),
        RangeError::Backwards { .. } => Some("the first day is after the last"),
        _ => None,
    }
}

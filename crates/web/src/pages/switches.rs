//! Stopping a link, and starting it again.

use linnet_service::{LinkEdit, LinkName, ServiceError};

use super::confirm::Confirm;
use crate::link_path::LinkPath;
use crate::outcome::{Done, Outcome, render};
use crate::visit::Visit;

pub async fn ask_to_disable(path: LinkPath, visit: Visit) -> Outcome {
    let consequence = if path.token.is_some() {
        "Within a minute, visitors see a notice in its place, wherever it is shared or printed. \
         Only the people who run this service can enable it again."
    } else {
        "Within a minute, visitors see a notice in its place, wherever it is shared or printed. \
         Its statistics stay, and you can enable it again."
    };
    ask(&visit, &path, "Disable", consequence).await
}

pub async fn disable(path: LinkPath, visit: Visit) -> Outcome {
    visit.service.disable_link(&visit.caller, &path.name).await?;
    Done::DISABLED.then_show(&path.page())
}

pub async fn ask_to_erase(path: LinkPath, visit: Visit) -> Outcome {
    let consequence = "Its destinations, title, tags and history are wiped, and it never works \
                       again. Nobody else can take its name. This cannot be undone.";
    ask(&visit, &path, "Erase", consequence).await
}

pub async fn erase(path: LinkPath, visit: Visit) -> Outcome {
    visit.service.erase_link(&visit.caller, &path.name).await?;
    Done::ERASED.then_show(&path.page())
}

pub async fn enable(path: LinkPath, visit: Visit) -> Outcome {
    let edit = LinkEdit { disabled: Some(false), ..LinkEdit::default() };
    visit.service.edit_link(&visit.caller, &path.name, &edit).await?;
    Done::ENABLED.then_show(&path.page())
}

pub async fn block(path: LinkPath, visit: Visit) -> Outcome {
    set_blocked(&visit, &path.name, true).await?;
    Done::BLOCKED.then_show(&path.page())
}

pub async fn unblock(path: LinkPath, visit: Visit) -> Outcome {
    set_blocked(&visit, &path.name, false).await?;
    Done::UNBLOCKED.then_show(&path.page())
}

pub async fn set_blocked(
    visit: &Visit,
    link: &LinkName,
    blocked: bool,
) -> Result<(), ServiceError> {
    let edit = LinkEdit { blocked: Some(blocked), ..LinkEdit::default() };
    visit.service.edit_link(&visit.caller, link, &edit).await.map(drop)
}

async fn ask(visit: &Visit, path: &LinkPath, verb: &str, consequence: &str) -> Outcome {
    let link = visit.service.stoppable_link(&visit.caller, &path.name, "stopping a link").await?;
    let subject = &visit.short_name(&link.key);
    render(&Confirm { visit, verb, kind: "link", subject, consequence, cancel: &path.page() })
}

//! The handlers. Each extracts, calls one use case, and converts the result.

pub mod access;
pub mod analytics;
pub mod bulk;
pub mod create;
pub mod domains;
pub mod imports;
pub mod links;
pub mod meta;
pub mod moderation;
pub mod qr;
pub mod webhooks;

use linnet_domain::Page;
use linnet_wire::Paged;

fn paged<T, Reply: Paged>(page: Page<T>, reply: impl FnMut(T) -> Reply::Item) -> Reply {
    Reply::new(page.items.into_iter().map(reply).collect(), page.next.map(|next| next.to_string()))
}

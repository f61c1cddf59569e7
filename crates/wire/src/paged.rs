use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    AbuseReportReply, AttemptReply, AuditEntryReply, ChangeReply, ClickReply, ClicksReply,
    KeyReply, LinkReply, LinksReply, MemberReply, SharedReportReply, TagReply, TagsReply,
};

/// A reply that is one page of a list.
pub trait Paged: DeserializeOwned {
    type Item;

    fn new(items: Vec<Self::Item>, next_cursor: Option<String>) -> Self;

    fn into_parts(self) -> (Vec<Self::Item>, Option<String>);
}

/// With `struct`, it also declares a reply that has nothing but its list and its cursor.
macro_rules! paged {
    (struct $reply:ident, $(#[$doc:meta])* $field:ident: $item:ident) => {
        #[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
        pub struct $reply {
            $(#[$doc])*
            pub $field: Vec<$item>,
            pub next_cursor: Option<String>,
        }
        paged!($reply, $field: $item);
    };
    ($reply:ident, $field:ident: $item:ty $(, $other:ident)*) => {
        impl Paged for $reply {
            type Item = $item;

            fn new($field: Vec<$item>, next_cursor: Option<String>) -> Self {
                Self { $field, next_cursor, $($other: Default::default()),* }
            }

            fn into_parts(self) -> (Vec<$item>, Option<String>) {
                (self.$field, self.next_cursor)
            }
        }
    };
}

paged!(struct AbuseReportsReply, reports: AbuseReportReply);
paged!(struct AuditReply, entries: AuditEntryReply);
paged!(ClicksReply, clicks: ClickReply, resume, damaged);
paged!(struct DeliveriesReply, deliveries: AttemptReply);
paged!(struct DenylistReply, hosts: String);
paged!(struct HistoryReply, #[doc = "Oldest first."] changes: ChangeReply);
paged!(struct KeysReply, keys: KeyReply);
paged!(LinksReply, links: LinkReply, count, damaged);
paged!(struct MembersReply, members: MemberReply);
paged!(struct SharesReply, shares: SharedReportReply);
paged!(TagsReply, tags: TagReply);
paged!(struct WorkspacesReply, workspaces: String);

//! As much of a link as a visit needs, in postcard's format. What many links have alike is stored once.

use std::sync::Arc;

use jiff::Timestamp;
use linnet_domain::{
    Actor, Host, Labels, Link, LinkAccess, LinkId, LinkKey, LinkOrigin, LinkState, QueryPrecedence,
    Routing, Tag, Target, Workspace,
};
use serde::{Deserialize, Serialize};

use super::Entry;

/// The most that the numbers and lengths of an [`Own`] take.
const NUMBERS_BYTES: usize = 80;

type Name<'a> = (Option<&'a [u8]>, &'a [u8]);

pub struct Packed<'a> {
    /// A [`Shared`].
    pub shared: Vec<u8>,
    own: Own<'a>,
}

#[derive(Serialize, Deserialize)]
struct Shared<'a> {
    /// It comes first, so that it can be read alone.
    host: Option<&'a str>,
    workspace: Option<&'a str>,
    tags: Vec<&'a str>,
    /// The target's scheme and host.
    site: &'a str,
    /// These two say whether a branded domain inherits the link.
    old_hosts: Vec<&'a str>,
    is_made_by_root: bool,
    is_alias: bool,
    editable: bool,
    permanent: bool,
    forward_query: bool,
    visit_query_wins: bool,
    forward_path: bool,
    track_conversions: bool,
}

/// Times are in milliseconds, and most are counted from another, which takes fewer bytes.
#[derive(Serialize, Deserialize)]
struct Own<'a> {
    /// These two come first, so that they can be read alone.
    code: &'a str,
    shared_start: u32,
    id: &'a str,
    rest_of_target: &'a str,
    /// From when its generation began, as is the next.
    read_at: i64,
    stored_at: i64,
    /// From when it was stored, as is the next.
    created_at: i64,
    expires_at: Option<i64>,
    version: u32,
}

impl<'a> Packed<'a> {
    /// `None` if a visit takes more than a look at its expiry. Every field is named, so that a new one is not
    /// left out unnoticed.
    pub fn of(link: &'a Link) -> Option<Self> {
        let Link {
            key,
            id,
            is_alias,
            workspace,
            revision: _,
            editable,
            permanent,
            routing,
            access,
            labels,
            origin,
            state,
        } = link;
        let Routing {
            target,
            rules,
            variants,
            fallback: None,
            forward_query,
            query_precedence,
            forward_path,
        } = routing
        else {
            return None;
        };
        let LinkAccess {
            password: None,
            click_limit: None,
            starts_at: None,
            expires_at,
            reclaim_at: _,
        } = access
        else {
            return None;
        };
        let Labels {
            tags,
            card: None,
            title: _,
            external_id: _,
            metadata: _,
            track_conversions,
            archived: _,
            no_check: _,
        } = labels
        else {
            return None;
        };
        let LinkOrigin {
            created_by,
            created_at,
            stored_at,
            old_hosts,
            manage_token: _,
            imported_clicks: _,
            import_run: _,
        } = origin;
        if !rules.is_empty() || !variants.is_empty() || *state != LinkState::default() {
            return None;
        }
        let target = target.as_str();
        let path = target.match_indices('/').nth(2).map_or(0, |(start, _)| start + 1);
        let (site, rest_of_target) = target.split_at(path);
        let shared = Shared {
            host: key.domain.host().map(Host::as_str),
            workspace: workspace.as_ref().map(Workspace::as_str),
            tags: tags.iter().map(Tag::as_str).collect(),
            site,
            old_hosts: old_hosts.iter().map(Host::as_str).collect(),
            is_made_by_root: *created_by == Some(Actor::root()),
            is_alias: *is_alias,
            editable: *editable,
            permanent: *permanent,
            forward_query: *forward_query,
            visit_query_wins: *query_precedence == QueryPrecedence::Visit,
            forward_path: *forward_path,
            track_conversions: *track_conversions,
        };
        let stored_at = stored_at.as_millisecond();
        let own = Own {
            code: key.code.as_str(),
            shared_start: 0,
            id: id.as_str(),
            rest_of_target,
            read_at: 0,
            stored_at,
            created_at: created_at.as_millisecond() - stored_at,
            expires_at: expires_at.map(|end| end.as_millisecond() - stored_at),
            version: 0,
        };
        Some(Self { shared: postcard::to_extend(&shared, Vec::with_capacity(128)).ok()?, own })
    }

    pub fn most_bytes(&self) -> usize {
        let Own { code, id, rest_of_target, .. } = self.own;
        self.shared.len() + code.len() + id.len() + rest_of_target.len() + NUMBERS_BYTES
    }

    pub fn append_to<V>(
        self,
        bytes: &mut Vec<u8>,
        shared_start: u32,
        entry: &Entry<V>,
        begun_at: Timestamp,
    ) -> Option<()> {
        let begun_at = begun_at.as_millisecond();
        let own = Own {
            shared_start,
            read_at: entry.read_at.as_millisecond() - begun_at,
            stored_at: self.own.stored_at - begun_at,
            version: entry.version,
            ..self.own
        };
        postcard::to_io(&own, bytes).ok().map(drop)
    }
}

/// The host and the code of the link that begins at `start`.
pub fn name_at(bytes: &[u8], start: u32) -> Option<Name<'_>> {
    let (code, shared_start) = read(bytes, start)?;
    Some((read(bytes, shared_start)?, code))
}

pub fn name_of(key: &LinkKey) -> Option<Name<'_>> {
    Some((key.domain.host().map(|host| host.as_str().as_bytes()), key.code.as_str().as_bytes()))
}

pub fn unpack(
    bytes: &[u8],
    start: u32,
    key: &LinkKey,
    begun_at: Timestamp,
) -> Option<Entry<Option<Arc<Link>>>> {
    let own: Own<'_> = read(bytes, start)?;
    let shared: Shared<'_> = read(bytes, own.shared_start)?;
    let time = |milliseconds| Timestamp::from_millisecond(milliseconds).ok();
    let stored_at = begun_at.as_millisecond() + own.stored_at;
    let expires_at = match own.expires_at {
        Some(end) => Some(time(stored_at + end)?),
        None => None,
    };
    let link = Link {
        key: key.clone(),
        id: LinkId::from_stored(own.id),
        is_alias: shared.is_alias,
        workspace: shared.workspace.map(Workspace::from_stored),
        revision: 0,
        editable: shared.editable,
        permanent: shared.permanent,
        routing: Routing {
            target: Target::from_stored([shared.site, own.rest_of_target].concat()),
            forward_query: shared.forward_query,
            query_precedence: if shared.visit_query_wins {
                QueryPrecedence::Visit
            } else {
                QueryPrecedence::Target
            },
            forward_path: shared.forward_path,
            ..Routing::default()
        },
        access: LinkAccess { expires_at, ..LinkAccess::default() },
        labels: Labels {
            tags: shared.tags.into_iter().map(Tag::from_stored).collect(),
            track_conversions: shared.track_conversions,
            ..Labels::default()
        },
        origin: LinkOrigin {
            created_by: shared.is_made_by_root.then(Actor::root),
            created_at: time(stored_at + own.created_at)?,
            stored_at: time(stored_at)?,
            old_hosts: shared.old_hosts.into_iter().map(Host::from_stored).collect(),
            ..LinkOrigin::default()
        },
        state: LinkState::default(),
    };
    let read_at = time(begun_at.as_millisecond() + own.read_at)?;
    Some(Entry { value: Some(Arc::new(link)), read_at, version: own.version })
}

fn read<'a, T: Deserialize<'a>>(bytes: &'a [u8], start: u32) -> Option<T> {
    postcard::from_bytes(bytes.get(start as usize..)?).ok()
}

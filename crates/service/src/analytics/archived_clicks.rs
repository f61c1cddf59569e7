//! Single clicks: reading them, and erasing a visitor's.

use linnet_archive::{Archive, Erased, Position, Row};
use linnet_domain::{InvalidCursor, Page, Role, VisitorHasher};

use crate::{Analytics, Caller, LinkName, RangeRequest, ServiceError, parse_cursor, parse_tag};

const DEFAULT_PAGE: usize = 1000;
/// A full page stays well inside Lambda's 6 MB, also with long codes and many tags.
const MAX_PAGE: usize = 1500;

#[derive(Debug)]
pub struct ClicksRequest {
    pub workspace: Option<String>,
    pub link: Option<LinkName>,
    pub tag: Option<String>,
    pub range: RangeRequest,
    pub limit: Option<usize>,
    pub cursor: Option<String>,
}

impl Analytics {
    pub async fn archived_clicks(
        &self,
        caller: &Caller,
        archive: &Archive,
        asked: &ClicksRequest,
    ) -> Result<Page<Row<'static>>, ServiceError> {
        let workspace = caller
            .scope(Role::Read, asked.workspace.as_deref(), "reading single clicks")?
            .unwrap_or_default();
        let cursor = parse_position(asked.cursor.as_deref())?;
        let tag = parse_tag(asked.tag.as_deref())?;
        let limit = asked.limit.unwrap_or(DEFAULT_PAGE);
        if !(1..=MAX_PAGE).contains(&limit) {
            return Err(ServiceError::Limit(MAX_PAGE));
        }
        let link = match &asked.link {
            Some(name) => Some(self.links.reachable(caller, name).await?),
            None => None,
        };
        let owner = link.as_ref().map_or(Some(&workspace), |link| link.workspace.as_ref());
        let range = self.date_range(owner, &asked.range).await?;
        let is_wanted = |row: &Row<'_>| {
            let is_asked_for = match &link {
                Some(link) => row.link_id == link.id.as_str(),
                None => row.workspace.as_deref() == Some(workspace.as_str()),
            };
            is_asked_for
                && tag.as_ref().is_none_or(|tag| row.tags.iter().any(|own| own == tag.as_str()))
                && range.contains(row.clicked_at)
        };
        Ok(archive.page(range.utc_days(), is_wanted, limit, cursor).await?)
    }

    /// Summaries are left alone: they hold only totals and sketches.
    pub async fn erase_address(
        &self,
        caller: &Caller,
        archive: &Archive,
        hasher: &VisitorHasher,
        address: &str,
        cursor: Option<&str>,
    ) -> Result<Erased, ServiceError> {
        caller.require_root("erasing clicks")?;
        let address = address.trim().parse().map_err(|_| ServiceError::Address)?;
        Ok(archive.erase(hasher.address(address), parse_position(cursor)?).await?)
    }
}

fn parse_position(cursor: Option<&str>) -> Result<Position, InvalidCursor> {
    Ok(parse_cursor(cursor)?.map(Position::try_from).transpose()?.unwrap_or_default())
}

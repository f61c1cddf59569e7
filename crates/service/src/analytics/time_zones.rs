//! A workspace's time zone, in which the days of its reports begin and end.

use jiff::{SignedDuration, Timestamp};
use linnet_clicks::parse_zone;
use linnet_domain::{Action, Calendar, Role, Workspace, ZoneChange};
use linnet_store::Write;
use tracing::instrument;

use crate::{Analytics, Caller, ErrorKind, Platform, Result, ServiceError, boxed, pauses};

/// Every change is kept, since a click that comes again must find the day that it was counted in.
const MAX_CHANGES: usize = 100;

impl Analytics {
    /// With no name, the caller's own.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn calendar(
        &self,
        caller: &Caller,
        workspace: Option<&str>,
    ) -> Result<(Workspace, Calendar)> {
        let workspace =
            caller.scope(Role::Read, workspace, "reading a workspace")?.unwrap_or_default();
        let calendar = self.store.calendar(&workspace).await?;
        Ok((workspace, calendar))
    }

    #[instrument(skip_all)]
    #[boxed]
    pub async fn set_time_zone(
        &self,
        caller: &Caller,
        workspace: Option<&str>,
        name: &str,
    ) -> Result<(Workspace, Calendar)> {
        let workspace = caller.administered(workspace, "setting a time zone")?;
        let zone = parse_zone(name.trim()).map_err(|_| {
            ErrorKind::InvalidField
                .on("time_zone", "must be an IANA time zone such as Europe/Berlin")
        })?;
        self.links.rate_limits.admit_write(caller).await?;
        self.store.note_workspace(&workspace).await?;
        for pause in pauses() {
            let mut calendar = self.store.calendar(&workspace).await?;
            if calendar.zone().iana_name() == zone.iana_name() {
                return Ok((workspace, calendar));
            } else if calendar.changes.len() >= MAX_CHANGES {
                return Err(ErrorKind::InvalidField.because(format!(
                    "a workspace's time zone can be changed at most {MAX_CHANGES} times"
                )));
            }
            let since = calendar
                .changes
                .iter()
                .map(|change| change.since)
                .fold(self.soon(), Timestamp::max);
            calendar.changes.push(ZoneChange { since, zone: zone.clone() });
            if self.store.extend_calendar(&workspace, &calendar).await? == Write::Done {
                // The calendar is in another table than the trail, so they cannot share a commit.
                let entry = caller
                    .did(Action::WorkspaceChanged, &workspace, Some(&workspace), self.clock.now())
                    .with_detail(format_args!("time zone: {}", zone.iana_name().unwrap_or("UTC")));
                self.store.add_to_audit_trail(&entry).await?;
                return Ok((workspace, calendar));
            }
            tokio::time::sleep(pause).await;
        }
        Err(ServiceError::contended())
    }

    /// A time a few seconds ahead. By then this write has landed, whichever machine's clock times a
    /// click.
    fn soon(&self) -> Timestamp {
        let lead = SignedDuration::from_secs(match self.links.policy.platform {
            Platform::Machine => 5,
            Platform::Aws => 45,
        });
        Timestamp::from_second((self.clock.now() + lead).as_second()).unwrap_or(Timestamp::MAX)
    }
}

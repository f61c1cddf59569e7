//! Follows a target's redirects, and asks no host more than once a second. Other people's servers go by the real
//! time, so this does too.

use jiff::{SignedDuration, Timestamp};
use linnet_domain::{Sign, Target};
use linnet_outbound::Reply;
use tokio::time::sleep;
use url::Url;

use crate::{Checker, Result};

/// A little over a second, since taking a turn takes time.
const TURN: SignedDuration = SignedDuration::from_millis(1_100);
const MAX_REDIRECTS: usize = 10;

impl Checker {
    /// It begins no request after `patience`. `None` if the target's own host was not free by then.
    pub(super) async fn probe(
        &self,
        target: &Target,
        patience: SignedDuration,
    ) -> Result<Option<Sign>> {
        let end = Timestamp::now() + patience;
        let unclear = |cause: &str| Ok(Some(Sign::Unclear(cause.to_owned())));
        let Ok(mut url) = Url::parse(target.as_str()) else {
            return unclear("its address cannot be read");
        };
        let mut seen = Vec::new();
        let mut wants_cookies = false;
        while !seen.contains(&url) {
            let host = url.host_str().unwrap_or_default().trim_end_matches('.');
            if seen.len() > MAX_REDIRECTS {
                return unclear("it redirects too often");
            } else if !self.wait_for_turn(host, end).await? {
                return Ok((!seen.is_empty()).then_some(Sign::Postponed));
            }
            match self.prober.ask(&url).await {
                Reply::Final(sign) => return Ok(Some(sign)),
                Reply::Later(sign, rest) => {
                    self.store.extend_turn(host, Timestamp::now() + rest).await?;
                    return Ok(Some(sign));
                }
                Reply::Redirect { to, sets_cookie } => {
                    wants_cookies |= sets_cookie;
                    seen.push(std::mem::replace(&mut url, to));
                }
            }
        }
        // A browser would send the cookie back, and may well get through.
        if wants_cookies {
            return unclear("it keeps redirecting a program that takes no cookies");
        }
        Ok(Some(Sign::Dead("it redirects in a loop".to_owned())))
    }

    async fn wait_for_turn(&self, host: &str, end: Timestamp) -> Result<bool> {
        while let now = Timestamp::now()
            && now < end
        {
            match self.store.take_turn(host, now, now + TURN).await? {
                None => return Ok(true),
                Some(free_at) if free_at >= end => break,
                Some(free_at) => {
                    sleep(
                        (free_at + SignedDuration::from_millis(2))
                            .duration_since(now)
                            .unsigned_abs(),
                    )
                    .await
                }
            }
        }
        Ok(false)
    }
}

//! The time by which things are deleted.
//!
//! A machine's clock can jump far ahead: at boot, from a bad time server, or by a typing error. To the
//! server that looks the same as having been switched off. So after either, it goes on from the time that
//! it last trusted, and believes the new one only once that has held through a day of running.

use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use jiff::{SignedDuration, Timestamp};
use linnet_runtime::logs;
use serde::{Deserialize, Serialize};

use super::{DataFolder, HASHING_SECRET, Result};

const FILE: &str = "clock.json";
/// A step of up to this is believed at once.
const TOLERANCE: SignedDuration = SignedDuration::from_hours(1);
const PROBATION: SignedDuration = SignedDuration::from_hours(24);
/// It is read every minute. Any more between two readings is a suspended machine, or a clock that is off.
const LONGEST_STEP: SignedDuration = SignedDuration::from_mins(10);
const SAVE_EVERY: SignedDuration = SignedDuration::from_mins(10);

pub struct SteadyClock {
    folder: DataFolder,
    state: Mutex<State>,
}

struct State {
    belief: TrustedTime,
    read_at: Instant,
    /// Running time, which is `None` before the first reading.
    unsaved: Option<SignedDuration>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct TrustedTime {
    trusted: Timestamp,
    doubt: Option<Doubt>,
}

/// A later time that the system's clock has shown ever since.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Doubt {
    time: Timestamp,
    held_for: SignedDuration,
}

impl DataFolder {
    /// A folder without a note of the time starts from when its secret was written.
    pub fn steady_clock(&self) -> SteadyClock {
        let noted =
            self.read(FILE).ok().flatten().and_then(|text| serde_json::from_str(&text).ok());
        let belief = noted.unwrap_or_else(|| {
            let written =
                self.path.join(HASHING_SECRET).metadata().and_then(|file| file.modified());
            let written = written.ok().and_then(|time| time.try_into().ok());
            TrustedTime { trusted: written.unwrap_or(Timestamp::UNIX_EPOCH), doubt: None }
        });
        let state = State { belief, read_at: Instant::now(), unsaved: None };
        SteadyClock { folder: Self::unlocked(&self.path), state: Mutex::new(state) }
    }

    pub(super) fn trust_time(&self, trusted: Timestamp) -> Result<()> {
        self.save_trusted_time(TrustedTime { trusted, doubt: None })
    }

    fn save_trusted_time(&self, belief: TrustedTime) -> Result<()> {
        self.write(FILE, &serde_json::json!(belief).to_string())
    }
}

impl SteadyClock {
    /// Never later than the system's time.
    pub fn now(&self) -> Timestamp {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let elapsed = std::mem::replace(&mut state.read_at, Instant::now()).elapsed();
        let step =
            SignedDuration::try_from(elapsed).map_or(LONGEST_STEP, |step| step.min(LONGEST_STEP));
        let before = state.belief;
        state.belief = before.after(step, Timestamp::now());
        let TrustedTime { trusted, doubt } = state.belief;
        let is_news = state.unsaved.is_none() || doubt.is_some() != before.doubt.is_some();
        if let Some(Doubt { time, .. }) = doubt.filter(|_| is_news) {
            tracing::warn!(
                "the clock says {time:.0}, but Linnet last ran at {trusted:.0}. Nothing that expired in \
                between is deleted until the server has run for a day with the new time"
            );
        }
        let unsaved = state.unsaved.unwrap_or_default() + step;
        let is_due = is_news || unsaved >= SAVE_EVERY;
        state.unsaved = Some(if is_due { SignedDuration::ZERO } else { unsaved });
        if is_due && let Err(error) = self.folder.save_trusted_time(state.belief) {
            tracing::error!(error = logs::with_causes(&error), "the time could not be noted");
        }
        trusted
    }
}

impl TrustedTime {
    /// After a `step` of running time, when the system's clock says `system`.
    fn after(self, step: SignedDuration, system: Timestamp) -> Self {
        let later = |time: Timestamp| time.checked_add(step).unwrap_or(time).min(system);
        let mut trusted = later(self.trusted);
        let mut doubt = self
            .doubt
            .map(|doubt| Doubt { time: later(doubt.time), held_for: doubt.held_for + step });
        if let Some(proven) = doubt.take_if(|doubt| doubt.held_for >= PROBATION) {
            trusted = proven.time;
        }
        if system.duration_since(trusted) <= TOLERANCE {
            return Self { trusted: system, doubt: None };
        }
        Self {
            trusted,
            doubt: doubt.or(Some(Doubt { time: system, held_for: SignedDuration::ZERO })),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MINUTE: SignedDuration = SignedDuration::from_mins(1);
    const YEAR: SignedDuration = SignedDuration::from_hours(24 * 365);

    /// How far the trusted time is ahead of the true one, after each stretch of minutes with a clock that
    /// is off by so much.
    fn leads(stretches: &[(i32, SignedDuration)]) -> Vec<SignedDuration> {
        let mut now: Timestamp = "2030-01-01T00:00:00Z".parse().unwrap();
        let mut belief = TrustedTime { trusted: now, doubt: None };
        let run = |&(minutes, offset)| {
            for _ in 0..minutes {
                now += MINUTE;
                belief = belief.after(MINUTE, now + offset);
            }
            belief.trusted.duration_since(now)
        };
        stretches.iter().map(run).collect()
    }

    #[test]
    fn a_jump_is_believed_only_once_it_has_held_for_a_day() {
        let zero = SignedDuration::ZERO;
        assert_eq!(
            leads(&[(1_430, YEAR), (1, zero), (1_430, YEAR), (20, YEAR)]),
            [zero, zero, zero, YEAR]
        );
    }

    #[test]
    fn a_second_jump_does_not_ride_on_the_first() {
        assert_eq!(leads(&[(1_430, YEAR), (20, YEAR * 2)]), [SignedDuration::ZERO, YEAR]);
    }

    #[test]
    fn small_steps_and_steps_back_are_believed_at_once() {
        assert_eq!(leads(&[(1, MINUTE * 30), (1, -YEAR)]), [MINUTE * 30, -YEAR]);
    }
}

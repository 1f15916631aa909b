//! The state of a call that was let through, and the one table by which that changes.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// How far a call that was let through has come.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum CallState {
    /// It is running, or about to.
    #[default]
    Allowed,
    /// Like `Allowed`, but in a session that has never reported on a call. So its writes are listed
    /// on trust.
    Listed,
    /// It was at a permission prompt until then at least, and may have been allowed since.
    Asked { until: Timestamp },
    /// It left its permission prompt at this time, and is running.
    Running { since: Timestamp },
    /// Its agent seems to have moved on, but a report may yet come.
    Silent { since: Timestamp },
    /// Nothing has been heard of it for so long that other calls no longer wait for it.
    Stale,
    /// It is over, and the next scan files what it did.
    #[serde(alias = "ended_unseen")]
    Ended(Run),
    /// It is filed, but a formatter hook may yet change the files that it named.
    Returned(Return),
    /// It has returned, and goes on.
    InBackground { task: Option<String> },
    /// Its agent has moved on, in a harness that lets a command go on without a word.
    Unreported,
    /// Nothing more will come of it, so it is forgotten.
    #[serde(alias = "turned_down")]
    Over,
}

/// What is known of the time in which a call ran.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Run {
    /// Nothing says that it ran at all.
    pub is_unconfirmed: bool,
    /// The earliest and the latest that it can have left its prompt.
    pub start: Option<(Timestamp, Timestamp)>,
    pub end: Option<Timestamp>,
    pub took: Option<Duration>,
    #[serde(rename = "sequel")]
    pub late_writes: LateWrites,
}

/// What may still change files once a call has been filed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LateWrites {
    #[default]
    Nothing,
    Formatters(Return),
    Background {
        task: Option<String>,
    },
    Unreported,
}

/// The moment at which a call returned, by which later changes to its files are noticed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Return {
    pub at: Timestamp,
    /// A digest of the stamps that its named files had then.
    pub stamps: String,
}

/// Something that is learnt of a call.
#[derive(Clone, Debug, PartialEq)]
pub enum CallNews {
    /// Its session does report on calls.
    SessionReports,
    /// It is at a permission prompt at this time.
    Waits(Timestamp),
    Started(Timestamp),
    /// Its agent seems to have moved on.
    Silence(Timestamp),
    GrewStale,
    NeverRan,
    Ended(Run),
    /// A scan has seen what it did.
    Filed,
    /// Nothing more will come of it.
    Released,
}

impl CallState {
    /// Returns the state that some news leads to, or `None` if it changes nothing.
    pub fn after(&self, news: CallNews) -> Option<Self> {
        use CallState::{
            Allowed, Asked, Ended, InBackground, Listed, Over, Returned, Running, Silent, Stale,
            Unreported,
        };
        Some(match (self, news) {
            (Listed, CallNews::SessionReports) => Allowed,
            (Allowed | Listed | Asked { .. }, CallNews::Waits(until)) => Asked { until },
            (Asked { .. } | Silent { .. }, CallNews::Started(since)) => Running { since },
            (Allowed, CallNews::Silence(since)) => Silent { since },
            (Allowed | Listed | Asked { .. } | Running { .. }, CallNews::GrewStale) => Stale,
            (open, CallNews::NeverRan) if open.is_open() => Over,
            (open, CallNews::Ended(run)) if open.is_open() || *open == Unreported => Ended(run),
            (Ended(run), CallNews::Filed) => match run.late_writes.clone() {
                LateWrites::Nothing => Over,
                LateWrites::Formatters(since) => Returned(since),
                LateWrites::Background { task } => InBackground { task },
                LateWrites::Unreported => Unreported,
            },
            (_, CallNews::Released) => Over,
            _ => return None,
        })
    }

    /// Says whether it is not yet known what became of the call.
    pub fn is_open(&self) -> bool {
        matches!(
            self,
            Self::Allowed
                | Self::Listed
                | Self::Asked { .. }
                | Self::Running { .. }
                | Self::Silent { .. }
                | Self::Stale
        )
    }

    /// Says whether a command of the call's may be running now.
    pub fn may_be_running(&self) -> bool {
        self.is_open() || matches!(self, Self::InBackground { .. } | Self::Unreported)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn state_after(news: &[CallNews]) -> CallState {
        news.iter().fold(CallState::Allowed, |state, news| {
            state.after(news.clone()).unwrap_or(state)
        })
    }

    fn ended(late_writes: LateWrites) -> CallNews {
        CallNews::Ended(Run {
            late_writes,
            ..Run::default()
        })
    }

    #[test]
    fn a_report_counts_however_late_it_comes() {
        let time = Timestamp::UNIX_EPOCH;
        for earlier in [
            vec![CallNews::Waits(time), CallNews::Started(time)],
            vec![CallNews::Silence(time)],
            vec![CallNews::GrewStale],
            vec![ended(LateWrites::Unreported), CallNews::Filed],
        ] {
            let state = state_after(&[&earlier[..], &[ended(LateWrites::Nothing)]].concat());
            assert_eq!(state, CallState::Ended(Run::default()), "{earlier:?}");
        }
    }

    #[test]
    fn a_call_that_ran_stays_so_and_ends_once() {
        let background = ended(LateWrites::Background { task: None });
        let news = [
            background,
            CallNews::NeverRan,
            CallNews::Filed,
            ended(LateWrites::Nothing),
            CallNews::GrewStale,
        ];
        assert_eq!(state_after(&news), CallState::InBackground { task: None });
    }
}

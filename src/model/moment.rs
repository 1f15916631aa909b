//! A time as a person types it.

use jiff::civil::{DateTime, Time};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

/// Reads `20m` as that long before `now`, `14:05` as the last time that the clock showed it, and a
/// date with or without a time of day.
pub fn parse(text: &str, now: Timestamp, zone: &TimeZone) -> Option<Timestamp> {
    if let Ok(ago) = humantime::parse_duration(text.trim_end_matches(" ago")) {
        return now.checked_sub(ago).ok();
    }
    if let Ok(exact) = text.parse() {
        return Some(exact);
    }
    if let Ok(date) = text.parse::<DateTime>() {
        return zone.to_timestamp(date).ok();
    }

    let padding = if text.find(':')? == 1 { "0" } else { "" };
    let time: Time = format!("{padding}{text}").parse().ok()?;
    let today = zone.to_datetime(now).date();
    let on_days =
        [today, today.yesterday().ok()?].map(|day| zone.to_timestamp(day.to_datetime(time)).ok());
    on_days
        .into_iter()
        .flatten()
        .find(|then| now.duration_since(*then) >= SignedDuration::ZERO)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_may_be_a_while_ago_on_the_clock_or_a_date() {
        let now = "2026-03-10T12:00:00Z".parse().unwrap();
        let zone = TimeZone::fixed(jiff::tz::offset(2));
        for (text, expected) in [
            ("20m", "2026-03-10T11:40:00Z"),
            ("1h 30m ago", "2026-03-10T10:30:00Z"),
            ("9:05", "2026-03-10T07:05:00Z"),
            ("14:05", "2026-03-09T12:05:00Z"),
            ("2026-03-08", "2026-03-07T22:00:00Z"),
            ("2026-03-08 09:30", "2026-03-08T07:30:00Z"),
            ("2026-03-08T09:30:01Z", "2026-03-08T09:30:01Z"),
        ] {
            assert_eq!(parse(text, now, &zone), expected.parse().ok(), "{text}");
        }
        assert_eq!(
            ["", "12", "25:00", "soon"].map(|text| parse(text, now, &zone)),
            [None; 4]
        );
    }
}

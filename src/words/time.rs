//! Times as a person reads them.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use std::sync::LazyLock;

pub fn local_time(time: Timestamp) -> String {
    static ZONE: LazyLock<TimeZone> = LazyLock::new(TimeZone::system);
    let local = time.to_zoned_datetime(ZONE.clone());
    local.strftime("%Y-%m-%d %H:%M").to_string()
}

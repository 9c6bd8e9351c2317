//! When something was handed in, or was due.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use regex::Regex;
use time::{Date, Month, PrimitiveDateTime};

static WRITTEN: LazyLock<Regex> = LazyLock::new(|| {
    let date = r"([0-9]{4})-([0-9]{1,2})-([0-9]{1,2})";
    let time = r"([0-9]{1,2})[:-]([0-9]{2})(?:[:-]([0-9]{2})(?:\.[0-9]+)?)?";
    let zone = r"(Z|UTC|([+-])([0-9]{2}):?([0-9]{2})?)";
    Regex::new(&format!("^{date}(?:[ T-]{time})? ?{zone}?$")).expect("the pattern is valid")
});

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timestamp {
    clock: PrimitiveDateTime,
    /// Minutes ahead of UTC, if it says.
    zone: Option<i64>,
    /// Whether it gave seconds.
    is_exact: bool,
}

impl Timestamp {
    /// For putting those from one source in order.
    pub(super) fn seconds(self) -> i64 {
        self.clock.assume_utc().unix_timestamp() - self.zone.unwrap_or(0) * 60
    }

    /// A deadline of 23:59 lasts to the end of that minute. `None` if it cannot be told, because
    /// only this has a time zone.
    pub(super) fn is_after(self, due: Timestamp) -> Option<bool> {
        let due = match (self.zone, due.zone) {
            (Some(_), None) => return None,
            (None, _) => Timestamp { zone: None, ..due },
            _ => due,
        };
        Some(self.seconds() > due.seconds() + if due.is_exact { 0 } else { 59 })
    }

    fn parse(text: &str) -> Option<Timestamp> {
        let parts = WRITTEN.captures(text.trim())?;
        let number = |group: usize| parts.get(group)?.as_str().parse::<u8>().ok();
        let month = Month::try_from(number(2)?).ok()?;
        let date = Date::from_calendar_date(parts[1].parse().ok()?, month, number(3)?).ok()?;
        let (hour, minute) = number(4).zip(number(5)).unwrap_or((23, 59));
        let sign = if parts.get(8).is_some_and(|sign| sign.as_str() == "-") { -1 } else { 1 };
        let ahead = |group| i64::from(number(group).unwrap_or(0));
        Some(Timestamp {
            clock: date.with_hms(hour, minute, number(6).unwrap_or(0)).ok()?,
            zone: parts.get(7).map(|_| sign * (ahead(9) * 60 + ahead(10))),
            is_exact: number(6).is_some(),
        })
    }
}

impl FromStr for Timestamp {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Timestamp, Self::Err> {
        Timestamp::parse(text)
            .ok_or("write it as \"2027-01-31 23:59\", or \"2027-01-31 23:59 -06:00\"")
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (hour, minute, second) = self.clock.as_hms();
        write!(out, "{} {hour:02}:{minute:02}:{second:02}", self.clock.date())?;
        let Some(zone) = self.zone else { return Ok(()) };
        let sign = if zone < 0 { '-' } else { '+' };
        write!(out, " {sign}{:02}:{:02}", zone.abs() / 60, zone.abs() % 60)
    }
}

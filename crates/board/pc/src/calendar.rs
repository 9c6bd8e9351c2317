//! The date and time, as DOS and the BIOS give them. There is no time zone.

use asmlab_cpu_x86::flags;
use asmlab_cpu_x86::registers::{CX, DX};
use asmlab_devices::Timer;
use asmlab_machine::{Device, Stop};
use time::{Date, Duration, Time, UtcDateTime};

use crate::call::Call;

/// Files keep no date, so all have this one: 1 January 2000, packed as DOS packs it.
pub const FILE_DATE: u16 = (2000 - 1980) << 9 | 1 << 5 | 1;

const MILLIS_PER_DAY: u64 = 24 * 60 * 60 * 1000;
const TICKS_PER_DAY: u64 = 0x18_00b0;

/// How far the program has moved its own clock.
#[derive(Clone, Default)]
pub struct Calendar(Duration);

impl Device for Calendar {}

/// Functions 2Ah to 2Dh.
pub fn dos(call: &mut Call) {
    let now = now(call);
    match call.function() {
        0x2a => {
            call.set_word(CX, now.year() as u32);
            call.set_bytes(DX, now.month().into(), now.day());
            call.set_al(now.weekday().number_days_from_sunday());
        }
        0x2c => {
            call.set_bytes(CX, now.hour(), now.minute());
            call.set_bytes(DX, now.second(), (now.millisecond() / 10) as u8);
        }
        function => {
            let wanted = match function {
                0x2b => given_date(call).map(|date| now.replace_date(date)),
                _ => given_time(call).map(|time| now.replace_time(time)),
            };
            call.device::<Calendar>().0 += wanted.unwrap_or(now) - now;
            call.set_al(if wanted.is_some() { 0 } else { 0xff });
        }
    }
}

fn given_date(call: &Call) -> Option<Date> {
    let year = Some(call.word(CX) as i32).filter(|year| (1980..2100).contains(year))?;
    Date::from_calendar_date(year, call.high(DX).try_into().ok()?, call.low(DX)).ok()
}

fn given_time(call: &Call) -> Option<Time> {
    let millis = u16::from(call.low(DX)) * 10;
    Time::from_hms_milli(call.high(CX), call.low(CX), call.high(DX), millis).ok()
}

/// INT 1Ah.
pub fn bios(call: &mut Call) -> Result<(), Stop> {
    let now = now(call);
    let since_midnight = now.time() - Time::MIDNIGHT;
    let fields = match call.function() {
        0x00 => {
            let ticks = since_midnight.whole_milliseconds() as u64 * TICKS_PER_DAY / MILLIS_PER_DAY;
            call.set_word(CX, (ticks >> 16) as u32);
            call.set_word(DX, ticks as u32);
            call.set_al(0);
            return Ok(());
        }
        0x01 => {
            let ticks = u64::from(call.word(CX) << 16 | call.word(DX)) % TICKS_PER_DAY;
            let millis = (ticks * MILLIS_PER_DAY).div_ceil(TICKS_PER_DAY);
            call.device::<Calendar>().0 += Duration::milliseconds(millis as i64) - since_midnight;
            return Ok(());
        }
        0x02 => [now.hour(), now.minute(), now.second(), 0],
        0x04 => [(now.year() / 100) as u8, (now.year() % 100) as u8, now.month().into(), now.day()],
        _ => return Err(call.unsupported()),
    };
    let [ch, cl, dh, dl] = fields.map(|number| number / 10 * 16 + number % 10);
    call.set_bytes(CX, ch, cl);
    call.set_bytes(DX, dh, dl);
    call.set_flag(flags::CARRY, false);
    Ok(())
}

fn now(call: &mut Call) -> UtcDateTime {
    let clock = call.core.bus.clock;
    let elapsed = Duration::milliseconds(call.device::<Timer>().date_millis(clock) as i64);
    UtcDateTime::UNIX_EPOCH.saturating_add(elapsed + call.device::<Calendar>().0)
}

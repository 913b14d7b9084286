//! Days of the Gregorian calendar, and times of day, as plain numbers.

use crate::prelude::*;
use crate::stdlib::time::system::Moment;

/// Times are counted in microseconds.
pub const SECOND: i64 = 1_000_000;
pub const DAY: i64 = 86_400 * SECOND;

const LAST_ORDINAL: i64 = 3_652_059;
/// The start of 1970, as [`Civil::micros`] counts.
pub const EPOCH: i64 = 719_163 * DAY;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Day {
    pub year: u16,
    pub month: u8,
    pub day: u8,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Clock {
    pub hour: u8,
    pub minute: u8,
    pub second: u8,
    pub microsecond: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Civil {
    pub day: Day,
    pub clock: Clock,
}

#[inline]
fn within(name: &str, number: isize, least: isize, most: isize) -> PyResult<isize> {
    match number {
        _ if (least..=most).contains(&number) => Ok(number),
        _ if i32::try_from(number).is_err() => raise!(OVERFLOW_ERROR, "signed integer is out of range"),
        _ => raise!(VALUE_ERROR, "{name} must be in {least}..{most}, not {number}"),
    }
}

/// The ordinal of the first of a month. A year that starts in March ends with its leap day.
fn first_of(year: i64, month: i64) -> i64 {
    let (year, month) = if month < 3 { (year - 1, month + 9) } else { (year, month - 3) };
    365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 - 305
}

/// The ordinal of the Monday of a year's first week, which is the week of the fourth of January.
fn first_monday(year: i64) -> i64 {
    let fourth = first_of(year, 1) + 3;
    fourth - (fourth + 6) % 7
}

impl Day {
    pub const FIRST: Day = Day { year: 1, month: 1, day: 1 };
    pub const LAST: Day = Day { year: 9999, month: 12, day: 31 };

    pub fn new(year: isize, month: isize, day: isize) -> PyResult<Day> {
        let (year, month) = (within("year", year, 1, 9999)? as i64, within("month", month, 1, 12)? as i64);
        let len = || first_of(year, month + 1) - first_of(year, month);
        if day < 1 || day > 28 && day as i64 > len() {
            raise!(VALUE_ERROR, "day {day} must be in range 1..{} for month {month} in year {year}", len());
        }
        Ok(Day { year: year as u16, month: month as u8, day: day as u8 })
    }

    pub fn from_ordinal(ordinal: i64) -> PyResult<Day> {
        let days = ordinal.clamp(-1 << 40, 1 << 40) + 305;
        let (era, in_era) = (days.div_euclid(146_097), days.rem_euclid(146_097));
        let year = (in_era - in_era / 1460 + in_era / 36_524 - in_era / 146_096) / 365;
        let in_year = in_era - (365 * year + year / 4 - year / 100);
        let month = (5 * in_year + 2) / 153;
        let year = within("year", (400 * era + year + i64::from(month >= 10)) as isize, 1, 9999)?;
        Ok(Day {
            year: year as u16,
            month: ((month + 2) % 12 + 1) as u8,
            day: (in_year - (153 * month + 2) / 5 + 1) as u8,
        })
    }

    pub fn from_week(year: isize, week: isize, weekday: isize) -> PyResult<Day> {
        let year = within("year", year, 1, 9999)? as i64;
        if !(1..=(first_monday(year + 1) - first_monday(year)) / 7).contains(&(week as i64)) {
            raise!(VALUE_ERROR, "Invalid week: {week}");
        } else if !(1..=7).contains(&weekday) {
            raise!(VALUE_ERROR, "Invalid weekday: {weekday} (range is [1, 7])");
        }
        Day::from_ordinal(first_monday(year) + (7 * week + weekday - 8) as i64)
    }

    /// The first day of the year 1 is 1.
    pub fn ordinal(self) -> i64 {
        first_of(self.year.into(), self.month.into()) + i64::from(self.day) - 1
    }

    /// Monday is 0.
    pub fn weekday(self) -> i64 {
        (self.ordinal() + 6) % 7
    }

    pub fn in_year(self) -> i64 {
        self.ordinal() - first_of(self.year.into(), 1) + 1
    }

    /// The year, the week and the day of the week, as ISO 8601 has them.
    pub fn week(self) -> [i64; 3] {
        let (ordinal, year) = (self.ordinal(), i64::from(self.year));
        let year = year + i64::from(ordinal >= first_monday(year + 1)) - i64::from(ordinal < first_monday(year));
        [year, (ordinal - first_monday(year)) / 7 + 1, self.weekday() + 1]
    }
}

impl Clock {
    pub const LAST: Clock = Clock { hour: 23, minute: 59, second: 59, microsecond: 999_999 };
    pub const MIDNIGHT: Clock = Clock { hour: 0, minute: 0, second: 0, microsecond: 0 };

    pub fn new([hour, minute, second, microsecond]: [isize; 4]) -> PyResult<Clock> {
        Ok(Clock {
            hour: within("hour", hour, 0, 23)? as u8,
            minute: within("minute", minute, 0, 59)? as u8,
            second: within("second", second, 0, 59)? as u8,
            microsecond: within("microsecond", microsecond, 0, 999_999)? as u32,
        })
    }

    /// There must be fewer than a day's.
    pub fn from_micros(micros: i64) -> Clock {
        let seconds = (micros / SECOND) as u32;
        let [hour, minute, second] = [seconds / 3600, seconds / 60 % 60, seconds % 60].map(|part| part as u8);
        Clock { hour, minute, second, microsecond: (micros % SECOND) as u32 }
    }

    pub fn parts(self) -> [isize; 4] {
        [self.hour.into(), self.minute.into(), self.second.into(), self.microsecond as isize]
    }

    pub fn micros(self) -> i64 {
        ((i64::from(self.hour) * 60 + i64::from(self.minute)) * 60 + i64::from(self.second)) * SECOND
            + i64::from(self.microsecond)
    }
}

impl Civil {
    pub fn from_micros(micros: i64) -> PyResult<Civil> {
        Ok(Civil { day: Day::from_ordinal(micros.div_euclid(DAY))?, clock: Clock::from_micros(micros.rem_euclid(DAY)) })
    }

    pub fn micros(self) -> i64 {
        self.day.ordinal() * DAY + self.clock.micros()
    }

    pub fn moved(self, micros: i128) -> PyResult<Civil> {
        match i64::try_from(i128::from(self.micros()) + micros) {
            Ok(moved) if (DAY..(LAST_ORDINAL + 1) * DAY).contains(&moved) => Civil::from_micros(moved),
            _ => raise!(OVERFLOW_ERROR, "date value out of range"),
        }
    }
}

/// What the system's zone is at a time in UTC.
pub fn local_zone(utc: i64) -> PyResult<Moment> {
    Ok(Moment::at(utc.saturating_sub(EPOCH).div_euclid(SECOND), true)?)
}

pub fn local_offset(utc: i64) -> PyResult<i64> {
    Ok(local_zone(utc)?.fields.tm_gmtoff * SECOND)
}

/// The local time for one in UTC, and whether the clocks have shown it before.
pub fn to_local(utc: i64) -> PyResult<(Civil, bool)> {
    let offset = local_offset(utc)?;
    let local = Civil::from_micros(utc.saturating_add(offset))?;
    let set_back = local_offset(utc - DAY)? - offset;
    Ok((local, set_back > 0 && local_offset(utc - set_back)? == offset + set_back))
}

/// The time in UTC for a local one. Where the clocks change, `is_later` chooses the offset that comes after.
pub fn from_local(local: i64, is_later: bool) -> PyResult<i64> {
    let side = if is_later { DAY } else { -DAY };
    let chosen = local_offset(local + side)?;
    let actual = local_offset(local - chosen)?;
    Ok(local - if actual != chosen && local_offset(local - actual)? == actual { actual } else { chosen })
}

//! Dates and times as text: ISO 8601 both ways, `repr` and `strftime`.

use super::civil::{Civil, Clock, DAY, Day, SECOND};
use super::stamp::{Kind, Stamp, StampData};
use super::zone::{self, Zone};
use crate::prelude::*;
use crate::types::text::{Builder, Text};

/// Write the last `N` digits of a number after a mark, which may be empty.
#[inline]
fn push_padded<const N: usize>(out: &mut Builder, mark: &str, number: impl Into<u32>) -> PyResult<()> {
    let mut rest = number.into();
    let mut digits = [0; N];
    for digit in digits.iter_mut().rev() {
        (*digit, rest) = (b'0' + (rest % 10) as u8, rest / 10);
    }
    out.push(mark).and_then(|()| out.push(digits))
}

/// An offset as a sign, hours and minutes, and more if it has more; nothing for none.
pub fn offset_text(offset: Option<i64>, mark: &str) -> String {
    let Some(offset) = offset else { return String::new() };
    let Clock { hour, minute, second, microsecond } = Clock::from_micros(offset.abs());
    let text = format!("{}{hour:02}{mark}{minute:02}", if offset < 0 { '-' } else { '+' });
    match (second, microsecond) {
        (0, 0) => text,
        (_, 0) => format!("{text}{mark}{second:02}"),
        _ => format!("{text}{mark}{second:02}.{microsecond:06}"),
    }
}

impl Stamp {
    /// As much as its kind has. `detail` is a `timespec`.
    pub fn to_iso(&self, kind: Kind, separator: u32, detail: Option<&Str>) -> PyResult<Str> {
        let Civil { day, clock } = self.civil;
        let out = &mut Builder::new();
        if kind != Kind::Time {
            push_padded::<4>(out, "", day.year)?;
            [day.month, day.day].into_iter().try_for_each(|part| push_padded::<2>(out, "-", part))?;
            if kind == Kind::Date {
                return out.finish();
            }
            out.push_code(separator)?;
        }
        let names = ["hours", "minutes", "seconds", "milliseconds", "microseconds"];
        let level = match detail.filter(|detail| *detail != "auto") {
            None => Some(if clock.microsecond == 0 { 2 } else { 4 }),
            Some(detail) => names.iter().position(|name| detail == *name),
        };
        let level = level.ok_or_else(|| error!(VALUE_ERROR, "Unknown timespec value"))?;
        for (mark, part) in [("", clock.hour), (":", clock.minute), (":", clock.second)].into_iter().take(level + 1) {
            push_padded::<2>(out, mark, part)?;
        }
        match level {
            3 => push_padded::<3>(out, ".", clock.microsecond / 1000)?,
            4 => push_padded::<6>(out, ".", clock.microsecond)?,
            _ => {}
        }
        out.push(offset_text(self.offset()?, ":")).and_then(|()| out.finish())
    }

    pub fn repr(&self) -> PyResult<Str> {
        let mut parts: Vec<_> = self.numbers().map(|number| number.to_string()).collect();
        let Clock { second, microsecond, .. } = self.civil.clock;
        if self.kind != Kind::Date && microsecond == 0 {
            parts.truncate(parts.len() - if second == 0 { 2 } else { 1 });
        }
        let zone =
            (!self.zone.0.is_none()).then(|| self.zone.0.repr()).transpose()?.map(|zone| format!("tzinfo={zone}"));
        let fold = self.fold.then(|| "fold=1".to_owned());
        parts.extend(if self.kind == Kind::Time { [zone, fold] } else { [fold, zone] }.into_iter().flatten());
        Ok(format!("{}({})", self.ty().full_name(), parts.join(", ")).into())
    }

    /// Fill in the codes that `time.strftime` lacks or does not pad, and leave it the rest.
    pub fn strftime(&self, format: &Str, fields: Value) -> PyResult {
        let Civil { day, clock } = self.civil;
        let (mut out, mut rest) = (Builder::new(), format.as_bytes());
        let is_early = self.kind != Kind::Time && day.year <= 1000;
        while let Some(at) = memchr::memchr(b'%', rest) {
            out.push(&rest[..at])?;
            let len = if rest[at + 1..].starts_with(b":z") { 3 } else { 2 };
            let (code, after) = rest[at..].split_at(len.min(rest.len() - at));
            match &code[1..] {
                b"f" => out.push(format!("{:06}", clock.microsecond))?,
                b"z" => out.push(offset_text(self.offset()?, ""))?,
                b":z" => out.push(offset_text(self.offset()?, ":"))?,
                b"Z" => {
                    let name = self.zone.name(self.subject())?.unwrap_or_else(Str::empty);
                    name.as_bytes()
                        .iter()
                        .try_for_each(|&byte| out.push_copies(&[byte], 1 + usize::from(byte == b'%')))?;
                }
                b"Y" if is_early => out.push(format!("{:04}", day.year))?,
                b"G" if is_early => out.push(format!("{:04}", day.week()[0]))?,
                b"C" if is_early => out.push(format!("{:02}", day.year / 100))?,
                b"F" if is_early => out.push(self.to_iso(Kind::Date, 0, None)?)?,
                _ => out.push(code)?,
            }
            rest = after;
        }
        out.push(rest)?;
        crate::vm::import::module("time")?.call_method(name!("strftime"), &[out.finish::<Str>()?.into(), fields])
    }
}

/// What is left of a text that is being read. Each method gives `None` if the text is not as it expects.
struct Cursor<'a>(&'a [u8]);

impl Cursor<'_> {
    fn eat(&mut self, marks: &[u8]) -> bool {
        let is_there = self.0.first().is_some_and(|first| marks.contains(first));
        self.0 = &self.0[usize::from(is_there)..];
        is_there
    }

    fn digit_count(&self) -> usize {
        self.0.iter().take_while(|byte| byte.is_ascii_digit()).count()
    }

    #[inline]
    fn number(&mut self, len: usize) -> Option<isize> {
        let push = |number, digit: &u8| digit.is_ascii_digit().then(|| number * 10 + isize::from(digit - b'0'));
        self.0.split_off(..len)?.iter().try_fold(0, push)
    }

    fn day(&mut self) -> Option<PyResult<Day>> {
        let year = self.number(4)?;
        let has_marks = self.eat(b"-");
        let (is_week, middle) = (self.eat(b"W"), self.number(2)?);
        if !is_week {
            return (self.eat(b"-") == has_marks).then_some(Day::new(year, middle, self.number(2)?));
        }
        // The day of the week may be left out, and anything at all may part the date from a time.
        let has_weekday = match self.0 {
            [b'-', _, next, ..] if has_marks => !next.is_ascii_digit(),
            [b'-', ..] if has_marks => true,
            _ => {
                !has_marks
                    && (self.digit_count() == 1 || self.digit_count() > 1 && self.digit_count().is_multiple_of(2))
            }
        };
        self.0 = &self.0[usize::from(has_weekday && has_marks)..];
        Some(Day::from_week(year, middle, if has_weekday { self.number(1)? } else { 1 }))
    }

    /// The hour, the minute, the second and the microsecond, of which only the first must be there.
    fn clock(&mut self) -> Option<[isize; 4]> {
        let mut parts = [self.number(2)?, 0, 0, 0];
        let has_marks = self.0.starts_with(b":");
        for part in &mut parts[1..3] {
            if if has_marks { !self.eat(b":") } else { self.digit_count() == 0 } {
                return Some(parts);
            }
            *part = self.number(2)?;
        }
        if self.eat(b".,") {
            let len = Some(self.digit_count()).filter(|&len| len > 0)?;
            parts[3] = self.number(len.min(6))? * 10_isize.pow(6 - len.min(6) as u32);
            self.0 = &self.0[len - len.min(6)..];
        }
        Some(parts)
    }

    /// `Some(None)` at the end of the text.
    fn offset(&mut self) -> Option<Option<i64>> {
        let sign = if self.0.starts_with(b"-") { -1 } else { 1 };
        let offset = match () {
            () if self.eat(b"Z") => Some(0),
            () if self.eat(b"+-") => {
                let [hour, minute, second, microsecond] = self.clock()?.map(|part| part as i64);
                Some(sign * (((hour * 60 + minute) * 60 + second) * SECOND + microsecond))
            }
            () => None,
        };
        self.0.is_empty().then_some(offset)
    }
}

pub fn from_iso(kind: Kind, text: &Value) -> PyResult<StampData> {
    let Some(text) = Str::of(text) else { raise!(TYPE_ERROR, "fromisoformat: argument must be str") };
    let invalid =
        || text.quoted().map_or_else(|error| error, |text| error!(VALUE_ERROR, "Invalid isoformat string: {text}"));
    let mut cursor = Cursor(text.as_bytes());
    let day = if kind == Kind::Time { Day::FIRST } else { cursor.day().ok_or_else(invalid)?? };
    match kind {
        Kind::Time => _ = cursor.eat(b"T"),
        _ if cursor.0.is_empty() => return Ok(StampData { kind, ..StampData::date(day) }),
        Kind::Date => return Err(invalid()),
        Kind::DateTime => {
            let mut codes = crate::types::text::Codes::of_str(cursor.0);
            codes.next();
            cursor.0 = codes.rest();
        }
    }
    let (parts, offset) = cursor.clock().zip(cursor.offset()).ok_or_else(invalid)?;
    let midnight = Civil { day, clock: Clock::MIDNIGHT };
    let civil = match parts {
        [24, 0, 0, 0] if kind == Kind::Time => midnight,
        [24, 0, 0, 0] => Civil::from_micros(midnight.micros() + DAY)?,
        [24, ..] => raise!(VALUE_ERROR, "minute, second, and microsecond must be 0 when hour is 24"),
        _ => Civil { day, clock: Clock::new(parts)? },
    };
    let zone = offset.map(|offset| zone::fixed(offset, None)).transpose()?;
    Ok(StampData { kind, civil, fold: false, zone: Zone(zone.into()) })
}

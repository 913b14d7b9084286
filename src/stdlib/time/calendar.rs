//! Calendar times: `struct_time`, the time zone, and their text.

use std::ffi::{CString, OsStr};
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use nix::libc::CLOCK_REALTIME;

use super::system::{self, Moment};
use crate::prelude::*;
use crate::types::text::Builder;
use crate::types::tuple::{struct_sequence, structure};
use crate::vm::import;

struct_sequence! {
    /// A calendar time. Weeks start with Monday as 0, and `tm_isdst` is -1 where daylight saving is unknown.
    pub static STRUCT_TIME = "time.struct_time", MAKER,
        "tm_year tm_mon tm_mday tm_hour tm_min tm_sec tm_wday tm_yday tm_isdst", ["tm_zone", "tm_gmtoff"];
}

/// The whole seconds of a number, or of now.
fn whole_seconds(seconds: Option<&Value>) -> PyResult<i64> {
    let too_far = || error!(OVERFLOW_ERROR, "timestamp out of range for platform time_t");
    match seconds {
        None => Ok(system::nanoseconds(CLOCK_REALTIME)?.div_euclid(1_000_000_000)),
        Some(seconds) if seconds.is_a(&crate::types::float::FLOAT) => match seconds.to_f64()?.floor() {
            whole if whole.is_nan() => raise!(VALUE_ERROR, "Invalid value NaN (not a number)"),
            whole => (whole.abs() < i64::MAX as f64).then_some(whole as i64).ok_or_else(too_far),
        },
        Some(seconds) => match seconds.to_isize_clamped()? {
            isize::MIN | isize::MAX => Err(too_far()),
            whole => Ok(whole as i64),
        },
    }
}

fn moment_at(seconds: Option<&Value>, is_local: bool) -> PyResult<Moment> {
    Ok(Moment::at(whole_seconds(seconds)?, is_local)?)
}

fn zone_of(moment: &Moment) -> PyResult<Option<Str>> {
    moment.zone.as_ref().map(|zone| Str::from_os(OsStr::from_bytes(zone.as_bytes()))).transpose()
}

fn to_tuple(moment: &Moment) -> PyResult {
    let it = &moment.fields;
    let weekday = (it.tm_wday + 6) % 7;
    let rest = [it.tm_mon + 1, it.tm_mday, it.tm_hour, it.tm_min, it.tm_sec, weekday, it.tm_yday + 1, it.tm_isdst];
    let mut fields = vec![Value::from(i64::from(it.tm_year) + 1900)];
    fields.extend(rest.map(Value::from));
    fields.extend([zone_of(moment)?.into(), it.tm_gmtoff.into()]);
    structure::make(&STRUCT_TIME, &fields)
}

fn from_tuple(given: &Value, function: &str) -> PyResult<Moment> {
    let Some(tuple): Option<&Tuple> = given.cast() else {
        raise!(TYPE_ERROR, "Tuple or struct_time argument required")
    };
    let narrow = |item: &Value| match item.to_isize()? {
        ..-0x8000_0000 => raise!(OVERFLOW_ERROR, "signed integer is less than minimum"),
        0x8000_0000.. => raise!(OVERFLOW_ERROR, "signed integer is greater than maximum"),
        number => Ok(number as i32),
    };
    let numbers = tuple.items().iter().map(narrow).collect::<PyResult<Vec<_>>>()?;
    let [year, month, day, hour, minute, second, weekday, day_of_year, is_summer] = numbers[..] else {
        raise!(TYPE_ERROR, "{function}(): illegal time tuple argument")
    };
    let mut moment = Moment::zeroed();
    let fields = &mut moment.fields;
    fields.tm_year = year.checked_sub(1900).ok_or_else(|| error!(OVERFLOW_ERROR, "year out of range"))?;
    fields.tm_mon = month.saturating_sub(1);
    fields.tm_mday = day;
    fields.tm_hour = hour;
    fields.tm_min = minute;
    fields.tm_sec = second;
    fields.tm_wday = weekday.wrapping_add(1) % 7;
    fields.tm_yday = day_of_year.saturating_sub(1);
    fields.tm_isdst = is_summer;
    if given.is_a(&STRUCT_TIME) {
        let [zone, offset] = [0, 1].map(|index| Some(given.member(index)).filter(|member| !member.is_none()));
        fields.tm_gmtoff = offset.map_or(Ok(0), |offset| offset.to_isize())? as _;
        let zone = zone.map(|zone| crate::object::convert_receiver::<&Str>(&zone)?.to_os()).transpose()?;
        moment.zone = zone.and_then(|zone| CString::new(zone.into_vec()).ok());
    }
    Ok(moment)
}

/// A time that is fit to be shown; by default, now. A zero for a month or a day means the first.
fn to_show(given: Option<&Value>, function: &str) -> PyResult<Moment> {
    let Some(given) = given else { return moment_at(None, true) };
    let mut moment = from_tuple(given, function)?;
    let it = &mut moment.fields;
    for (field, least) in [(&mut it.tm_mon, 0), (&mut it.tm_mday, 1), (&mut it.tm_yday, 0)] {
        *field += i32::from(*field == least - 1);
    }
    it.tm_isdst = it.tm_isdst.clamp(-1, 1);
    let limits = [
        ("month", it.tm_mon, 11),
        ("day of month", it.tm_mday, 31),
        ("hour", it.tm_hour, 23),
        ("minute", it.tm_min, 59),
        ("seconds", it.tm_sec, 61),
        ("day of week", it.tm_wday, 6),
        ("day of year", it.tm_yday, 365),
    ];
    match limits.iter().find(|(_, field, most)| !(0..=*most).contains(field)) {
        Some((name, ..)) => raise!(VALUE_ERROR, "{name} out of range"),
        None => Ok(moment),
    }
}

/// Only the stretches of ASCII go through the C library, so any other text stays as it is.
fn formatted(format: &[u8], moment: &Moment) -> PyResult<Str> {
    let is_plain = |byte: &u8| (1..0x80).contains(byte);
    let mut out = Builder::new();
    for stretch in format.chunk_by(|left, right| is_plain(left) == is_plain(right)) {
        let Some(codes) = CString::new(stretch).ok().filter(|_| is_plain(&stretch[0])) else {
            out.push(stretch)?;
            continue;
        };
        let mut buffer = Builder::new();
        let mut len = 0;
        while len == 0 && buffer.len() < 256 * stretch.len() {
            buffer.push_copies(&[0], buffer.len().max(1024))?;
            len = moment.format(&codes, &mut buffer);
        }
        out.push(Str::from_os(OsStr::from_bytes(&buffer[..len]))?)?;
    }
    out.finish()
}

fn in_standard_form(moment: &Moment) -> PyResult<String> {
    Ok(format!("{} {}", formatted(b"%a %b %e %H:%M:%S", moment)?, i64::from(moment.fields.tm_year) + 1900))
}

/// Set the module's facts about the time zone, from how it stands in January and in July.
pub fn describe_zone(module: &Dict) -> PyResult<()> {
    const YEAR: i64 = (365 * 24 + 6) * 3600;
    let new_year = whole_seconds(None)? / YEAR * YEAR;
    let mut seasons = [Moment::at(new_year, true)?, Moment::at(new_year + YEAR / 2, true)?];
    seasons.sort_by_key(|season| season.fields.tm_gmtoff);
    let [winter, summer] = &seasons;
    module.define("timezone", -winter.fields.tm_gmtoff)?;
    module.define("altzone", -summer.fields.tm_gmtoff)?;
    module.define("daylight", i32::from(winter.fields.tm_gmtoff != summer.fields.tm_gmtoff))?;
    module.define("tzname", (zone_of(winter)?, zone_of(summer)?))
}

functions! { pub static FUNCTIONS;
    /// The calendar time in UTC, for seconds since 1970 or for now.
    fn gmtime(seconds: Option<&Value> = None, /) -> Value { to_tuple(&moment_at(seconds, false)?) }
    /// The local calendar time, for seconds since 1970 or for now.
    fn localtime(seconds: Option<&Value> = None, /) -> Value { to_tuple(&moment_at(seconds, true)?) }

    /// The seconds since 1970 of a local calendar time.
    fn mktime(fields: &Value, /) -> f64 {
        let seconds = from_tuple(fields, "mktime")?.seconds();
        seconds.map(|seconds| seconds as f64).ok_or_else(|| error!(OVERFLOW_ERROR, "mktime argument out of range"))
    }

    /// A calendar time, or now, as the `%` codes of the format say.
    fn strftime(format: &Str, fields?: &Value, /) -> Str { formatted(format.as_bytes(), &to_show(fields, "strftime")?) }
    /// The calendar time that a text stands for, by a format as for `strftime`.
    fn strptime(*arguments) -> Value { import::module("_strptime")?.call_method(name!("_strptime_time"), arguments) }
    /// A calendar time, or now, in the form "Sat Jan  2 15:04:05 2027".
    fn asctime(fields?: &Value, /) -> String { in_standard_form(&to_show(fields, "asctime")?) }
    /// The same for seconds since 1970.
    fn ctime(seconds: Option<&Value> = None, /) -> String { in_standard_form(&moment_at(seconds, true)?) }

    /// Take the time zone anew from the variable `TZ`.
    fn tzset() {
        system::tzset();
        describe_zone(&crate::types::class::shape::dict_of(&import::module("time")?))
    }
}

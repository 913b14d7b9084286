//! The methods of `date`, `time` and `datetime`.

use super::WEEK_DATE;
use super::civil::{self, Civil, Clock, Day, EPOCH, SECOND};
use super::delta::Span;
use super::stamp::{Kind, Stamp, StampData};
use super::zone::{self, Zone};
use crate::object::Method;
use crate::prelude::*;
use crate::stdlib::time::{calendar::STRUCT_TIME, system};
use crate::types::tuple::structure;
use crate::vm::import;

/// A constructor takes either a pickle's state, or what `usual` does.
#[inline]
fn construct(class: &Type, kind: Kind, usual: &Method, args: Args) -> PyResult {
    match StampData::unpickled(kind, args)? {
        Some(restored) => Ok(Ref::alloc_as(class, restored).into()),
        None => (usual.call)(class.as_value(), args),
    }
}

methods! { static CONSTRUCTORS;
    fn __new__(class: &Type, year: isize, month: isize, day: isize) -> Stamp {
        Ok(Ref::alloc_as(class, StampData::date(Day::new(year, month, day)?)))
    }
    fn __new__(
        class: &Type, hour: isize = 0, minute: isize = 0, second: isize = 0, microsecond: isize = 0,
        tzinfo: Zone = Zone::default(), *, fold: isize = 0
    ) -> Stamp {
        Ok(Ref::alloc_as(class, StampData::time(Clock::new([hour, minute, second, microsecond])?, tzinfo).with_fold(fold)?))
    }
    fn __new__(
        class: &Type, year: isize, month: isize, day: isize, hour: isize = 0, minute: isize = 0, second: isize = 0,
        microsecond: isize = 0, tzinfo: Zone = Zone::default(), *, fold: isize = 0
    ) -> Stamp {
        let civil = Civil { day: Day::new(year, month, day)?, clock: Clock::new([hour, minute, second, microsecond])? };
        Ok(Ref::alloc_as(class, StampData::datetime(civil, tzinfo).with_fold(fold)?))
    }
}

fn replaced(
    this: &Stamp,
    day: [Option<isize>; 3],
    clock: [Option<isize>; 4],
    zone: Option<Zone>,
    fold: Option<isize>,
) -> PyResult {
    let (old, old_clock) = (this.civil.day, this.civil.clock.parts());
    let civil = Civil {
        day: Day::new(
            day[0].unwrap_or(old.year as isize),
            day[1].unwrap_or(old.month.into()),
            day[2].unwrap_or(old.day.into()),
        )?,
        clock: Clock::new(std::array::from_fn(|index| clock[index].unwrap_or(old_clock[index])))?,
    };
    let new = StampData { kind: this.kind, civil, fold: false, zone: zone.unwrap_or_else(|| this.zone.clone()) };
    new.with_fold(fold.unwrap_or(this.fold.into()))?.into_instance(this.ty())
}

fn time_tuple(Civil { day, clock }: Civil, is_summer: i64) -> PyResult {
    let small = [day.month, day.day, clock.hour, clock.minute, clock.second].map(i64::from);
    let numbers = [day.year.into()].into_iter().chain(small).chain([day.weekday(), day.in_year(), is_summer]);
    structure::make(&STRUCT_TIME, &numbers.map(Value::from).chain([Value::NONE; 2]).collect::<Vec<_>>())
}

fn now() -> PyResult<i64> {
    Ok(EPOCH + system::nanoseconds(nix::libc::CLOCK_REALTIME)?.div_euclid(1000))
}

/// The time in UTC for seconds since 1970, whose fraction of a microsecond `round` takes off.
fn from_seconds(seconds: &Value, round: fn(f64) -> f64) -> PyResult<i64> {
    let (whole, micros) = match seconds.as_f64() {
        Some(float) if float.is_nan() => raise!(VALUE_ERROR, "Invalid value NaN (not a number)"),
        Some(float) => (float as i64, round(float.fract() * 1e6) as i64),
        None => (seconds.to_isize_clamped()? as i64, 0),
    };
    match whole.checked_mul(SECOND).and_then(|whole| whole.checked_add(EPOCH + micros)) {
        Some(utc) => Ok(utc),
        None if whole.unsigned_abs() < 1 << 55 => {
            raise!(VALUE_ERROR, "year must be in 1..9999, not {}", 1970 + whole / 31_556_952)
        }
        None => raise!(OVERFLOW_ERROR, "timestamp out of range for platform time_t"),
    }
}

/// A time in UTC, as a zone shows it; with none, as the system's does.
fn shown_in(class: &Type, utc: i64, zone: Zone) -> PyResult {
    if zone.0.is_none() {
        let (civil, fold) = civil::to_local(utc)?;
        return StampData { fold, ..StampData::datetime(civil, zone) }.into_instance(class);
    }
    zone.0.call_method(
        name!("fromutc"),
        &[StampData::datetime(Civil::from_micros(utc)?, zone.clone()).into_instance(class)?],
    )
}

/// A time in UTC with no zone, for the two methods that are on their way out.
fn bare_utc(class: &Type, utc: PyResult<i64>, method: &str, instead: &str) -> PyResult {
    let message = format!(
        "datetime.datetime.{method}() is deprecated and scheduled for removal in a future version. Use timezone-aware \
         objects to represent datetimes in UTC: datetime.datetime.{instead}datetime.UTC)."
    );
    crate::vm::warn(&exc::DEPRECATION_WARNING, &message)?;
    StampData::datetime(Civil::from_micros(utc?)?, Zone::default()).into_instance(class)
}

/// A day as an instance of `date` or of any class below it, `datetime` among them.
fn on_day(class: &Type, day: PyResult<Day>) -> PyResult {
    StampData::date(day?).into_instance(class)
}

methods! { pub static SHARED;
    /// What a text in ISO 8601 stands for.
    @classmethod fn fromisoformat(class: &Type, string: &Value, /) -> Value { super::text::from_iso(Kind::of(class), string)?.into_instance(class) }
    /// What a text stands for, by a format as for `strftime`.
    @classmethod fn strptime(class: &Type, string: &Str, format: &Str, /) -> Value {
        let function = Str::from(format!("_strptime_datetime_{}", Kind::of(class).class().name()));
        import::module("_strptime")?.call_method(&function, &[class.into(), string.into(), format.into()])
    }
    /// The text that the `%` codes of a format ask for.
    fn strftime(this: &Stamp, format: &Str) -> Value {
        let on_no_day = || time_tuple(Civil { day: Day { year: 1900, ..Day::FIRST }, ..this.civil }, -1);
        this.strftime(format, if this.kind == Kind::Time { on_no_day() } else { this.as_value().call_method(name!("timetuple"), &[]) }?)
    }
    /// The same; or with an empty format, `str(self)`.
    fn __format__(this: &Value, format: &Str, /) -> Value {
        if format.is_empty() { this.str().map(Value::from) } else { this.call_method(name!("strftime"), &[format.into()]) }
    }
    /// A copy in which some fields differ.
    fn __replace__(this: &Stamp, ..args) -> Value {
        crate::protocol::call_with_first(&this.kind.class().as_value().get_attr(name!("replace"))?, this.as_value(), args)
    }
    /// How to make a copy.
    fn __reduce__(this: &Stamp) -> (&Type, Tuple) { Ok((this.ty(), this.pickled(false)?)) }
}

methods! { pub static WITH_CLOCK;
    /// How far it is ahead of UTC, if its zone says.
    fn utcoffset(this: &Stamp) -> Option<Span> { Ok(this.offset()?.map(Span::short)) }
    /// How much of that is daylight saving.
    fn dst(this: &Stamp) -> Option<Span> { Ok(this.zone.dst(this.subject())?.map(Span::short)) }
    /// The name of its zone.
    fn tzname(this: &Stamp) -> Option<Str> { this.zone.name(this.subject()) }
    /// How to make a copy. Only the protocols from 4 keep the fold.
    fn __reduce_ex__(this: &Stamp, protocol: isize, /) -> (&Type, Tuple) { Ok((this.ty(), this.pickled(protocol > 3)?)) }
    @getter fn hour(this: &Stamp) -> u32 { Ok(this.civil.clock.hour.into()) }
    @getter fn minute(this: &Stamp) -> u32 { Ok(this.civil.clock.minute.into()) }
    @getter fn second(this: &Stamp) -> u32 { Ok(this.civil.clock.second.into()) }
    @getter fn microsecond(this: &Stamp) -> u32 { Ok(this.civil.clock.microsecond) }
    @getter fn tzinfo(this: &Stamp) -> &Value { Ok(&this.zone.0) }
    /// 1 for the later of two times that the clocks show alike.
    @getter fn fold(this: &Stamp) -> u32 { Ok(this.fold.into()) }
}

methods! { pub static OF_DATE;
    /// The day with this year, month and day.
    fn __new__(class: &Type, ..args) -> Value { construct(class, Kind::Date, &CONSTRUCTORS[0], args) }
    /// Today, by the system's zone.
    @classmethod fn today(class: &Value) -> Value {
        class.call_method(name!("fromtimestamp"), &[import::module("time")?.call_method(name!("time"), &[])?])
    }
    /// The local day for seconds since 1970.
    @classmethod fn fromtimestamp(class: &Type, timestamp: &Value, /) -> Value {
        on_day(class, civil::to_local(from_seconds(timestamp, f64::floor)?).map(|(local, _)| local.day))
    }
    /// The day with this number, where the first of the year 1 is 1.
    @classmethod fn fromordinal(class: &Type, ordinal: isize, /) -> Value {
        if ordinal < 1 { raise!(VALUE_ERROR, "ordinal must be >= 1") } else { on_day(class, Day::from_ordinal(ordinal as i64)) }
    }
    /// The day that ISO 8601 numbers so.
    @classmethod fn fromisocalendar(class: &Type, year: Int, week: Int, day: Int) -> Value {
        let narrow = |number: Int| number.to_i64().and_then(|number| i32::try_from(number).ok()).map(|number| number as isize);
        let [Some(year), Some(week), Some(day)] = [year, week, day].map(narrow) else { raise!(VALUE_ERROR, "ISO calendar component out of range") };
        on_day(class, Day::from_week(year, week, day))
    }
    /// A copy in which some fields differ.
    fn replace(this: &Stamp, year?: isize, month?: isize, day?: isize) -> Value { replaced(this, [year, month, day], [None; 4], None, None) }
    /// The text in ISO 8601.
    fn isoformat(this: &Stamp) -> Str { this.to_iso(Kind::Date, 0, None) }
    /// The text in the form "Sat Jan  2 15:04:05 2027".
    fn ctime(this: &Stamp) -> Value { this.strftime(name!("%a %b %e %H:%M:%S %Y"), time_tuple(this.civil, 0)?) }
    /// The fields as a `time.struct_time`.
    fn timetuple(this: &Stamp) -> Value { time_tuple(this.civil, this.zone.dst(this.as_value())?.map_or(-1, |saving| (saving != 0).into())) }
    /// The day's number, where the first of the year 1 is 1.
    fn toordinal(this: &Stamp) -> i64 { Ok(this.civil.day.ordinal()) }
    /// The day of the week, from 0 for Monday.
    fn weekday(this: &Stamp) -> i64 { Ok(this.civil.day.weekday()) }
    /// The day of the week, from 1 for Monday.
    fn isoweekday(this: &Stamp) -> i64 { Ok(this.civil.day.weekday() + 1) }
    /// The year, the week and the day of the week, as ISO 8601 has them.
    fn isocalendar(this: &Stamp) -> Value { structure::make(&WEEK_DATE, &this.civil.day.week().map(Value::from)) }
    @getter fn year(this: &Stamp) -> u32 { Ok(this.civil.day.year.into()) }
    @getter fn month(this: &Stamp) -> u32 { Ok(this.civil.day.month.into()) }
    @getter fn day(this: &Stamp) -> u32 { Ok(this.civil.day.day.into()) }
}

methods! { pub static OF_TIME;
    /// The time with this hour, minute, second, microsecond, tzinfo and fold.
    fn __new__(class: &Type, ..args) -> Value { construct(class, Kind::Time, &CONSTRUCTORS[1], args) }
    /// A copy in which some fields differ.
    fn replace(this: &Stamp, hour?: isize, minute?: isize, second?: isize, microsecond?: isize, tzinfo?: Zone, *, fold?: isize) -> Value {
        replaced(this, [None; 3], [hour, minute, second, microsecond], tzinfo, fold)
    }
    /// The text in ISO 8601, down to the unit that `timespec` names.
    fn isoformat(this: &Stamp, timespec?: &Str) -> Str { this.to_iso(Kind::Time, 0, timespec) }
}

methods! { pub static OF_DATETIME;
    /// The time with this year, month, day, hour, minute, second, microsecond, tzinfo and fold.
    fn __new__(class: &Type, ..args) -> Value { construct(class, Kind::DateTime, &CONSTRUCTORS[2], args) }
    /// Now, in a zone or else by the system's.
    @classmethod fn now(class: &Type, tz: Zone = Zone::default()) -> Value { shown_in(class, now()?, tz) }
    /// The same for seconds since 1970.
    @classmethod fn fromtimestamp(class: &Type, timestamp: &Value, tz: Zone = Zone::default()) -> Value {
        shown_in(class, from_seconds(timestamp, f64::round_ties_even)?, tz)
    }
    /// Now in UTC, with no zone.
    @classmethod fn utcnow(class: &Type) -> Value { bare_utc(class, now(), "utcnow", "now(") }
    /// The same for seconds since 1970.
    @classmethod fn utcfromtimestamp(class: &Type, timestamp: &Value, /) -> Value {
        bare_utc(class, from_seconds(timestamp, f64::round_ties_even), "utcfromtimestamp", "fromtimestamp(timestamp, ")
    }
    /// A time of day on a day.
    @classmethod fn combine(class: &Type, date: &Stamp, time: &Value, tzinfo?: Zone) -> Value {
        let Some(time) = Stamp::of(time, Kind::Time).filter(|_| date.kind != Kind::Time) else {
            raise!(TYPE_ERROR, "combine() arguments must be a datetime.date and a datetime.time")
        };
        let civil = Civil { day: date.civil.day, ..time.civil };
        StampData { kind: Kind::DateTime, civil, fold: time.fold, zone: tzinfo.unwrap_or_else(|| time.zone.clone()) }.into_instance(class)
    }
    /// A copy in which some fields differ.
    fn replace(
        this: &Stamp, year?: isize, month?: isize, day?: isize, hour?: isize, minute?: isize, second?: isize,
        microsecond?: isize, tzinfo?: Zone, *, fold?: isize
    ) -> Value {
        replaced(this, [year, month, day], [hour, minute, second, microsecond], tzinfo, fold)
    }
    /// The day.
    fn date(this: &Stamp) -> StampData { Ok(StampData::date(this.civil.day)) }
    /// The time of day, with no zone.
    fn time(this: &Stamp) -> StampData { StampData::time(this.civil.clock, Zone::default()).with_fold(this.fold.into()) }
    /// The time of day, with its zone.
    fn timetz(this: &Stamp) -> StampData { StampData::time(this.civil.clock, this.zone.clone()).with_fold(this.fold.into()) }
    /// The text in ISO 8601, down to the unit that `timespec` names.
    fn isoformat(this: &Stamp, sep: &Str = name!("T"), timespec?: &Str) -> Str {
        let Some(separator) = sep.codes().next().filter(|_| sep.len() == 1) else {
            raise!(TYPE_ERROR, "isoformat() argument 1 must be a unicode character, not a string of length {}", sep.len())
        };
        this.to_iso(Kind::DateTime, separator, timespec)
    }
    /// The fields in UTC, as a `time.struct_time`.
    fn utctimetuple(this: &Stamp) -> Value { time_tuple(this.civil.moved((-this.offset()?.unwrap_or(0)).into())?, 0) }
    /// The seconds since 1970.
    fn timestamp(this: &Stamp) -> f64 {
        if !this.zone.0.is_none() && this.offset()?.is_none() {
            raise!(TYPE_ERROR, "can't subtract offset-naive and offset-aware datetimes");
        }
        Int::from(this.utc()? - EPOCH).true_div(&SECOND.into())
    }
    /// The same moment in another zone, by default the system's.
    fn astimezone(this: &Stamp, tz: Zone = Zone::default()) -> Value {
        if !tz.0.is_none() && tz.0.is(&this.zone.0) {
            return Ok(this.into());
        }
        let utc = this.utc()?;
        this.civil.moved((utc - this.civil.micros()).into())?;
        let local = || {
            let local = civil::local_zone(utc)?;
            zone::fixed(local.fields.tm_gmtoff * SECOND, local.zone.map(|name| name.to_string_lossy().as_ref().into())).map(Zone)
        };
        shown_in(this.ty(), utc, if tz.0.is_none() { local()? } else { tz })
    }
}

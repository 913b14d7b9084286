//! The module `time`.

use std::sync::LazyLock;
use std::time::{Duration, Instant, SystemTime};

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};

use crate::prelude::*;
use crate::types::module::NativeModule;
use crate::types::tuple;

pub static MODULE: NativeModule = NativeModule {
    name: "time",
    doc: "Clocks, sleeping, and calendar times.",
    functions: &[FUNCTIONS],
    types: &[],
    attributes: None,
};

/// How long a sleep may go without looking for Ctrl-C.
const NAP: Duration = Duration::from_millis(20);

fn wall_clock() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

fn steady_clock() -> Duration {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed()
}

#[cfg(unix)]
fn processor_clock() -> Duration {
    rustix::time::clock_gettime(rustix::time::ClockId::ProcessCPUTime).try_into().unwrap_or_default()
}

#[cfg(not(unix))]
use steady_clock as processor_clock;

fn out_of_range(error: jiff::Error) -> Error {
    error!(OVERFLOW_ERROR, "{error}")
}

fn moment(seconds: Option<f64>, zone: TimeZone) -> PyResult<ZonedDateTime> {
    if seconds.is_some_and(f64::is_nan) {
        raise!(VALUE_ERROR, "Invalid value NaN (not a number)");
    }
    let instant = seconds.map_or(Ok(Timestamp::now()), |seconds| Timestamp::from_second(seconds.floor() as i64));
    Ok(instant.map_err(out_of_range)?.to_zoned_datetime(zone))
}

fn fields_of(moment: &ZonedDateTime) -> PyResult {
    let is_summer = moment.time_zone().to_offset_info(moment.timestamp()).dst().is_dst();
    let fields: [(&str, i16); 9] = [
        ("tm_year", moment.year()),
        ("tm_mon", moment.month().into()),
        ("tm_mday", moment.day().into()),
        ("tm_hour", moment.hour().into()),
        ("tm_min", moment.minute().into()),
        ("tm_sec", moment.second().into()),
        ("tm_wday", moment.weekday().to_monday_zero_offset().into()),
        ("tm_yday", moment.day_of_year()),
        ("tm_isdst", is_summer.into()),
    ];
    tuple::named("time.struct_time", &fields.map(|(name, number)| (name, i64::from(number).into())))
}

/// The local time that a `struct_time` stands for; by default, now.
fn local_moment(fields: Option<&Tuple>) -> PyResult<ZonedDateTime> {
    let Some(fields) = fields else { return Ok(ZonedDateTime::now()) };
    let numbers = fields.items().iter().map(Value::to_isize).collect::<PyResult<Vec<_>>>()?;
    let [year, month, day, hour, minute, second, _, _, _] = numbers[..] else {
        raise!(TYPE_ERROR, "illegal time tuple argument")
    };
    let [month, day, hour, minute, second] =
        [month, day, hour, minute, second].map(|number| i8::try_from(number).unwrap_or(-1));
    let time = DateTime::new(i16::try_from(year).unwrap_or(i16::MAX), month, day, hour, minute, second, 0);
    time.and_then(|time| time.to_zoned_datetime(TimeZone::system())).map_err(|error| error!(VALUE_ERROR, "{error}"))
}

fn formatted(format: &str, moment: &ZonedDateTime) -> PyResult<String> {
    use jiff::fmt::strtime::{BrokenDownTime, Config, PosixCustom};
    let config = Config::new().custom(PosixCustom::new()).lenient(true);
    BrokenDownTime::from(moment).to_string_with_config(&config, format).map_err(|error| error!(VALUE_ERROR, "{error}"))
}

functions! { static FUNCTIONS;
    /// The seconds since 1970 began in UTC.
    fn time() -> f64 { Ok(wall_clock().as_secs_f64()) }
    /// The nanoseconds since 1970 began in UTC.
    fn time_ns() -> u64 { Ok(wall_clock().as_nanos() as u64) }
    /// Seconds on a clock that never goes back.
    fn monotonic() -> f64 { Ok(steady_clock().as_secs_f64()) }
    /// Nanoseconds on a clock that never goes back.
    fn monotonic_ns() -> u64 { Ok(steady_clock().as_nanos() as u64) }
    /// Seconds on the finest clock, for timing code.
    fn perf_counter() -> f64 { Ok(steady_clock().as_secs_f64()) }
    /// Nanoseconds on the finest clock, for timing code.
    fn perf_counter_ns() -> u64 { Ok(steady_clock().as_nanos() as u64) }
    /// The seconds of processor time that the process has used.
    fn process_time() -> f64 { Ok(processor_clock().as_secs_f64()) }
    /// The nanoseconds of processor time that the process has used.
    fn process_time_ns() -> u64 { Ok(processor_clock().as_nanos() as u64) }

    /// Wait for that many seconds.
    fn sleep(seconds: f64, /) {
        if seconds.is_nan() || seconds < 0.0 {
            raise!(VALUE_ERROR, "sleep length must be non-negative");
        }
        let length =
            Duration::try_from_secs_f64(seconds).map_err(|_| error!(OVERFLOW_ERROR, "sleep length is too large"))?;
        let start = Instant::now();
        while let Some(left) = length.checked_sub(start.elapsed()) {
            std::thread::sleep(left.min(NAP));
            check_interrupt()?;
        }
        Ok(())
    }

    /// The calendar time in UTC, for seconds since 1970 or for now.
    fn gmtime(seconds: Option<f64> = None, /) -> Value { fields_of(&moment(seconds, TimeZone::UTC)?) }
    /// The local calendar time, for seconds since 1970 or for now.
    fn localtime(seconds: Option<f64> = None, /) -> Value { fields_of(&moment(seconds, TimeZone::system())?) }
    /// The seconds since 1970 of a local calendar time.
    fn mktime(fields: &Tuple, /) -> f64 { Ok(local_moment(Some(fields))?.timestamp().as_second() as f64) }
    /// A calendar time, or now, as the `%` codes of the format say.
    fn strftime(format: &Str, fields?: &Tuple, /) -> String { formatted(format.to_str()?, &local_moment(fields)?) }
    /// A calendar time, or now, in the form "Sat Jan  2 15:04:05 2027".
    fn asctime(fields?: &Tuple, /) -> String { formatted("%c", &local_moment(fields)?) }
    /// The same for seconds since 1970.
    fn ctime(seconds: Option<f64> = None, /) -> String { formatted("%c", &moment(seconds, TimeZone::system())?) }
}

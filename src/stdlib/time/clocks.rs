//! Reading clocks, and sleeping.

use std::time::Duration;

use nix::libc::{self, CLOCK_MONOTONIC, CLOCK_PROCESS_CPUTIME_ID, CLOCK_REALTIME, CLOCK_THREAD_CPUTIME_ID, clockid_t};

use super::system::{nanoseconds, resolution};
use crate::prelude::*;
use crate::types::namespace::namespace;

const CLOCKS: &[(&str, clockid_t)] = &[
    ("CLOCK_REALTIME", CLOCK_REALTIME),
    ("CLOCK_MONOTONIC", CLOCK_MONOTONIC),
    ("CLOCK_PROCESS_CPUTIME_ID", CLOCK_PROCESS_CPUTIME_ID),
    ("CLOCK_THREAD_CPUTIME_ID", CLOCK_THREAD_CPUTIME_ID),
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    ("CLOCK_MONOTONIC_RAW", libc::CLOCK_MONOTONIC_RAW),
    #[cfg(target_os = "linux")]
    ("CLOCK_BOOTTIME", libc::CLOCK_BOOTTIME),
    #[cfg(target_os = "linux")]
    ("CLOCK_TAI", libc::CLOCK_TAI),
];

pub fn add_constants(module: &Dict) -> PyResult<()> {
    CLOCKS.iter().try_for_each(|&(name, clock)| module.define(name, clock))
}

fn seconds(clock: clockid_t) -> PyResult<f64> {
    Ok(nanoseconds(clock)? as f64 / 1e9)
}

fn clock_numbered(number: isize) -> PyResult<clockid_t> {
    number.try_into().map_err(|_| error!(OVERFLOW_ERROR, "clockid_t out of range"))
}

fn describe_clock(name: &Str) -> PyResult {
    let (title, clock) = CLOCKS[match name.as_bytes() {
        b"time" => 0,
        b"monotonic" | b"perf_counter" => 1,
        b"process_time" => 2,
        b"thread_time" => 3,
        _ => raise!(VALUE_ERROR, "unknown clock"),
    }];
    namespace(&[
        ("adjustable", (clock == CLOCK_REALTIME).into()),
        ("implementation", format!("clock_gettime({title})").into()),
        ("monotonic", (clock != CLOCK_REALTIME).into()),
        ("resolution", (resolution(clock)? as f64 / 1e9).into()),
    ])
}

fn sleep(seconds: f64) -> PyResult<()> {
    if seconds.is_nan() {
        raise!(VALUE_ERROR, "Invalid value NaN (not a number)");
    } else if seconds < 0.0 {
        raise!(VALUE_ERROR, "sleep length must be non-negative");
    } else if seconds * 1e9 >= i64::MAX as f64 {
        raise!(OVERFLOW_ERROR, "timestamp out of range for platform time_t");
    }
    crate::stdlib::io::pay_owed_flush()?;
    crate::vm::threads::sleep(Duration::from_secs_f64(seconds))
}

functions! { pub static FUNCTIONS;
    /// The seconds since 1970 began in UTC.
    fn time() -> f64 { seconds(CLOCK_REALTIME) }
    /// The nanoseconds since 1970 began in UTC.
    fn time_ns() -> i64 { Ok(nanoseconds(CLOCK_REALTIME)?) }
    /// Seconds on a clock that never goes back.
    fn monotonic() -> f64 { seconds(CLOCK_MONOTONIC) }
    /// Nanoseconds on a clock that never goes back.
    fn monotonic_ns() -> i64 { Ok(nanoseconds(CLOCK_MONOTONIC)?) }
    /// Seconds on the finest clock, for timing code.
    fn perf_counter() -> f64 { seconds(CLOCK_MONOTONIC) }
    /// Nanoseconds on the finest clock, for timing code.
    fn perf_counter_ns() -> i64 { Ok(nanoseconds(CLOCK_MONOTONIC)?) }
    /// The seconds of processor time that the process has used.
    fn process_time() -> f64 { seconds(CLOCK_PROCESS_CPUTIME_ID) }
    /// The nanoseconds of processor time that the process has used.
    fn process_time_ns() -> i64 { Ok(nanoseconds(CLOCK_PROCESS_CPUTIME_ID)?) }
    /// The seconds of processor time that the thread has used.
    fn thread_time() -> f64 { seconds(CLOCK_THREAD_CPUTIME_ID) }
    /// The nanoseconds of processor time that the thread has used.
    fn thread_time_ns() -> i64 { Ok(nanoseconds(CLOCK_THREAD_CPUTIME_ID)?) }

    /// The seconds on one of the `CLOCK_` clocks.
    fn clock_gettime(clock: isize, /) -> f64 { seconds(clock_numbered(clock)?) }
    /// The nanoseconds on one of the `CLOCK_` clocks.
    fn clock_gettime_ns(clock: isize, /) -> i64 { Ok(nanoseconds(clock_numbered(clock)?)?) }
    /// The seconds between two ticks of one of the `CLOCK_` clocks.
    fn clock_getres(clock: isize, /) -> f64 { Ok(resolution(clock_numbered(clock)?)? as f64 / 1e9) }
    /// Facts about the clock that the function of this name reads.
    fn get_clock_info(name: &Str, /) -> Value { describe_clock(name) }

    /// Wait for that many seconds.
    fn sleep(seconds: f64, /) { sleep(seconds) }
}

//! The C library's calendar. It alone knows the time zone as the system's other programs do.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString};
use std::io;

use nix::libc::{self, time_t, tm};

// SAFETY: it has this signature in POSIX, and only reads the environment.
unsafe extern "C" {
    pub safe fn tzset();
}

/// A calendar time. The `tm_zone` of its fields is null, except during a call.
#[derive(Clone)]
pub struct Moment {
    pub fields: tm,
    pub zone: Option<CString>,
}

impl Moment {
    pub fn zeroed() -> Moment {
        // SAFETY: the fields are integers and a pointer.
        Moment { fields: unsafe { std::mem::zeroed() }, zone: None }
    }

    pub fn at(seconds: time_t, is_local: bool) -> io::Result<Moment> {
        let mut fields = Moment::zeroed().fields;
        let convert = if is_local { libc::localtime_r } else { libc::gmtime_r };
        // SAFETY: it reads the one and fills the other.
        if unsafe { convert(&seconds, &mut fields) }.is_null() {
            return Err(io::Error::last_os_error());
        }
        let zone = std::mem::replace(&mut fields.tm_zone, std::ptr::null_mut());
        // SAFETY: the C library has just pointed it at a C string of its own.
        Ok(Moment { fields, zone: (!zone.is_null()).then(|| unsafe { CStr::from_ptr(zone) }.to_owned()) })
    }

    /// The seconds since 1970, if this is a local time. Fields out of their range carry over.
    pub fn seconds(&self) -> Option<time_t> {
        // -1 is a time too, so only a weekday that is left unset tells of a failure.
        let mut fields = tm { tm_wday: -1, ..self.fields };
        // SAFETY: it reads and writes only the fields.
        let seconds = unsafe { libc::mktime(&mut fields) };
        (fields.tm_wday != -1).then_some(seconds)
    }

    /// Fill `buffer` by `format`, and give the length. That is zero also if the buffer is too small.
    pub fn format(&self, format: &CStr, buffer: &mut [u8]) -> usize {
        let zone = self.zone.as_ref().map_or(std::ptr::null(), |zone| zone.as_ptr());
        let fields = tm { tm_zone: zone as _, ..self.fields };
        // SAFETY: it writes no more than the buffer holds, and the zone is null or a live C string. POSIX leaves only
        // the text open for fields that are out of range, and the caller has refused those.
        unsafe { libc::strftime(buffer.as_mut_ptr().cast(), buffer.len(), format.as_ptr(), &fields) }
    }
}

/// What `ask` says of a clock. It is `clock_gettime` or `clock_getres`.
fn ask_clock(
    ask: unsafe extern "C" fn(libc::clockid_t, *mut libc::timespec) -> libc::c_int,
    clock: libc::clockid_t,
) -> io::Result<i64> {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: either function only fills `time`, and refuses a clock that it does not know.
    if unsafe { ask(clock, &mut time) } != 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(time.tv_sec.saturating_mul(1_000_000_000).saturating_add(time.tv_nsec))
}

pub fn nanoseconds(clock: libc::clockid_t) -> io::Result<i64> {
    ask_clock(libc::clock_gettime, clock)
}

pub fn resolution(clock: libc::clockid_t) -> io::Result<i64> {
    ask_clock(libc::clock_getres, clock)
}

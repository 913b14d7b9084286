//! `_locale`: the C library's customs for numbers, dates and the order of words.
#![allow(unsafe_code, reason = "the locale is the C library's")]

use std::ffi::{CStr, c_char};
use std::ptr;

use nix::libc::{self, wchar_t};

use super::arguments::Small;
use super::environment::c_string;
use super::{define_constants, text};
use crate::prelude::*;
use crate::types::exception::ExceptionData;
use crate::types::module::NativeModule;

pub static MODULE: NativeModule = NativeModule {
    name: "_locale",
    doc: "The C library's locale.",
    functions: &[FUNCTIONS],
    types: &[&ERROR],
    attributes: Some(|module| {
        // CPython does this as it starts. Nothing but this module can tell the difference.
        set(libc::LC_CTYPE, Some(c""))?;
        module.define("CHAR_MAX", i32::from(c_char::MAX))?;
        ITEMS.iter().try_for_each(|&(name, item)| module.define(name, item))?;
        define_constants!(module: LC_ALL LC_COLLATE LC_CTYPE LC_MESSAGES LC_MONETARY LC_NUMERIC LC_TIME)
    }),
};

py_type! {
    /// The system does not have a locale.
    static ERROR: ExceptionData = "locale.Error" { base: exc::EXCEPTION, flags: SUBCLASSABLE, }
}

macro_rules! named {
    ($($name:ident)*) => { &[$((stringify!($name), libc::$name)),*] };
}

/// What `nl_langinfo` may be asked. Some other numbers give what is no string.
const ITEMS: &[(&str, libc::nl_item)] = named!(ABDAY_1 ABDAY_2 ABDAY_3 ABDAY_4 ABDAY_5 ABDAY_6 ABDAY_7 ABMON_1 ABMON_2
    ABMON_3 ABMON_4 ABMON_5 ABMON_6 ABMON_7 ABMON_8 ABMON_9 ABMON_10 ABMON_11 ABMON_12 DAY_1 DAY_2 DAY_3 DAY_4 DAY_5 DAY_6
    DAY_7 MON_1 MON_2 MON_3 MON_4 MON_5 MON_6 MON_7 MON_8 MON_9 MON_10 MON_11 MON_12 AM_STR PM_STR CODESET CRNCYSTR D_FMT
    D_T_FMT T_FMT T_FMT_AMPM ALT_DIGITS ERA ERA_D_FMT ERA_D_T_FMT ERA_T_FMT RADIXCHAR THOUSEP YESEXPR NOEXPR);

unsafe extern "C" {
    fn wcsxfrm(out: *mut wchar_t, text: *const wchar_t, room: usize) -> usize;
}

fn set(category: i32, locale: Option<&CStr>) -> PyResult<Option<Str>> {
    // SAFETY: it reads a C string or null, and gives one, which is copied before the next call.
    let name = unsafe {
        libc::setlocale(category, locale.map_or(ptr::null(), CStr::as_ptr)).as_ref().map(|name| CStr::from_ptr(name))
    };
    name.map(|name| text(name.to_bytes())).transpose()
}

fn sort_key(word: &Str) -> PyResult<Vec<wchar_t>> {
    if word.as_bytes().contains(&0) {
        raise!(VALUE_ERROR, "embedded null character");
    }
    let wide = Vec::from_iter(word.codes().map(|code| code as wchar_t).chain([0]));
    // SAFETY: the text ends with a zero, and no more is written than there is room for.
    unsafe {
        let mut key = vec![0; wcsxfrm(ptr::null_mut(), wide.as_ptr(), 0) + 1];
        let len = wcsxfrm(key.as_mut_ptr(), wide.as_ptr(), key.len());
        key.truncate(len);
        Ok(key)
    }
}

fn conventions() -> PyResult<Dict> {
    let found = Dict::new();
    // SAFETY: it gives a struct of C strings and numbers, which stay as they are until the locale is next set.
    let (it, bytes) = unsafe { (&*libc::localeconv(), |field: *mut c_char| CStr::from_ptr(field).to_bytes()) };
    macro_rules! add {
        ($convert:expr => $($field:ident)*) => { $(found.define(stringify!($field), $convert(it.$field)?)?;)* };
    }
    let sizes = |field| {
        let repeats = bytes(field).last().is_some_and(|&last| last != c_char::MAX as u8);
        List::collect(bytes(field).iter().copied().chain(repeats.then_some(0)).map(Value::from))
    };
    add!(|field| text(bytes(field)) => int_curr_symbol currency_symbol mon_decimal_point mon_thousands_sep positive_sign
        negative_sign decimal_point thousands_sep);
    add!(sizes => mon_grouping grouping);
    add!(|number| PyResult::Ok(i32::from(number)) => int_frac_digits frac_digits p_cs_precedes p_sep_by_space n_cs_precedes
        n_sep_by_space p_sign_posn n_sign_posn);
    Ok(found)
}

functions! { static FUNCTIONS;
    /// The name of the locale of a category, after it has been set if one is given.
    fn setlocale(category: Small, locale: Option<&Str> = None, /) -> Str {
        let wanted = locale.map(|locale| c_string(locale.as_value())).transpose()?;
        let complaint = if locale.is_some() { "unsupported locale setting" } else { "locale query failed" };
        set(category.0, wanted.as_deref())?.ok_or_else(|| Error::new(&ERROR, complaint))
    }
    /// How numbers and money are written.
    fn localeconv() -> Dict { conventions() }
    /// One of the locale's names or formats.
    fn nl_langinfo(key: Small, /) -> Str {
        if !ITEMS.iter().any(|item| item.1 == key.0) {
            raise!(VALUE_ERROR, "unsupported langinfo constant");
        }
        // SAFETY: for these it gives a C string, which is copied before the next call.
        text(unsafe { CStr::from_ptr(libc::nl_langinfo(key.0)) }.to_bytes())
    }
    /// Less than, equal to or more than zero, as the first comes before, with or after the second.
    fn strcoll(os1: &Str, os2: &Str, /) -> i32 { Ok(sort_key(os1)?.cmp(&sort_key(os2)?) as i32) }
    /// A string that sorts as the locale would sort this one.
    fn strxfrm(string: &Str, /) -> Str {
        let character = |code: wchar_t| char::from_u32(code as u32).unwrap_or(if code < 0xE000 { '\u{D7FF}' } else { char::MAX });
        Ok(String::from_iter(sort_key(string)?.into_iter().map(character)).into())
    }
}

//! Upper and lower case, and the classes of characters. In bytes, only ASCII has either.

use super::{Builder, Codes, Text};
use crate::prelude::*;
use crate::types::unicode::{self, Case};

#[inline(always)]
fn case_of<T: Text>(code: u32) -> Option<Case> {
    match code {
        0x41..=0x5A => Some(Case::Upper),
        0x61..=0x7A => Some(Case::Lower),
        0x80.. if T::IS_STR => unicode::case_of(code),
        _ => None,
    }
}

/// A copy of a text with one byte a character, after `change` has been at it.
#[inline(always)]
fn bytewise<T: Text>(text: &T, change: impl FnOnce(&mut [u8])) -> PyResult<T> {
    let mut out = Builder::new();
    out.push(&*text.view())?;
    change(&mut out);
    text.part(&out)
}

/// Put each character in the case that `choose` gives from its own case and that of the one before it, if any.
#[inline(always)]
fn convert<T: Text>(text: &T, choose: impl Fn(Option<Case>, Option<Option<Case>>) -> Option<Case>) -> PyResult<T> {
    const SIGMA: u32 = 'Σ' as u32;
    let mut previous = None;
    let mut wanted = |own: Option<Case>| choose(own, previous.replace(own));
    let in_ascii = |byte: u8, case| match case {
        Some(Case::Lower) => byte.to_ascii_lowercase(),
        Some(_) => byte.to_ascii_uppercase(),
        None => byte,
    };
    if !text.is_wide() {
        let change = |byte: &mut u8| *byte = in_ascii(*byte, wanted(case_of::<T>((*byte).into())));
        return bytewise(text, |bytes| bytes.iter_mut().for_each(change));
    }
    let view = text.view();
    let mut out = Builder::new();
    let mut codes = Codes::of_str(&view);
    while let (before, Some(code)) = (&view[..view.len() - codes.rest().len()], codes.next()) {
        let ends_word = || unicode::starts_cased(Codes::of_str(before).rev()) && !unicode::starts_cased(codes.clone());
        match wanted(case_of::<T>(code)) {
            case if code < 0x80 => out.push([in_ascii(code as u8, case)])?,
            Some(Case::Lower) if code == SIGMA && ends_word() => out.push("ς")?,
            Some(case) => unicode::in_case(code, case).try_for_each(|code| out.push_code(code))?,
            None => out.push_code(code)?,
        }
    }
    out.finish()
}

pub fn lower<T: Text>(text: &T) -> PyResult<T> {
    // With no early exit, the loop over a stretch is vectorised.
    let has_upper = |stretch: &[u8]| stretch.iter().fold(false, |found, byte| found | byte.is_ascii_uppercase());
    if text.is_wide() {
        convert(text, |_, _| Some(Case::Lower))
    } else if text.view().chunks(256).any(has_upper) {
        bytewise(text, <[u8]>::make_ascii_lowercase)
    } else {
        text.unchanged()
    }
}

pub fn upper<T: Text>(text: &T) -> PyResult<T> {
    if text.is_wide() { convert(text, |_, _| Some(Case::Upper)) } else { bytewise(text, <[u8]>::make_ascii_uppercase) }
}

pub fn capitalize<T: Text>(text: &T) -> PyResult<T> {
    convert(text, |_, previous| Some(if previous.is_none() { Case::Title } else { Case::Lower }))
}

pub fn title<T: Text>(text: &T) -> PyResult<T> {
    convert(text, |_, previous| Some(if previous.flatten().is_none() { Case::Title } else { Case::Lower }))
}

pub fn swap<T: Text>(text: &T) -> PyResult<T> {
    convert(text, |own, _| match own? {
        Case::Lower => Some(Case::Upper),
        Case::Upper => Some(Case::Lower),
        Case::Title => None,
    })
}

/// Whether there are characters, and each passes `ascii` or, in a string, `beyond_ascii`.
#[inline(always)]
pub fn all<T: Text>(text: &T, ascii: impl Fn(&u8) -> bool, beyond_ascii: fn(u32) -> bool) -> bool {
    let view = text.view();
    let passes = |code: u32| if code < 0x80 { ascii(&(code as u8)) } else { beyond_ascii(code) };
    !view.is_empty() && if text.is_wide() { Codes::of_str(&view).all(passes) } else { view.iter().all(&ascii) }
}

/// Whether some character has a case, and all that do have `wanted`.
#[inline]
pub fn is_all_in<T: Text>(text: &T, wanted: Case) -> bool {
    let view = text.view();
    let mut cases = Codes::new(&view, text.is_wide()).filter_map(case_of::<T>);
    cases.next() == Some(wanted) && cases.all(|case| case == wanted)
}

pub fn is_title<T: Text>(text: &T) -> bool {
    let view = text.view();
    let mut in_word = false;
    let mut has_word = false;
    let fits = Codes::new(&view, text.is_wide()).map(case_of::<T>).all(|case| {
        let fits = case.is_none_or(|case| (case == Case::Lower) == in_word);
        in_word = case.is_some();
        has_word = has_word || case.is_some();
        fits
    });
    fits && has_word
}

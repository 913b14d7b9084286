//! Short strings that are made once and shared, which saves memory and the work of hashing them again.

use std::cell::{Cell, OnceCell};

use super::hash_bytes;
use crate::prelude::*;
use crate::types::text::{Builder, Text, equals};

/// The strings of one character that takes at most two bytes, each made when it is first wanted.
static CHARACTERS: Global<[OnceCell<Str>; 0x800]> = Global::new([const { OnceCell::new() }; 0x800]);
/// The same for strings of two ASCII characters.
static PAIRS: Global<[OnceCell<Str>; 1 << 14]> = Global::new([const { OnceCell::new() }; 1 << 14]);
/// The latest field for each value of a few bits of the hash.
static FIELDS: Global<[Field<Option<Str>>; 1 << 12]> = Global::new([const { Field::new(None) }; 1 << 12]);
const LONGEST_FIELD: usize = 24;
/// Each field that is found adds to this, and each that is not takes from it. Once it runs out, fields are not
/// looked for until it has counted back up to zero.
static CREDIT: Global<Cell<isize>> = Global::new(Cell::new(FULL_CREDIT));
const FULL_CREDIT: isize = 1 << 11;

fn fresh(bytes: &[u8], code_points: usize) -> Str {
    Str::from_parts(&[bytes], code_points).unwrap_or_else(|_| crate::upcalls::out_of_memory())
}

impl Str {
    /// The string of one code point.
    #[inline(always)]
    pub fn from_code(code: u32) -> Str {
        #[inline(never)]
        fn make(code: u32) -> Str {
            let mut bytes = Builder::new();
            bytes.push_code(code).unwrap_or_else(|_| crate::upcalls::out_of_memory());
            let made = fresh(&bytes, 1);
            CHARACTERS
                .get(code as usize)
                .map_or(made.clone(), |cell| cell.get_or_init(|| super::intern(made.as_bytes())).clone())
        }
        Str::shared(code).map_or_else(|| make(code), Str::clone)
    }

    /// The string of one code point, if it is at hand.
    #[inline(always)]
    pub fn shared(code: u32) -> Option<&'static Str> {
        CHARACTERS.get(code as usize)?.get()
    }

    /// The string of at most two bytes of our UTF-8.
    pub(super) fn tiny(bytes: &[u8]) -> Str {
        match *bytes {
            [byte] => Str::from_code(byte.into()),
            [first @ ..0x80, second] => {
                PAIRS[usize::from(first) << 7 | usize::from(second & 0x7F)].get_or_init(|| fresh(bytes, 2)).clone()
            }
            [lead, tail] => Str::from_code(u32::from(lead & 0x1F) << 6 | u32::from(tail & 0x3F)),
            _ => Str::empty(),
        }
    }

    /// The string of the one code point that starts at `offset`, and its size in bytes.
    #[inline(always)]
    pub(super) fn character_at(&self, offset: usize) -> Option<(Str, usize)> {
        let rest = self.as_bytes().get(offset..)?;
        Some(match *rest {
            [byte @ ..0x80, ..] => (Str::from_code(byte.into()), 1),
            [lead @ ..0xE0, tail, ..] => (Str::from_code(u32::from(lead & 0x1F) << 6 | u32::from(tail & 0x3F)), 2),
            _ => {
                let size = if *rest.first()? < 0xF0 { 3 } else { 4 };
                (fresh(&rest[..size], 1), size)
            }
        })
    }
}

/// A part of `record` that is one of its fields. Records tend to repeat those, so it may be a recent one.
#[inline]
pub(super) fn field(record: &Str, bytes: &[u8]) -> PyResult<Str> {
    let credit = CREDIT.get();
    if !(3..=LONGEST_FIELD).contains(&bytes.len()) {
        return record.part(bytes);
    } else if credit < 0 {
        CREDIT.set(if credit == -1 { FULL_CREDIT } else { credit + 1 });
        return record.part(bytes);
    }
    let hash = hash_bytes(bytes);
    let latest = &FIELDS[(hash >> 8) as usize % FIELDS.len()];
    let is_same = |text: &&Str| text.hash.get() == hash && equals(text.as_bytes(), bytes);
    if let Some(same) = latest.lend(|latest| latest.as_ref().filter(is_same).cloned()) {
        CREDIT.set(FULL_CREDIT.min(credit + 4));
        return Ok(same);
    }
    CREDIT.set(if credit == 0 { -32 * FULL_CREDIT } else { credit - 1 });
    let text = record.part(bytes)?;
    text.hash.set(hash);
    latest.set(Some(text.clone()));
    Ok(text)
}

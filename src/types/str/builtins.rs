//! The built-in functions that are about text.

use crate::prelude::*;
use crate::types::buffer::{is_byte_string, try_bytes_like};
use crate::types::text::Text;

/// What `ascii(value)` gives.
pub fn ascii(value: &Value) -> PyResult<Str> {
    value.repr()?.ascii_escaped()
}

#[inline]
fn code_of(value: &Value) -> PyResult<u32> {
    let (first, len) = match (Str::of(value), try_bytes_like(value).filter(|_| is_byte_string(value))) {
        (Some(text), _) => (text.codes().next(), text.len()),
        (_, Some(bytes)) => (bytes.first().map(|&byte| byte.into()), bytes.len()),
        _ => raise!(TYPE_ERROR, "ord() expected string of length 1, but {} found", value.type_name()),
    };
    first
        .filter(|_| len == 1)
        .ok_or_else(|| error!(TYPE_ERROR, "ord() expected a character, but string of length {len} found"))
}

functions! { pub static BUILTINS;
    /// As `repr`, with an escape in place of each character outside ASCII.
    fn ascii(obj: &Value, /) -> Str { ascii(obj) }

    /// The character with a code point.
    #[intrinsic(Chr)]
    fn chr(i: &Value, /) -> Str {
        match i.to_isize_clamped()? {
            code @ 0..0x110000 => Ok(Str::from_code(code as u32)),
            _ => raise!(VALUE_ERROR, "chr() arg not in range(0x110000)"),
        }
    }

    /// The code point of a character.
    #[intrinsic(Ord)]
    fn ord(character: &Value, /) -> u32 { code_of(character) }

    /// The text of a value, laid out as a format spec says.
    fn format(value: &Value, format_spec: &Str = name!(""), /) -> Str { value.format(format_spec) }
}

//! Comparing secrets.

use subtle::ConstantTimeEq;

use crate::prelude::*;
use crate::types::buffer::builtin_bytes_like as bytes_like;
use crate::types::text::Text;

functions! { pub static FUNCTIONS;
    /// Whether two digests are equal, in a time that does not tell where they differ.
    fn _compare_digest(a: &Value, b: &Value, /) -> bool {
        match (Str::of(a), Str::of(b)) {
            (Some(a), Some(b)) if a.is_ascii() && b.is_ascii() => Ok(a.as_bytes().ct_eq(b.as_bytes()).into()),
            (Some(_), Some(_)) => raise!(TYPE_ERROR, "comparing strings with non-ASCII characters is not supported"),
            _ => Ok(bytes_like(a)?.ct_eq(&bytes_like(b)?).into()),
        }
    }
}

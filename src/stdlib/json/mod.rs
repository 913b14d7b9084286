//! `_json`: the reader and the writer under the classes of `json`.
//!
//! They are ours, and not a crate's, because they make and walk Python objects directly, call hooks as they go,
//! allow lone surrogates and `NaN`, and report CPython's messages and positions.

mod decode;
mod encode;

use crate::types::module::NativeModule;

pub static MODULE: NativeModule = NativeModule {
    name: "_json",
    doc: "The reader and the writer under `json`.",
    functions: &[decode::FUNCTIONS, encode::FUNCTIONS],
    types: &[&decode::SCANNER, &encode::ENCODER],
    attributes: None,
};

/// The characters with a short escape, and the letter of each.
const ESCAPES: [(u8, u8); 7] =
    [(b'"', b'"'), (b'\\', b'\\'), (8, b'b'), (12, b'f'), (b'\n', b'n'), (b'\r', b'r'), (b'\t', b't')];

/// Whether a byte cannot stand as it is between quotes.
#[inline(always)]
fn is_special(byte: u8) -> bool {
    byte < b' ' || byte == b'"' || byte == b'\\'
}

//! `marshal`: plain values in CPython's format, and code in our own, which only the same build reads back.

mod read;
mod write;

use self::read::Reader;
use self::write::Writer;
use crate::compile::stored::{self, Key};
use crate::prelude::*;
use crate::types::bytes::{Bytes, frozen_bytes};
use crate::types::module::NativeModule;

pub static MODULE: NativeModule = NativeModule {
    name: "marshal",
    doc: "Turn plain values and code into bytes, and back.",
    functions: &[FUNCTIONS],
    types: &[],
    attributes: Some(|module| module.define("version", VERSION)),
};

const VERSION: isize = 5;
const MAX_DEPTH: usize = 2000;
/// In a tag: the value is numbered, so that it can be referred to again.
const NUMBERED: u8 = 0x80;
/// CPython has no such tag, so neither of us takes the other's bytecode.
const CODE: u8 = b'C';
/// The bits in a digit of a long int.
const DIGIT_BITS: u64 = 15;

fn key_for(text: &[u8]) -> Key {
    Key::new(stored::fingerprint(text), b"marshal")
}

functions! { static FUNCTIONS;
    /// The bytes for a value.
    fn dumps(value: &Value, version: isize = VERSION, /, *, allow_code: bool = true) -> Bytes { Writer::bytes_for(value, version, allow_code) }
    /// Write them to a binary file.
    fn dump(value: &Value, file: &Value, version: isize = VERSION, /, *, allow_code: bool = true) -> Value {
        file.call_method(name!("write"), &[Writer::bytes_for(value, version, allow_code)?.into()])
    }
    /// The value that some bytes start with.
    fn loads(bytes: &Value, /, *, allow_code: bool = true) -> Value {
        let bytes = frozen_bytes(bytes)?;
        let mut rest = bytes.items();
        let mut take = |count: usize, out: &mut Vec<u8>| {
            out.extend_from_slice(rest.split_off(..count.min(rest.len())).unwrap_or_default());
            Ok(())
        };
        Reader::new(&mut take, allow_code).value()
    }
    /// The next value in a binary file.
    fn load(file: &Value, /, *, allow_code: bool = true) -> Value {
        let mut take = |count: usize, out: &mut Vec<u8>| {
            out.extend_from_slice(frozen_bytes(&file.call_method(name!("read"), &[count.into()])?)?.items());
            Ok(())
        };
        Reader::new(&mut take, allow_code).value()
    }
}

//! Compiled code as bytes, for the cache and for `marshal`.
//!
//! The VM trusts its code, so nothing is read unless its checksum holds. That covers the code, the [`Key`] of what it
//! was compiled from, and the fingerprint of the compiler.

mod lazy;
mod wire;

use std::rc::Rc;

use xxhash_rust::xxh3::xxh3_128;

pub use self::lazy::Lazy;
use self::wire::{Image, stored_structs};
pub(super) use self::wire::{Reader, Stored, Writer, stored_enums};
use super::code::*;
use super::operand::*;
use super::silent_lines::{SilentLine, Way};

/// A hash of all that decides what the compiler makes of a text, which `build.rs` works out.
const COMPILER: u128 = include!(concat!(env!("OUT_DIR"), "/compiler_fingerprint.rs"));

/// The checksum comes first.
const CHECKSUM_SIZE: usize = size_of::<u128>();

/// Stands for a text, for how it is compiled, and for this compiler.
#[derive(Clone, Copy)]
pub struct Key(pub u128);

pub fn fingerprint(text: &[u8]) -> u128 {
    xxh3_128(text)
}

impl Key {
    pub fn new(text_fingerprint: u128, options: &[u8]) -> Key {
        Key(xxh3_128(&[&COMPILER.to_le_bytes(), &text_fingerprint.to_le_bytes(), options].concat()))
    }

    fn checksum(self, payload: &[u8]) -> [u8; CHECKSUM_SIZE] {
        (xxh3_128(payload) ^ self.0).to_le_bytes()
    }
}

/// The bytes for code and all that is in it, but for its source.
pub fn encode(code: &Rc<Code>, key: Key) -> Vec<u8> {
    let mut writer = Writer::after(vec![0; CHECKSUM_SIZE]);
    code.write(&mut writer);
    let mut out = writer.finish();
    let checksum = key.checksum(&out[CHECKSUM_SIZE..]);
    out[..CHECKSUM_SIZE].copy_from_slice(&checksum);
    out
}

/// The bytes for its instructions alone.
pub fn instructions(code: &Code) -> Vec<u8> {
    let mut writer = Writer::default();
    code.ops.iter().for_each(|op| op.write(&mut writer));
    writer.bytes
}

/// `None` unless the bytes are just what [`encode`] gave for this key.
pub fn decode(bytes: Vec<u8>, key: Key, source: &Rc<Source>) -> Option<Rc<Code>> {
    bytes.split_first_chunk().filter(|(checksum, payload)| **checksum == key.checksum(payload))?;
    let image = Rc::new(Image::new(bytes, source)?);
    Some(Stored::read(&mut Reader::new(&image, CHECKSUM_SIZE)))
}

impl Stored for Rc<Code> {
    fn write(&self, out: &mut Writer) {
        Code::write(self, out);
    }

    fn read(from: &mut Reader) -> Self {
        Rc::new(Code::read(from))
    }
}

impl Stored for Rc<Source> {
    fn write(&self, _: &mut Writer) {}

    fn read(from: &mut Reader) -> Self {
        from.image.source.clone()
    }
}

/// Each is written as its distance from the one before, which is small.
impl Stored for Box<[Position]> {
    fn write(&self, out: &mut Writer) {
        (self.len() as u32).write(out);
        let mut last = Position::default();
        for &position in self {
            (i64::from(position.line) - i64::from(last.line)).write(out);
            (i64::from(position.start) - i64::from(last.start)).write(out);
            position.end.wrapping_sub(position.start).write(out);
            last = position;
        }
    }

    fn read(from: &mut Reader) -> Self {
        let mut last = Position::default();
        let count = u32::read(from);
        let next = |_| {
            last.line = last.line.wrapping_add(i64::read(from) as u32);
            last.start = last.start.wrapping_add(i64::read(from) as u32);
            last.end = last.start.wrapping_add(u32::read(from));
            last
        };
        (0..count).map(next).collect()
    }
}

stored_structs! {
    Code { name, qualname, kind, flags, source, first_line, parameters, free, local_count, max_stack, doc, body }
    Body { locals, names, constants, children, ops, positions, operand_positions, handlers, silent_lines }
    Parameters { positional, positional_only, keyword_only, star, double_star }
    LocalInfo { name, is_cell, is_hidden }
    Position { line, start, end }
    OperandPosition { op, ordinal, position }
    Handler { start, end, target, depth, handling }
    SilentLine { op, way, line }
    Local { 0 }
    ConstId { 0 }
    NameId { 0 }
    ChildId { 0 }
    Label { 0 }
}

stored_enums! {
    CodeKind { Module, Class, Function, Generator }
    Way { Entering, Falling, Jumping }
    Constant {
        None, Ellipsis, Bool(truth), Int(number), BigInt { radix, digits }, Float(number), Complex(real, imaginary),
        Str(text), Bytes(bytes), Tuple(items), FrozenSet(items), Slice(parts)
    }
    Src { Stack, Local(local), Const(id), Global(name), Name(name) }
    Dst { Stack, Local(local), Global(name), Name(name) }
    CellId { Own(local), Free(index) }
}

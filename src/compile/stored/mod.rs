//! Compiled code as bytes, for the cache and for `marshal`.
//!
//! The VM trusts its code, so nothing is read unless its checksum holds. That covers the code, the [`Key`] of what it
//! was compiled from, and the fingerprint of the compiler. A body is passed over until it is used, and most never are.

mod wire;

use std::cell::OnceCell;
use std::ops::Deref;
use std::rc::Rc;

use xxhash_rust::xxh3::xxh3_128;

use self::wire::{Image, stored_structs, write_run};
pub(super) use self::wire::{Reader, Stored, stored_enums};
use super::code::*;
use super::operand::*;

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
    let mut out = vec![0; CHECKSUM_SIZE];
    code.write(&mut out);
    let checksum = key.checksum(&out[CHECKSUM_SIZE..]);
    out[..CHECKSUM_SIZE].copy_from_slice(&checksum);
    out
}

/// `None` unless the bytes are just what [`encode`] gave for this key.
pub fn decode(bytes: Vec<u8>, key: Key, source: &Rc<Source>) -> Option<Rc<Code>> {
    bytes.split_first_chunk().filter(|(checksum, payload)| **checksum == key.checksum(payload))?;
    let image = Rc::new(Image { bytes, source: source.clone() });
    Some(Stored::read(&mut Reader::new(&image, CHECKSUM_SIZE)))
}

/// A [`Body`], or where it lies until it is first used.
#[derive(Clone)]
pub struct LazyBody {
    body: OnceCell<Box<Body>>,
    place: Option<(Rc<Image>, usize)>,
}

impl From<Body> for LazyBody {
    fn from(body: Body) -> LazyBody {
        LazyBody { body: Box::new(body).into(), place: None }
    }
}

impl Deref for LazyBody {
    type Target = Body;

    #[inline(always)]
    fn deref(&self) -> &Body {
        self.body.get_or_init(|| {
            let (image, offset) = self.place.as_ref().expect("a body that is not here has a place");
            Box::new(Body::read(&mut Reader::new(image, *offset)))
        })
    }
}

impl std::fmt::Debug for LazyBody {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        Body::fmt(self, out)
    }
}

impl Stored for LazyBody {
    fn write(&self, out: &mut Vec<u8>) {
        let mut body = Vec::new();
        stacker::maybe_grow(128 << 10, 1 << 20, || Body::write(self, &mut body));
        write_run(&body, out);
    }

    fn read(from: &mut Reader) -> LazyBody {
        let len = from.run().len();
        LazyBody { body: OnceCell::new(), place: Some((from.image.clone(), from.offset() - len)) }
    }
}

impl Stored for Rc<Code> {
    fn write(&self, out: &mut Vec<u8>) {
        Code::write(self, out);
    }

    fn read(from: &mut Reader) -> Self {
        Rc::new(Code::read(from))
    }
}

impl Stored for Rc<Source> {
    fn write(&self, _: &mut Vec<u8>) {}

    fn read(from: &mut Reader) -> Self {
        from.image.source.clone()
    }
}

/// Each is written as its distance from the one before, which is small.
impl Stored for Box<[Position]> {
    fn write(&self, out: &mut Vec<u8>) {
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
    Code { name, qualname, kind, flags, source, first_line, parameters, free, local_count, max_stack, body }
    Body { doc, locals, names, constants, children, ops, positions, operand_positions, handlers }
    Parameters { positional, positional_only, keyword_only, star, double_star }
    LocalInfo { name, is_cell, is_hidden }
    Position { line, start, end }
    OperandPosition { op, ordinal, position }
    Handler { start, end, target, depth, handling }
    Local { 0 }
    ConstId { 0 }
    NameId { 0 }
    ChildId { 0 }
    Label { 0 }
}

stored_enums! {
    CodeKind { Module, Class, Function, Generator }
    Constant {
        None, Ellipsis, Bool(truth), Int(number), BigInt { radix, digits }, Float(number), Complex(real, imaginary),
        Str(text), Bytes(bytes), Tuple(items), FrozenSet(items), Slice(parts)
    }
    Src { Stack, Local(local), Const(id), Global(name), Name(name) }
    Dst { Stack, Local(local), Global(name), Name(name) }
    CellId { Own(local), Free(index) }
}

//! How numbers, texts and sequences are written, and the macros that spell out a struct or an enum in those terms.
//!
//! Reading cannot fail, because a checksum has vouched for the bytes before it starts.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::compile::{Name, Source};

pub trait Stored: Sized {
    fn write(&self, out: &mut Writer);
    fn read(from: &mut Reader) -> Self;
}

/// What all the code of one module is read from.
pub struct Image {
    bytes: Vec<u8>,
    names: Rc<str>,
    pub source: Rc<Source>,
}

impl Image {
    /// Take apart what [`Writer::finish`] gave.
    pub fn new(mut bytes: Vec<u8>, source: &Rc<Source>) -> Option<Image> {
        let (rest, start) = bytes.split_last_chunk()?;
        let start = usize::try_from(u64::from_le_bytes(*start)).ok()?;
        let names = str::from_utf8(rest.get(start..)?).ok()?.into();
        bytes.truncate(start);
        bytes.shrink_to_fit();
        Some(Image { bytes, names, source: source.clone() })
    }
}

#[derive(Default)]
pub struct Writer {
    pub bytes: Vec<u8>,
    /// Each name once, one after another, and where each starts.
    names: String,
    starts: FxHashMap<Box<str>, u32>,
}

impl Writer {
    pub fn after(bytes: Vec<u8>) -> Writer {
        Writer { bytes, ..Writer::default() }
    }

    pub fn run(&mut self, bytes: &[u8]) {
        (bytes.len() as u64).write(self);
        self.bytes.extend_from_slice(bytes);
    }

    /// What has been written, then the names, and then where those start.
    pub fn finish(self) -> Vec<u8> {
        [&self.bytes, self.names.as_bytes(), &(self.bytes.len() as u64).to_le_bytes()].concat()
    }
}

pub struct Reader<'a> {
    pub image: &'a Rc<Image>,
    rest: &'a [u8],
}

impl<'a> Reader<'a> {
    pub fn new(image: &'a Rc<Image>, offset: usize) -> Reader<'a> {
        Reader { image, rest: &image.bytes[offset..] }
    }

    pub fn offset(&self) -> usize {
        self.image.bytes.len() - self.rest.len()
    }

    /// A run of bytes, which its length comes before.
    #[inline]
    pub fn run(&mut self) -> &'a [u8] {
        let len = u64::read(self) as usize;
        self.rest.split_off(..len).unwrap_or_default()
    }
}

impl Stored for u8 {
    fn write(&self, out: &mut Writer) {
        out.bytes.push(*self);
    }

    #[inline(always)]
    fn read(from: &mut Reader) -> u8 {
        from.rest.split_off_first().copied().unwrap_or(0)
    }
}

/// Seven bits a byte, the lowest first.
impl Stored for u64 {
    fn write(&self, out: &mut Writer) {
        let mut rest = *self;
        while rest >= 0x80 {
            out.bytes.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        out.bytes.push(rest as u8);
    }

    #[inline(always)]
    fn read(from: &mut Reader) -> u64 {
        let (mut byte, mut shift) = (u8::read(from), 0);
        let mut number = u64::from(byte & 0x7F);
        while byte >= 0x80 {
            (byte, shift) = (u8::read(from), shift + 7);
            number |= u64::from(byte & 0x7F).wrapping_shl(shift);
        }
        number
    }
}

/// Store a type as another, given the conversions to that and back.
macro_rules! stored_as {
    ($($ty:ty: $form:ty, $there:expr, $back:expr;)*) => {$(
        impl Stored for $ty {
            fn write(&self, out: &mut Writer) {
                let there: fn($ty) -> $form = $there;
                there(*self).write(out);
            }

            #[inline(always)]
            fn read(from: &mut Reader) -> Self {
                let back: fn($form) -> $ty = $back;
                back(Stored::read(from))
            }
        }
    )*};
}

stored_as! {
    bool: u8, u8::from, |byte| byte != 0;
    u32: u64, u64::from, |number| number as u32;
    // The sign goes in the lowest bit, so that small numbers are short.
    i64: u64, |number| (number << 1 ^ number >> 63) as u64, |bits| (bits >> 1) as i64 ^ -((bits & 1) as i64);
    f64: u64, |number| number.to_bits().swap_bytes(), |bits| f64::from_bits(bits.swap_bytes());
}

/// Store structs field by field. One that is left out does not compile.
macro_rules! stored_structs {
    ($($name:ident { $($field:tt),* })*) => {$(
        impl $crate::compile::stored::Stored for $name {
            fn write(&self, out: &mut $crate::compile::stored::Writer) {
                $($crate::compile::stored::Stored::write(&self.$field, out);)*
            }

            #[inline]
            fn read(from: &mut $crate::compile::stored::Reader) -> Self {
                $name { $($field: $crate::compile::stored::Stored::read(from)),* }
            }
        }
    )*};
}

/// Store enums as a byte for the variant, and then its fields. One that is left out does not compile.
macro_rules! stored_enums {
    ($($name:ident { $($variant:ident $(($($item:ident),*))? $({ $($field:ident),* })?),* })*) => {$(
        const _: () = {
            use $crate::compile::stored::{Reader, Stored, Writer};

            #[derive(Clone, Copy)]
            enum Tag { $($variant),* }

            impl Stored for $name {
                fn write(&self, out: &mut Writer) {
                    match self {$(
                        $name::$variant $(($($item),*))? $({ $($field),* })? => {
                            out.bytes.push(Tag::$variant as u8);
                            $($(Stored::write($item, out);)*)? $($(Stored::write($field, out);)*)?
                        }
                    )*}
                }

                #[inline]
                fn read(from: &mut Reader) -> Self {
                    const TAGS: &[Tag] = &[$(Tag::$variant),*];
                    const { assert!(TAGS.len() <= 256) };
                    match TAGS[usize::from(u8::read(from)).min(TAGS.len() - 1)] {$(
                        Tag::$variant => {
                            $($(let $item = Stored::read(from);)*)? $($(let $field = Stored::read(from);)*)?
                            $name::$variant $(($($item),*))? $({ $($field),* })?
                        }
                    )*}
                }
            }
        };
    )*};
}

pub(crate) use {stored_enums, stored_structs};

impl Stored for Name {
    fn write(&self, out: &mut Writer) {
        let start = out.starts.get(&**self).copied().unwrap_or_else(|| {
            let start = out.names.len() as u32;
            out.names.push_str(self);
            out.starts.insert((**self).into(), start);
            start
        });
        (start, self.len() as u32).write(out);
    }

    #[inline]
    fn read(from: &mut Reader) -> Self {
        let (start, len): (u32, u32) = Stored::read(from);
        Name::within(&from.image.names, start..start.wrapping_add(len))
    }
}

impl Stored for Box<str> {
    fn write(&self, out: &mut Writer) {
        out.run(self.as_bytes());
    }

    fn read(from: &mut Reader) -> Self {
        str::from_utf8(from.run()).unwrap_or_default().into()
    }
}

impl Stored for Box<[u8]> {
    fn write(&self, out: &mut Writer) {
        out.run(self);
    }

    fn read(from: &mut Reader) -> Self {
        from.run().into()
    }
}

impl<T: Stored> Stored for Vec<T> {
    fn write(&self, out: &mut Writer) {
        (self.len() as u32).write(out);
        self.iter().for_each(|item| item.write(out));
    }

    #[inline]
    fn read(from: &mut Reader) -> Self {
        (0..u32::read(from)).map(|_| T::read(from)).collect()
    }
}

impl<T: Stored, const N: usize> Stored for Box<[T; N]> {
    fn write(&self, out: &mut Writer) {
        self.iter().for_each(|item| item.write(out));
    }

    fn read(from: &mut Reader) -> Self {
        Box::new(std::array::from_fn(|_| T::read(from)))
    }
}

impl<T: Stored> Stored for Option<T> {
    fn write(&self, out: &mut Writer) {
        self.is_some().write(out);
        self.iter().for_each(|inner| inner.write(out));
    }

    fn read(from: &mut Reader) -> Self {
        bool::read(from).then(|| T::read(from))
    }
}

impl<A: Stored, B: Stored> Stored for (A, B) {
    fn write(&self, out: &mut Writer) {
        self.0.write(out);
        self.1.write(out);
    }

    fn read(from: &mut Reader) -> Self {
        (A::read(from), B::read(from))
    }
}

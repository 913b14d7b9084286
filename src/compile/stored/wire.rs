//! How numbers, texts and sequences are written, and the macros that spell out a struct or an enum in those terms.
//!
//! Reading cannot fail, because a checksum has vouched for the bytes before it starts.

use std::rc::Rc;

use crate::compile::Source;

pub trait Stored: Sized {
    fn write(&self, out: &mut Vec<u8>);
    fn read(from: &mut Reader) -> Self;
}

/// What all the code of one module is read from.
pub struct Image {
    pub bytes: Vec<u8>,
    pub source: Rc<Source>,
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

pub fn write_run(bytes: &[u8], out: &mut Vec<u8>) {
    (bytes.len() as u64).write(out);
    out.extend_from_slice(bytes);
}

impl Stored for u8 {
    fn write(&self, out: &mut Vec<u8>) {
        out.push(*self);
    }

    #[inline(always)]
    fn read(from: &mut Reader) -> u8 {
        from.rest.split_off_first().copied().unwrap_or(0)
    }
}

/// Seven bits a byte, the lowest first.
impl Stored for u64 {
    fn write(&self, out: &mut Vec<u8>) {
        let mut rest = *self;
        while rest >= 0x80 {
            out.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        out.push(rest as u8);
    }

    #[inline(always)]
    fn read(from: &mut Reader) -> u64 {
        #[inline(never)]
        fn high_bits(from: &mut Reader) -> u64 {
            u64::read(from) << 7
        }
        match u8::read(from) {
            byte @ ..0x80 => byte.into(),
            byte => u64::from(byte & 0x7F) | high_bits(from),
        }
    }
}

/// Store a type as another, given the conversions to that and back.
macro_rules! stored_as {
    ($($ty:ty: $form:ty, $there:expr, $back:expr;)*) => {$(
        impl Stored for $ty {
            fn write(&self, out: &mut Vec<u8>) {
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
            fn write(&self, out: &mut Vec<u8>) {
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
            use $crate::compile::stored::{Reader, Stored};

            #[derive(Clone, Copy)]
            enum Tag { $($variant),* }

            impl Stored for $name {
                fn write(&self, out: &mut Vec<u8>) {
                    match self {$(
                        $name::$variant $(($($item),*))? $({ $($field),* })? => {
                            out.push(Tag::$variant as u8);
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

macro_rules! stored_texts {
    ($($ty:ty),*) => {$(
        impl Stored for $ty {
            fn write(&self, out: &mut Vec<u8>) {
                write_run(self.as_bytes(), out);
            }

            fn read(from: &mut Reader) -> Self {
                str::from_utf8(from.run()).unwrap_or_default().into()
            }
        }
    )*};
}

stored_texts!(Rc<str>, Box<str>);

impl Stored for Box<[u8]> {
    fn write(&self, out: &mut Vec<u8>) {
        write_run(self, out);
    }

    fn read(from: &mut Reader) -> Self {
        from.run().into()
    }
}

impl<T: Stored> Stored for Vec<T> {
    fn write(&self, out: &mut Vec<u8>) {
        (self.len() as u32).write(out);
        self.iter().for_each(|item| item.write(out));
    }

    #[inline]
    fn read(from: &mut Reader) -> Self {
        (0..u32::read(from)).map(|_| T::read(from)).collect()
    }
}

impl<T: Stored, const N: usize> Stored for Box<[T; N]> {
    fn write(&self, out: &mut Vec<u8>) {
        self.iter().for_each(|item| item.write(out));
    }

    fn read(from: &mut Reader) -> Self {
        Box::new(std::array::from_fn(|_| T::read(from)))
    }
}

impl<T: Stored> Stored for Option<T> {
    fn write(&self, out: &mut Vec<u8>) {
        self.is_some().write(out);
        self.iter().for_each(|inner| inner.write(out));
    }

    fn read(from: &mut Reader) -> Self {
        bool::read(from).then(|| T::read(from))
    }
}

impl<A: Stored, B: Stored> Stored for (A, B) {
    fn write(&self, out: &mut Vec<u8>) {
        self.0.write(out);
        self.1.write(out);
    }

    fn read(from: &mut Reader) -> Self {
        (A::read(from), B::read(from))
    }
}

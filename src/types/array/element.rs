//! The kinds of item that an array can hold, and how each lies in memory.

use crate::prelude::*;
use crate::types::str::StrData;

pub const CODES: &str = "bBuwhHiIlLqQfd";

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Signed,
    Unsigned,
    Float,
    Character,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Element {
    pub code: char,
    kind: Kind,
    pub size: usize,
}

/// An item's bytes, least significant first. Only the first `size` count.
pub type Encoded = [u8; 8];

impl Element {
    pub fn named(code: u32) -> PyResult<Element> {
        let code = char::from_u32(code).unwrap_or_default();
        let integer = if code.is_ascii_uppercase() { Kind::Unsigned } else { Kind::Signed };
        let (kind, size) = match code {
            'b' | 'B' => (integer, 1),
            'h' | 'H' => (integer, 2),
            'i' | 'I' => (integer, 4),
            'l' | 'L' | 'q' | 'Q' => (integer, 8),
            'f' => (Kind::Float, 4),
            'd' => (Kind::Float, 8),
            'u' | 'w' => (Kind::Character, 4),
            _ => raise!(VALUE_ERROR, "bad typecode (must be b, B, u, w, h, H, i, I, l, L, q, Q, f or d)"),
        };
        Ok(Element { code, kind, size })
    }

    pub fn is_character(self) -> bool {
        self.kind == Kind::Character
    }

    /// How many items lie in so many bytes.
    #[inline(always)]
    pub fn count(self, bytes: usize) -> usize {
        bytes >> self.size.trailing_zeros()
    }

    #[inline(always)]
    pub fn read(self, bytes: &[u8], index: usize) -> PyResult {
        let word = match self.size {
            1 => u64::from(bytes[index]),
            2 => u16::from_le_bytes(bytes.as_chunks().0[index]).into(),
            4 => u32::from_le_bytes(bytes.as_chunks().0[index]).into(),
            _ => u64::from_le_bytes(bytes.as_chunks().0[index]),
        };
        let unused = 64 - 8 * self.size;
        Ok(match self.kind {
            Kind::Signed => ((word << unused) as i64 >> unused).into(),
            Kind::Unsigned => word.into(),
            Kind::Float if self.size == 4 => f64::from(f32::from_bits(word as u32)).into(),
            Kind::Float => f64::from_bits(word).into(),
            Kind::Character if word <= char::MAX.into() => Str::from_code(word as u32).into(),
            Kind::Character => raise!(VALUE_ERROR, "character U+{word:x} is not in range [U+0000; U+10ffff]"),
        })
    }

    #[inline(always)]
    pub fn write(self, bytes: &mut [u8], index: usize, item: Encoded) {
        match self.size {
            1 => bytes[index] = item[0],
            2 => bytes.as_chunks_mut().0[index] = [item[0], item[1]],
            4 => bytes.as_chunks_mut().0[index] = [item[0], item[1], item[2], item[3]],
            _ => bytes.as_chunks_mut().0[index] = item,
        }
    }

    /// This may run Python code.
    #[inline(always)]
    pub fn encode(self, item: &Value) -> PyResult<Encoded> {
        let word = match self.kind {
            Kind::Float if self.size == 4 => (item.to_f64()? as f32).to_bits().into(),
            Kind::Float => item.to_f64()?.to_bits(),
            Kind::Character => character_code(item)?.into(),
            Kind::Signed | Kind::Unsigned => {
                let number = item.as_pooled().map_or_else(|| wide(item), |number| Ok(number.into()))?;
                let lowest = if self.kind == Kind::Signed { -1 << (8 * self.size - 1) } else { 0 };
                if !(lowest..lowest + (1 << (8 * self.size))).contains(&number) {
                    return Err(self.overflow(number < 0));
                }
                number as u64
            }
        };
        Ok(word.to_le_bytes())
    }

    #[cold]
    fn overflow(self, is_negative: bool) -> Error {
        let name = match self.code {
            'b' => "signed char",
            'B' => "unsigned byte integer",
            'h' => "signed short integer",
            'H' => "unsigned short",
            'i' => "signed integer",
            'I' if is_negative => return error!(OVERFLOW_ERROR, "can't convert negative value to unsigned int"),
            'I' => "unsigned int",
            'l' => return error!(OVERFLOW_ERROR, "Python int too large to convert to C long"),
            'L' if is_negative => return error!(OVERFLOW_ERROR, "can't convert negative value to unsigned int"),
            'L' => return error!(OVERFLOW_ERROR, "Python int too large to convert to C unsigned long"),
            'Q' if is_negative => return error!(OVERFLOW_ERROR, "can't convert negative int to unsigned"),
            _ => return error!(OVERFLOW_ERROR, "int too big to convert"),
        };
        error!(OVERFLOW_ERROR, "{name} is {}", if is_negative { "less than minimum" } else { "greater than maximum" })
    }
}

fn wide(item: &Value) -> PyResult<i128> {
    let int = item.to_index()?;
    Ok(int.view().to_i128().unwrap_or(if int.is_negative() { i128::MIN } else { i128::MAX }))
}

fn character_code(item: &Value) -> PyResult<u32> {
    match item.cast::<StrData>() {
        Some(text) if text.len() == 1 => Ok(text.codes().next().unwrap_or_default()),
        Some(text) => {
            raise!(TYPE_ERROR, "array item must be a unicode character, not a string of length {}", text.len())
        }
        None => raise!(TYPE_ERROR, "array item must be a unicode character, not {}", item.type_name()),
    }
}

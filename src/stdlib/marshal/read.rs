//! Reads `marshal`'s format. No count is believed before the bytes for it have come.

use std::rc::Rc;

use super::{CODE, DIGIT_BITS, MAX_DEPTH, NUMBERED, key_for};
use crate::compile::{Source, stored};
use crate::object::stack;
use crate::prelude::*;
use crate::types::bytes::Bytes;
use crate::types::code::CodeObject;
use crate::types::set::Set;
use crate::types::slice::SliceData;
use crate::types::text::View;
use crate::types::{codec, complex};

/// Appends the next so many bytes, or all that are left.
type Take<'a> = &'a mut dyn FnMut(usize, &mut Vec<u8>) -> PyResult<()>;

pub struct Reader<'a> {
    take: Take<'a>,
    taken: Vec<u8>,
    allows_code: bool,
    /// `None` for one that cannot be made before its parts.
    numbered: Vec<Option<Value>>,
    depth: usize,
}

fn bad(why: &str) -> Error {
    error!(VALUE_ERROR, "bad marshal data ({why})")
}

impl<'a> Reader<'a> {
    pub fn new(take: Take<'a>, allows_code: bool) -> Reader<'a> {
        Reader { take, taken: Vec::new(), allows_code, numbered: Vec::new(), depth: 0 }
    }

    fn bytes(&mut self, count: usize) -> PyResult<&[u8]> {
        self.taken.clear();
        (self.take)(count, &mut self.taken)?;
        match self.taken.len().cmp(&count) {
            std::cmp::Ordering::Less => raise!(EOF_ERROR, "marshal data too short"),
            std::cmp::Ordering::Equal => Ok(&self.taken),
            std::cmp::Ordering::Greater => raise!(VALUE_ERROR, "read() returned too much data"),
        }
    }

    fn array<const N: usize>(&mut self) -> PyResult<[u8; N]> {
        self.bytes(N).map(|bytes| std::array::from_fn(|index| bytes[index]))
    }

    /// A count in one byte, or in four.
    fn count(&mut self, is_short: bool) -> PyResult<usize> {
        let count = if is_short { self.array::<1>()?[0].into() } else { i32::from_le_bytes(self.array()?) };
        count.try_into().map_err(|_| bad("size out of range"))
    }

    fn run(&mut self, is_short: bool) -> PyResult<&[u8]> {
        self.count(is_short).and_then(|count| self.bytes(count))
    }

    fn text(&mut self, is_short: bool) -> PyResult<Str> {
        codec::decode(View::Fixed(self.run(is_short)?), None, Some(name!("surrogatepass")))
    }

    fn float(&mut self, is_text: bool) -> PyResult<f64> {
        match is_text {
            true => self.text(true)?.to_str()?.parse().map_err(|_| bad("not a float")),
            false => self.array().map(f64::from_le_bytes),
        }
    }

    fn long(&mut self) -> PyResult<Int> {
        let count = i32::from_le_bytes(self.array()?);
        let pieces = self.bytes(2 * count.unsigned_abs() as usize)?.as_chunks().0;
        if pieces.iter().any(|[_, high]| *high >= 0x80) || pieces.last() == Some(&[0, 0]) {
            return Err(bad("digit out of range in long"));
        }
        let mut digits = vec![0; pieces.len() * DIGIT_BITS as usize / 64 + 2];
        for (piece, at) in pieces.iter().zip((0..).step_by(DIGIT_BITS as usize)) {
            let shifted = u128::from(u16::from_le_bytes(*piece)) << (at % 64);
            digits[at / 64] |= shifted as u64;
            digits[at / 64 + 1] |= (shifted >> 64) as u64;
        }
        Int::from_digits(count < 0, crate::bigint::trimmed(&digits))
    }

    fn code(&mut self) -> PyResult {
        if !self.allows_code {
            raise!(VALUE_ERROR, "unmarshalling code objects is disallowed");
        }
        let file_name = self.text(false)?.to_string();
        let source = Rc::new(Source { file_name, text: self.text(false)?.to_string().into() });
        let code = stored::decode(self.run(false)?.to_vec(), key_for(source.text.as_bytes()), &source);
        Ok(CodeObject::new(code.ok_or_else(|| bad("the code is damaged, or from another build"))?).into())
    }

    pub fn value(&mut self) -> PyResult {
        self.value_or_end()?.ok_or_else(|| error!(TYPE_ERROR, "NULL object in marshal data for object"))
    }

    /// `None` at the end of a dict.
    fn value_or_end(&mut self) -> PyResult<Option<Value>> {
        let [tag] = self.array().or_else(|error| {
            error.unless(&exc::EOF_ERROR).and(Err(error!(EOF_ERROR, "EOF read where object expected")))
        })?;
        if tag == b'0' {
            return Ok(None);
        } else if self.depth == MAX_DEPTH {
            raise!(VALUE_ERROR, "recursion limit exceeded");
        }
        check_interrupt()?;
        let number = (tag & NUMBERED != 0).then_some(self.numbered.len());
        self.numbered.extend(number.map(|_| None));
        self.depth += 1;
        let value = stack::nested(" while unmarshalling", || self.contents(tag & !NUMBERED, number))?;
        self.depth -= 1;
        Ok(Some(self.note(number, value)))
    }

    fn note<T: Clone + Into<Value>>(&mut self, number: Option<usize>, value: T) -> T {
        number.inspect(|&number| self.numbered[number] = Some(value.clone().into()));
        value
    }

    fn items(&mut self, is_short: bool, list: List) -> PyResult {
        (0..self.count(is_short)?).try_for_each(|_| list.push(self.value()?)).map(|()| list.into())
    }

    fn contents(&mut self, tag: u8, number: Option<usize>) -> PyResult {
        Ok(match tag {
            b'N' => Value::NONE,
            b'T' | b'F' => (tag == b'T').into(),
            b'.' => Value::ELLIPSIS,
            b'S' => exc::STOP_ITERATION.to_value(),
            b'i' => i32::from_le_bytes(self.array()?).into(),
            b'I' => i64::from_le_bytes(self.array()?).into(),
            b'l' => self.long()?.into(),
            b'f' | b'g' => self.float(tag == b'f')?.into(),
            b'x' | b'y' => complex::new(self.float(tag == b'x')?, self.float(tag == b'x')?),
            b's' => Bytes::new(self.run(false)?)?.into(),
            b'u' | b'a' | b'z' => self.text(tag == b'z')?.into(),
            b't' | b'A' | b'Z' => self.text(tag == b'Z')?.interned()?.into(),
            b'(' | b')' => Tuple::from_iterable(&self.items(tag == b')', List::new())?)?.into(),
            b'[' => {
                let list = self.note(number, List::new());
                self.items(false, list)?
            }
            b'<' => Set::of(&self.items(false, List::new())?)?.into(),
            b'>' => Set::frozen(&self.items(false, List::new())?)?.into(),
            b'{' => {
                let dict = self.note(number, Dict::new());
                while let Some(key) = self.value_or_end()? {
                    dict.insert(key, self.value()?)?;
                }
                dict.into()
            }
            b':' => Ref::alloc(SliceData { start: self.value()?, stop: self.value()?, step: self.value()? }).into(),
            b'r' => {
                let number = self.count(false)?;
                self.numbered.get(number).cloned().flatten().ok_or_else(|| bad("invalid reference"))?
            }
            CODE => self.code()?,
            b'c' => raise!(VALUE_ERROR, "puffadder cannot run CPython's bytecode"),
            _ => return Err(bad("unknown type code")),
        })
    }
}

//! Writes `marshal`'s format.

use rustc_hash::FxHashMap;

use super::{CODE, DIGIT_BITS, MAX_DEPTH, NUMBERED, key_for};
use crate::compile::stored;
use crate::object::stack;
use crate::prelude::*;
use crate::types::buffer::try_bytes_like;
use crate::types::bytes::Bytes;
use crate::types::code::CodeData;
use crate::types::complex::Complex;
use crate::types::dict::DictData;
use crate::types::float::FLOAT;
use crate::types::int::IntView;
use crate::types::list::LIST;
use crate::types::set::{FROZENSET, SET};
use crate::types::slice::SliceData;
use crate::types::str::StrData;
use crate::types::text::Builder;
use crate::types::tuple::TUPLE;

pub struct Writer {
    out: Builder,
    version: isize,
    allows_code: bool,
    /// The number of each object that has been written, and the object, so that its address stays its own.
    numbers: FxHashMap<u64, (usize, Value)>,
    depth: usize,
}

fn unmarshallable() -> Error {
    error!(VALUE_ERROR, "unmarshallable object")
}

impl Writer {
    pub fn bytes_for(value: &Value, version: isize, allows_code: bool) -> PyResult<Bytes> {
        let mut writer = Writer { out: Builder::new(), version, allows_code, numbers: Default::default(), depth: 0 };
        writer.value(value).and_then(|()| writer.out.finish())
    }

    fn count(&mut self, count: usize) -> PyResult<()> {
        self.out.push(i32::try_from(count).map_err(|_| unmarshallable())?.to_le_bytes())
    }

    fn run(&mut self, bytes: &[u8]) -> PyResult<()> {
        self.count(bytes.len()).and_then(|()| self.out.push(bytes))
    }

    fn value(&mut self, value: &Value) -> PyResult<()> {
        let stop = exc::STOP_ITERATION.to_value();
        let singles =
            [(b'N', Value::NONE), (b'T', Value::TRUE), (b'F', Value::FALSE), (b'.', Value::ELLIPSIS), (b'S', stop)];
        if let Some((tag, _)) = singles.iter().find(|(_, single)| single.is(value)) {
            return self.out.push([*tag]);
        } else if let Some(&(number, _)) = self.numbers.get(&value.bits()) {
            return self.out.push("r").and_then(|()| self.count(number));
        } else if self.depth == MAX_DEPTH {
            raise!(VALUE_ERROR, "object too deeply nested to marshal");
        }
        let is_numbered = self.version >= 3 && value.header().is_some();
        if is_numbered {
            self.numbers.insert(value.bits(), (self.numbers.len(), value.clone()));
        }
        check_interrupt()?;
        let place = self.out.len();
        self.out.push([0])?;
        self.depth += 1;
        let tag = stack::nested(" while marshalling", || self.contents(value))?;
        self.depth -= 1;
        self.out[place] = if is_numbered { tag | NUMBERED } else { tag };
        Ok(())
    }

    /// Write what follows a value's tag, and give the tag.
    fn contents(&mut self, value: &Value) -> PyResult<u8> {
        let kinds = [(b'(', &TUPLE), (b'[', &LIST), (b'<', &SET), (b'>', &FROZENSET)];
        if let Some(int) = IntView::of_exact(value) {
            self.int(int)
        } else if value.ty().is(&FLOAT) {
            self.out.push(value.to_f64()?.to_le_bytes()).map(|()| b'g')
        } else if value.exact::<Complex>().is_some() {
            let part = |name| value.get_attr(name)?.to_f64().map(f64::to_le_bytes);
            self.out.push([part(name!("real"))?, part(name!("imag"))?].as_flattened()).map(|()| b'y')
        } else if let Some(text) = value.exact::<StrData>() {
            self.run(text.as_bytes()).map(|()| if self.version >= 3 && text.is_interned() { b't' } else { b'u' })
        } else if let Some((tag, _)) = kinds.iter().find(|(_, kind)| value.ty().is(kind)) {
            let items = value.to_buffer()?;
            self.count(items.len())?;
            items.iter().try_for_each(|item| self.value(item)).map(|()| *tag)
        } else if let Some(dict) = value.exact::<DictData>() {
            dict.iter().try_for_each(|(key, value)| self.value(&key).and_then(|()| self.value(&value)))?;
            self.out.push("0").map(|()| b'{')
        } else if let Some(slice) = value.exact::<SliceData>().filter(|_| self.version >= 5) {
            [&slice.start, &slice.stop, &slice.step].into_iter().try_for_each(|part| self.value(part)).map(|()| b':')
        } else if let Some(code) = value.exact::<CodeData>() {
            if !self.allows_code {
                raise!(VALUE_ERROR, "marshalling code objects is disallowed");
            }
            let text = code.code.source.text.as_bytes();
            let parts = [code.code.source.file_name.as_bytes(), text, &stored::encode(&code.code, key_for(text))];
            parts.into_iter().try_for_each(|part| self.run(part)).map(|()| CODE)
        } else {
            self.run(&try_bytes_like(value).ok_or_else(unmarshallable)?).map(|()| b's')
        }
    }

    fn int(&mut self, int: IntView) -> PyResult<u8> {
        if let Some(small) = int.to_i64().and_then(|number| i32::try_from(number).ok()) {
            return self.out.push(small.to_le_bytes()).map(|()| b'i');
        }
        let count = i32::try_from(int.bit_length().div_ceil(DIGIT_BITS)).map_err(|_| unmarshallable())?;
        self.out.push((if int.negative { -count } else { count }).to_le_bytes())?;
        let digit = |index| crate::bigint::bits_at(int.digits(), index * DIGIT_BITS) as u16 & 0x7FFF;
        (0..count as u64).try_for_each(|index| self.out.push(digit(index).to_le_bytes())).map(|()| b'l')
    }
}

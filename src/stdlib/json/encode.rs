//! Writes JSON.

use super::{ESCAPES, is_special};
use crate::object::stack;
use crate::prelude::*;
use crate::types::dict::DictData;
use crate::types::float::FLOAT;
use crate::types::int::INT;
use crate::types::list::ListData;
use crate::types::text::{Builder, Codes, Text};
use crate::types::tuple::TupleData;

functions! { pub static FUNCTIONS;
    /// The JSON for a value.
    fn encode(
        value: &Value, default: &Value, indent: Option<&Str>, item_separator: &Str, key_separator: &Str,
        skips_keys: bool, ensures_ascii: bool, allows_nan: bool, sorts_keys: bool, /
    ) -> Str {
        let (out, open, depth) = Default::default();
        let mut writer = Writer {
            default, indent, item_separator, key_separator, skips_keys, ensures_ascii, allows_nan, sorts_keys,
            written: Str::empty(), out, open, depth,
        };
        writer.value(value)?;
        writer.flush().map(|()| writer.written)
    }
}

struct Writer<'a> {
    default: &'a Value,
    indent: Option<&'a Str>,
    item_separator: &'a Str,
    key_separator: &'a Str,
    skips_keys: bool,
    ensures_ascii: bool,
    allows_nan: bool,
    sorts_keys: bool,
    /// The text so far is this and then `out`. It grows in place, so a large document is never held twice.
    written: Str,
    out: Builder,
    /// The identities of the containers that are being written.
    open: hashbrown::HashSet<u64, foldhash::fast::FixedState>,
    depth: usize,
}

const FLUSH_AT: usize = 16 << 10;

impl Writer<'_> {
    fn flush(&mut self) -> PyResult<()> {
        self.written.append(&std::mem::take(&mut self.out).finish()?)
    }

    fn value(&mut self, value: &Value) -> PyResult<()> {
        if let Some(text) = Str::of(value) {
            return self.string(text);
        }
        if let Some(text) = self.scalar(value)? {
            return self.out.push(text);
        }
        if !self.open.insert(value.bits()) {
            raise!(VALUE_ERROR, "Circular reference detected");
        }
        check_interrupt()?;
        stack::nested(" while encoding a JSON object", || {
            if value.cast::<ListData>().is_some() || value.cast::<TupleData>().is_some() {
                self.enclosed(b"[]", value.iter()?, |writer, item| writer.value(&item))
            } else if let Some(dict) = value.cast::<DictData>() {
                self.object(dict)
            } else {
                self.value(&self.default.call_on(value)?)
            }
        })?;
        self.open.remove(&value.bits());
        Ok(())
    }

    /// The text of a number or a constant. A subclass of a number is written as the number, whatever its `repr`.
    fn scalar(&self, value: &Value) -> PyResult<Option<Str>> {
        let as_base = |base: &Type| base.slot(|slots| slots.repr).map(|repr| repr(value)).transpose();
        let word = match value.as_bool() {
            Some(true) => name!("true"),
            Some(false) => name!("false"),
            None if value.is_none() => name!("null"),
            None if value.is_a(&INT) => return as_base(&INT),
            None if !value.is_a(&FLOAT) => return Ok(None),
            None => match value.to_f64()? {
                number if number.is_finite() => return as_base(&FLOAT),
                _ if !self.allows_nan => {
                    raise!(VALUE_ERROR, "Out of range float values are not JSON compliant: {}", value.repr()?)
                }
                f64::INFINITY => name!("Infinity"),
                f64::NEG_INFINITY => name!("-Infinity"),
                _ => name!("NaN"),
            },
        };
        Ok(Some(word.clone()))
    }

    fn string(&mut self, text: &Str) -> PyResult<()> {
        let (mut rest, highest) = (text.as_bytes(), if self.ensures_ascii { b'~' } else { u8::MAX });
        self.out.push("\"")?;
        loop {
            let plain = rest.iter().position(|&byte| is_special(byte) || byte > highest).unwrap_or(rest.len());
            self.out.push(&rest[..plain])?;
            let mut codes = Codes::of_str(&rest[plain..]);
            let Some(code) = codes.next() else { return self.out.push("\"") };
            rest = codes.rest();
            match (ESCAPES.iter().find(|(byte, _)| code == u32::from(*byte)), code.checked_sub(0x10000)) {
                (Some(&(_, letter)), _) => self.out.push([b'\\', letter])?,
                (_, Some(high)) => {
                    self.out.push(format!("\\u{:x}\\u{:x}", 0xD800 | high >> 10, 0xDC00 | high & 0x3FF))?
                }
                _ => self.out.push(format!("\\u{code:04x}"))?,
            }
        }
    }

    fn new_line(&mut self) -> PyResult<()> {
        let Some(indent) = self.indent else { return Ok(()) };
        self.out.push("\n")?;
        self.out.push_copies(indent.as_bytes(), self.depth)
    }

    fn enclosed<T>(
        &mut self,
        &[opener, closer]: &[u8; 2],
        items: impl Iterator<Item = PyResult<T>>,
        write: impl Fn(&mut Self, T) -> PyResult<()>,
    ) -> PyResult<()> {
        let mut is_empty = true;
        self.out.push([opener])?;
        self.depth += 1;
        for item in items {
            if !std::mem::take(&mut is_empty) {
                self.out.push(self.item_separator)?;
            }
            self.new_line()?;
            write(self, item?)?;
            if self.out.len() >= FLUSH_AT {
                self.flush()?;
            }
        }
        self.depth -= 1;
        if !is_empty {
            self.new_line()?;
        }
        self.out.push([closer])
    }

    fn object(&mut self, dict: &Dict) -> PyResult<()> {
        if dict.is_exact() && !self.sorts_keys {
            return self.members(dict.iter().map(Ok));
        }
        let pairs = Value::from(List::from(dict.as_value().call_method(name!("items"), &[])?.to_buffer()?));
        if self.sorts_keys {
            pairs.call_method(name!("sort"), &[])?;
        }
        self.members(pairs.iter()?.map(|pair| match pair?.cast::<TupleData>().map(|pair| pair.items()) {
            Some([key, value]) => Ok((key.clone(), value.clone())),
            _ => raise!(VALUE_ERROR, "items must return 2-tuples"),
        }))
    }

    fn members(&mut self, pairs: impl Iterator<Item = PyResult<(Value, Value)>>) -> PyResult<()> {
        let skips_keys = self.skips_keys;
        let is_key =
            |key: &Value| key.is_none() || [&crate::types::str::STR, &INT, &FLOAT].iter().any(|ty| key.is_a(ty));
        let kept = pairs.filter(|pair| !skips_keys || pair.as_ref().map_or(true, |(key, _)| is_key(key)));
        self.enclosed(b"{}", kept, |writer, (key, value)| {
            let Some(name) = Str::of(&key).map_or_else(|| writer.scalar(&key), |name| Ok(Some(name.clone())))? else {
                raise!(TYPE_ERROR, "keys must be str, int, float, bool or None, not {}", key.type_name())
            };
            writer.string(&name)?;
            writer.out.push(writer.key_separator)?;
            writer.value(&value)
        })
    }
}

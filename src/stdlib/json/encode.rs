//! Writes JSON.

use super::{ESCAPES, is_special};
use crate::object::stack;
use crate::prelude::*;
use crate::types::dict::DictData;
use crate::types::float::FLOAT;
use crate::types::int::INT;
use crate::types::list::ListData;
use crate::types::native_function::NativeFunction;
use crate::types::text::{Builder, Codes, Text};
use crate::types::tuple::TupleData;

/// Writes values, with the options of a `JSONEncoder`.
pub struct Encoder {
    checks_circles: bool,
    default: Value,
    /// Whether to write only ASCII; `None` if `quote` is a function of the script's.
    ensures_ascii: Option<bool>,
    quote: Value,
    indent: Option<Str>,
    key_separator: Str,
    item_separator: Str,
    sorts_keys: bool,
    skips_keys: bool,
    allows_nan: bool,
}

payload!(Encoder, ENCODER, trace: default, quote, indent, key_separator, item_separator);

py_type! {
    /// A function from a value and a depth of indentation to the pieces of the value's JSON.
    pub static ENCODER: Encoder = "_json.make_encoder" {
        methods: [METHODS],
        slots: { call: |encoder: &Value, args| (ENCODE[0].call)(encoder, args) },
    }
}

methods! { static METHODS;
    /// Keep the options. `encoder` quotes a string.
    fn __new__(
        _class: &Type, markers: Option<&Dict>, default: Value, encoder: Value, indent: Option<&Str>, key_separator: &Str,
        item_separator: &Str, sort_keys: bool, skipkeys: bool, allow_nan: bool
    ) -> Ref<Encoder> {
        let ours = |function: &NativeFunction| FUNCTIONS.iter().position(|own| std::ptr::eq(own, function.method));
        Ok(Ref::alloc(Encoder {
            checks_circles: markers.is_some(), default,
            ensures_ascii: encoder.cast().and_then(ours).map(|index| index == 0), quote: encoder,
            indent: indent.cloned(), key_separator: key_separator.clone(), item_separator: item_separator.clone(),
            sorts_keys: sort_keys, skips_keys: skipkeys, allows_nan: allow_nan,
        }))
    }
}

methods! { static ENCODE;
    fn _iterencode(encoder: &Ref<Encoder>, obj: &Value, _current_indent_level: isize) -> Tuple {
        let depth = _current_indent_level.max(0) as usize;
        let mut writer = Writer { options: encoder, written: Str::empty(), out: Builder::new(), open: Default::default(), depth };
        writer.value(obj)?;
        writer.flush().map(|()| Tuple::from([writer.written.into()]))
    }
}

functions! { pub static FUNCTIONS;
    /// The JSON for a string, in ASCII.
    fn encode_basestring_ascii(string: &Str, /) -> Str { quoted(string, true) }
    /// The JSON for a string.
    fn encode_basestring(string: &Str, /) -> Str { quoted(string, false) }
}

fn quoted(text: &Str, ensures_ascii: bool) -> PyResult<Str> {
    let mut out = Builder::new();
    push_quoted(&mut out, text, ensures_ascii).and_then(|()| out.finish())
}

fn push_quoted(out: &mut Builder, text: &Str, ensures_ascii: bool) -> PyResult<()> {
    let (mut rest, highest) = (text.as_bytes(), if ensures_ascii { b'~' } else { u8::MAX });
    out.push("\"")?;
    loop {
        let plain = rest.iter().position(|&byte| is_special(byte) || byte > highest).unwrap_or(rest.len());
        out.push(&rest[..plain])?;
        let mut codes = Codes::of_str(&rest[plain..]);
        let Some(code) = codes.next() else { return out.push("\"") };
        rest = codes.rest();
        match (ESCAPES.iter().find(|(byte, _)| code == u32::from(*byte)), code.checked_sub(0x10000)) {
            (Some(&(_, letter)), _) => out.push([b'\\', letter])?,
            (_, Some(high)) => out.push(format!("\\u{:x}\\u{:x}", 0xD800 | high >> 10, 0xDC00 | high & 0x3FF))?,
            _ => out.push(format!("\\u{code:04x}"))?,
        }
    }
}

/// Say in an error where it arose.
#[cold]
fn within(error: Error, container: &Value, place: &dyn std::fmt::Display) -> Error {
    error.with_note(format!("when serializing {} {place}", container.ty().dotted_name()))
}

struct Writer<'a> {
    options: &'a Encoder,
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
        if self.options.checks_circles && !self.open.insert(value.bits()) {
            raise!(VALUE_ERROR, "Circular reference detected");
        }
        check_interrupt()?;
        stack::nested(" while encoding a JSON object", || {
            if value.cast::<ListData>().is_some() || value.cast::<TupleData>().is_some() {
                let items = value.iter()?.enumerate().map(|(index, item)| item.map(|item| (index, item)));
                self.enclosed(b"[]", items, |writer, (index, item)| {
                    writer.value(&item).map_err(|error| within(error, value, &format_args!("item {index}")))
                })
            } else if let Some(dict) = value.cast::<DictData>() {
                self.object(dict)
            } else {
                self.value(&self.options.default.call_on(value)?).map_err(|error| within(error, value, &"object"))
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
                _ if !self.options.allows_nan => {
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
        if let Some(ensures_ascii) = self.options.ensures_ascii {
            return push_quoted(&mut self.out, text, ensures_ascii);
        }
        match self.options.quote.call_on(text.as_value())?.downcast() {
            Ok::<Str, _>(quoted) => self.out.push(quoted),
            Err(other) => raise!(TYPE_ERROR, "encoder() must return a string, not {}", other.type_name()),
        }
    }

    fn new_line(&mut self) -> PyResult<()> {
        let Some(indent) = &self.options.indent else { return Ok(()) };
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
                self.out.push(&self.options.item_separator)?;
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
        if dict.is_exact() && !self.options.sorts_keys {
            return self.members(dict, dict.iter().map(Ok));
        }
        let pairs = Value::from(List::from(dict.as_value().call_method(name!("items"), &[])?.to_buffer()?));
        if self.options.sorts_keys {
            pairs.call_method(name!("sort"), &[])?;
        }
        self.members(
            dict,
            pairs.iter()?.map(|pair| match pair?.cast::<TupleData>().map(|pair| pair.items()) {
                Some([key, value]) => Ok((key.clone(), value.clone())),
                _ => raise!(VALUE_ERROR, "items must return 2-tuples"),
            }),
        )
    }

    fn members(&mut self, dict: &Dict, pairs: impl Iterator<Item = PyResult<(Value, Value)>>) -> PyResult<()> {
        let skips_keys = self.options.skips_keys;
        let is_key =
            |key: &Value| key.is_none() || [&crate::types::str::STR, &INT, &FLOAT].iter().any(|ty| key.is_a(ty));
        let kept = pairs.filter(|pair| !skips_keys || pair.as_ref().map_or(true, |(key, _)| is_key(key)));
        self.enclosed(b"{}", kept, |writer, (key, value)| {
            let Some(name) = Str::of(&key).map_or_else(|| writer.scalar(&key), |name| Ok(Some(name.clone())))? else {
                raise!(TYPE_ERROR, "keys must be str, int, float, bool or None, not {}", key.type_name())
            };
            writer.string(&name)?;
            writer.out.push(&writer.options.key_separator)?;
            writer
                .value(&value)
                .or_else(|error| Err(within(error, dict.as_value(), &format!("item {}", name.as_value().repr()?))))
        })
    }
}

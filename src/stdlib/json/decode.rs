//! Reads JSON.

use hashbrown::HashTable;

use super::{ESCAPES, is_special};
use crate::object::stack;
use crate::prelude::*;
use crate::types::float::FLOAT;
use crate::types::int::INT;
use crate::types::str::hash_bytes;
use crate::types::text::{Builder, Text};

/// Reads values, with the hooks of a `JSONDecoder`. A hook that would do just what we do is left out.
pub struct Scanner {
    is_strict: bool,
    object_hook: Option<Value>,
    pairs_hook: Option<Value>,
    parse_float: Option<Value>,
    parse_int: Option<Value>,
    parse_constant: Option<Value>,
}

payload!(Scanner, SCANNER, trace: object_hook, pairs_hook, parse_float, parse_int, parse_constant);

py_type! {
    /// A function from a document and an index to the value that starts there, and the index after it.
    pub static SCANNER: Scanner = "_json.make_scanner" {
        methods: [METHODS],
        slots: { call: |scanner: &Value, args| (SCAN[0].call)(scanner, args) },
    }
}

methods! { static METHODS;
    /// Take the options from a decoder.
    fn __new__(_class: &Type, context: &Value) -> Ref<Scanner> {
        let hook = |name, default: &Value| context.get_attr(name).map(|hook| (!hook.is(default)).then_some(hook));
        Ok(Ref::alloc(Scanner {
            is_strict: context.get_attr(name!("strict"))?.is_true()?,
            object_hook: hook(name!("object_hook"), &Value::NONE)?,
            pairs_hook: hook(name!("object_pairs_hook"), &Value::NONE)?,
            parse_float: hook(name!("parse_float"), FLOAT.as_value())?,
            parse_int: hook(name!("parse_int"), INT.as_value())?,
            parse_constant: hook(name!("parse_constant"), &Value::NONE)?,
        }))
    }
}

methods! { static SCAN;
    fn scan_once(scanner: &Ref<Scanner>, string: &Str, idx: isize) -> (Value, usize) {
        let Ok(index) = usize::try_from(idx) else { raise!(VALUE_ERROR, "idx cannot be negative") };
        let mut reader = Reader::new(scanner, string, index);
        Ok((reader.value()?, reader.index_of(reader.rest)))
    }
}

functions! { pub static FUNCTIONS;
    /// The string whose opening quote comes just before `end`, and the index after it.
    fn scanstring(string: &Str, end: isize, strict: bool = true, /) -> (Str, usize) {
        let Some(index) = usize::try_from(end).ok().filter(|&end| end <= string.len()) else {
            raise!(VALUE_ERROR, "end is out of bounds")
        };
        let [object_hook, pairs_hook, parse_float, parse_int, parse_constant] = Default::default();
        let scanner = Scanner { is_strict: strict, object_hook, pairs_hook, parse_float, parse_int, parse_constant };
        let mut reader = Reader::new(&scanner, string, index);
        let start = &string.as_bytes()[string.offset(index.saturating_sub(1))..];
        Ok((reader.escaped_string(start, reader.rest)?, reader.index_of(reader.rest)))
    }
}

struct Reader<'a> {
    document: &'a Str,
    options: &'a Scanner,
    rest: &'a [u8],
    /// The keys so far. Records repeat theirs, and so share one string and one hash for each.
    keys: HashTable<Str>,
}

/// How many digits `text` starts with.
fn digits(text: &[u8]) -> usize {
    text.iter().take_while(|byte| byte.is_ascii_digit()).count()
}

/// The code unit of a `\uXXXX` at the start of `text`.
fn code_unit(text: &[u8]) -> Option<u32> {
    let hex = text.strip_prefix(b"\\u")?.first_chunk::<4>()?;
    hex.iter().try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)?))
}

impl<'a> Reader<'a> {
    fn new(options: &'a Scanner, document: &'a Str, index: usize) -> Reader<'a> {
        let rest = &document.as_bytes()[document.offset(index.min(document.len()))..];
        Reader { document, options, rest, keys: HashTable::new() }
    }

    /// The index in the document at which its tail `place` starts.
    fn index_of(&self, place: &[u8]) -> usize {
        self.document.index_at(self.document.as_bytes().len() - place.len())
    }

    #[cold]
    fn fault<T>(&self, message: &str, place: &[u8]) -> PyResult<T> {
        let class = crate::vm::import::module("json.decoder")?.get_attr(name!("JSONDecodeError"))?;
        Err(Error::with_args(
            crate::object::convert_receiver(&class)?,
            &[message.into(), self.document.into(), self.index_of(place).into()],
        ))
    }

    #[inline]
    fn eat(&mut self, text: &[u8]) -> bool {
        self.rest.strip_prefix(text).inspect(|rest| self.rest = rest).is_some()
    }

    #[inline]
    fn skip_space(&mut self) {
        while let [b' ' | b'\t' | b'\n' | b'\r', rest @ ..] = self.rest {
            self.rest = rest;
        }
    }

    fn value(&mut self) -> PyResult {
        match self.rest {
            [b'"', ..] => self.string(|reader, text| reader.document.field(text)).map(Value::from),
            [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] => self.number(),
            [b'[', ..] => stack::nested(" while decoding a JSON array from a unicode string", || self.array()),
            [b'{', ..] => stack::nested(" while decoding a JSON object from a unicode string", || self.object()),
            _ => self.word(),
        }
    }

    fn word(&mut self) -> PyResult {
        let constants = [("null", Value::NONE), ("true", Value::TRUE), ("false", Value::FALSE)];
        if let Some((_, constant)) = constants.into_iter().find(|(word, _)| self.eat(word.as_bytes())) {
            return Ok(constant);
        }
        let numbers = [("NaN", f64::NAN), ("Infinity", f64::INFINITY), ("-Infinity", f64::NEG_INFINITY)];
        match numbers.into_iter().find(|(word, _)| self.eat(word.as_bytes())) {
            Some((word, number)) => {
                self.options.parse_constant.as_ref().map_or(Ok(number.into()), |parse| parse.call(&[word.into()]))
            }
            None => Err(Error::new(&exc::STOP_ITERATION, self.index_of(self.rest))),
        }
    }

    fn number(&mut self) -> PyResult {
        let (text, sign) = (self.rest, usize::from(self.rest[0] == b'-'));
        let whole = sign + if text[sign] == b'0' { 1 } else { digits(&text[sign..]) };
        let mut end = whole;
        if let [b'.', b'0'..=b'9', ..] = text[end..] {
            end += 1 + digits(&text[end + 1..]);
        }
        if let [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = text[end..] {
            end += 2 + digits(&text[end + 2..]);
        }
        self.rest = &text[end..];
        let text = str::from_utf8(&text[..end]).unwrap_or_default();
        match (end == whole, self.options.parse_int.as_ref(), self.options.parse_float.as_ref()) {
            (true, Some(parse), _) | (false, _, Some(parse)) => parse.call(&[text.into()]),
            (true, ..) => {
                text.parse::<i64>().map_or_else(|_| INT.as_value().call(&[text.into()]), |int| Ok(int.into()))
            }
            (false, ..) => Ok(text.parse::<f64>().ok().into()),
        }
    }

    /// Read a string. If it has no escapes, `make` turns its bytes into the result.
    #[inline]
    fn string(&mut self, make: impl FnOnce(&mut Self, &[u8]) -> PyResult<Str>) -> PyResult<Str> {
        let inside = &self.rest[1..];
        match inside.iter().position(|&byte| is_special(byte)) {
            Some(end) if inside[end] == b'"' => {
                self.rest = &inside[end + 1..];
                make(self, &inside[..end])
            }
            _ => self.escaped_string(self.rest, inside),
        }
    }

    /// `start` is at the opening quote, and `rest` after it.
    fn escaped_string(&mut self, start: &[u8], mut rest: &'a [u8]) -> PyResult<Str> {
        let mut out = Builder::new();
        loop {
            let plain = rest.iter().position(|&byte| is_special(byte)).unwrap_or(rest.len());
            out.push(&rest[..plain])?;
            rest = &rest[plain..];
            let (code, size) = match *rest {
                [] | [b'\\'] => return self.fault("Unterminated string starting at", start),
                [b'"', ..] => break,
                [b'\\', b'u', ..] => match (code_unit(rest), rest.get(6..).and_then(code_unit)) {
                    (Some(high @ 0xD800..0xDC00), Some(low @ 0xDC00..0xE000)) => {
                        (0x10000 + ((high & 0x3FF) << 10 | low & 0x3FF), 12)
                    }
                    (Some(unit), _) => (unit, 6),
                    (None, _) => return self.fault("Invalid \\uXXXX escape", &rest[1..]),
                },
                [b'\\', b'/', ..] => (b'/'.into(), 2),
                [b'\\', letter, ..] => match ESCAPES.iter().find(|escape| escape.1 == letter) {
                    Some(&(byte, _)) => (byte.into(), 2),
                    None => return self.fault("Invalid \\escape", rest),
                },
                _ if self.options.is_strict => return self.fault("Invalid control character at", rest),
                [control, ..] => (control.into(), 1),
            };
            out.push_code(code)?;
            rest = &rest[size..];
        }
        self.rest = &rest[1..];
        out.finish()
    }

    fn shared_key(&mut self, text: &[u8]) -> PyResult<Str> {
        let hash = hash_bytes(text) as u64;
        if let Some(known) = self.keys.find(hash, |known| known.as_bytes() == text) {
            return Ok(known.clone());
        }
        self.keys.try_reserve(1, |known| known.hash() as u64).map_err(|_| Error::memory())?;
        Ok(self.keys.insert_unique(hash, self.document.part(text)?, |known| known.hash() as u64).get().clone())
    }

    /// Read from an opening bracket to its `closer`, with `item` reading what lies between the commas.
    #[inline]
    fn items(&mut self, closer: u8, kind: &str, mut item: impl FnMut(&mut Self) -> PyResult<()>) -> PyResult<()> {
        self.rest = &self.rest[1..];
        self.skip_space();
        while !self.eat(&[closer]) {
            check_interrupt()?;
            item(self)?;
            self.skip_space();
            let comma = self.rest;
            let has_comma = self.eat(b",");
            self.skip_space();
            match (has_comma, self.rest.first() == Some(&closer)) {
                (true, true) => return self.fault(&format!("Illegal trailing comma before end of {kind}"), comma),
                (false, false) => return self.fault("Expecting ',' delimiter", comma),
                _ => {}
            }
        }
        Ok(())
    }

    fn array(&mut self) -> PyResult {
        let list = List::new();
        self.items(b']', "array", |reader| list.push(reader.value()?)).map(|()| list.into())
    }

    fn member(&mut self) -> PyResult<(Str, Value)> {
        if !self.rest.starts_with(b"\"") {
            return self.fault("Expecting property name enclosed in double quotes", self.rest);
        }
        let key = self.string(Self::shared_key)?;
        self.skip_space();
        if !self.eat(b":") {
            return self.fault("Expecting ':' delimiter", self.rest);
        }
        self.skip_space();
        Ok((key, self.value()?))
    }

    fn object(&mut self) -> PyResult {
        if let Some(hook) = self.options.pairs_hook.as_ref() {
            let pairs = List::new();
            self.items(b'}', "object", |reader| pairs.push(reader.member()?.into()))?;
            return hook.call_on(pairs.as_value());
        }
        let dict = Dict::new();
        self.items(b'}', "object", |reader| {
            let (key, value) = reader.member()?;
            dict.insert_hashed(key.hash(), key.into(), value)
        })?;
        self.options.object_hook.as_ref().map_or(Ok(dict.to_value()), |hook| hook.call_on(dict.as_value()))
    }
}

//! The methods that only `str` has.

use caseless::Caseless;

use super::{STR, StrData, StrHead};
use crate::prelude::*;
use crate::types::buffer::{bytes_like, is_bytes_like, try_bytes_like};
use crate::types::bytes::Bytes;
use crate::types::codec;
use crate::types::dict::DictData;
use crate::types::format::Spec;
use crate::types::format::fields::{self, Source};
use crate::types::text::{Builder, Text, case};
use crate::types::unicode;

methods! { pub static METHODS;
    /// The text of an object; or with an encoding or `errors`, the text that some bytes encode.
    fn __new__(class: &Type, object?: &Value, encoding?: &Str, errors?: &Str) -> Str {
        let text = match object {
            None => Str::empty(),
            Some(object) if encoding.is_none() && errors.is_none() => object.str()?,
            Some(object) => decode(object, encoding, errors)?,
        };
        if class.is(&STR) { Ok(text) } else { Str::alloc_joined(class, StrHead::new(text.len()), &[text.as_bytes()]) }
    }

    /// The text as bytes. `errors` says what to do with a character that the encoding lacks.
    fn encode(text: &Str, /, encoding?: &Str, errors?: &Str) -> Bytes { codec::encode(text, encoding, errors) }

    /// The text with each `{field}` replaced by an argument.
    fn format(text: &Str, ..args) -> Str { fields::format(text, Source::Call(args)) }

    /// As `format`, with the fields looked up in a mapping.
    fn format_map(text: &Str, mapping: &Value, /) -> Str { fields::format(text, Source::Mapping(mapping)) }

    /// The text cut and padded as a format spec says.
    fn __format__(text: &Str, format_spec: &Str, /) -> Str {
        let value = text.as_value();
        if format_spec.is_empty() { value.str() } else { Spec::parse(format_spec, value)?.text(text) }
    }

    /// The text in a form for comparing without regard to case.
    fn casefold(text: &Str) -> Str { casefold(text) }

    /// Whether the text is all decimal digits, and not empty.
    #[intrinsic(TextTest)]
    fn isdecimal(text: &Str) -> bool { Ok(case::all(text, u8::is_ascii_digit, unicode::is_decimal)) }

    /// Whether the text is all numerals, fractions among them, and not empty.
    #[intrinsic(TextTest)]
    fn isnumeric(text: &Str) -> bool { Ok(case::all(text, u8::is_ascii_digit, unicode::is_numeric)) }

    /// Whether the text has the form of a name. Keywords have it too.
    #[intrinsic(TextTest)]
    fn isidentifier(text: &Str) -> bool { Ok(text.is_identifier()) }

    /// Whether `repr` would show every character as it is.
    #[intrinsic(TextTest)]
    fn isprintable(text: &Str) -> bool { Ok(text.codes().all(unicode::is_printable)) }

    /// The text with each character replaced by `table[ord(character)]`: a string, a code point, or `None` to drop it.
    fn translate(text: &Str, table: &Value, /) -> Str { translate(text, table) }

    /// A table for `translate`: from a dict, or from the characters to replace, their replacements, and those to drop.
    @staticmethod fn maketrans(x: &Value, y?: &Str, z?: &Str, /) -> Dict {
        y.map_or_else(|| table_from_dict(x), |replacements| table_from_strings(x, replacements, z))
    }

    /// The arguments that make a copy.
    fn __getnewargs__(text: &Str) -> Tuple { Ok(Tuple::from([text.part(text.as_bytes())?.into()])) }
}

fn decode(object: &Value, encoding: Option<&Str>, errors: Option<&Str>) -> PyResult<Str> {
    match try_bytes_like(object) {
        Some(bytes) => codec::decode(bytes, encoding, errors),
        None if is_bytes_like(object) => codec::decode(bytes_like(object)?, encoding, errors),
        None if Str::of(object).is_some() => raise!(TYPE_ERROR, "decoding str is not supported"),
        None => raise!(TYPE_ERROR, "decoding to str: need a bytes-like object, {} found", object.type_name()),
    }
}

fn casefold(text: &Str) -> PyResult<Str> {
    if text.is_ascii() {
        return case::lower(text);
    }
    let mut out = Builder::new();
    for code in text.codes() {
        match char::from_u32(code) {
            Some(c) => std::iter::once(c).default_case_fold().try_for_each(|c| out.push_code(c.into()))?,
            None => out.push_code(code)?,
        }
    }
    out.finish()
}

fn translate(text: &Str, table: &Value) -> PyResult<Str> {
    // A long text asks the table once for each ASCII character.
    let (mut out, mut for_ascii) = (Builder::new(), vec![None::<Str>; if text.len() > 32 { 128 } else { 0 }]);
    for code in text.codes() {
        match for_ascii.get_mut(code as usize) {
            Some(Some(known)) => out.push(known.as_bytes())?,
            Some(unknown) => out.push(unknown.insert(translation(code, table)?).as_bytes())?,
            None => out.push(translation(code, table)?.as_bytes())?,
        }
    }
    out.finish()
}

fn translation(code: u32, table: &Value) -> PyResult<Str> {
    let found = table.try_get_item(&code.into()).or_else(|error| error.unless(&exc::LOOKUP_ERROR).map(|()| None))?;
    match found.map(Value::downcast::<StrData>) {
        None => Ok(Str::from_code(code)),
        Some(Ok(text)) => Ok(text),
        Some(Err(other)) if other.is_none() => Ok(Str::empty()),
        Some(Err(other)) if Int::of(&other).is_some() => match other.to_isize_clamped()? {
            code @ 0..0x110000 => Ok(Str::from_code(code as u32)),
            _ => raise!(VALUE_ERROR, "character mapping must be in range(0x110000)"),
        },
        Some(Err(_)) => raise!(TYPE_ERROR, "character mapping must return integer, None or str"),
    }
}

fn table_from_dict(given: &Value) -> PyResult<Dict> {
    let Some(given) = given.exact::<DictData>() else {
        raise!(TYPE_ERROR, "if you give only one argument to maketrans it must be a dict")
    };
    let table = Dict::new();
    for (key, value) in given.iter() {
        let code = match Str::of(&key) {
            Some(text) if text.len() == 1 => text.codes().next().into(),
            Some(_) => raise!(VALUE_ERROR, "string keys in translate table must be of length 1"),
            None if Int::of(&key).is_some() => key,
            None => raise!(TYPE_ERROR, "keys in translate table must be strings or integers"),
        };
        table.insert(code, value)?;
    }
    Ok(table)
}

fn table_from_strings(originals: &Value, replacements: &Str, dropped: Option<&Str>) -> PyResult<Dict> {
    let Some(originals) = Str::of(originals) else {
        raise!(TYPE_ERROR, "first maketrans argument must be a string if there is a second argument")
    };
    if originals.len() != replacements.len() {
        raise!(VALUE_ERROR, "the first two maketrans arguments must have equal length");
    }
    let table = Dict::new();
    originals.codes().zip(replacements.codes()).try_for_each(|(old, new)| table.insert(old.into(), new.into()))?;
    dropped.into_iter().flat_map(Str::codes).try_for_each(|code| table.insert(code.into(), Value::NONE))?;
    Ok(table)
}

//! `unicodedata`: what Unicode says of each character.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::canonical_combining_class;

use crate::prelude::*;
use crate::types::module::NativeModule;
use crate::types::text::Builder;
use crate::types::unicode;

pub static MODULE: NativeModule = NativeModule {
    name: "unicodedata",
    doc: "The names, categories and normal forms of characters.",
    functions: &[FUNCTIONS],
    types: &[],
    attributes: Some(|module| module.define("unidata_version", "16.0.0")),
};

fn code(function: &str, text: &Str) -> PyResult<u32> {
    match text.len() {
        1 => Ok(text.codes().next().unwrap_or_default()),
        len => raise!(TYPE_ERROR, "{function}(): argument must be a unicode character, not a string of length {len}"),
    }
}

fn normalize(form: &Str, text: &Str) -> PyResult<Str> {
    let convert: fn(&str) -> String = match form.as_bytes() {
        b"NFC" => |run| run.nfc().collect(),
        b"NFD" => |run| run.nfd().collect(),
        b"NFKC" => |run| run.nfkc().collect(),
        b"NFKD" => |run| run.nfkd().collect(),
        _ => raise!(VALUE_ERROR, "invalid normalization form"),
    };
    let mut normal = Builder::new();
    // What is not UTF-8 is a lone surrogate, which stays as it is.
    for chunk in text.as_bytes().utf8_chunks() {
        normal.push(convert(chunk.valid()))?;
        normal.push(chunk.invalid())?;
    }
    normal.finish()
}

functions! { static FUNCTIONS;
    /// The text in the normal form "NFC", "NFD", "NFKC" or "NFKD".
    fn normalize(form: &Str, unistr: &Str, /) -> Str { normalize(form, unistr) }
    /// Whether the text is in a normal form already.
    fn is_normalized(form: &Str, unistr: &Str, /) -> bool { Ok(normalize(form, unistr)?.as_bytes() == unistr.as_bytes()) }
    /// The two letters of a character's general category.
    fn category(chr: &Str, /) -> &str { Ok(unicode::category(code("category", chr)?).abbreviation()) }
    /// A character's canonical combining class.
    fn combining(chr: &Str, /) -> u32 {
        Ok(char::from_u32(code("combining", chr)?).map_or(0, canonical_combining_class).into())
    }
    /// The value of a decimal digit.
    fn decimal(chr: &Str, default?: Value, /) -> Value {
        let value = unicode::decimal_value(code("decimal", chr)?).map(|digit| u32::from(digit).into());
        value.or(default).ok_or_else(|| error!(VALUE_ERROR, "not a decimal"))
    }
    /// A character's name.
    fn name(chr: &Str, default?: Value, /) -> Value {
        let name = char::from_u32(code("name", chr)?).and_then(unicode_names2::name);
        name.map(|name| Str::from(name.to_string()).into()).or(default).ok_or_else(|| error!(VALUE_ERROR, "no such name"))
    }
    /// The character with a name.
    fn lookup(name: &Str, /) -> Str {
        let found = unicode_names2::character(name.to_str()?).map(|found| Str::from_code(found.into()));
        found.ok_or_else(|| error!(KEY_ERROR, "undefined character name '{name}'"))
    }
}

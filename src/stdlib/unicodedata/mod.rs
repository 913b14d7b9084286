//! `unicodedata`: what Unicode says of each character.

mod numbers;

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
    attributes: Some(|module| {
        module.define("ucd_3_2_0", Ref::alloc(OldDatabase))?;
        module.define("unidata_version", "16.0.0")
    }),
};

struct OldDatabase;

payload!(OldDatabase, OLD_DATABASE);

py_type! {
    /// What `idna` needs of Unicode 3.2: today's facts about the characters that it had, and none about later ones.
    static OLD_DATABASE: OldDatabase = "unicodedata.UCD" {
        methods: [OLD_METHODS],
        attributes: |class| class.define("unidata_version", "3.2.0"),
    }
}

fn is_new(code: u32) -> bool {
    char::from_u32(code).is_some_and(stringprep::tables::unassigned_code_point)
}

fn direction(code: u32) -> String {
    match unicode::category(code).abbreviation() {
        "Cn" => String::new(),
        _ => format!("{:?}", char::from_u32(code).map_or(unicode_bidi::BidiClass::L, unicode_bidi::bidi_class)),
    }
}

fn code(function: &str, text: &Str) -> PyResult<u32> {
    match text.len() {
        1 => Ok(text.codes().next().unwrap_or_default()),
        len => raise!(TYPE_ERROR, "{function}(): argument must be a unicode character, not a string of length {len}"),
    }
}

/// The characters that it is to `skip` stay as they are.
fn normalize(form: &Str, text: &Str, skip: fn(char) -> bool) -> PyResult<Str> {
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
        for piece in chunk.valid().split_inclusive(skip) {
            let run = piece.strip_suffix(skip).unwrap_or(piece);
            normal.push(convert(run) + &piece[run.len()..])?;
        }
        normal.push(chunk.invalid())?;
    }
    normal.finish()
}

methods! { static OLD_METHODS;
    /// The text in a normal form.
    fn normalize(_this: &Value, form: &Str, unistr: &Str, /) -> Str { normalize(form, unistr, |letter| is_new(letter.into())) }
    /// The two letters of a character's general category.
    fn category(_this: &Value, chr: &Str, /) -> &str {
        code("category", chr).map(|code| if is_new(code) { "Cn" } else { unicode::category(code).abbreviation() })
    }
    /// The letters of a character's class for laying out text in both directions.
    fn bidirectional(_this: &Value, chr: &Str, /) -> String {
        code("bidirectional", chr).map(|code| if is_new(code) { String::new() } else { direction(code) })
    }
}

functions! { static FUNCTIONS;
    /// The text in the normal form "NFC", "NFD", "NFKC" or "NFKD".
    fn normalize(form: &Str, unistr: &Str, /) -> Str { normalize(form, unistr, |_| false) }
    /// Whether the text is in a normal form already.
    fn is_normalized(form: &Str, unistr: &Str, /) -> bool { Ok(normalize(form, unistr, |_| false)?.as_bytes() == unistr.as_bytes()) }
    /// The two letters of a character's general category.
    fn category(chr: &Str, /) -> &str { Ok(unicode::category(code("category", chr)?).abbreviation()) }
    /// The letters of a character's class for laying out text in both directions.
    fn bidirectional(chr: &Str, /) -> String { code("bidirectional", chr).map(direction) }
    /// The letters of a character's class for how wide it is in East Asian text.
    fn east_asian_width(chr: &Str, /) -> &str {
        Ok(match east_asian_width::try_east_asian_width_type(code("east_asian_width", chr)?) {
            Ok("ambiguous") => "A",
            Ok("fullwidth") => "F",
            Ok("halfwidth") => "H",
            Ok("narrow") => "Na",
            Ok("wide") => "W",
            _ => "N",
        })
    }
    /// A character's canonical combining class.
    fn combining(chr: &Str, /) -> u32 {
        Ok(char::from_u32(code("combining", chr)?).map_or(0, canonical_combining_class).into())
    }
    /// The value of a decimal digit.
    fn decimal(chr: &Str, default?: Value, /) -> Value {
        let value = unicode::decimal_value(code("decimal", chr)?).map(|digit| u32::from(digit).into());
        value.or(default).ok_or_else(|| error!(VALUE_ERROR, "not a decimal"))
    }
    /// The value of a digit, which may be one such as `²`.
    fn digit(chr: &Str, default?: Value, /) -> Value {
        let value = Some(code("digit", chr)?).filter(|&code| unicode::is_digit(code)).and_then(numbers::value);
        value.map(|digit| (digit as u32).into()).or(default).ok_or_else(|| error!(VALUE_ERROR, "not a digit"))
    }
    /// The number that a character such as `½` stands for.
    fn numeric(chr: &Str, default?: Value, /) -> Value {
        let value = numbers::value(code("numeric", chr)?).map(Value::from);
        value.or(default).ok_or_else(|| error!(VALUE_ERROR, "not a numeric character"))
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

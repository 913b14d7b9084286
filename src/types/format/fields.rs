//! `str.format`: the replacement fields in a template, and the arguments that they name.

use super::spec::{shown, take_number};
use crate::prelude::*;
use crate::types::text::{Builder, Codes};

/// `{name!conversion:spec}`.
pub struct ReplacementField<'a> {
    pub name: &'a [u8],
    pub conversion: Option<u32>,
    pub spec: &'a [u8],
}

/// What is left of a template.
pub struct Template<'a>(pub &'a [u8]);

impl<'a> Template<'a> {
    /// The next run of literal text, and the field after it if there is one.
    #[inline(always)]
    pub fn next_piece(&mut self) -> PyResult<Option<(&'a [u8], Option<ReplacementField<'a>>)>> {
        let text = self.0;
        let at = text.iter().position(|byte| b"{}".contains(byte)).unwrap_or(text.len());
        self.0 = text.get(at + 1..).unwrap_or_default();
        Ok(Some(match text[at..] {
            [] if at == 0 => return Ok(None),
            [] => (text, None),
            [brace, next, ..] if brace == next => {
                self.0 = &text[at + 2..];
                (&text[..=at], None)
            }
            [b'{', b'}', ..] => {
                self.0 = &text[at + 2..];
                (&text[..at], Some(ReplacementField { name: &[], conversion: None, spec: &[] }))
            }
            [b'{', _, ..] => (&text[..at], Some(self.field()?)),
            [brace, ..] => raise!(VALUE_ERROR, "Single '{}' encountered in format string", char::from(brace)),
        }))
    }

    /// Skip to just after the first byte that `ends` accepts, and give the text before it and that byte.
    fn until(&mut self, mut ends: impl FnMut(u8) -> bool) -> Option<(&'a [u8], u8)> {
        let (before, after) = self.0.split_at(self.0.iter().position(|&byte| ends(byte))?);
        self.0 = &after[1..];
        Some((before, after[0]))
    }

    fn field(&mut self) -> PyResult<ReplacementField<'a>> {
        let mut in_brackets = false;
        let name = self.until(|byte| {
            in_brackets = byte == b'[' || in_brackets && byte != b']';
            !in_brackets && b"{}:!".contains(&byte)
        });
        let (name, mut ender) = match name {
            None => raise!(VALUE_ERROR, "expected '}}' before end of string"),
            Some((_, b'{')) => raise!(VALUE_ERROR, "unexpected '{{' in field name"),
            Some(found) => found,
        };
        let mut field = ReplacementField { name, conversion: None, spec: &[] };
        if ender == b'!' {
            let mut codes = Codes::of_str(self.0);
            field.conversion = codes.next();
            (ender, self.0) = match codes.rest() {
                [] if field.conversion.is_none() => {
                    raise!(VALUE_ERROR, "end of string while looking for conversion specifier")
                }
                [] => (b':', &[][..]),
                [next @ (b':' | b'}'), rest @ ..] => (*next, rest),
                _ => raise!(VALUE_ERROR, "expected ':' after conversion specifier"),
            };
        }
        if ender == b':' {
            let mut depth = 1usize;
            let spec = self.until(|byte| {
                depth = depth + usize::from(byte == b'{') - usize::from(byte == b'}');
                depth == 0
            });
            field.spec = spec.ok_or_else(|| error!(VALUE_ERROR, "unmatched '{{' in format spec"))?.0;
        }
        Ok(field)
    }
}

/// A number if the text is all digits, and otherwise a string.
fn key_of(text: &[u8]) -> PyResult {
    let mut codes = Codes::of_str(text);
    Ok(match take_number(&mut codes)? {
        Some(number) if codes.rest().is_empty() => number.into(),
        _ => Str::from_encoded(text)?.into(),
    })
}

/// The `.attribute` and `[key]` parts that follow an argument's name.
pub struct Accessors<'a>(&'a [u8]);

fn split_at_accessor(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().position(|byte| b".[".contains(byte)).unwrap_or(text.len()))
}

/// The position or keyword that a field's name starts with, and what follows.
pub fn split_field_name(name: &[u8]) -> PyResult<(Value, Accessors<'_>)> {
    let (first, rest) = split_at_accessor(name);
    Ok((key_of(first)?, Accessors(rest)))
}

impl Accessors<'_> {
    /// Whether the next part is an attribute, and its name or key.
    pub fn next_part(&mut self) -> PyResult<Option<(bool, Value)>> {
        let (is_attribute, (name, rest)) = match self.0 {
            [] => return Ok(None),
            [b'.', rest @ ..] => (true, split_at_accessor(rest)),
            [b'[', rest @ ..] => match memchr::memchr(b']', rest) {
                Some(end) => (false, (&rest[..end], &rest[end + 1..])),
                None => raise!(VALUE_ERROR, "Missing ']' in format string"),
            },
            _ => raise!(VALUE_ERROR, "Only '.' or '[' may follow ']' in format field specifier"),
        };
        self.0 = rest;
        if name.is_empty() {
            raise!(VALUE_ERROR, "Empty attribute in format string");
        }
        Ok(Some((is_attribute, if is_attribute { Str::from_encoded(name)?.into() } else { key_of(name)? })))
    }
}

/// Where the fields get their values.
pub enum Source<'a> {
    Call(Args<'a>),
    Mapping(&'a Value),
}

struct Formatter<'a> {
    source: Source<'a>,
    automatic_fields: usize,
    is_numbered_by_hand: bool,
}

pub fn format(template: &Str, source: Source) -> PyResult<Str> {
    Formatter { source, automatic_fields: 0, is_numbered_by_hand: false }.expand(template.as_bytes(), 0)
}

impl Formatter<'_> {
    fn expand(&mut self, template: &[u8], depth: usize) -> PyResult<Str> {
        if depth == 2 {
            raise!(VALUE_ERROR, "Max string recursion exceeded");
        }
        let mut template = Template(template);
        let mut out = Builder::new();
        while let Some((literal, field)) = template.next_piece()? {
            out.push(literal)?;
            let Some(field) = field else { continue };
            let value = if field.name.is_empty() { self.positional(None)? } else { self.value_of(field.name)? };
            let value = match field.conversion.map(|code| (code, u8::try_from(code))) {
                None => value,
                Some((_, Ok(b's'))) => value.str()?.into(),
                Some((_, Ok(b'r'))) => value.repr()?.into(),
                Some((_, Ok(b'a'))) => crate::types::str::ascii(&value)?.into(),
                Some((code, _)) => raise!(VALUE_ERROR, "Unknown conversion specifier {}", shown(code)),
            };
            if field.spec.is_empty() {
                match (value.as_pooled(), value.exact::<crate::types::str::StrData>()) {
                    (Some(number), _) => out.push(itoa::Buffer::new().format(number))?,
                    (_, Some(text)) => out.push(text)?,
                    _ => out.push(value.format(name!(""))?)?,
                }
                continue;
            }
            let is_nested = field.spec.contains(&b'{');
            let spec = if is_nested { self.expand(field.spec, depth + 1)? } else { Str::from_encoded(field.spec)? };
            out.push(value.format(&spec)?.as_bytes())?;
        }
        out.finish()
    }

    fn value_of(&mut self, name: &[u8]) -> PyResult {
        let (key, mut accessors) = split_field_name(name)?;
        let mut value = match (key.cast::<crate::types::str::StrData>(), &self.source) {
            (None, _) => self.positional(Some(key.to_isize()? as usize))?,
            (Some(keyword), _) if keyword.is_empty() => self.positional(None)?,
            (Some(_), Source::Mapping(mapping)) => mapping.get_item(&key)?,
            (Some(keyword), Source::Call(args)) => {
                args.keywords().find(|(name, _)| *name == keyword).ok_or_else(|| Error::key(&key))?.1.clone()
            }
        };
        while let Some((is_attribute, key)) = accessors.next_part()? {
            value = if is_attribute { value.get_attr(&key.str()?)? } else { value.get_item(&key)? };
        }
        Ok(value)
    }

    #[inline]
    fn positional(&mut self, written: Option<usize>) -> PyResult {
        const AUTOMATIC: &str = "automatic field numbering";
        const BY_HAND: &str = "manual field specification";
        let index = written.unwrap_or(self.automatic_fields);
        match written {
            Some(_) if self.automatic_fields > 0 => raise!(VALUE_ERROR, "cannot switch from {AUTOMATIC} to {BY_HAND}"),
            None if self.is_numbered_by_hand => raise!(VALUE_ERROR, "cannot switch from {BY_HAND} to {AUTOMATIC}"),
            Some(_) => self.is_numbered_by_hand = true,
            None => self.automatic_fields += 1,
        }
        let Source::Call(args) = &self.source else { raise!(VALUE_ERROR, "Format string contains positional fields") };
        let found = args.positional().get(index).cloned();
        found.ok_or_else(|| error!(INDEX_ERROR, "Replacement index {index} out of range for positional args tuple"))
    }
}

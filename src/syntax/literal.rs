//! The text of string literals: decoding their escapes, and writing a value back as a literal.

use std::borrow::Cow;
use std::fmt::Write;

use super::source::line_break_len;

#[derive(Clone, Copy, PartialEq)]
pub enum TextKind {
    Str,
    Bytes,
    /// The text between the fields of an f-string, where braces are doubled.
    FString,
}

/// Decodes what stands between the quotes of one literal.
pub struct Decoder<'s> {
    text: &'s str,
    kind: TextKind,
    is_raw: bool,
    at: usize,
    decoded: Vec<u8>,
    /// The offset of the first questionable escape, and what to say about it.
    pub warning: Option<(usize, String)>,
}

impl<'s> Decoder<'s> {
    pub fn new(text: &'s str, kind: TextKind, is_raw: bool) -> Self {
        Decoder { text, kind, is_raw, at: 0, decoded: Vec::new(), warning: None }
    }

    pub fn decode(&mut self) -> Result<Cow<'s, [u8]>, String> {
        let bytes = self.text.as_bytes();
        while let Some(plain) = self.find_special(&bytes[self.at..]) {
            self.decoded.extend_from_slice(&bytes[self.at..][..plain]);
            self.at += plain;
            match bytes[self.at] {
                b'\\' => self.escape()?,
                b'\r' => self.put(b'\n', line_break_len(&bytes[self.at..])),
                doubled_brace => self.put(doubled_brace, 2),
            }
        }
        if self.at == 0 {
            return Ok(Cow::Borrowed(bytes));
        }
        self.decoded.extend_from_slice(&bytes[self.at..]);
        Ok(Cow::Owned(std::mem::take(&mut self.decoded)))
    }

    /// Finds the next byte that does not stand for itself.
    fn find_special(&self, rest: &[u8]) -> Option<usize> {
        let escape = if self.is_raw { b'\r' } else { b'\\' };
        match self.kind {
            TextKind::FString => rest.iter().position(|byte| [escape, b'\r', b'{', b'}'].contains(byte)),
            _ => memchr::memchr2(escape, b'\r', rest),
        }
    }

    fn put(&mut self, byte: u8, consumed: usize) {
        self.decoded.push(byte);
        self.at = self.text.len().min(self.at + consumed);
    }

    fn put_code(&mut self, code: u32, consumed: usize) {
        self.at += consumed;
        match char::from_u32(code) {
            _ if self.kind == TextKind::Bytes => self.decoded.push(code as u8),
            Some(c) => self.decoded.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes()),
            None => self.decoded.extend([0xed, 0x80 | (code >> 6 & 0x3f) as u8, 0x80 | (code & 0x3f) as u8]),
        }
    }

    fn escape(&mut self) -> Result<(), String> {
        let after = &self.text.as_bytes()[self.at + 1..];
        let is_text = self.kind != TextKind::Bytes;
        match after.first() {
            Some(b'\r' | b'\n') => self.at += 1 + line_break_len(after),
            Some(&same @ (b'\\' | b'\'' | b'"')) => self.put(same, 2),
            Some(b'a') => self.put(b'\x07', 2),
            Some(b'b') => self.put(b'\x08', 2),
            Some(b'f') => self.put(b'\x0c', 2),
            Some(b'n') => self.put(b'\n', 2),
            Some(b'r') => self.put(b'\r', 2),
            Some(b't') => self.put(b'\t', 2),
            Some(b'v') => self.put(b'\x0b', 2),
            Some(b'0'..=b'7') => {
                let (code, len) = self.digits(1, 3, 8);
                if code > 0xff {
                    self.warn("octal escape", &format!("{code:o}"));
                }
                self.put_code(code, 1 + len);
            }
            Some(b'x') => self.hex_escape(2, "\\xXX")?,
            Some(b'u') if is_text => self.hex_escape(4, "\\uXXXX")?,
            Some(b'U') if is_text => self.hex_escape(8, "\\UXXXXXXXX")?,
            Some(b'N') if is_text => self.named_escape()?,
            other => {
                if let Some(&letter) = other.filter(|letter| letter.is_ascii()) {
                    self.warn("escape", &char::from(letter).to_string());
                }
                self.put(b'\\', 1);
            }
        }
        Ok(())
    }

    /// The value and number of up to `most` digits that start `skip` bytes into the escape.
    fn digits(&self, skip: usize, most: usize, radix: u32) -> (u32, usize) {
        let digits = self.text[self.at + skip..].chars().take(most).map_while(|c| c.to_digit(radix));
        digits.fold((0, 0), |(value, len), digit| (value * radix + digit, len + 1))
    }

    fn hex_escape(&mut self, wanted: usize, form: &str) -> Result<(), String> {
        let (code, len) = self.digits(2, wanted, 16);
        if len < wanted && self.kind == TextKind::Bytes {
            return Err(format!("(value error) invalid \\x escape at position {}", self.at));
        } else if len < wanted {
            return Err(self.error(2 + len, &format!("truncated {form} escape")));
        } else if code > char::MAX.into() {
            return Err(self.error(2 + len, "illegal Unicode character"));
        }
        self.put_code(code, 2 + len);
        Ok(())
    }

    fn named_escape(&mut self) -> Result<(), String> {
        let malformed = |len| self.error(len, "malformed \\N character escape");
        let braced = self.text[self.at + 2..].strip_prefix('{').ok_or_else(|| malformed(2))?;
        let name = &braced[..braced.find('}').ok_or_else(|| malformed(3 + braced.len()))?];
        if name.is_empty() {
            return Err(malformed(3));
        }
        let len = name.len() + 4;
        let c = unicode_names2::character(name).ok_or_else(|| self.error(len, "unknown Unicode character name"))?;
        self.put_code(c.into(), len);
        Ok(())
    }

    fn error(&self, len: usize, reason: &str) -> String {
        let (first, last) = (self.at, self.at + len - 1);
        format!("(unicode error) 'unicodeescape' codec can't decode bytes in position {first}-{last}: {reason}")
    }

    fn warn(&mut self, kind: &str, escape: &str) {
        self.warning.get_or_insert_with(|| {
            let message = format!(
                "\"\\{escape}\" is an invalid {kind} sequence. Such sequences will not work in the future. \
                 Did you mean \"\\\\{escape}\"? A raw string is also an option."
            );
            (self.at, message)
        });
    }
}

pub fn is_printable(c: char) -> bool {
    // Rust escapes the characters that Python does, but for a combining mark at the very start of a string.
    match c {
        ' '..='~' => true,
        _ => format!(" {c}").escape_debug().count() == 2,
    }
}

/// The code points of generalised UTF-8.
fn code_points(text: &[u8]) -> impl Iterator<Item = u32> {
    text.chunk_by(|_, next| next & 0xc0 == 0x80).map(|unit| {
        let lead = unit[0] & (0x7f >> unit[0].leading_ones());
        unit[1..].iter().fold(u32::from(lead), |code, byte| code << 6 | u32::from(byte & 0x3f))
    })
}

/// The literal that `repr` gives for a string, or for bytes.
pub fn quote(text: &[u8], is_bytes: bool) -> String {
    let mark = if text.contains(&b'\'') && !text.contains(&b'"') { '"' } else { '\'' };
    let codes: Vec<u32> =
        if is_bytes { text.iter().map(|&byte| byte.into()).collect() } else { code_points(text).collect() };
    let mut out = format!("{}{mark}", if is_bytes { "b" } else { "" });
    for code in codes {
        // Writing to a `String` cannot fail.
        let _ = match char::from_u32(code) {
            Some(c) if c == mark || c == '\\' => write!(out, "\\{c}"),
            Some(c @ ('\n' | '\r' | '\t')) => write!(out, "{}", c.escape_default()),
            Some(c) if is_printable(c) && (c.is_ascii() || !is_bytes) => write!(out, "{c}"),
            _ if code <= 0xff => write!(out, "\\x{code:02x}"),
            _ if code <= 0xffff => write!(out, "\\u{code:04x}"),
            _ => write!(out, "\\U{code:08x}"),
        };
    }
    out.push(mark);
    out
}

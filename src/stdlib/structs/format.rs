//! A format string of `struct`, parsed into runs of fields.

use super::failure;
use crate::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Padding,
    Character,
    Signed,
    Unsigned,
    Boolean,
    Float,
    Complex,
    Text,
    CountedText,
}

/// `count` fields of one kind, side by side. A text is one field of its whole size.
#[derive(Clone, Copy)]
pub struct Run {
    pub code: char,
    pub kind: Kind,
    pub offset: usize,
    pub size: usize,
    pub count: usize,
}

pub struct Format {
    runs: Vec<Run>,
    pub is_little: bool,
    pub size: usize,
    pub field_count: usize,
}

fn kind_and_size(code: u8, is_native: bool) -> Option<(Kind, usize)> {
    let integer = if code.is_ascii_uppercase() { Kind::Unsigned } else { Kind::Signed };
    Some(match code {
        b'x' => (Kind::Padding, 1),
        b'c' => (Kind::Character, 1),
        b'?' => (Kind::Boolean, 1),
        b's' => (Kind::Text, 1),
        b'p' => (Kind::CountedText, 1),
        b'b' | b'B' => (integer, 1),
        b'h' | b'H' => (integer, 2),
        b'l' | b'L' | b'n' | b'N' | b'P' if is_native => (integer, size_of::<usize>()),
        b'i' | b'I' | b'l' | b'L' => (integer, 4),
        b'q' | b'Q' => (integer, 8),
        b'e' => (Kind::Float, 2),
        b'f' => (Kind::Float, 4),
        b'd' => (Kind::Float, 8),
        b'F' => (Kind::Complex, 8),
        b'D' => (Kind::Complex, 16),
        _ => return None,
    })
}

impl Format {
    pub fn parse(text: &[u8]) -> PyResult<Format> {
        if text.contains(&0) {
            return Err(failure("embedded null character"));
        }
        let (order, mut rest) = match text {
            [order @ (b'@' | b'=' | b'<' | b'>' | b'!'), rest @ ..] => (*order, rest),
            _ => (b'@', text),
        };
        let is_little = order == b'<' || (matches!(order, b'@' | b'=') && cfg!(target_endian = "little"));
        let mut format = Format { runs: Vec::new(), is_little, size: 0, field_count: 0 };
        let too_long = || failure("total struct size too long");
        while let trimmed @ [_, ..] = rest.trim_ascii_start() {
            let (digits, [code, after @ ..]) =
                trimmed.split_at(trimmed.iter().take_while(|it| it.is_ascii_digit()).count())
            else {
                return Err(failure("repeat count given without format specifier"));
            };
            rest = after;
            let count: usize =
                if digits.is_empty() { 1 } else { String::from_utf8_lossy(digits).parse().map_err(|_| too_long())? };
            let (kind, size) =
                kind_and_size(*code, order == b'@').ok_or_else(|| failure("bad char in struct format"))?;
            let alignment = if kind == Kind::Complex { size / 2 } else { size };
            let offset = if order == b'@' { format.size.next_multiple_of(alignment) } else { format.size };
            let end = count.checked_mul(size).and_then(|bytes| bytes.checked_add(offset));
            format.size = end.filter(|&end| isize::try_from(end).is_ok()).ok_or_else(too_long)?;
            let (size, count) = match kind {
                Kind::Padding => continue,
                Kind::Text | Kind::CountedText => (count, 1),
                _ => (size, count),
            };
            format.field_count += count;
            format.runs.push(Run { code: char::from(*code), kind, offset, size, count });
        }
        Ok(format)
    }

    /// Each field, as a run of one.
    pub fn fields(&self) -> impl Iterator<Item = Run> {
        let split = |&run: &Run| {
            (0..run.count).map(move |index| Run { offset: run.offset + index * run.size, count: 1, ..run })
        };
        self.runs.iter().flat_map(split)
    }
}

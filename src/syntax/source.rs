//! Places in source text: byte spans, and the lines and columns that people count in.

/// A range of bytes in the source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    /// The offset of the first byte.
    pub start: u32,
    /// The offset after the last byte.
    pub end: u32,
}

impl Span {
    /// The bytes from `start` up to `end`.
    pub const fn new(start: u32, end: u32) -> Span {
        Span { start, end }
    }

    /// The span of a range of offsets. They fit, because longer sources are refused.
    pub(super) const fn between(start: usize, end: usize) -> Span {
        Span::new(start as u32, end as u32)
    }

    /// From the start of this span to the end of `last`.
    pub const fn to(self, last: Span) -> Span {
        Span::new(self.start, last.end)
    }

    /// The span as a range to index with.
    pub const fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The text under the span, in the source that it came from.
    pub fn text(self, source: &str) -> &str {
        &source[self.range()]
    }
}

/// A line, counted from 1, and the number of characters before a place on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// Where each line starts. A line ends with LF, CRLF or a lone CR.
pub struct Lines<'s> {
    source: &'s str,
    starts: Vec<u32>,
}

impl<'s> Lines<'s> {
    pub fn new(source: &'s str) -> Self {
        let bytes = source.as_bytes();
        let breaks = memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| line_break_len(&bytes[at..]) == 1);
        let starts = std::iter::once(bom_len(source)).chain(breaks.map(|at| at + 1));
        Lines { source, starts: starts.map(|start| start as u32).collect() }
    }

    /// The number of the line that holds the byte at `offset`.
    pub fn line(&self, offset: u32) -> u32 {
        self.starts.partition_point(|&start| start <= offset).max(1) as u32
    }

    /// The offsets that lie on a line that exists, its line break included.
    pub fn offsets(&self, line: u32) -> std::ops::Range<u32> {
        self.starts[line as usize - 1]..self.starts.get(line as usize).copied().unwrap_or(u32::MAX)
    }

    /// The line of an offset, and the number of bytes before it there.
    pub fn line_and_byte(&self, offset: u32) -> [u32; 2] {
        let line = self.line(offset);
        [line, offset.saturating_sub(self.offsets(line).start)]
    }

    /// The offset of such a place, if there is that line.
    pub fn offset_of(&self, [line, byte]: [u32; 2]) -> Option<u32> {
        Some(self.starts.get(line.checked_sub(1)? as usize)? + byte)
    }

    pub fn position(&self, offset: u32) -> Position {
        let line = self.line(offset);
        let before = self.source.get(self.offsets(line).start as usize..offset as usize).unwrap_or("");
        Position { line, column: before.chars().count() as u32 }
    }

    /// The text of a line that exists, without its line break.
    pub fn text(&self, line: u32) -> &'s str {
        let rest = &self.source[self.offsets(line).start as usize..];
        &rest[..line_len(rest.as_bytes())]
    }
}

/// The length of the line break that `bytes` starts with, or 0.
pub(super) fn line_break_len(bytes: &[u8]) -> usize {
    match bytes {
        [b'\r', b'\n', ..] => 2,
        [b'\r' | b'\n', ..] => 1,
        _ => 0,
    }
}

/// The number of bytes before the first line break.
pub(super) fn line_len(bytes: &[u8]) -> usize {
    memchr::memchr2(b'\n', b'\r', bytes).unwrap_or(bytes.len())
}

pub(super) fn bom_len(source: &str) -> usize {
    source.len() - source.strip_prefix('\u{feff}').unwrap_or(source).len()
}

//! Reads characters from bytes: one a byte, or from UTF-8 in which a lone surrogate is its own three bytes.

#[derive(Clone)]
pub struct Codes<'a> {
    rest: &'a [u8],
    is_utf8: bool,
}

#[inline(always)]
fn starts_character(byte: u8) -> bool {
    byte & 0xC0 != 0x80
}

/// The code point of one whole character of two bytes or more.
#[inline]
fn decode(character: &[u8]) -> u32 {
    let lead = u32::from(character[0]) & (0x7F >> character.len());
    character[1..].iter().fold(lead, |code, &byte| code << 6 | u32::from(byte & 0x3F))
}

impl<'a> Codes<'a> {
    #[inline(always)]
    pub fn new(bytes: &'a [u8], is_utf8: bool) -> Codes<'a> {
        Codes { rest: bytes, is_utf8 }
    }

    #[inline(always)]
    pub fn of_str(bytes: &'a [u8]) -> Codes<'a> {
        Codes::new(bytes, true)
    }

    /// The bytes that have not been read.
    #[inline(always)]
    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    /// Skip the characters at the front that pass `test`, and give their bytes.
    #[inline(always)]
    pub fn skip_front(&mut self, test: impl Fn(u32) -> bool) -> &'a [u8] {
        let start = self.rest;
        let mut ahead = self.clone();
        while ahead.next().is_some_and(&test) {
            self.rest = ahead.rest;
        }
        &start[..start.len() - self.rest.len()]
    }

    #[inline(always)]
    pub fn skip_back(&mut self, test: impl Fn(u32) -> bool) -> &'a [u8] {
        let start = self.rest;
        let mut ahead = self.clone();
        while ahead.next_back().is_some_and(&test) {
            self.rest = ahead.rest;
        }
        &start[self.rest.len()..]
    }
}

impl Iterator for Codes<'_> {
    type Item = u32;

    #[inline(always)]
    fn next(&mut self) -> Option<u32> {
        let (&first, rest) = self.rest.split_first()?;
        if first < 0x80 || !self.is_utf8 {
            self.rest = rest;
            return Some(first.into());
        }
        if let (..0xE0, [tail, rest @ ..]) = (first, rest) {
            self.rest = rest;
            return Some(u32::from(first & 0x1F) << 6 | u32::from(tail & 0x3F));
        }
        self.rest.split_off(..first.leading_ones() as usize).map(decode)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.rest.len().div_ceil(4), Some(self.rest.len()))
    }

    #[inline]
    fn count(self) -> usize {
        if !self.is_utf8 || self.rest.is_ascii() {
            return self.rest.len();
        }
        self.rest.iter().filter(|&&byte| starts_character(byte)).count()
    }
}

impl DoubleEndedIterator for Codes<'_> {
    #[inline(always)]
    fn next_back(&mut self) -> Option<u32> {
        let (&last, rest) = self.rest.split_last()?;
        if last < 0x80 || !self.is_utf8 {
            self.rest = rest;
            return Some(last.into());
        }
        self.rest.split_off(rest.iter().rposition(|&byte| starts_character(byte))?..).map(decode)
    }
}

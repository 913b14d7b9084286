//! Reads the characters of a pattern or a replacement, with the escapes and names that both share.

use crate::types::unicode;

/// The largest number that is taken to mean a group.
const MAX_GROUP: usize = (1 << 30) - 1;

#[derive(Debug)]
pub enum Fault {
    /// A `PatternError`, with the index of the character that it blames.
    Syntax(String, Option<usize>),
    Value(&'static str),
    Index(String),
    Overflow,
    TooDeep,
}

pub type Parsed<T> = Result<T, Fault>;

pub fn fault_at<T>(position: usize, message: impl Into<String>) -> Parsed<T> {
    Err(Fault::Syntax(message.into(), Some(position)))
}

/// How a pattern or a replacement refers to a group.
pub enum GroupKey {
    Number(usize),
    Name(String),
}

pub struct Cursor<'a> {
    codes: &'a [u32],
    pub at: usize,
    pub is_bytes: bool,
}

impl<'a> Cursor<'a> {
    pub fn new(codes: &'a [u32], is_bytes: bool) -> Self {
        Self { codes, at: 0, is_bytes }
    }

    /// The next character. A lone surrogate, which is never syntax, reads as U+FFFD: `last_code` has its value.
    pub fn peek(&self) -> Option<char> {
        self.codes.get(self.at).map(|&code| char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    pub fn take(&mut self) -> Option<char> {
        self.take_if(|_| true)
    }

    pub fn take_if(&mut self, wanted: impl Fn(char) -> bool) -> Option<char> {
        self.peek().filter(|&next| wanted(next)).inspect(|_| self.at += 1)
    }

    pub fn eat(&mut self, wanted: char) -> bool {
        self.take_if(|next| next == wanted).is_some()
    }

    pub fn take_or(&mut self, complaint: &str) -> Parsed<char> {
        self.take().map_or_else(|| fault_at(self.at, complaint), Ok)
    }

    pub fn last_code(&self) -> u32 {
        self.codes[self.at - 1]
    }

    /// The character at `at`, if the next is the same.
    pub fn doubled_at(&self, at: usize) -> Option<char> {
        self.codes.get(at..at + 2).filter(|pair| pair[0] == pair[1]).and_then(|pair| char::from_u32(pair[0]))
    }

    /// The text from `start` up to here.
    pub fn since(&self, start: usize) -> String {
        self.codes[start..self.at].iter().filter_map(|&code| char::from_u32(code)).collect()
    }

    pub fn digits(&mut self, radix: u32, most: usize) -> String {
        std::iter::from_fn(|| self.take_if(|next| next.is_digit(radix))).take(most).collect()
    }

    /// The character after a backslash that has just been read.
    pub fn escaped(&mut self) -> Parsed<char> {
        self.take().map_or_else(|| fault_at(self.at - 1, "bad escape (end of pattern)"), Ok)
    }

    /// Finishes an octal escape whose first digit has just been read.
    pub fn octal(&mut self) -> Parsed<u32> {
        let start = self.at - 2;
        self.at -= 1;
        match u32::from_str_radix(&self.digits(8, 3), 8) {
            Ok(code @ ..=0o377) => Ok(code),
            _ => fault_at(start, format!("octal escape value {} outside of range 0-0o377", self.since(start))),
        }
    }

    /// After a backslash and a digit: whether that starts an octal escape, and not the number of a group.
    pub fn at_octal(&self) -> bool {
        let is_octal = |code: &u32| (0x30..0x38).contains(code);
        self.last_code() == 0x30 || self.codes.get(self.at - 1..self.at + 2).is_some_and(|run| run.iter().all(is_octal))
    }

    /// Finishes the one or two digits of `\1` to `\99`, whose first has just been read.
    pub fn short_group_number(&mut self) -> usize {
        self.at -= 1;
        self.digits(10, 2).parse().unwrap_or_default()
    }

    /// The text before the next `closer`, which is skipped.
    pub fn until(&mut self, closer: char, what: &str) -> Parsed<String> {
        let start = self.at;
        while self.take_if(|next| next != closer).is_some() {}
        if self.at == start {
            return fault_at(start, format!("missing {what}"));
        }
        let text = self.since(start);
        if self.eat(closer) { Ok(text) } else { fault_at(start, format!("missing {closer}, unterminated name")) }
    }

    pub fn group_name(&mut self, closer: char) -> Parsed<String> {
        let start = self.at;
        let name = self.until(closer, "group name")?;
        if unicode::is_identifier(name.chars().map(u32::from)) && (name.is_ascii() || !self.is_bytes) {
            return Ok(name);
        }
        let shown =
            if self.is_bytes { name.chars().map(|c| [c as u8].escape_ascii().to_string()).collect() } else { name };
        fault_at(start, format!("bad character in group name '{shown}'"))
    }

    pub fn group_key(&mut self, closer: char) -> Parsed<GroupKey> {
        let start = self.at;
        let digits = self.digits(10, usize::MAX);
        if digits.is_empty() || !self.eat(closer) {
            self.at = start;
            return self.group_name(closer).map(GroupKey::Name);
        }
        match digits.parse() {
            Ok(number @ ..MAX_GROUP) => Ok(GroupKey::Number(number)),
            _ => fault_at(start, format!("invalid group reference {digits}")),
        }
    }
}

/// The character that `\n` and its kin stand for.
pub fn control_escape(letter: char) -> Option<u32> {
    "abtnvfr".find(letter).map(|index| 7 + index as u32)
}

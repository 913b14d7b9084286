//! The parts of a pattern that match one character: literals, escapes and square brackets.

use super::Parser;
use super::cursor::{Cursor, Parsed, control_escape, fault_at};
use super::tree::{Folding, Node, Set};

/// What may stand between square brackets.
pub enum Member {
    Code(u32),
    Range(u32, u32),
    Category(char),
}

impl Parser<'_> {
    pub(super) fn set_of(&self, members: impl IntoIterator<Item = Member>, negated: bool) -> Set {
        let (unicode, folding) = (self.is_unicode(), self.folding());
        let mut set = Set { ranges: Vec::new(), categories: Vec::new(), negated, unicode, folding };
        for member in members {
            match member {
                Member::Code(code) => set.ranges.push(code..=code),
                Member::Range(low, high) => set.ranges.push(low..=high),
                Member::Category(letter) => set.categories.push(letter),
            }
        }
        set
    }

    pub(super) fn one(&self, member: Member) -> Node {
        let is_caseless = |code| u8::try_from(code).is_ok_and(|byte| byte.is_ascii() && !byte.is_ascii_alphabetic());
        match member {
            Member::Code(code) if self.folding() == Folding::None || is_caseless(code) => Node::Literal(code),
            member => Node::Set(self.set_of([member], false)),
        }
    }

    /// Finishes an escape that means the same inside and outside of square brackets.
    pub(super) fn escaped_member(&mut self, letter: char) -> Parsed<Member> {
        let start = self.text.at - 2;
        let is_str = !self.text.is_bytes;
        let bad = |text: &Cursor| fault_at(start, format!("bad escape {}", text.since(start)));
        let hex_digits = match letter {
            'd' | 'D' | 's' | 'S' | 'w' | 'W' => return Ok(Member::Category(letter)),
            '0'..='7' => return self.text.octal().map(Member::Code),
            'N' if is_str => return self.named_character(start).map(Member::Code),
            'x' => 2,
            'u' if is_str => 4,
            'U' if is_str => 8,
            _ if letter.is_ascii_alphanumeric() => {
                return control_escape(letter).map_or_else(|| bad(&self.text), |code| Ok(Member::Code(code)));
            }
            _ => return Ok(Member::Code(self.text.last_code())),
        };
        let digits = self.text.digits(16, hex_digits);
        if digits.len() < hex_digits {
            return fault_at(start, format!("incomplete escape {}", self.text.since(start)));
        }
        match u32::from_str_radix(&digits, 16) {
            Ok(code @ ..=0x10FFFF) => Ok(Member::Code(code)),
            _ => bad(&self.text),
        }
    }

    fn named_character(&mut self, start: usize) -> Parsed<u32> {
        if !self.text.eat('{') {
            return fault_at(self.text.at, "missing {");
        }
        let name = self.text.until('}', "character name")?;
        let found = unicode_names2::character(&name).map(u32::from);
        found.map_or_else(|| fault_at(start, format!("undefined character name '{name}'")), Ok)
    }

    pub(super) fn brackets(&mut self) -> Parsed<Set> {
        let open = self.text.at - 1;
        if self.text.peek() == Some('[') {
            self.warnings.push(format!("Possible nested set at position {}", self.text.at));
        }
        let negated = self.text.eat('^');
        let mut members = Vec::new();
        let first = self.text.at;
        while self.text.at == first || !self.text.eat(']') {
            let start = self.text.at;
            if start != first {
                self.warn_of_operator(start);
            }
            let low = self.member(open)?;
            if !self.text.eat('-') {
                members.push(low);
            } else if self.text.peek() == Some(']') {
                members.extend([low, Member::Code(b'-'.into())]);
            } else {
                self.warn_of_operator(self.text.at - 1);
                match (low, self.member(open)?) {
                    (Member::Code(low), Member::Code(high)) if low <= high => members.push(Member::Range(low, high)),
                    _ => return fault_at(start, format!("bad character range {}", self.text.since(start))),
                }
            }
        }
        Ok(self.set_of(members, negated))
    }

    fn member(&mut self, open: usize) -> Parsed<Member> {
        match self.text.take() {
            None => fault_at(open, "unterminated character set"),
            Some('\\') => {
                let letter = self.text.escaped()?;
                self.escaped_member(letter)
            }
            Some(_) => Ok(Member::Code(self.text.last_code())),
        }
    }

    /// Warns of two signs in a row that Python keeps for operations on sets.
    fn warn_of_operator(&mut self, at: usize) {
        let operation = match self.text.doubled_at(at) {
            Some('-') => "difference",
            Some('&') => "intersection",
            Some('~') => "symmetric difference",
            Some('|') => "union",
            _ => return,
        };
        self.warnings.push(format!("Possible set {operation} at position {at}"));
    }
}

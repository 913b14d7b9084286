//! All that a pattern writes in parentheses, and its references to groups.

use super::cursor::{Fault, GroupKey, Parsed, fault_at};
use super::tree::flags::{ALPHABET, ASCII, DOTALL, IGNORECASE, LOCALE, MULTILINE, UNICODE, VERBOSE};
use super::tree::{Node, Width};
use super::{MAX_DEPTH, Parser};

fn flag_named(letter: char) -> Option<u32> {
    "iLmsuxa".find(letter).map(|index| [IGNORECASE, LOCALE, MULTILINE, DOTALL, UNICODE, VERBOSE, ASCII][index])
}

impl Parser<'_> {
    pub(super) fn parenthesis(&mut self, opens_pattern: bool) -> Parsed<Option<Node>> {
        let open = self.text.at - 1;
        if !self.text.eat('?') {
            return self.group(open).map(Some);
        }
        let mut next = || self.text.take_or("unexpected end of pattern");
        let kind = next()?;
        let detail = if "P<".contains(kind) { next()? } else { kind };
        let start = self.text.at;
        Ok(Some(match (kind, detail) {
            (':', _) => self.enclosed(open, Self::choice)?,
            ('>', _) => Node::Atomic(Box::new(self.enclosed(open, Self::choice)?)),
            ('=' | '!' | '<', '=' | '!') => self.look(open, kind == '<', detail == '!')?,
            ('(', _) => self.enclosed(open, Self::conditional)?,
            ('P', '<') => {
                let (name, group) = (self.text.group_name('>')?, self.widths.len() + 1);
                if let Ok(earlier) = self.number_of(&name, start) {
                    let message = format!("redefinition of group name '{name}' as group {group}; was group {earlier}");
                    return fault_at(start, message);
                }
                self.names.push((name, group));
                self.group(open)?
            }
            ('P', '=') => {
                let name = self.text.group_name(')')?;
                self.backreference(self.number_of(&name, start)?, start)?
            }
            ('#', _) => {
                while let Some(skipped) = self.text.take_if(|next| next != ')') {
                    self.text.take_if(|_| skipped == '\\');
                }
                return if self.text.eat(')') { Ok(None) } else { fault_at(open, "missing ), unterminated comment") };
            }
            _ if kind == '-' || flag_named(kind).is_some() => return self.inline_flags(open, opens_pattern),
            _ => return fault_at(open + 1, format!("unknown extension {}", self.text.since(open + 1))),
        }))
    }

    /// Reads the inside of a parenthesis with `read`, and its end.
    fn enclosed(&mut self, open: usize, read: fn(&mut Self) -> Parsed<Node>) -> Parsed<Node> {
        if self.depth == MAX_DEPTH {
            return Err(Fault::TooDeep);
        }
        self.depth += 1;
        let inside = read(self)?;
        self.depth -= 1;
        if self.text.eat(')') { Ok(inside) } else { fault_at(open, "missing ), unterminated subpattern") }
    }

    fn group(&mut self, open: usize) -> Parsed<Node> {
        self.widths.push(None);
        let number = self.widths.len();
        let body = self.enclosed(open, Self::choice)?;
        self.widths[number - 1] = Some(body.width());
        Ok(Node::Group { number, body: Box::new(body) })
    }

    fn look(&mut self, open: usize, behind: bool, negated: bool) -> Parsed<Node> {
        let outer = self.groups_before_lookbehind;
        self.groups_before_lookbehind = outer.or(behind.then_some(self.widths.len()));
        let body = Box::new(self.enclosed(open, Self::choice)?);
        self.groups_before_lookbehind = outer;
        let Width { min, max } = body.width();
        let complaint = match behind {
            true if min > u32::MAX.into() => "looks too much behind",
            true if min != max => "look-behind requires fixed-width pattern",
            _ => return Ok(Node::Look { body, behind, negated }),
        };
        Err(Fault::Syntax(complaint.into(), None))
    }

    fn number_of(&self, name: &str, position: usize) -> Parsed<usize> {
        let found = self.names.iter().find(|(known, _)| known == name);
        found.map_or_else(|| fault_at(position, format!("unknown group name '{name}'")), |(_, group)| Ok(*group))
    }

    /// The width of a group that is referred to at `position`, which must be complete by now.
    fn closed_width(&self, group: usize, position: usize) -> Parsed<Width> {
        let Some(Some(width)) = self.widths.get(group - 1) else {
            return fault_at(position, "cannot refer to an open group");
        };
        if self.groups_before_lookbehind.is_some_and(|before| group > before) {
            return fault_at(self.text.at, "cannot refer to group defined in the same lookbehind subpattern");
        }
        Ok(*width)
    }

    pub(super) fn backreference(&mut self, group: usize, position: usize) -> Parsed<Node> {
        self.has_references = true;
        Ok(Node::Backreference { group, folding: self.folding(), width: self.closed_width(group, position)? })
    }

    fn conditional(&mut self) -> Parsed<Node> {
        let start = self.text.at;
        let group = match self.text.group_key(')')? {
            GroupKey::Number(0) => return fault_at(start, "bad group number"),
            GroupKey::Number(number) => number,
            GroupKey::Name(name) => self.number_of(&name, start)?,
        };
        self.conditions.push((group, start));
        self.has_references = true;
        if self.groups_before_lookbehind.is_some() {
            self.closed_width(group, self.text.at)?;
        }
        let yes = self.sequence(false)?;
        let no = if self.text.eat('|') { self.sequence(false)? } else { Node::Sequence(Vec::new()) };
        if self.text.peek() == Some('|') {
            return fault_at(self.text.at, "conditional backref with more than two branches");
        }
        Ok(Node::Conditional { group, yes: Box::new(yes), no: Box::new(no) })
    }

    /// Reads `(?flags)` or `(?on-off:...)`, whose first letter has been read.
    fn inline_flags(&mut self, open: usize, opens_pattern: bool) -> Parsed<Option<Node>> {
        self.text.at -= 1;
        let on = self.flag_letters(")-:", "missing -, : or )")?;
        if self.text.eat(')') {
            self.flags |= on;
            return if opens_pattern {
                Ok(None)
            } else {
                fault_at(open, "global flags not at the start of the expression")
            };
        }
        let mut off = 0;
        if self.text.eat('-') {
            if !self.text.peek().is_some_and(char::is_alphabetic) {
                return fault_at(self.text.at, "missing flag");
            }
            off = self.flag_letters(":", "missing :")?;
        }
        if off & ALPHABET != 0 {
            return fault_at(self.text.at, "bad inline flags: cannot turn off flags 'a', 'u' and 'L'");
        }
        if on & off != 0 {
            return fault_at(self.text.at, "bad inline flags: flag turned on and off");
        }
        self.text.take();
        let outer = self.flags;
        self.flags = (if on & ALPHABET == 0 { outer } else { outer & !ALPHABET } | on) & !off;
        let inside = self.enclosed(open, Self::choice)?;
        self.flags = outer;
        Ok(Some(inside))
    }

    /// Reads flags up to one of `enders`, which it leaves.
    fn flag_letters(&mut self, enders: &str, complaint: &str) -> Parsed<u32> {
        let mut flags = 0;
        while !self.text.peek().is_some_and(|next| enders.contains(next)) {
            let letter = self.text.take_or(complaint)?;
            let Some(flag) = flag_named(letter) else {
                return fault_at(self.text.at - 1, if letter.is_alphabetic() { "unknown flag" } else { complaint });
            };
            flags |= flag;
            let conflict = match flag {
                _ if enders == ":" => continue,
                LOCALE if !self.text.is_bytes => "cannot use 'L' flag with a str pattern",
                UNICODE if self.text.is_bytes => "cannot use 'u' flag with a bytes pattern",
                _ if (flags & ALPHABET).count_ones() > 1 => "flags 'a', 'u' and 'L' are incompatible",
                _ => continue,
            };
            return fault_at(self.text.at, format!("bad inline flags: {conflict}"));
        }
        Ok(flags)
    }
}

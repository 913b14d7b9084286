//! Parses Python's syntax for regular expressions, with CPython's messages and positions for what is wrong.

use super::cursor::{Cursor, Fault, GroupKey, Parsed, control_escape, fault_at};
use super::tree::flags::{ALPHABET, ASCII, DOTALL, IGNORECASE, LOCALE, MULTILINE, UNICODE, VERBOSE};
use super::tree::{Anchor, Folding, Node, Set, Tree, Width};

/// How deeply groups may nest. The engines have limits of their own, and each of our groups costs them up to two.
pub const MAX_DEPTH: usize = 100;
/// How many characters a look-behind may span. The engine steps back over them at every place that it tries.
const MAX_BEHIND: u64 = 65_535;

pub fn parse(pattern: &[u32], is_bytes: bool, flags: u32) -> Parsed<Tree> {
    let mut parser = Parser {
        text: Cursor::new(pattern, is_bytes),
        flags,
        depth: 0,
        names: Vec::new(),
        widths: Vec::new(),
        closing_order: Vec::new(),
        groups_before_lookbehind: None,
        conditions: Vec::new(),
    };
    let root = parser.choice()?;
    let flags = settle_alphabet(parser.flags, is_bytes)?;
    if parser.text.peek().is_some() {
        return fault_at(parser.text.at, "unbalanced parenthesis");
    }
    if let Some((group, position)) = parser.conditions.iter().find(|(group, _)| *group > parser.widths.len()) {
        return fault_at(*position, format!("invalid group reference {group}"));
    }
    Ok(Tree { root, flags, names: parser.names, closing_order: parser.closing_order })
}

fn settle_alphabet(flags: u32, is_bytes: bool) -> Parsed<u32> {
    let has = |flag| flags & flag != 0;
    Err(Fault::Value(match is_bytes {
        true if has(UNICODE) => "cannot use UNICODE flag with a bytes pattern",
        true if has(LOCALE) && has(ASCII) => "ASCII and LOCALE flags are incompatible",
        false if has(LOCALE) => "cannot use LOCALE flag with a str pattern",
        false if has(ASCII) && has(UNICODE) => "ASCII and UNICODE flags are incompatible",
        false if !has(ASCII) => return Ok(flags | UNICODE),
        _ => return Ok(flags),
    }))
}

fn flag_named(letter: char) -> Option<u32> {
    "iLmsuxa".find(letter).map(|index| [IGNORECASE, LOCALE, MULTILINE, DOTALL, UNICODE, VERBOSE, ASCII][index])
}

/// What may stand between square brackets.
enum Member {
    Code(u32),
    Category(char),
}

struct Parser<'a> {
    text: Cursor<'a>,
    flags: u32,
    depth: usize,
    names: Vec<(String, usize)>,
    /// The width of each group so far, or `None` while it is open.
    widths: Vec<Option<Width>>,
    closing_order: Vec<usize>,
    groups_before_lookbehind: Option<usize>,
    /// The groups that conditionals test, and where. They may come later in the pattern.
    conditions: Vec<(usize, usize)>,
}

impl Parser<'_> {
    fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    fn is_unicode(&self) -> bool {
        !self.text.is_bytes && !self.has(ASCII)
    }

    fn folding(&self) -> Folding {
        match (self.has(IGNORECASE), self.is_unicode()) {
            (false, _) => Folding::None,
            (true, false) => Folding::Ascii,
            (true, true) => Folding::Unicode,
        }
    }

    fn set_of(&self, members: impl IntoIterator<Item = Member>, negated: bool) -> Set {
        let (unicode, folding) = (self.is_unicode(), self.folding());
        let mut set = Set { ranges: Vec::new(), categories: Vec::new(), negated, unicode, folding };
        for member in members {
            match member {
                Member::Code(code) => set.ranges.push(code..=code),
                Member::Category(letter) => set.categories.push(letter),
            }
        }
        set
    }

    fn choice(&mut self) -> Parsed<Node> {
        let mut options = vec![self.sequence(self.depth == 0)?];
        while self.text.eat('|') {
            options.push(self.sequence(false)?);
        }
        Ok(if options.len() == 1 { options.remove(0) } else { Node::Choice(options) })
    }

    fn sequence(&mut self, opens_pattern: bool) -> Parsed<Node> {
        let mut parts = Vec::new();
        let mut just_repeated = false;
        while let Some(next) = self.text.take_if(|next| !"|)".contains(next)) {
            let start = self.text.at - 1;
            if self.has(VERBOSE) && " \t\n\r\x0b\x0c#".contains(next) {
                while next == '#' && self.text.take().is_some_and(|skipped| skipped != '\n') {}
            } else if let Some((min, max)) = self.bounds(next)? {
                let body = match parts.pop() {
                    None | Some(Node::Anchor(_)) => return fault_at(start, "nothing to repeat"),
                    Some(_) if just_repeated => return fault_at(start, "multiple repeat"),
                    Some(body) => Box::new(body),
                };
                let lazy = self.text.eat('?');
                let repeat = Node::Repeat { body, min, max, lazy };
                parts.push(if !lazy && self.text.eat('+') { Node::Atomic(Box::new(repeat)) } else { repeat });
                just_repeated = true;
            } else if let Some(atom) = self.atom(next, opens_pattern && parts.is_empty())? {
                parts.push(atom);
                just_repeated = false;
            }
        }
        Ok(Node::Sequence(parts))
    }

    /// Reads the quantifier that starts with `first`, if that starts one.
    fn bounds(&mut self, first: char) -> Parsed<Option<(u32, Option<u32>)>> {
        match first {
            '?' => return Ok(Some((0, Some(1)))),
            '*' => return Ok(Some((0, None))),
            '+' => return Ok(Some((1, None))),
            '{' if self.text.peek() != Some('}') => {}
            _ => return Ok(None),
        }
        let start = self.text.at;
        let low = self.text.digits(10, usize::MAX);
        let high = if self.text.eat(',') { self.text.digits(10, usize::MAX) } else { low.clone() };
        if !self.text.eat('}') {
            self.text.at = start;
            return Ok(None);
        }
        let count = |digits: &str| match digits.parse() {
            _ if digits.is_empty() => Ok(None),
            Ok(count) if count < u32::MAX => Ok(Some(count)),
            _ => Err(Fault::Overflow),
        };
        let (min, max) = (count(&low)?.unwrap_or(0), count(&high)?);
        if max.is_some_and(|max| max < min) {
            return fault_at(start, "min repeat greater than max repeat");
        }
        Ok(Some((min, max)))
    }

    /// Reads what starts with `first`. Comments and global flags give nothing.
    fn atom(&mut self, first: char, opens_pattern: bool) -> Parsed<Option<Node>> {
        Ok(Some(match first {
            '(' => return self.parenthesis(opens_pattern),
            '[' => Node::Set(self.brackets()?),
            '\\' => self.escape()?,
            '.' => Node::Set(self.set_of((!self.has(DOTALL)).then_some(Member::Code(b'\n'.into())), true)),
            '^' => Node::Anchor(if self.has(MULTILINE) { Anchor::LineStart } else { Anchor::Start }),
            '$' => Node::Anchor(if self.has(MULTILINE) { Anchor::LineEnd } else { Anchor::LastLineEnd }),
            _ => Node::Set(self.set_of([Member::Code(self.text.last_code())], false)),
        }))
    }

    fn escape(&mut self) -> Parsed<Node> {
        let start = self.text.at - 1;
        Ok(match self.text.escaped()? {
            'A' => Node::Anchor(Anchor::Start),
            'Z' | 'z' => Node::Anchor(Anchor::End),
            edge @ ('b' | 'B') => Node::Anchor(Anchor::WordEdge { negated: edge == 'B', unicode: self.is_unicode() }),
            '1'..='9' if !self.text.at_octal() => {
                let group = self.text.short_group_number();
                if group > self.widths.len() {
                    return fault_at(start + 1, format!("invalid group reference {group}"));
                }
                self.backreference(group, start)?
            }
            letter => {
                let member = self.escaped_member(letter)?;
                Node::Set(self.set_of([member], false))
            }
        })
    }

    /// Finishes an escape that means the same inside and outside of square brackets.
    fn escaped_member(&mut self, letter: char) -> Parsed<Member> {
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

    fn brackets(&mut self) -> Parsed<Set> {
        let open = self.text.at - 1;
        let negated = self.text.eat('^');
        let (mut members, mut ranges) = (Vec::new(), Vec::new());
        let first = self.text.at;
        while self.text.at == first || !self.text.eat(']') {
            let start = self.text.at;
            let low = self.member(open)?;
            if !self.text.eat('-') {
                members.push(low);
            } else if self.text.peek() == Some(']') {
                members.extend([low, Member::Code(b'-'.into())]);
            } else {
                match (low, self.member(open)?) {
                    (Member::Code(low), Member::Code(high)) if low <= high => ranges.push(low..=high),
                    _ => return fault_at(start, format!("bad character range {}", self.text.since(start))),
                }
            }
        }
        let mut set = self.set_of(members, negated);
        set.ranges.extend(ranges);
        Ok(set)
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

    fn parenthesis(&mut self, opens_pattern: bool) -> Parsed<Option<Node>> {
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
        self.closing_order.push(number);
        Ok(Node::Group(Box::new(body)))
    }

    fn look(&mut self, open: usize, behind: bool, negated: bool) -> Parsed<Node> {
        let outer = self.groups_before_lookbehind;
        self.groups_before_lookbehind = outer.or(behind.then_some(self.widths.len()));
        let body = Box::new(self.enclosed(open, Self::choice)?);
        self.groups_before_lookbehind = outer;
        let Width { min, max } = body.width();
        let complaint = match behind {
            true if min > MAX_BEHIND => "looks too much behind",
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

    fn backreference(&self, group: usize, position: usize) -> Parsed<Node> {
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

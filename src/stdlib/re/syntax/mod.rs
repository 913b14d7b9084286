//! Parses Python's syntax for regular expressions, with CPython's messages and positions for what is wrong.

mod characters;
mod choices;
pub mod cursor;
mod groups;
pub mod tree;

use characters::Member;
use cursor::{Cursor, Fault, Parsed, fault_at};
use tree::flags::{ASCII, DOTALL, IGNORECASE, LOCALE, MULTILINE, UNICODE, VERBOSE};
use tree::{Anchor, Folding, Greed, Node, Tree, Width};

/// How deeply groups may nest. Reading and compiling them recurses.
pub const MAX_DEPTH: usize = 1000;

pub fn parse(pattern: &[u32], is_bytes: bool, flags: u32) -> Parsed<Tree> {
    let mut parser = Parser {
        text: Cursor::new(pattern, is_bytes),
        flags,
        depth: 0,
        names: Vec::new(),
        widths: Vec::new(),
        has_references: false,
        warnings: Vec::new(),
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
    let Parser { names, widths, has_references, conditions, warnings, .. } = parser;
    let has_conditionals = !conditions.is_empty();
    Ok(Tree { root, is_bytes, flags, names, groups: widths.len(), has_references, has_conditionals, warnings })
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

struct Parser<'a> {
    text: Cursor<'a>,
    flags: u32,
    depth: usize,
    names: Vec<(String, usize)>,
    /// The width of each group so far, or `None` while it is open.
    widths: Vec<Option<Width>>,
    has_references: bool,
    warnings: Vec<String>,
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

    fn choice(&mut self) -> Parsed<Node> {
        let mut options = vec![self.sequence(self.depth == 0)?];
        while self.text.eat('|') {
            options.push(self.sequence(false)?);
        }
        Ok(if options.len() == 1 { options.remove(0) } else { choices::choice(options) })
    }

    fn sequence(&mut self, opens_pattern: bool) -> Parsed<Node> {
        let mut parts = Vec::new();
        let mut just_repeated = false;
        while let Some(next) = self.text.take_if(|next| !matches!(next, '|' | ')')) {
            let start = self.text.at - 1;
            if self.has(VERBOSE) && " \t\n\r\x0b\x0c#".contains(next) {
                while next == '#' && self.text.take().is_some_and(|skipped| skipped != '\n') {}
            } else if let Some((min, max)) = self.bounds(next)? {
                let body = match parts.pop() {
                    None | Some(Node::Anchor(_)) => return fault_at(start, "nothing to repeat"),
                    Some(_) if just_repeated => return fault_at(start, "multiple repeat"),
                    Some(body) => Box::new(body),
                };
                let greed = match self.text.take_if(|next| matches!(next, '?' | '+')) {
                    None => Greed::Greedy,
                    Some('?') => Greed::Lazy,
                    Some(_) => Greed::Possessive,
                };
                parts.push(Node::Repeat { body, min, max, greed });
                just_repeated = true;
            } else if let Some(atom) = self.atom(next, opens_pattern && parts.is_empty())? {
                parts.push(atom);
                just_repeated = false;
            }
        }
        // An anchor keeps its wrapping, since `(?:^)*` is allowed where `^*` is not.
        let is_single = parts.len() == 1 && !matches!(parts[0], Node::Anchor(_));
        Ok(if is_single { parts.remove(0) } else { Node::Sequence(parts) })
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
            _ => self.one(Member::Code(self.text.last_code())),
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
                self.one(member)
            }
        })
    }
}

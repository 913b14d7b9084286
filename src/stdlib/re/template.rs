//! The replacement text of `sub` and `expand`, with its references to groups.

use super::engine::Marks;
use super::pattern::Pattern;
use super::subject::Subject;
use super::syntax::cursor::{Cursor, Fault, GroupKey, Parsed, control_escape, fault_at};
use crate::prelude::*;
use crate::types::bytes::{Bytes, try_bytes_like};
use crate::types::text::{Builder, Text};

enum Item {
    Code(u32),
    Group(usize),
}

enum Piece {
    Literal(Value),
    Group(usize),
}

pub struct Template(smallvec::SmallVec<[Piece; 2]>);

fn read_item(text: &mut Cursor, pattern: &Pattern) -> Parsed<Item> {
    let start = text.at;
    if text.take() != Some('\\') {
        return Ok(Item::Code(text.last_code()));
    }
    let (group, position) = match text.escaped()? {
        'g' if !text.eat('<') => return fault_at(text.at, "missing <"),
        'g' => match text.group_key('>')? {
            GroupKey::Number(group) => (group, start + 3),
            GroupKey::Name(name) => {
                let named = pattern.number_of(name.as_bytes()).map(Item::Group);
                return named.ok_or_else(|| Fault::Index(format!("unknown group name '{name}'")));
            }
        },
        '0'..='7' if text.at_octal() => return text.octal().map(Item::Code),
        '1'..='9' => (text.short_group_number(), start + 1),
        letter if letter.is_ascii_alphabetic() => {
            return control_escape(letter)
                .map_or_else(|| fault_at(start, format!("bad escape \\{letter}")), |code| Ok(Item::Code(code)));
        }
        other => {
            // Any other backslash is kept, along with what follows it.
            text.at -= usize::from(other != '\\');
            return Ok(Item::Code(b'\\'.into()));
        }
    };
    if group > pattern.groups {
        return fault_at(position, format!("invalid group reference {group}"));
    }
    Ok(Item::Group(group))
}

impl Template {
    pub fn parse(source: &Value, pattern: &Pattern) -> PyResult<Template> {
        match Str::try_view_of(source).or_else(|| try_bytes_like(source)).map(|view| view.contains(&b'\\')) {
            Some(false) => Ok(Template([Piece::Literal(source.clone())].into_iter().collect())),
            Some(true) => Template::parse_escapes(source, pattern),
            None => raise!(TYPE_ERROR, "decoding to str: need a bytes-like object, {} found", source.type_name()),
        }
    }

    fn parse_escapes(source: &Value, pattern: &Pattern) -> PyResult<Template> {
        let is_str = Str::of(source).is_some();
        let codes = super::codes_of(source)?;
        let mut text = Cursor::new(&codes, !is_str);
        let items = std::iter::from_fn(|| text.peek().map(|_| read_item(&mut text, pattern)));
        let items: Vec<Item> = super::or_raise(items.collect(), source)?;
        let pieces = items.chunk_by(|a, b| matches!((a, b), (Item::Code(_), Item::Code(_)))).map(|run| {
            let mut out = Builder::new();
            for item in run {
                match *item {
                    Item::Group(group) => return Ok(Piece::Group(group)),
                    Item::Code(code) if is_str => out.push_code(code)?,
                    Item::Code(byte) => out.push([byte as u8])?,
                }
            }
            Ok(Piece::Literal(if is_str { out.finish::<Str>()?.into() } else { out.finish::<Bytes>()?.into() }))
        });
        pieces.collect::<PyResult<_>>().map(Template)
    }

    #[inline]
    pub fn expand(&self, out: &mut Builder, subject: &Subject, marks: Marks) -> PyResult<()> {
        self.0.iter().try_for_each(|piece| match piece {
            Piece::Literal(text) => subject.push_alike(out, text),
            Piece::Group(group) => marks.span(*group).map_or(Ok(()), |span| subject.push_part(out, span)),
        })
    }
}

//! From nodes to our tree, which must be as valid as one that was parsed.

mod expressions;
mod patterns;
mod statements;

use super::{Item, Kind, Node};
use crate::syntax::ast::*;
use crate::syntax::builder::Builder;
use crate::syntax::{Arena, Span, Tree};

/// How deeply statements, patterns and targets may nest. The passes recurse on those with no look at the stack.
const MAX_NESTING: usize = 200;

/// Why nodes make no tree, by the class of exception that says so.
pub enum Invalid {
    Value(String),
    Type(&'static str),
    TooDeep,
}

type Imported<T> = Result<T, Invalid>;

fn invalid<T>(message: impl Into<String>) -> Imported<T> {
    Err(Invalid::Value(message.into()))
}

fn require(holds: bool, message: &str) -> Imported<()> {
    if holds { Ok(()) } else { invalid(message) }
}

/// `root` is a `Module`, an `Interactive` or an `Expression`.
pub fn import<'a>(root: &'a Node<'a>, arena: &'a Arena) -> Imported<Tree<'a>> {
    let mut importer = Importer { b: Builder::new("", arena), arena, nesting: 0 };
    let body = if root.kind == Kind::Expression {
        let value = importer.load(root.items[0])?;
        importer.b.as_statements([value])
    } else {
        importer.block(root.items[0])?
    };
    if importer.b.error.is_some() {
        return Err(Invalid::TooDeep);
    }
    Ok(Tree { body, names: importer.b.names, warnings: Vec::new() })
}

struct Importer<'a> {
    b: Builder<'a>,
    arena: &'a Arena,
    nesting: usize,
}

impl<'a> Item<'a> {
    fn list(self) -> &'a [Item<'a>] {
        if let Item::List(items) = self { items } else { &[] }
    }

    fn is_none(self) -> bool {
        matches!(self, Item::None)
    }

    fn int(self) -> i32 {
        if let Item::Int(number) = self { number } else { 0 }
    }

    /// `what` is the sort of node that a list of them should have had here.
    fn node(self, what: &str) -> Imported<&'a Node<'a>> {
        if let Item::Node(node) = self { Ok(node) } else { invalid(format!("None disallowed in {what} list")) }
    }

    fn operator<Op: Copy>(self, table: &[(Op, Kind)]) -> Imported<Op> {
        let found = table.iter().find(|(_, kind)| matches!(self, Item::Simple(own) if own == *kind));
        found.map_or_else(|| invalid("None disallowed in operator list"), |&(op, _)| Ok(op))
    }
}

impl<'a> Node<'a> {
    /// The items of a field that is a list and must have some.
    fn some(&self, index: usize) -> Imported<Item<'a>> {
        if self.items[index].list().is_empty() {
            return invalid(format!("empty {} on {}", self.kind.fields()[index].name, self.kind.name()));
        }
        Ok(self.items[index])
    }
}

impl<'a> Importer<'a> {
    fn each<T>(
        &mut self,
        list: Item<'a>,
        mut import: impl FnMut(&mut Self, Item<'a>) -> Imported<T>,
    ) -> Imported<&'a [T]> {
        let items = list.list().iter().map(|&item| import(self, item)).collect::<Imported<Vec<_>>>()?;
        Ok(self.slice(items))
    }

    fn slice<T>(&self, items: Vec<T>) -> &'a [T] {
        self.arena.alloc_slice_fill_iter(items)
    }

    fn nested<T>(&mut self, import: impl FnOnce(&mut Self) -> Imported<T>) -> Imported<T> {
        if self.nesting == MAX_NESTING {
            return Err(Invalid::TooDeep);
        }
        self.nesting += 1;
        let imported = import(self);
        self.nesting -= 1;
        imported
    }

    fn optional_name(&mut self, item: Item<'a>) -> Option<Name<'a>> {
        if let Item::Name(text) = item { Some(self.b.names.intern(text)) } else { None }
    }

    fn identifier(&mut self, item: Item<'a>, span: Span) -> Imported<Identifier<'a>> {
        match self.optional_name(item) {
            Some(name) if matches!(name.as_str(), "None" | "True" | "False") => {
                invalid(format!("identifier field can't represent '{name}' constant"))
            }
            Some(name) => Ok(Identifier { name, span }),
            None => invalid("None disallowed in identifier list"),
        }
    }

    fn optional_identifier(&mut self, item: Item<'a>, span: Span) -> Imported<Option<Identifier<'a>>> {
        (!item.is_none()).then(|| self.identifier(item, span)).transpose()
    }
}

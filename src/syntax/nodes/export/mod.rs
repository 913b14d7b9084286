//! From our tree to nodes.

mod expressions;
mod statements;

use std::cell::{Cell, OnceCell};

use super::{BINARY, COMPARE, Item, Kind, Node, UNARY};
use crate::syntax::ast::*;
use crate::syntax::{Arena, Mode, Span, SyntaxError, SyntaxResult, Token, scan_leniently};

/// What `ast.parse` can ask for.
#[derive(Clone, Copy)]
pub struct ExportOptions {
    /// The minor version of Python whose grammar the source must keep to.
    pub version: u32,
    pub has_type_comments: bool,
    /// The level for which `__debug__` and docstrings are settled, if they are to be.
    pub optimize: Option<u8>,
}

pub fn export<'a>(
    body: Block<'a>,
    mode: Mode,
    options: ExportOptions,
    source: &'a str,
    arena: &'a Arena,
) -> SyntaxResult<Item<'a>> {
    let this = Exporter { source, arena, options, error: OnceCell::new() };
    let root = match (mode, body) {
        (Mode::Eval, [Stmt { kind: StmtKind::Expr(value), .. }]) => this.bare(Kind::Expression, [this.load(value)]),
        (Mode::Signature, [parameters @ .., Stmt { kind: StmtKind::Expr(result), .. }]) => {
            let types =
                parameters.iter().filter_map(|it| if let StmtKind::Expr(ty) = it.kind { Some(ty) } else { None });
            this.bare(Kind::FunctionType, [this.list(types, |ty| this.load(ty)), this.load(result)])
        }
        (Mode::Interactive, _) => this.bare(Kind::Interactive, [this.block(body)]),
        _ => this.bare(Kind::Module, [this.body(body), this.type_ignores()]),
    };
    this.error.into_inner().map_or(Ok(root), Err)
}

struct Exporter<'a> {
    source: &'a str,
    arena: &'a Arena,
    options: ExportOptions,
    error: OnceCell<Box<SyntaxError>>,
}

/// What follows `# type:` on the line that `text` starts, as the tag after `ignore` or else as a type.
fn after_type_mark(text: &str) -> Option<Result<&str, &str>> {
    let rest = text.strip_prefix('#')?.trim_start_matches([' ', '\t']).strip_prefix("type:")?;
    let rest = rest.split(['\r', '\n']).next()?.trim_start_matches([' ', '\t']);
    Some(rest.strip_prefix("ignore").filter(|tag| !tag.starts_with(char::is_alphanumeric)).ok_or(rest))
}

fn operator<Op: PartialEq>(table: &[(Op, Kind)], op: Op) -> Item<'static> {
    table.iter().find(|(known, _)| *known == op).map_or(Item::None, |&(_, kind)| Item::Simple(kind))
}

fn name(name: Name<'_>) -> Item<'_> {
    Item::Name(name.as_str())
}

fn optional_name(optional: Option<Name<'_>>) -> Item<'_> {
    optional.map_or(Item::None, name)
}

impl<'a> Exporter<'a> {
    fn node<const N: usize>(&self, kind: Kind, span: Span, items: [Item<'a>; N]) -> Item<'a> {
        debug_assert_eq!(N, kind.fields().len());
        match kind {
            Kind::NamedExpr => self.needs(8, span, "Assignment expressions are"),
            Kind::Match => self.needs(10, span, "Pattern matching is"),
            Kind::TryStar => self.needs(11, span, "Except* expressions are"),
            Kind::TypeAlias => self.needs(12, span, "Type statement is"),
            Kind::TemplateStr => self.needs(14, span, "t-strings are"),
            _ => {}
        }
        Item::Node(self.arena.alloc(Node { kind, span: Cell::new(span), items: self.arena.alloc(items) }))
    }

    fn needs(&self, version: u32, span: Span, feature: &str) {
        if self.options.version < version {
            self.error.get_or_init(|| {
                SyntaxError::new(span, format!("{feature} only supported in Python 3.{version} and greater"))
            });
        }
    }

    /// The type in a comment that follows `offset`, with only blanks and those of `between` before it.
    fn type_comment(&self, offset: u32, between: &str) -> Item<'a> {
        let rest =
            || self.source[offset as usize..].trim_start_matches(|next| " \t".contains(next) || between.contains(next));
        let comment = self.options.has_type_comments.then(|| after_type_mark(rest())?.err()).flatten();
        comment.map_or(Item::None, |comment| Item::Constant(Literal::Str(comment.as_bytes())))
    }

    fn type_ignores(&self) -> Item<'a> {
        let lexemes = if self.options.has_type_comments { scan_leniently(self.source) } else { Vec::new() };
        let lines = crate::syntax::Lines::new(if lexemes.is_empty() { "" } else { self.source });
        let comments = lexemes.iter().filter(|lexeme| lexeme.token == Token::Comment).map(|comment| comment.span);
        let tags =
            comments.filter_map(|span| Some((lines.line(span.start), after_type_mark(span.text(self.source))?.ok()?)));
        self.list(tags, |(line, tag)| {
            self.bare(Kind::TypeIgnore, [Item::Int(line as i32), Item::Constant(Literal::Str(tag.as_bytes()))])
        })
    }

    /// A block that may start with a docstring.
    fn body(&self, block: Block<'a>) -> Item<'a> {
        match block {
            [Stmt { kind: StmtKind::Expr(Expr { kind: ExprKind::Literal(Literal::Str(_)), .. }), span }, rest @ ..]
                if self.options.optimize == Some(2) =>
            {
                let pass = Stmt { kind: StmtKind::Pass, span: Span::new(span.start, span.end.min(span.start + 4)) };
                self.block(if rest.is_empty() { self.arena.alloc([pass]) } else { rest })
            }
            _ => self.block(block),
        }
    }

    fn bare<const N: usize>(&self, kind: Kind, items: [Item<'a>; N]) -> Item<'a> {
        self.node(kind, Span::default(), items)
    }

    fn list<T>(&self, items: impl IntoIterator<Item = T>, export: impl FnMut(T) -> Item<'a>) -> Item<'a> {
        Item::List(self.arena.alloc_slice_copy(&items.into_iter().map(export).collect::<Vec<_>>()))
    }

    fn block(&self, block: Block<'a>) -> Item<'a> {
        self.list(block, |stmt| self.statement(stmt))
    }
}

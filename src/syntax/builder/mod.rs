//! Makes the nodes of the tree for the grammar's actions, and checks what the grammar is too loose to.
//!
//! No method fails. The first error is kept and parsing goes on with a harmless stand-in, which spares every rule
//! the cost of a `Result`.

mod literals;
mod patterns;
mod signatures;
mod targets;

use bumpalo::Bump;
use unicode_normalization::UnicodeNormalization;

use super::ast::*;
use super::{Names, Span, SyntaxError, SyntaxWarning};
pub use literals::Field;
pub use patterns::MappingItem;
pub use signatures::ParamItem;
pub use targets::{TargetUse, misplaced_equals};

/// A list that is still growing.
pub type List<'a, T> = bumpalo::collections::Vec<'a, T>;

pub fn pushed<'a, T>(mut list: List<'a, T>, item: T) -> List<'a, T> {
    list.push(item);
    list
}

pub struct Builder<'a> {
    pub source: &'a str,
    arena: &'a Bump,
    pub names: Names<'a>,
    pub error: Option<Box<SyntaxError>>,
    pub warnings: Vec<SyntaxWarning>,
}

impl<'a> Builder<'a> {
    pub fn new(source: &'a str, arena: &'a Bump) -> Self {
        let names = Names::new(arena, (source.len() / 64).clamp(3, 4096));
        Builder { source, arena, names, error: None, warnings: Vec::new() }
    }

    #[cold]
    fn fail(&mut self, span: Span, message: impl Into<String>) {
        self.error.get_or_insert_with(|| SyntaxError::new(span, message));
    }

    pub fn alloc<T>(&self, node: T) -> &'a T {
        self.arena.alloc(node)
    }

    pub fn one<T>(&self, item: T) -> &'a [T] {
        std::slice::from_ref(self.alloc(item))
    }

    pub fn list<T>(&self, first: T) -> List<'a, T> {
        pushed(List::with_capacity_in(1, self.arena), first)
    }

    pub fn finish_or_empty<T>(&self, list: Option<List<'a, T>>) -> &'a [T] {
        list.map_or(&[], List::into_bump_slice)
    }

    pub fn stmt(&self, start: u32, end: u32, kind: StmtKind<'a>) -> Stmt<'a> {
        Stmt { kind, span: Span::new(start, end) }
    }

    pub fn as_statements(&self, exprs: impl IntoIterator<Item = ExprRef<'a>>) -> Block<'a> {
        let statements = exprs.into_iter().map(|expr| Stmt { kind: StmtKind::Expr(expr), span: expr.span });
        List::from_iter_in(statements, self.arena).into_bump_slice()
    }

    pub fn expr(&mut self, start: u32, end: u32, kind: ExprKind<'a>) -> ExprRef<'a> {
        let span = Span::new(start, end);
        let (mut height, mut has_name) = (0, false);
        kind.for_each_child(|child| (height, has_name) = (height.max(child.height + 1), has_name | child.has_name));
        if let ExprKind::Binary(left @ Expr { kind: ExprKind::Binary(..), .. }, _, right) = kind {
            height = left.height.max(right.height + 1);
        }
        if height > MAX_HEIGHT {
            self.fail(span, format!("expression is nested more than {MAX_HEIGHT} levels deep"));
            return self.leaf(span, ExprKind::Literal(Literal::None));
        }
        self.alloc(Expr { kind, span, height, has_name, parenthesized: false })
    }

    fn leaf(&self, span: Span, kind: ExprKind<'a>) -> ExprRef<'a> {
        self.alloc(Expr::leaf(span, kind))
    }

    pub fn identifier(&mut self, start: u32, end: u32) -> Identifier<'a> {
        let span = Span::new(start, end);
        let text = span.text(self.source);
        let name = match text.is_ascii() {
            true => self.names.intern(text),
            false => self.names.intern(&text.nfkc().collect::<String>()),
        };
        Identifier { name, span }
    }

    pub fn name(&self, identifier: Identifier<'a>) -> ExprRef<'a> {
        self.leaf(identifier.span, ExprKind::Name(identifier.name))
    }

    pub fn dotted_name(&mut self, parts: &[Identifier<'a>]) -> Identifier<'a> {
        let [first, .., last] = parts else { return parts[0] };
        let texts: Vec<_> = parts.iter().map(|part| part.name.as_str()).collect();
        Identifier { name: self.names.intern(&texts.join(".")), span: first.span.to(last.span) }
    }

    pub fn group(&mut self, inner: ExprRef<'a>) -> ExprRef<'a> {
        if inner.is_starred() {
            self.fail(inner.span, "cannot use starred expression here");
        }
        self.alloc(Expr { parenthesized: true, ..*inner })
    }

    /// An expression whose brackets are part of it.
    pub fn display(&mut self, start: u32, end: u32, kind: ExprKind<'a>) -> ExprRef<'a> {
        let display = self.expr(start, end, kind);
        if self.source.as_bytes()[start as usize] == b'(' { self.group(display) } else { display }
    }

    pub fn subscript(&mut self, start: u32, end: u32, owner: ExprRef<'a>, mut index: ExprRef<'a>) -> ExprRef<'a> {
        if index.is_starred() {
            index = self.expr(index.span.start, index.span.end, ExprKind::Tuple(self.one(index)));
        }
        self.expr(start, end, ExprKind::Subscript(owner, index))
    }

    pub fn comprehension(
        &mut self,
        kind: ComprehensionKind,
        element: ExprRef<'a>,
        clauses: &'a [Clause<'a>],
    ) -> ExprKind<'a> {
        if element.is_starred() {
            self.fail(element.span, "iterable unpacking cannot be used in comprehension");
        }
        ExprKind::Comprehension(self.alloc(Comprehension { kind, key: None, element, clauses }))
    }

    pub fn dict_comprehension(&mut self, start: u32, item: DictItem<'a>, clauses: &'a [Clause<'a>]) -> ExprKind<'a> {
        let DictItem { key, value: element } = item;
        if key.is_none() {
            self.fail(Span::new(start, start + 2), "dict unpacking cannot be used in dict comprehension");
        }
        ExprKind::Comprehension(self.alloc(Comprehension { kind: ComprehensionKind::Dict, key, element, clauses }))
    }

    pub fn handler(
        &mut self,
        span: Span,
        is_star: bool,
        class: ExprRef<'a>,
        name: Option<ExprRef<'a>>,
        body: Block<'a>,
    ) -> Handler<'a> {
        if name.is_some() && matches!(class.kind, ExprKind::Tuple(_)) && !class.parenthesized {
            self.fail(class.span.to(span), "multiple exception types must be parenthesized when using 'as'");
        }
        let name = name.map(|target| self.bare_name(target, "cannot use except statement with {}"));
        Handler { is_star, class: Some(class), name, body, span }
    }

    pub fn handlers(&mut self, handlers: &'a [Handler<'a>]) -> &'a [Handler<'a>] {
        if let Some(odd) = handlers.iter().find(|handler| handler.is_star != handlers[0].is_star) {
            self.fail(odd.span, "cannot have both 'except' and 'except*' on the same 'try'");
        }
        handlers
    }
}

//! Statements, and the parts of definitions.

use super::*;
use crate::syntax::nodes::BINARY;

impl<'a> Importer<'a> {
    pub(super) fn block(&mut self, list: Item<'a>) -> Imported<Block<'a>> {
        self.nested(|this| this.each(list, |this, item| this.statement(item.node("statement")?)))
    }

    fn body(&mut self, node: &Node<'a>, index: usize) -> Imported<Block<'a>> {
        self.block(node.some(index)?)
    }

    fn statement(&mut self, node: &'a Node<'a>) -> Imported<Stmt<'a>> {
        let (span, at) = (node.span.get(), node.items);
        let kind = match node.kind {
            Kind::Expr => StmtKind::Expr(self.load(at[0])?),
            Kind::Assign => {
                StmtKind::Assign { targets: self.exprs(node.some(0)?, Kind::Store)?, value: self.load(at[1])? }
            }
            Kind::AugAssign => StmtKind::AugAssign {
                target: self.single_target(at[0])?,
                op: at[1].operator(&BINARY)?,
                value: self.load(at[2])?,
            },
            Kind::AnnAssign => {
                let is_simple = at[3].int() != 0;
                if is_simple && at[0].node("expression")?.kind != Kind::Name {
                    return Err(Invalid::Type("AnnAssign with simple non-Name target"));
                }
                let target = self.arena.alloc(Expr { parenthesized: !is_simple, ..*self.single_target(at[0])? });
                StmtKind::AnnAssign { target, annotation: self.load(at[1])?, value: self.optional(at[2])? }
            }
            Kind::Delete => {
                let targets = self.exprs(node.some(0)?, Kind::Del)?;
                StmtKind::Delete(self.b.expr(span.start, span.end, ExprKind::Tuple(targets)))
            }
            Kind::Break => StmtKind::Break,
            Kind::Continue => StmtKind::Continue,
            Kind::Return => StmtKind::Return(self.optional(at[0])?),
            Kind::Raise => {
                require(!at[0].is_none() || at[1].is_none(), "Raise with cause but no exception")?;
                StmtKind::Raise { exception: self.optional(at[0])?, cause: self.optional(at[1])? }
            }
            Kind::Assert => StmtKind::Assert { test: self.load(at[0])?, message: self.optional(at[1])? },
            Kind::Global => StmtKind::Global(self.each(node.some(0)?, |this, name| this.identifier(name, span))?),
            Kind::Nonlocal => StmtKind::Nonlocal(self.each(node.some(0)?, |this, name| this.identifier(name, span))?),
            Kind::Import => StmtKind::Import(self.each(node.some(0)?, Self::alias)?),
            Kind::ImportFrom => {
                let Ok(level) = at[2].int().try_into() else { return invalid("Negative ImportFrom level") };
                let aliases = self.each(node.some(1)?, Self::alias)?;
                let aliases = if aliases[0].name.name.as_str() == "*" { &[] } else { aliases };
                StmtKind::ImportFrom(self.arena.alloc(ImportFrom { level, module: self.optional_name(at[0]), aliases }))
            }
            Kind::TypeAlias => {
                let name = self.variable(at[0], "TypeAlias with non-Name name")?;
                let alias =
                    TypeAlias { name, type_params: self.each(at[1], Self::type_param)?, value: self.load(at[2])? };
                StmtKind::TypeAlias(self.arena.alloc(alias))
            }
            Kind::If => {
                let (mut branches, mut last) = (vec![self.branch(node)?], node);
                while let &[Item::Node(next @ Node { kind: Kind::If, .. })] = last.items[2].list() {
                    branches.push(self.branch(next)?);
                    last = next;
                }
                StmtKind::If { branches: self.slice(branches), otherwise: self.block(last.items[2])? }
            }
            Kind::While => {
                StmtKind::While { branch: self.arena.alloc(self.branch(node)?), otherwise: self.block(at[2])? }
            }
            Kind::For | Kind::AsyncFor => StmtKind::For(self.arena.alloc(For {
                is_async: node.kind == Kind::AsyncFor,
                target: self.expr(at[0], Kind::Store)?,
                iterable: self.load(at[1])?,
                body: self.body(node, 2)?,
                otherwise: self.block(at[3])?,
            })),
            Kind::Try | Kind::TryStar => StmtKind::Try(self.arena.alloc(self.try_statement(node)?)),
            Kind::With | Kind::AsyncWith => {
                let items = self.each(node.some(0)?, |this, item| {
                    let at = item.node("withitem")?.items;
                    let manager = this.load(at[0])?;
                    Ok(WithItem {
                        manager,
                        target: (!at[1].is_none()).then(|| this.expr(at[1], Kind::Store)).transpose()?,
                    })
                })?;
                StmtKind::With { is_async: node.kind == Kind::AsyncWith, items, body: self.body(node, 1)? }
            }
            Kind::Match => {
                let subject = self.load(at[0])?;
                let cases = self.each(node.some(1)?, |this, case| {
                    let case = case.node("match_case")?;
                    let (pattern, guard) = (this.pattern(case.items[0], false)?, this.optional(case.items[1])?);
                    Ok(Case { pattern, guard, body: this.body(case, 2)? })
                })?;
                StmtKind::Match { subject, cases }
            }
            Kind::FunctionDef | Kind::AsyncFunctionDef => StmtKind::Function(self.arena.alloc(Function {
                is_async: node.kind == Kind::AsyncFunctionDef,
                name: self.identifier(at[0], span)?,
                body: self.body(node, 2)?,
                type_params: self.each(at[6], Self::type_param)?,
                params: self.params(at[1])?,
                decorators: self.exprs(at[3], Kind::Load)?,
                returns: self.optional(at[4])?,
            })),
            Kind::ClassDef => StmtKind::Class(self.arena.alloc(Class {
                name: self.identifier(at[0], span)?,
                body: self.body(node, 3)?,
                type_params: self.each(at[5], Self::type_param)?,
                arguments: self.arguments(at[1], at[2])?,
                decorators: self.exprs(at[4], Kind::Load)?,
            })),
            _ => StmtKind::Pass,
        };
        Ok(Stmt { kind, span })
    }

    fn single_target(&mut self, item: Item<'a>) -> Imported<ExprRef<'a>> {
        let target = self.expr(item, Kind::Store)?;
        let is_single = matches!(target.kind, ExprKind::Name(_) | ExprKind::Attribute(..) | ExprKind::Subscript(..));
        require(is_single, "an augmented or annotated assignment must have a single target").map(|()| target)
    }

    fn branch(&mut self, node: &Node<'a>) -> Imported<Branch<'a>> {
        Ok(Branch { start: node.span.get().start, test: self.load(node.items[0])?, body: self.body(node, 1)? })
    }

    fn alias(&mut self, item: Item<'a>) -> Imported<Alias<'a>> {
        let node = item.node("alias")?;
        let span = node.span.get();
        Ok(Alias {
            name: self.identifier(node.items[0], span)?,
            rename: self.optional_identifier(node.items[1], span)?,
        })
    }

    fn try_statement(&mut self, node: &Node<'a>) -> Imported<Try<'a>> {
        let (at, class, body) = (node.items, node.kind.name(), self.body(node, 0)?);
        match [1, 2, 3].map(|index| at[index].list().is_empty()) {
            [true, _, true] => return invalid(format!("{class} has neither except handlers nor finalbody")),
            [true, false, _] => return invalid(format!("{class} has orelse but no except handlers")),
            _ => {}
        }
        let handlers = self.each(at[1], |this, handler| {
            let handler = handler.node("excepthandler")?;
            let span = handler.span.get();
            let (class, name) = (this.optional(handler.items[0])?, this.optional_identifier(handler.items[1], span)?);
            Ok(Handler { is_star: node.kind == Kind::TryStar, class, name, body: this.body(handler, 2)?, span })
        })?;
        Ok(Try { body, handlers, otherwise: self.block(at[2])?, finally: self.block(at[3])? })
    }

    fn type_param(&mut self, item: Item<'a>) -> Imported<TypeParam<'a>> {
        let node = item.node("type_param")?;
        let (kind, bound, default) = match node.kind {
            Kind::TypeVar => (TypeParamKind::TypeVar, node.items[1], node.items[2]),
            Kind::TypeVarTuple => (TypeParamKind::TypeVarTuple, Item::None, node.items[1]),
            _ => (TypeParamKind::ParamSpec, Item::None, node.items[1]),
        };
        let (span, name) = (node.span.get(), self.identifier(node.items[0], node.span.get())?);
        Ok(TypeParam { kind, name, bound: self.optional(bound)?, default: self.optional(default)?, span })
    }

    pub(super) fn params(&mut self, item: Item<'a>) -> Imported<&'a [Param<'a>]> {
        use ParamKind::*;
        let at = item.node("arguments")?.items;
        let mut params = Vec::new();
        for (kind, index) in
            [(PositionalOnly, 0), (Positional, 1), (VarPositional, 2), (KeywordOnly, 3), (VarKeyword, 5)]
        {
            for param in if let Item::Node(_) = at[index] { &at[index..=index] } else { at[index].list() } {
                let node = param.node("arg")?;
                let (span, name) = (node.span.get(), self.identifier(node.items[0], node.span.get())?);
                params.push(Param { kind, name, annotation: self.optional(node.items[1])?, span, default: None });
            }
        }
        let (defaults, keyword_defaults) = (at[6].list(), at[4].list());
        let Some(first) = (at[0].list().len() + at[1].list().len()).checked_sub(defaults.len()) else {
            return invalid("more positional defaults than args on arguments");
        };
        let are_paired = keyword_defaults.len() == at[3].list().len();
        require(are_paired, "length of kwonlyargs is not the same as kw_defaults on arguments")?;
        for (param, &default) in params[first..].iter_mut().zip(defaults) {
            param.default = Some(self.load(default)?);
        }
        for (param, &default) in params.iter_mut().filter(|param| param.kind == KeywordOnly).zip(keyword_defaults) {
            param.default = self.optional(default)?;
        }
        Ok(self.slice(params))
    }
}

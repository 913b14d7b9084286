//! Parameters, type parameters and arguments, and the order that they must come in.

use super::{Builder, List};
use crate::syntax::Span;
use crate::syntax::ast::*;

/// An entry of a parameter list as written, before `/` and `*` have given the others their kinds.
#[derive(Clone, Copy)]
pub enum ParamItem<'a> {
    Named(&'a Param<'a>),
    Slash(Span),
    Star(Span),
}

impl<'a> Builder<'a> {
    pub fn param(
        &self,
        kind: ParamKind,
        name: Identifier<'a>,
        annotation: Option<(ExprRef<'a>, u32)>,
        default: Option<ExprRef<'a>>,
    ) -> ParamItem<'a> {
        let (annotation, end) = annotation.unzip();
        let span = Span::new(name.span.start, end.unwrap_or(name.span.end));
        ParamItem::Named(self.alloc(Param { kind, name, annotation, span, default }))
    }

    pub fn params(&mut self, items: &[ParamItem<'a>]) -> &'a [Param<'a>] {
        let mut params = List::<Param>::with_capacity_in(items.len(), self.arena);
        let (mut seen_slash, mut seen_star) = (false, false);
        for (index, &item) in items.iter().enumerate() {
            let (ParamItem::Named(&Param { name: Identifier { span, .. }, .. })
            | ParamItem::Slash(span)
            | ParamItem::Star(span)) = item;
            let previous = params.last().copied();
            if previous.is_some_and(|param| param.kind == ParamKind::VarKeyword) {
                self.fail(span, "arguments cannot follow var-keyword argument");
            }
            if let ParamItem::Star(_) | ParamItem::Named(Param { kind: ParamKind::VarPositional, .. }) = item
                && std::mem::replace(&mut seen_star, true)
            {
                self.fail(span, "* argument may appear only once");
            }
            match item {
                ParamItem::Slash(_) if seen_star => self.fail(span, "/ must be ahead of *"),
                ParamItem::Slash(_) if seen_slash => self.fail(span, "/ may appear only once"),
                ParamItem::Slash(_) if index == 0 => self.fail(span, "at least one argument must precede /"),
                ParamItem::Slash(_) => {
                    seen_slash = true;
                    params.iter_mut().for_each(|param| param.kind = ParamKind::PositionalOnly);
                }
                ParamItem::Star(_) => match items.get(index + 1) {
                    None | Some(ParamItem::Named(Param { kind: ParamKind::VarKeyword, .. })) => {
                        self.fail(span, "named arguments must follow bare *");
                    }
                    _ => {}
                },
                ParamItem::Named(&(mut param)) => {
                    if seen_star && param.kind == ParamKind::Positional {
                        param.kind = ParamKind::KeywordOnly;
                    }
                    self.check_param(&param, previous.is_some_and(|previous| previous.default.is_some()));
                    params.push(param);
                }
            }
        }
        params.into_bump_slice()
    }

    fn check_param(&mut self, param: &Param, follows_default: bool) {
        match (param.kind, param.default) {
            (ParamKind::Positional, None) if follows_default => {
                self.fail(param.name.span, "parameter without a default follows parameter with a default");
            }
            (ParamKind::VarPositional, Some(default)) => {
                self.fail(default.span, "var-positional argument cannot have default value");
            }
            (ParamKind::VarKeyword, Some(default)) => {
                self.fail(default.span, "var-keyword argument cannot have default value");
            }
            _ => {}
        }
        self.allow_star_if(param.kind == ParamKind::VarPositional, param.annotation);
    }

    fn allow_star_if(&mut self, allowed: bool, expr: Option<ExprRef>) {
        if let Some(starred) = expr.filter(|expr| expr.is_starred() && !allowed) {
            self.fail(starred.span, "invalid syntax");
        }
    }

    pub fn type_params(&mut self, params: &'a [TypeParam<'a>]) -> &'a [TypeParam<'a>] {
        for param in params {
            if let Some(bound) = param.bound.filter(|_| param.kind != TypeParamKind::TypeVar) {
                let limit = if matches!(bound.kind, ExprKind::Tuple(_)) { "constraints" } else { "bound" };
                self.fail(bound.span, format!("cannot use {limit} with {:?}", param.kind));
            }
            self.allow_star_if(param.kind == TypeParamKind::TypeVarTuple, param.default);
        }
        params
    }

    pub fn positional(&self, value: ExprRef<'a>) -> Argument<'a> {
        Argument { kind: ArgumentKind::Positional, value, span: value.span }
    }

    pub fn keyword(&mut self, keyword: ExprRef<'a>, after_equals: u32, value: ExprRef<'a>, end: u32) -> Argument<'a> {
        let span = Span::new(keyword.span.start, after_equals);
        match keyword.kind {
            ExprKind::Name(name) if !keyword.parenthesized => {
                return Argument { kind: ArgumentKind::Keyword(name), value, span: Span::new(span.start, end) };
            }
            ExprKind::Literal(Literal::None | Literal::Bool(_)) => {
                self.fail(span, format!("cannot assign to {}", keyword.description()));
            }
            _ => self.fail(span, "expression cannot contain assignment, perhaps you meant \"==\"?"),
        }
        self.positional(value)
    }

    /// A generator expression that borrows the parentheses of a call.
    pub fn bare_generator(
        &mut self,
        start: u32,
        end: u32,
        element: ExprRef<'a>,
        clauses: &'a [Clause<'a>],
    ) -> Argument<'a> {
        let kind = self.comprehension(ComprehensionKind::Generator, element, clauses);
        let generator = self.expr(start, end, kind);
        self.positional(generator)
    }

    pub fn arguments(&mut self, parens: Span, arguments: &'a [Argument<'a>], has_comma: bool) -> &'a [Argument<'a>] {
        let closing = Span::new(parens.end - 1, parens.end);
        let (mut seen_keyword, mut seen_mapping) = (false, false);
        for argument in arguments {
            match argument.kind {
                ArgumentKind::Keyword(_) => seen_keyword = true,
                ArgumentKind::Mapping => seen_mapping = true,
                ArgumentKind::Positional if is_bare_generator(argument) && has_comma => {
                    self.fail(argument.span, "Generator expression must be parenthesized");
                }
                ArgumentKind::Positional if is_bare_generator(argument) => {
                    return self
                        .one(Argument { value: self.alloc(Expr { span: parens, ..*argument.value }), ..*argument });
                }
                ArgumentKind::Positional => match argument.value.is_starred() {
                    true if seen_mapping => {
                        self.fail(argument.span, "iterable argument unpacking follows keyword argument unpacking");
                    }
                    false if seen_mapping => {
                        self.fail(closing, "positional argument follows keyword argument unpacking")
                    }
                    false if seen_keyword => self.fail(closing, "positional argument follows keyword argument"),
                    _ => {}
                },
            }
        }
        arguments
    }

    pub fn class_arguments(&mut self, arguments: &'a [Argument<'a>]) -> &'a [Argument<'a>] {
        if let Some(generator) = arguments.first().filter(|first| is_bare_generator(first)) {
            self.fail(generator.span, "invalid syntax");
        }
        arguments
    }
}

fn is_bare_generator(argument: &Argument) -> bool {
    matches!(argument.value.kind, ExprKind::Comprehension(Comprehension { kind: ComprehensionKind::Generator, .. }))
        && !argument.value.parenthesized
}

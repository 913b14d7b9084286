//! The scopes of functions and classes, and the hidden ones of their annotations and type parameters.

use super::collect::Collector;
use super::usage::*;
use super::*;
use crate::compile::context::Annotations;
use crate::syntax::ast::*;

const ANNOTATION: ScopeKind = ScopeKind::Typing("an annotation");

impl<'a> Collector<'_, 'a> {
    pub fn function(&mut self, function: &'a Function<'a>) {
        self.exprs(function.decorators.iter().copied());
        self.exprs(function.params.iter().filter_map(|param| param.default));
        self.generic(function, function.type_params, None, |this| {
            if this.context.keeps_annotations_of(function) {
                this.open(function, Role::Annotations, ANNOTATION, |this| {
                    this.start_annotations(true);
                    this.exprs(function.annotations().map(|(_, annotation)| annotation));
                });
            }
            this.open(function, Role::Body, ScopeKind::Function, |this| {
                this.scope().is_async = function.is_async;
                this.params(function.params);
                this.block(function.body);
            });
        });
        self.note(function.name.name, BOUND, function.name.span);
    }

    /// Binds parameters in the order of their slots, where `*args` comes after the keyword-only ones.
    pub fn params(&mut self, params: &[Param<'a>]) {
        let is_variadic = |param: &&Param| matches!(param.kind, ParamKind::VarPositional | ParamKind::VarKeyword);
        for param in params.iter().filter(|param| !is_variadic(param)).chain(params.iter().filter(is_variadic)) {
            let Identifier { name, span } = param.name;
            let mangled = self.mangled(name);
            if self.scope().has(mangled, PARAMETER) {
                self.context.fail(span, format!("duplicate argument '{name}' in function definition"));
            }
            self.note(name, BOUND | PARAMETER, span);
        }
    }

    pub fn class(&mut self, class: &'a Class<'a>) {
        self.exprs(class.decorators.iter().copied());
        self.generic(class, class.type_params, Some(class.name.name), |this| {
            this.exprs(class.arguments.iter().map(|argument| argument.value));
            let is_generic = !class.type_params.is_empty();
            if is_generic {
                this.note_implicit(TYPE_PARAMS, BOUND);
                this.note_implicit(GENERIC_BASE, BOUND);
            }
            this.open(class, Role::Body, ScopeKind::Class, |this| {
                this.scope().privacy = Some(Privacy { class: class.name.name, only: None });
                if is_generic {
                    this.note_implicit(TYPE_PARAMS, READ);
                }
                this.block(class.body);
            });
        });
        self.note(class.name.name, BOUND, class.name.span);
    }

    pub fn type_alias(&mut self, alias: &'a TypeAlias<'a>) {
        self.generic(alias, alias.type_params, None, |this| this.lazy(alias.value, "a type alias"));
        self.note(alias.name.name, BOUND, alias.name.span);
    }

    fn lazy(&mut self, value: ExprRef<'a>, place: &'static str) {
        self.open(value, Role::Lazy, ScopeKind::Typing(place), |this| {
            this.note_implicit(FORMAT, BOUND | PARAMETER);
            this.expr(value);
        });
    }

    /// Visits a definition, inside a scope that binds its type parameters if it has any.
    fn generic<Node>(
        &mut self,
        node: &Node,
        params: &'a [TypeParam<'a>],
        class_name: Option<Name<'a>>,
        visit: impl FnOnce(&mut Self),
    ) {
        if params.is_empty() {
            return visit(self);
        }
        self.open(node, Role::TypeParams, ScopeKind::Typing("the definition of a generic"), |this| {
            // Defaults are evaluated outside, and come in as arguments.
            this.note_implicit(".defaults", BOUND | PARAMETER);
            this.note_implicit(".kwdefaults", BOUND | PARAMETER);
            this.scope().privacy =
                class_name.map(|class| Privacy { class, only: Some(params) }).or(this.scope().privacy);
            let mut follows_default = false;
            for param in params {
                this.type_param(param, follows_default);
                follows_default |= param.default.is_some();
            }
            visit(this);
        });
    }

    fn type_param(&mut self, param: &TypeParam<'a>, follows_default: bool) {
        let Identifier { name, span } = param.name;
        let mangled = self.mangled(name);
        if self.scope().has(mangled, TYPE_PARAMETER) {
            self.context.fail(span, format!("duplicate type parameter '{name}'"));
        } else if follows_default && param.default.is_none() {
            self.context.fail(span, format!("non-default type parameter '{name}' follows default type parameter"));
        }
        self.note(name, BOUND | TYPE_PARAMETER, span);
        if let Some(bound) = param.bound {
            let is_constraint = matches!(bound.kind, ExprKind::Tuple(_));
            self.lazy(bound, if is_constraint { "a TypeVar constraint" } else { "a TypeVar bound" });
        }
        if let Some(default) = param.default {
            let place = match param.kind {
                TypeParamKind::TypeVar => "a TypeVar default",
                TypeParamKind::TypeVarTuple => "a TypeVarTuple default",
                TypeParamKind::ParamSpec => "a ParamSpec default",
            };
            self.lazy(default, place);
        }
    }

    /// Prepares the current scope to be an `__annotate__` function.
    fn start_annotations(&mut self, is_kept: bool) {
        self.scope().is_evaluated &= is_kept && self.context.annotations == Annotations::Lazy;
        self.note_implicit(FORMAT, BOUND | PARAMETER);
    }

    pub fn annotated_target(&mut self, span: Span, target: ExprRef<'a>, annotation: ExprRef<'a>, has_value: bool) {
        let mut kept_name = None;
        match target.kind {
            ExprKind::Name(name) if !target.parenthesized => {
                let mangled = self.mangled(name);
                if self.current != ScopeId::MODULE && self.scope().has(mangled, GLOBAL | NONLOCAL) {
                    let keyword = if self.scope().has(mangled, GLOBAL) { "global" } else { "nonlocal" };
                    self.context.fail(span, format!("annotated name '{name}' can't be {keyword}"));
                }
                self.note(name, BOUND | ANNOTATED, target.span);
                kept_name = self.scope().kind.has_namespace().then_some(mangled);
            }
            ExprKind::Name(_) if !has_value => {}
            _ => self.target(target, BOUND),
        }
        if self.context.annotations == Annotations::Dropped {
            return;
        }
        let Some(name) = kept_name else {
            return self.open(annotation, Role::Annotations, ANNOTATION, |this| {
                this.start_annotations(false);
                this.expr(annotation);
            });
        };
        // Anyone can read a module's annotations while it is still running.
        let is_conditional = self.nesting.in_compound_statement || self.current == ScopeId::MODULE;
        let number = self.scope().annotations.len();
        self.scopes.annotation_numbers.insert(std::ptr::from_ref(annotation).addr(), number);
        self.scope().annotations.push(Annotation { name, value: annotation, is_conditional });
        let id = self.scope().annotation_scope.unwrap_or_else(|| self.add_scope(ANNOTATION, Some(self.current)));
        self.scope().annotation_scope = Some(id);
        self.inside(id, |this| {
            this.start_annotations(true);
            if is_conditional {
                this.note_implicit(EXECUTED_ANNOTATIONS, READ);
            }
            this.expr(annotation);
        });
    }
}

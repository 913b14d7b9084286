//! Annotations, type parameters and aliases: hidden functions that run only when someone asks (PEPs 649 and 695).

use super::*;
use crate::compile::context::Annotations;
use crate::compile::scope::{Annotation, EXECUTED_ANNOTATIONS, Role};
use crate::syntax::ast::{Function, TypeAlias, TypeParam, TypeParamKind};
use crate::syntax::unparse;

/// The highest of the formats that an `__annotate__` function implements itself, which all ask for plain values.
const LAST_VALUE_FORMAT: i128 = 2;

impl<'a> Generator<'_, 'a> {
    /// Makes what the annotated assignments of a module or a class record themselves in.
    pub(super) fn prepare_annotations(&mut self, span: Span) {
        if let Some(cell) = self.scope().implicit_cell(EXECUTED_ANNOTATIONS) {
            self.emit_all(span, [Op::BuildSet { len: 0 }, Op::StoreCell { cell }]);
        }
        if self.context.annotations == Annotations::Strings && !self.scope().annotations.is_empty() {
            let (name, found) = (self.name_id_of("__annotations__"), self.label());
            self.emit_all(span, [Op::LoadNamespace, Op::LookUp { name, found }, Op::BuildDict { len: 0 }]);
            self.bind(found);
            self.emit(span, Op::Store { from: Src::Stack, to: Dst::Name(name) });
        }
    }

    pub(super) fn annotated_assignment(
        &mut self,
        target: ExprRef<'a>,
        annotation: ExprRef<'a>,
        value: Option<ExprRef<'a>>,
    ) {
        let span = target.span;
        match value {
            Some(_) => self.assign(target, value),
            None => target.kind.for_each_child(|part| self.evaluate(part)),
        }
        let kept = &self.scope().annotations;
        let Some(index) = self.scopes.annotation_number(annotation) else { return };
        if self.context.annotations == Annotations::Strings {
            let (container, index) = (self.name_id_of("__annotations__"), Folded::text(kept[index].name.as_str()));
            let index = self.constant_source(index);
            self.push_annotation(annotation);
            self.emit(span, Op::SetItem { value: Src::Stack, container: Src::Name(container), index });
        } else if let Some(cell) =
            self.scope().implicit_cell(EXECUTED_ANNOTATIONS).filter(|_| kept[index].is_conditional)
        {
            let value = self.constant_source(Folded::Int(index as i128));
            self.emit_all(span, [Op::LoadCell { cell }, Op::SetAdd { value, depth: 1 }, Op::Pop]);
        }
    }

    /// Gives a module or a class the function that evaluates its annotations, if it has any.
    pub(super) fn store_annotate_function(&mut self, span: Span, name: &str) {
        if let Some(scope) = self.scope().annotation_scope.filter(|_| self.context.annotations == Annotations::Lazy) {
            let header = self.hidden_header("__annotate__", span, 1);
            self.annotate_function(span, scope, header, &self.scope().annotations);
            self.store_implicit(span, Src::Stack, name);
        }
    }

    pub(super) fn function_annotations(&mut self, span: Span, function: &'a Function<'a>, qualname: &str) {
        let annotations = function.annotations().map(|(name, value)| {
            let name = name.map_or(self.context.names.intern("return"), |name| self.mangled(name));
            Annotation { name, value, is_conditional: false }
        });
        let annotations: Vec<_> = annotations.collect();
        let qualname = [qualname, ".__annotate__"].concat().into();
        let header = Header { qualname, ..self.hidden_header("__annotate__", span, 1) };
        self.annotate_function(span, self.scopes.opened_by(function, Role::Annotations), header, &annotations);
    }

    fn refuse_other_formats(&mut self, span: Span) {
        let (left, right) = (Src::Local(Local(0)), self.constant_source(Folded::Int(LAST_VALUE_FORMAT)));
        let (target, refusal) = (self.label(), Src::Global(self.name_id_of("NotImplementedError")));
        let test = Op::JumpIfCompare { op: Comparison::Gt, when: false, left, right, target };
        self.emit_all(span, [test, Op::Load { from: refusal }, Op::Raise { cause: false }]);
        self.bind(target);
    }

    fn annotate_function(&mut self, span: Span, scope: ScopeId, header: Header, annotations: &[Annotation<'a>]) {
        self.plain_function(scope, header, span, |this| {
            this.refuse_other_formats(span);
            this.emit(span, Op::BuildDict { len: 0 });
            for (index, &Annotation { name, value, is_conditional }) in (0..).zip(annotations) {
                let target = this.label();
                if is_conditional {
                    let item = this.constant_source(Folded::Int(index));
                    this.load_implicit(span, EXECUTED_ANNOTATIONS);
                    this.emit(span, Op::JumpIfIn { when: false, item, container: Src::Stack, target });
                }
                let key = this.constant_source(Folded::text(name.as_str()));
                this.push_annotation(value);
                this.emit(value.span, Op::DictInsert { key, value: Src::Stack, depth: 1 });
                this.bind(target);
            }
            this.emit(span, Op::Return { value: Src::Stack });
        });
    }

    fn push_annotation(&mut self, annotation: ExprRef<'a>) {
        if self.context.annotations == Annotations::Strings {
            let text = self.context.arena.alloc_str(&unparse(annotation));
            self.push_constant(annotation.span, Folded::text(text));
        } else {
            self.push_type(annotation);
        }
    }

    /// Pushes a type, where `*Ts` stands for the one thing that iterating over `Ts` gives.
    fn push_type(&mut self, expr: ExprRef<'a>) {
        let ExprKind::Starred(variadic) = expr.kind else { return self.push(expr) };
        let from = self.operand(variadic);
        self.emit(expr.span, Op::Unpack { from, len: 1 });
    }

    pub(super) fn push_typing_helper(&mut self, span: Span, name: &str) {
        let name = self.name_id_of(name);
        self.emit(span, Op::LoadTypingHelper { name });
    }

    /// Pushes the function in which a generic definition is made. It takes `count` arguments, and returns what `body`
    /// pushes.
    pub(super) fn generic_function<Node>(
        &mut self,
        span: Span,
        node: &Node,
        name: Name,
        count: u32,
        body: impl FnOnce(&mut Self),
    ) {
        let header = self.hidden_header(&format!("<generic parameters of {name}>"), span, count);
        self.plain_function(self.scopes.opened_by(node, Role::TypeParams), header, span, |this| {
            body(this);
            this.emit(span, Op::Return { value: Src::Stack });
        });
    }

    /// Binds type parameters, and pushes a tuple of them.
    pub(super) fn push_type_params(&mut self, span: Span, params: &[TypeParam<'a>]) {
        for param in params {
            let ast::Identifier { name, span } = param.name;
            let constraints = param.bound.filter(|bound| matches!(bound.kind, ExprKind::Tuple(_)));
            let limits = [param.bound.filter(|_| constraints.is_none()), constraints, param.default];
            let (helper, lazy) = match param.kind {
                TypeParamKind::TypeVar => ("make_type_var", &limits[..]),
                TypeParamKind::TypeVarTuple => ("make_type_var_tuple", &limits[2..]),
                TypeParamKind::ParamSpec => ("make_param_spec", &limits[2..]),
            };
            self.push_typing_helper(span, helper);
            self.push_constant(span, Folded::text(name.as_str()));
            for value in lazy {
                match value {
                    Some(value) => self.push_lazy(name, value),
                    None => self.push_constant(span, Folded::None),
                }
            }
            self.emit_all(span, [Op::Call { count: 1 + lazy.len() as u32 }, Op::Copy { depth: 1 }]);
            self.store_variable(span, Src::Stack, name);
        }
        self.emit(span, Op::BuildTuple { len: params.len() as u32 });
    }

    /// Pushes a function that evaluates `value`, in the format that it is given or else as a plain value.
    fn push_lazy(&mut self, name: Name<'a>, value: ExprRef<'a>) {
        let (span, header) = (value.span, self.hidden_header(name.as_str(), value.span, 1));
        self.push_constant(span, Folded::Tuple(&[Folded::Int(1)]));
        let child = self.child(self.scopes.opened_by(value, Role::Lazy), header, span, |this| {
            this.refuse_other_formats(span);
            this.push_type(value);
            this.emit(span, Op::Return { value: Src::Stack });
        });
        self.emit(span, Op::MakeFunction { child, defaults: true, keyword_defaults: false, annotate: false });
    }

    pub(super) fn type_alias(&mut self, span: Span, alias: &'a TypeAlias<'a>) {
        let name = alias.name.name;
        let make_alias = |this: &mut Self| {
            this.push_typing_helper(span, "make_alias");
            this.push_constant(span, Folded::text(name.as_str()));
            this.push_type_params(span, alias.type_params);
            this.push_lazy(name, alias.value);
            this.emit(span, Op::Call { count: 3 });
        };
        if alias.type_params.is_empty() {
            make_alias(self);
        } else {
            self.generic_function(span, alias, name, 0, make_alias);
            self.emit(span, Op::Call { count: 0 });
        }
        self.store_variable(span, Src::Stack, name);
    }
}

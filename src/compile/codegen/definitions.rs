//! The bodies of modules, functions and classes, and the statements that define the last two.

use super::statements::last_span;
use super::*;
use crate::compile::scope::{CLASS, CLASS_DICT, GENERIC_BASE, Role, TYPE_PARAMS};
use crate::syntax::ast::{Argument, ArgumentKind, Class, Exprs, Function, Param, ParamKind};

const TAB_WIDTH: usize = 8;

/// Which of a function's two collections of defaults there are.
#[derive(Clone, Copy)]
struct Defaults {
    positional: bool,
    keyword: bool,
}

impl<'a> Generator<'_, 'a> {
    pub(super) fn module(&mut self, body: ast::Block<'a>) {
        let start = body.first().map_or_else(Span::default, |first| first.span);
        self.prepare_annotations(start);
        self.store_annotate_function(start, "__annotate__");
        if self.mode != Mode::Interactive {
            self.store_docstring(body);
        }
        self.statements(body);
        self.return_none(last_span(body));
    }

    fn store_docstring(&mut self, body: ast::Block<'a>) {
        if let Some(text) = self.context.docstring(body) {
            let text = self.context.arena.alloc_slice_copy(&without_indent(text));
            self.store_constant(body[0].span, Folded::Str(text), "__doc__");
        }
    }

    fn store_constant(&mut self, span: Span, value: Folded<'a>, name: &str) {
        let from = self.constant_source(value);
        self.store_implicit(span, from, name);
    }

    /// Compiles a definition between the evaluation of its decorators and their calls, and binds its name.
    fn decorated(&mut self, span: Span, decorators: Exprs<'a>, name: Name<'a>, define: impl FnOnce(&mut Self)) {
        decorators.iter().for_each(|decorator| self.push(decorator));
        define(self);
        decorators.iter().rev().for_each(|decorator| self.emit(decorator.span, Op::Call { count: 1 }));
        self.store_variable(span, Src::Stack, name);
    }

    pub(super) fn function_definition(&mut self, span: Span, function: &'a Function<'a>) {
        let name = function.name.name;
        let mut header = self.header(name, function.decorators.first().map_or(span, |first| first.span));
        header.doc = self.context.docstring(function.body).map(|text| without_indent(text).into());
        self.decorated(span, function.decorators, name, |this| {
            if function.type_params.is_empty() {
                let defaults = this.push_defaults(span, function.params);
                return this.function(span, function, header, defaults);
            }
            let defaults = defaults_of(function.params);
            let count = u32::from(defaults.positional) + u32::from(defaults.keyword);
            this.generic_function(span, function, name, count, |this| {
                this.push_type_params(span, function.type_params);
                (0..count).for_each(|slot| this.emit(span, Op::Load { from: Src::Local(Local(slot)) }));
                this.function(span, function, header, defaults);
                let set =
                    Op::SetAttr { value: Src::Stack, object: Src::Stack, name: this.name_id_of("__type_params__") };
                this.emit_all(span, [Op::Swap { depth: 2 }, Op::Copy { depth: 2 }, set]);
            });
            this.push_defaults(span, function.params);
            this.emit(span, Op::Call { count });
        });
    }

    /// Replaces the defaults on the stack with a function.
    fn function(&mut self, span: Span, function: &'a Function<'a>, header: Header, defaults: Defaults) {
        let annotate = self.context.keeps_annotations_of(function);
        if annotate {
            self.function_annotations(span, function, &header.qualname);
        }
        let has_doc = header.doc.is_some();
        let header = Header { parameters: parameters_of(function.params), ..header };
        let child = self.child(self.scopes.opened_by(function, Role::Body), header, span, |this| {
            let first = function.params.first().filter(|first| first.kind <= ParamKind::Positional);
            this.unit.receiver = first.map(|first| first.name.name);
            this.statements(&function.body[usize::from(has_doc)..]);
            this.return_none(last_span(function.body));
        });
        let Defaults { positional: defaults, keyword: keyword_defaults } = defaults;
        self.emit(span, Op::MakeFunction { child, defaults, keyword_defaults, annotate });
    }

    pub(super) fn lambda(&mut self, lambda: ExprRef<'a>, params: &[Param<'a>], body: ExprRef<'a>) {
        let span = lambda.span;
        let Defaults { positional: defaults, keyword: keyword_defaults } = self.push_defaults(span, params);
        let header = Header { parameters: parameters_of(params), ..self.hidden_header("<lambda>", span, 0) };
        let child = self.child(self.scopes.opened_by(lambda, Role::Body), header, span, |this| this.return_value(body));
        self.emit(span, Op::MakeFunction { child, defaults, keyword_defaults, annotate: false });
    }

    fn push_defaults(&mut self, span: Span, params: &[Param<'a>]) -> Defaults {
        let (positional, keyword) =
            params.split_at(params.partition_point(|param| param.kind <= ParamKind::Positional));
        let defaults = defaults_of(params);
        if defaults.positional {
            let values: Vec<_> = positional.iter().filter_map(|param| param.default).collect();
            let values = self.context.arena.alloc_slice_copy(&values);
            match fold::fold_all(values, self.context.arena) {
                Some(constants) => self.push_constant(span, Folded::Tuple(constants)),
                None => self.tuple(span, values),
            }
        }
        if defaults.keyword {
            let mut len = 0;
            for (name, default) in keyword.iter().filter_map(|param| Some((param.name.name, param.default?))) {
                let name = self.mangled(name);
                self.push_constant(span, Folded::text(name.as_str()));
                self.push(default);
                len += 1;
            }
            self.emit(span, Op::BuildDict { len });
        }
        defaults
    }

    pub(super) fn class_definition(&mut self, span: Span, class: &'a Class<'a>) {
        let name = class.name.name;
        let header = self.header(name, class.decorators.first().map_or(span, |first| first.span));
        self.decorated(span, class.decorators, name, |this| {
            if class.type_params.is_empty() {
                return this.class(span, class, header, class.arguments);
            }
            this.generic_function(span, class, name, 0, |this| {
                this.push_type_params(span, class.type_params);
                this.store_implicit(span, Src::Stack, TYPE_PARAMS);
                this.push_typing_helper(span, "generic_base");
                this.load_implicit(span, TYPE_PARAMS);
                this.emit(span, Op::Call { count: 1 });
                this.store_implicit(span, Src::Stack, GENERIC_BASE);
                // `Generic[...]` is the last base.
                let kind = ExprKind::Name(this.intern(GENERIC_BASE));
                let value = this.context.arena.alloc(ast::Expr::leaf(span, kind));
                let mut arguments = class.arguments.to_vec();
                let last_base = arguments.iter().rposition(|argument| argument.kind == ArgumentKind::Positional);
                let base = Argument { kind: ArgumentKind::Positional, value, span };
                arguments.insert(last_base.map_or(0, |last| last + 1), base);
                this.class(span, class, header, &arguments);
            });
            this.emit(span, Op::Call { count: 0 });
        });
    }

    fn class(&mut self, span: Span, class: &'a Class<'a>, header: Header, arguments: &[Argument<'a>]) {
        let (qualname, first_line) = (self.context.arena.alloc_str(&header.qualname), header.first_line);
        self.emit(span, Op::LoadBuildClass);
        self.plain_function(self.scopes.opened_by(class, Role::Body), header, span, |this| {
            let module = Src::Name(this.name_id_of("__name__"));
            this.store_implicit(span, module, "__module__");
            this.store_constant(span, Folded::text(qualname), "__qualname__");
            this.store_constant(span, Folded::Int(first_line.into()), "__firstlineno__");
            if !class.type_params.is_empty() {
                this.load_implicit(span, TYPE_PARAMS);
                this.store_implicit(span, Src::Stack, "__type_params__");
            }
            if let Some(cell) = this.scope().implicit_cell(CLASS_DICT) {
                this.emit_all(span, [Op::LoadNamespace, Op::StoreCell { cell }]);
            }
            this.prepare_annotations(span);
            this.store_docstring(class.body);
            this.statements(class.body);
            this.finish_class(last_span(class.body));
        });
        self.push_constant(span, Folded::text(class.name.name.as_str()));
        self.call_with(span, 2, arguments);
    }

    fn finish_class(&mut self, span: Span) {
        self.store_annotate_function(span, "__annotate_func__");
        let mut attributes = self.scope().static_attributes.clone();
        attributes.sort_unstable_by_key(|name| name.as_str());
        attributes.dedup();
        self.store_constant(span, self.tuple_of_names(attributes), "__static_attributes__");
        if let Some(cell) = self.scope().implicit_cell(CLASS_DICT) {
            self.emit(span, Op::LoadClosure { cell });
            self.store_implicit(span, Src::Stack, "__classdictcell__");
        }
        let Some(cell) = self.scope().implicit_cell(CLASS) else { return self.return_none(span) };
        self.emit_all(span, [Op::LoadClosure { cell }, Op::Copy { depth: 1 }]);
        self.store_implicit(span, Src::Stack, "__classcell__");
        self.emit(span, Op::Return { value: Src::Stack });
    }
}

fn defaults_of(params: &[Param]) -> Defaults {
    let any = |keyword| {
        params.iter().any(|param| param.default.is_some() && (param.kind == ParamKind::KeywordOnly) == keyword)
    };
    Defaults { positional: any(false), keyword: any(true) }
}

fn parameters_of(params: &[Param]) -> Parameters {
    let count = |kind| params.iter().filter(|param| param.kind == kind).count() as u32;
    Parameters {
        positional: count(ParamKind::PositionalOnly) + count(ParamKind::Positional),
        positional_only: count(ParamKind::PositionalOnly),
        keyword_only: count(ParamKind::KeywordOnly),
        star: count(ParamKind::VarPositional) > 0,
        double_star: count(ParamKind::VarKeyword) > 0,
    }
}

/// A docstring as `__doc__` has it: tabs expanded, and the margin that its later lines share removed.
fn without_indent(text: &[u8]) -> Vec<u8> {
    let expanded = text.contains(&b'\t').then(|| expand_tabs(text));
    let text = expanded.as_deref().unwrap_or(text);
    let indent = |line: &[u8]| line.iter().take_while(|&&byte| byte == b' ').count();
    let lines = text.split_inclusive(|&byte| byte == b'\n');
    let margin = lines.clone().skip(1).filter(|line| !matches!(line[indent(line)..], [] | [b'\n'])).map(indent).min();
    let mut cleaned = Vec::with_capacity(text.len());
    for (index, line) in lines.enumerate() {
        let removed = if index == 0 { indent(line) } else { indent(line).min(margin.unwrap_or(0)) };
        cleaned.extend_from_slice(&line[removed..]);
    }
    cleaned
}

fn expand_tabs(text: &[u8]) -> Vec<u8> {
    let (mut expanded, mut column) = (Vec::new(), 0);
    for &byte in text {
        let width = if byte == b'\t' { TAB_WIDTH - column % TAB_WIDTH } else { 1 };
        expanded.extend(std::iter::repeat_n(if byte == b'\t' { b' ' } else { byte }, width));
        column = match byte {
            b'\n' | b'\r' => 0,
            0x80..0xc0 => column,
            _ => column + width,
        };
    }
    expanded
}

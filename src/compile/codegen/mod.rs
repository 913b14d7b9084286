//! Turns the tree into instructions.
//!
//! One [`Generator`] walks the whole source, and fills a [`Unit`] for each code object on the way. Its methods are
//! spread over the files of this folder by theme. A method named for an expression leaves one more value on the
//! stack, and one named for a statement leaves the stack as it was.

mod annotations;
mod assignments;
mod awaiting;
mod blocks;
mod calls;
mod conditions;
mod definitions;
mod displays;
mod expressions;
mod groups;
mod operands;
mod patterns;
mod statements;
mod templates;

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::assembler::Assembler;
use super::context::{Annotations, Context};
use super::fold::Folded;
use super::scope::{Scope, ScopeId, ScopeKind, Scopes};
use super::*;
use crate::syntax::ast::{self, ExprKind, ExprRef, Name, StmtKind};
use crate::syntax::{Lines, Span};

pub fn generate<'a>(
    body: ast::Block<'a>,
    mode: Mode,
    source: &Rc<Source>,
    scopes: &Scopes<'a>,
    context: &mut Context<'a>,
) -> Rc<Code> {
    let mut generator = Generator {
        context,
        scopes,
        source,
        mode,
        lines: Lines::new(&source.text),
        recent_line: (0, 0..0),
        shared_names: FxHashMap::default(),
        budget: 100_000 + 16 * source.text.len(),
        unit: Unit::new(ScopeId::MODULE, String::new()),
    };
    generator.make_cells(Span::default());
    match body {
        [ast::Stmt { kind: StmtKind::Expr(value), .. }] if mode == Mode::Eval => generator.return_value(value),
        _ => generator.module(body),
    }
    let unit = std::mem::replace(&mut generator.unit, Unit::new(ScopeId::MODULE, String::new()));
    let name = super::Name::from("<module>");
    generator.finish(unit, Header { name: name.clone(), qualname: name, first_line: 1, ..Header::default() })
}

struct Generator<'g, 'a> {
    context: &'g mut Context<'a>,
    scopes: &'g Scopes<'a>,
    source: &'g Rc<Source>,
    mode: Mode,
    lines: Lines<'g>,
    /// The line last looked up and the offsets on it. The next instruction is most often on it too.
    recent_line: (u32, Range<u32>),
    shared_names: FxHashMap<Name<'a>, super::Name>,
    /// How many more statements and exits to compile. Clean-up is repeated for each way out, so nesting multiplies it.
    budget: usize,
    unit: Unit<'a>,
}

/// A code object in the making.
struct Unit<'a> {
    /// The scope being compiled: the unit's own, or a comprehension inlined in it.
    scope: ScopeId,
    /// What the qualified names of the definitions inside start with.
    prefix: String,
    /// The first parameter of a function, which `super()` binds to.
    receiver: Option<Name<'a>>,
    asm: Assembler,
    blocks: Vec<blocks::Block<'a>>,
    names: Pool<Name<'a>>,
    constants: Pool<Folded<'a>>,
    children: Vec<Rc<Code>>,
}

impl Unit<'_> {
    fn new(scope: ScopeId, prefix: String) -> Self {
        let (names, constants) = (Pool(FxHashMap::default(), Vec::new()), Pool(FxHashMap::default(), Vec::new()));
        Unit {
            scope,
            prefix,
            receiver: None,
            asm: Assembler::new(),
            blocks: Vec::new(),
            names,
            constants,
            children: Vec::new(),
        }
    }
}

/// Numbers distinct items in order of arrival.
struct Pool<T>(FxHashMap<T, u32>, Vec<T>);

impl<T: Copy + Eq + std::hash::Hash> Pool<T> {
    fn index_of(&mut self, item: T) -> u32 {
        *self.0.entry(item).or_insert_with(|| {
            self.1.push(item);
            self.1.len() as u32 - 1
        })
    }
}

/// What is known of a code object before its body is compiled.
#[derive(Default)]
struct Header {
    name: super::Name,
    qualname: super::Name,
    first_line: u32,
    doc: Option<Box<[u8]>>,
    parameters: Parameters,
}

impl<'g, 'a> Generator<'g, 'a> {
    fn scope(&self) -> &'g Scope<'a> {
        &self.scopes[self.unit.scope]
    }

    /// The scope that owns the frame.
    fn frame(&self) -> &'g Scope<'a> {
        &self.scopes[self.scope().frame]
    }

    fn position(&mut self, span: Span) -> Position {
        if !self.recent_line.1.contains(&span.start) {
            let line = self.lines.line(span.start);
            self.recent_line = (line, self.lines.offsets(line));
        }
        Position { line: self.recent_line.0, start: span.start, end: span.end }
    }

    fn emit(&mut self, span: Span, op: Op) {
        let position = self.position(span);
        self.unit.asm.emit(op, position);
    }

    fn emit_all<const N: usize>(&mut self, span: Span, ops: [Op; N]) {
        ops.into_iter().for_each(|op| self.emit(span, op));
    }

    /// Has a tracer stop at this line here, though it may get no instruction.
    fn mark(&mut self, span: Span) {
        let line = self.position(span).line;
        self.unit.asm.mark(line);
    }

    fn label(&mut self) -> Label {
        self.unit.asm.label()
    }

    fn bind(&mut self, label: Label) {
        self.unit.asm.bind(label);
    }

    fn jump(&mut self, span: Span, target: Label) {
        self.emit(span, Op::Jump { target });
    }

    fn constant(&mut self, value: Folded<'a>) -> ConstId {
        ConstId(self.unit.constants.index_of(value))
    }

    fn constant_source(&mut self, value: Folded<'a>) -> Src {
        Src::Const(self.constant(value))
    }

    fn push_constant(&mut self, span: Span, value: Folded<'a>) {
        let from = self.constant_source(value);
        self.emit(span, Op::Load { from });
    }

    fn tuple_of_names(&self, names: impl IntoIterator<Item = Name<'a>>) -> Folded<'a> {
        let names: Vec<_> = names.into_iter().map(|name| Folded::text(name.as_str())).collect();
        Folded::Tuple(self.context.arena.alloc_slice_copy(&names))
    }

    fn intern(&mut self, name: &str) -> Name<'a> {
        self.context.names.intern(name)
    }

    fn mangled(&mut self, name: Name<'a>) -> Name<'a> {
        self.context.mangle(self.scope().privacy, name)
    }

    /// The index of a name, made private if it is written so.
    fn name_id(&mut self, name: Name<'a>) -> NameId {
        let name = self.mangled(name);
        NameId(self.unit.names.index_of(name))
    }

    fn name_id_of(&mut self, name: &str) -> NameId {
        let name = self.intern(name);
        self.name_id(name)
    }

    fn shared(&mut self, name: Name<'a>) -> super::Name {
        self.shared_names.entry(name).or_insert_with(|| name.as_str().into()).clone()
    }

    fn header(&mut self, name: Name<'a>, start: Span) -> Header {
        let mangled = self.mangled(name);
        let is_top_level = self.unit.prefix.is_empty() || self.frame().declares_global(mangled);
        let name = self.shared(name);
        let qualname = if is_top_level { name.clone() } else { [&self.unit.prefix, &*name].concat().into() };
        Header { name, qualname, first_line: self.position(start).line, ..Header::default() }
    }

    /// The header of a function that the source does not define by name.
    fn hidden_header(&mut self, name: &str, span: Span, positional: u32) -> Header {
        let name = self.intern(name);
        let parameters = Parameters { positional, positional_only: positional, ..Parameters::default() };
        Header { parameters, ..self.header(name, span) }
    }

    /// Compiles a code object inside the current one. `body` must end it with a return.
    fn child(&mut self, scope: ScopeId, header: Header, span: Span, body: impl FnOnce(&mut Self)) -> ChildId {
        let prefix = match self.scopes[scope].kind {
            ScopeKind::Function => [&header.qualname, ".<locals>."].concat(),
            ScopeKind::Typing(_) => self.unit.prefix.clone(),
            _ => [&header.qualname, "."].concat(),
        };
        let outer = std::mem::replace(&mut self.unit, Unit::new(scope, prefix));
        let Parameters { positional, keyword_only, star, double_star, .. } = header.parameters;
        for slot in 0..positional + keyword_only + u32::from(star) + u32::from(double_star) {
            self.unit.asm.set_assigned(Local(slot), true);
        }
        self.make_cells(span);
        body(self);
        let unit = std::mem::replace(&mut self.unit, outer);
        let code = self.finish(unit, header);
        self.unit.children.push(code);
        ChildId(self.unit.children.len() as u32 - 1)
    }

    /// Pushes a function that has no defaults and no annotations.
    fn plain_function(&mut self, scope: ScopeId, header: Header, span: Span, body: impl FnOnce(&mut Self)) {
        let child = self.child(scope, header, span, body);
        self.emit(span, Op::MakeFunction { child, defaults: false, keyword_defaults: false, annotate: false });
    }

    fn make_cells(&mut self, span: Span) {
        for (slot, info) in (0..).map(Local).zip(&self.scope().slots) {
            if info.is_cell && !info.is_hidden {
                self.emit(span, Op::MakeCell { slot });
            }
        }
    }

    /// The flags of a scope's code, once its parent is the current one again.
    fn flags(&self, id: ScopeId, header: &Header) -> u32 {
        let scope = &self.scopes[id];
        let is_function = !scope.kind.has_namespace();
        let flags = [
            (code_flag::FUNCTION, is_function),
            (code_flag::STAR, header.parameters.star),
            (code_flag::DOUBLE_STAR, header.parameters.double_star),
            (code_flag::NESTED, is_function && self.scopes.is_nested(id)),
            (code_flag::GENERATOR, scope.is_generator && !scope.is_async),
            (code_flag::COROUTINE, scope.is_async && !scope.is_generator),
            (code_flag::ASYNC_GENERATOR, scope.is_async && scope.is_generator),
            (code_flag::FUTURE_ANNOTATIONS, self.context.annotations == Annotations::Strings),
            (code_flag::HAS_DOCSTRING, header.doc.is_some()),
            (code_flag::METHOD, scope.kind == ScopeKind::Function && self.scope().kind == ScopeKind::Class),
        ];
        flags.into_iter().map(|(flag, is_set)| flag * u32::from(is_set)).sum()
    }

    /// Completes a unit, once its parent is the current one again.
    fn finish(&mut self, unit: Unit<'a>, header: Header) -> Rc<Code> {
        let Unit { scope, mut asm, names, constants, children, .. } = unit;
        let flags = self.flags(scope, &header);
        let Header { name, qualname, first_line, doc, parameters } = header;
        let (scopes, parent) = (self.scopes, self.unit.scope);
        let scope = &scopes[scope];
        asm.finish();
        let locals = scope.slots.iter().map(|slot| {
            let name = if slot.name.as_str() == scope::FORMAT { "format".into() } else { self.shared(slot.name) };
            LocalInfo { name, is_cell: slot.is_cell, is_hidden: slot.is_hidden }
        });
        let body = Body {
            locals: locals.collect(),
            names: names.1.into_iter().map(|name| self.shared(name)).collect(),
            constants: constants.1.into_iter().map(Constant::from).collect(),
            children,
            ops: asm.ops,
            positions: asm.positions.into_boxed_slice().into(),
            operand_positions: asm.operand_positions.into(),
            handlers: asm.handlers,
            silent_lines: asm.silent_lines,
        };
        Rc::new(Code {
            name,
            qualname,
            flags,
            kind: match scope.kind {
                _ if scope.is_generator || scope.is_async => CodeKind::Generator,
                ScopeKind::Module => CodeKind::Module,
                ScopeKind::Class => CodeKind::Class,
                _ => CodeKind::Function,
            },
            first_line,
            parameters,
            free: scope
                .free
                .iter()
                .map(|&(name, binder)| (self.shared(name), scopes.cell(parent, name, binder)))
                .collect(),
            source: self.source.clone(),
            local_count: body.locals.len() as u32,
            max_stack: asm.max_stack,
            doc: doc.map(Into::into),
            body: body.into(),
        })
    }
}

//! The built-in `compile`: from source or a tree, to a tree or code.

use std::rc::Rc;

use super::evaluation::source_of;
use crate::compile::{Mode, Options, Source, Stop, code_flag, compile_tree};
use crate::object::poll;
use crate::prelude::*;
use crate::stdlib::ast;
use crate::syntax::ast::Block;
use crate::syntax::nodes::{self, ExportOptions, Invalid, Kind};
use crate::syntax::{self, Arena, ErrorClass, Span, SyntaxError, SyntaxResult, Tree};
use crate::vm::routine::RoutineData;
use crate::vm::{Frame, source};

/// The flags that are no feature of `__future__`.
pub mod flag {
    pub const DONT_IMPLY_DEDENT: u32 = 0x200;
    pub const ONLY_AST: u32 = 0x400;
    pub const TYPE_COMMENTS: u32 = 0x1000;
    pub const TOP_LEVEL_AWAIT: u32 = 0x2000;
    pub const INCOMPLETE_INPUT: u32 = 0x4000;
    pub const OPTIMIZED_AST: u32 = 0x8000;
}

/// All those, and the features.
const KNOWN_FLAGS: u32 = 0x1fe_f610;

/// The options for code that the running code compiles.
pub(super) fn inherited_options() -> Options {
    let keeps_text = |routine: &RoutineData| routine.compiled().has(code_flag::FUTURE_ANNOTATIONS);
    Options {
        keeps_annotations_as_text: Frame::with_current_routine(|routine| routine.is_some_and(keeps_text)),
        ..source::default_options()
    }
}

/// What a mode asks beyond the grammar: no indent before an expression; at a prompt, one statement, and a blank line
/// after a compound one.
fn check_shape(body: Block, text: &str, mode: Mode, flags: u32) -> SyntaxResult<()> {
    let is_on_later_line =
        |pair: &&[syntax::ast::Stmt]| text[Span::new(pair[0].end(), pair[1].span.start).range()].contains('\n');
    if let Some(pair) = body.windows(2).filter(|_| mode == Mode::Interactive).find(is_on_later_line) {
        let end = Span::new(pair[0].end(), pair[0].end());
        return Err(SyntaxError::new(end, "multiple statements found while compiling a single statement"));
    }
    let code = text.trim_start_matches([' ', '\t']);
    if mode == Mode::Eval && code.len() < text.len() && !code.starts_with(['#', '\r', '\n']) {
        let indent = Span::new(0, (text.len() - code.len()) as u32);
        return Err(SyntaxError::new(indent, "unexpected indent").with_class(ErrorClass::Indentation));
    }
    let last_line = text.rsplit('\n').next().unwrap_or_default();
    let may_go_on = mode == Mode::Interactive && !last_line.is_empty() || last_line.starts_with([' ', '\t']);
    let is_unfinished = match body.last() {
        Some(last) => flags & flag::DONT_IMPLY_DEDENT != 0 && last.is_compound() && may_go_on,
        None => mode == Mode::Interactive,
    };
    let end = Span::new(text.len() as u32, text.len() as u32);
    if is_unfinished { Err(SyntaxError::new(end, "invalid syntax").incomplete_if(true)) } else { Ok(()) }
}

/// What `compile` has been asked for.
#[derive(Clone, Copy)]
struct Request {
    mode: Mode,
    flags: u32,
    /// The minor version of Python whose grammar a tree must keep to.
    version: u32,
    options: Options,
}

impl Request {
    fn has(self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    fn on_source(self, source: &Rc<Source>) -> PyResult {
        let arena = Arena::new();
        let parsed = syntax::parse_until(Stop(poll::stop_flag()), &source.text, self.mode, &arena);
        check_interrupt()?;
        let checked =
            parsed.and_then(|tree| check_shape(tree.body, &source.text, self.mode, self.flags).map(|()| tree));
        let tree = checked.map_err(|mut error| {
            if error.incomplete && self.has(flag::INCOMPLETE_INPUT) {
                (error.class, error.message) = (ErrorClass::Incomplete, "incomplete input".to_owned());
            }
            source::syntax_error(&error, source)
        })?;
        self.finish(tree, &arena, source)
    }

    fn on_objects(self, objects: &Value, file_name: String) -> PyResult {
        let kind = match self.mode {
            Mode::Eval => Kind::Expression,
            Mode::Interactive => Kind::Interactive,
            Mode::Signature => Kind::FunctionType,
            Mode::Module | Mode::Library => Kind::Module,
        };
        let arena = Arena::new();
        let (root, text) = ast::read(objects, kind, &arena)?;
        if kind == Kind::FunctionType || self.has(flag::ONLY_AST) && !self.has(flag::OPTIMIZED_AST) {
            return Ok(objects.clone());
        }
        let source = Rc::new(Source { file_name, text: text.into() });
        let tree = nodes::import(root, &arena).map_err(|invalid| match invalid {
            Invalid::Value(message) => error!(VALUE_ERROR, "{message}"),
            Invalid::Type(message) => error!(TYPE_ERROR, "{message}"),
            Invalid::TooDeep => error!(RECURSION_ERROR, "maximum recursion depth exceeded during compilation"),
        })?;
        self.finish(tree, &arena, &source)
    }

    fn finish<'a>(self, tree: Tree<'a>, arena: &'a Arena, source: &'a Rc<Source>) -> PyResult {
        let Request { mode, version, options, .. } = self;
        if !self.has(flag::ONLY_AST) {
            let compiled = compile_tree(tree, arena, source, mode, options, Stop(poll::stop_flag()));
            return source::accept(compiled, source).map(Value::from);
        }
        source::issue(&tree.warnings, source)?;
        let optimize = self.has(flag::OPTIMIZED_AST).then_some(options.optimize);
        let options = ExportOptions { version, has_type_comments: self.has(flag::TYPE_COMMENTS), optimize };
        let root = nodes::export(tree.body, mode, options, &source.text, arena);
        ast::write(root.map_err(|error| source::syntax_error(&error, source))?, &source.text)
    }
}

functions! { pub static FUNCTIONS;
    /// Compile source or a tree to a code object. The mode is "exec", "eval", or "single" to show values as the prompt does.
    fn compile(
        source: &Value, filename: &Value, mode: &Str, flags: isize = 0, dont_inherit: bool = false, optimize: isize = -1,
        *, _feature_version: isize = -1
    ) -> Value {
        let Some(flags) = u32::try_from(flags).ok().filter(|flags| flags & !KNOWN_FLAGS == 0) else {
            raise!(VALUE_ERROR, "compile(): unrecognised flags")
        };
        let mut options = if dont_inherit { source::default_options() } else { inherited_options() };
        options.keeps_annotations_as_text |= flags & code_flag::FUTURE_ANNOTATIONS != 0;
        options.allows_top_level_await = flags & flag::TOP_LEVEL_AWAIT != 0;
        match optimize {
            -1 => {}
            0..=2 => options.optimize = optimize as u8,
            _ => raise!(VALUE_ERROR, "compile(): invalid optimize value"),
        }
        let mode = match mode.as_bytes() {
            b"exec" => Mode::Module,
            b"eval" => Mode::Eval,
            b"single" => Mode::Interactive,
            b"func_type" if flags & flag::ONLY_AST != 0 => Mode::Signature,
            b"func_type" => raise!(VALUE_ERROR, "compile() mode 'func_type' requires flag PyCF_ONLY_AST"),
            _ => raise!(VALUE_ERROR, "compile() mode must be 'exec', 'eval' or 'single'"),
        };
        let file_name = crate::stdlib::io::path_of(filename)?.to_string_lossy().into_owned();
        let request = Request { mode, flags, version: _feature_version as u32, options };
        match source_of(source, &file_name, Mode::Module)? {
            Some(source) => request.on_source(&source),
            None if source.is_a(&ast::AST) => request.on_objects(source, file_name),
            None => raise!(TYPE_ERROR, "compile() arg 1 must be a string, bytes or AST object"),
        }
    }
}

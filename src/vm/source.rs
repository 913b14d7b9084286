//! From a script's bytes to a running module: decoding, compiling, and the errors of both.

use std::rc::Rc;

use super::routine::Routine;
use crate::compile::{self, Compiled, Mode, Options, Source, Stop};
use crate::object::poll;
use crate::prelude::*;
use crate::syntax::{ErrorClass, Lines, Location, SyntaxError, SyntaxWarning};
use crate::types::code::CodeObject;
use crate::types::codec;
use crate::types::function::Function;
use crate::types::text::View;

/// The encoding that a comment in one of the first two lines declares.
fn declared_encoding(bytes: &[u8]) -> Option<&[u8]> {
    let lines = bytes.split(|&byte| byte == b'\n').take(2).map(<[u8]>::trim_ascii_start);
    lines.take_while(|line| line.is_empty() || line.starts_with(b"#")).find_map(|line| {
        let mut after = memchr::memmem::find_iter(line, "coding").map(|at| &line[at + "coding".len()..]);
        let name = after.find_map(|rest| rest.strip_prefix(b":").or(rest.strip_prefix(b"=")))?.trim_ascii_start();
        name.split(|byte| !byte.is_ascii_alphanumeric() && !b"-_.".contains(byte))
            .next()
            .filter(|name| !name.is_empty())
    })
}

/// A source's text: UTF-8, unless it declares another encoding.
pub fn decode(bytes: Vec<u8>, file_name: &str) -> PyResult<Rc<Source>> {
    let text = match declared_encoding(&bytes) {
        Some(encoding) => match codec::decode(View::Fixed(&bytes), Some(&Str::from_encoded(encoding)?), None) {
            Ok(text) => text.to_str()?.to_owned(),
            Err(error) => raise!(SYNTAX_ERROR, "encoding problem in {file_name}: {}", error.value().str()?),
        },
        None => String::from_utf8(bytes).map_err(|error| {
            let (valid, rest) = error.as_bytes().split_at(error.utf8_error().valid_up_to());
            let line = 1 + memchr::memchr_iter(b'\n', valid).count();
            error!(
                SYNTAX_ERROR,
                "Non-UTF-8 code starting with '\\x{:02x}' in file {file_name} on line {line}, but no encoding \
                 declared; see https://peps.python.org/pep-0263/ for details",
                rest[0]
            )
        })?,
    };
    Ok(Rc::new(Source { file_name: file_name.to_owned(), text: text.into() }))
}

pub fn syntax_error(error: &SyntaxError, source: &Source) -> Error {
    let class: &Type = match error.class {
        ErrorClass::Syntax => &exc::SYNTAX_ERROR,
        ErrorClass::Indentation => &exc::INDENTATION_ERROR,
        ErrorClass::Incomplete => &exc::INCOMPLETE_INPUT_ERROR,
        ErrorClass::Tab => &exc::TAB_ERROR,
    };
    let Location { line, offset, end_line, end_offset, text } = error.span.locate(&source.text);
    let place = [
        source.file_name.as_str().into(),
        line.into(),
        offset.into(),
        format!("{text}\n").into(),
        end_line.into(),
        end_offset.into(),
    ];
    Error::with_args(class, &[error.message.as_str().into(), Tuple::from(place).into()])
}

/// The compiler's allocations cannot fail, so see first that there is memory for a large source.
pub fn check_room(source_len: usize) -> PyResult<()> {
    const BYTES_PER_BYTE: usize = 200;
    if source_len > 1 << 16 {
        u32::try_from(source_len).map_err(|_| Error::memory())?;
        crate::object::reserve::probe(source_len.saturating_mul(BYTES_PER_BYTE))?;
    }
    Ok(())
}

/// The options that the command line has asked for.
pub fn default_options() -> Options {
    Options { optimize: super::flags().optimisation, ..Options::default() }
}

pub fn compile(source: &Rc<Source>, mode: Mode) -> PyResult<CodeObject> {
    compile_with(source, mode, default_options())
}

pub fn compile_with(source: &Rc<Source>, mode: Mode, options: Options) -> PyResult<CodeObject> {
    compile_and_warn(source, mode, options).map(|(code, _)| code)
}

/// The same, and whether there was anything to warn of.
pub(super) fn compile_and_warn(source: &Rc<Source>, mode: Mode, options: Options) -> PyResult<(CodeObject, bool)> {
    check_room(source.text.len())?;
    check_interrupt()?;
    let compiled = compile::compile(source.clone(), mode, options, Stop(poll::stop_flag()));
    let has_warned = compiled.as_ref().is_ok_and(|(_, warnings)| !warnings.is_empty());
    Ok((accept(compiled, source)?, has_warned))
}

/// The compiler's output as an object, once what it has to say has been said.
pub fn accept(compiled: Compiled, source: &Source) -> PyResult<CodeObject> {
    check_interrupt()?;
    let (code, warnings) = compiled.map_err(|error| syntax_error(&error, source))?;
    issue(&warnings, source).map(|()| CodeObject::new(code))
}

/// A warning that a filter makes an error becomes a `SyntaxError`.
pub fn issue(warnings: &[SyntaxWarning], source: &Source) -> PyResult<()> {
    let lines = (!warnings.is_empty()).then(|| Lines::new(&source.text));
    for (SyntaxWarning { message, span }, lines) in warnings.iter().zip(lines.iter().cycle()) {
        if let Err(error) = super::warn_at(&exc::SYNTAX_WARNING, message, source, lines.line(span.start)) {
            error.unless(&exc::SYNTAX_WARNING)?;
            return Err(syntax_error(&SyntaxError::new(*span, message), source));
        }
    }
    Ok(())
}

/// Run code in `globals`, with its own names in `locals` if that is another mapping.
pub fn execute(code: &CodeObject, globals: &Dict, locals: Option<&Value>, closure: Tuple) -> PyResult {
    let namespace = Some(locals.unwrap_or(globals.as_value()));
    let namespace = namespace.filter(|locals| !locals.is(globals.as_value()) || !globals.is_exact());
    let routine = Routine::reused(code, globals, namespace.is_some());
    let outcome = super::run_in_namespace(&Function::with_closure(routine.clone(), closure)?, namespace);
    // Two references are the routine's and the caller's. With no other, the code will not be run again.
    if code.header().references() > 2 {
        routine.keep();
    }
    outcome
}

/// Compile and run a source that the user can read, as the body of a module.
pub fn run(source: &Rc<Source>, mode: Mode, globals: &Dict) -> PyResult {
    run_compiled(&compile(source, mode)?, globals)
}

pub fn run_compiled(code: &CodeObject, globals: &Dict) -> PyResult {
    super::traceback::remember_source(&code.code.source);
    execute(code, globals, None, Tuple::empty())
}

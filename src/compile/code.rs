//! The compiler's output: plain data, with no run-time value in it.

use std::cell::LazyCell;
use std::fmt::{self, Display, Formatter};
use std::ops::Deref;
use std::rc::Rc;

use super::name::Name;
use super::opcode::Op;
use super::operand::{CellId, Label};
use super::silent_lines::SilentLine;
use super::stored::Lazy;

/// The text that code was compiled from, kept for tracebacks.
#[derive(Debug)]
pub struct Source {
    pub file_name: String,
    pub text: SourceText,
}

/// A text, which may be unpacked only when it is first read.
#[derive(Debug)]
pub struct SourceText(LazyCell<String, Box<dyn FnOnce() -> String>>);

impl SourceText {
    pub fn lazy(unpack: impl FnOnce() -> String + 'static) -> SourceText {
        SourceText(LazyCell::new(Box::new(unpack)))
    }
}

impl<T: Into<String>> From<T> for SourceText {
    fn from(text: T) -> SourceText {
        let text = text.into();
        SourceText::lazy(|| text)
    }
}

impl Deref for SourceText {
    type Target = String;

    fn deref(&self) -> &String {
        &self.0
    }
}

/// One module, class body or function: what it takes to make a function of it. It derefs to the rest.
#[derive(Clone, Debug)]
pub struct Code {
    pub name: Name,
    pub qualname: Name,
    pub kind: CodeKind,
    /// From [`code_flag`].
    pub flags: u32,
    pub source: Rc<Source>,
    pub first_line: u32,
    pub parameters: Parameters,
    /// The variables shared with outer scopes, and where the code that makes this one finds each.
    pub free: Vec<(Name, CellId)>,
    /// The length of [`Body::locals`].
    pub local_count: u32,
    pub max_stack: u32,
    /// A function's docstring, with its indent removed. Modules and classes assign `__doc__`.
    pub doc: Option<Lazy<Box<[u8]>>>,
    pub body: Lazy<Body>,
}

/// What is needed only once code runs, or is looked into.
#[derive(Clone, Debug)]
pub struct Body {
    /// The parameters (positional, keyword-only, `*`, `**`), then the other locals.
    pub locals: Vec<LocalInfo>,
    pub names: Vec<Name>,
    pub constants: Vec<Constant>,
    pub children: Vec<Rc<Code>>,
    pub ops: Vec<Op>,
    /// One for each op.
    pub positions: Lazy<Box<[Position]>>,
    /// Where the fused variables that may have no value stand, sorted by op.
    pub operand_positions: Lazy<Vec<OperandPosition>>,
    /// Sorted and disjoint: each op has its innermost handler only.
    pub handlers: Vec<Handler>,
    /// Sorted by op and way.
    pub silent_lines: Vec<SilentLine>,
}

impl Deref for Code {
    type Target = Body;

    #[inline(always)]
    fn deref(&self) -> &Body {
        &self.body
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CodeKind {
    Module,
    Class,
    Function,
    /// Calling it binds the arguments and returns a generator, which starts at the first op with
    /// an empty stack. A generator expression's one parameter is its outermost iterator. The flags
    /// may make that a coroutine or an asynchronous generator.
    Generator,
}

/// The bits of `co_flags`, as CPython numbers them.
pub mod code_flag {
    /// Its variables are in its frame, and not in a namespace.
    pub const FUNCTION: u32 = 0x03;
    pub const STAR: u32 = 0x04;
    pub const DOUBLE_STAR: u32 = 0x08;
    pub const NESTED: u32 = 0x10;
    pub const GENERATOR: u32 = 0x20;
    pub const COROUTINE: u32 = 0x80;
    /// A generator that `types.coroutine` has made fit to await.
    pub const ITERABLE_COROUTINE: u32 = 0x100;
    pub const ASYNC_GENERATOR: u32 = 0x200;
    pub const ASYNC: u32 = COROUTINE | ITERABLE_COROUTINE | ASYNC_GENERATOR;
    pub const FUTURE_ANNOTATIONS: u32 = 0x100_0000;
    pub const HAS_DOCSTRING: u32 = 0x400_0000;
    pub const METHOD: u32 = 0x800_0000;
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Parameters {
    /// How many can be given by position, the positional-only ones included.
    pub positional: u32,
    pub positional_only: u32,
    pub keyword_only: u32,
    pub star: bool,
    pub double_star: bool,
}

#[derive(Clone, Debug)]
pub struct LocalInfo {
    pub name: Name,
    /// It holds a cell once its `MakeCell` has run.
    pub is_cell: bool,
    /// It belongs to an inlined comprehension, which has slots of its own and clears them at its end.
    pub is_hidden: bool,
}

#[derive(Clone, Debug)]
pub enum Constant {
    None,
    Ellipsis,
    Bool(bool),
    Int(i64),
    /// A literal too large for `Int`, as its digits in that radix with no prefix or underscore.
    BigInt {
        radix: u32,
        digits: Box<str>,
    },
    Float(f64),
    Complex(f64, f64),
    /// UTF-8 in which a lone surrogate is its own three bytes.
    Str(Box<[u8]>),
    Bytes(Box<[u8]>),
    Tuple(Vec<Constant>),
    FrozenSet(Vec<Constant>),
    Slice(Box<[Constant; 3]>),
}

/// A stretch of the source, in bytes, and the line that a traceback gives for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    pub line: u32,
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct OperandPosition {
    pub op: u32,
    /// Which of the op's `Src` operands, from 0.
    pub ordinal: u32,
    pub position: Position,
}

/// Where an exception goes when one of the ops `start..end` raises it.
///
/// The VM cuts the frame's stack to `depth` and the exceptions that the frame is handling to
/// `handling`, makes this one the innermost being handled, and jumps. It is not on the stack, and
/// a handler that raises needs no clean-up code to stop handling it.
#[derive(Clone, Copy, Debug)]
pub struct Handler {
    pub start: u32,
    pub end: u32,
    pub target: Label,
    pub depth: u32,
    pub handling: u32,
}

impl Code {
    /// Whether it has any of these flags.
    #[inline(always)]
    pub fn has(&self, flags: u32) -> bool {
        self.flags & flags != 0
    }

    pub fn cell_name(&self, cell: CellId) -> &Name {
        match cell {
            CellId::Own(local) => &self.locals[local.0 as usize].name,
            CellId::Free(index) => &self.free[index as usize].0,
        }
    }

    pub fn handler_for(&self, op: u32) -> Option<&Handler> {
        self.handlers.get(self.handlers.partition_point(|handler| handler.end <= op)).filter(|found| found.start <= op)
    }

    /// Where an op's `Src` operand stands, or else the op.
    pub fn operand_position(&self, op: u32, ordinal: u32) -> Position {
        let from = self.operand_positions.partition_point(|entry| entry.op < op);
        let mut entries = self.operand_positions[from..].iter().take_while(|entry| entry.op == op);
        entries.find(|entry| entry.ordinal == ordinal).map_or(self.positions[op as usize], |entry| entry.position)
    }
}

impl Display for Constant {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let joined = |items: &[Constant]| items.iter().map(Constant::to_string).collect::<Vec<_>>().join(", ");
        match self {
            Constant::None => out.write_str("None"),
            Constant::Ellipsis => out.write_str("..."),
            Constant::Bool(truth) => out.write_str(if *truth { "True" } else { "False" }),
            Constant::Int(number) => write!(out, "{number}"),
            Constant::BigInt { radix: 10, digits } => out.write_str(digits),
            Constant::BigInt { radix, digits } => write!(out, "int('{digits}', {radix})"),
            Constant::Float(number) => write!(out, "{number:?}"),
            Constant::Complex(real, imaginary) => write!(out, "complex({real:?}, {imaginary:?})"),
            Constant::Str(text) => write!(out, "'{}'", String::from_utf8_lossy(text).escape_debug()),
            Constant::Bytes(bytes) => write!(out, "b'{}'", bytes.escape_ascii()),
            Constant::Tuple(items) => write!(out, "({}{})", joined(items), if items.len() == 1 { "," } else { "" }),
            Constant::FrozenSet(items) => write!(out, "frozenset({{{}}})", joined(items)),
            Constant::Slice(parts) => write!(out, "slice({})", joined(&parts[..])),
        }
    }
}

//! Expressions, and the means to walk them without overflowing the native stack.
//!
//! Invariant: no expression is taller than [`MAX_HEIGHT`]. A chain such as `a + b - c + ...` is flat to a reader, so
//! it counts as one level however long it is; a pass must loop over it with [`Expr::binary_chain`].

use super::{BinaryOp, CompareOp, Identifier, LogicalOp, Name, Param, UnaryOp};
use crate::syntax::Span;

/// The deepest nesting of expressions that we accept.
pub const MAX_HEIGHT: u16 = 3000;

pub type ExprRef<'a> = &'a Expr<'a>;
pub type Exprs<'a> = &'a [ExprRef<'a>];

#[derive(Clone, Copy)]
pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub span: Span,
    /// How many levels of expression lie below this one.
    pub height: u16,
    /// It has a variable somewhere inside, so there is no use in trying to fold it.
    pub has_name: bool,
    pub parenthesized: bool,
}

#[derive(Clone, Copy)]
pub enum ExprKind<'a> {
    Name(Name<'a>),
    Literal(Literal<'a>),
    /// Each part is a string literal or a [`ExprKind::Field`].
    FString(Exprs<'a>),
    /// A template string, whose parts are the same.
    TString(Exprs<'a>),
    Field {
        value: ExprRef<'a>,
        /// In a template string, the source of the value as a literal.
        source: Option<ExprRef<'a>>,
        conversion: Option<Conversion>,
        spec: Option<ExprRef<'a>>,
    },
    Tuple(Exprs<'a>),
    List(Exprs<'a>),
    Set(Exprs<'a>),
    Dict(&'a [DictItem<'a>]),
    Comprehension(&'a Comprehension<'a>),
    Starred(ExprRef<'a>),
    Attribute(ExprRef<'a>, Identifier<'a>),
    Subscript(ExprRef<'a>, ExprRef<'a>),
    Slice {
        lower: Option<ExprRef<'a>>,
        upper: Option<ExprRef<'a>>,
        step: Option<ExprRef<'a>>,
    },
    Call(ExprRef<'a>, &'a [Argument<'a>]),
    Unary(UnaryOp, ExprRef<'a>),
    Binary(ExprRef<'a>, BinaryOp, ExprRef<'a>),
    Logical(LogicalOp, Exprs<'a>),
    Compare(ExprRef<'a>, &'a [(CompareOp, ExprRef<'a>)]),
    Conditional {
        test: ExprRef<'a>,
        then: ExprRef<'a>,
        otherwise: ExprRef<'a>,
    },
    Lambda(&'a [Param<'a>], ExprRef<'a>),
    /// `name := value`
    Named(Identifier<'a>, ExprRef<'a>),
    Yield(Option<ExprRef<'a>>),
    YieldFrom(ExprRef<'a>),
    Await(ExprRef<'a>),
}

#[derive(Clone, Copy)]
pub enum Literal<'a> {
    None,
    Ellipsis,
    Bool(bool),
    Int(i64),
    /// An int too large for [`Literal::Int`]: its digits, with no prefix and no underscores.
    BigInt {
        digits: &'a str,
        radix: u8,
    },
    Float(f64),
    Imaginary(f64),
    /// Generalised UTF-8: a surrogate takes three bytes like its neighbours, and is never joined with another.
    Str(&'a [u8]),
    Bytes(&'a [u8]),
    /// These three, and negative numbers, come only from a tree that a script has made.
    Complex(f64, f64),
    Tuple(&'a [Literal<'a>]),
    FrozenSet(&'a [Literal<'a>]),
}

/// `!s`, `!r` or `!a` in an f-string.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Conversion {
    Str = b's',
    Repr = b'r',
    Ascii = b'a',
}

/// `key: value`, or `**value` when there is no key.
#[derive(Clone, Copy)]
pub struct DictItem<'a> {
    pub key: Option<ExprRef<'a>>,
    pub value: ExprRef<'a>,
}

#[derive(Clone, Copy)]
pub struct Argument<'a> {
    pub kind: ArgumentKind<'a>,
    pub value: ExprRef<'a>,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ArgumentKind<'a> {
    /// Includes `*value`, as a starred expression.
    Positional,
    Keyword(Name<'a>),
    /// `**value`
    Mapping,
}

pub struct Comprehension<'a> {
    pub kind: ComprehensionKind,
    /// Only a dict comprehension has a key.
    pub key: Option<ExprRef<'a>>,
    pub element: ExprRef<'a>,
    /// Never empty.
    pub clauses: &'a [Clause<'a>],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ComprehensionKind {
    List,
    Set,
    Dict,
    Generator,
}

/// `for target in iterable if condition if ...`
pub struct Clause<'a> {
    pub is_async: bool,
    pub target: ExprRef<'a>,
    pub iterable: ExprRef<'a>,
    pub conditions: Exprs<'a>,
}

impl<'a> Expr<'a> {
    /// A name or a literal.
    pub fn leaf(span: Span, kind: ExprKind<'a>) -> Self {
        Expr { kind, span, height: 0, has_name: matches!(kind, ExprKind::Name(_)), parenthesized: false }
    }

    /// Runs one step of a recursive pass, on a new stack segment if this one is nearly full.
    #[inline]
    pub fn with_stack<T>(&self, step: impl FnOnce() -> T) -> T {
        // Asking how much stack is left costs system calls the first time, which ordinary code should not pay.
        if self.height < 24 { step() } else { stacker::maybe_grow(128 << 10, 1 << 20, step) }
    }

    /// Unrolls `a + b - c` into `a` and the binary nodes above it, innermost first.
    pub fn binary_chain(&'a self) -> (ExprRef<'a>, impl Iterator<Item = (ExprRef<'a>, BinaryOp, ExprRef<'a>)>) {
        // The innermost link stays out of the vector, so that a lone operation allocates nothing.
        let (mut first, mut innermost, mut outer) = (self, None, Vec::new());
        while let ExprKind::Binary(left, op, right) = first.kind {
            outer.extend(innermost.replace((first, op, right)));
            first = left;
        }
        (first, innermost.into_iter().chain(outer.into_iter().rev()))
    }

    pub fn is_starred(&self) -> bool {
        matches!(self.kind, ExprKind::Starred(_))
    }

    /// What an error message calls this kind of expression.
    pub fn description(&self) -> &'static str {
        match self.kind {
            ExprKind::Name(_) => "name",
            ExprKind::Literal(Literal::None) => "None",
            ExprKind::Literal(Literal::Bool(true)) => "True",
            ExprKind::Literal(Literal::Bool(false)) => "False",
            ExprKind::Literal(Literal::Ellipsis) => "ellipsis",
            ExprKind::Literal(_) => "literal",
            ExprKind::FString(_) | ExprKind::Field { .. } => "f-string expression",
            ExprKind::TString(_) => "t-string expression",
            ExprKind::Tuple(_) => "tuple",
            ExprKind::List(_) => "list",
            ExprKind::Set(_) => "set display",
            ExprKind::Dict(_) => "dict literal",
            ExprKind::Comprehension(comprehension) => comprehension.kind.description(),
            ExprKind::Starred(_) => "starred",
            ExprKind::Attribute(..) => "attribute",
            ExprKind::Subscript(..) => "subscript",
            ExprKind::Slice { .. } => "slice",
            ExprKind::Call(..) => "function call",
            ExprKind::Unary(..) | ExprKind::Binary(..) | ExprKind::Logical(..) => "expression",
            ExprKind::Compare(..) => "comparison",
            ExprKind::Conditional { .. } => "conditional expression",
            ExprKind::Lambda(..) => "lambda",
            ExprKind::Named(..) => "named expression",
            ExprKind::Yield(_) | ExprKind::YieldFrom(_) => "yield expression",
            ExprKind::Await(_) => "await expression",
        }
    }
}

impl ComprehensionKind {
    pub fn description(self) -> &'static str {
        match self {
            ComprehensionKind::List => "list comprehension",
            ComprehensionKind::Set => "set comprehension",
            ComprehensionKind::Dict => "dict comprehension",
            ComprehensionKind::Generator => "generator expression",
        }
    }
}

impl<'a> ExprKind<'a> {
    /// Visits the expressions directly below this one.
    #[inline]
    pub fn for_each_child(&self, mut visit: impl FnMut(ExprRef<'a>)) {
        use ExprKind::*;
        match *self {
            Name(_) | Literal(_) | Yield(None) => {}
            Starred(only) | Attribute(only, _) | Unary(_, only) | Named(_, only) => visit(only),
            Yield(Some(only)) | YieldFrom(only) | Await(only) => visit(only),
            Subscript(left, right) | Binary(left, _, right) => [left, right].into_iter().for_each(visit),
            FString(items) | TString(items) | Tuple(items) | List(items) | Set(items) | Logical(_, items) => {
                items.iter().copied().for_each(visit);
            }
            Field { value, spec, .. } => std::iter::once(value).chain(spec).for_each(visit),
            Dict(items) => items.iter().flat_map(|item| item.key.into_iter().chain([item.value])).for_each(visit),
            Slice { lower, upper, step } => [lower, upper, step].into_iter().flatten().for_each(visit),
            Conditional { test, then, otherwise } => [test, then, otherwise].into_iter().for_each(visit),
            Lambda(params, body) => params.iter().filter_map(|param| param.default).chain([body]).for_each(visit),
            Call(callee, arguments) => {
                visit(callee);
                arguments.iter().for_each(|argument| visit(argument.value));
            }
            Compare(first, rest) => {
                visit(first);
                rest.iter().for_each(|&(_, operand)| visit(operand));
            }
            Comprehension(comprehension) => {
                for clause in comprehension.clauses {
                    [clause.iterable, clause.target].iter().chain(clause.conditions).for_each(|child| visit(child));
                }
                comprehension.key.into_iter().chain([comprehension.element]).for_each(visit);
            }
        }
    }
}

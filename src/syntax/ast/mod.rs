//! The abstract syntax tree.
//!
//! Nodes live in an arena and refer to each other by plain references, so building one is a pointer bump and freeing
//! the tree never recurses.
//!
//! Invariant: the tree is valid. Targets can be assigned to, and parameters and arguments come in a legal order.
//! What depends on scopes or on the enclosing statements is the compiler's to check.

mod expr;
mod operator;

pub use expr::*;
pub use operator::*;

use super::Span;
pub use super::names::Name;

pub type Block<'a> = &'a [Stmt<'a>];

/// A name, and where it was written.
#[derive(Clone, Copy)]
pub struct Identifier<'a> {
    pub name: Name<'a>,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub struct Stmt<'a> {
    pub kind: StmtKind<'a>,
    /// For a compound statement, its first header without the colon.
    pub span: Span,
}

#[derive(Clone, Copy)]
pub enum StmtKind<'a> {
    Expr(ExprRef<'a>),
    Assign {
        targets: Exprs<'a>,
        value: ExprRef<'a>,
    },
    AugAssign {
        target: ExprRef<'a>,
        op: BinaryOp,
        value: ExprRef<'a>,
    },
    AnnAssign {
        target: ExprRef<'a>,
        annotation: ExprRef<'a>,
        value: Option<ExprRef<'a>>,
    },
    Delete(ExprRef<'a>),
    Pass,
    Break,
    Continue,
    Return(Option<ExprRef<'a>>),
    Raise {
        exception: Option<ExprRef<'a>>,
        cause: Option<ExprRef<'a>>,
    },
    Assert {
        test: ExprRef<'a>,
        message: Option<ExprRef<'a>>,
    },
    Global(&'a [Identifier<'a>]),
    Nonlocal(&'a [Identifier<'a>]),
    Import(&'a [Alias<'a>]),
    ImportFrom(&'a ImportFrom<'a>),
    TypeAlias(&'a TypeAlias<'a>),
    /// The `if` and each `elif` are one flat list, however many there are.
    If {
        branches: &'a [Branch<'a>],
        otherwise: Block<'a>,
    },
    While {
        branch: &'a Branch<'a>,
        otherwise: Block<'a>,
    },
    For(&'a For<'a>),
    Try(&'a Try<'a>),
    With {
        is_async: bool,
        items: &'a [WithItem<'a>],
        body: Block<'a>,
    },
    Match {
        subject: ExprRef<'a>,
        cases: &'a [Case<'a>],
    },
    Function(&'a Function<'a>),
    Class(&'a Class<'a>),
}

impl<'a> Stmt<'a> {
    /// The block that a compound statement ends with.
    fn last_block(&self) -> Option<Block<'a>> {
        let or = |last: Block<'a>, earlier| if last.is_empty() { earlier } else { last };
        Some(match self.kind {
            StmtKind::If { branches, otherwise } => or(otherwise, branches.last()?.body),
            StmtKind::While { branch, otherwise } => or(otherwise, branch.body),
            StmtKind::For(it) => or(it.otherwise, it.body),
            StmtKind::Try(it) => or(it.finally, or(it.otherwise, it.handlers.last().map_or(it.body, |last| last.body))),
            StmtKind::Match { cases, .. } => cases.last()?.body,
            StmtKind::With { body, .. }
            | StmtKind::Function(&Function { body, .. })
            | StmtKind::Class(&Class { body, .. }) => body,
            _ => return None,
        })
    }

    pub fn is_compound(&self) -> bool {
        self.last_block().is_some()
    }

    /// Where it ends, with all its blocks.
    pub fn end(&self) -> u32 {
        self.last_block().and_then(<[Stmt]>::last).map_or(self.span.end, Stmt::end)
    }
}

pub struct Branch<'a> {
    /// Where its keyword is.
    pub start: u32,
    pub test: ExprRef<'a>,
    pub body: Block<'a>,
}

pub struct For<'a> {
    pub is_async: bool,
    pub target: ExprRef<'a>,
    pub iterable: ExprRef<'a>,
    pub body: Block<'a>,
    pub otherwise: Block<'a>,
}

pub struct Try<'a> {
    pub body: Block<'a>,
    pub handlers: &'a [Handler<'a>],
    pub otherwise: Block<'a>,
    pub finally: Block<'a>,
}

pub struct Handler<'a> {
    /// It is an `except*`, and so are the others of its statement.
    pub is_star: bool,
    pub class: Option<ExprRef<'a>>,
    pub name: Option<Identifier<'a>>,
    pub body: Block<'a>,
    pub span: Span,
}

pub struct WithItem<'a> {
    pub manager: ExprRef<'a>,
    pub target: Option<ExprRef<'a>>,
}

/// One imported thing. In a plain `import`, its name may contain dots.
pub struct Alias<'a> {
    pub name: Identifier<'a>,
    pub rename: Option<Identifier<'a>>,
}

pub struct ImportFrom<'a> {
    /// The number of leading dots.
    pub level: u32,
    pub module: Option<Name<'a>>,
    /// Empty for `import *`.
    pub aliases: &'a [Alias<'a>],
}

pub struct Function<'a> {
    pub decorators: Exprs<'a>,
    pub is_async: bool,
    pub name: Identifier<'a>,
    pub type_params: &'a [TypeParam<'a>],
    pub params: &'a [Param<'a>],
    pub returns: Option<ExprRef<'a>>,
    pub body: Block<'a>,
}

impl<'a> Function<'a> {
    /// Each annotation, with the name of its parameter. The one for the result has none.
    pub fn annotations(&self) -> impl Iterator<Item = (Option<Name<'a>>, ExprRef<'a>)> + use<'a> {
        let params = self.params.iter().filter_map(|param| Some((Some(param.name.name), param.annotation?)));
        params.chain(self.returns.map(|returns| (None, returns)))
    }
}

#[derive(Clone, Copy)]
pub struct Param<'a> {
    pub kind: ParamKind,
    pub name: Identifier<'a>,
    pub annotation: Option<ExprRef<'a>>,
    /// Its name and its annotation.
    pub span: Span,
    pub default: Option<ExprRef<'a>>,
}

/// The kinds of parameter, in the order that they are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ParamKind {
    PositionalOnly,
    Positional,
    VarPositional,
    KeywordOnly,
    VarKeyword,
}

pub struct Class<'a> {
    pub decorators: Exprs<'a>,
    pub name: Identifier<'a>,
    pub type_params: &'a [TypeParam<'a>],
    pub arguments: &'a [Argument<'a>],
    pub body: Block<'a>,
}

pub struct TypeAlias<'a> {
    pub name: Identifier<'a>,
    pub type_params: &'a [TypeParam<'a>],
    pub value: ExprRef<'a>,
}

pub struct TypeParam<'a> {
    pub kind: TypeParamKind,
    pub name: Identifier<'a>,
    /// A tuple here is a list of constraints.
    pub bound: Option<ExprRef<'a>>,
    pub default: Option<ExprRef<'a>>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeParamKind {
    TypeVar,
    TypeVarTuple,
    ParamSpec,
}

pub struct Case<'a> {
    pub pattern: Pattern<'a>,
    pub guard: Option<ExprRef<'a>>,
    pub body: Block<'a>,
}

#[derive(Clone, Copy)]
pub struct Pattern<'a> {
    pub kind: PatternKind<'a>,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub enum PatternKind<'a> {
    /// A literal or a dotted name.
    Value(ExprRef<'a>),
    /// A name to bind, or none for `_`.
    Capture(Option<Name<'a>>),
    /// `*rest` or `*_`, only ever directly inside a sequence.
    Star(Option<Name<'a>>),
    As(&'a Pattern<'a>, Name<'a>),
    Or(&'a [Pattern<'a>]),
    Sequence(&'a [Pattern<'a>]),
    Mapping {
        entries: &'a [(ExprRef<'a>, Pattern<'a>)],
        rest: Option<Name<'a>>,
    },
    /// Positional patterns, which have no name, come first.
    Class {
        class: ExprRef<'a>,
        arguments: &'a [(Option<Name<'a>>, Pattern<'a>)],
    },
}

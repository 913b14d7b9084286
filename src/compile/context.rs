//! What the passes over one source share: its names, its `__future__` imports and what is wrong with it.
//!
//! No pass returns a `Result`. The first error is kept and the pass goes on, and its output is then thrown away.

use super::Options;
use crate::syntax::ast::{Alias, Block, ExprKind, Function, ImportFrom, Literal, Name, Stmt, StmtKind, TypeParam};
use crate::syntax::{Arena, Mode, Names, Span, Stop, SyntaxError, SyntaxWarning, Tree};

/// The features that a `__future__` import may name. All but `annotations` are always on.
const FUTURE_FEATURES: [&str; 9] = [
    "absolute_import",
    "annotations",
    "division",
    "generator_stop",
    "generators",
    "nested_scopes",
    "print_function",
    "unicode_literals",
    "with_statement",
];

/// What becomes of annotations.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Annotations {
    /// They are evaluated when first read.
    Lazy,
    /// They are kept as text, as `from __future__ import annotations` asks.
    Strings,
    Dropped,
}

/// Whose private names a scope has.
#[derive(Clone, Copy)]
pub struct Privacy<'a> {
    pub class: Name<'a>,
    /// In the header of a generic class, its type parameters are the only ones.
    pub only: Option<&'a [TypeParam<'a>]>,
}

pub struct Context<'a> {
    pub arena: &'a Arena,
    pub names: Names<'a>,
    pub error: Option<Box<SyntaxError>>,
    pub warnings: Vec<SyntaxWarning>,
    pub annotations: Annotations,
    pub stop: Stop,
    pub options: Options,
    /// The `__future__` imports at the top of the source.
    futures: Vec<&'a ImportFrom<'a>>,
}

impl<'a> Context<'a> {
    pub fn new(tree: Tree<'a>, mode: Mode, options: Options, stop: Stop, arena: &'a Arena) -> Self {
        let Tree { body, names, warnings } = tree;
        let annotations = match mode {
            Mode::Library => Annotations::Dropped,
            _ if options.keeps_annotations_as_text => Annotations::Strings,
            _ => Annotations::Lazy,
        };
        let mut context =
            Context { arena, names, error: None, warnings, annotations, stop, options, futures: Vec::new() };
        for stmt in &body[usize::from(docstring(body).is_some())..] {
            match stmt.kind {
                StmtKind::ImportFrom(import) if is_future(import) => context.enable_features(import, stmt.span),
                _ => break,
            }
        }
        context
    }

    fn enable_features(&mut self, import: &'a ImportFrom<'a>, span: Span) {
        self.futures.push(import);
        if import.aliases.is_empty() {
            self.fail(span, "future feature * is not defined");
        }
        for Alias { name, .. } in import.aliases {
            match name.name.as_str() {
                "annotations" => self.annotations = Annotations::Strings,
                "braces" => self.fail(name.span, "not a chance"),
                known if FUTURE_FEATURES.contains(&known) => {}
                unknown => self.fail(name.span, format!("future feature {unknown} is not defined")),
            }
        }
    }

    /// The docstring of a body, unless those are left out.
    pub fn docstring(&self, body: Block<'a>) -> Option<&'a [u8]> {
        docstring(body).filter(|_| self.options.optimize < 2)
    }

    pub fn keeps_annotations_of(&self, function: &Function) -> bool {
        self.annotations != Annotations::Dropped && function.annotations().next().is_some()
    }

    pub fn check_future_is_first(&mut self, import: &ImportFrom, span: Span) {
        if is_future(import) && !self.futures.iter().any(|&first| std::ptr::addr_eq(first, import)) {
            self.fail(span, "from __future__ imports must occur at the beginning of the file");
        }
    }

    #[cold]
    pub fn fail(&mut self, span: Span, message: impl Into<String>) {
        self.error.get_or_insert_with(|| SyntaxError::new(span, message));
    }

    #[cold]
    pub fn warn(&mut self, span: Span, message: impl Into<String>) {
        self.warnings.push(SyntaxWarning { message: message.into(), span });
    }

    pub fn check_assignable(&mut self, name: Name, span: Span) {
        if name.as_str() == "__debug__" {
            self.fail(span, "cannot assign to __debug__");
        }
    }

    /// Inside `class Spam`, turns `__eggs` into `_Spam__eggs`.
    pub fn mangle(&mut self, privacy: Option<Privacy<'a>>, name: Name<'a>) -> Name<'a> {
        let text = name.as_str();
        let is_private = text.starts_with("__") && !text.ends_with("__") && !text.contains('.');
        let Some(Privacy { class, only }) = privacy.filter(|_| is_private) else { return name };
        if only.is_some_and(|params| params.iter().all(|param| param.name.name != name)) {
            return name;
        }
        match class.as_str().trim_start_matches('_') {
            "" => name,
            class => self.names.intern(&format!("_{class}{text}")),
        }
    }

    /// The variable that an import binds, which for `import a.b` is `a`.
    pub fn imported_name(&mut self, alias: &Alias<'a>) -> Name<'a> {
        let name = alias.rename.unwrap_or(alias.name).name;
        name.as_str().split_once('.').map_or(name, |(package, _)| self.names.intern(package))
    }
}

fn is_future(import: &ImportFrom) -> bool {
    import.level == 0 && import.module.is_some_and(|module| module.as_str() == "__future__")
}

/// The string that a body starts with, as written.
fn docstring(body: Block<'_>) -> Option<&[u8]> {
    let Some(Stmt { kind: StmtKind::Expr(first), .. }) = body.first() else { return None };
    let ExprKind::Literal(Literal::Str(text)) = first.kind else { return None };
    Some(text)
}

//! Walks statements and expressions, noting what each scope does with each name.

use super::usage::*;
use super::*;
use crate::compile::lint;
use crate::syntax::ast::*;

pub(super) fn collect<'a>(body: Block<'a>, context: &mut Context<'a>) -> Scopes<'a> {
    let mut collector =
        Collector { context, scopes: Scopes::default(), current: ScopeId::MODULE, nesting: Nesting::default() };
    collector.add_scope(ScopeKind::Module, None);
    collector.block(body);
    collector.scopes
}

pub(super) struct Collector<'c, 'a> {
    pub context: &'c mut Context<'a>,
    pub scopes: Scopes<'a>,
    pub current: ScopeId,
    pub nesting: Nesting,
}

/// What lies between the node being visited and the start of its scope.
#[derive(Clone, Copy, Default)]
pub(super) struct Nesting {
    pub in_compound_statement: bool,
    /// In the iterable of a comprehension. This one reaches into inner scopes.
    in_iterable: bool,
}

impl<'a> Collector<'_, 'a> {
    pub fn scope(&mut self) -> &mut Scope<'a> {
        &mut self.scopes[self.current]
    }

    pub fn add_scope(&mut self, kind: ScopeKind, parent: Option<ScopeId>) -> ScopeId {
        let id = ScopeId(self.scopes.all.len() as u32);
        let outer = parent.map(|parent| &self.scopes[parent]);
        let visible_class = match outer {
            Some(outer) if matches!(kind, ScopeKind::Typing(_)) && outer.kind == ScopeKind::Class => parent,
            Some(outer) if matches!(kind, ScopeKind::Typing(_)) => outer.visible_class,
            _ => None,
        };
        let scope = Scope {
            kind,
            parent,
            frame: outer.filter(|_| kind.is_inlined()).map_or(id, |outer| outer.frame),
            privacy: outer.and_then(|outer| outer.privacy),
            visible_class,
            is_evaluated: outer.is_none_or(|outer| outer.is_evaluated),
            is_generator: kind == ScopeKind::Comprehension(ComprehensionKind::Generator),
            is_async: false,
            symbols: Vec::new(),
            positions: FxHashMap::default(),
            slots: Vec::new(),
            free: Vec::new(),
            annotations: Vec::new(),
            annotation_scope: None,
            static_attributes: Vec::new(),
        };
        self.scopes.all.push(scope);
        if visible_class.is_some() {
            self.inside(id, |this| this.note_implicit(CLASS_DICT, READ));
        }
        id
    }

    /// Makes the scope that `node` opens, and visits its contents.
    pub fn open<Node>(&mut self, node: &Node, role: Role, kind: ScopeKind, visit: impl FnOnce(&mut Self)) {
        let id = self.add_scope(kind, Some(self.current));
        self.scopes.by_node.insert((std::ptr::from_ref(node).addr(), role), id);
        self.inside(id, visit);
    }

    pub fn inside(&mut self, id: ScopeId, visit: impl FnOnce(&mut Self)) {
        let outer = (self.current, self.nesting);
        (self.current, self.nesting.in_compound_statement) = (id, false);
        visit(self);
        (self.current, self.nesting) = outer;
    }

    pub fn mangled(&mut self, name: Name<'a>) -> Name<'a> {
        self.context.mangle(self.scopes[self.current].privacy, name)
    }

    pub fn note(&mut self, name: Name<'a>, usage: u16, span: Span) {
        if usage & BOUND != 0 {
            self.context.check_assignable(name, span);
        }
        let name = self.mangled(name);
        self.scope().note(name, usage, span);
    }

    pub fn note_implicit(&mut self, name: &str, usage: u16) {
        let name = self.context.names.intern(name);
        self.scope().note(name, usage, Span::default());
    }

    pub fn block(&mut self, block: Block<'a>) {
        block.iter().for_each(|stmt| self.statement(stmt));
    }

    fn nested(&mut self, block: Block<'a>) {
        let outer = std::mem::replace(&mut self.nesting.in_compound_statement, true);
        self.block(block);
        self.nesting.in_compound_statement = outer;
    }

    fn statement(&mut self, stmt: &'a Stmt<'a>) {
        if self.context.stop.is_wanted() {
            return;
        }
        lint::statement(stmt, self.context);
        match stmt.kind {
            StmtKind::Pass | StmtKind::Break | StmtKind::Continue => {}
            StmtKind::Expr(value) => self.expr(value),
            StmtKind::Return(value) => self.exprs(value),
            StmtKind::Raise { exception, cause } => self.exprs(exception.into_iter().chain(cause)),
            StmtKind::Assert { test, message } => self.exprs([test].into_iter().chain(message)),
            StmtKind::Assign { targets, value } => {
                self.expr(value);
                targets.iter().for_each(|target| self.target(target, BOUND));
            }
            StmtKind::AugAssign { target, value, .. } => {
                self.target(target, BOUND);
                self.expr(value);
            }
            StmtKind::AnnAssign { target, annotation, value } => {
                self.exprs(value);
                self.annotated_target(stmt.span, target, annotation, value.is_some());
            }
            StmtKind::Delete(target) => self.target(target, BOUND | UNSTEADY),
            StmtKind::Global(names) => names.iter().for_each(|name| self.declare(name.name, GLOBAL, stmt.span)),
            StmtKind::Nonlocal(names) => names.iter().for_each(|name| self.declare(name.name, NONLOCAL, stmt.span)),
            StmtKind::Import(aliases) => self.aliases(aliases),
            StmtKind::ImportFrom(import) => {
                if import.aliases.is_empty() && self.current != ScopeId::MODULE {
                    let star = Span::new(stmt.span.end.saturating_sub(1), stmt.span.end);
                    self.context.fail(star, "import * only allowed at module level");
                }
                self.aliases(import.aliases);
            }
            StmtKind::If { branches, otherwise } => self.branches(branches, otherwise),
            StmtKind::While { branch, otherwise } => self.branches(std::slice::from_ref(branch), otherwise),
            StmtKind::For(looped) => {
                if looped.is_async && !self.may_await() {
                    self.context.fail(stmt.span, "'async for' outside async function");
                }
                self.expr(looped.iterable);
                self.target(looped.target, BOUND);
                self.nested(looped.body);
                self.nested(looped.otherwise);
            }
            StmtKind::Try(tried) => {
                self.nested(tried.body);
                for handler in tried.handlers {
                    self.exprs(handler.class);
                    handler.name.into_iter().for_each(|name| self.note(name.name, BOUND | UNSTEADY, handler.span));
                    self.nested(handler.body);
                }
                self.nested(tried.otherwise);
                self.nested(tried.finally);
            }
            StmtKind::With { is_async, items, body } => {
                if is_async && !self.may_await() {
                    self.context.fail(stmt.span, "'async with' outside async function");
                }
                for item in items {
                    self.expr(item.manager);
                    item.target.into_iter().for_each(|target| self.target(target, BOUND));
                }
                self.nested(body);
            }
            StmtKind::Match { subject, cases } => {
                self.expr(subject);
                for case in cases {
                    self.pattern(&case.pattern);
                    self.exprs(case.guard);
                    self.nested(case.body);
                }
            }
            StmtKind::Function(function) => self.function(function),
            StmtKind::Class(class) => self.class(class),
            StmtKind::TypeAlias(alias) => self.type_alias(alias),
        }
    }

    fn branches(&mut self, branches: &'a [Branch<'a>], otherwise: Block<'a>) {
        for branch in branches {
            self.expr(branch.test);
            self.nested(branch.body);
        }
        self.nested(otherwise);
    }

    fn aliases(&mut self, aliases: &[Alias<'a>]) {
        for alias in aliases {
            let name = self.context.imported_name(alias);
            self.note(name, BOUND, alias.name.span.to(alias.rename.unwrap_or(alias.name).span));
        }
    }

    fn declare(&mut self, name: Name<'a>, declaration: u16, span: Span) {
        let keyword = if declaration == GLOBAL { "global" } else { "nonlocal" };
        let (mangled, is_module) = (self.mangled(name), self.current == ScopeId::MODULE);
        let symbol = self.scope().note(mangled, declaration, span);
        let first_span = std::mem::replace(&mut symbol.span, span);
        let message = if symbol.has(PARAMETER) {
            format!("name '{name}' is parameter and {keyword}")
        } else if symbol.has(READ) {
            format!("name '{name}' is used prior to {keyword} declaration")
        } else if symbol.has(ANNOTATED) {
            format!("annotated name '{name}' can't be {keyword}")
        } else if symbol.has(BOUND) {
            format!("name '{name}' is assigned to before {keyword} declaration")
        } else if symbol.has(GLOBAL) && symbol.has(NONLOCAL) {
            return self.context.fail(first_span, format!("name '{name}' is nonlocal and global"));
        } else if is_module && declaration == NONLOCAL {
            "nonlocal declaration not allowed at module level".to_owned()
        } else {
            return;
        };
        self.context.fail(span, message);
    }

    pub fn target(&mut self, target: ExprRef<'a>, usage: u16) {
        let is_deleted = usage & UNSTEADY != 0;
        match target.kind {
            ExprKind::Name(name) if is_deleted && name.as_str() == "__debug__" => {
                self.context.fail(target.span, "cannot delete __debug__");
            }
            ExprKind::Name(name) => {
                let mangled = self.mangled(name);
                if matches!(self.scope().kind, ScopeKind::Comprehension(_)) && self.scope().has(mangled, UNSTEADY) {
                    let message =
                        format!("comprehension inner loop cannot rebind assignment expression target '{name}'");
                    self.context.fail(target.span, message);
                }
                self.note(name, usage, target.span);
            }
            ExprKind::Tuple(items) | ExprKind::List(items) => items.iter().for_each(|item| self.target(item, usage)),
            ExprKind::Starred(inner) => self.target(inner, usage),
            ExprKind::Attribute(owner, attribute) if !is_deleted => {
                self.context.check_assignable(attribute.name, target.span);
                if matches!(owner.kind, ExprKind::Name(name) if name.as_str() == "self") {
                    let is_class = |&id: &ScopeId| self.scopes[id].kind == ScopeKind::Class;
                    let class = self.scopes.outwards(self.current).skip(1).find(is_class);
                    class.into_iter().for_each(|class| self.scopes[class].static_attributes.push(attribute.name));
                }
                self.expr(owner);
            }
            _ => target.kind.for_each_child(|child| self.expr(child)),
        }
    }

    fn pattern(&mut self, pattern: &Pattern<'a>) {
        let bound = match pattern.kind {
            PatternKind::Capture(name) | PatternKind::Star(name) => name,
            PatternKind::Value(value) => return self.expr(value),
            PatternKind::Or(items) | PatternKind::Sequence(items) => {
                return items.iter().for_each(|item| self.pattern(item));
            }
            PatternKind::Class { class, arguments } => {
                self.expr(class);
                return arguments.iter().for_each(|(_, argument)| self.pattern(argument));
            }
            PatternKind::As(inner, name) => {
                self.pattern(inner);
                Some(name)
            }
            PatternKind::Mapping { entries, rest } => {
                for (key, value) in entries {
                    self.expr(key);
                    self.pattern(value);
                }
                rest
            }
        };
        bound.into_iter().for_each(|name| self.note(name, BOUND, pattern.span));
    }

    pub fn exprs(&mut self, exprs: impl IntoIterator<Item = ExprRef<'a>>) {
        exprs.into_iter().for_each(|expr| self.expr(expr));
    }

    pub fn expr(&mut self, expr: ExprRef<'a>) {
        if self.context.stop.is_wanted() {
            return;
        }
        lint::expression(expr, self.context);
        expr.with_stack(|| match expr.kind {
            ExprKind::Literal(_) => {}
            ExprKind::Name(name) => {
                self.note(name, READ, expr.span);
                if name.as_str() == "super" && !self.scope().kind.has_namespace() {
                    self.note_implicit(CLASS, READ);
                }
            }
            ExprKind::Binary(..) => {
                let (first, links) = expr.binary_chain();
                self.expr(first);
                links.for_each(|(_, _, right)| self.expr(right));
            }
            ExprKind::Lambda(params, body) => {
                self.exprs(params.iter().filter_map(|param| param.default));
                self.open(expr, Role::Body, ScopeKind::Function, |this| {
                    this.params(params);
                    this.expr(body);
                });
            }
            ExprKind::Comprehension(comprehension) => self.comprehension(expr.span, comprehension),
            ExprKind::Named(target, value) => {
                self.expr(value);
                self.named(target, expr.span);
            }
            ExprKind::Yield(_) | ExprKind::YieldFrom(_) => {
                self.yielded(expr);
                expr.kind.for_each_child(|child| self.expr(child));
            }
            ExprKind::Await(value) => {
                self.awaited(expr.span);
                self.expr(value);
            }
            _ => expr.kind.for_each_child(|child| self.expr(child)),
        });
    }

    fn yielded(&mut self, expr: ExprRef) {
        let is_async = self.scope().is_async;
        let message = match self.scope().kind {
            ScopeKind::Function if is_async && matches!(expr.kind, ExprKind::YieldFrom(_)) => {
                "'yield from' inside async function".to_owned()
            }
            ScopeKind::Function => return self.scope().is_generator = true,
            ScopeKind::Comprehension(kind) => format!("'yield' inside {}", kind.description()),
            ScopeKind::Typing(place) => format!("yield expression cannot be used within {place}"),
            _ if matches!(expr.kind, ExprKind::YieldFrom(_)) => "'yield from' outside function".to_owned(),
            _ => "'yield' outside function".to_owned(),
        };
        self.context.fail(expr.span, message);
    }

    /// Whether the current scope is asynchronous, as a comprehension or a module becomes by being asked.
    fn may_await(&mut self) -> bool {
        self.scope().is_async |= match self.scope().kind {
            ScopeKind::Comprehension(_) => true,
            ScopeKind::Module => self.context.options.allows_top_level_await,
            _ => false,
        };
        self.scope().is_async
    }

    fn awaited(&mut self, span: Span) {
        let may_await = self.may_await();
        let message = match self.scope().kind {
            _ if may_await => return,
            ScopeKind::Typing(place) => format!("await expression cannot be used within {place}"),
            ScopeKind::Function => "'await' outside async function".to_owned(),
            _ => "'await' outside function".to_owned(),
        };
        self.context.fail(span, message);
    }

    fn comprehension(&mut self, span: Span, comprehension: &'a Comprehension<'a>) {
        self.iterable(comprehension.clauses[0].iterable);
        self.open(comprehension, Role::Body, ScopeKind::Comprehension(comprehension.kind), |this| {
            if comprehension.kind == ComprehensionKind::Generator {
                this.note_implicit(".0", BOUND | PARAMETER);
            }
            for (index, clause) in comprehension.clauses.iter().enumerate() {
                this.scope().is_async |= clause.is_async;
                this.target(clause.target, BOUND);
                if index > 0 {
                    this.iterable(clause.iterable);
                }
                this.exprs(clause.conditions.iter().copied());
            }
            this.exprs(comprehension.key.into_iter().chain([comprehension.element]));
        });
        let inner = &self.scopes[self.scopes.opened_by(comprehension, Role::Body)];
        if inner.is_async && !inner.is_generator && !self.may_await() {
            self.context.fail(span, "asynchronous comprehension outside of an asynchronous function");
        }
    }

    fn iterable(&mut self, iterable: ExprRef<'a>) {
        let outer = std::mem::replace(&mut self.nesting.in_iterable, true);
        self.expr(iterable);
        self.nesting.in_iterable = outer;
    }

    /// Binds the target of `:=` in the nearest scope that is not a comprehension.
    fn named(&mut self, target: Identifier<'a>, span: Span) {
        if self.nesting.in_iterable {
            self.context.fail(span, "assignment expression cannot be used in a comprehension iterable expression");
        }
        let name = self.mangled(target.name);
        let mut id = self.current;
        while let Scope { kind: ScopeKind::Comprehension(_), parent: Some(parent), .. } = self.scopes[id] {
            if self.scopes[id].note(name, UNSTEADY, target.span).has(BOUND) {
                let message =
                    format!("assignment expression cannot rebind comprehension iteration variable '{}'", target.name);
                self.context.fail(target.span, message);
            }
            id = parent;
        }
        let misplaced = |place| format!("assignment expression within a comprehension cannot be used {place}");
        match self.scopes[id].kind {
            ScopeKind::Typing(place) if id == self.current => {
                self.context.fail(span, format!("named expression cannot be used within {place}"));
            }
            ScopeKind::Typing(place) => self.context.fail(target.span, misplaced(format!("in {place}"))),
            ScopeKind::Class if id != self.current => {
                self.context.fail(target.span, misplaced("in a class body".into()))
            }
            _ => self.inside(id, |this| this.note(target.name, BOUND | UNSTEADY, target.span)),
        }
    }
}

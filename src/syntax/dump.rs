//! Shows the tokens and the tree of a source, for people who want to see how it was read.

use super::ast::*;
use super::{Arena, Lines, Mode, Position, SyntaxResult, parse, scanner};

/// One line for each token: its line and column, its kind and its text.
pub fn dump_tokens(source: &str) -> SyntaxResult<String> {
    let scanned = scanner::scan(source, Mode::Module, super::Stop::never());
    if let Some(error) = scanned.error {
        return Err(error);
    }
    let lines = Lines::new(source);
    let (mut offset, mut position) = (0, Position { line: 0, column: 0 });
    let rows = scanned.lexemes.iter().map(|lexeme| {
        // Count on from the previous token, or a very long line would take quadratic time.
        let start = lexeme.span.start;
        match source.get(offset as usize..start as usize) {
            Some(between) if lines.line(start) == position.line => position.column += between.chars().count() as u32,
            _ => position = lines.position(start),
        }
        offset = start;
        let (place, kind) = (format!("{}:{}", position.line, position.column + 1), format!("{:?}", lexeme.token));
        let text = super::quote(lexeme.span.text(source).as_bytes(), false);
        format!("{place:<8}{kind:<16}{text}\n")
    });
    Ok(rows.collect())
}

/// The syntax tree, drawn with one node to a line.
pub fn dump_ast(source: &str, mode: Mode) -> SyntaxResult<String> {
    let arena = Arena::new();
    let tree = parse(source, mode, &arena)?;
    let mut out = String::new();
    // What is left to draw, each with the width of its parent's margin and whether it is the last child.
    let mut pending = vec![(block(&format!("{mode:?}"), tree.body), None)];
    let mut margin = String::new();
    while let Some((node, place)) = pending.pop() {
        if let Some((width, is_last)) = place {
            margin.truncate(width);
            out += &margin;
            out += if is_last { "└─ " } else { "├─ " };
            margin += if is_last { "   " } else { "│  " };
        }
        out += &node.label;
        out.push('\n');
        let children = node.children.into_iter().rev().enumerate();
        pending.extend(children.map(|(index, child)| (child.into_node(), Some((margin.len(), index == 0)))));
    }
    Ok(out)
}

struct Node<'a> {
    label: String,
    children: Vec<Child<'a>>,
}

/// Expressions are opened only when their turn comes, so that drawing a deep one needs no recursion.
enum Child<'a> {
    Node(Node<'a>),
    Expr(&'static str, ExprRef<'a>),
}

impl<'a> Child<'a> {
    fn into_node(self) -> Node<'a> {
        match self {
            Child::Node(node) => node,
            Child::Expr("", expr) => expression(expr),
            Child::Expr(role, expr) => expression(expr).in_role(role),
        }
    }
}

fn node<'a>(label: impl Into<String>) -> Node<'a> {
    Node { label: label.into(), children: Vec::new() }
}

impl<'a> Node<'a> {
    fn in_role(self, role: &str) -> Self {
        Node { label: format!("{role}: {}", self.label), ..self }
    }

    fn named(self, name: Option<Name>) -> Self {
        Node { label: name.iter().fold(self.label, |label, name| format!("{label} {name}")), ..self }
    }

    fn exprs(mut self, role: &'static str, exprs: impl IntoIterator<Item = ExprRef<'a>>) -> Self {
        self.children.extend(exprs.into_iter().map(|expr| Child::Expr(role, expr)));
        self
    }

    fn expr(self, role: &'static str, expr: ExprRef<'a>) -> Self {
        self.exprs(role, [expr])
    }

    fn nodes(mut self, nodes: impl IntoIterator<Item = Node<'a>>) -> Self {
        self.children.extend(nodes.into_iter().map(Child::Node));
        self
    }

    fn block(self, label: &str, body: Block<'a>) -> Self {
        self.nodes((!body.is_empty()).then(|| block(label, body)))
    }
}

fn block<'a>(label: &str, body: Block<'a>) -> Node<'a> {
    node(label).nodes(body.iter().map(statement))
}

fn statement<'a>(stmt: &Stmt<'a>) -> Node<'a> {
    let names = |label, names: &[Identifier]| node(label).nodes(names.iter().map(|name| node(name.name.as_str())));
    let branch = |label, branch: &Branch<'a>| node(label).expr("test", branch.test).block("body", branch.body);
    match stmt.kind {
        StmtKind::Expr(value) => node("Expr").expr("", value),
        StmtKind::Assign { targets, value } => node("Assign").exprs("target", targets.to_vec()).expr("value", value),
        StmtKind::AugAssign { target, op, value } => {
            node(format!("AugAssign {}=", op.symbol())).expr("target", target).expr("value", value)
        }
        StmtKind::AnnAssign { target, annotation, value } => {
            node("AnnAssign").expr("target", target).expr("annotation", annotation).exprs("value", value)
        }
        StmtKind::Delete(target) => node("Delete").expr("", target),
        StmtKind::Pass => node("Pass"),
        StmtKind::Break => node("Break"),
        StmtKind::Continue => node("Continue"),
        StmtKind::Return(value) => node("Return").exprs("", value),
        StmtKind::Raise { exception, cause } => node("Raise").exprs("", exception).exprs("cause", cause),
        StmtKind::Assert { test, message } => node("Assert").expr("", test).exprs("message", message),
        StmtKind::Global(declared) => names("Global", declared),
        StmtKind::Nonlocal(declared) => names("Nonlocal", declared),
        StmtKind::Import(aliases) => node("Import").nodes(aliases.iter().map(alias)),
        StmtKind::ImportFrom(import) => {
            let module = ".".repeat(import.level as usize) + import.module.map_or("", Name::as_str);
            let star = import.aliases.is_empty().then(|| node("*"));
            node(format!("ImportFrom {module}")).nodes(import.aliases.iter().map(alias)).nodes(star)
        }
        StmtKind::TypeAlias(it) => definition("TypeAlias", it.name, &[], it.type_params).expr("value", it.value),
        StmtKind::If { branches, otherwise } => {
            let elifs = branches[1..].iter().map(|elif| branch("elif", elif));
            branch("If", &branches[0]).nodes(elifs).block("else", otherwise)
        }
        StmtKind::While { branch: looped, otherwise } => branch("While", looped).block("else", otherwise),
        StmtKind::For(it) => {
            (node(if it.is_async { "AsyncFor" } else { "For" }).expr("target", it.target).expr("in", it.iterable))
                .block("body", it.body)
                .block("else", it.otherwise)
        }
        StmtKind::Try(it) => (node("Try").block("body", it.body).nodes(it.handlers.iter().map(handler)))
            .block("else", it.otherwise)
            .block("finally", it.finally),
        StmtKind::With { is_async, items, body } => {
            let add_item = |with: Node<'a>, item: &WithItem<'a>| with.expr("", item.manager).exprs("as", item.target);
            items.iter().fold(node(if is_async { "AsyncWith" } else { "With" }), add_item).block("body", body)
        }
        StmtKind::Match { subject, cases } => node("Match").expr("subject", subject).nodes(cases.iter().map(case)),
        StmtKind::Function(it) => {
            definition(if it.is_async { "AsyncFunction" } else { "Function" }, it.name, it.decorators, it.type_params)
                .nodes(it.params.iter().map(param))
                .exprs("returns", it.returns)
                .block("body", it.body)
        }
        StmtKind::Class(it) => {
            with_arguments(definition("Class", it.name, it.decorators, it.type_params), it.arguments)
                .block("body", it.body)
        }
    }
}

fn alias<'a>(alias: &Alias) -> Node<'a> {
    node(alias.name.name.as_str()).nodes(alias.rename.map(|rename| node("as").named(Some(rename.name))))
}

fn handler<'a>(handler: &Handler<'a>) -> Node<'a> {
    let name = handler.name.map(|name| node("as").named(Some(name.name)));
    node(if handler.is_star { "except*" } else { "except" })
        .exprs("class", handler.class)
        .nodes(name)
        .block("body", handler.body)
}

fn definition<'a>(label: &str, name: Identifier, decorators: Exprs<'a>, type_params: &[TypeParam<'a>]) -> Node<'a> {
    let type_params = type_params.iter().map(|param| {
        let label = format!("{:?} {}", param.kind, param.name.name);
        node(label).exprs("bound", param.bound).exprs("default", param.default)
    });
    node(label).named(Some(name.name)).exprs("decorator", decorators.to_vec()).nodes(type_params)
}

fn param<'a>(param: &Param<'a>) -> Node<'a> {
    let label = format!("{:?} {}", param.kind, param.name.name);
    node(label).exprs("annotation", param.annotation).exprs("default", param.default)
}

fn with_arguments<'a>(callee: Node<'a>, arguments: &[Argument<'a>]) -> Node<'a> {
    arguments.iter().fold(callee, |call, argument| match argument.kind {
        ArgumentKind::Positional => call.expr("argument", argument.value),
        ArgumentKind::Keyword(name) => call.nodes([node("keyword").named(Some(name)).expr("", argument.value)]),
        ArgumentKind::Mapping => call.expr("**", argument.value),
    })
}

fn case<'a>(case: &Case<'a>) -> Node<'a> {
    node("case").nodes([pattern(&case.pattern)]).exprs("guard", case.guard).block("body", case.body)
}

fn pattern<'a>(matched: &Pattern<'a>) -> Node<'a> {
    match matched.kind {
        PatternKind::Value(value) => node("ValuePattern").expr("", value),
        PatternKind::Capture(None) => node("Wildcard"),
        PatternKind::Capture(name) => node("Capture").named(name),
        PatternKind::Star(name) => node("StarPattern").named(name),
        PatternKind::As(inner, name) => node("AsPattern").named(Some(name)).nodes([pattern(inner)]),
        PatternKind::Or(alternatives) => node("OrPattern").nodes(alternatives.iter().map(pattern)),
        PatternKind::Sequence(items) => node("SequencePattern").nodes(items.iter().map(pattern)),
        PatternKind::Mapping { entries, rest } => (entries.iter())
            .fold(node("MappingPattern"), |all, (key, value)| all.expr("key", key).nodes([pattern(value)]))
            .nodes(rest.map(|name| node(format!("**{name}")))),
        PatternKind::Class { class, arguments } => {
            let arguments =
                arguments.iter().map(|(name, inner)| pattern(inner).in_role(name.map_or("argument", Name::as_str)));
            node("ClassPattern").expr("class", class).nodes(arguments)
        }
    }
}

fn expression(expr: ExprRef<'_>) -> Node<'_> {
    let label = match expr.kind {
        ExprKind::Name(name) => format!("Name {name}"),
        ExprKind::Literal(literal) => format!("Literal {literal}"),
        ExprKind::FString(_) => "FString".into(),
        ExprKind::TString(_) => "TString".into(),
        ExprKind::Field { conversion: Some(conversion), .. } => format!("Field !{}", char::from(conversion as u8)),
        ExprKind::Field { .. } => "Field".into(),
        ExprKind::Tuple(_) => "Tuple".into(),
        ExprKind::List(_) => "List".into(),
        ExprKind::Set(_) => "Set".into(),
        ExprKind::Starred(_) => "Starred".into(),
        ExprKind::Attribute(_, attribute) => format!("Attribute {}", attribute.name),
        ExprKind::Subscript(..) => "Subscript".into(),
        ExprKind::Unary(op, _) => format!("Unary {}", op.symbol()),
        ExprKind::Binary(_, op, _) => format!("Binary {}", op.symbol()),
        ExprKind::Logical(op, _) => format!("Logical {}", op.symbol()),
        ExprKind::Compare(_, rest) => rest.iter().fold("Compare".into(), |label, (op, _)| label + " " + op.symbol()),
        ExprKind::Named(target, _) => format!("Named {}", target.name),
        ExprKind::Yield(_) => "Yield".into(),
        ExprKind::YieldFrom(_) => "YieldFrom".into(),
        ExprKind::Await(_) => "Await".into(),
        ExprKind::Call(callee, arguments) => return with_arguments(node("Call").expr("", callee), arguments),
        ExprKind::Lambda(params, body) => return node("Lambda").nodes(params.iter().map(param)).expr("body", body),
        ExprKind::Slice { lower, upper, step } => {
            return node("Slice").exprs("lower", lower).exprs("upper", upper).exprs("step", step);
        }
        ExprKind::Conditional { test, then, otherwise } => {
            return node("Conditional").expr("test", test).expr("then", then).expr("else", otherwise);
        }
        ExprKind::Dict(items) => {
            return items.iter().fold(node("Dict"), |dict, item| {
                dict.exprs("key", item.key).expr(if item.key.is_some() { "value" } else { "**" }, item.value)
            });
        }
        ExprKind::Comprehension(it) => {
            let head = node(format!("{:?}Comprehension", it.kind)).exprs("key", it.key).expr("element", it.element);
            return it.clauses.iter().fold(head, |all, clause| {
                all.expr(if clause.is_async { "async for" } else { "for" }, clause.target)
                    .expr("in", clause.iterable)
                    .exprs("if", clause.conditions.to_vec())
            });
        }
    };
    let mut plain = node(label);
    expr.kind.for_each_child(|child| plain.children.push(Child::Expr("", child)));
    plain
}

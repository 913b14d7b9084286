//! Writes an expression back as source, in the form that CPython gives to an annotation kept as a string.

use std::fmt::{self, Display, Formatter};

use super::ast::*;
use super::literal::quote;

pub fn unparse(expr: ExprRef) -> String {
    Shown(expr, Level::Test).to_string()
}

/// How tightly an expression binds, loosest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Tuple,
    Test,
    Or,
    And,
    Not,
    Compare,
    BitOr,
    BitXor,
    BitAnd,
    Shift,
    Sum,
    Term,
    Factor,
    Power,
    Await,
    Atom,
}

/// The levels that the left and the right operand of an operator must have. The lower is the operator's own.
fn operand_levels(op: BinaryOp) -> (Level, Level) {
    match op {
        BinaryOp::Or => (Level::BitOr, Level::BitXor),
        BinaryOp::Xor => (Level::BitXor, Level::BitAnd),
        BinaryOp::And => (Level::BitAnd, Level::Shift),
        BinaryOp::LeftShift | BinaryOp::RightShift => (Level::Shift, Level::Sum),
        BinaryOp::Add | BinaryOp::Subtract => (Level::Sum, Level::Term),
        BinaryOp::Power => (Level::Await, Level::Power),
        _ => (Level::Term, Level::Factor),
    }
}

fn level_of(expr: ExprRef) -> Level {
    match expr.kind {
        ExprKind::Tuple([_, ..]) | ExprKind::Named(..) => Level::Tuple,
        ExprKind::Conditional { .. } | ExprKind::Lambda(..) => Level::Test,
        ExprKind::Logical(LogicalOp::Or, _) => Level::Or,
        ExprKind::Logical(LogicalOp::And, _) => Level::And,
        ExprKind::Unary(UnaryOp::Not, _) => Level::Not,
        ExprKind::Compare(..) => Level::Compare,
        ExprKind::Binary(_, BinaryOp::Power, _) => Level::Power,
        ExprKind::Binary(_, op, _) => operand_levels(op).0,
        ExprKind::Unary(..) => Level::Factor,
        ExprKind::Await(_) => Level::Await,
        _ => Level::Atom,
    }
}

/// An expression in a place that needs the given level, so that a looser one gets parentheses.
struct Shown<'a>(ExprRef<'a>, Level);

fn test(expr: ExprRef<'_>) -> Shown<'_> {
    Shown(expr, Level::Test)
}

fn joined<T: Display>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

fn listed(items: Exprs) -> String {
    joined(items.iter().copied().map(test), ", ")
}

fn prefixed(prefix: &str, expr: Option<ExprRef>) -> String {
    expr.map_or_else(String::new, |expr| format!("{prefix}{}", test(expr)))
}

impl Display for Shown<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Shown(expr, wanted) = *self;
        let level = level_of(expr);
        if level < wanted {
            return write!(f, "({})", Shown(expr, level));
        }
        expr.with_stack(|| match expr.kind {
            ExprKind::Name(name) => name.fmt(f),
            ExprKind::Literal(literal) => literal.fmt(f),
            ExprKind::FString(_) | ExprKind::Field { .. } => write!(f, "f{}", quote(&fstring_body(expr), false)),
            ExprKind::TString(_) => write!(f, "t{}", quote(&fstring_body(expr), false)),
            ExprKind::Tuple([]) => f.write_str("()"),
            ExprKind::Tuple([only]) => write!(f, "{},", test(only)),
            ExprKind::Tuple(items) => f.write_str(&listed(items)),
            ExprKind::List(items) => write!(f, "[{}]", listed(items)),
            ExprKind::Set(items) => write!(f, "{{{}}}", listed(items)),
            ExprKind::Dict(items) => write!(f, "{{{}}}", joined(items, ", ")),
            ExprKind::Comprehension(comprehension) => comprehension.fmt(f),
            ExprKind::Starred(value) => write!(f, "*{}", Shown(value, Level::BitOr)),
            ExprKind::Attribute(owner, attribute) => {
                let gap = if matches!(owner.kind, ExprKind::Literal(Literal::Int(_))) { " " } else { "" };
                write!(f, "{}{gap}.{}", Shown(owner, Level::Atom), attribute.name)
            }
            ExprKind::Subscript(owner, index) => {
                write!(f, "{}[{}]", Shown(owner, Level::Atom), Shown(index, Level::Tuple))
            }
            ExprKind::Slice { lower, upper, step } => {
                write!(f, "{}:{}{}", prefixed("", lower), prefixed("", upper), prefixed(":", step))
            }
            ExprKind::Call(callee, [only]) if is_generator(only) => write!(f, "{}{only}", Shown(callee, Level::Atom)),
            ExprKind::Call(callee, arguments) => {
                write!(f, "{}({})", Shown(callee, Level::Atom), joined(arguments, ", "))
            }
            ExprKind::Unary(UnaryOp::Not, operand) => write!(f, "not {}", Shown(operand, level)),
            ExprKind::Unary(op, operand) => write!(f, "{}{}", op.symbol(), Shown(operand, level)),
            ExprKind::Binary(..) => write_binary_chain(f, expr),
            ExprKind::Logical(op, operands) => {
                let tighter = if op == LogicalOp::Or { Level::And } else { Level::Not };
                let operands = operands.iter().map(|operand| Shown(operand, tighter));
                f.write_str(&joined(operands, &format!(" {} ", op.symbol())))
            }
            ExprKind::Compare(first, rest) => {
                Shown(first, Level::BitOr).fmt(f)?;
                rest.iter().try_for_each(|(op, operand)| write!(f, " {} {}", op.symbol(), Shown(operand, Level::BitOr)))
            }
            ExprKind::Conditional { test: condition, then, otherwise } => {
                write!(f, "{} if {} else {}", Shown(then, Level::Or), Shown(condition, Level::Or), test(otherwise))
            }
            ExprKind::Lambda([], body) => write!(f, "lambda: {}", test(body)),
            ExprKind::Lambda(params, body) => write!(f, "lambda {}: {}", parameter_list(params), test(body)),
            ExprKind::Named(target, value) => write!(f, "{} := {}", target.name, Shown(value, Level::Atom)),
            ExprKind::Yield(value) => write!(f, "(yield{})", prefixed(" ", value)),
            ExprKind::YieldFrom(value) => write!(f, "(yield from {})", test(value)),
            ExprKind::Await(value) => write!(f, "await {}", Shown(value, Level::Atom)),
        })
    }
}

fn write_binary_chain(f: &mut Formatter, expr: ExprRef) -> fmt::Result {
    let (first, links) = expr.binary_chain();
    let links: Vec<_> = links.collect();
    let needs_parens = |index: usize| {
        links.get(index + 1).is_some_and(|&(_, outer, _)| level_of(links[index].0) < operand_levels(outer).0)
    };
    f.write_str(&"(".repeat((0..links.len()).filter(|&index| needs_parens(index)).count()))?;
    Shown(first, operand_levels(links[0].1).0).fmt(f)?;
    links.iter().enumerate().try_for_each(|(index, &(_, op, right))| {
        let close = if needs_parens(index) { ")" } else { "" };
        write!(f, " {} {}{close}", op.symbol(), Shown(right, operand_levels(op).1))
    })
}

fn is_generator(argument: &Argument) -> bool {
    argument.kind == ArgumentKind::Positional
        && matches!(argument.value.kind, ExprKind::Comprehension(inner) if inner.kind == ComprehensionKind::Generator)
}

fn parameter_list(params: &[Param]) -> String {
    let mut entries = Vec::new();
    for (index, param) in params.iter().enumerate() {
        let stars = match param.kind {
            ParamKind::VarPositional => "*",
            ParamKind::VarKeyword => "**",
            ParamKind::KeywordOnly if index == 0 || params[index - 1].kind < ParamKind::VarPositional => "*, ",
            _ => "",
        };
        entries.push(format!("{stars}{}{}", param.name.name, prefixed("=", param.default)));
        if param.kind == ParamKind::PositionalOnly && params.get(index + 1).is_none_or(|next| next.kind != param.kind) {
            entries.push("/".to_owned());
        }
    }
    entries.join(", ")
}

/// What stands between the quotes of an f-string, before escaping.
fn fstring_body(expr: ExprRef) -> Vec<u8> {
    match expr.kind {
        ExprKind::FString(parts) | ExprKind::TString(parts) => parts.iter().copied().flat_map(fstring_body).collect(),
        ExprKind::Literal(Literal::Str(text)) => {
            text.iter().flat_map(|&byte| std::iter::repeat_n(byte, 1 + usize::from(b"{}".contains(&byte)))).collect()
        }
        ExprKind::Field { value, source, conversion, spec } => {
            let value = match source.map(|source| source.kind) {
                Some(ExprKind::Literal(Literal::Str(text))) => String::from_utf8_lossy(text).into_owned(),
                _ => Shown(value, Level::Or).to_string(),
            };
            let mut field = format!("{{{}{value}", if value.starts_with('{') { " " } else { "" }).into_bytes();
            field.extend(conversion.into_iter().flat_map(|conversion| [b'!', conversion as u8]));
            field.extend(spec.into_iter().flat_map(|spec| std::iter::once(b':').chain(fstring_body(spec))));
            field.push(b'}');
            field
        }
        _ => Vec::new(),
    }
}

/// A float literal as `repr` writes it. Infinity has no literal, so it is one that overflows.
fn float_text(value: f64) -> String {
    let text = if value.is_finite() { format!("{value:?}") } else { "1e309".to_owned() };
    match text.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
        Some((digits, exponent)) if value.is_finite() => format!("{digits}e{exponent:+03}"),
        _ => text,
    }
}

impl Display for Literal<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match *self {
            Literal::None => f.write_str("None"),
            Literal::Ellipsis => f.write_str("..."),
            Literal::Bool(value) => f.write_str(if value { "True" } else { "False" }),
            Literal::Int(value) => value.fmt(f),
            Literal::BigInt { digits, radix: 2 } => write!(f, "0b{digits}"),
            Literal::BigInt { digits, radix: 8 } => write!(f, "0o{digits}"),
            Literal::BigInt { digits, radix: 16 } => write!(f, "0x{digits}"),
            Literal::BigInt { digits, .. } => f.write_str(digits),
            Literal::Float(value) => f.write_str(&float_text(value)),
            Literal::Imaginary(value) => write!(f, "{}j", float_text(value).trim_end_matches(".0")),
            Literal::Str(text) => f.write_str(&quote(text, false)),
            Literal::Bytes(bytes) => f.write_str(&quote(bytes, true)),
            Literal::Complex(real, imaginary) => write!(f, "({}+{}j)", float_text(real), float_text(imaginary)),
            Literal::Tuple([only]) => write!(f, "({only},)"),
            Literal::Tuple(items) => write!(f, "({})", joined(items, ", ")),
            Literal::FrozenSet(items) => write!(f, "frozenset({{{}}})", joined(items, ", ")),
        }
    }
}

impl Display for DictItem<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self.key {
            Some(key) => write!(f, "{}: {}", test(key), test(self.value)),
            None => write!(f, "**{}", Shown(self.value, Level::BitOr)),
        }
    }
}

impl Display for Argument<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self.kind {
            ArgumentKind::Positional => test(self.value).fmt(f),
            ArgumentKind::Keyword(name) => write!(f, "{name}={}", test(self.value)),
            ArgumentKind::Mapping => write!(f, "**{}", test(self.value)),
        }
    }
}

impl Display for Comprehension<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let (open, close) = match self.kind {
            ComprehensionKind::List => ('[', ']'),
            ComprehensionKind::Set | ComprehensionKind::Dict => ('{', '}'),
            ComprehensionKind::Generator => ('(', ')'),
        };
        let key = self.key.map_or_else(String::new, |key| format!("{}: ", test(key)));
        write!(f, "{open}{key}{}", test(self.element))?;
        for clause in self.clauses {
            let keyword = if clause.is_async { "async for" } else { "for" };
            write!(f, " {keyword} {} in {}", Shown(clause.target, Level::Tuple), Shown(clause.iterable, Level::Or))?;
            clause.conditions.iter().try_for_each(|condition| write!(f, " if {}", Shown(condition, Level::Or)))?;
        }
        write!(f, "{close}")
    }
}

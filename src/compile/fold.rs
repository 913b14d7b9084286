//! Works out the value of expressions that are made of constants.
//!
//! We fold only what is cheap and cannot fail: ints within 128 bits, floats, and short strings. Anything else is
//! left for run time, so `10**10**8` in dead code costs nothing and `1/0` raises where it stands.

use super::Constant;
use crate::syntax::Arena;
use crate::syntax::ast::{BinaryOp, ExprKind, ExprRef, Exprs, Literal, UnaryOp};

/// The longest string, in bytes, that folding may make.
const MAX_TEXT: usize = 4096;

/// A constant in the arena. Equality is sameness: `1`, `1.0` and `True` differ, and so do `0.0` and `-0.0`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Folded<'a> {
    None,
    Ellipsis,
    Bool(bool),
    /// Never below `i64::MIN`, so that it can be negated.
    Int(i128),
    BigInt(&'a str, u8),
    /// The bits of an `f64`.
    Float(u64),
    Complex(u64, u64),
    Str(&'a [u8]),
    Bytes(&'a [u8]),
    Tuple(&'a [Folded<'a>]),
    FrozenSet(&'a [Folded<'a>]),
    Slice(&'a [Folded<'a>; 3]),
}

#[inline]
pub fn fold<'a>(expr: ExprRef<'a>, arena: &'a Arena) -> Option<Folded<'a>> {
    match expr.kind {
        ExprKind::Literal(literal) => Some(Folded::of(literal, arena)),
        _ if expr.has_name => None,
        _ => expr.with_stack(|| fold_compound(expr, arena)),
    }
}

fn fold_compound<'a>(expr: ExprRef<'a>, arena: &'a Arena) -> Option<Folded<'a>> {
    match expr.kind {
        ExprKind::Unary(op, operand) => unary(op, fold(operand, arena)?),
        ExprKind::Binary(..) => {
            let (first, mut links) = expr.binary_chain();
            links.try_fold(fold(first, arena)?, |left, (_, op, right)| binary(left, op, fold(right, arena)?, arena))
        }
        ExprKind::Tuple(items) => fold_all(items, arena).map(Folded::Tuple),
        ExprKind::Slice { lower, upper, step } => {
            let part = |part: Option<ExprRef<'a>>| part.map_or(Some(Folded::None), |part| fold(part, arena));
            Some(Folded::Slice(arena.alloc([part(lower)?, part(upper)?, part(step)?])))
        }
        ExprKind::FString([]) => Some(Folded::Str(&[])),
        ExprKind::FString([only]) => fold(only, arena),
        _ => None,
    }
}

pub fn fold_all<'a>(items: Exprs<'a>, arena: &'a Arena) -> Option<&'a [Folded<'a>]> {
    let folded: Vec<_> = items.iter().map(|item| fold(item, arena)).collect::<Option<_>>()?;
    Some(arena.alloc_slice_copy(&folded))
}

fn int<'a>(value: i128) -> Option<Folded<'a>> {
    (value >= i64::MIN.into()).then_some(Folded::Int(value))
}

fn unary(op: UnaryOp, operand: Folded<'_>) -> Option<Folded<'_>> {
    let negated = |bits| (-f64::from_bits(bits)).to_bits();
    match (op, operand) {
        (UnaryOp::Not, _) => Some(Folded::Bool(!operand.truth()?)),
        (UnaryOp::Plus, Folded::Int(_) | Folded::Float(_) | Folded::Complex(..)) => Some(operand),
        (UnaryOp::Negate, Folded::Int(value)) => int(-value),
        (UnaryOp::Invert, Folded::Int(value)) => int(!value),
        (UnaryOp::Negate, Folded::Float(bits)) => Some(Folded::Float(negated(bits))),
        (UnaryOp::Negate, Folded::Complex(real, imaginary)) => Some(Folded::Complex(negated(real), negated(imaginary))),
        _ => None,
    }
}

pub fn binary<'a>(left: Folded<'a>, op: BinaryOp, right: Folded<'a>, arena: &'a Arena) -> Option<Folded<'a>> {
    match (left, op, right) {
        (Folded::Int(left), _, Folded::Int(right)) if op != BinaryOp::Divide => int(int_binary(left, op, right)?),
        (Folded::Str(left), BinaryOp::Add, Folded::Str(right)) if left.len() + right.len() <= MAX_TEXT => {
            Some(Folded::Str(arena.alloc_slice_copy(&[left, right].concat())))
        }
        (Folded::Str(text), BinaryOp::Multiply, Folded::Int(count)) => {
            let count = usize::try_from(count).ok().filter(|&count| count <= MAX_TEXT / text.len().max(1))?;
            Some(Folded::Str(arena.alloc_slice_copy(&text.repeat(count))))
        }
        _ => {
            let (left, right) = (left.exact_float()?, right.exact_float()?);
            let result = match op {
                BinaryOp::Add => left + right,
                BinaryOp::Subtract => left - right,
                BinaryOp::Multiply => left * right,
                BinaryOp::Divide => left / right,
                _ => return None,
            };
            result.is_finite().then_some(Folded::Float(result.to_bits()))
        }
    }
}

fn int_binary(left: i128, op: BinaryOp, right: i128) -> Option<i128> {
    match op {
        BinaryOp::Add => left.checked_add(right),
        BinaryOp::Subtract => left.checked_sub(right),
        BinaryOp::Multiply => left.checked_mul(right),
        // With a positive divisor, Euclid's division rounds as Python's does.
        BinaryOp::FloorDivide if right > 0 => Some(left.div_euclid(right)),
        BinaryOp::Modulo if right > 0 => Some(left.rem_euclid(right)),
        BinaryOp::Power => left.checked_pow(right.try_into().ok()?),
        BinaryOp::LeftShift => left.checked_mul(2_i128.checked_pow(right.try_into().ok()?)?),
        BinaryOp::RightShift => left.checked_shr(right.try_into().ok()?),
        BinaryOp::And => Some(left & right),
        BinaryOp::Xor => Some(left ^ right),
        BinaryOp::Or => Some(left | right),
        _ => None,
    }
}

impl<'a> Folded<'a> {
    pub fn text(text: &'a str) -> Self {
        Folded::Str(text.as_bytes())
    }

    pub fn truth(self) -> Option<bool> {
        match self {
            Folded::None => Some(false),
            Folded::Bool(truth) => Some(truth),
            Folded::Int(value) => Some(value != 0),
            Folded::Str(text) | Folded::Bytes(text) => Some(!text.is_empty()),
            Folded::Tuple(items) => Some(!items.is_empty()),
            _ => None,
        }
    }

    /// One form for the constants that are equal as keys of a dict, such as `1`, `1.0` and `True`.
    pub fn as_key(self) -> Self {
        match self {
            Folded::Bool(truth) => Folded::Int(truth.into()),
            Folded::Float(bits) if f64::from_bits(bits) as i128 as f64 == f64::from_bits(bits) => {
                Folded::Int(f64::from_bits(bits) as i128)
            }
            Folded::Complex(real, imaginary) if f64::from_bits(imaginary) == 0.0 => Folded::Float(real).as_key(),
            other => other,
        }
    }

    fn exact_float(self) -> Option<f64> {
        match self {
            Folded::Float(bits) => Some(f64::from_bits(bits)),
            Folded::Int(value) if value.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS => Some(value as f64),
            _ => None,
        }
    }
}

impl<'a> Folded<'a> {
    pub fn of(literal: Literal<'a>, arena: &'a Arena) -> Self {
        let all =
            |items: &[Literal<'a>]| &*arena.alloc_slice_fill_iter(items.iter().map(|&item| Folded::of(item, arena)));
        match literal {
            Literal::None => Folded::None,
            Literal::Ellipsis => Folded::Ellipsis,
            Literal::Bool(truth) => Folded::Bool(truth),
            Literal::Int(value) => Folded::Int(value.into()),
            Literal::BigInt { digits, radix } => {
                i128::from_str_radix(digits, radix.into()).ok().and_then(int).unwrap_or(Folded::BigInt(digits, radix))
            }
            Literal::Float(value) => Folded::Float(value.to_bits()),
            Literal::Imaginary(value) => Folded::Complex(0_f64.to_bits(), value.to_bits()),
            Literal::Str(text) => Folded::Str(text),
            Literal::Bytes(bytes) => Folded::Bytes(bytes),
            Literal::Complex(real, imaginary) => Folded::Complex(real.to_bits(), imaginary.to_bits()),
            Literal::Tuple(items) => Folded::Tuple(all(items)),
            Literal::FrozenSet(items) => Folded::FrozenSet(all(items)),
        }
    }
}

impl From<Folded<'_>> for Constant {
    fn from(folded: Folded) -> Self {
        let all = |items: &[Folded]| items.iter().map(|&item| item.into()).collect();
        match folded {
            Folded::None => Constant::None,
            Folded::Ellipsis => Constant::Ellipsis,
            Folded::Bool(truth) => Constant::Bool(truth),
            Folded::Int(value) => (value.try_into())
                .map_or_else(|_| Constant::BigInt { radix: 10, digits: value.to_string().into() }, Constant::Int),
            Folded::BigInt(digits, radix) => Constant::BigInt { radix: radix.into(), digits: digits.into() },
            Folded::Float(bits) => Constant::Float(f64::from_bits(bits)),
            Folded::Complex(real, imaginary) => Constant::Complex(f64::from_bits(real), f64::from_bits(imaginary)),
            Folded::Str(text) => Constant::Str(text.into()),
            Folded::Bytes(bytes) => Constant::Bytes(bytes.into()),
            Folded::Tuple(items) => Constant::Tuple(all(items)),
            Folded::FrozenSet(items) => Constant::FrozenSet(all(items)),
            Folded::Slice(parts) => Constant::Slice(Box::new(parts.map(Constant::from))),
        }
    }
}

impl From<Literal<'_>> for Constant {
    fn from(literal: Literal) -> Self {
        Folded::of(literal, &Arena::new()).into()
    }
}

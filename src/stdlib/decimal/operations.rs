//! The one table of the operations, from which come the methods of both `Decimal` and `Context`.

use std::cmp::Ordering::{Greater, Less};

use super::Decimal;
use super::context::Context;
use super::number::{Kind, Number};
use super::rounding::Operation;
use crate::prelude::*;

#[inline(always)]
fn unary<T: IntoValue>(
    context: &Context,
    x: &Number,
    work: impl FnOnce(&Operation, &Number) -> PyResult<T>,
) -> PyResult {
    context.run(|operation| work(operation, x))?.into_value()
}

#[inline(always)]
pub fn binary<T: IntoValue>(
    context: &Context,
    x: &Number,
    y: &Number,
    work: impl FnOnce(&Operation, &Number, &Number) -> PyResult<T>,
) -> PyResult {
    context.run(|operation| work(operation, x, y))?.into_value()
}

fn plain<T: Into<Value>>(x: &Number, work: impl FnOnce(&Number) -> T) -> PyResult {
    Ok(work(x).into())
}

macro_rules! operations {
    (
        plain { $($(#[doc = $plain_doc:literal])* $plain:ident: $plain_work:expr,)* }
        unary { $($(#[doc = $unary_doc:literal])* $unary:ident: $unary_work:expr,)* }
        binary { $($(#[doc = $binary_doc:literal])* $binary:ident: $binary_work:expr,)* }
        unary_of_context { $($(#[doc = $one_doc:literal])* $one:ident: $one_work:expr,)* }
        binary_of_context { $($(#[doc = $two_doc:literal])* $two:ident: $two_work:expr,)* }
    ) => {
        methods! { pub static OF_DECIMAL;
            $($(#[doc = $plain_doc])* fn $plain(this: &Decimal) -> Value { plain(this, $plain_work) })*
            $($(#[doc = $unary_doc])* fn $unary(this: &Decimal, context: Option<&Context> = None) -> Value {
                unary(&Context::or_current(context)?, this, $unary_work)
            })*
            $($(#[doc = $binary_doc])* fn $binary(this: &Decimal, other: Number, context: Option<&Context> = None) -> Value {
                binary(&Context::or_current(context)?, this, &other, $binary_work)
            })*
        }

        methods! { pub static OF_CONTEXT;
            $($(#[doc = $plain_doc])* fn $plain(_context: &Context, x: Number, /) -> Value { plain(&x, $plain_work) })*
            $($(#[doc = $unary_doc])* fn $unary(context: &Context, x: Number, /) -> Value { unary(context, &x, $unary_work) })*
            $($(#[doc = $one_doc])* fn $one(context: &Context, x: Number, /) -> Value { unary(context, &x, $one_work) })*
            $($(#[doc = $binary_doc])* fn $binary(context: &Context, x: Number, y: Number, /) -> Value {
                binary(context, &x, &y, $binary_work)
            })*
            $($(#[doc = $two_doc])* fn $two(context: &Context, x: Number, y: Number, /) -> Value { binary(context, &x, &y, $two_work) })*
            /// `x * y + z`, rounded once.
            fn fma(context: &Context, x: Number, y: Number, z: Number, /) -> Number { context.run(|it| it.fma(&x, &y, &z)) }
            /// `a ** b`; or with a modulus, the exact remainder of that.
            fn power(context: &Context, a: Number, b: Number, modulo: Option<Number> = None) -> Number {
                context.run(|it| modulo.map_or_else(|| it.power(&a, &b), |modulus| it.power_mod(&a, &b, &modulus)))
            }
            /// The number itself, since there is only one encoding.
            fn canonical(_context: &Context, x: &Decimal, /) -> &Decimal { Ok(x) }
            /// Always true.
            fn is_canonical(_context: &Context, _x: &Decimal, /) -> bool { Ok(true) }
            /// Ten.
            fn radix(_context: &Context) -> Number { Ok(Number::whole(10)) }
        }
    };
}

operations! {
    plain {
        /// The number with no sign, not rounded.
        copy_abs: |x| x.with_sign(false),
        /// The number with the other sign, not rounded.
        copy_negate: |x| x.with_sign(!x.negative),
        /// Whether it is neither infinite nor a NaN.
        is_finite: Number::is_finite,
        /// Whether it is infinite.
        is_infinite: Number::is_infinite,
        /// Whether it is a NaN of either kind.
        is_nan: Number::is_nan,
        /// Whether it is a quiet NaN.
        is_qnan: |x| x.kind == Kind::Quiet,
        /// Whether it is a signalling NaN.
        is_snan: |x| x.kind == Kind::Signalling,
        /// Whether it has a minus sign, as zeros and NaNs can.
        is_signed: |x| x.negative,
        /// Whether it is zero.
        is_zero: Number::is_zero,
    }
    unary {
        /// `e` to this power, rounded correctly.
        exp: Operation::exp,
        /// Whether it is finite, not zero and not subnormal.
        is_normal: |it, x| Ok(x.is_finite() && !x.is_zero() && !it.is_subnormal(x)?),
        /// Whether its first digit lies below `Emin`.
        is_subnormal: |it, x| it.is_subnormal(x),
        /// The natural logarithm, rounded correctly.
        ln: Operation::ln,
        /// The decimal logarithm, rounded correctly.
        log10: Operation::log10,
        /// The exponent of the first digit.
        logb: Operation::logb,
        /// The digits, each 0 or 1, inverted up to the precision.
        logical_invert: |it, x| it.logical(x, x, |digit, _| !digit),
        /// The nearest number below.
        next_minus: Operation::next_minus,
        /// The nearest number above.
        next_plus: Operation::next_plus,
        /// The number rounded, and with no trailing zeros.
        normalize: Operation::normalize,
        /// The name of its kind, such as "+Normal".
        number_class: Operation::number_class,
        /// The square root, rounded correctly.
        sqrt: Operation::sqrt,
        /// The text, with an exponent that is a multiple of three.
        to_eng_string: |it, x| x.to_text(it.has_capitals, true),
    }
    binary {
        /// -1, 0 or 1, or a NaN.
        compare: Operation::compare,
        /// The same, but any NaN is an invalid operation.
        compare_signal: Operation::compare_signal,
        /// -1, 0 or 1, in an order that tells apart all that are written differently.
        compare_total: Operation::compare_total,
        /// The same, ignoring signs.
        compare_total_mag: Operation::compare_total_mag,
        /// The first with the sign of the second, not rounded.
        copy_sign: |_, x, y| Ok(x.with_sign(y.negative)),
        /// `and`, digit by digit.
        logical_and: |it, x, y| it.logical(x, y, |a, b| a & b),
        /// `or`, digit by digit.
        logical_or: |it, x, y| it.logical(x, y, |a, b| a | b),
        /// Exclusive `or`, digit by digit.
        logical_xor: |it, x, y| it.logical(x, y, |a, b| a ^ b),
        /// The larger.
        max: |it, x, y| it.extreme(x, y, Greater, false),
        /// The one that is further from zero.
        max_mag: |it, x, y| it.extreme(x, y, Greater, true),
        /// The smaller.
        min: |it, x, y| it.extreme(x, y, Less, false),
        /// The one that is nearer to zero.
        min_mag: |it, x, y| it.extreme(x, y, Less, true),
        /// The neighbour of the first on the side of the second.
        next_toward: Operation::next_toward,
        /// The remainder for the nearest whole quotient.
        remainder_near: Operation::remainder_near,
        /// The digits moved to the left, in a ring as long as the precision.
        rotate: |it, x, y| it.shift(x, y, true),
        /// Whether the two have the same exponent.
        same_quantum: |_, x, y| Ok(x.is_nan() && y.is_nan() || (x.kind, x.exponent) == (y.kind, y.exponent)),
        /// The first with the second added to its exponent.
        scaleb: Operation::scaleb,
        /// The digits moved to the left, within the precision.
        shift: |it, x, y| it.shift(x, y, false),
    }
    unary_of_context {
        /// The number, rounded.
        _apply: |it, x| it.fit(x.clone()),
        /// The magnitude.
        abs: Operation::abs,
        /// The number, not rounded.
        copy_decimal: |_, x| Ok(x.clone()),
        /// `-x`.
        minus: Operation::minus,
        /// `+x`.
        plus: Operation::plus,
        /// The nearest whole number.
        to_integral: |it, x| it.integral(it.rounding, x, false),
        /// The same, where a change is a condition.
        to_integral_exact: |it, x| it.integral(it.rounding, x, true),
        /// The nearest whole number.
        to_integral_value: |it, x| it.integral(it.rounding, x, false),
        /// The text.
        to_sci_string: |it, x| x.to_text(it.has_capitals, false),
    }
    binary_of_context {
        /// `x + y`.
        add: Operation::add,
        /// `x / y`.
        divide: Operation::divide,
        /// `x // y`, which rounds towards zero.
        divide_int: Operation::divide_int,
        /// `x // y` and `x % y`.
        divmod: Operation::divmod,
        /// `x * y`.
        multiply: Operation::multiply,
        /// The first, rounded to the exponent of the second.
        quantize: Operation::quantize,
        /// `x % y`, which has the sign of `x`.
        remainder: Operation::remainder,
        /// `x - y`.
        subtract: Operation::subtract,
    }
}

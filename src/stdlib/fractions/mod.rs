//! `fractions`: the type `Fraction`, and how it mixes with other numbers.

mod ratio;
mod text;

use self::ratio::Ratio;
use crate::prelude::*;
use crate::types::complex::{COMPLEX, Complex};
use crate::types::int::{IntView, with_ascii};
use crate::types::module::NativeModule;
use crate::types::str::StrData;

pub static MODULE: NativeModule = NativeModule {
    name: "fractions",
    doc: "Exact rational numbers.",
    functions: &[],
    types: &[&FRACTION],
    attributes: Some(|_| kind(name!("Rational"))?.call_method(name!("register"), &[FRACTION.to_value()]).map(drop)),
};

type Fraction = Ref<Ratio>;

payload!(Ratio, FRACTION, trace: numerator, denominator);

py_type! {
    /// An exact rational number, kept in lowest terms.
    ///
    /// Fraction(numerator, denominator) divides two rational numbers. Fraction(x) converts a number exactly, or reads
    /// text such as '3/4' or '1.5e-3'.
    static FRACTION: Ratio = "fractions.Fraction" {
        flags: SUBCLASSABLE | NAMED_ALONE,
        methods: [METHODS],
        slots: {
            repr: |this: &Fraction| {
                let (numerator, denominator) = (this.numerator.as_value().str()?, this.denominator.as_value().str()?);
                Ok(format!("{}({numerator}, {denominator})", this.ty().name()).into())
            },
            str: |this: &Fraction| text::format(this, &Str::empty(), this.as_value()),
            hash: |this: &Fraction| Ok(Ratio::hash(this)),
            compare: compare,
            truth: |this: &Fraction| Ok(!this.numerator.is_zero()),
            neg: |this: &Fraction| Ok(this.with_numerator((-&this.numerator)?).into()),
            pos: |this: &Fraction| Ok(Ratio::clone(this).into()),
            abs: |this: &Fraction| Ok(this.with_numerator(this.numerator.abs()?).into()),
            int: truncate,
            float: |this: &Fraction| this.to_f64().map(Value::from),
            binary[Add]: |left, right| arithmetic(BinaryOp::Add, left, right, |a, b| a.sum(b, |x, y| x + y)),
            binary[Sub]: |left, right| arithmetic(BinaryOp::Sub, left, right, |a, b| a.sum(b, |x, y| x - y)),
            binary[Mul]: |left, right| arithmetic(BinaryOp::Mul, left, right, Ratio::product),
            binary[TrueDiv]: |left, right| {
                arithmetic(BinaryOp::TrueDiv, left, right, |a, b| a.product(&b.reciprocal()?))
            },
            binary[FloorDiv]: |left, right| {
                arithmetic(BinaryOp::FloorDiv, left, right, |a, b| a.cross(b).and_then(|(x, y)| &x / &y))
            },
            binary[Mod]: |left, right| arithmetic(BinaryOp::Mod, left, right, |a, b| Ok(a.div_mod(b)?.1)),
            binary[DivMod]: |left, right| arithmetic(BinaryOp::DivMod, left, right, Ratio::div_mod),
            binary[Pow]: power,
        },
    }
}

impl From<Ratio> for Value {
    #[inline]
    fn from(ratio: Ratio) -> Value {
        Fraction::alloc(ratio).into()
    }
}

/// One of the abstract classes of `numbers`.
fn kind(name: &Str) -> PyResult {
    crate::vm::import::module("numbers")?.get_attr(name)
}

fn is_kind(value: &Value, name: &Str) -> PyResult<bool> {
    kind(name)?.call_method(name!("__instancecheck__"), std::slice::from_ref(value))?.is_true()
}

/// A fraction or an int.
#[inline(always)]
fn exact(value: &Value) -> Option<Ratio> {
    value.cast::<Ratio>().map(|fraction| Ratio::clone(fraction)).or_else(|| Int::of(value).map(Ratio::from))
}

/// Any `numbers.Rational`. A subclass of int is asked for its parts, like any other class.
#[inline]
fn rational(value: &Value) -> PyResult<Option<Ratio>> {
    if value.cast::<Ratio>().is_some() || IntView::of_exact(value).is_some() {
        return Ok(exact(value));
    } else if value.as_tagged_float().is_some() || !is_kind(value, name!("Rational"))? {
        return Ok(None);
    }
    let part = |name| value.get_attr(name)?.to_index();
    Ok(Some(Ratio { numerator: part(name!("numerator"))?, denominator: part(name!("denominator"))? }))
}

/// A fraction on the left mixes with the built-in numbers. On the right, where it is asked last, it mixes with
/// every kind of number.
#[inline(always)]
fn arithmetic<T: Into<Value>>(
    op: BinaryOp,
    left: &Value,
    right: &Value,
    operate: impl Fn(&Ratio, &Ratio) -> PyResult<T>,
) -> PyResult {
    let first = if left.cast::<Ratio>().is_some() { exact(left) } else { rational(left)? };
    first.zip(exact(right)).map_or_else(|| inexact(op, left, right), |(a, b)| operate(&a, &b).map(Into::into))
}

fn inexact(op: BinaryOp, left: &Value, right: &Value) -> PyResult {
    let has_complex = !matches!(op, BinaryOp::FloorDiv | BinaryOp::Mod | BinaryOp::DivMod);
    let as_float = |value: &Value| value.to_f64().map(Value::from);
    if left.cast::<Ratio>().is_some() {
        if right.as_f64().is_some() || has_complex && right.cast::<Complex>().is_some() {
            return as_float(left)?.binary(op, right);
        }
    } else if left.as_f64().is_some() || is_kind(left, name!("Real"))? {
        return as_float(left)?.binary(op, &as_float(right)?);
    } else if has_complex && is_kind(left, name!("Complex"))? {
        return COMPLEX.as_value().call_on(left)?.binary(op, &as_float(right)?);
    }
    Ok(Value::NOT_IMPLEMENTED)
}

/// Exact for a whole exponent, and otherwise a float or a complex number.
fn power(base: &Value, exponent: &Value) -> PyResult {
    let (is_ours, whole) = (base.cast::<Ratio>().is_some(), rational(exponent)?);
    let (is_rational, whole) = (whole.is_some(), whole.filter(|ratio| ratio.denominator.is_one()).map(|r| r.numerator));
    match (rational(base)?, whole) {
        (Some(base), Some(whole)) if is_ours || whole.is_negative() => base.power(&whole).map(Value::from),
        (_, Some(whole)) => base.binary(BinaryOp::Pow, whole.as_value()),
        (Some(base), None) if is_rational => crate::types::float::power(base.to_f64()?, exponent.to_f64()?),
        (Some(_), None) => inexact(BinaryOp::Pow, base, exponent),
        (None, None) => base.binary(BinaryOp::Pow, &exponent.to_f64()?.into()),
    }
}

fn compare(this: &Fraction, other: &Value, op: Comparison) -> PyResult {
    if let Some(other) = rational(other)? {
        return this.satisfies(op, &other).map(Value::from);
    }
    let mut real = other.clone();
    if op.is_equality() && other.as_f64().is_none() && is_kind(other, name!("Complex"))? {
        let is_real = other.get_attr(name!("imag"))?.equals(Int::ZERO.as_value())?;
        real = if is_real { other.get_attr(name!("real"))? } else { real };
    }
    Ok(match real.as_f64() {
        Some(number) if number.is_finite() => this.satisfies(op, &Ratio::from_f64(number)?)?.into(),
        Some(special) => op.holds(&0.0, &special).into(),
        None => Value::NOT_IMPLEMENTED,
    })
}

fn truncate(this: &Fraction) -> PyResult {
    let magnitude = (&this.numerator.abs()? / &this.denominator)?;
    Ok(if this.numerator.is_negative() { (-&magnitude)? } else { magnitude }.into())
}

/// A rational number, or one that has `as_integer_ratio`. `also` completes the error's list of what is taken.
fn from_number(number: &Value, also: &str) -> PyResult<Ratio> {
    if let Some(ratio) = rational(number)? {
        return Ok(ratio);
    }
    let method = number.try_get_attr(name!("as_integer_ratio"))?.filter(|_| number.cast().is_none_or(|_: &Type| false));
    let Some(method) = method else {
        raise!(TYPE_ERROR, "argument should be {also}a Rational instance or have the as_integer_ratio() method")
    };
    match Tuple::from_iterable(&method.call(&[])?)?.items() {
        [numerator, denominator] => Ratio::reduced(&numerator.to_index()?, &denominator.to_index()?),
        _ => raise!(VALUE_ERROR, "as_integer_ratio() must return two integers"),
    }
}

/// `above / below` by the parts' own operators, so that a subclass of int that keeps to itself stays in the result.
#[cold]
fn reduced_in_kind(above: &Ratio, below: &Ratio, common: &Int) -> PyResult<Ratio> {
    let part = |a: &Int, b: &Int| {
        a.as_value().binary(BinaryOp::Mul, b.as_value())?.binary(BinaryOp::FloorDiv, common.as_value())?.to_index()
    };
    let (numerator, denominator) =
        (part(&above.numerator, &below.denominator)?, part(&below.numerator, &above.denominator)?);
    if denominator > Int::ZERO {
        Ok(Ratio { numerator, denominator })
    } else {
        Ratio::reduced(&numerator, &denominator)
    }
}

fn construct(numerator: &Value, denominator: Option<&Value>) -> PyResult<Ratio> {
    if let Some(denominator) = denominator {
        let Some((above, below)) = rational(numerator)?.zip(rational(denominator)?) else {
            raise!(TYPE_ERROR, "both arguments should be Rational instances")
        };
        let (dividend, divisor) = above.cross(&below)?;
        let is_exact = |ratio: &Ratio| IntView::of_exact(ratio.numerator.as_value()).is_some();
        return if is_exact(&above) && is_exact(&below) || divisor.is_zero() {
            Ratio::reduced(&dividend, &divisor)
        } else {
            reduced_in_kind(&above, &below, &Ratio::common_factor(&dividend, &divisor)?)
        };
    } else if numerator.cast::<StrData>().is_none() {
        return from_number(numerator, "a string or ");
    }
    match with_ascii(numerator, text::parse)?.flatten() {
        Some(ratio) => Ok(ratio),
        None => raise!(VALUE_ERROR, "Invalid literal for Fraction: {}", numerator.repr()?),
    }
}

/// A copy for `copy` and `deepcopy`. Only an instance of a subclass can have anything in it that changes.
fn copy(this: &Fraction) -> PyResult {
    if this.is_exact() {
        Ok(this.into())
    } else {
        this.ty().as_value().call(&[&this.numerator, &this.denominator].map(Value::from))
    }
}

methods! { static METHODS;
    /// Make a fraction from two rational numbers, from one number, or from text.
    fn __new__(class: &Type, numerator: Value = 0.into(), denominator: Option<&Value> = None) -> Fraction {
        Ok(Ref::alloc_as(class, construct(&numerator, denominator)?))
    }

    /// The exact value of a number, but not of text.
    @classmethod fn from_number(class: &Type, number: &Value) -> Fraction {
        Ok(Ref::alloc_as(class, from_number(number, "")?))
    }

    /// The exact value of a float: from_float(0.3) is not Fraction(3, 10).
    @classmethod fn from_float(class: &Type, f: &Value) -> Fraction {
        if f.as_f64().is_none() && !is_kind(f, name!("Integral"))? {
            let (class, shown) = (class.name(), f.repr()?);
            raise!(TYPE_ERROR, "{class}.from_float() only takes floats, not {shown} ({})", f.ty().name());
        }
        Ok(Ref::alloc_as(class, from_number(f, "")?))
    }

    /// The exact value of a `Decimal`.
    @classmethod fn from_decimal(class: &Type, dec: &Value) -> Fraction {
        let decimal = crate::vm::import::module("decimal")?.get_attr(name!("Decimal"))?;
        if !crate::types::class::is_instance(dec, &decimal)? && !is_kind(dec, name!("Integral"))? {
            let (class, shown) = (class.name(), dec.repr()?);
            raise!(TYPE_ERROR, "{class}.from_decimal() only takes Decimals, not {shown} ({})", dec.ty().name());
        }
        Ok(Ref::alloc_as(class, from_number(dec, "")?))
    }

    /// The nearest fraction whose denominator is at most max_denominator.
    fn limit_denominator(this: &Fraction, max_denominator: Value = 1_000_000.into()) -> Ratio {
        if max_denominator.satisfies(Comparison::Lt, &1.into())? {
            raise!(VALUE_ERROR, "max_denominator should be at least 1");
        }
        this.approximation(&crate::types::int::construct(&max_denominator)?)
    }

    /// Whether the denominator is 1.
    fn is_integer(this: &Fraction) -> bool { Ok(this.denominator.is_one()) }

    /// The numerator and the denominator.
    fn as_integer_ratio(this: &Fraction) -> Value { Ok((&this.numerator, &this.denominator).into()) }

    /// The number itself, as it has no imaginary part.
    fn conjugate(this: &Fraction) -> Ratio { Ok(Ratio::clone(this)) }

    /// The nearest int toward zero.
    fn __trunc__(this: &Fraction) -> Value { truncate(this) }

    /// The greatest int that is no greater.
    fn __floor__(this: &Fraction) -> Int { &this.numerator / &this.denominator }

    /// The least int that is no less.
    fn __ceil__(this: &Fraction) -> Int { -&(&(-&this.numerator)? / &this.denominator)? }

    /// The nearest int, or the nearest fraction with `ndigits` decimal places. A tie goes to the even digit.
    fn __round__(this: &Fraction, ndigits: Option<Int> = None) -> Value {
        let Some(places) = ndigits else { return this.nearest().map(Value::from) };
        Ratio::from(this.shifted(&places)?.nearest()?).shifted(&(-&places)?).map(Value::from)
    }

    /// The nearest complex number.
    fn __complex__(this: &Fraction) -> Complex { this.to_f64().map(Complex::from) }

    /// The fraction as text: in decimal if the spec has a float's type, and otherwise as a ratio.
    fn __format__(this: &Fraction, format_spec: &Str, /) -> Str { text::format(this, format_spec, this.as_value()) }

    /// How to make a copy.
    fn __reduce__(this: &Fraction) -> Value { Ok((this.ty(), (&this.numerator, &this.denominator)).into()) }

    /// An equal fraction.
    fn __copy__(this: &Fraction) -> Value { copy(this) }

    /// An equal fraction.
    fn __deepcopy__(this: &Fraction, _memo: &Value, /) -> Value { copy(this) }

    /// The number above the line, which carries the sign.
    @getter fn numerator(this: &Fraction) -> Int { Ok(this.numerator.clone()) }

    /// The number below the line, which is positive.
    @getter fn denominator(this: &Fraction) -> Int { Ok(this.denominator.clone()) }

    /// CPython's own name for the numerator, which some packages read.
    @getter fn _numerator(this: &Fraction) -> Int { Ok(this.numerator.clone()) }

    /// The same for the denominator.
    @getter fn _denominator(this: &Fraction) -> Int { Ok(this.denominator.clone()) }

    /// The number itself.
    @getter fn real(this: &Fraction) -> Ratio { Ok(Ratio::clone(this)) }

    /// Always 0.
    @getter fn imag(_this: &Fraction) -> Int { Ok(Int::ZERO) }
}

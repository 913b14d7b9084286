//! `float`: the value word itself where it can tag itself, and a boxed double otherwise.

pub mod binary;
pub mod decimal;

pub use binary::hash;
pub use decimal::{format, repr};

use super::complex::Complex;
use super::format::Spec;
use super::int::{IntView, division_by_zero, with_ascii};
use crate::prelude::*;

pub struct FloatData(pub f64);

payload!(FloatData, FLOAT);

py_type! {
    /// A double-precision floating-point number. float(x) converts a number or reads text.
    pub static FLOAT: FloatData = "float" {
        flags: SUBCLASSABLE | MATCHES_SELF,
        methods: [METHODS],
        slots: {
            repr: |Float(this)| repr(this),
            hash: |this: &Value| Ok(hash(this.as_f64().unwrap_or_default(), this)),
            compare: |Float(this), other, op| Ok(compare(this, other, op)),
            truth: |Float(this)| Ok(this != 0.0),
            neg: |Float(this)| Ok(Value::from(-this)),
            pos: to_exact,
            abs: |Float(this)| Ok(this.abs().into()),
            int: |Float(this)| Int::from_f64(this).map(Value::from),
            float: to_exact,
            pow_mod: |_, _, _| raise!(TYPE_ERROR, "pow() 3rd argument not allowed unless all arguments are integers"),
            binary[Add]: |left, right| arithmetic(left, right, |a, b| Ok(a + b)),
            binary[Sub]: |left, right| arithmetic(left, right, |a, b| Ok(a - b)),
            binary[Mul]: |left, right| arithmetic(left, right, |a, b| Ok(a * b)),
            binary[TrueDiv]: |left, right| arithmetic(left, right, divide),
            binary[FloorDiv]: |left, right| arithmetic(left, right, |a, b| Ok(floor_div_mod(a, b)?.0)),
            binary[Mod]: |left, right| arithmetic(left, right, |a, b| Ok(floor_div_mod(a, b)?.1)),
            binary[DivMod]: |left, right| arithmetic(left, right, floor_div_mod),
            binary[Pow]: |left, right| arithmetic(left, right, power),
        },
    }
}

impl From<f64> for Value {
    #[inline]
    fn from(number: f64) -> Value {
        Value::tagged_float(number).unwrap_or_else(|| Ref::alloc(FloatData(number)).into())
    }
}

impl Value {
    /// The number, if this is a float or an instance of a subclass.
    #[inline(always)]
    pub fn as_f64(&self) -> Option<f64> {
        self.as_tagged_float().or_else(|| self.cast::<FloatData>().map(|boxed| boxed.0))
    }

    /// The float that a real number stands for, through `__float__` or `__index__`.
    #[inline(always)]
    pub fn to_f64(&self) -> PyResult<f64> {
        match (self.as_tagged_float(), self.as_pooled()) {
            (Some(number), _) => Ok(number),
            (_, Some(number)) => Ok(number as f64),
            _ => self.object_to_f64(),
        }
    }

    fn object_to_f64(&self) -> PyResult<f64> {
        let number = self.as_f64().map_or_else(|| by_type(self), |number| Ok(Some(number)))?;
        number.ok_or_else(|| error!(TYPE_ERROR, "must be real number, not {}", self.type_name()))
    }
}

/// Convert through the type's slots; `None` if it has neither.
pub fn by_type(value: &Value) -> PyResult<Option<f64>> {
    let Some(convert) = value.ty().slot(|slots| slots.float) else {
        return value.has_index().then(|| value.to_index()?.view().to_f64()).transpose();
    };
    let result = convert(value)?;
    let complaint = || format!("{}.__float__ returned non-float (type {})", value.type_name(), result.type_name());
    result.check_returned(&FLOAT, complaint)?;
    Ok(result.as_f64())
}

/// As a parameter: any real number.
impl FromArg<'_> for f64 {
    #[inline(always)]
    fn from_arg(value: &Value) -> PyResult<Option<f64>> {
        value.to_f64().map(Some)
    }
}

/// As a parameter: only a float.
struct Float(f64);

impl FromArg<'_> for Float {
    #[inline(always)]
    fn from_arg(value: &Value) -> PyResult<Option<Float>> {
        Ok(value.as_f64().map(Float))
    }

    fn expected() -> String {
        "float".into()
    }
}

fn to_exact(this: &Value) -> PyResult {
    Ok(if this.ty().is(&FLOAT) { this.clone() } else { this.to_f64()?.into() })
}

/// A float or an int as an operand; `None` for anything else.
#[inline(always)]
pub fn operand(value: &Value) -> PyResult<Option<f64>> {
    value.as_f64().map_or_else(|| IntView::of(value).map(IntView::to_f64).transpose(), |number| Ok(Some(number)))
}

#[inline(always)]
fn arithmetic<T: Into<Value>>(left: &Value, right: &Value, operate: impl Fn(f64, f64) -> PyResult<T>) -> PyResult {
    match (operand(left)?, operand(right)?) {
        (Some(left), Some(right)) => operate(left, right).map(Into::into),
        _ => Ok(Value::NOT_IMPLEMENTED),
    }
}

/// Compare a float with a float or an int, exactly.
#[inline]
pub fn compare(number: f64, other: &Value, op: Comparison) -> Value {
    match (other.as_f64(), IntView::of(other)) {
        (Some(other), _) => op.holds(&number, &other).into(),
        (_, Some(int)) => {
            int.compare_f64(number).map_or(op == Comparison::Ne, |order| op.accepts(order.reverse())).into()
        }
        _ => Value::NOT_IMPLEMENTED,
    }
}

#[inline(always)]
pub fn divide(a: f64, b: f64) -> PyResult<f64> {
    if b == 0.0 { Err(division_by_zero()) } else { Ok(a / b) }
}

/// The floor of `a / b`, and a remainder with the sign of `b`.
#[inline]
pub fn floor_div_mod(a: f64, b: f64) -> PyResult<(f64, f64)> {
    let mut remainder = a % b;
    let mut quotient = divide(a - remainder, b)?;
    if remainder == 0.0 {
        remainder = remainder.copysign(b);
    } else if (remainder < 0.0) != (b < 0.0) {
        quotient -= 1.0;
        remainder += b;
    }
    // The quotient should be whole, but the division may have missed by a rounding error.
    let floor = quotient.floor();
    let whole = if quotient - floor > 0.5 { floor + 1.0 } else { floor };
    Ok((if quotient == 0.0 { quotient.copysign(a / b) } else { whole }, remainder))
}

/// The share of the last place by which a product may be off, for `pow` to round in the same way.
pub const CLEAR_OF_A_TIE: f64 = 0.484;
/// The squares of which that holds.
pub const USUAL_SQUARES: std::ops::Range<f64> = 1e-30..1e30;

/// `base ** 2`, exactly as `pow` gives it. For those, it is off by at most 0.515 of the last place, so it agrees
/// with the product unless the true square lies nearly halfway between two floats.
#[inline]
fn square(base: f64) -> f64 {
    // Dekker's split gives the product's rounding error with no fused multiply-add.
    let product = base * base;
    let scaled = base * 134_217_729.0;
    let high = scaled - (scaled - base);
    let low = base - high;
    let error = high * high - product + 2.0 * high * low + low * low;
    let last_place = product - f64::from_bits(product.to_bits().saturating_sub(1));
    let is_clear = USUAL_SQUARES.contains(&product) && error.abs() < CLEAR_OF_A_TIE * last_place;
    if is_clear { product } else { base.powf(std::hint::black_box(2.0)) }
}

/// `base ** exponent`, if that is finite.
#[inline]
pub fn real_power(base: f64, exponent: f64) -> f64 {
    if exponent == 2.0 { square(base) } else { base.powf(exponent) }
}

/// `base ** exponent`, which is complex for a negative base and a fractional exponent.
#[inline]
pub fn power(base: f64, exponent: f64) -> PyResult {
    let result = real_power(base, exponent);
    if result.is_finite() || !base.is_finite() || !exponent.is_finite() {
        Ok(result.into())
    } else if base == 0.0 {
        raise!(ZERO_DIVISION_ERROR, "zero to a negative power")
    } else if result.is_nan() {
        Complex::from(base).power(exponent.into()).map(Value::from)
    } else {
        Err(Error::with_args(&exc::OVERFLOW_ERROR, &[34.into(), "Numerical result out of range".into()]))
    }
}

/// What `round(number, ndigits)` gives.
#[inline]
pub fn round(number: f64, ndigits: Option<&Value>) -> PyResult {
    match ndigits {
        None => Int::from_f64(number.round_ties_even()).map(Value::from),
        Some(places) => decimal::round(number, places.to_isize_clamped()?).map(Value::from),
    }
}

/// What `float(value)` gives.
fn construct(value: &Value) -> PyResult<f64> {
    if let Some(number) = value.as_pooled() {
        return Ok(number as f64);
    } else if let Some(number) = by_type(value)? {
        return Ok(number);
    }
    match with_ascii(value, |text| decimal::without_underscores(text, decimal::parse))? {
        Some(Some(number)) => Ok(number),
        Some(None) => raise!(VALUE_ERROR, "could not convert string to float: {}", value.repr()?),
        None => raise!(TYPE_ERROR, "float() argument must be a string or a real number, not '{}'", value.type_name()),
    }
}

/// What an alternative constructor gives: `exact` itself, or what a subclass makes of it.
pub fn as_instance(class: &Type, exact: Value) -> PyResult {
    if class.is(exact.ty()) { Ok(exact) } else { class.as_value().call(&[exact]) }
}

/// Parse a spec for a float or a complex number, whose kinds are `kinds`.
pub fn parse_spec(spec: &Str, value: &Value, kinds: &str) -> PyResult<Spec> {
    let spec = Spec::parse(spec, value)?;
    if spec.kind.is_none_or(|kind| kinds.contains(kind)) { Ok(spec) } else { Err(spec.unknown_kind(value)) }
}

methods! { static METHODS;
    /// Make a float from a number or from text.
    fn __new__(class: &Type, x?: &Value, /, **keywords) -> Value {
        // A subclass's own `__init__` may want the keywords.
        let init = |class: &Type| class.lookup(name!("__init__")).map(|init| init.bits());
        if !keywords.is_empty() && init(class) == init(&FLOAT) {
            raise!(TYPE_ERROR, "float() takes no keyword arguments");
        }
        match x {
            Some(x) if class.is(&FLOAT) && x.ty().is(&FLOAT) => Ok(x.clone()),
            _ if class.is(&FLOAT) => Ok(x.map_or(Ok(0.0), construct)?.into()),
            _ => Ok(Ref::alloc_as(class, FloatData(x.map_or(Ok(0.0), construct)?)).into()),
        }
    }

    /// Make a float from a real number, but not from text.
    @classmethod fn from_number(class: &Type, number: &Value, /) -> Value { as_instance(class, to_exact(number)?) }

    /// Make a float from hexadecimal text such as '0x1.8p+1'.
    @classmethod fn fromhex(class: &Type, string: &Str, /) -> Value {
        as_instance(class, binary::from_hex(string.as_bytes())?.into())
    }

    /// The exact value as hexadecimal text.
    fn hex(this: Float) -> String { Ok(binary::to_hex(this.0)) }

    /// The numerator and the positive denominator, in lowest terms, of the exact value.
    fn as_integer_ratio(this: Float) -> (Int, Int) { binary::integer_ratio(this.0) }

    /// Whether the number is whole.
    fn is_integer(this: Float) -> bool { Ok(this.0.fract() == 0.0) }

    /// The number itself, as it has no imaginary part.
    fn conjugate(this: &Value) -> Value { to_exact(this) }

    /// The nearest int toward zero.
    fn __trunc__(this: Float) -> Int { Int::from_f64(this.0) }

    /// The greatest int that is no greater.
    fn __floor__(this: Float) -> Int { Int::from_f64(this.0.floor()) }

    /// The least int that is no less.
    fn __ceil__(this: Float) -> Int { Int::from_f64(this.0.ceil()) }

    /// The nearest int, or the nearest float with `ndigits` decimal places. A tie goes to the even digit.
    fn __round__(this: Float, ndigits: Option<&Value> = None, /) -> Value { round(this.0, ndigits) }

    /// The number as text, laid out as the spec says.
    fn __format__(this: &Value, spec: &Str, /) -> Str {
        if spec.is_empty() { this.str() } else { format(this.to_f64()?, &parse_spec(spec, this, "eEfFgGn%")?) }
    }

    /// How the C type 'double' or 'float' is stored.
    @classmethod fn __getformat__(_class: &Type, typestr: &Str, /) -> String {
        if typestr != "double" && typestr != "float" {
            raise!(VALUE_ERROR, "__getformat__() argument 1 must be 'double' or 'float'");
        }
        Ok(format!("IEEE, {}-endian", if cfg!(target_endian = "little") { "little" } else { "big" }))
    }

    /// The arguments that make a copy.
    fn __getnewargs__(this: Float) -> Tuple { Ok(Tuple::from([this.0.into()])) }

    /// The number itself.
    @getter fn real(this: &Value) -> Value { to_exact(this) }

    /// Always 0.0.
    @getter fn imag(_this: Float) -> f64 { Ok(0.0) }
}

//! `complex`: two floats.

mod arithmetic;

use super::float::decimal::{self, Parts};
use super::float::{self, as_instance};
use super::format::{Align, Spec};
use super::int::{trim_space, with_ascii};
use super::str::StrData;
use crate::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub struct Complex {
    pub re: f64,
    pub im: f64,
}

payload!(Complex, COMPLEX);

/// The weight of the imaginary part's hash.
pub const IMAGINARY_HASH: i64 = 1_000_003;

py_type! {
    /// A complex number. complex(real, imag) makes one from its parts; complex(x) converts a number or reads text.
    pub static COMPLEX: Complex = "complex" {
        flags: SUBCLASSABLE,
        methods: [METHODS],
        slots: {
            repr: |this: &Ref<Complex>| format(**this, &Spec::default()),
            hash: hash,
            compare: compare,
            truth: |this: &Ref<Complex>| Ok(!this.is_zero()),
            neg: |this: &Ref<Complex>| Ok(this.map(|part| -part).into()),
            pos: |this: &Ref<Complex>| Ok(to_exact(this)),
            abs: |this: &Ref<Complex>| {
                this.magnitude().map(Value::from).ok_or_else(|| error!(OVERFLOW_ERROR, "absolute value too large"))
            },
            pow_mod: |base, exponent, _| match (Operand::of(base)?, Operand::of(exponent)?) {
                (Some(_), Some(_)) => raise!(VALUE_ERROR, "complex modulo"),
                _ => Ok(Value::NOT_IMPLEMENTED),
            },
            binary[Add]: |left, right| arithmetic(BinaryOp::Add, left, right),
            binary[Sub]: |left, right| arithmetic(BinaryOp::Sub, left, right),
            binary[Mul]: |left, right| arithmetic(BinaryOp::Mul, left, right),
            binary[TrueDiv]: |left, right| arithmetic(BinaryOp::TrueDiv, left, right),
            binary[Pow]: |left, right| arithmetic(BinaryOp::Pow, left, right),
        },
    }
}

pub fn new(re: f64, im: f64) -> Value {
    Complex::new(re, im).into()
}

impl From<f64> for Complex {
    #[inline(always)]
    fn from(re: f64) -> Complex {
        Complex::new(re, 0.0)
    }
}

impl From<Complex> for Value {
    #[inline]
    fn from(number: Complex) -> Value {
        Ref::alloc(number).into()
    }
}

/// As a parameter: any number.
impl FromArg<'_> for Complex {
    fn from_arg(value: &Value) -> PyResult<Option<Complex>> {
        let own = value.cast::<Complex>().map_or_else(|| by_method(value), |number| Ok(Some(**number)))?;
        own.map_or_else(|| value.to_f64().map(Complex::from), Ok).map(Some)
    }
}

/// Convert through `__complex__`, if the type has it.
fn by_method(value: &Value) -> PyResult<Option<Complex>> {
    let Some(result) = value.call_special(name!("__complex__"), &[])? else { return Ok(None) };
    result.check_returned(&COMPLEX, || format!("__complex__ returned non-complex (type {})", result.type_name()))?;
    Ok(result.cast::<Complex>().map(|number| **number))
}

fn to_exact(this: &Ref<Complex>) -> Value {
    if this.is_exact() { this.into() } else { (**this).into() }
}

#[derive(Clone, Copy)]
enum Operand {
    Real(f64),
    Both(Complex),
}

impl Operand {
    #[inline(always)]
    fn of(value: &Value) -> PyResult<Option<Operand>> {
        match value.cast::<Complex>() {
            Some(number) => Ok(Some(Operand::Both(**number))),
            None => Ok(float::operand(value)?.map(Operand::Real)),
        }
    }

    fn widened(self) -> Complex {
        match self {
            Operand::Real(re) => re.into(),
            Operand::Both(number) => number,
        }
    }
}

#[inline(always)]
fn arithmetic(op: BinaryOp, left: &Value, right: &Value) -> PyResult {
    use Operand::{Both, Real};
    let (Some(left), Some(right)) = (Operand::of(left)?, Operand::of(right)?) else {
        return Ok(Value::NOT_IMPLEMENTED);
    };
    Ok(Value::from(match (op, left, right) {
        (BinaryOp::Add, Both(z), Both(w)) => Complex::new(z.re + w.re, z.im + w.im),
        (BinaryOp::Add, Both(z), Real(x)) | (BinaryOp::Add, Real(x), Both(z)) => Complex::new(z.re + x, z.im),
        (BinaryOp::Sub, Both(z), Both(w)) => Complex::new(z.re - w.re, z.im - w.im),
        (BinaryOp::Sub, Both(z), Real(x)) => Complex::new(z.re - x, z.im),
        (BinaryOp::Sub, Real(x), Both(z)) => Complex::new(x - z.re, -z.im),
        (BinaryOp::Mul, Both(z), Both(w)) => z.times(w),
        (BinaryOp::Mul, Both(z), Real(x)) | (BinaryOp::Mul, Real(x), Both(z)) => z.map(|part| part * x),
        (BinaryOp::TrueDiv, Both(z), Both(w)) => z.over(w)?,
        (BinaryOp::TrueDiv, Both(z), Real(x)) => Complex::new(float::divide(z.re, x)?, z.im / x),
        (BinaryOp::TrueDiv, Real(x), Both(z)) => z.dividing(x)?,
        (BinaryOp::Pow, ..) => left.widened().power(right.widened())?,
        _ => return Ok(Value::NOT_IMPLEMENTED),
    }))
}

fn hash(this: &Ref<Complex>) -> PyResult<i64> {
    let [re, im] = [this.re, this.im].map(|part| float::hash(part, this.as_value()));
    let hash = re.wrapping_add(im.wrapping_mul(IMAGINARY_HASH));
    Ok(if hash == -1 { -2 } else { hash })
}

fn compare(this: &Ref<Complex>, other: &Value, op: Comparison) -> PyResult {
    let equal = match other.cast::<Complex>() {
        Some(other) => Some(**this == **other),
        None => float::compare(this.re, other, Comparison::Eq).as_bool().map(|equal| equal && this.im == 0.0),
    };
    equal.map_or(Ok(Value::NOT_IMPLEMENTED), |equal| op.by_equality(|| Ok(equal)))
}

fn format(number: Complex, spec: &Spec) -> PyResult<Str> {
    if spec.zero_pads || spec.fill == Some(b'0'.into()) {
        raise!(VALUE_ERROR, "Zero padding is not allowed in complex format specifier");
    } else if spec.align == Some(Align::Inside) {
        raise!(VALUE_ERROR, "'=' alignment flag is not allowed in complex format specifier");
    }
    let part = |part, sign| Parts::new(part, spec, false)?.lay_out(&Spec { width: 0, sign, ..*spec });
    let text = if spec.kind.is_none() && number.re.to_bits() == 0 {
        format!("{}j", part(number.im, spec.sign)?)
    } else {
        let [open, close] = if spec.kind.is_none() { ["(", ")"] } else { [""; 2] };
        format!("{open}{}{}j{close}", part(number.re, spec.sign)?, part(number.im, Some(b'+'))?)
    };
    spec.pad(text.as_bytes(), text.len(), Align::Right)
}

fn parse(text: &[u8]) -> Option<Complex> {
    let text = text.strip_prefix(b"(").map_or(Some(text), |inside| inside.strip_suffix(b")").map(trim_space))?;
    let [text @ .., b'j' | b'J'] = text else { return decimal::parse(text).map(Complex::from) };
    // The imaginary part starts at the last sign that is not an exponent's.
    let start = text.windows(2).rposition(|pair| b"+-".contains(&pair[1]) && !b"eE".contains(&pair[0]));
    let (real, imaginary) = text.split_at(start.map_or(0, |before| before + 1));
    let im = match imaginary {
        b"" | b"+" => 1.0,
        b"-" => -1.0,
        _ => decimal::parse(imaginary)?,
    };
    Some(Complex::new(if real.is_empty() { 0.0 } else { decimal::parse(real)? }, im))
}

/// What `complex(value)` gives.
fn convert(value: &Value) -> PyResult<Complex> {
    if value.cast::<StrData>().is_some() {
        return match with_ascii(value, |text| decimal::without_underscores(text, |text| Some(parse(text))))?.flatten() {
            Some(number) => number.ok_or_else(|| error!(VALUE_ERROR, "complex() arg is a malformed string")),
            None => raise!(VALUE_ERROR, "could not convert string to complex: {}", value.repr()?),
        };
    } else if let Some(number) = by_method(value)? {
        return Ok(number);
    }
    let real = float::by_type(value)?.map(Complex::from);
    real.ok_or_else(|| error!(TYPE_ERROR, "complex() argument must be a string or a number, not {}", value.type_name()))
}

/// One argument of `complex(real, imag)`. That it may be complex itself is deprecated.
fn part(value: &Value, name: &str) -> PyResult<Operand> {
    if value.header().is_none()
        && let Some(number) = float::operand(value)?
    {
        return Ok(Operand::Real(number));
    }
    let complaint = || format!("complex() argument '{name}' must be a real number, not {}", value.type_name());
    let own = if name == "real" { by_method(value)? } else { value.cast::<Complex>().map(|number| **number) };
    let Some(number) = own else {
        return float::by_type(value)?.map(Operand::Real).ok_or_else(|| error!(TYPE_ERROR, "{}", complaint()));
    };
    if value.cast::<Complex>().is_some() || value.ty().slot(|slots| slots.float.or(slots.index)).is_none() {
        crate::upcalls::warn(&exc::DEPRECATION_WARNING, &complaint())?;
    }
    Ok(Operand::Both(number))
}

fn from_parts(real: Option<&Value>, imag: Option<&Value>) -> PyResult<Complex> {
    let real = real.map_or(Ok(Operand::Real(0.0)), |real| part(real, "real"))?;
    let mut number = real.widened();
    if let Some(imag) = imag.map(|imag| part(imag, "imag")).transpose()? {
        number.im = if let Operand::Both(real) = real { real.im + imag.widened().re } else { imag.widened().re };
        if let Operand::Both(imag) = imag {
            number.re -= imag.im;
        }
    }
    Ok(number)
}

methods! { static PARTS;
    /// Make a complex number from its parts.
    fn complex(class: &Type, real?: &Value, imag?: &Value) -> Ref<Complex> {
        Ok(Ref::alloc_as(class, from_parts(real, imag)?))
    }
}

methods! { static METHODS;
    /// Make a complex number from a number, from text, or from two parts.
    fn __new__(class: &Type, ..args) -> Value {
        match (args.values, args.names) {
            ([only], []) if class.is(&COMPLEX) && only.ty().is(&COMPLEX) => Ok(only.clone()),
            ([only], []) => Ok(Ref::alloc_as(class, convert(only)?).into()),
            _ => (PARTS[0].call)(class.as_value(), args),
        }
    }

    /// Make a complex number from a number, but not from text.
    @classmethod fn from_number(class: &Type, number: Complex, /) -> Value { as_instance(class, number.into()) }

    /// The number with the sign of its imaginary part changed.
    fn conjugate(this: &Ref<Complex>) -> Complex { Ok(Complex::new(this.re, -this.im)) }

    /// The number as an exact complex.
    fn __complex__(this: &Ref<Complex>) -> Value { Ok(to_exact(this)) }

    /// The number as text, laid out as the spec says.
    fn __format__(this: &Ref<Complex>, spec: &Str, /) -> Str {
        let value = this.as_value();
        if spec.is_empty() { value.str() } else { format(**this, &float::parse_spec(spec, value, "eEfFgGn")?) }
    }

    /// The arguments that make a copy.
    fn __getnewargs__(this: &Ref<Complex>) -> (f64, f64) { Ok((this.re, this.im)) }

    /// The real part.
    @getter fn real(this: &Ref<Complex>) -> f64 { Ok(this.re) }

    /// The imaginary part.
    @getter fn imag(this: &Ref<Complex>) -> f64 { Ok(this.im) }
}

//! `_decimals`: the type `Decimal` and its arithmetic, on our own ints. `python/_decimal.py` completes the module.

mod arithmetic;
mod context;
mod convert;
mod digits;
mod fixed;
mod number;
mod operations;
mod powers;
mod rounding;
mod shorten;
mod structure;
mod text;

use self::context::{CONTEXT, Context};
use self::convert::{comparands, from_real, operand};
use self::number::{Kind, Number};
use self::rounding::{Operation, Rounding, Rules, condition};
use super::contextvars::Variable;
use crate::prelude::*;
use crate::protocol::identity_hash;
use crate::types::complex::Complex;
use crate::types::format::Spec;
use crate::types::module::NativeModule;

pub static MODULE: NativeModule = NativeModule {
    name: "_decimals",
    doc: "The arithmetic under decimal.",
    functions: &[FUNCTIONS],
    types: &[&DECIMAL, &CONTEXT],
    attributes: None,
};

/// What `_decimal.py` has handed down.
struct Glue {
    names: Dict,
    /// It holds the current context.
    variable: Variable,
}

payload!(Glue, GLUE_TYPE, trace: names, variable);

per_interpreter! {
    static GLUE: Field<Option<Ref<Glue>>> = Field::new(None);
}

fn glue(name: &Str) -> PyResult {
    let known = GLUE.get().and_then(|glue| glue.names.get_name(name));
    known.map_or_else(|| crate::vm::import::module("_decimal")?.get_attr(name), Ok)
}

functions! { static FUNCTIONS;
    /// Take the globals of `_decimal` and the variable that holds the current context. The first are kept, and returned.
    fn install(names: &Dict, variable: &Variable, /) -> Dict {
        Ok(GLUE.get_or_init(|| Ref::alloc(Glue { names: names.clone(), variable: variable.clone() })).names.clone())
    }
}

type Decimal = Ref<Number>;

payload!(Number, DECIMAL);

py_type! {
    /// A decimal floating-point number, made exactly from text, an int, a float, or a tuple of its sign, digits and
    /// exponent. Arithmetic rounds as the current context says.
    static DECIMAL: Number = "decimal.Decimal" {
        flags: SUBCLASSABLE,
        methods: [METHODS, operations::OF_DECIMAL],
        slots: {
            repr: |this: &Decimal| Ok(format!("Decimal('{}')", to_text(this)?).into()),
            str: to_text,
            hash: |this: &Decimal| match this.kind {
                Kind::Signalling => raise!(TYPE_ERROR, "Cannot hash a signaling NaN value"),
                Kind::Quiet => Ok(identity_hash(this.as_value())),
                _ => Ok(Number::hash(this)),
            },
            compare: compare,
            truth: |this: &Decimal| Ok(!this.is_zero()),
            neg: |this: &Decimal| Context::current()?.run(|it| it.minus(this)).map(Value::from),
            pos: |this: &Decimal| Context::current()?.run(|it| it.plus(this)).map(Value::from),
            abs: |this: &Decimal| Context::current()?.run(|it| it.abs(this)).map(Value::from),
            int: |this: &Decimal| this.to_int(Rounding::Down).map(Value::from),
            float: |this: &Decimal| this.to_f64().map(Value::from),
            pow_mod: |base, exponent, modulus| match (operand(base)?, operand(exponent)?, operand(modulus)?) {
                (Some(a), Some(b), Some(c)) => Context::current()?.run(|it| it.power_mod(&a, &b, &c)).map(Value::from),
                _ => Ok(Value::NOT_IMPLEMENTED),
            },
            binary[Add]: |left, right| operator(left, right, Operation::add),
            binary[Sub]: |left, right| operator(left, right, Operation::subtract),
            binary[Mul]: |left, right| operator(left, right, Operation::multiply),
            binary[TrueDiv]: |left, right| operator(left, right, Operation::divide),
            binary[FloorDiv]: |left, right| operator(left, right, Operation::divide_int),
            binary[Mod]: |left, right| operator(left, right, Operation::remainder),
            binary[DivMod]: |left, right| operator(left, right, Operation::divmod),
            binary[Pow]: |left, right| operator(left, right, Operation::power),
        },
    }

    /// What `_decimal` has handed down.
    static GLUE_TYPE: Glue = "decimal.Glue" {}
}

impl From<Number> for Value {
    #[inline]
    fn from(number: Number) -> Value {
        Decimal::alloc(number).into()
    }
}

#[inline(always)]
fn operator<T: IntoValue>(
    left: &Value,
    right: &Value,
    work: impl FnOnce(&Operation, &Number, &Number) -> PyResult<T>,
) -> PyResult {
    let (Some(left), Some(right)) = (operand(left)?, operand(right)?) else { return Ok(Value::NOT_IMPLEMENTED) };
    operations::binary(&Context::current()?, &left, &right, work)
}

fn to_text(this: &Decimal) -> PyResult<Str> {
    this.to_text(Context::current()?.rules.get().has_capitals, false)
}

fn compare(this: &Decimal, other: &Value, op: Comparison) -> PyResult {
    let Some((left, right)) = comparands(this, other, op)? else { return Ok(Value::NOT_IMPLEMENTED) };
    if !left.is_nan() && !right.is_nan() {
        return Ok(op.accepts(left.compare(&right)?).into());
    } else if !op.is_equality() || left.kind == Kind::Signalling || right.kind == Kind::Signalling {
        Context::current()?.report(condition::INVALID_OPERATION)?;
    }
    Ok((op == Comparison::Ne).into())
}

fn as_instance(class: &Type, number: Number) -> PyResult {
    if class.is(&DECIMAL) { Ok(number.into()) } else { class.as_value().call(&[number.into()]) }
}

fn integral(this: &Number, rounding: Option<Rounding>, context: Option<&Context>, is_exact: bool) -> PyResult<Number> {
    Context::or_current(context)?.run(|it| it.integral(rounding.unwrap_or(it.rounding), this, is_exact))
}

methods! { static METHODS;
    /// The exact value of text, of a number or of a tuple. The context only says what becomes of bad text.
    fn __new__(class: &Type, value: Value = 0.into(), context: Option<&Context> = None) -> Value {
        if class.is(&DECIMAL) && value.exact::<Number>().is_some() {
            return Ok(value);
        }
        let operation = Operation::under(Rules::WIDEST);
        let number = operation.exactly(&value)?;
        if operation.conditions.get() != 0 {
            Context::or_current(context)?.report(operation.conditions.get())?;
        }
        Ok(Ref::alloc_as(class, number).into())
    }
    /// The exact value of a float or an int: from_float(0.1) is not Decimal('0.1').
    @classmethod fn from_float(class: &Type, f: &Value, /) -> Value { as_instance(class, from_real(f)?) }
    /// The exact value of a number, but not of text.
    @classmethod fn from_number(class: &Type, number: &Value, /) -> Value {
        as_instance(class, number.as_f64().map_or_else(|| crate::object::convert_receiver(number), Number::from_f64)?)
    }

    /// The number rounded to the exponent of another.
    fn quantize(this: &Decimal, exp: Number, rounding: Option<Rounding> = None, context: Option<&Context> = None) -> Number {
        Context::or_current(context)?.run(|it| it.quantize_by(rounding.unwrap_or(it.rounding), this, &exp))
    }
    /// `self * other + third`, rounded once.
    fn fma(this: &Decimal, other: Number, third: Number, context: Option<&Context> = None) -> Number {
        Context::or_current(context)?.run(|it| it.fma(this, &other, &third))
    }
    /// The nearest whole number.
    fn to_integral(this: &Decimal, rounding: Option<Rounding> = None, context: Option<&Context> = None) -> Number {
        integral(this, rounding, context, false)
    }
    /// The nearest whole number.
    fn to_integral_value(this: &Decimal, rounding: Option<Rounding> = None, context: Option<&Context> = None) -> Number {
        integral(this, rounding, context, false)
    }
    /// The same, where a change is a condition.
    fn to_integral_exact(this: &Decimal, rounding: Option<Rounding> = None, context: Option<&Context> = None) -> Number {
        integral(this, rounding, context, true)
    }
    /// The nearest int, the even one on a tie; or the number rounded to so many places.
    fn __round__(this: &Decimal, ndigits?: &Value, /) -> Value {
        let Some(places) = ndigits else { return this.to_int(Rounding::HalfEven).map(Value::from) };
        if Int::of(places).is_none() {
            raise!(TYPE_ERROR, "optional arg must be an integer");
        }
        let model = Number::new(false, 1, (places.to_isize()? as i64).saturating_neg());
        Context::current()?.run(|it| it.quantize(this, &model)).map(Value::from)
    }
    /// The nearest int towards zero.
    fn __trunc__(this: &Decimal) -> Int { this.to_int(Rounding::Down) }
    /// The nearest int below.
    fn __floor__(this: &Decimal) -> Int { this.to_int(Rounding::Floor) }
    /// The nearest int above.
    fn __ceil__(this: &Decimal) -> Int { this.to_int(Rounding::Ceiling) }
    /// The nearest complex number.
    fn __complex__(this: &Decimal) -> Complex { this.to_f64().map(Complex::from) }
    /// The text that a format spec asks for.
    fn __format__(this: &Decimal, format_spec: &Str, /) -> Str {
        let spec = Spec::parse(format_spec, this.as_value()).map_err(|_| error!(VALUE_ERROR, "invalid format string"))?;
        this.format(spec, Context::current()?.rules.get())
    }
    /// The exponent of the first digit.
    fn adjusted(this: &Decimal) -> i64 { if this.is_finite() { this.adjusted() } else { Ok(0) } }
    /// The sign, the digits and the exponent.
    fn as_tuple(this: &Decimal) -> Value { this.to_parts() }
    /// The numerator and the positive denominator, in lowest terms.
    fn as_integer_ratio(this: &Decimal) -> (Int, Int) { this.to_ratio() }
    /// The number itself, since there is only one encoding.
    fn canonical(this: &Decimal) -> &Decimal { Ok(this) }
    /// Always true.
    fn is_canonical(_this: &Decimal) -> bool { Ok(true) }
    /// The number itself.
    fn conjugate(this: &Decimal) -> &Decimal { Ok(this) }
    /// Ten.
    fn radix(_this: &Decimal) -> Number { Ok(Number::whole(10)) }
    /// How to make a copy.
    fn __reduce__(this: &Decimal) -> Value { Ok((this.ty(), Tuple::from([this.to_text(true, false)?.into()])).into()) }
    /// The number itself, since it never changes.
    fn __copy__(this: &Decimal) -> &Decimal { Ok(this) }
    /// The number itself, since it never changes.
    fn __deepcopy__(this: &Decimal, _memo: &Value, /) -> &Decimal { Ok(this) }
    /// The memory that the number takes.
    fn __sizeof__(this: &Decimal) -> usize { Ok(this.as_value().block_size() + this.coefficient.as_value().block_size()) }
    @getter fn real(this: &Decimal) -> &Decimal { Ok(this) }
    @getter fn imag(_this: &Decimal) -> Number { Ok(Number::whole(0)) }
}

//! `timedelta`.

use super::civil::{Clock, DAY, SECOND};
use crate::prelude::*;
use crate::types::int::IntView;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Span {
    days: i64,
    /// The microseconds beyond the days; never negative.
    rest: i64,
}

pub type Delta = Ref<Span>;

const MOST_DAYS: i64 = 999_999_999;

payload!(Span, TIMEDELTA);

py_type! {
    /// A length of time, to the microsecond.
    pub static TIMEDELTA: Span = "datetime.timedelta" {
        flags: SUBCLASSABLE,
        methods: [METHODS],
        attributes: |class| {
            class.define("min", Span { days: -MOST_DAYS, rest: 0 })?;
            class.define("max", Span { days: MOST_DAYS, rest: DAY - 1 })?;
            class.define("resolution", Span::short(1))
        },
        slots: {
            repr: repr,
            str: |this: &Delta| {
                let Clock { hour, minute, second, microsecond } = Clock::from_micros(this.rest);
                let plural = if this.days.abs() == 1 { "" } else { "s" };
                let days = if this.days == 0 { String::new() } else { format!("{} day{plural}, ", this.days) };
                let fraction = if microsecond == 0 { String::new() } else { format!(".{microsecond:06}") };
                Ok(format!("{days}{hour}:{minute:02}:{second:02}{fraction}").into())
            },
            hash: |this: &Delta| this.parts().as_value().hash(),
            compare: |this: &Delta, other: &Value, op: Comparison| {
                Ok(Span::of(other).map_or(Value::NOT_IMPLEMENTED, |other| op.holds(&**this, &other).into()))
            },
            truth: |this: &Delta| Ok(this.micros() != 0),
            neg: |this: &Delta| Span::new(-this.micros()).map(Value::from),
            pos: |this: &Delta| Ok((**this).into()),
            abs: |this: &Delta| Span::new(this.micros().abs()).map(Value::from),
            binary[Add]: |left, right| on_both(left, right, |a, b| Span::new(a + b)),
            binary[Sub]: |left, right| on_both(left, right, |a, b| Span::new(a - b)),
            binary[Mul]: |left, right| match (Span::of(left), Span::of(right)) {
                (Some(span), _) => span.scaled(right, false),
                (_, span) => span.map_or(Ok(Value::NOT_IMPLEMENTED), |span| span.scaled(left, false)),
            },
            binary[TrueDiv]: |left, right| match (Span::of(left), Span::of(right)) {
                (Some(span), None) => span.scaled(right, true),
                _ => on_both(left, right, |a, b| to_int(a).true_div(&to_int(b))),
            },
            binary[FloorDiv]: |left, right| match (Span::of(left), Int::of(right)) {
                (Some(span), Some(divisor)) => Span::from_int(&(&to_int(span.micros()) / &divisor)?).map(Value::from),
                _ => on_both(left, right, |a, b| &to_int(a) / &to_int(b)),
            },
            binary[Mod]: |left, right| on_both(left, right, |a, b| Ok(div_mod(a, b)?.1)),
            binary[DivMod]: |left, right| on_both(left, right, div_mod),
        },
    }
}

impl From<Span> for Value {
    fn from(span: Span) -> Value {
        Delta::alloc(span).into()
    }
}

fn to_int(number: i128) -> Int {
    Int::from_wide(number < 0, number.unsigned_abs())
}

fn div_mod(dividend: i128, divisor: i128) -> PyResult<(Int, Span)> {
    let (quotient, rest) = to_int(dividend).div_mod(&to_int(divisor))?;
    Ok((quotient, Span::from_int(&rest)?))
}

#[inline]
fn on_both<T: Into<Value>>(left: &Value, right: &Value, operate: fn(i128, i128) -> PyResult<T>) -> PyResult {
    let both = Span::of(left).zip(Span::of(right));
    both.map_or(Ok(Value::NOT_IMPLEMENTED), |(left, right)| operate(left.micros(), right.micros()).map(Into::into))
}

impl Span {
    #[inline]
    pub fn of(value: &Value) -> Option<Span> {
        value.cast().map(|delta: &Delta| **delta)
    }

    #[inline]
    pub fn short(micros: i64) -> Span {
        Span { days: micros.div_euclid(DAY), rest: micros.rem_euclid(DAY) }
    }

    #[inline]
    fn new(micros: i128) -> PyResult<Span> {
        if let Ok(short) = i64::try_from(micros) {
            return Ok(Span::short(short));
        }
        let days = micros.div_euclid(DAY.into());
        if days.abs() > MOST_DAYS.into() {
            raise!(OVERFLOW_ERROR, "days={days}; must have magnitude <= {MOST_DAYS}");
        }
        Ok(Span { days: days as i64, rest: micros.rem_euclid(DAY.into()) as i64 })
    }

    fn from_int(micros: &Int) -> PyResult<Span> {
        Span::new(
            micros
                .view()
                .to_i128()
                .ok_or_else(|| error!(OVERFLOW_ERROR, "Python int too large to convert to C int"))?,
        )
    }

    #[inline]
    pub fn micros(self) -> i128 {
        i128::from(self.days) * i128::from(DAY) + i128::from(self.rest)
    }

    pub fn days(self) -> i64 {
        self.days
    }

    fn parts(self) -> Tuple {
        Tuple::from([self.days, self.rest / SECOND, self.rest % SECOND].map(Value::from))
    }

    /// Multiply or divide by an int or a float, exactly, and round half to even.
    fn scaled(self, factor: &Value, divides: bool) -> PyResult {
        let (above, below) = match (Int::of(factor), factor.as_f64()) {
            (Some(int), _) => (int, 1.into()),
            (_, Some(float)) => crate::types::float::binary::integer_ratio(float)?,
            _ => return Ok(Value::NOT_IMPLEMENTED),
        };
        let (above, below) = if divides { (below, above) } else { (above, below) };
        let micros = if below.is_negative() { -self.micros() } else { self.micros() };
        Span::from_int(&(&to_int(micros) * &above)?.div_nearest(&below.abs()?)?).map(Value::from)
    }
}

fn repr(this: &Delta) -> PyResult<Str> {
    let parts = [("days", this.days), ("seconds", this.rest / SECOND), ("microseconds", this.rest % SECOND)];
    let shown: Vec<_> =
        parts.iter().filter(|(_, count)| *count != 0).map(|(unit, count)| format!("{unit}={count}")).collect();
    Ok(format!("{}({})", this.ty().full_name(), if shown.is_empty() { "0".into() } else { shown.join(", ") }).into())
}

/// The sum of some amounts, each with its unit's name and length. Fractions of a microsecond are rounded only once.
#[inline]
fn total(amounts: [(Option<&Value>, &str, i64); 7]) -> PyResult<Span> {
    let (mut sum, mut fraction) = (Int::ZERO, 0.0);
    for (amount, name, unit) in amounts {
        let Some(amount) = amount else { continue };
        let micros = match (IntView::of(amount), amount.as_f64()) {
            (Some(int), _) => (&int.to_int()? * unit)?,
            (_, Some(float)) => {
                let whole = (&Int::from_f64(float.trunc())? * unit)?;
                let more = float.fract() * unit as f64;
                fraction += more.fract();
                (&whole + more as i64)?
            }
            _ => raise!(TYPE_ERROR, "unsupported type for timedelta {name} component: {}", amount.type_name()),
        };
        sum = (&sum + &micros)?;
    }
    if fraction != 0.0 {
        let parity = f64::from(u8::from(sum.view().is_odd()));
        sum = (&sum + ((fraction + parity).round_ties_even() - parity) as i64)?;
    }
    Span::from_int(&sum)
}

methods! { static METHODS;
    /// The sum of the amounts, which may be floats, and negative.
    fn __new__(
        class: &Type, days?: &Value, seconds?: &Value, microseconds?: &Value, milliseconds?: &Value, minutes?: &Value,
        hours?: &Value, weeks?: &Value
    ) -> Delta {
        Ok(Ref::alloc_as(class, total([
            (microseconds, "microseconds", 1), (milliseconds, "milliseconds", 1000), (seconds, "seconds", SECOND),
            (minutes, "minutes", 60 * SECOND), (hours, "hours", 3600 * SECOND), (days, "days", DAY), (weeks, "weeks", 7 * DAY),
        ])?))
    }
    /// The whole length in seconds.
    fn total_seconds(this: &Delta) -> f64 { to_int(this.micros()).true_div(&SECOND.into()) }
    /// How to make a copy.
    fn __reduce__(this: &Delta) -> (&Type, Tuple) { Ok((this.ty(), this.parts())) }
    /// The whole days, which alone may be negative.
    @getter fn days(this: &Delta) -> i64 { Ok(this.days) }
    /// The whole seconds beyond the days.
    @getter fn seconds(this: &Delta) -> i64 { Ok(this.rest / SECOND) }
    /// The microseconds beyond the seconds.
    @getter fn microseconds(this: &Delta) -> i64 { Ok(this.rest % SECOND) }
}

//! The part of a context that arithmetic reads and writes. `_decimal.py` derives `Context` from it.

use std::cell::Cell;

use super::convert::from_real;
use super::number::Number;
use super::rounding::{LIMIT, Operation, ROUNDINGS, Rounding, Rules};
use super::{GLUE, glue, operations};
use crate::prelude::*;

pub struct ContextData {
    pub rules: Cell<Rules>,
    /// The conditions that have been met, and those that raise an exception.
    pub flags: Cell<u32>,
    traps: Cell<u32>,
}

pub type Context = Ref<ContextData>;

payload!(ContextData, CONTEXT);

py_type! {
    /// The rules of arithmetic, and the operations under them.
    pub static CONTEXT: ContextData = "decimal.BaseContext" {
        flags: SUBCLASSABLE,
        methods: [METHODS, operations::OF_CONTEXT],
    }
}

impl Context {
    #[inline]
    pub fn current() -> PyResult<Context> {
        let set = GLUE.get().map(|glue| glue.variable.get()).transpose()?.flatten();
        let context = set.map_or_else(|| glue(name!("getcontext"))?.call(&[]), Ok)?;
        context.downcast().map_err(|_| error!(TYPE_ERROR, "argument must be a context"))
    }

    #[inline]
    pub fn or_current(given: Option<&Context>) -> PyResult<Context> {
        given.cloned().map_or_else(Context::current, Ok)
    }

    /// Do one operation, and then flag or raise the conditions that it met.
    #[inline]
    pub fn run<T>(&self, work: impl FnOnce(&Operation) -> PyResult<T>) -> PyResult<T> {
        let operation = Operation::under(self.rules.get());
        let result = work(&operation)?;
        self.report(operation.conditions.get()).map(|()| result)
    }

    #[inline]
    pub fn report(&self, conditions: u32) -> PyResult<()> {
        self.flags.update(|flags| flags | conditions);
        if conditions & self.traps.get() == 0 { Ok(()) } else { Err(trap(conditions & self.traps.get())?) }
    }

    fn change(&self, change: impl FnOnce(&mut Rules)) -> PyResult<()> {
        let mut rules = self.rules.get();
        change(&mut rules);
        self.rules.set(rules);
        Ok(())
    }
}

#[cold]
fn trap(conditions: u32) -> PyResult<Error> {
    let exception = glue(name!("_exception_for"))?.call(&[conditions.into()])?.downcast();
    exception.map(Error::raised).map_err(|_| error!(TYPE_ERROR, "exceptions must derive from BaseException"))
}

/// `range` finishes the sentence of the error.
fn setting(value: Option<&Value>, least: i64, most: i64, range: &str) -> PyResult<i64> {
    let Some(value) = value else { raise!(ATTRIBUTE_ERROR, "context attributes cannot be deleted") };
    Some(value.to_isize()? as i64)
        .filter(|it| (least..=most).contains(it))
        .ok_or_else(|| error!(VALUE_ERROR, "valid {range}"))
}

methods! { static METHODS;
    /// A context with the widest limits, which traps nothing.
    fn __new__(class: &Type, .._args) -> Context {
        Ok(Ref::alloc_as(class, ContextData { rules: Cell::new(Rules::WIDEST), flags: Cell::new(0), traps: Cell::new(0) }))
    }
    /// Take the rules, the flags and the traps of another.
    fn _become(context: &Context, other: &Context, /) {
        context.flags.set(other.flags.get());
        context.traps.set(other.traps.get());
        context.change(|rules| *rules = other.rules.get())
    }
    /// The exponent of the last digit of the smallest number.
    fn Etiny(context: &Context) -> i64 { Ok(context.rules.get().tiny_exponent()) }
    /// The exponent of the last digit of the largest number.
    fn Etop(context: &Context) -> i64 { Ok(context.rules.get().top_exponent()) }
    /// A number made from a value, and rounded.
    fn create_decimal(context: &Context, num: Value = 0.into(), /) -> Number { context.run(|it| it.create(&num)) }
    /// The same for a float, which is no condition.
    fn create_decimal_from_float(context: &Context, f: &Value, /) -> Number { context.run(|it| it.fit(from_real(f)?)) }

    @getter fn prec(context: &Context) -> i64 { Ok(context.rules.get().precision) }
    @setter fn prec(context: &Context, value?: &Value) {
        setting(value, 1, LIMIT, "range for prec is [1, MAX_PREC]").and_then(|it| context.change(|rules| rules.precision = it))
    }
    @getter fn Emin(context: &Context) -> i64 { Ok(context.rules.get().least_exponent) }
    @setter fn Emin(context: &Context, value?: &Value) {
        setting(value, -LIMIT, 0, "range for Emin is [MIN_EMIN, 0]").and_then(|it| context.change(|rules| rules.least_exponent = it))
    }
    @getter fn Emax(context: &Context) -> i64 { Ok(context.rules.get().most_exponent) }
    @setter fn Emax(context: &Context, value?: &Value) {
        setting(value, 0, LIMIT, "range for Emax is [0, MAX_EMAX]").and_then(|it| context.change(|rules| rules.most_exponent = it))
    }
    @getter fn capitals(context: &Context) -> u32 { Ok(context.rules.get().has_capitals.into()) }
    @setter fn capitals(context: &Context, value?: &Value) {
        setting(value, 0, 1, "values for capitals are 0 or 1").and_then(|it| context.change(|rules| rules.has_capitals = it == 1))
    }
    @getter fn clamp(context: &Context) -> u32 { Ok(context.rules.get().clamps.into()) }
    @setter fn clamp(context: &Context, value?: &Value) {
        setting(value, 0, 1, "values for clamp are 0 or 1").and_then(|it| context.change(|rules| rules.clamps = it == 1))
    }
    @getter fn rounding(context: &Context) -> Str { Str::from(ROUNDINGS[context.rules.get().rounding as usize].1).interned() }
    @setter fn rounding(context: &Context, rounding: Rounding) { context.change(|rules| rules.rounding = rounding) }
    @getter fn _flags(context: &Context) -> u32 { Ok(context.flags.get()) }
    @setter fn _flags(context: &Context, bits: isize) { Ok(bits as u32).map(|bits| context.flags.set(bits)) }
    @getter fn _traps(context: &Context) -> u32 { Ok(context.traps.get()) }
    @setter fn _traps(context: &Context, bits: isize) { Ok(bits as u32).map(|bits| context.traps.set(bits)) }
}

//! Arithmetic operators, and `__index__`.

use crate::compile::UnaryOp;
use crate::prelude::*;
use crate::types::class::dunder::operator_names;
use crate::types::list::ListData;
use crate::types::str::StrData;
use crate::types::tuple::TupleData;

fn answered(result: Value) -> Option<Value> {
    (!result.is_not_implemented()).then_some(result)
}

impl Type {
    #[inline]
    pub fn has_python_operator(&self, op: BinaryOp) -> bool {
        self.python_operators.get() & 1 << op as u32 != 0
    }

    #[inline]
    pub fn has_python_in_place(&self, op: BinaryOp) -> bool {
        self.python_operators.get() & 1 << (16 + op as u32) != 0
    }
}

/// Let one operand's type try the operation: the right one's if `reflected`.
#[inline]
fn ask(op: BinaryOp, left: &Value, right: &Value, reflected: bool) -> PyResult<Option<Value>> {
    let (this, other) = if reflected { (right, left) } else { (left, right) };
    if this.ty().has_python_operator(op) {
        let name = &operator_names(op)[usize::from(reflected)];
        return Ok(this.call_special(name, std::slice::from_ref(other))?.and_then(answered));
    }
    match this.ty().slot(|slots| slots.binary[op as usize]) {
        Some(operate) => operate(left, right).map(answered),
        None => Ok(None),
    }
}

/// Whether the right operand's class derives from the left one's and has its own reflected method.
fn right_goes_first(op: BinaryOp, left: &Type, right: &Type) -> bool {
    if !right.is_subtype(left) {
        return false;
    }
    let reflected = |ty: &Type| ty.lookup(&operator_names(op)[1]).map(|method| method.bits());
    !(left.has_python_operator(op) && right.has_python_operator(op)) || reflected(left) != reflected(right)
}

#[inline]
fn numeric(op: BinaryOp, left: &Value, right: &Value) -> PyResult<Option<Value>> {
    if left.ty().is(right.ty()) {
        return ask(op, left, right, false);
    }
    let reflected = right_goes_first(op, left.ty(), right.ty());
    match ask(op, left, right, reflected)? {
        None => ask(op, left, right, !reflected),
        answer => Ok(answer),
    }
}

fn repeat_count(count: &Value) -> PyResult<isize> {
    if !count.has_index() {
        raise!(TYPE_ERROR, "can't multiply sequence by non-int of type '{}'", count.type_name());
    }
    count.to_isize_or(&exc::OVERFLOW_ERROR)
}

/// What is left to try when neither operand's numeric slot knows the other.
pub fn on_sequences(op: BinaryOp, left: &Value, right: &Value, in_place: bool) -> PyResult {
    let concat = left.ty().slot(|slots| slots.concat_in_place.filter(|_| in_place).or(slots.concat));
    let repeat = left.ty().slot(|slots| slots.repeat_in_place.filter(|_| in_place).or(slots.repeat));
    match (op, concat, repeat, right.ty().slot(|slots| slots.repeat)) {
        (BinaryOp::Add, Some(concat), ..) => concat(left, right),
        (BinaryOp::Mul, _, Some(repeat), _) => repeat(left, repeat_count(right)?),
        (BinaryOp::Mul, _, None, Some(repeat)) => repeat(right, repeat_count(left)?),
        _ => Err(unsupported(op, left, right, in_place)),
    }
}

#[cold]
fn unsupported(op: BinaryOp, left: &Value, right: &Value, in_place: bool) -> Error {
    let suffix = if in_place {
        "="
    } else if op == BinaryOp::Pow {
        " or pow()"
    } else {
        ""
    };
    let symbol = op.symbol();
    let left = left.type_name();
    let right = right.type_name();
    error!(TYPE_ERROR, "unsupported operand type(s) for {symbol}{suffix}: '{left}' and '{right}'")
}

impl Value {
    pub fn binary(&self, op: BinaryOp, right: &Value) -> PyResult {
        if let (BinaryOp::Add, Some(left), Some(right)) = (op, self.exact::<StrData>(), right.exact::<StrData>()) {
            return left.plus(right).map(Value::from);
        }
        // Operands of one built-in type have nothing to settle between them.
        if let Some(ty) =
            self.object_type().filter(|ty| !ty.is_heap() && right.object_type().is_some_and(|other| other.is(ty)))
        {
            let (operate, concat) = ty.slot(|slots| (slots.binary[op as usize], slots.concat));
            let answer = operate.or(concat.filter(|_| op == BinaryOp::Add)).map(|operate| operate(self, right));
            return answer.transpose()?.and_then(answered).map_or_else(|| on_sequences(op, self, right, false), Ok);
        }
        self.mixed_binary(op, right)
    }

    #[inline(never)]
    fn mixed_binary(&self, op: BinaryOp, right: &Value) -> PyResult {
        // Neither of these has a numeric slot that the other could use.
        let is_sequence = self.exact::<ListData>().is_some() || self.exact::<TupleData>().is_some();
        if is_sequence && right.as_pooled().is_some() {
            return on_sequences(op, self, right, false);
        }
        numeric(op, self, right)?.map_or_else(|| on_sequences(op, self, right, false), Ok)
    }

    /// Go on with an operator after the left operand's method has answered `NotImplemented`.
    pub fn binary_declined(&self, op: BinaryOp, right: &Value, in_place: bool) -> PyResult {
        let answer = if self.ty().is(right.ty()) { None } else { ask(op, self, right, true)? };
        answer.map_or_else(|| on_sequences(op, self, right, in_place), Ok)
    }

    pub fn in_place(&self, op: BinaryOp, right: &Value) -> PyResult {
        let own = if self.ty().has_python_in_place(op) {
            self.call_special(&operator_names(op)[2], std::slice::from_ref(right))?
        } else {
            self.ty().slot(|slots| slots.in_place[op as usize]).map(|operate| operate(self, right)).transpose()?
        };
        own.and_then(answered).map_or_else(|| self.in_place_declined(op, right), Ok)
    }

    /// Go on with an augmented assignment that the left operand has not done itself.
    pub fn in_place_declined(&self, op: BinaryOp, right: &Value) -> PyResult {
        // A list subclass that defines only `__add__` still extends itself with `+=`.
        let is_native_sequence = !self.ty().has_python_in_place(op)
            && self.ty().has_python_operator(op)
            && self.ty().slot(|slots| op == BinaryOp::Add && slots.concat_in_place.is_some());
        let answer = if is_native_sequence { None } else { numeric(op, self, right)? };
        answer.map_or_else(|| on_sequences(op, self, right, true), Ok)
    }

    /// `pow(self, exponent, modulus)`, where the modulus may be `None`.
    pub fn pow_mod(&self, exponent: &Value, modulus: &Value) -> PyResult {
        if modulus.is_none() {
            return self.binary(BinaryOp::Pow, exponent);
        }
        let names = operator_names(BinaryOp::Pow);
        let reflected = !self.ty().is(exponent.ty()) && right_goes_first(BinaryOp::Pow, self.ty(), exponent.ty());
        let left = (self, Some((&names[0], exponent)));
        let right = (exponent, Some((&names[1], self)));
        for (this, method) in if reflected { [right, left, (modulus, None)] } else { [left, right, (modulus, None)] } {
            let answer = match method.filter(|_| this.ty().has_python_operator(BinaryOp::Pow)) {
                Some((name, other)) => this.call_special(name, &[other.clone(), modulus.clone()])?,
                None => this.ty().slot(|slots| slots.pow_mod).map(|pow| pow(self, exponent, modulus)).transpose()?,
            };
            if let Some(answer) = answer.and_then(answered) {
                return Ok(answer);
            }
        }
        let [base, exponent, modulus] = [self, exponent, modulus].map(Value::type_name);
        raise!(TYPE_ERROR, "unsupported operand type(s) for ** or pow(): '{base}', '{exponent}', '{modulus}'")
    }

    pub fn unary(&self, op: UnaryOp) -> PyResult {
        let slot = match op {
            UnaryOp::Not => return Ok((!self.is_true()?).into()),
            UnaryOp::Neg => self.ty().slot(|slots| slots.neg),
            UnaryOp::Pos => self.ty().slot(|slots| slots.pos),
            UnaryOp::Invert => self.ty().slot(|slots| slots.invert),
        };
        match slot {
            Some(operate) => operate(self),
            None => raise!(TYPE_ERROR, "bad operand type for unary {}: '{}'", op.symbol(), self.type_name()),
        }
    }

    #[inline]
    pub fn abs(&self) -> PyResult {
        if let Some(number) = self.as_pooled() {
            return Ok(number.abs().into());
        }
        match self.ty().slot(|slots| slots.abs) {
            Some(abs) => abs(self),
            None => raise!(TYPE_ERROR, "bad operand type for abs(): '{}'", self.type_name()),
        }
    }

    pub fn has_index(&self) -> bool {
        self.ty().slot(|slots| slots.index).is_some()
    }

    /// The int that the value stands for. An int, or an instance of a subclass, stands for itself.
    #[inline]
    pub fn to_index(&self) -> PyResult<Int> {
        Int::of(self).map_or_else(|| self.index_by_type(), Ok)
    }

    fn index_by_type(&self) -> PyResult<Int> {
        let Some(index) = self.ty().slot(|slots| slots.index) else {
            raise!(TYPE_ERROR, "'{}' object cannot be interpreted as an integer", self.type_name())
        };
        index(self)?.returned_as_int("__index__")
    }

    /// Check the result of `method`, which must return an int.
    pub fn returned_as_int(&self, method: &str) -> PyResult<Int> {
        let complaint = || format!("{method} returned non-int (type {})", self.type_name());
        self.check_returned(&crate::types::int::INT, complaint)?;
        self.to_index()
    }

    /// Check the result of a conversion to `class`. An instance of a subclass passes with a warning.
    #[inline]
    pub fn check_returned(&self, class: &Type, complaint: impl Fn() -> String) -> PyResult<()> {
        if self.ty().is(class) {
            return Ok(());
        } else if !self.is_a(class) {
            raise!(TYPE_ERROR, "{}", complaint());
        }
        let advice = format!(
            "The ability to return an instance of a strict subclass of {} is deprecated, \
             and may be removed in a future version of Python.",
            class.name()
        );
        crate::upcalls::warn(&exc::DEPRECATION_WARNING, &format!("{}.  {advice}", complaint()))
    }

    #[inline]
    pub fn to_isize(&self) -> PyResult<isize> {
        self.index_or(|_| raise!(OVERFLOW_ERROR, "Python int too large to convert to C ssize_t"))
    }

    /// As a subscript or a count, where a number too large raises `class`.
    #[inline]
    pub fn to_isize_or(&self, class: &Type) -> PyResult<isize> {
        self.index_or(|_| {
            Err(Error::new(class, format!("cannot fit '{}' into an index-sized integer", self.type_name())))
        })
    }

    /// As a slice's bound, where any number too large is as good as the largest.
    #[inline]
    pub fn to_isize_clamped(&self) -> PyResult<isize> {
        self.index_or(|huge| Ok(if huge.is_negative() { isize::MIN } else { isize::MAX }))
    }

    #[inline(always)]
    fn index_or(&self, too_large: impl FnOnce(Int) -> PyResult<isize>) -> PyResult<isize> {
        if let Some(number) = self.as_pooled().and_then(|number| isize::try_from(number).ok()) {
            return Ok(number);
        }
        let int = self.to_index()?;
        int.to_i64().and_then(|number| isize::try_from(number).ok()).map_or_else(|| too_large(int), Ok)
    }
}

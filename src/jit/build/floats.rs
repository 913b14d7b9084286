//! Arithmetic on floats and complex numbers.

use super::common::*;
use crate::jit::ir::Leaf;
use crate::types::complex::COMPLEX;
use crate::types::float::{CLEAR_OF_A_TIE, USUAL_SQUARES};

/// The ints that a float holds exactly.
const EXACT: Bounds = Bounds::new(-1 << 53, 1 << 53);

impl Builder {
    /// A float, or an int or a bool as the nearest one.
    pub(super) fn real(&mut self, value: Id) -> Step<Id> {
        self.real_within(value, Bounds::WORD)
    }

    /// The same, where an int must not be rounded.
    pub(super) fn exact_real(&mut self, value: Id) -> Step<Id> {
        self.real_within(value, EXACT)
    }

    fn real_within(&mut self, value: Id, bounds: Bounds) -> Step<Id> {
        if self.case(value)?.kinds.within(Kinds::ANY_FLOAT) {
            return Ok(self.unboxed(value, Rep::Float));
        }
        let number = self.int(value)?;
        (self.is_trusted() || self.bounds(number).within(bounds)).need()?;
        let number = self.narrow(number, bounds)?;
        Ok(match self.bounds(number).only() {
            Some(only) => self.float_constant(only as f64),
            None => self.pure(Kind::Convert, &[number], Rep::Float, Ty::of_kinds(Kinds::FLOAT)),
        })
    }

    pub(super) fn float_op(&mut self, kind: Kind, inputs: &[Id]) -> Id {
        self.pure(kind, inputs, Rep::Float, Ty::FLOAT)
    }

    fn float_arithmetic(&mut self, op: BinaryOp, a: Id, b: Id) -> Id {
        self.float_op(Kind::Arithmetic(op), &[a, b])
    }

    pub(super) fn compare_with_float(&mut self, op: Comparison, number: Id, constant: f64) -> Id {
        if let Kind::Constant(bits) = self.graph[number].kind {
            return self.truth_constant(op.holds(&f64::from_bits(bits as u64), &constant));
        }
        let constant = self.float_constant(constant);
        self.condition(Kind::Compare(op), &[number, constant])
    }

    fn guard_size(&mut self, number: Id, limit: f64) -> Flow {
        self.is_trusted().need()?;
        let size = self.float_op(Kind::Math(Math::Abs), &[number]);
        let fits = self.compare_with_float(Comparison::Lt, size, limit);
        self.guard(fits)
    }

    /// The float that a leaf gives, guarded to be finite: anything else may be an error for the interpreter to raise.
    pub(super) fn finite(&mut self, leaf: &'static Leaf, inputs: &[Id]) -> Step<Id> {
        let result = self.leaf(leaf, inputs, Ty::FLOAT)?;
        self.guard_size(result, f64::INFINITY).map(|()| result)
    }

    /// A float without its fraction, guarded to be an int of the pool.
    pub(super) fn truncated(&mut self, number: Id) -> Step<Id> {
        self.guard_size(number, (1u64 << 61) as f64)?;
        Ok(self.pure(Kind::Convert, &[number], Rep::Int, Ty::int(Bounds::new(-1 << 61, 1 << 61))))
    }

    pub(super) fn on_floats(&mut self, op: BinaryOp, left: Id, right: Id) -> Step<Id> {
        use BinaryOp::*;
        let are_ints = [left, right].iter().all(|&operand| !self.kinds(operand).may_be(Kinds::ANY_FLOAT));
        let bounds = if are_ints { EXACT } else { Bounds::WORD };
        let a = self.real_within(left, bounds)?;
        let b = self.real_within(right, bounds)?;
        let constant = self.known(b).and_then(|known| known.as_f64());
        match op {
            Add | Sub | Mul => Ok(self.float_arithmetic(op, a, b)),
            // The reciprocal of a power of two is exact.
            TrueDiv if let Some(power) = constant.filter(|it| it.is_normal() && it.to_bits() << 12 == 0) => {
                let reciprocal = self.float_constant(1.0 / power);
                Ok(self.float_arithmetic(Mul, a, reciprocal))
            }
            TrueDiv => {
                let is_zero = self.compare_with_float(Comparison::Eq, b, 0.0);
                self.guard_that(is_zero, false).map(|()| self.float_arithmetic(op, a, b))
            }
            Pow if constant == Some(2.0) && crate::jit::backend::has_fused_multiply() => self.square(a, b),
            Pow => self.finite(leaf::FLOAT_POWER, &[a, b]),
            Mod => self.finite(leaf::FLOAT_REMAINDER, &[a, b]),
            FloorDiv => self.finite(leaf::FLOAT_QUOTIENT, &[a, b]),
            _ => Err(Stop::Decline),
        }
    }

    /// `pow` agrees with the product unless the true square lies nearly halfway between two floats.
    fn square(&mut self, base: Id, two: Id) -> Step<Id> {
        self.is_trusted().need()?;
        let product = self.float_arithmetic(BinaryOp::Mul, base, base);
        let negated = self.float_op(Kind::Math(Math::Negate), &[product]);
        let error = self.float_op(Kind::Math(Math::MultiplyAdd), &[base, base, negated]);
        let margin = self.float_constant(0.5 / CLEAR_OF_A_TIE);
        let nudged = self.float_op(Kind::Math(Math::MultiplyAdd), &[error, margin, product]);
        let is_clear = self.condition(Kind::Compare(Comparison::Eq), &[nudged, product]);
        let limits = [(Comparison::Gt, USUAL_SQUARES.start), (Comparison::Lt, USUAL_SQUARES.end)];
        let agrees = limits.into_iter().fold(is_clear, |agrees, (op, limit)| {
            let is_within = self.compare_with_float(op, product, limit);
            self.combine(BinaryOp::And, agrees, is_within)
        });
        self.choose(agrees, |_| Ok(product), |this| this.finite(leaf::FLOAT_POWER, &[base, two]))
    }

    /// One step of `sum`, on a total and what its rounding has lost.
    pub(super) fn add_compensated(&mut self, [old, lost]: [Id; 2], term: Id) -> [Id; 2] {
        let [old, lost] = [old, lost].map(|part| self.unboxed(part, Rep::Float));
        let new = self.float_arithmetic(BinaryOp::Add, old, term);
        let sizes = [old, term].map(|number| self.float_op(Kind::Math(Math::Abs), &[number]));
        let is_old_larger = self.condition(Kind::Compare(Comparison::Ge), &sizes);
        let [larger, smaller] =
            [[old, term], [term, old]].map(|[yes, no]| self.float_op(Kind::Select, &[is_old_larger, yes, no]));
        let difference = self.float_arithmetic(BinaryOp::Sub, larger, new);
        let error = self.float_arithmetic(BinaryOp::Add, difference, smaller);
        [new, self.float_arithmetic(BinaryOp::Add, lost, error)]
    }

    pub(super) fn compensated_total(&mut self, parts: [Id; 2]) -> Id {
        let [rounded, lost] = parts.map(|part| self.unboxed(part, Rep::Float));
        let size = self.float_op(Kind::Math(Math::Abs), &[lost]);
        let [is_something, is_finite] = [(Comparison::Gt, 0.0), (Comparison::Lt, f64::INFINITY)]
            .map(|(op, limit)| self.compare_with_float(op, size, limit));
        let counts = self.combine(BinaryOp::And, is_something, is_finite);
        let total = self.float_arithmetic(BinaryOp::Add, rounded, lost);
        self.float_op(Kind::Select, &[counts, total, rounded])
    }

    pub(super) fn complex_parts(&mut self, value: Id) -> [Id; 2] {
        [(0, layout::REAL), (1, layout::IMAGINARY)].map(|(index, place)| {
            let part = self.part(value, index, place, Ty::FLOAT);
            self.unboxed(part, Rep::Float)
        })
    }

    /// An operation on a complex number and another, or a real one, which then has no imaginary part at all.
    pub(super) fn on_complex(&mut self, op: BinaryOp, left: Id, right: Id) -> Step<Id> {
        use BinaryOp::*;
        matches!(op, Add | Sub | Mul).need()?;
        let mut parts = |operand: Id| match self.ty(operand).is(&COMPLEX) {
            true => Ok(self.complex_parts(operand)).map(|[real, imaginary]| (real, Some(imaginary))),
            false => self.real(operand).map(|real| (real, None)),
        };
        let (a, b) = parts(left)?;
        let (c, d) = parts(right)?;
        let mut real = self.float_arithmetic(op, a, c);
        let imaginary = match (op, b, d) {
            (Mul, Some(b), Some(d)) => {
                let [bd, ad, bc] = [(b, d), (a, d), (b, c)].map(|(x, y)| self.float_arithmetic(Mul, x, y));
                real = self.float_arithmetic(Sub, real, bd);
                // A product that comes out as NaN may have infinities to recover.
                let is_number = self.condition(Kind::Compare(Comparison::Eq), &[real, real]);
                self.guard(is_number).map(|()| self.float_arithmetic(Add, ad, bc))?
            }
            (Mul, Some(b), None) => self.float_arithmetic(Mul, b, c),
            (Mul, None, Some(d)) => self.float_arithmetic(Mul, a, d),
            (_, Some(b), Some(d)) => self.float_arithmetic(op, b, d),
            (Sub, None, Some(d)) => self.float_op(Kind::Math(Math::Negate), &[d]),
            (_, b, d) => b.or(d).need()?,
        };
        Ok(self.new_object(Recipe::Complex, &[real, imaginary]))
    }
}

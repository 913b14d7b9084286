//! Choosing the form of an operator from what its operands are.

use super::common::*;
use crate::compile::UnaryOp;
use crate::types::class::dunder::operator_names;
use crate::types::complex::COMPLEX;
use crate::types::list::LIST;
use crate::types::object::OBJECT;
use crate::types::tuple::TUPLE;

const WHOLE: Kinds = Kinds::ANY_INT.with(Kinds::BOOL);
pub const REAL: Kinds = WHOLE.with(Kinds::ANY_FLOAT);

impl Builder {
    pub(super) fn binary(&mut self, op: BinaryOp) -> Flow {
        let [left, right] = self.sources()?;
        let one = self.case(left)?;
        let other = self.case(right)?;
        let kinds = one.kinds | other.kinds;
        let is_complex = one.is(&COMPLEX) || other.is(&COMPLEX);
        let result = match op {
            BinaryOp::And | BinaryOp::Or | BinaryOp::Xor if kinds == Kinds::BOOL => {
                let [a, b] = [left, right].map(|operand| self.unboxed(operand, Rep::Bool));
                Ok(self.condition(Kind::Arithmetic(op), &[a, b]))
            }
            _ if kinds.within(WHOLE) && op != BinaryOp::TrueDiv => self.on_ints(op, left, right),
            _ if kinds.within(REAL) => self.on_floats(op, left, right),
            _ if is_complex && [one, other].iter().all(|ty| ty.is(&COMPLEX) || ty.kinds.within(REAL)) => {
                self.on_complex(op, left, right)
            }
            BinaryOp::Add => self.joined_constants(&[left, right]),
            _ => Err(Stop::Decline),
        };
        match result {
            Err(Stop::Decline) if self.is_atom(left) && self.is_atom(right) => self.on_atoms(op, left, right),
            Err(Stop::Decline) => self.on_objects(op, left, right),
            result => result.and_then(|result| self.answer(result)),
        }
    }

    /// A long int or a string that nothing else refers to is changed in place.
    fn on_atoms(&mut self, op: BinaryOp, left: Id, right: Id) -> Flow {
        let (Op::Binary { left: source, to, .. } | Op::InPlace { left: source, to, .. }) = self.op() else {
            return Err(Stop::Decline);
        };
        let is_whole = (self.kinds(left) | self.kinds(right)).within(Kinds::ANY_INT);
        let ty = match op {
            BinaryOp::TrueDiv | BinaryOp::Pow => Ty::VALUE,
            _ if is_whole => Ty::of_kinds(Kinds::ANY_INT),
            _ if self.is_text(left) && op != BinaryOp::Mod || self.is_text(left) && self.is_text(right) => {
                self.ty(left)
            }
            _ => Ty::VALUE,
        };
        let inputs = [
            self.word(left)?,
            self.word(right)?,
            self.number(2 * op as i128 + i128::from(matches!(self.op(), Op::InPlace { .. }))),
        ];
        if let (Dst::Global(name) | Dst::Name(name), true) = (to, source == Src::from(to))
            && let Some(place) = self.assignable_global(name)
        {
            let address = self.number(place.offset.into());
            self.leaf(leaf::UPDATE_GLOBAL, &[address, inputs[1], inputs[2]], Ty::RAW)?;
            self.pop_operands();
            return self.next();
        }
        let result = self.leaf(leaf::OPERATE, &inputs, ty)?;
        self.answer(result)
    }

    fn on_objects(&mut self, op: BinaryOp, left: Id, right: Id) -> Flow {
        let one = self.class(left)?;
        let other = self.class(right)?;
        let [forward, reflected, in_place] = operator_names(op);
        let is_in_place = matches!(self.op(), Op::InPlace { .. });
        if is_in_place && one.lookup(in_place).is_some() {
            return self.call_special(&one, in_place, &[left, right], &[left, right], Sequel::InPlace);
        } else if one.has_python_operator(op) && (other.is(&one) || !other.is_subtype(&one)) {
            return self.call_special(&one, forward, &[left, right], &[left, right], Sequel::Operator);
        } else if self.kinds(left).within(REAL) && other.has_python_operator(op) && other.is_laid_out_as(&OBJECT) {
            return self.call_special(&other, reflected, &[right, left], &[left, right], Sequel::Reflected);
        }
        let is_repeated = op == BinaryOp::Mul && self.kinds(right) == Kinds::INT;
        ((one.is(&LIST) || one.is(&TUPLE)) && (is_repeated || op == BinaryOp::Add && other.is(&one))).need()?;
        self.call_runtime(slow::for_op(self.op()).need()?, &[left, right], true, Ty::instance(&one))
    }

    pub(super) fn unary(&mut self, op: UnaryOp) -> Flow {
        let [operand] = self.sources()?;
        let result = match (op, self.case(operand)?.kinds) {
            (UnaryOp::Pos, kinds) if kinds.within(Kinds::ANY_INT | Kinds::ANY_FLOAT) => operand,
            (UnaryOp::Neg, kinds) if kinds.within(Kinds::ANY_FLOAT) => {
                let number = self.real(operand)?;
                self.float_op(Kind::Math(Math::Negate), &[number])
            }
            (_, kinds) if kinds.within(Kinds::ANY_INT) => {
                let from = self.number(if op == UnaryOp::Neg { 0 } else { -1 });
                let number = self.int(operand)?;
                self.sum_or_product(BinaryOp::Sub, from, number)?
            }
            _ => {
                let names = [name!("__neg__"), name!("__pos__"), name!("__invert__")];
                let class = self.class(operand)?;
                return self.call_special(&class, names[op as usize], &[operand], &[], Sequel::Answer);
            }
        };
        self.answer(result)
    }
}

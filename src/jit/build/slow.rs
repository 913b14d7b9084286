//! The form of an op that will do for anything: a call of the routine that the interpreter uses.

use super::common::*;
use crate::compile::UnaryOp;
use crate::jit::ir::{Call, Callee};
use crate::jit::runtime::slow::Slow;
use crate::object::StaticType;
use crate::types::{bytes, complex, str};

static ATOMS: [&StaticType; 3] = [&str::STR, &bytes::BYTES, &complex::COMPLEX];

impl Builder {
    pub(super) fn slowly(&mut self) -> Flow {
        use Op::*;
        let op = self.op();
        let Some(slow) = slow::for_op(op) else { return self.exit(Cause::Unsupported) };
        let inputs = match op {
            Call { .. } | CallMethod { .. } | CallKeywords { .. } | ExitWith { .. } => {
                let (callee, arguments, names) = self.call_operands()?;
                return self.call_slowly(callee, &arguments, &names);
            }
            ListAppend { .. } | SetAdd { .. } | DictInsert { .. } => {
                let sources = self.all_sources()?;
                let (pops, _) = op.stack_effect(false);
                [vec![self.peek(pops as usize)], sources].concat()
            }
            _ => [self.top(crate::jit::flow::fixed_operands(op)), self.all_sources()?].concat(),
        };
        let is_bool = matches!(op, Unary { op: UnaryOp::Not, .. } | In { .. }) || op.clone().target().is_some();
        let ty = match op {
            ForIter { .. } => Ty::ANYTHING,
            BuildString { .. } => Ty::instance(&str::STR),
            _ => {
                if is_bool {
                    Ty::BOOL
                } else {
                    Ty::VALUE
                }
            }
        };
        let is_pure = match op {
            BuildString { .. } | BuildTuple { .. } | BuildList { .. } | ListToTuple => true,
            Format { .. } | Compare { .. } | JumpIfCompare { .. } | In { .. } | JumpIfIn { .. } | GetItem { .. } => {
                inputs.iter().all(|&input| self.is_atom(input))
            }
            _ => false,
        };
        self.call_runtime(slow, &inputs, is_pure, ty)
    }

    /// Whether the value is known to be of a built-in type that holds no other, and never changes.
    pub(super) fn is_atom(&self, value: Id) -> bool {
        let ty = self.ty(value);
        !ty.kinds.may_be(Kinds::OBJECT) || ATOMS.iter().any(|class| ty.is(class))
    }

    pub(super) fn has_been_atom(&self, value: Id) -> bool {
        let seen = self.seen(value);
        let is_atom = |class: &Type| ATOMS.iter().any(|atom| class.is(atom));
        seen.kinds != Kinds::NOTHING && !seen.has_more_classes && seen.classes.iter().all(|(class, _)| is_atom(class))
    }

    fn any_function(&self) -> Value {
        let routine = self.state.frame().routine.value().downcast().ok().expect("it is a routine");
        let make = || crate::types::function::Function::new(routine, Tuple::empty());
        self.routine().jit.any_function.get_or_init(make).to_value()
    }

    /// End the op with a function of `runtime::slow`.
    pub(super) fn call_runtime(&mut self, slow: Slow, inputs: &[Id], is_pure: bool, ty: Ty) -> Flow {
        if !is_pure {
            self.leave_if_handling()?;
        }
        let mut inputs = self.words(inputs)?;
        let answers = slow.has_several_answers.then(|| self.op().stack_effect(false).1).map(u8::try_from).transpose();
        let Ok(answers) = answers else { return self.exit(Cause::Unsupported) };
        if slow.consumes {
            inputs.push(self.word_constant(&self.any_function()));
        }
        self.pop_operands();
        let callee = Callee::Runtime(slow.name, slow.address.expose_provenance());
        self.emit_call(Call { callee, answers, is_pure, consumes: slow.consumes }, &inputs, Sequel::Answer, ty);
        self.finish()
    }

    /// Make a call and push its answers. The op's operands have left the stack.
    pub(super) fn emit_call(&mut self, call: Call, inputs: &[Id], sequel: Sequel, ty: Ty) {
        self.state.resume = Resume::After(sequel);
        let own = if call.answers.is_some() { Ty::NOTHING } else { ty };
        let result = self.emit_with_exit(Kind::Call(call), inputs, Rep::Word, own);
        self.state.needs_poll |= !call.is_pure;
        let Some(count) = call.answers else { return self.push(result) };
        for index in 0..count {
            let ty =
                if matches!(self.op(), Op::LoadMethod { .. } | Op::LoadSuperMethod { .. }) { Ty::ANYTHING } else { ty };
            let answer = self.emit(Kind::Answer(index), &[], Rep::Word, ty);
            self.push(answer);
        }
    }
}

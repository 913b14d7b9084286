//! Translating a small function into its caller, with no frame of its own.
//!
//! That is sound for as long as the function changes nothing: if one of its bets is lost, the call
//! can simply be made again by the interpreter. So we follow the one path that it has been seen to
//! take, and give up at the first thing that is not a guard or arithmetic. Only making its result
//! may come after its last guard. An attempt that is given up is left behind as unreachable code.

use super::common::*;
use super::emit::helper;
use crate::vm::attribute_cache::{self, Way};
use crate::vm::routine::{Routine, RoutineData};

const MAX_OPS: usize = 48;
const MAX_DEPTH: usize = 3;

/// A call whose function is being translated in place.
pub struct Inlined {
    pub function: Reg,
    pub locals: Vec<Item>,
}

/// How the attempt to inline an op's call is going.
#[derive(Default)]
pub struct Attempt {
    pub calls: Vec<Inlined>,
    /// The result has been made, so no guard may follow.
    pub has_allocated: bool,
    pub has_failed: bool,
}

/// What an `__init__` that only stores its parameters does: where each goes, and the shapes before and after.
struct Fields {
    stores: Vec<(usize, usize)>,
    first: Way,
    last: Way,
}

fn fields_of(init: &RoutineData, version: u32) -> Option<Fields> {
    let (Op::Return { value: Src::Const(result) }, body) = init.compiled().ops.split_last()? else { return None };
    let (mut stores, mut ways) = (Vec::new(), Vec::<Way>::new());
    for (op, index) in body.iter().zip(0..) {
        let Op::SetAttr { value: Src::Local(value), object: Src::Local(object), .. } = *op else { return None };
        let follows = |way: &Way| ways.last().is_none_or(|last| last.next_guard == way.guard);
        let mut known = attribute_cache::of(init.instruction(index))?.known_ways();
        let way = known.find(|way| way.version == version && way.next_guard != way.guard && follows(way))?;
        (object.0 == 0 && (1..init.plain_arity.get()).contains(&value.0)).then_some(())?;
        stores.push((value.0 as usize, way.place));
        ways.push(way);
    }
    init.code.tables().constants[result.0 as usize].is_none().then_some(())?;
    Some(Fields { stores, first: *ways.first()?, last: *ways.last()? })
}

impl<'a> Translator<'a> {
    /// Something is about to be emitted that an inlined function must not do.
    pub(super) fn note_effect(&mut self) {
        self.attempt.has_failed |= !self.attempt.calls.is_empty();
    }

    pub(super) fn guard_routine(&mut self, function: &mut Item, routine: &Routine) -> Reg {
        let function = self.word_of(function, Kinds::FUNCTION);
        let found = self.e.load(function, layout::FUNCTION_ROUTINE);
        let is_expected = self.e.equals(found, routine.as_value().bits());
        self.guard(is_expected);
        let calls = self.call_stack();
        let headroom = self.e.load(calls, layout::HEADROOM);
        let is_allowed = self.e.compare(IntCC::SignedGreaterThan, headroom, self.attempt.calls.len() as i64);
        self.guard(is_allowed);
        function
    }

    /// The result of calling `values[0]` with the others, if it can be had without a call and `is_fit`.
    /// The values are only borrowed. On `None`, nothing has been emitted that will run.
    pub(super) fn try_inline(&mut self, values: &[Item], is_fit: fn(&Item) -> bool) -> Option<Item> {
        let routine = self.site().routine()?;
        let (code, is_nested) = (routine.compiled(), !self.attempt.calls.is_empty());
        let is_small = code.ops.len() <= MAX_OPS && code.handlers.is_empty() && self.attempt.calls.len() < MAX_DEPTH;
        if !is_small || routine.plain_arity.get() as usize != values.len() - 1 || self.site().is_distrusted {
            return None;
        }
        if is_nested {
            return self.inline(routine, values).filter(is_fit);
        }
        let (choice, attempt) = (self.e.create_block(), self.e.create_block());
        // The failure is the op's, so it must be made outside the attempt.
        self.failure();
        self.e.ins().jump(choice, &[]);
        self.e.switch_to_block(attempt);
        let saved = (self.state.clone(), self.needs_poll);
        let result = self.inline(routine, values).filter(|result| !self.attempt.has_failed && is_fit(result));
        self.attempt = Attempt::default();
        let rest = self.e.create_block();
        match result {
            Some(_) => _ = self.e.ins().jump(rest, &[]),
            None => {
                self.e.unreachable();
                (self.state, self.needs_poll) = saved;
            }
        }
        self.e.switch_to_block(choice);
        self.e.ins().jump(if result.is_some() { attempt } else { rest }, &[]);
        self.e.switch_to_block(rest);
        result
    }

    fn inline(&mut self, routine: &'a Routine, values: &[Item]) -> Option<Item> {
        let profile = routine.jit.lend_profile()?;
        let function = self.guard_routine(&mut values[0].clone(), routine);
        let lend = |item: &Item| {
            if item.hold == Hold::Owned { Item::new(item.form, item.kinds, Hold::Fragile) } else { *item }
        };
        let mut locals: Vec<Item> = values[1..].iter().map(lend).collect();
        locals.resize(routine.compiled().locals.len(), Item::constant(&Value::MISSING));
        self.attempt.calls.push(Inlined { function, locals });
        let outer = (self.routine, self.profile, self.op);
        (self.routine, self.profile, self.op) = (routine, profile, 0);
        let result = self.follow();
        (self.routine, self.profile, self.op) = outer;
        self.attempt.calls.pop();
        result
    }

    /// Translate the path that the function has always taken, and give what it returns.
    fn follow(&mut self) -> Option<Item> {
        while self.site().samples > 0 && !self.site().is_distrusted && !self.attempt.has_failed {
            let (mut op, next) = (*self.instruction().op(), self.op + 1);
            self.op = match (op, op.target().map(|target| target.0)) {
                (Op::Return { .. }, _) => {
                    let [mut result] = self.sources();
                    self.expect(&mut result, Kinds::VALUE);
                    return Some(result);
                }
                (_, Some(target)) if target < next => return None,
                (Op::Jump { .. }, Some(target)) => target,
                (_, Some(target)) => {
                    let jumps = self.site().jumps.get()?;
                    let holds = self.test(op)?;
                    if jumps {
                        self.guard(holds)
                    } else {
                        self.guard_against(holds)
                    }
                    if jumps { target } else { next }
                }
                _ if is_inlinable(op) => self.translate(op).map(|_| next)?,
                _ => return None,
            };
        }
        None
    }

    /// A new instance of `class` with its attributes set, if its `__init__` does nothing else.
    /// `values` are that function, a place for the instance, and the arguments, all borrowed.
    pub(super) fn try_construct(&mut self, class: Reg, version: u32, values: &[Item]) -> Option<Item> {
        let init = self.site().routine().filter(|init| init.plain_arity.get() as usize == values.len() - 1)?;
        let Fields { stores, first, last } = fields_of(init, version)?;
        // One that is stored twice must be one object, and so cannot wait to be boxed.
        let is_repeated =
            |(at, (value, _)): (usize, &(usize, usize))| stores[..at].iter().any(|(other, _)| other == value);
        (!stores.iter().enumerate().any(is_repeated)).then_some(())?;
        self.guard_routine(&mut values[0].clone(), init);
        let shape = self.e.load_as(cranelift_codegen::ir::types::I32, class, layout::FIRST_SHAPE);
        let is_first = self.e.equals(shape, first.guard >> 1);
        self.guard(is_first);
        values[2..].iter().for_each(|&value| self.expect(&mut value.clone(), Kinds::VALUE));

        let calls = std::mem::take(&mut self.attempt.calls);
        let instance = self.e.call(helper!(runtime::instance), &[class], &[I64])[0];
        for (value, offset) in stores {
            let item = values[1 + value];
            let word = self.owned_word(&mut Item::new(item.form, item.kinds, Hold::Fragile));
            self.e.store(word, instance, offset);
        }
        self.e.store_bits(last.next_guard, instance, last.guard_offset as usize);
        (self.attempt.has_allocated, self.attempt.calls) = (!calls.is_empty(), calls);
        Some(Item::owned(Form::Word(instance), Kinds::OTHER))
    }
}

/// Whether the op's fast form may be free of effects. Those that are not say so as they are emitted.
fn is_inlinable(mut op: Op) -> bool {
    use Op::*;
    let mut writes_global = false;
    op.for_each_operand(|_, field| writes_global |= matches!(field.destination(), Some(Dst::Global(_) | Dst::Name(_))));
    !writes_global
        && matches!(
            op,
            Load { .. }
                | LoadTwo { .. }
                | LoadThree { .. }
                | Store { .. }
                | StoreTwo { .. }
                | Unpack { .. }
                | Unary { .. }
                | LoadCell { cell: crate::compile::CellId::Free(_) }
                | Binary { .. }
                | InPlace { .. }
                | Compare { .. }
                | Is { .. }
                | GetItem { .. }
                | GetAttr { .. }
                | LoadMethod { .. }
                | Call { .. }
                | CallMethod { .. }
                | CallKeywords { .. }
        )
}

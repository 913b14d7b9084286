//! What the interpreter has seen each op be given. The compiler bets on more of the same.

mod callee;
mod site;
mod verdicts;

use std::ops::RangeInclusive;
use std::ptr;

pub use self::callee::{BuiltinType, Callee, PlainClass};
pub use self::site::{MAX_COUNTER, Site};
pub use self::verdicts::Subject;
use super::flow::{self, LocalSet};
use super::kinds::Kinds;
use crate::compile::{Code, Dst, NameId, Op, UnaryOp};
use crate::prelude::*;
use crate::types::list::ListData;
use crate::vm::attribute_cache;
use crate::vm::dispatch::{Instruction, ON_STACK, Sp};
use crate::vm::frame::Frame;

/// How many runs of an op are looked at. Side exits add to that.
const SAMPLES: u32 = 40;

/// What a site has if each turn of a loop starts at it.
pub struct Head {
    pub ops: RangeInclusive<u32>,
    /// What each local has held.
    pub locals: Box<[Kinds]>,
}

pub struct Profile {
    sites: Box<[Site]>,
    pub live: Vec<LocalSet>,
}

// SAFETY: each site owns its routines.
unsafe impl Trace for Profile {
    fn trace(&self, visit: Visit) {
        self.sites.iter().for_each(|site| site.routines.trace(visit));
    }
}

impl Profile {
    pub fn new(code: &Code) -> Profile {
        let mut sites: Box<[Site]> = code.ops.iter().map(|_| Site::default()).collect();
        let tracked = code.locals.len().min(LocalSet::BITS as usize);
        for (head, ops) in flow::loops(code) {
            let head = &mut sites[head as usize].head;
            let first = head.as_ref().map_or(*ops.start(), |head| *head.ops.start());
            let locals = vec![Kinds::NOTHING; tracked].into();
            *head = Some(Box::new(Head { ops: first..=*ops.end(), locals }));
        }
        flow::entries(code).for_each(|op| sites[op as usize].is_entry = true);
        Profile { sites, live: flow::live_locals(code) }
    }

    pub fn site(&self, op: u32) -> &Site {
        &self.sites[op as usize]
    }

    /// Code is being compiled from what has been seen so far.
    pub fn note_use(&mut self) {
        self.sites.iter_mut().filter(|site| site.failures == 0).for_each(|site| site.has_learnt = false);
    }

    pub fn note_failure(&mut self, op: u32) {
        self.sites[op as usize].failures += 1;
    }

    /// Stop trusting the ops that had a large share of these exits, unless what they have seen since explains it.
    pub fn generalise(&mut self, exits: u32) {
        for site in &mut self.sites {
            site.is_distrusted |= std::mem::take(&mut site.failures) > exits / 8 && !site.has_learnt;
        }
    }

    /// Look at what the op is about to be given, and say whether more looks are wanted.
    pub fn observe(&mut self, op: u32, instruction: &Instruction, sp: Sp, frame: &Frame) -> bool {
        let site = &mut self.sites[op as usize];
        let before = site.summary();
        for (kinds, local) in site.head.iter_mut().flat_map(|head| &mut head.locals).zip(frame.locals()) {
            *kinds = *kinds | Kinds::of(&local.get());
        }
        // SAFETY: the stack holds what the op is about to pop.
        let top = |count: usize| unsafe { std::slice::from_raw_parts(sp.sub(count), count) };
        let named = |id: NameId| &frame.routine().code.tables().names[id.0 as usize];
        match *instruction.op() {
            Op::Call { count } => site.see_call(top(count as usize + 1)),
            Op::CallMethod { count } => site.see_call(top(count as usize + 2)),
            Op::CallKeywords { count, method, .. } => site.see_call(top(count as usize + 1 + usize::from(method))),
            Op::BuildSlice => site.see_operands(top(3).iter()),
            Op::CallUnpacked { keywords: false } => site.see_unpacked_call(&top(2)[0], &top(1)[0]),
            Op::YieldFrom => site.see_operands(top(2).iter()),
            Op::JumpIfOrPop { .. } => site.see_test(&top(1)[0]),
            Op::JumpIf { .. } | Op::Unary { op: UnaryOp::Not, .. } => site.see_test(sources(instruction, sp, frame)[0]),
            Op::ForIter { .. } => site.see_iterator(&top(1)[0]),
            Op::GetAttr { name, .. } => {
                let object = sources(instruction, sp, frame)[0];
                site.see_operands([object].into_iter());
                site.see_getter(object, named(name));
            }
            Op::LoadSuperMethod { name } => {
                top(3).first_chunk().into_iter().for_each(|all| site.see_super(all, named(name)))
            }
            op => site.see_sources(op, &sources(instruction, sp, frame)),
        }
        site.has_taker |=
            matches!(instruction.op(), Op::Yield { .. }) && frame.generator().is_some_and(|it| it.sink.get().is_some());
        site.replaced = site.replaced | replaced(instruction, sp, frame).unwrap_or_default();
        site.has_learnt |= site.summary() != before;
        site.samples = site.samples.saturating_add(1);
        site.samples < SAMPLES
    }
}

/// The values of an op's sources, left where they are.
fn sources<'a>(instruction: &Instruction, sp: Sp, frame: &'a Frame) -> smallvec::SmallVec<[&'a Value; 3]> {
    let mut count = 0;
    instruction.op().clone().for_each_operand(|_, field| count += usize::from(field.source().is_some()));
    let operands = || instruction.operands[..count].iter().map(|operand| operand.get());
    let first = sp.wrapping_sub(operands().filter(|&operand| operand == ON_STACK).count());
    let mut on_stack = (first.addr()..).step_by(size_of::<Value>());
    let address = |operand: usize| match operand {
        ON_STACK => on_stack.next().unwrap_or_default(),
        _ if operand & 1 != 0 => ptr::from_ref(frame).addr() + operand - 1,
        _ => operand,
    };
    // SAFETY: operands point at values, and the frame is at rest.
    operands().map(address).map(|address| unsafe { &*ptr::with_exposed_provenance(address) }).collect()
}

/// The kind of the value that the op is about to overwrite, if that is plain to see and is not a local.
fn replaced(instruction: &Instruction, sp: Sp, frame: &Frame) -> Option<Kinds> {
    let sources = sources(instruction, sp, frame);
    let old = match *instruction.op() {
        Op::StoreCell { cell } => frame.cell(cell).value.get(),
        Op::SetItem { .. } => sources[1].exact::<ListData>()?.get(sources[2].as_pooled()?.try_into().unwrap_or(0))?,
        Op::SetAttr { .. } => attribute_cache::of(instruction)?.peek(sources[1])?,
        Op::Store { to, .. }
        | Op::Binary { to, .. }
        | Op::InPlace { to, .. }
        | Op::GetItem { to, .. }
        | Op::ForIter { to, .. } => {
            let address = instruction.operands[sources.len()].get();
            matches!(to, Dst::Global(_) | Dst::Name(_)).then_some(())?;
            // SAFETY: a global's operand points at a value.
            unsafe { (*ptr::with_exposed_provenance::<Value>(address)).clone() }
        }
        _ => return None,
    };
    Some(Kinds::of(&old))
}

//! `for` over ranges, lists, tuples and generators, and the way into and out of a generator.

use super::common::*;
use super::items::items_of;
use super::machine::kind_of;
use super::text;
use crate::types::iterator::{IndexIteratorData, LIST_ITERATOR, TUPLE_ITERATOR};
use crate::types::range::RangeIteratorData;
use crate::vm::generator::{self, Generator, GeneratorData, State};

const fn after_loop_generator<const TO: Kind>() -> [Instruction; 2] {
    [Instruction::continuation(take_yielded::<TO>), Instruction::continuation(end_loop)]
}

/// What a loop does when its generator yields, and when it returns, by the kind of its target.
pub(in crate::vm) static AFTER_GENERATOR: Global<[[Instruction; 2]; 3]> =
    Global::new([after_loop_generator::<STACK>(), after_loop_generator::<LOCAL>(), after_loop_generator::<FIXED>()]);
/// The same for a `yield from`.
pub(crate) static AFTER_DELEGATE: Global<[Instruction; 2]> =
    Global::new([Instruction::continuation(pass_on_yielded), Instruction::continuation(end_delegation)]);

pub(crate) fn after_generator(instruction: &Instruction) -> &'static [Instruction; 2] {
    &AFTER_GENERATOR[usize::from(kind_of(instruction.operands[0].get()))]
}

#[inline(always)]
pub(super) fn is_sequence_iterator(iterator: &Value) -> bool {
    iterator.object_type().is_some_and(|ty| ty.is(&LIST_ITERATOR) || ty.is(&TUPLE_ITERATOR))
}

#[inline(always)]
fn resumable(iterator: &Value) -> Option<&Generator> {
    iterator.exact::<GeneratorData>().filter(|generator| is_resumable(generator))
}

#[inline(always)]
fn is_resumable(generator: &Generator) -> bool {
    generator.state.get() <= State::Suspended && CALLS.headroom.get() > 0
}

/// # Safety
/// The generator is [`resumable`] and on top of the stack, and `after` finishes the instruction.
#[inline(always)]
unsafe fn resume(m: Machine, generator: &Generator, after: &[Instruction; 2]) -> Exit {
    // SAFETY: the caller's promise.
    unsafe {
        let frame = generator.wake();
        (*m.frame).ip.set(m.ip);
        frame.activate(after.as_ptr(), m.sp);
        m.switch(generator.receive(frame, Value::NONE), frame)
    }
}

/// # Safety
/// As for [`generator::suspend`], and the caller owns `item`.
#[inline(always)]
unsafe fn suspend(m: Machine, continue_at: Ip, item: u64) -> Exit {
    // SAFETY: the caller's promise.
    unsafe {
        let frame = &*m.frame;
        let caller = (*m.frame).back.get();
        let next = generator::suspend(frame, m.sp, continue_at, Value::from_bits(item));
        m.switch(next, caller)
    }
}

fast! {
    fn range<TO: Kind>(m) {
        // SAFETY: the iterator is popped and released exactly when the loop ends.
        unsafe {
            let Some(range) = m.peek(1).exact::<RangeIteratorData>() else { return m.miss(ops::control::for_iter) };
            let number = range.next.get();
            let Some(remaining) = range.remaining.get().checked_sub(1) else {
                let iterator = m.source::<STACK>(0).bits();
                m.release(iterator);
                return m.next();
            };
            let Some(doubled) = number.checked_add(number).filter(|_| m.can_store::<TO>(0)) else {
                return m.miss(ops::control::for_iter);
            };
            range.remaining.set(remaining);
            range.next.set(number.wrapping_add(range.step));
            m.store::<TO>(0, doubled as u64 + 1);
            m.jump(1)
        }
    }

    fn sequence<TO: Kind>(m) {
        // SAFETY: the type of the iterator is checked, and it is popped and released exactly when the loop ends.
        unsafe {
            if !is_sequence_iterator(m.peek(1)) || !m.can_store::<TO>(0) {
                return m.miss(ops::control::for_iter);
            }
            let iterator = Ref::<IndexIteratorData>::borrow_unchecked(m.peek(1));
            let Some(items) = items_of(&*iterator.sequence.as_ptr()) else { return m.miss(ops::control::for_iter) };
            let Some(item) = items.get(iterator.index.get()) else {
                m.replace(iterator.sequence.as_ptr(), Value::NONE.into_bits());
                let iterator = m.source::<STACK>(0).bits();
                m.release(iterator);
                return m.next();
            };
            iterator.index.update(|index| index + 1);
            m.store::<TO>(0, m.own::<FIXED>(item));
            m.jump(1)
        }
    }

    fn over_generator<TO: Kind>(m) {
        // SAFETY: the generator is resumable, and the continuation is for this kind of target.
        unsafe {
            let Some(generator) = resumable(m.peek(1)) else { return m.miss(ops::control::for_iter) };
            resume(m, generator, &AFTER_GENERATOR[TO as usize])
        }
    }

    fn take_yielded<TO: Kind>(m) {
        // SAFETY: it is the continuation of a `ForIter`, and the item moves to its target.
        unsafe {
            m.ip = (*m.frame).ip.get();
            if !m.can_store::<TO>(0) {
                return m.miss(ops::control::take_yielded);
            }
            let item = m.source::<STACK>(0).bits();
            m.store::<TO>(0, item);
            m.jump(1)
        }
    }

    fn end_loop(m) {
        // SAFETY: it is the continuation of a `ForIter`.
        unsafe { m.continue_with(ops::control::end_loop) }
    }

    fn yield_value<A: Kind>(m) {
        // SAFETY: only a generator's code yields, and this frame has no exceptions to set aside.
        unsafe {
            let item = m.source::<A>(0);
            let has_sink = generator::of(&*m.frame).sink.get().is_some();
            if A != STACK && item.is_missing() || has_sink || (*m.frame).handling() > 0 {
                return m.miss(ops::control::yield_value);
            }
            (*m.frame).ip.set(m.ip);
            let continue_at = m.ip.add(1);
            let item = m.own::<A>(item);
            suspend(m, continue_at, item)
        }
    }

    fn yield_from(m) {
        // SAFETY: the generator is resumable, and `None` needs no release.
        unsafe {
            let sent = m.source::<STACK>(0);
            let generator = m.peek(1).cast::<GeneratorData>().filter(|generator| is_resumable(generator));
            let Some(generator) = generator.filter(|_| sent.is_none()) else {
                return m.miss(ops::control::yield_from);
            };
            resume(m, generator, &AFTER_DELEGATE)
        }
    }

    fn pass_on_yielded(m) {
        // SAFETY: it is the continuation of a `YieldFrom`, and the frame has no exceptions to set aside.
        unsafe {
            m.ip = (*m.frame).ip.get();
            if (*m.frame).handling() > 0 {
                return m.miss(ops::control::pass_on_yielded);
            }
            let continue_at = m.ip;
            let item = m.source::<STACK>(0).bits();
            suspend(m, continue_at, item)
        }
    }

    fn end_delegation(m) {
        // SAFETY: it is the continuation of a `YieldFrom`.
        unsafe { m.continue_with(ops::control::end_delegation) }
    }
}

#[inline(always)]
pub(in crate::vm) fn handler_for(instruction: &Instruction, iterator: &Value) -> Handler {
    if iterator.exact::<RangeIteratorData>().is_some() && super::pool_is_whole() {
        specialised!(instruction, [TO] range::<TO>)
    } else if is_sequence_iterator(iterator) {
        specialised!(instruction, [TO] sequence::<TO>)
    } else if text::is_string_iterator(iterator) {
        specialised!(instruction, [TO] text::characters::<TO>)
    } else if iterator.exact::<GeneratorData>().is_some() {
        specialised!(instruction, [TO] over_generator::<TO>)
    } else {
        super::iterators::handler_for(instruction, iterator)
    }
}

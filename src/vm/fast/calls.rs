//! Calls of Python functions that need no keywords bound, returns, and the built-ins that are
//! too small to be worth a call.

use std::cell::{Cell, UnsafeCell};
use std::num::NonZeroU64;
use std::ptr::{self, NonNull};

use super::arithmetic::on_ints;
use super::common::*;
use super::items::{items_of, push_within_capacity};
use super::machine::bury;
use crate::compile::{Op, Src};
use crate::object::{Intrinsic, destroy};
use crate::types::function::FunctionData;
use crate::types::int::{self, IntView};
use crate::types::list::ListData;
use crate::types::native_function::{MethodDescriptorData, NativeFunctionData};
use crate::types::str::StrData;

pub(crate) static AFTER_OPERATOR: Global<Instruction> = Global::new(Instruction::continuation(after_operator));
pub(crate) static AFTER_INIT: Global<Instruction> = Global::new(Instruction::continuation(after_init));

/// The intrinsics that have handlers of their own, as const parameters.
const LEN: u8 = Intrinsic::Len as u8;
const ABS: u8 = Intrinsic::Abs as u8;
const MIN: u8 = Intrinsic::Min as u8;
const MAX: u8 = Intrinsic::Max as u8;
const SQRT: u8 = Intrinsic::Sqrt as u8;
const ORD: u8 = Intrinsic::Ord as u8;

/// Whether `callee` is the native function whose declaration lies at `address`.
#[inline(always)]
fn is_function(callee: &Value, address: usize) -> bool {
    callee.exact::<NativeFunctionData>().is_some_and(|found| ptr::from_ref(found.method).addr() == address)
}

/// The bits of both results, for an int and a positive word. Such a division is linear, and can fail only for want of
/// memory, which the general handler will then find too.
#[inline(never)]
fn div_mod_by_word(dividend: &Value, divisor: &Value) -> Option<(u64, NonZeroU64)> {
    let divisor = divisor.as_pooled().filter(|&divisor| divisor > 0)?;
    let (quotient, remainder) = match dividend.as_pooled() {
        Some(word) => (Value::counter(word.div_euclid(divisor)), Value::counter(word.rem_euclid(divisor))),
        None => int::div_mod(IntView::of_exact(dividend)?, divisor.into()).ok().map(|(q, r)| (q.into(), r.into()))?,
    };
    Some((quotient.into_bits(), NonZeroU64::new(remainder.into_bits())?))
}

/// # Safety
/// No container is borrowed, as is so between instructions.
#[inline(always)]
unsafe fn builtin_result(builtin: u8, first: &Value, last: &Value) -> Option<u64> {
    let tagged = |number: f64| Value::tagged_float(number).map(Value::into_bits);
    match builtin {
        LEN => {
            let text = || first.exact::<StrData>().filter(|text| text.is_ascii()).map(|text| text.as_bytes().len());
            // SAFETY: the items are only counted.
            let len = unsafe { items_of(first) }
                .map(<[Value]>::len)
                .or_else(text)
                .or_else(|| super::tables::len_of(first))?;
            Some(Value::counter(len as i64).into_bits())
        }
        ABS => match first.as_pooled() {
            Some(0..) => Some(first.bits()),
            Some(_) => on_ints(BinaryOp::Sub, 1, first.bits() as i64),
            None => tagged(first.as_tagged_float()?.abs()),
        },
        ORD => super::text::code_of(first),
        SQRT => tagged(super::arithmetic::exact_float(first)?.sqrt()),
        _ => {
            let op = if builtin == MIN { Comparison::Lt } else { Comparison::Gt };
            let last_wins = match (last.as_pooled(), first.as_pooled()) {
                (Some(last), Some(first)) => op.holds(&last, &first),
                _ => op.holds(&super::arithmetic::exact_float(last)?, &super::arithmetic::exact_float(first)?),
            };
            Some(std::hint::select_unpredictable(last_wins, last.bits(), first.bits()))
        }
    }
}

/// The rest of a return, once it has released the last reference to the object in `last`.
///
/// # Safety
/// The frame that has just ended owned the values from `first` to `last`. `ip` and `sp` are a state of its caller.
#[inline(never)]
unsafe fn clear_frame(ip: Ip, sp: Sp, first: *mut Value, last: *mut Value) -> Exit {
    // SAFETY: the caller's promise. Dropping a value runs no handler, so no new frame takes the room meanwhile.
    unsafe {
        destroy(NonNull::new_unchecked(ptr::with_exposed_provenance_mut((*last).bits() as usize)));
        (0..last.offset_from_unsigned(first)).rev().for_each(|index| first.add(index).drop_in_place());
        bury(ip, sp, ptr::null(), 0)
    }
}

fast! {
    fn general(m) {
        // SAFETY: it only passes the instruction on.
        unsafe {
            let is_method = matches!(m.op(), Op::CallMethod { .. });
            m.miss(if is_method { ops::calls::call_method } else { ops::calls::call })
        }
    }

    /// A function under its `N` arguments. A method and its `self` are just that. Unless it `IS_PLAIN`, there are as
    /// many blanks under it as operand 1 says, and defaults may make up the arguments.
    fn function<N: usize, IS_PLAIN: bool>(m) {
        // SAFETY: the frame fits the chunk, and its routine is linked and takes the arguments. They move to it.
        unsafe {
            let Some(function) = m.peek(N + 1).exact::<FunctionData>() else { return m.miss(general) };
            let routine = &**function.routine.as_ptr();
            let frame = CALLS.top.get().cast::<Frame>();
            let top = CALLS.top.get().wrapping_add(routine.frame_size);
            let blanks = if IS_PLAIN { 0 } else { m.operand(1) };
            let lacking = (routine.direct_arity.get() as usize).wrapping_sub(N);
            let defaults = (*function.defaults.as_ptr()).as_ref().filter(|_| !IS_PLAIN).map_or(&[][..], |all| all.items());
            let has_room = top <= CALLS.end.get() && CALLS.headroom.get() > 0;
            if lacking > defaults.len() || !has_room || blanks > 0 && !m.peek(N + 2).is_missing() {
                return m.miss(general);
            }
            let callee = m.sp.sub(N + 1);
            let locals = frame.add(1).cast::<u64>();
            let entry = routine.entry.get();
            let stack = locals.add(routine.local_count as usize);
            (*m.frame).ip.set(m.ip);
            // What an earlier frame has left there could make this one pass for compiled code's stand-in.
            (&raw mut (*frame).ip).write(Cell::new(entry));
            (&raw mut (*frame).back).write(Cell::new(m.frame));
            (&raw mut (*frame).resume).write(Cell::new(m.ip.add(1)));
            (&raw mut (*frame).result).write(Cell::new(callee.sub(blanks)));
            (&raw mut (*frame).routine).write(routine);
            (&raw mut (*frame).extras).write(UnsafeCell::new(None));
            // The function and its arguments move over. Volatile, so that they are copied word by word:
            // a wider load would stall on the stores that have just pushed them.
            (0..=N).for_each(|index| locals.sub(1).add(index).write(callee.add(index).cast::<u64>().read_volatile()));
            let mut local = locals.add(N);
            for default in defaults.get_unchecked(defaults.len() - lacking..) {
                local.write_volatile(m.own::<FIXED>(default));
                local = local.add(1);
            }
            while local < stack {
                local.write_volatile(Value::MISSING.into_bits());
                local = local.add(1);
            }
            CALLS.top.set(top);
            CALLS.current.set(frame);
            CALLS.headroom.set(CALLS.headroom.get() - 1);
            m.switch(Next(entry, stack.cast()), frame)
        }
    }

    fn return_value<A: Kind>(m) {
        // SAFETY: a frame with no extras lies on top of the call stack, and owns nothing but its words.
        unsafe {
            let value = m.source::<A>(0);
            let frame = &*m.frame;
            if A != STACK && value.is_missing() || frame.existing_extras().is_some() {
                return m.miss(ops::control::return_value);
            }
            let resume = frame.resume.get();
            let result = frame.result.get();
            let caller = frame.back.get();
            result.cast::<u64>().write(m.own::<A>(value));
            frame.deactivate();
            CALLS.top.set(m.frame.cast_mut().cast());
            // The locals go from the last to the first, as in CPython, and then the function.
            let first = frame.first_local().sub(1);
            let mut place = m.sp;
            while place > first {
                place = place.sub(1);
                if (*place).header().is_some_and(|header| header.release()) {
                    return clear_frame(resume, result.add(1), first, place);
                }
            }
            m.switch(Next(resume, result.add(1)), caller)
        }
    }

    fn after_operator(m) {
        // SAFETY: it is the continuation of an operator's call.
        unsafe { m.continue_with(ops::operators::take_answer) }
    }

    fn after_init(m) {
        // SAFETY: it is the continuation of a call, and `None` needs no release.
        unsafe {
            m.ip = (*m.frame).ip.get();
            if !m.source::<STACK>(0).is_none() {
                return m.miss(ops::calls::check_init_result);
            }
            m.next()
        }
    }

    /// A built-in with `N` arguments, under which lie `UNDER` values: itself, perhaps after a blank.
    fn builtin<BUILTIN: u8, N: usize, UNDER: usize>(m) {
        // SAFETY: only `len` and `ord` take an object, and no result is one.
        unsafe {
            let callee = m.peek(N + 1);
            let first = m.peek(N);
            let is_expected = is_function(callee, m.operand(0)) && (UNDER == 1 || m.peek(N + 2).is_missing());
            let Some(result) = is_expected.then(|| builtin_result(BUILTIN, first, m.peek(1))).flatten() else {
                return m.miss(general);
            };
            if BUILTIN == LEN || BUILTIN == ORD {
                m.release(first.bits());
            }
            m.release(callee.bits());
            m.sp = m.sp.sub(N + UNDER);
            m.push(result);
            m.next()
        }
    }

    /// `q, r = divmod(a, b)`: the call and the `Unpack` after it, with no tuple in between.
    fn div_mod_unpacked(m) {
        // SAFETY: it has the effect of the two ops, and the divisor is no object.
        unsafe {
            let callee = m.peek(3);
            let dividend = m.peek(2);
            let divisor = m.peek(1);
            let is_unpacked = matches!((*m.ip.add(1)).op(), Op::Unpack { from: Src::Stack, len: 2 });
            if !(is_unpacked && is_function(callee, m.operand(0))) {
                return m.miss(general);
            }
            let Some((quotient, remainder)) = div_mod_by_word(dividend, divisor) else { return m.miss(general) };
            m.release(dividend.bits());
            m.release(callee.bits());
            m.sp = m.sp.sub(3);
            m.push(remainder.get());
            m.push(quotient);
            let after_unpack = m.ip.add(2);
            m.go_to(after_unpack)
        }
    }

    fn list_append(m) {
        // SAFETY: the item's reference moves to the list, and the other two are released.
        unsafe {
            let item = m.source::<STACK>(0);
            let list = m.source::<STACK>(0);
            let callee = m.source::<STACK>(0);
            // The descriptor is in `list`'s own namespace, so no other object can ever have its address.
            let is_append = callee.bits() == m.operand(0) as u64;
            if !(is_append && list.exact::<ListData>().is_some_and(|list| push_within_capacity(list, || item.bits()))) {
                return m.miss(general);
            }
            m.release(list.bits());
            m.release(callee.bits());
            m.push(Value::NONE.into_bits());
            m.next()
        }
    }
}

fn builtin_handler(intrinsic: Intrinsic, count: usize, has_blank: bool) -> Option<Handler> {
    Some(match (intrinsic, count, has_blank) {
        _ if !super::pool_is_whole() => return None,
        (Intrinsic::Len, 1, false) => builtin::<LEN, 1, 1>,
        (Intrinsic::Ord, 1, false) => builtin::<ORD, 1, 1>,
        (Intrinsic::Abs, 1, false) => builtin::<ABS, 1, 1>,
        (Intrinsic::Min, 2, false) => builtin::<MIN, 2, 1>,
        (Intrinsic::Max, 2, false) => builtin::<MAX, 2, 1>,
        (Intrinsic::DivMod, 2, false) => div_mod_unpacked,
        (Intrinsic::Sqrt, 1, false) => builtin::<SQRT, 1, 1>,
        (Intrinsic::Sqrt, 1, true) => builtin::<SQRT, 1, 2>,
        _ => return None,
    })
}

/// The handler for a call that is given `values`: a callable, perhaps after a blank, and its arguments.
#[cold]
pub(in crate::vm) fn handler_for(instruction: &Instruction, values: &[Value]) -> Handler {
    macro_rules! functions {
        ($($count:literal)*) => { [$([function::<$count, false>, function::<$count, true>]),*] };
    }
    const FUNCTIONS: [[Handler; 2]; 9] = functions!(0 1 2 3 4 5 6 7 8);
    let has_blank = values[0].is_missing();
    let callee = &values[usize::from(has_blank)];
    let count = values.len() - 1 - usize::from(has_blank);
    let any_native = || super::natives::handler_for(count, has_blank);
    let chosen = if let Some(function) = callee.exact::<FunctionData>() {
        instruction.operands[1].set(has_blank.into());
        let is_plain = !has_blank && function.routine.get().compiled().parameters.count() == count;
        FUNCTIONS.get(count).map(|both| both[usize::from(is_plain)])
    } else if let Some(function) = callee.exact::<NativeFunctionData>() {
        instruction.operands[0].set(ptr::from_ref(function.method).addr());
        function.method.intrinsic.and_then(|intrinsic| builtin_handler(intrinsic, count, has_blank)).or_else(any_native)
    } else {
        instruction.operands[0].set(callee.bits() as usize);
        callee.exact::<MethodDescriptorData>().and_then(|descriptor| {
            super::methods::handler_for(descriptor, count).filter(|_| !has_blank).or_else(any_native)
        })
    };
    chosen.unwrap_or(ops::handler_for(instruction.op()))
}

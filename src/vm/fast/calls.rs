//! Calls of Python functions whose arguments need no binding, returns, and the built-ins that are
//! too small to be worth a call.

use std::cell::{Cell, UnsafeCell};
use std::num::NonZeroU64;
use std::ptr;

use super::arithmetic::on_ints;
use super::common::*;
use super::items::{items_of, push_within_capacity};
use super::machine::{bury, header};
use crate::compile::{Op, Src};
use crate::object::{Header, Intrinsic};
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

fast! {
    fn general(m) {
        let is_method = matches!((*m.ip).op(), Op::CallMethod { .. });
        m.miss(if is_method { ops::calls::call_method } else { ops::calls::call })
    }

    /// A function under its `N` arguments. A method and its `self` are just that.
    fn function<N: usize>(m) {
        let Some(function) = m.peek(N + 1).exact::<FunctionData>() else { return m.miss(general) };
        let routine = &**function.routine.as_ptr();
        let frame = CALLS.top.get().cast::<Frame>();
        let top = CALLS.top.get().wrapping_add(routine.frame_size);
        if routine.direct_arity.get() != N as u32 || top > CALLS.end.get() || CALLS.headroom.get() <= 0 {
            return m.miss(general);
        }
        let callee = m.sp.sub(N + 1);
        let locals = frame.add(1).cast::<u64>();
        let entry = routine.entry.get();
        let stack = locals.add(routine.local_count as usize);
        (*m.frame).ip.set(m.ip);
        (&raw mut (*frame).back).write(Cell::new(m.frame));
        (&raw mut (*frame).resume).write(Cell::new(m.ip.add(1)));
        (&raw mut (*frame).result).write(Cell::new(callee));
        (&raw mut (*frame).routine).write(routine);
        (&raw mut (*frame).extras).write(UnsafeCell::new(None));
        // The function and its arguments move over. Volatile, so that they are copied word by word:
        // a wider load would stall on the stores that have just pushed them.
        (0..=N).for_each(|index| locals.sub(1).add(index).write(callee.add(index).cast::<u64>().read_volatile()));
        let mut local = locals.add(N);
        while local < stack {
            local.write_volatile(Value::MISSING.into_bits());
            local = local.add(1);
        }
        CALLS.top.set(top);
        CALLS.current.set(frame);
        CALLS.headroom.set(CALLS.headroom.get() - 1);
        m.switch(Next(entry, stack.cast()), frame)
    }

    fn return_value<A: Kind>(m) {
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
        // Release the locals and the function, listing the dead ones over the end of the frame.
        let first = frame.first_local().cast::<u64>().sub(1);
        let end = m.sp.cast::<u64>();
        let mut word = end;
        let mut dead = end;
        while word > first {
            word = word.sub(1);
            if header(*word).is_some_and(Header::release) {
                dead = dead.sub(1);
                *dead = *word;
            }
        }
        if dead < end {
            return bury(resume, result.add(1), dead, end.offset_from_unsigned(dead));
        }
        m.switch(Next(resume, result.add(1)), caller)
    }

    fn after_operator(m) { m.continue_with(ops::operators::take_answer) }

    fn after_init(m) {
        m.ip = (*m.frame).ip.get();
        if !m.source::<STACK>(0).is_none() {
            return m.miss(ops::calls::check_init_result);
        }
        m.next()
    }

    /// A built-in with `N` arguments, under which lie `UNDER` values: itself, perhaps after a blank.
    fn builtin<BUILTIN: u8, N: usize, UNDER: usize>(m) {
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

    /// `q, r = divmod(a, b)`: the call and the `Unpack` after it, with no tuple in between.
    fn div_mod_unpacked(m) {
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

    fn list_append(m) {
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
    const FUNCTIONS: [Handler; 9] = [
        function::<0>,
        function::<1>,
        function::<2>,
        function::<3>,
        function::<4>,
        function::<5>,
        function::<6>,
        function::<7>,
        function::<8>,
    ];
    let has_blank = values[0].is_missing();
    let callee = &values[usize::from(has_blank)];
    let count = values.len() - 1 - usize::from(has_blank);
    let chosen = if callee.exact::<FunctionData>().is_some() {
        FUNCTIONS.get(count).copied().filter(|_| !has_blank)
    } else if let Some(function) = callee.exact::<NativeFunctionData>() {
        instruction.operands[0].set(ptr::from_ref(function.method).addr());
        function.method.intrinsic.and_then(|intrinsic| builtin_handler(intrinsic, count, has_blank))
    } else {
        instruction.operands[0].set(callee.bits() as usize);
        let descriptor = callee.exact::<MethodDescriptorData>().filter(|_| !has_blank);
        descriptor.and_then(|descriptor| super::methods::handler_for(descriptor, count))
    };
    chosen.unwrap_or(ops::handler_for(instruction.op()))
}

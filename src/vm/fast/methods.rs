//! The methods of containers that stacks, queues and searches call on every step.

use super::common::*;
use super::tables::{are_surely_equal, inline_hash, place_in};
use crate::object::Intrinsic;
use crate::types::deque::DequeData;
use crate::types::list::ListData;
use crate::types::native_function::MethodDescriptorData;
use crate::types::set::SetData;

/// The intrinsics that are done here, as const parameters.
pub(crate) const LIST_POP: u8 = Intrinsic::ListPop as u8;
pub(crate) const DEQUE_APPEND: u8 = Intrinsic::DequeAppend as u8;
pub(crate) const DEQUE_POPLEFT: u8 = Intrinsic::DequePopLeft as u8;
pub(crate) const DICT_GET: u8 = Intrinsic::DictGet as u8;
pub(crate) const SET_ADD: u8 = Intrinsic::SetAdd as u8;

/// Do what the method would, and give its result; or else change nothing.
///
/// # Safety
/// No container is borrowed, as is so between instructions.
#[inline(always)]
pub(crate) unsafe fn result_of(method: u8, this: &Value, argument: &Value, default: &Value) -> Option<u64> {
    Some(match method {
        LIST_POP => this.exact::<ListData>()?.try_pop()?.into_bits(),
        DEQUE_POPLEFT => this.exact::<DequeData>()?.try_pop_front()?.into_bits(),
        DEQUE_APPEND => this.exact::<DequeData>()?.try_push_back(argument).then_some(Value::NONE)?.into_bits(),
        // SAFETY: the caller is a handler, and the place is read at once.
        DICT_GET => unsafe { place_in(this.cast()?, argument)?.map_or(default, |place| &*place).clone().into_bits() },
        _ => {
            let mut table = this.exact::<SetData>()?.table.try_borrow_mut().ok()?;
            let hash = inline_hash(argument)?;
            table.try_add(hash, argument, are_surely_equal).then_some(Value::NONE)?.into_bits()
        }
    })
}

fast! {
    /// A method under its receiver and `N` arguments.
    fn method<METHOD: u8, N: usize>(m) {
        // SAFETY: the result has a reference of its own, and `N + 2` is at most four releases.
        unsafe {
            let callee = m.peek(N + 2);
            let default = if N == 2 { m.peek(1) } else { Value::NONE_REF };
            // The descriptor is in a built-in type's own namespace, so no other object can ever have its address.
            if callee.bits() != m.operand(0) as u64 {
                return m.miss(super::calls::general);
            }
            let Some(result) = result_of(METHOD, m.peek(N + 1), m.peek(N.max(1)), default) else {
                return m.miss(super::calls::general);
            };
            for _ in 0..N + 2 {
                let used = m.source::<STACK>(0).bits();
                m.release(used);
            }
            m.push(result);
            m.next()
        }
    }
}

/// The handler for a call with `count` values, the receiver among them.
pub(super) fn handler_for(descriptor: &MethodDescriptorData, count: usize) -> Option<Handler> {
    Some(match (descriptor.method.intrinsic?, count) {
        (Intrinsic::ListAppend, 2) => super::calls::list_append,
        (Intrinsic::ListPop, 1) => method::<LIST_POP, 0>,
        (Intrinsic::DequeAppend, 2) => method::<DEQUE_APPEND, 1>,
        (Intrinsic::DequePopLeft, 1) => method::<DEQUE_POPLEFT, 0>,
        (Intrinsic::DictGet, 2) => method::<DICT_GET, 1>,
        (Intrinsic::DictGet, 3) => method::<DICT_GET, 2>,
        (Intrinsic::SetAdd, 2) => method::<SET_ADD, 1>,
        _ => return None,
    })
}

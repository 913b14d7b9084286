//! The methods of containers that stacks, queues and searches call on every step.

use super::common::*;
use super::tables::{are_plainly_equal, place_in, plain_hash};
use crate::stdlib::collections::DequeData;
use crate::types::list::ListData;
use crate::types::native_function::MethodDescriptorData;
use crate::types::set::SetData;

pub(crate) const LIST_POP: u8 = 0;
pub(crate) const DEQUE_APPEND: u8 = 1;
pub(crate) const DEQUE_POPLEFT: u8 = 2;
pub(crate) const DICT_GET: u8 = 3;
pub(crate) const SET_ADD: u8 = 4;

/// Do what the method would, and give its result; or else change nothing.
#[inline(always)]
pub(crate) unsafe fn result_of(method: u8, this: &Value, argument: &Value, default: &Value) -> Option<u64> {
    Some(match method {
        LIST_POP => this.exact::<ListData>()?.try_pop()?.into_bits(),
        DEQUE_POPLEFT => this.exact::<DequeData>()?.try_pop_front()?.into_bits(),
        DEQUE_APPEND => this.exact::<DequeData>()?.try_push_back(argument).then_some(Value::NONE)?.into_bits(),
        // SAFETY: the caller is a handler, and the place is read at once.
        DICT_GET => unsafe { place_in(this.cast()?, argument)?.map_or(default, |place| &*place).clone().into_bits() },
        _ => {
            let (mut table, hash) = (this.exact::<SetData>()?.table.try_borrow_mut().ok()?, plain_hash(argument)?);
            table.try_add(hash, argument, are_plainly_equal).then_some(Value::NONE)?.into_bits()
        }
    })
}

fast! {
    /// A method under its receiver and `N` arguments.
    fn method<METHOD: u8, N: usize>(m) {
        let (callee, default) = (m.peek(N + 2), if N == 2 { m.peek(1) } else { Value::NONE_REF });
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

/// Which of these methods a call with `count` values, the receiver among them, is of.
pub(crate) fn identify(owner: &str, name: &str, count: usize) -> Option<u8> {
    Some(match (owner, name, count) {
        ("list", "pop", 1) => LIST_POP,
        ("collections.deque", "append", 2) => DEQUE_APPEND,
        ("collections.deque", "popleft", 1) => DEQUE_POPLEFT,
        ("dict", "get", 2 | 3) => DICT_GET,
        ("set", "add", 2) => SET_ADD,
        _ => return None,
    })
}

pub(super) fn handler_for(descriptor: &MethodDescriptorData, count: usize) -> Option<Handler> {
    if (descriptor.owner.spec.name, descriptor.method.name, count) == ("list", "append", 2) {
        return Some(super::calls::list_append);
    }
    Some(match identify(descriptor.owner.spec.name, descriptor.method.name, count)? {
        LIST_POP => method::<LIST_POP, 0>,
        DEQUE_APPEND => method::<DEQUE_APPEND, 1>,
        DEQUE_POPLEFT => method::<DEQUE_POPLEFT, 0>,
        DICT_GET if count == 2 => method::<DICT_GET, 1>,
        DICT_GET => method::<DICT_GET, 2>,
        _ => method::<SET_ADD, 1>,
    })
}

//! Calls of any function or method that is written in Rust. They are the commonest calls in large programs.

use super::calls::general;
use super::common::*;
use crate::object::Native;
use crate::types::native_function::{MethodDescriptorData, NativeFunctionData};
use crate::vm::{dispatch, unwind};

/// The arguments are laid out here, since the address of a handler's own local must not escape.
#[inline(never)]
fn work(native: Native, this: &Value, values: &[Value]) -> Result<u64, u64> {
    native(this, Args::new(values)).map(Value::into_bits).map_err(|error| Value::from(error.0).into_bits())
}

/// # Safety
/// The caller owns `exception`, and `sp` is the top of the running frame's stack.
#[inline(never)]
unsafe fn raise(exception: u64, sp: Sp) -> Exit {
    // SAFETY: the caller's promise.
    unsafe {
        let Next(ip, sp) = unwind::raise(Error(Ref::from_value_unchecked(Value::from_bits(exception))), sp);
        dispatch::dispatch(ip, sp, CALLS.current.get())
    }
}

fast! {
    /// A callee with `N` arguments, under which lie `UNDER` values: itself, perhaps after a blank.
    fn call<N: usize, UNDER: usize>(m) {
        // SAFETY: the stack keeps all that the call borrows, and `N + 1` is at most four releases.
        unsafe {
            let callee = m.peek(N + 1);
            let values = std::slice::from_raw_parts(m.sp.sub(N), N);
            let (native, this, values) = match (callee.exact::<NativeFunctionData>(), values) {
                _ if UNDER == 2 && !m.peek(N + 2).is_missing() => return m.miss(general),
                (Some(function), _) if !function.is_constructor() => (function.method.call, &function.this, values),
                (None, [this, values @ ..])
                    if let Some(descriptor) = callee.exact::<MethodDescriptorData>()
                        && this.is_a(&descriptor.owner) =>
                {
                    (descriptor.method.call, this, values)
                }
                _ => return m.miss(general),
            };
            (*m.frame).ip.set(m.ip);
            let result = match work(native, this, values) {
                Ok(result) => result,
                Err(exception) => return raise(exception, m.sp),
            };
            for _ in 0..=N {
                let used = m.source::<STACK>(0).bits();
                m.release(used);
            }
            m.sp = m.sp.sub(UNDER - 1);
            m.push(result);
            let next = m.ip.add(1);
            m.poll_and_go_to(next)
        }
    }
}

pub(super) fn handler_for(count: usize, has_blank: bool) -> Option<Handler> {
    const HANDLERS: [[Handler; 2]; 4] = [
        [call::<0, 1>, call::<0, 2>],
        [call::<1, 1>, call::<1, 2>],
        [call::<2, 1>, call::<2, 2>],
        [call::<3, 1>, call::<3, 2>],
    ];
    Some(HANDLERS.get(count)?[usize::from(has_blank)])
}

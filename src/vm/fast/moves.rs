//! Moving values between variables and the stack.

use super::common::*;
use crate::types::cell::CellData;

/// The contents of the cell that the first operand names: one of the closure's if `FREE`.
///
/// # Safety
/// The instruction is a `LoadCell` or a `StoreCell`, of a free variable exactly if `FREE`.
#[inline(always)]
unsafe fn cell<const FREE: bool>(m: &mut Machine) -> Option<*mut Value> {
    // SAFETY: a function's closure has a cell for each of its code's free variables.
    unsafe {
        Some(match FREE {
            true => {
                Ref::<CellData>::borrow_unchecked((*m.frame).function().closure.items().get_unchecked(m.operand(0)))
                    .value
                    .as_ptr()
            }
            false => m.source::<LOCAL>(0).exact::<CellData>()?.value.as_ptr(),
        })
    }
}

fast! {
    fn load<A: Kind>(m) {
        // SAFETY: what is pushed has a reference of its own.
        unsafe {
            let value = m.source::<A>(0);
            if value.is_missing() {
                return m.miss(ops::variables::load);
            }
            m.push(m.own::<A>(value));
            m.next()
        }
    }

    fn load_two<A: Kind, B: Kind>(m) {
        // SAFETY: both are read before either is pushed.
        unsafe {
            let second = m.source::<B>(1);
            let first = m.source::<A>(0);
            if first.is_missing() || second.is_missing() {
                return m.miss(ops::variables::load_two);
            }
            for word in [m.own::<A>(first), m.own::<B>(second)] {
                m.push(word);
            }
            m.next()
        }
    }

    fn load_three<A: Kind, B: Kind, C: Kind>(m) {
        // SAFETY: all are read before any is pushed.
        unsafe {
            let third = m.source::<C>(2);
            let second = m.source::<B>(1);
            let first = m.source::<A>(0);
            if first.is_missing() || second.is_missing() || third.is_missing() {
                return m.miss(ops::variables::load_three);
            }
            for word in [m.own::<A>(first), m.own::<B>(second), m.own::<C>(third)] {
                m.push(word);
            }
            m.next()
        }
    }

    fn store<A: Kind, TO: Kind>(m) {
        // SAFETY: what is stored has a reference of its own.
        unsafe {
            let value = m.source::<A>(0);
            if A != STACK && value.is_missing() || !m.can_store::<TO>(1) {
                return m.miss(ops::variables::store);
            }
            m.store::<TO>(1, m.own::<A>(value));
            m.next()
        }
    }

    fn store_two(m) {
        // SAFETY: both values move from the stack to locals.
        unsafe {
            let first = m.source::<STACK>(0).bits();
            let second = m.source::<STACK>(0).bits();
            m.store::<LOCAL>(0, first);
            m.store::<LOCAL>(1, second);
            m.next()
        }
    }

    fn load_cell<FREE: bool>(m) {
        // SAFETY: the place is in a cell that the frame keeps alive.
        unsafe {
            let Some(value) = cell::<FREE>(&mut m).filter(|&value| !(*value).is_missing()) else {
                return m.miss(ops::variables::load_cell);
            };
            m.push(m.own::<FIXED>(&*value));
            m.next()
        }
    }

    fn store_cell<FREE: bool>(m) {
        // SAFETY: the place is in a cell that the frame keeps alive.
        unsafe {
            let Some(place) = cell::<FREE>(&mut m) else { return m.miss(ops::variables::store_cell) };
            let value = m.source::<STACK>(0).bits();
            m.replace(place, value);
            m.next()
        }
    }

    fn pop(m) {
        // SAFETY: the stack's reference is released.
        unsafe {
            let value = m.source::<STACK>(0).bits();
            m.release(value);
            m.next()
        }
    }

    fn copy(m) {
        // SAFETY: the stack is as deep as the operand says.
        unsafe {
            m.push(m.own::<FIXED>(m.peek(m.operand(0))));
            m.next()
        }
    }

    fn swap(m) {
        // SAFETY: the stack is as deep as the operand says.
        unsafe {
            std::ptr::swap(m.sp.sub(1).cast::<u64>(), m.sp.sub(m.operand(0)).cast());
            m.next()
        }
    }
}

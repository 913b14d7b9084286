//! The finalizers and the callbacks of weak references that wait for a safe point.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use super::{Global, Mark, Value, per_interpreter, poll};

static TO_FINALIZE: Global<RefCell<VecDeque<Due>>> = Global::new(RefCell::new(VecDeque::new()));

enum Due {
    Finalizer(Value),
    /// A weak reference whose object has gone, and its callback.
    Callback(Value, Value),
}

#[inline(always)]
pub(super) fn wants_finalizing(object: &Value) -> bool {
    object.object_type().is_some_and(|ty| ty.slot(|slots| slots.finalize).is_some())
        && object.header().is_some_and(|header| !header.has(Mark::Finalized))
}

#[cold]
pub(super) fn queue_finalizer(object: Value) {
    object.header().inspect(|header| header.mark(Mark::Finalized, true));
    TO_FINALIZE.borrow_mut().push_back(Due::Finalizer(object));
    poll::request();
}

pub(super) fn queue_callback(reference: Value, callback: Value) {
    TO_FINALIZE.borrow_mut().push_back(Due::Callback(reference, callback));
    poll::request();
}

/// Run the finalizers and callbacks that are waiting, and those that they give rise to.
pub fn run_finalizers() {
    // Each batch is taken whole, so a finalizer's own safe points do not start its siblings.
    while let batch = TO_FINALIZE.take()
        && !batch.is_empty()
    {
        for due in batch {
            match due {
                Due::Finalizer(object) => {
                    if let Some(Err(error)) = object.ty().slot(|slots| slots.finalize).map(|it| it(&object)) {
                        crate::upcalls::report_unraisable(&object, &error);
                    }
                }
                Due::Callback(reference, callback) => {
                    if let Err(error) = callback.call_on(&reference) {
                        let callback = crate::upcalls::shown(&callback);
                        let message = format!("Exception ignored while calling weakref callback {callback}");
                        crate::upcalls::report_ignored(&message, &error);
                    }
                }
            }
        }
    }
}

per_interpreter! {
    /// Set by whatever makes it possible for an object to need finalizing. While it is clear, a program
    /// can end without a look at its heap.
    pub static FINALIZERS_MAY_EXIST: Cell<bool> = Cell::new(false);
}

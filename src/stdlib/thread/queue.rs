//! `_queue`: a queue that a finalizer or a signal's handler may add to, whatever it has interrupted.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::{duration, wait_for};
use crate::prelude::*;
use crate::types::exception::ExceptionData;
use crate::types::module::NativeModule;
use crate::vm::threads::Lock;

pub static MODULE: NativeModule = NativeModule {
    name: "_queue",
    doc: "The simple queue of `queue`.",
    functions: &[],
    types: &[&SIMPLE_QUEUE, &EMPTY],
    attributes: None,
};

#[derive(Default)]
struct QueueData {
    items: RefCell<VecDeque<Value>>,
    /// Who finds no item waits to take this. It is released whenever there is one.
    gate: Lock,
}

type Queue = Ref<QueueData>;

payload!(QueueData, SIMPLE_QUEUE, trace: items);

py_type! {
    /// A queue of any length, first in and first out, for threads to share.
    static SIMPLE_QUEUE: QueueData = "_queue.SimpleQueue" { flags: SUBCLASSABLE | GENERIC, methods: [METHODS], }
    /// No item came in time.
    static EMPTY: ExceptionData = "_queue.Empty" { base: exc::EXCEPTION, flags: SUBCLASSABLE, }
}

impl QueueData {
    fn open_if_due(&self) {
        if !self.items.borrow().is_empty() && self.gate.holder().is_some() {
            self.gate.release();
        }
    }

    fn put(&self, item: Value) -> PyResult<()> {
        self.items.borrow_mut().try_reserve(1)?;
        self.items.borrow_mut().push_back(item);
        self.open_if_due();
        Ok(())
    }

    fn get(&self, limit: Option<Duration>) -> PyResult {
        let start = limit.map(|limit| (limit, Instant::now()));
        loop {
            let first = self.items.borrow_mut().pop_front();
            if let Some(item) = first {
                self.open_if_due();
                return Ok(item);
            } else if !wait_for(&self.gate, start.map(|(limit, start)| limit.saturating_sub(start.elapsed())))? {
                return Err(Error::bare(&EMPTY));
            }
        }
    }
}

methods! { static METHODS;
    /// Make an empty queue.
    fn __new__(class: &Type, .._args) -> Queue { Ok(Ref::alloc_as(class, QueueData::default())) }
    /// Add an item. It never waits, so the other arguments mean nothing.
    fn put(queue: &Queue, item: Value, block?: &Value, timeout?: &Value) {
        _ = (block, timeout);
        queue.put(item)
    }
    /// Add an item.
    fn put_nowait(queue: &Queue, item: Value) { queue.put(item) }
    /// Take the first item, waiting for so many seconds or for ever, or raise `Empty`.
    fn get(queue: &Queue, block: bool = true, timeout: Option<f64> = None) -> Value {
        if block && timeout.is_some_and(|timeout| timeout < 0.0) {
            raise!(VALUE_ERROR, "'timeout' must be a non-negative number");
        }
        queue.get(if block { timeout.map(duration).transpose()? } else { Some(Duration::ZERO) })
    }
    /// Take the first item, or raise `Empty`.
    fn get_nowait(queue: &Queue) -> Value { queue.get(Some(Duration::ZERO)) }
    /// Whether it has no item.
    fn empty(queue: &Queue) -> bool { Ok(queue.items.borrow().is_empty()) }
    /// How many items it has.
    fn qsize(queue: &Queue) -> usize { Ok(queue.items.borrow().len()) }
}

//! Tracebacks: the chain of places that an exception has passed, and its report.

mod excerpt;
mod report;
mod suggestion;

pub use excerpt::remember_source;
pub use report::{Style, report};

use super::frame::Frame;
use super::frame_object::FrameObject;
use crate::compile::Position;
use crate::prelude::*;
use crate::types::exception::Exception;

pub struct TracebackData {
    /// The entry of the frame that this one called.
    next: Field<Option<Traceback>>,
    frame: FrameObject,
    /// The op that raised, or the offset that a script has given for an entry of its own.
    op: Result<u32, i32>,
    position: Position,
}

pub type Traceback = Ref<TracebackData>;

payload!(TracebackData, TRACEBACK, trace: next, frame);

py_type! {
    /// One frame that an exception has passed through, and a link to the next inward.
    pub static TRACEBACK: TracebackData = "traceback" {
        methods: [METHODS],
    }
}

/// Record that the exception has reached `position` in `frame`.
pub(crate) fn extend(exception: &Exception, frame: &Frame, position: Position) {
    let next = Field::new(exception.traceback.get().downcast().ok());
    exception
        .traceback
        .set(Ref::alloc(TracebackData { next, frame: frame.object(), op: Ok(frame.op_index()), position }).into());
}

/// The op at which the exception last reached a frame, if that is `frame`.
pub(super) fn last_op_in(exception: &Exception, frame: &Frame) -> Option<u32> {
    let entry: Traceback = exception.traceback.get().downcast().ok()?;
    entry.op.ok().filter(|_| entry.frame.is(&frame.object()))
}

/// Take the outermost entries off a traceback, for as long as their files are `unwanted`.
pub fn drop_outermost(exception: &Exception, unwanted: fn(&str) -> bool) {
    let mut entries = entries(exception.traceback.get().downcast().ok());
    exception.traceback.set(entries.find(|entry| !unwanted(&entry.frame.routine.compiled().source.file_name)).into());
}

fn entries(first: Option<Traceback>) -> impl Iterator<Item = Traceback> {
    std::iter::successors(first, |entry| entry.next.get())
}

methods! { static METHODS;
    /// Make an entry by hand.
    fn __new__(
        _class: &Type, tb_next: Option<&Traceback>, tb_frame: &FrameObject, tb_lasti: isize, tb_lineno: isize
    ) -> Traceback {
        let position = Position { line: tb_lineno as u32, start: 0, end: 0 };
        Ok(Ref::alloc(TracebackData {
            next: Field::new(tb_next.cloned()),
            frame: tb_frame.clone(),
            op: Err(tb_lasti as i32),
            position,
        }))
    }
    /// The names of its four attributes.
    fn __dir__(_entry: &Traceback) -> Vec<&str> { Ok(vec!["tb_frame", "tb_next", "tb_lasti", "tb_lineno"]) }
    @getter fn tb_frame(entry: &Traceback) -> &FrameObject { Ok(&entry.frame) }
    @getter fn tb_lineno(entry: &Traceback) -> u32 { Ok(entry.position.line) }
    /// The offset of the instruction that raised.
    @getter fn tb_lasti(entry: &Traceback) -> Value {
        Ok(entry.op.map_or_else(Value::from, |op| entry.frame.routine.compiled().offset_of(op, entry.position).into()))
    }
    @getter fn tb_next(entry: &Traceback) -> Option<Traceback> { Ok(entry.next.get()) }
    @setter fn tb_next(entry: &Traceback, next: Option<&Traceback>) {
        if entries(next.cloned()).any(|later| later.is(entry)) {
            raise!(VALUE_ERROR, "traceback loop detected");
        }
        entry.next.set(next.cloned());
        Ok(())
    }
}

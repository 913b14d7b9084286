//! How far a traced frame has got, from which follow its calls, lines and turns.

use std::cell::Cell;
use std::rc::Rc;

use super::Event;
use crate::compile::{Code, CodeKind, Op, Way};
use crate::prelude::*;
use crate::vm::Frame;
use crate::vm::frame_object::FrameObject;
use crate::vm::threads::{self, Member};

#[derive(Clone, Copy, Default, PartialEq)]
enum Phase {
    #[default]
    Running,
    /// Its start is being told.
    Starting,
    /// An exception is on its way to a handler.
    Catching,
}

#[derive(Clone, Copy, Default)]
struct Progress {
    /// That of its thread's listeners. With any other, the frame has only just been entered.
    epoch: u32,
    op: u32,
    /// The line last told, which is not that of the op if it is silent or the op only tidies up.
    line: u32,
    phase: Phase,
}

/// The part of a frame object that is about tracing.
pub struct FrameTracing {
    pub function: Field<Value>,
    pub has_lines: Cell<bool>,
    pub has_opcodes: Cell<bool>,
    progress: Cell<Progress>,
}

trace_fields!(FrameTracing: function);

impl Default for FrameTracing {
    fn default() -> FrameTracing {
        let (function, has_opcodes, progress) = Default::default();
        FrameTracing { function, has_lines: Cell::new(true), has_opcodes, progress }
    }
}

impl FrameTracing {
    /// Listening starts while the frame is halfway.
    pub(super) fn adopt(&self, frame: &Frame, epoch: u32) {
        let op = frame.op_index();
        self.progress.set(Progress {
            epoch,
            op,
            line: self.line_at(op).unwrap_or(frame.line()),
            phase: Phase::Running,
        });
    }

    /// The line that has been told, if the frame is still at that op.
    pub fn line_at(&self, op: u32) -> Option<u32> {
        Some(self.progress.get()).filter(|progress| progress.epoch != 0 && progress.op == op).map(|it| it.line)
    }

    pub fn is_starting(&self) -> bool {
        self.progress.get().phase == Phase::Starting
    }
}

/// The running frame, while somebody listens to it.
pub struct Traced {
    pub(super) thread: Rc<Member>,
    pub(super) frame: FrameObject,
}

/// Whether going from one op to another starts a loop's next turn. A `for` is entered at the bottom.
fn is_turn(code: &Code, from: u32, to: u32) -> bool {
    match (code.ops[from as usize], code.ops[to as usize]) {
        (_, Op::ForIter { body, .. }) => from + 1 != body.0,
        (Op::ForIter { .. }, _) => false,
        _ => to <= from,
    }
}

impl Traced {
    pub fn of(frame: &Frame) -> Option<Traced> {
        let thread = threads::running();
        let is_heard = !thread.listeners.is_busy.get() && thread.listeners.are_any();
        is_heard.then(|| Traced { thread, frame: frame.object() })
    }

    fn code(&self) -> &Code {
        self.frame.routine.compiled()
    }

    fn progress(&self) -> Option<Progress> {
        Some(self.frame.tracing.progress.get()).filter(|it| it.epoch == self.thread.listeners.epoch.get())
    }

    fn move_to(&self, op: u32, line: u32, phase: Phase) {
        self.frame.tracing.progress.set(Progress { epoch: self.thread.listeners.epoch.get(), op, line, phase });
    }

    fn line_of(&self, op: u32) -> u32 {
        self.code().positions[op as usize].line
    }

    /// Tell of all that has happened on the way to an op.
    pub fn arrive_at(&self, op: u32) -> PyResult<()> {
        let code = self.code();
        let is_delegating = code.ops[op as usize] == Op::YieldFrom;
        let (from, line) = match self.progress().filter(|last| !(is_delegating && last.op == op)) {
            Some(last) => (Some(last.op).filter(|_| last.phase == Phase::Running), Some(last.line)),
            None if op == 0 => {
                self.move_to(op, if code.kind == CodeKind::Module { 0 } else { code.first_line }, Phase::Starting);
                let told = self.tell(Event::Start);
                self.move_to(op, code.first_line, Phase::Running);
                told.map(|()| (None, None))?
            }
            None => {
                let line = self.line_of(if is_delegating { op } else { op - 1 });
                self.move_to(op, line, Phase::Running);
                if code.kind == CodeKind::Generator {
                    self.tell(Event::Resume)?;
                }
                (Some(op - 1), Some(line))
            }
        };
        self.pass_lines(from, op, line)?;
        self.tell(Event::Instruction)
    }

    /// Tell of each change from `line` between two ops.
    fn pass_lines(&self, from: Option<u32>, to: u32, mut line: Option<u32>) -> PyResult<()> {
        let (code, op) = (self.code(), self.code().ops[to as usize]);
        let way_from = |from: u32| match code.ops[from as usize] {
            Op::Jump { .. } => Way::Jumping,
            last if last.clone().target().is_some() && to != from + 1 => Way::Jumping,
            _ => Way::Falling,
        };
        let (place, way) = from.map_or((to, Way::Entering), |from| (from, way_from(from)));
        let before_return = code.lines_passed(to, Way::Jumping).filter(|_| matches!(op, Op::Return { .. }));
        let own = op.starts_line().then(|| self.line_of(to));
        let mut has_moved = false;
        self.move_to(to, line.unwrap_or(code.first_line), Phase::Running);
        for next in code.lines_passed(place, way).chain(before_return).chain(own) {
            if line.replace(next) != Some(next) {
                has_moved = true;
                self.move_to(to, next, Phase::Running);
                self.tell(Event::Line)?;
            }
        }
        match from {
            Some(from) if !has_moved && is_turn(code, from, to) => self.tell(Event::Turn(from.max(to), from.min(to))),
            _ => Ok(()),
        }
    }

    pub fn yields(&self, item: &Value) -> PyResult<()> {
        self.tell(Event::Yield(item)).map(|()| _ = self.frame.tracing.progress.take())
    }

    /// Tell of something about an exception, and give the one that goes on: it, or what a listener has raised.
    fn tell_of(&self, error: Error, event: for<'a> fn(&'a Value) -> Event<'a>) -> Error {
        self.tell(event(error.value())).err().unwrap_or(error)
    }

    /// An exception has reached the frame, for the first time if it `is_new`.
    pub fn raises(&self, mut error: Error, is_new: bool) -> Error {
        let op = self.frame.op();
        if self.progress().is_none() {
            self.move_to(op, self.frame.line(), Phase::Running);
            error = self.tell_of(error, |exception| Event::Throw(exception));
        }
        if is_new { self.tell_of(error, |it| Event::Raise(it)) } else { self.tell_of(error, |it| Event::Reraise(it)) }
    }

    pub fn catches(&self, error: Error) -> Error {
        self.move_to(self.frame.op(), self.frame.line(), Phase::Catching);
        self.tell_of(error, |exception| Event::Handled(exception))
    }

    pub fn unwinds(&self, error: Error) -> Error {
        self.tell_of(error, |exception| Event::Unwind(exception))
    }
}

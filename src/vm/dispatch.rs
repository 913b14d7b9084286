//! Linked instructions, and the loop that runs them.
//!
//! Each instruction holds its handler, and each handler ends by calling the next one's, which LLVM
//! compiles to a jump. Rust does not promise that, so the interrupt poll also watches the
//! stack pointer, and returns to [`run`] if it ever sinks. An unoptimised build returns there after
//! every instruction.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::mem::MaybeUninit;
use std::ptr::{self, NonNull};

use super::frame::{CALLS, Frame};
use super::{arguments, generator, unwind};
use crate::compile::{CodeKind, Op};
use crate::object::{poll, run_finalizers, stack};
use crate::prelude::*;
use crate::types::function::Function;

pub(crate) type Ip = *const Instruction;
pub(crate) type Sp = *mut Value;
pub(crate) type Handler = unsafe fn(Ip, Sp, *const Frame) -> Exit;

#[repr(C)]
pub(crate) struct Instruction {
    /// What runs: the unhooked handler, or a hook of the compiler's in front of it.
    pub handler: Cell<Handler>,
    /// The op's sources, destination and label, in the order of its fields; see `link`. One that
    /// the op leaves free is its fast handler's.
    pub operands: [Cell<usize>; 3],
    pub op: *const Op,
    /// It changes as the instruction learns what it is given.
    pub unhooked: Cell<Handler>,
    /// The address of the machine code that starts here, or zero.
    #[cfg(feature = "jit")]
    pub compiled: Cell<usize>,
    /// How often its hook lets it run before the next step toward compiling it, and which step that is.
    #[cfg(feature = "jit")]
    pub fuel: Cell<u32>,
    #[cfg(feature = "jit")]
    pub stage: Cell<u8>,
    /// How often its machine code has been retired.
    #[cfg(feature = "jit")]
    pub rounds: Cell<u8>,
}

/// An operand that is on the stack. A local is its offset in the frame plus one, and a constant or
/// a global is its address.
pub(crate) const ON_STACK: usize = 0;

impl Instruction {
    /// An instruction that belongs to no routine: what a caller does when its callee comes back.
    pub const fn continuation(handler: Handler) -> Instruction {
        Instruction {
            handler: Cell::new(handler),
            operands: [const { Cell::new(0) }; 3],
            op: &Op::Pop,
            unhooked: Cell::new(handler),
            #[cfg(feature = "jit")]
            compiled: Cell::new(0),
            #[cfg(feature = "jit")]
            fuel: Cell::new(0),
            #[cfg(feature = "jit")]
            stage: Cell::new(0),
            #[cfg(feature = "jit")]
            rounds: Cell::new(0),
        }
    }

    /// Use another handler from now on, behind any hook.
    #[inline(always)]
    pub fn specialise(&self, handler: Handler) {
        if self.handler.get() as usize == self.unhooked.replace(handler) as usize {
            self.handler.set(handler);
        }
    }

    #[inline(always)]
    pub fn op(&self) -> &Op {
        // SAFETY: the routine that holds an instruction holds its code too.
        unsafe { &*self.op }
    }
}

/// Why the handlers returned.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Exit {
    /// The frame that was entered from Rust has returned or yielded its result.
    Value,
    Finished,
    /// Its result is an exception.
    Raised,
    /// Nothing has ended: go on from [`PAUSED`].
    Paused,
}

/// Where to go on, in the frame that is current.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Next(pub Ip, pub Sp);

static PAUSED: Global<Cell<Next>> = Global::new(Cell::new(Next(ptr::null(), ptr::null_mut())));

pub(crate) static TO_RUST: Global<[Instruction; 2]> = Global::new([
    Instruction::continuation(|_, _, _| Exit::Value),
    Instruction::continuation(|_, _, _| Exit::Finished),
]);
pub(crate) static RAISE_TO_RUST: Global<Instruction> = Global::new(Instruction::continuation(|_, _, _| Exit::Raised));
static PAUSE: Global<Instruction> = Global::new(Instruction::continuation(|_, _, _| Exit::Paused));

/// Run the instruction at `ip`.
///
/// # Safety
/// `frame` is current, and `ip` and `sp` are a state that its code can be in.
#[inline(always)]
pub(crate) unsafe fn dispatch(ip: Ip, sp: Sp, frame: *const Frame) -> Exit {
    if cfg!(tail_calls) {
        // SAFETY: the caller's promise.
        unsafe { (*ip).handler.get()(ip, sp, frame) }
    } else {
        PAUSED.set(Next(ip, sp));
        Exit::Paused
    }
}

#[inline(always)]
pub(crate) fn is_poll_due() -> bool {
    poll::is_due(stack::pointer())
}

/// Serve the poll that is due before going on to `next`.
///
/// # Safety
/// `next` is a state of the running frame.
#[cold]
#[inline(never)]
pub(crate) unsafe fn poll_before(next: Next) -> Next {
    // SAFETY: the running frame lasts until it is unwound, which comes last here.
    let frame = unsafe { CALLS.current.get().as_ref() };
    let Some(frame) = frame.filter(|frame| !frame.is_stand_in() && frame.routine().op_index(next.0).is_some()) else {
        // A continuation is no place to raise in, and the request stands until the next check.
        run_finalizers();
        return next;
    };
    super::sampling::serve_in(frame, next.0);
    frame.ip.set(next.0);
    if stack::pointer() < stack::floor() {
        PAUSED.set(next);
        return Next(&*PAUSE, next.1);
    }
    // A warning from a finalizer, as for a coroutine that was never awaited, should name the line that let go.
    let routine = frame.routine();
    let lets_go =
        |op: &u32| matches!(routine.compiled().ops[*op as usize], Op::Pop | Op::Store { .. } | Op::Delete { .. });
    if let Some(previous) = frame.op_index().checked_sub(1).filter(lets_go) {
        frame.ip.set(routine.instruction_at(previous));
    }
    let served = super::housekeeping::serve_poll();
    frame.ip.set(next.0);
    match served {
        Ok(()) => next,
        // SAFETY: the caller's promise.
        Err(error) => unsafe { unwind::raise(error, next.1) },
    }
}

/// Run a frame, starting where `start` says once the frame is current, until it comes back.
///
/// # Safety
/// The frame is new or woken, and `start` gives a state of the frame that is then running.
#[inline(always)]
pub(crate) unsafe fn run(frame: &Frame, start: impl FnOnce() -> Next) -> PyResult<(Value, Exit)> {
    let mut result = MaybeUninit::<Value>::uninit();
    // SAFETY: the caller's promise; and the frame has written the result by the time that it is left.
    unsafe {
        frame.activate(TO_RUST.as_ptr(), result.as_mut_ptr());
        run_from(start(), &raw mut result)
    }
}

/// Run frames that are in the chain already, until the outermost of them comes back.
///
/// # Safety
/// `next` is a state of the running frame, and `outermost` is that frame or one that it is to return to.
#[cfg(feature = "jit")]
pub(crate) unsafe fn carry_on(outermost: &Frame, next: Next) -> PyResult {
    let mut result = MaybeUninit::<Value>::uninit();
    outermost.resume.set(TO_RUST.as_ptr());
    outermost.result.set(result.as_mut_ptr());
    // SAFETY: the caller's promise.
    unsafe { run_from(next, &raw mut result) }.map(|(result, _)| result)
}

/// # Safety
/// `next` is a state of the running frame, and the nearest frame that goes back to Rust puts its result in `result`.
#[inline(always)]
unsafe fn run_from(mut next: Next, result: *mut MaybeUninit<Value>) -> PyResult<(Value, Exit)> {
    // SAFETY: the caller's promise.
    unsafe {
        loop {
            match (*next.0).handler.get()(next.0, next.1, CALLS.current.get()) {
                Exit::Paused => next = PAUSED.get(),
                Exit::Raised => return Err(Error(Ref::from_value_unchecked(result.read().assume_init()))),
                exit => return Ok((result.read().assume_init(), exit)),
            }
        }
    }
}

/// What calling a function gives at first.
pub(crate) enum Called {
    Frame(NewFrame),
    Generator(Value),
}

/// A frame with its arguments bound. Only activating it can end it, and that takes this, so it is whole.
#[must_use]
pub(crate) struct NewFrame(NonNull<Frame>);

impl NewFrame {
    /// Make it the running frame, and say where it starts.
    ///
    /// # Safety
    /// As for [`Frame::activate`].
    #[inline(always)]
    pub unsafe fn activate(self, resume: Ip, result: Sp) -> Next {
        // SAFETY: it is whole, and the rest is the caller's promise.
        unsafe {
            let frame = self.0.as_ref();
            frame.activate(resume, result);
            Next(frame.ip.get(), frame.sp.get())
        }
    }
}

#[inline(always)]
pub(crate) fn prepare_call(function: &Function, first: Option<&Value>, args: Args) -> PyResult<Called> {
    // SAFETY: the function keeps every routine that it has had.
    let routine = unsafe { &**function.routine.as_ptr() };
    super::link::ensure_linked(routine)?;
    if routine.compiled().kind == CodeKind::Generator {
        // SAFETY: the routine is the function's, and has been linked.
        return unsafe { generator::create(function, routine, first, args.anew()) }.map(Called::Generator);
    }
    // SAFETY: the routine has been linked. The frame is popped here, or else it goes to whoever will activate it.
    unsafe {
        let frame = Frame::push(function, routine)?;
        arguments::bind(frame, first, args.anew()).inspect_err(|_| frame.pop())?;
        Ok(Called::Frame(NewFrame(frame.into())))
    }
}

#[inline(always)]
fn call_and_run(function: &Function, first: Option<&Value>, args: Args, namespace: Option<&Value>) -> PyResult {
    #[cold]
    #[inline(never)]
    fn on_more_stack(function: &Function, first: Option<&Value>, args: Args, namespace: Option<&Value>) -> PyResult {
        stack::with_room(|| call_and_run(function, first, args, namespace))
    }
    if !stack::has_room() {
        return on_more_stack(function, first, args.anew(), namespace);
    }
    #[cfg(feature = "jit")]
    if let Some(outcome) = crate::jit::call_directly(function, first, args.anew()) {
        return outcome;
    }
    match prepare_call(function, first, args.anew())? {
        Called::Generator(generator) => {
            if let Some(namespace) = namespace {
                generator::set_namespace(&generator, namespace);
            }
            Ok(generator)
        }
        // SAFETY: the frame is whole and new, and starts at its first instruction.
        Called::Frame(NewFrame(frame)) => unsafe {
            let frame = frame.as_ref();
            if let Some(namespace) = namespace {
                frame.extras().namespace.set(Some(namespace.clone()));
            }
            run(frame, || Next(frame.ip.get(), frame.sp.get())).map(|(result, _)| result)
        },
    }
}

/// Call a Python function from Rust, with `first` before the other arguments.
pub fn call_function(function: &Function, first: Option<&Value>, args: Args) -> PyResult {
    call_and_run(function, first, args, None)
}

/// Run a module's or a class's body, with its names in `namespace` if its routine wants one.
pub fn run_in_namespace(body: &Function, namespace: Option<&Value>) -> PyResult {
    call_and_run(body, None, Args::EMPTY, namespace)
}

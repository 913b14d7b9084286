//! Samples what the program is doing, with compiled code running as usual.
//!
//! A signal can come at any instruction, when the frames may be half made. So it only notes a few words, a [`Tick`],
//! which say just where it came. The next poll, where the frames are whole, adds the callers.
#![allow(unsafe_code)]

mod clock;
mod places;

use std::cell::RefCell;
use std::io;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

#[cfg(feature = "jit")]
pub use self::clock::{CALLING_PLACE, has_ticks};
use self::clock::{Clock, Tick};
use self::places::Places;
use super::dispatch::Ip;
use super::routine::RoutineData;
use super::{Frame, registry};
use crate::compile::Code;
use crate::prelude::*;

/// Of a deeper stack, only this many of the innermost links are read.
const MAX_LINKS: usize = 200;

/// An op of some code.
#[derive(Clone)]
pub struct Spot {
    pub code: Rc<Code>,
    pub op: u32,
}

/// A frame; or a run of compiled code, with the frames that it has not made.
pub struct Link {
    pub address: usize,
    /// The outermost first.
    pub spots: SmallVec<[Spot; 2]>,
    /// Why it is not compiled, unless it is.
    pub why_interpreted: Option<&'static str>,
}

/// What some ticks had in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Sample {
    /// The innermost of [`Samples::calls`].
    pub call: usize,
    /// The address in the runtime's own code, unless compiled code itself was running.
    pub native: Option<usize>,
    pub why_interpreted: Option<&'static str>,
}

#[derive(Default)]
pub struct Samples {
    /// The stacks as a tree: each spot, and the index of its caller.
    pub calls: Vec<(Spot, Option<usize>)>,
    pub counts: FxHashMap<Sample, usize>,
    indices: FxHashMap<((usize, u32), Option<usize>), usize>,
}

struct Recording {
    _clock: Clock,
    samples: Samples,
    places: Places,
}

per_interpreter! {
    static RECORDING: RefCell<Option<Recording>> = RefCell::new(None);
}

impl Spot {
    pub fn new(routine: &RoutineData, op: u32) -> Spot {
        Spot { code: routine.code.code.clone(), op }
    }

    fn key(&self) -> (usize, u32) {
        (Rc::as_ptr(&self.code).addr(), self.op)
    }
}

impl Link {
    pub(super) fn interpreted(address: usize, routine: &RoutineData, op: u32) -> Link {
        let spots = [Spot::new(routine, op)].into_iter().collect();
        Link { address, spots, why_interpreted: Some(routine.why_interpreted(op)) }
    }
}

fn compile_afresh() {
    registry::for_each(RoutineData::pardon);
    registry::retire_compiled_code();
}

pub fn start() -> io::Result<()> {
    // What has been compiled before cannot say where it is.
    compile_afresh();
    RECORDING.take();
    RECORDING.replace(Some(Recording {
        _clock: Clock::start()?,
        samples: Samples::default(),
        places: Places::default(),
    }));
    Ok(())
}

pub fn stop() -> Samples {
    compile_afresh();
    RECORDING.take().map(|recording| recording.samples).unwrap_or_default()
}

/// Let the compiler say where its code comes from, if samples are being taken.
#[cfg(feature = "jit")]
pub fn with_places<T>(note: impl FnOnce(&mut Places) -> T) -> Option<T> {
    RECORDING.borrow_mut().as_mut().map(|recording| note(&mut recording.places))
}

/// Serve the ticks from the interpreter, which is about to go on at `next` or to raise.
#[inline]
pub(super) fn serve_in(frame: &Frame, next: Ip) {
    if clock::has_ticks() {
        std::hint::cold_path();
        // A tick that came in a handler's own code says so. Any other came in a call, for which the frame was told its op.
        let routine = frame.routine();
        let op = routine.op_index(frame.ip.get()).or(routine.op_index(next)).unwrap_or(0);
        // SAFETY: it is the running frame.
        unsafe { serve(Link::interpreted(std::ptr::from_ref(frame).addr(), routine, op), frame.back.get()) };
    }
}

/// Turn the ticks into samples. It runs no Python code.
///
/// # Safety
/// `top` is what is running, and `caller` is the next link in the chain of frames, or null.
pub unsafe fn serve(top: Link, mut caller: *const Frame) {
    let mut links = vec![top];
    while !caller.is_null() && links.len() < MAX_LINKS {
        // SAFETY: the caller's promise, and all that is under the top is making a call.
        let (link, next) = unsafe { Frame::read_link(caller) };
        links.push(link);
        caller = next;
    }
    let ticks = clock::take_ticks();
    if let Some(recording) = RECORDING.borrow_mut().as_mut() {
        ticks.iter().for_each(|tick| recording.add(tick, &links));
    }
}

impl Recording {
    /// `links` start from the innermost, as they are a moment after the tick: a call may have begun or ended since.
    fn add(&mut self, tick: &Tick, links: &[Link]) {
        let in_region = self.places.at_address(tick.counter);
        let compiled = self.places.link(in_region.unwrap_or(tick.calling_place));
        let interpreted = |routine: &RoutineData, op| (Link::interpreted(0, routine, op), true);
        let exact = compiled.or_else(|| registry::with_op_at(tick.first_argument, interpreted));
        let running = links.iter().position(|link| link.address == tick.frame);
        let mut callers = &links[running.unwrap_or(0)..];
        if let Some((exact, is_in_chain)) = &exact
            && (*is_in_chain && running.is_some() || Rc::ptr_eq(&exact.spots[0].code, &callers[0].spots[0].code))
        {
            callers = &callers[1..];
        }
        let stack = || callers.iter().rev().chain(exact.as_ref().map(|(link, _)| link));
        let call =
            stack().flat_map(|link| &link.spots).fold(None, |caller, spot| Some(self.samples.call(spot, caller)));
        if let Some((call, innermost)) = call.zip(stack().next_back()) {
            let native = in_region.is_none().then_some(tick.counter);
            let sample = Sample { call, native, why_interpreted: innermost.why_interpreted };
            *self.samples.counts.entry(sample).or_default() += tick.weight;
        }
    }
}

impl Samples {
    fn call(&mut self, spot: &Spot, caller: Option<usize>) -> usize {
        *self.indices.entry((spot.key(), caller)).or_insert_with(|| {
            self.calls.push((spot.clone(), caller));
            self.calls.len() - 1
        })
    }
}

//! Compiles hot bytecode to machine code.
//!
//! ```text
//! bytecode and profile --build--> graph --passes--> graph --lower--> Cranelift --> region
//! ```
//!
//! A *region* is the code from one entry: a whole function, a loop, or a generator from the place after a `yield`.
//! It bets that its ops go on being given what they have been, and when a bet is lost it rebuilds the interpreter's
//! frames and leaves. This file decides when a region is compiled, by putting hooks in front of the entries' handlers.
//!
//! ```text
//! cold --heat--> profiled --heat--> compiled --lost bets, or a change to what it assumes--> profiled
//! ```
#![allow(unsafe_code)]

mod backend;
mod build;
mod flow;
mod hooks;
mod ir;
mod layout;
mod lower;
mod passes;
mod profile;
mod region;
mod runtime;
pub mod samples;

use std::cell::{Cell, OnceCell, RefCell};
use std::ptr;
use std::task::Poll;

use self::backend::Job;
use self::build::Entry;
pub use self::hooks::call_directly;
use self::profile::Profile;
pub use self::region::report_change;
use self::region::{Region, Regions};
pub use self::runtime::activation::{frames_of, routine_of};
use self::runtime::calls::{self, Code};
use crate::compile::{CodeKind, code_flag};
use crate::object::{stack, trace_cache};
use crate::prelude::*;
use crate::types::function::Function;
use crate::vm::Compilation;
use crate::vm::dispatch::Instruction;
use crate::vm::routine::RoutineData;

/// What compiling a region may need, with room to spare. Cranelift cannot recover from running out.
const WORKING_MEMORY: usize = 32 << 20;

/// How often an entry runs before it looks again whether Cranelift is done, or is free.
const RUNS_BETWEEN_LOOKS: u32 = 1024;

const MAX_WAITS: usize = 24;

/// How often things must happen before we act on them.
struct Thresholds {
    profile: u32,
    compile: u32,
    /// Lost bets before a region is retired. It doubles each time, and so does the wait for the next.
    patience: u32,
}

/// Compiling takes about as long as the interpreter does over this many turns of a loop.
const WHEN_HOT: Thresholds = Thresholds { profile: 500, compile: 6000, patience: 1000 };
const EAGERLY: Thresholds = Thresholds { profile: 1, compile: 2, patience: 2 };

fn is_eager() -> bool {
    matches!(crate::vm::COMPILATION.get(), Compilation::Always | Compilation::Exiting)
}

per_interpreter! {
    /// A measure of how much has been compiled.
    static EXITS_COMPILED: Cell<usize> = Cell::new(0);
    static OPS_PROFILED: Cell<usize> = Cell::new(0);
}

/// How many more times an entry must heat up before it is profiled. A program that has had much profiled is flat, and
/// only its hottest code will pay for that.
fn waits_to_profile() -> u8 {
    if is_eager() { 0 } else { 1 + (OPS_PROFILED.get() / 1000).min(MAX_WAITS) as u8 }
}

/// The same before it is compiled. The first region must also bring Cranelift into memory.
fn waits_to_compile() -> u8 {
    let least = if backend::has_started() { 0 } else { 8 };
    if is_eager() {
        0
    } else {
        (EXITS_COMPILED.get() / 400).max(OPS_PROFILED.get() / 1000).clamp(least, MAX_WAITS) as u8
    }
}

fn thresholds() -> &'static Thresholds {
    if is_eager() { &EAGERLY } else { &WHEN_HOT }
}

/// What a routine knows about its compiled code.
pub struct State {
    /// What a call with its parameters bound runs.
    call: Cell<Code>,
    /// How often that has been the interpreter, and how often its code has been retired.
    calls: Cell<u32>,
    call_rounds: Cell<u8>,
    has_call_region: Cell<bool>,
    is_not_inlined: Cell<bool>,
    /// Examples have misled a region of it, or filled one.
    defies_examples: Cell<bool>,
    profile: RefCell<Option<Box<Profile>>>,
    regions: Regions,
    /// A function of the routine, for general handlers to find its names through.
    any_function: OnceCell<Function>,
}

impl Default for State {
    fn default() -> State {
        let (calls, call_rounds, has_call_region, is_not_inlined, profile, regions, any_function) = Default::default();
        State {
            call: Cell::new(calls::interpret),
            calls,
            call_rounds,
            has_call_region,
            is_not_inlined,
            defies_examples: Cell::new(false),
            profile,
            regions,
            any_function,
        }
    }
}

// SAFETY: each part owns what it reports.
unsafe impl Trace for State {
    fn trace(&self, visit: Visit) {
        if let Ok(profile) = self.profile.try_borrow()
            && profile.is_some()
        {
            trace_cache(&self.profile, visit);
            trace_cache(&self.regions, visit);
            self.any_function.trace(visit);
        }
    }
}

impl State {
    /// The profile of a routine that is being compiled, by itself or into its caller.
    fn lend_profile(&self) -> Option<&Profile> {
        // SAFETY: nothing is profiled while a region is being compiled.
        unsafe { self.profile.try_borrow_unguarded() }.ok()?.as_deref()
    }
}

/// Start counting how often a routine's entries run.
pub fn watch(routine: &RoutineData) {
    if may_compile(routine) {
        flow::entries(routine.compiled()).for_each(|op| hooks::rehook(routine.instruction(op), true, false));
    }
}

fn may_compile(routine: &RoutineData) -> bool {
    crate::vm::COMPILATION.get() != Compilation::Never
        && crate::vm::fast::pool_is_whole()
        && !routine.has_namespace
        && !routine.compiled().has(code_flag::ASYNC)
}

fn start_profile(routine: &RoutineData) {
    let is_new = routine.jit.profile.try_borrow().is_ok_and(|profile| profile.is_none());
    if is_new && may_compile(routine) && crate::vm::link::ensure_linked(routine).is_ok() {
        OPS_PROFILED.update(|count| count.saturating_add(routine.compiled().ops.len()));
        routine.jit.profile.replace(Some(Box::new(Profile::new(routine))));
        (0..routine.compiled().ops.len() as u32).for_each(|op| hooks::rehook(routine.instruction(op), false, true));
    }
}

/// Whether the hook of a routine's first op stands for its calls. If a loop starts there, it stands for that.
fn is_entered_by_call(routine: &RoutineData) -> bool {
    let starts_loop = routine.jit.lend_profile().is_some_and(|profile| profile.site(0).head.is_some());
    routine.compiled().kind == CodeKind::Function && !starts_loop
}

/// Compiled code has called a function that has none.
fn note_call(routine: &RoutineData) {
    let state = &routine.jit;
    let calls = state.calls.replace(state.calls.get().saturating_add(1));
    let is_due = calls == doubled(thresholds().compile, state.call_rounds.get());
    if is_due
        && !state.has_call_region.get()
        && !is_entered_by_call(routine)
        && compile(routine, Entry::Call, state.call_rounds.get()).is_pending()
    {
        state.calls.update(|calls| calls.saturating_sub(RUNS_BETWEEN_LOOKS));
    }
}

fn doubled(count: u32, times: u8) -> u32 {
    (u64::from(count) << times.min(32)).try_into().unwrap_or(u32::MAX - 1)
}

/// A region's graph, as it would be if it were compiled now.
fn optimised(routine: &RoutineData, entry: Entry) -> Option<build::Built> {
    routine.jit.lend_profile()?;
    let mut built = build::build(routine, entry)?;
    passes::run(&mut built.graph)?;
    Some(built)
}

/// Take an entry's next step toward having code, and give its region once it has. `round` is how often the entry has
/// been compiled before.
fn compile(routine: &RoutineData, entry: Entry, round: u8) -> Poll<Option<&Region>> {
    let awaited = || {
        let regions = routine.jit.regions.all.borrow();
        let region = regions.iter().find(|region| region.entry == entry && region.is_awaited())?;
        // SAFETY: the routine keeps its regions where they are.
        Some(unsafe { &*ptr::from_ref(&**region) })
    };
    awaited().filter(|region| region.job.borrow().as_ref().is_some_and(Job::is_lost)).inspect(|region| region.retire());
    if awaited().is_none() && !backend::is_busy() && start_region(routine, entry, round).is_none() {
        return Poll::Ready(None);
    }
    let Some(region) = awaited().filter(|region| region.job.borrow().as_ref().is_none_or(Job::is_done)) else {
        return Poll::Pending;
    };
    let Some((address, code)) = region.job.take().and_then(Job::load) else {
        region.retire();
        return Poll::Ready(None);
    };
    region.address.set(address);
    region.code.get_or_init(|| code);
    if entry == Entry::Call {
        // SAFETY: that is the signature of a call's code.
        routine.jit.call.set(unsafe { std::mem::transmute::<usize, Code>(address) });
        routine.jit.has_call_region.set(true);
    }
    Poll::Ready(Some(region))
}

fn start_region(routine: &RoutineData, entry: Entry, round: u8) -> Option<()> {
    crate::object::reserve::probe(WORKING_MEMORY).ok().filter(|()| backend::is_available())?;
    let work = || Ok(layout::keeping(|| lower::region(routine, entry, optimised(routine, entry)?)));
    let (region, kept) = stack::with_much_room(work).ok()?;
    let mut region = region?;
    region.kept = kept;
    region.patience.set(doubled(thresholds().patience, round));
    region.start_watching();
    EXITS_COMPILED.update(|count| count.saturating_add(region.exits.len()));
    routine.jit.regions.free_retired();
    routine.jit.regions.all.borrow_mut().push(region);
    Some(())
}

/// A region has been retired. Its entry is compiled again after a while, unless that is for good.
fn unhook(region: &Region, is_for_good: bool) {
    let routine = region.routine();
    let op = match region.entry {
        Entry::Frame { op, .. } => op,
        Entry::Call => {
            routine.jit.call.set(calls::interpret);
            routine.jit.has_call_region.set(false);
            routine.jit.calls.set(if is_for_good { u32::MAX } else { 0 });
            routine.jit.call_rounds.update(|rounds| rounds.saturating_add(1));
            0
        }
    };
    let entry: &Instruction = routine.instruction(op);
    let was_awaited = region.address.get() == 0 && (!region.is_call() || is_entered_by_call(routine));
    if was_awaited || entry.compiled.get() == ptr::from_ref(region).addr() {
        entry.compiled.set(0);
        entry.fuel.set(doubled(thresholds().profile, entry.rounds.get()));
        entry.rounds.update(|rounds| rounds.saturating_add(1));
        hooks::rehook(entry, !is_for_good, false);
    }
}

/// The graph of each region of a routine that is in use, with the reasons why calls were not inlined.
pub fn listing(routine: &RoutineData) -> String {
    let regions = routine.jit.regions.all.borrow();
    let mut entries =
        Vec::from_iter(regions.iter().filter(|region| !region.is_retired.get()).map(|region| region.entry));
    entries.sort_by_key(|entry| if let Entry::Frame { op, .. } = entry { op + 1 } else { 0 });
    drop(regions);
    let show = |entry: Entry| {
        let built = optimised(routine, entry)?;
        let from = if let Entry::Frame { op, .. } = entry { format!("instruction {op}") } else { "a call".to_owned() };
        let remarks = String::from_iter(built.remarks.iter().map(|remark| format!("{remark}.\n")));
        Some(format!("\nCompiled to machine code, from {from}:\n{}{remarks}", built.graph))
    };
    entries.into_iter().filter_map(|entry| layout::keeping(|| show(entry)).0).collect()
}

//! Cranelift: from a translated region to code that can be run.
//!
//! Code is written to fresh pages that are then made executable, never both at once. Where that is
//! refused, or Cranelift has no back end for the processor, nothing is compiled.

use std::cell::{Cell, OnceCell, RefCell};

use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, default_libcall_names};

use super::profile::Profile;
use super::{SideExit, layout, translate};
use crate::object::stack;
use crate::prelude::*;
use crate::vm::dispatch::Instruction;
use crate::vm::routine::RoutineData;

/// Code is never freed, so a program that keeps making hot functions gets only this many compiled.
const MAX_REGIONS: usize = 10_000;
/// What compiling a region may need, with room to spare. Cranelift cannot recover from running out.
const WORKING_MEMORY: usize = 32 << 20;

struct Backend {
    module: JITModule,
}

pub struct Region {
    pub address: usize,
    pub starts_call: bool,
    #[expect(clippy::vec_box, reason = "compiled code points to them")]
    pub side_exits: Vec<Box<SideExit>>,
}

static BACKEND: Global<OnceCell<Option<Box<RefCell<Backend>>>>> = Global::new(OnceCell::new());

per_interpreter! {
    static REGIONS: Cell<usize> = Cell::new(0);
}

pub fn has_started() -> bool {
    BACKEND.get().is_some()
}

fn start() -> Option<Backend> {
    // Compiled code returns two words in registers, as the C convention does on these alone.
    if !cfg!(all(tail_calls, unix)) {
        return None;
    }
    let mut flags = settings::builder();
    let verifies = if cfg!(debug_assertions) { "true" } else { "false" };
    for (name, value) in [
        ("opt_level", "speed"),
        ("enable_verifier", verifies),
        ("enable_alias_analysis", "false"),
        ("unwind_info", "false"),
    ] {
        flags.set(name, value).ok()?;
    }
    let isa = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
    let module = JITModule::new(JITBuilder::with_isa(isa, default_libcall_names()));
    Some(Backend { module })
}

/// Compile the region that starts at `entry`, where the stack holds `depth` values.
pub fn compile(routine: &RoutineData, profile: &Profile, entry: &Instruction, depth: usize) -> Option<Region> {
    std::hint::black_box(Vec::<u8>::new()).try_reserve_exact(WORKING_MEMORY).ok()?;
    let backend = BACKEND.get_or_init(|| start().map(|backend| Box::new(RefCell::new(backend))));
    let Backend { module } = &mut *backend.as_ref()?.borrow_mut();
    REGIONS.set(Some(REGIONS.get() + 1).filter(|&regions| regions <= MAX_REGIONS)?);
    // Working memory is not kept between regions, so that each pass can use what the one before has freed.
    let context = &mut module.make_context();
    let (measured, target) = (layout::measured()?, module.target_config());
    let mut region = translate::region(
        FunctionBuilder::new(&mut context.func, &mut FunctionBuilderContext::new()),
        target,
        measured,
        routine,
        profile,
        entry,
        depth,
    );
    let id = module.declare_anonymous_function(&context.func.signature).ok()?;
    let defined = stack::with_room(|| Ok(module.define_function(id, context).map_err(Box::new))).ok()?;
    debug_assert!(defined.is_ok(), "{defined:?}\n{}", context.func.display());
    defined.ok().and_then(|()| module.finalize_definitions().ok())?;
    region.address = module.get_finalized_function(id).expose_provenance();
    Some(region)
}
